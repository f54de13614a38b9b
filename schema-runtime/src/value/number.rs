//! Exact decimal numbers.

use std::cmp::Ordering;
use std::fmt;

/// Past this many padding zeros, a number is printed with an exponent.
const MOST_ZEROS: i64 = 64;

/// An exact decimal of any length. `1`, `1.0` and `10e-1` are one number.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Number {
    negative: bool,
    /// Without leading or trailing zeros, so empty for zero.
    digits: Box<str>,
    /// The value is `digits` times ten to this power.
    exponent: i64,
}

impl Number {
    /// Reads a decimal such as `-12.5e3`.
    pub fn parse(text: &str) -> Option<Number> {
        let (mantissa, exponent) = match text.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, i64::from(exponent.parse::<i32>().ok()?)),
            None => (text, 0),
        };
        let negative = mantissa.starts_with('-');
        let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let all = [whole, fraction].concat();
        if all.is_empty() || !all.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let significant = all.trim_start_matches('0');
        let digits = significant.trim_end_matches('0');
        if digits.is_empty() {
            return Some(Number { negative: false, digits: "".into(), exponent: 0 });
        }
        let exponent = exponent - fraction.len() as i64 + (significant.len() - digits.len()) as i64;
        i32::try_from(exponent).ok()?;
        Some(Number { negative, digits: digits.into(), exponent })
    }

    /// Whether it has no fraction.
    pub fn is_integer(&self) -> bool {
        self.exponent >= 0
    }

    /// The number, if an `i64` holds it exactly.
    pub fn to_i64(&self) -> Option<i64> {
        self.to_string().parse().ok()
    }

    /// How many digits stand before the decimal point.
    fn magnitude(&self) -> i64 {
        self.digits.len() as i64 + self.exponent
    }

    fn sign(&self) -> i8 {
        match (self.digits.is_empty(), self.negative) {
            (true, _) => 0,
            (_, true) => -1,
            (_, false) => 1,
        }
    }
}

impl From<i64> for Number {
    fn from(number: i64) -> Self {
        Number::parse(&number.to_string()).expect("an integer prints as a decimal")
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        let size = (self.magnitude(), &self.digits).cmp(&(other.magnitude(), &other.digits));
        self.sign().cmp(&other.sign()).then(if self.negative { size.reverse() } else { size })
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Number { digits, exponent, .. } = self;
        let sign = if self.negative { "-" } else { "" };
        let zeros = |count: i64| "0".repeat(count as usize);
        match self.magnitude() {
            _ if digits.is_empty() => f.write_str("0"),
            point if *exponent > MOST_ZEROS || point < -MOST_ZEROS => {
                write!(f, "{sign}{digits}e{exponent}")
            }
            _ if *exponent >= 0 => write!(f, "{sign}{digits}{}", zeros(*exponent)),
            point if point <= 0 => write!(f, "{sign}0.{}{digits}", zeros(-point)),
            point => write!(f, "{sign}{}.{}", &digits[..point as usize], &digits[point as usize..]),
        }
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::Number;

    #[test]
    fn spellings_of_one_value_print_alike() {
        let cases =
            [("1.0", "1"), ("10e-1", "1"), ("-0.0", "0"), ("1.5E3", "1500"), ("-25e-3", "-0.025")];
        for (text, printed) in
            cases.into_iter().chain([("1e999999", "1e999999"), ("12.340", "12.34")])
        {
            assert_eq!(Number::parse(text).unwrap().to_string(), printed);
        }
    }

    #[test]
    fn numbers_sort_by_value() {
        let sorted = ["-1e30", "-10", "-9.5", "0", "0.001", "0.01", "9", "10", "10.5", "1e30"];
        let numbers = sorted.map(|text| Number::parse(text).unwrap());
        assert!(numbers.windows(2).all(|pair| pair[0] < pair[1]));
    }

    #[test]
    fn other_text_is_no_number() {
        for text in ["", ".", "-", "1e", "0x10", "1_000", " 1", "NaN", "1e99999999999", "--1"] {
            assert_eq!(Number::parse(text), None, "{text}");
        }
    }
}
