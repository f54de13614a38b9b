//! The name of a release of a provider or an engine.

use std::fmt;

/// A release's name, which is also its file's. Versions sort by number, and a pre-release comes
/// before its release.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    numbers: Vec<u64>,
    is_final: bool,
    /// Each word, with the number after it.
    pre_release: Vec<(String, Vec<u64>)>,
    text: String,
}

/// The error for a text that names no release.
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is no release: write one such as `4.3.0`")]
pub struct NoVersion(String);

impl Version {
    pub fn parse(text: &str) -> Result<Self, NoVersion> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '+' | '_');
        if !text.starts_with(|c: char| c.is_ascii_alphanumeric()) || !text.chars().all(is_allowed) {
            return Err(NoVersion(text.to_owned()));
        }
        let numbers = |part: &str| {
            part.split(|c: char| !c.is_ascii_digit()).filter_map(|n| n.parse().ok()).collect()
        };
        let without_build = text.split('+').next().unwrap_or(text);
        let (core, pre) = without_build.split_once('-').unwrap_or((without_build, ""));
        Ok(Version {
            numbers: numbers(core),
            is_final: pre.is_empty(),
            pre_release: pre
                .split('.')
                .map(|part| (part.replace(|c: char| c.is_ascii_digit(), ""), numbers(part)))
                .collect(),
            text: text.to_owned(),
        })
    }

    /// A version that is earlier than any real one.
    pub fn unknown() -> Self {
        Version {
            numbers: vec![0],
            is_final: false,
            pre_release: Vec::new(),
            text: "0-unknown".into(),
        }
    }

    /// Whether it is the release with these first numbers, one of its pre-releases, or a later one.
    pub fn is_at_least(&self, oldest: &[u64]) -> bool {
        self.numbers.as_slice() >= oldest
    }

    /// Whether an incompatible release lies between this one and the later `other`.
    pub fn is_of_earlier_series_than(&self, other: &Version) -> bool {
        self.series().zip(other.series()).is_some_and(|(own, other)| own < other)
    }

    /// The numbers that an incompatible release raises: the first, and below 1.0 the second.
    fn series(&self) -> Option<(u64, u64)> {
        match self.numbers[..] {
            [0, minor, ..] => Some((0, minor)),
            [] | [0] => None,
            [major, ..] => Some((major, 0)),
        }
    }

    /// The first of Terraform's `constraints` that it does not meet. One that is not understood
    /// counts as unmet.
    pub fn first_unmet<'c>(&self, constraints: &[&'c str]) -> Option<&'c str> {
        if let Some(unmet) = constraints.iter().find(|constraint| !self.meets(constraint)) {
            return Some(unmet);
        }
        // No range takes a pre-release, unless another constraint names that very one.
        let is_named = constraints.iter().any(|constraint| operator_and_bound(constraint).0 == "=");
        if self.is_final || is_named { None } else { constraints.first().copied() }
    }

    fn meets(&self, constraint: &str) -> bool {
        let (operator, bound) = operator_and_bound(constraint);
        let Some(bound) =
            Version::parse(bound).ok().filter(|bound| matches!(bound.numbers.len(), 1..=3))
        else {
            return false;
        };
        let order = self.precedence().cmp(&bound.precedence());
        match operator {
            "=" => order.is_eq(),
            "!=" => order.is_ne(),
            ">" => order.is_gt(),
            ">=" => order.is_ge(),
            "<" => order.is_lt(),
            "<=" => order.is_le(),
            "~>" => {
                let fixed = if bound.numbers.len() == 3 { 2 } else { 1 };
                order.is_ge() && self.numbers.starts_with(&bound.numbers[..fixed])
            }
            _ => false,
        }
    }

    /// What constraints compare, in which a missing number is 0.
    fn precedence(&self) -> impl Ord {
        let numbers = [0, 1, 2].map(|position| self.numbers.get(position).copied().unwrap_or(0));
        (numbers, self.is_final, self.pre_release.clone())
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

fn operator_and_bound(constraint: &str) -> (&str, &str) {
    constraint.split_once(' ').unwrap_or(("=", constraint))
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::Version;

    fn first_unmet<'c>(version: &str, constraints: &[&'c str]) -> Option<&'c str> {
        Version::parse(version).unwrap().first_unmet(constraints)
    }

    #[test]
    fn constraints_are_read_as_the_engines_read_them() {
        let met = [
            "2.9.0", ">= 2.0.0", "> 2.8.9", "<= 2.9.0", "< 2.10.0", "!= 2.3.0", "~> 2.1",
            "~> 2.9.0", "~> 2",
        ];
        assert_eq!(first_unmet("2.9.0", &met), None);
        for unmet in [
            "2.9.1",
            ">= 2.10.0",
            "> 2.9.0",
            "< 2.9.0",
            "!= 2.9.0",
            "~> 2.8.0",
            "~> 1.0",
            "~> 2.10",
            "new",
        ] {
            assert_eq!(first_unmet("2.9.0", &[">= 1.0.0", unmet]), Some(unmet));
        }
    }

    #[test]
    fn a_pre_release_counts_on_either_side() {
        assert_eq!(first_unmet("2.9.0", &["3.0.0-rc1"]), Some("3.0.0-rc1"));
        assert_eq!(first_unmet("2.9.0", &["2.9.0-rc1"]), Some("2.9.0-rc1"));
        assert_eq!(first_unmet("2.9.0", &[">= 3.0.0-beta"]), Some(">= 3.0.0-beta"));
        assert_eq!(first_unmet("2.9.0", &["> 2.9.0-rc1"]), None);
        assert_eq!(first_unmet("2.9.0-rc1", &[">= 2.0.0"]), Some(">= 2.0.0"));
        assert_eq!(first_unmet("2.9.0-rc1", &[">= 2.0.0", "2.9.0-rc1"]), None);
        assert_eq!(first_unmet("2.9.0-rc1", &["2.9.0-rc2"]), Some("2.9.0-rc2"));
    }

    #[test]
    fn a_series_is_the_major_number_or_below_one_the_minor() {
        let is_earlier = |a, b| {
            Version::parse(a).unwrap().is_of_earlier_series_than(&Version::parse(b).unwrap())
        };
        assert!(
            is_earlier("v3.1.0", "4.0.0")
                && is_earlier("0.9.5", "0.10.0")
                && is_earlier("0.9.0", "1.0.0")
        );
        assert!(
            !is_earlier("4.0.4", "4.3.0")
                && !is_earlier("5.0.0", "4.3.0")
                && !is_earlier("0-unknown", "4.3.0")
        );
    }

    #[test]
    fn versions_sort_by_number() {
        let sorted = [
            "3.9.0",
            "3.62.1",
            "4.0.0-beta.3",
            "4.0.0-rc.2",
            "4.0.0-rc.10",
            "4.0.0",
            "v5.0.0",
            "10.0.0",
        ];
        assert!(sorted.map(|text| Version::parse(text).unwrap()).is_sorted());
    }

    #[test]
    fn a_version_is_never_a_path() {
        for text in ["", "../1", "1/2", ".1", "1\\2"] {
            assert!(Version::parse(text).is_err(), "{text}");
        }
    }
}
