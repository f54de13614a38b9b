//! `timestamp`: one instant in any zone.

pub(super) fn canonical(text: &str) -> Option<String> {
    let instant: jiff::Timestamp = text.parse().ok()?;
    // `jiff` reads a leap second as the second before it.
    let leaps = instant.as_second().rem_euclid(60) == 59 && (text.contains(":60") || text.contains("5960"));
    (!leaps).then(|| instant.as_nanosecond().to_string())
}
