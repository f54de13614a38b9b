//! `timestamp`: one instant in any zone.

use jiff::civil::{DateTime, date};
use jiff::fmt::temporal::Pieces;

const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);

pub(super) fn canonical(text: &str) -> Option<String> {
    // A `jiff::Timestamp` ends a day before the year 9999 does, and its last second is a common way
    // to say "never".
    let pieces = Pieces::parse(text).ok()?;
    let local = pieces.date().to_datetime(pieces.time()?);
    let offset = i128::from(pieces.to_numeric_offset()?.seconds()) * 1_000_000_000;
    let nanoseconds = local.duration_since(EPOCH).as_nanos() - offset;
    Some(if is_leap_second(text) { format!("{nanoseconds} leap") } else { nanoseconds.to_string() })
}

/// `jiff` reads a leap second as the second before it.
fn is_leap_second(text: &str) -> bool {
    let Some((_, time)) = text.split_once(['T', 't', ' ']) else { return false };
    let digits: String =
        time.chars().filter(|c| *c != ':').take_while(char::is_ascii_digit).collect();
    digits.get(4..) == Some("60")
}
