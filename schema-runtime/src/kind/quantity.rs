//! `quantity`: a Kubernetes amount, exactly, in any of its units.

use crate::value::Number;

const DECIMAL: &[(&str, i32)] = &[
    ("n", -9),
    ("u", -6),
    ("m", -3),
    ("", 0),
    ("k", 3),
    ("M", 6),
    ("G", 9),
    ("T", 12),
    ("P", 15),
    ("E", 18),
];
const BINARY: &[&str] = &["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

pub(super) fn canonical(text: &str) -> Option<String> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (amount, unit) = unsigned.split_at(
        unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len()),
    );
    let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
    let mut digits: u128 = [whole, fraction].concat().parse().ok()?;
    let mut exponent = -i32::try_from(fraction.len()).ok()?;
    if let Some((_, power)) = DECIMAL.iter().find(|(name, _)| *name == unit) {
        exponent += power;
    } else if let Some(position) = BINARY.iter().position(|name| *name == unit) {
        digits = digits.checked_mul(1 << (10 * (position + 1)))?;
    } else {
        exponent += i32::from(unit.strip_prefix(['e', 'E'])?.parse::<i8>().ok()?);
    }
    let sign = if text.starts_with('-') { "-" } else { "" };
    Some(Number::parse(&format!("{sign}{digits}e{exponent}"))?.to_string())
}
