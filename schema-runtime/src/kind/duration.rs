//! `duration`: Go's notation and ISO 8601. A day is 24 hours and a year 12 months, but a month has
//! no fixed length.

use jiff::fmt::{friendly, temporal};
use jiff::{SignedDuration, SpanRelativeTo};

const GO_UNITS: [&str; 8] = ["ns", "us", "µs", "μs", "ms", "s", "m", "h"];

pub(super) fn canonical(text: &str) -> Option<String> {
    let (months, time) = match go(text) {
        Some(time) => (0, time),
        None => iso(text)?,
    };
    Some(format!("{months} {}", time.as_nanos()))
}

/// A time limit in Go's notation, which must be longer than nothing.
pub fn time_limit(text: &str) -> Option<std::time::Duration> {
    go(text).filter(SignedDuration::is_positive)?.try_into().ok()
}

fn iso(text: &str) -> Option<(i32, SignedDuration)> {
    let span = temporal::SpanParser::new().parse_span(text).ok()?;
    let time = span.years(0).months(0).to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
    Some((i32::from(span.get_years()) * 12 + span.get_months(), time))
}

/// Term by term: Go allows any order and a fraction in each, and none of the words that `jiff` also
/// reads.
fn go(text: &str) -> Option<SignedDuration> {
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    if rest == "0" {
        return Some(SignedDuration::ZERO);
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = SignedDuration::ZERO;
    loop {
        let (number, tail) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, tail) = tail.split_at(tail.find(is_numeric).unwrap_or(tail.len()));
        if !GO_UNITS.contains(&unit) || !number.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let term = format!(
            "0{}{}",
            number.strip_suffix('.').unwrap_or(number),
            unit.replace(['µ', 'μ'], "u")
        );
        total = total.checked_add(friendly::SpanParser::new().parse_duration(term).ok()?)?;
        rest = tail;
        if rest.is_empty() {
            return if text.starts_with('-') { total.checked_neg() } else { Some(total) };
        }
    }
}

/// As [`canonical`], where a whole number is so many of `unit`, and one before a `d` is days.
pub(super) fn canonical_with_bare(text: &str, unit: &str) -> Option<String> {
    let is_whole = |number: &str| !number.is_empty() && number.bytes().all(|c| c.is_ascii_digit());
    let text = &if is_whole(text) { format!("{text}{unit}") } else { text.to_owned() };
    match text.split_once('d') {
        Some((days, rest)) if is_whole(days) && !rest.starts_with(['-', '+']) => {
            let hours = days.parse::<u32>().ok()?.checked_mul(24)?;
            canonical(&format!("{hours}h{rest}"))
        }
        _ => canonical(text),
    }
}
