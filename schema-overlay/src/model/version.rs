//! The name of a release.

use std::fmt;

/// A release's name, which is also its file's. Versions sort by number, and a pre-release comes before its release.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    numbers: Vec<u64>,
    is_final: bool,
    /// Each word, with the number after it.
    pre_release: Vec<(String, Vec<u64>)>,
    text: String,
}

impl Version {
    pub fn parse(text: &str) -> Result<Self, String> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '+' | '_');
        if !text.starts_with(|c: char| c.is_ascii_alphanumeric()) || !text.chars().all(is_allowed) {
            return Err(format!("`{text}` is no release: write one such as `4.3.0`"));
        }
        let numbers = |part: &str| part.split(|c: char| !c.is_ascii_digit()).filter_map(|n| n.parse().ok()).collect();
        let (core, pre) = text.split_once('-').unwrap_or((text, ""));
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

    /// Earlier than any real one.
    pub fn unknown() -> Self {
        Version { numbers: vec![0], is_final: false, pre_release: Vec::new(), text: "0-unknown".into() }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::Version;

    #[test]
    fn versions_sort_by_number() {
        let sorted = ["3.9.0", "3.62.1", "4.0.0-beta.3", "4.0.0-rc.2", "4.0.0-rc.10", "4.0.0", "v5.0.0", "10.0.0"];
        assert!(sorted.map(|text| Version::parse(text).unwrap()).is_sorted());
    }

    #[test]
    fn a_version_is_never_a_path() {
        for text in ["", "../1", "1/2", ".1", "1\\2"] {
            assert!(Version::parse(text).is_err(), "{text}");
        }
    }
}
