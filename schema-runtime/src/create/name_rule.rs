//! How one name is put together.

use std::ops::Range;

use super::charset::Charset;
use crate::pattern;
use crate::predicate::Tests;
use crate::problem::{Code, Problem};
use crate::table::Naming;

/// A random part can break `pattern` or spell a reserved prefix by chance, so it is drawn again.
const MOST_DRAWS: usize = 256;

/// The options of an autoname, with the defaults filled in. Each member is the [`Naming`] of that
/// name.
#[allow(missing_docs)]
pub struct NameRule<'a> {
    pub prefix: &'a str,
    pub suffix: &'a str,
    pub suffix_when: Tests<'a>,
    pub separator: &'a str,
    pub random_length: usize,
    pub random_charset: Charset,
    pub charset: Option<Charset>,
    pub min_length: usize,
    pub max_length: usize,
    pub reserved_prefixes: &'a [&'a str],
    pub pattern: Option<String>,
    pub lower: bool,
    pub truncate: bool,
    pub first_charset: Option<Charset>,
    pub last_charset: Option<Charset>,
    pub forbidden: &'a [&'a str],
    pub is_for_own_name: bool,
}

fn length(text: &str) -> usize {
    text.chars().count()
}

fn is_in(charset: &Option<Charset>, character: char) -> bool {
    charset.as_ref().is_none_or(|charset| charset.contains(character))
}

impl<'a> NameRule<'a> {
    /// Fails if a character set cannot be read.
    pub fn new(options: &[Naming<'a>]) -> Result<Self, Problem> {
        let mut rule = NameRule {
            prefix: "",
            suffix: "",
            suffix_when: &[],
            separator: "-",
            random_length: 7,
            random_charset: Charset::parse("0-9a-f")?,
            charset: None,
            min_length: 0,
            max_length: usize::MAX,
            reserved_prefixes: &[],
            pattern: None,
            lower: false,
            truncate: false,
            first_charset: None,
            last_charset: None,
            forbidden: &[],
            is_for_own_name: false,
        };
        for option in options {
            match *option {
                Naming::Prefix(text) => rule.prefix = text,
                Naming::Suffix(text) => rule.suffix = text,
                Naming::SuffixWhen(tests) => rule.suffix_when = tests,
                Naming::Separator(text) => rule.separator = text,
                Naming::RandomLength(count) => rule.random_length = count as usize,
                Naming::RandomCharset(text) => rule.random_charset = Charset::parse(text)?,
                Naming::Charset(text) => rule.charset = Some(Charset::parse(text)?),
                Naming::MinLength(count) => rule.min_length = count as usize,
                Naming::MaxLength(count) => rule.max_length = count as usize,
                Naming::ReservedPrefixes(texts) => rule.reserved_prefixes = texts,
                // An author who wrote an anchor has said where the pattern holds.
                Naming::Pattern(text) if text.starts_with('^') || text.ends_with('$') => {
                    rule.pattern = Some(text.into())
                }
                Naming::Pattern(text) => rule.pattern = Some(format!("^(?:{text})$")),
                Naming::Lower => rule.lower = true,
                Naming::Truncate => rule.truncate = true,
                Naming::FirstCharset(text) => rule.first_charset = Some(Charset::parse(text)?),
                Naming::LastCharset(text) => rule.last_charset = Some(Charset::parse(text)?),
                Naming::Forbidden(texts) => rule.forbidden = texts,
                Naming::OwnName => rule.is_for_own_name = true,
            }
        }
        Ok(rule)
    }

    /// Whether some names have no suffix.
    pub fn has_suffix_condition(&self) -> bool {
        !self.suffix_when.is_empty()
    }

    /// Whether a name may hold `character`.
    pub fn allows(&self, character: char) -> bool {
        is_in(&self.charset, character)
    }

    /// Whether a name may start with `character`.
    pub fn allows_first(&self, character: char) -> bool {
        is_in(&self.first_charset, character)
    }

    /// Whether a name may end with `character`.
    pub fn allows_last(&self, character: char) -> bool {
        is_in(&self.last_charset, character)
    }

    /// Where `text` has one of the forbidden texts.
    pub fn forbidden_in(&self, text: &str) -> Option<Range<usize>> {
        let folded = text.to_ascii_lowercase();
        for forbidden in self.forbidden.iter().filter(|forbidden| !forbidden.is_empty()) {
            if let Some(start) = folded.find(&forbidden.to_ascii_lowercase()) {
                return Some(start..start + forbidden.len());
            }
        }
        None
    }

    /// A name that meets every option and is not `avoid`. `draw` gives random numbers.
    pub fn generate(
        &self,
        logical_name: &str,
        suffix: &str,
        avoid: Option<&str>,
        mut draw: impl FnMut() -> u64,
    ) -> Result<String, Problem> {
        let start = self.start(logical_name, suffix)?;
        let random_length =
            self.random_length.max(self.min_length.saturating_sub(length(&start) + length(suffix)));
        let alphabet: Vec<char> = self.random_charset.characters().collect();
        self.pattern.as_deref().map(pattern::cached).transpose()?;
        let mut name = String::new();
        for _ in 0..MOST_DRAWS {
            let random: String = (0..random_length)
                .map(|_| alphabet[(draw() % alphabet.len() as u64) as usize])
                .collect();
            name = [&start, &random, suffix].concat();
            if self.accepts(&name) && avoid != Some(&name) {
                return Ok(name);
            }
        }
        let fault = match &self.pattern {
            Some(pattern) if !self.is_reserved(&name) => format!("does not match `{pattern}`"),
            _ => "is reserved, or holds a character that is not allowed".to_owned(),
        };
        Err(Problem::error(Code::NameInvalid, format!("a generated name such as `{name}` {fault}"))
            .advice("change the logical name, or write the name yourself"))
    }

    /// A service may demand the fixed text at either end, so a name must also have what a generated
    /// `sample` has.
    pub fn accepts_in_place_of(&self, name: &str, sample: Option<&str>) -> bool {
        let needs_suffix = sample.is_some_and(|sample| sample.ends_with(self.suffix));
        self.accepts(name)
            && name.starts_with(self.prefix)
            && (!needs_suffix || name.ends_with(self.suffix))
    }

    /// Whether a name that is not generated keeps the limits that one would.
    pub fn accepts(&self, name: &str) -> bool {
        let matches =
            |pattern: &str| pattern::cached(pattern).is_ok_and(|regex| regex.is_match(name));
        (self.min_length..=self.max_length).contains(&length(name))
            && name.chars().all(|character| self.allows(character))
            && name.chars().next().is_none_or(|first| self.allows_first(first))
            && name.chars().next_back().is_none_or(|last| self.allows_last(last))
            && self.forbidden_in(name).is_none()
            && !self.is_reserved(name)
            && self.pattern.as_deref().is_none_or(matches)
    }

    fn is_reserved(&self, name: &str) -> bool {
        self.reserved_prefixes
            .iter()
            .any(|reserved| !reserved.is_empty() && name.starts_with(reserved))
    }

    /// Everything before the random part.
    fn start(&self, logical_name: &str, suffix: &str) -> Result<String, Problem> {
        let mut stem = self.stem(logical_name);
        let added =
            length(self.prefix) + length(self.separator) + self.random_length + length(suffix);
        let room = self.max_length.saturating_sub(added);
        if length(&stem) > room && !self.truncate {
            let message = format!(
                "the generated name would have {} characters, {} from `{logical_name}` and {added} added, but {} are allowed",
                length(&stem) + added,
                length(&stem),
                self.max_length
            );
            let help =
                format!("cut the logical name to {room} characters, or write the name yourself");
            return Err(Problem::error(Code::NameTooLong, message).help(help));
        }
        stem = self.without_spare_separators(&stem.chars().take(room).collect::<String>());
        // The stem's end and the separator can spell a forbidden text.
        while !stem.is_empty()
            && self.forbidden_in(&[self.prefix, &stem, self.separator].concat()).is_some()
        {
            stem.pop();
            stem = self.without_spare_separators(&stem);
        }
        let start = [self.prefix, &stem, self.separator].concat();
        // The stem `gcp` and its separator can spell the reserved `gcp-`.
        Ok(if stem.is_empty() || self.is_reserved(&start) { self.prefix.to_owned() } else { start })
    }

    fn stem(&self, logical_name: &str) -> String {
        let no_capitals =
            self.charset.as_ref().is_some_and(|set| !set.characters().any(char::is_uppercase));
        let legal = |text: &str| -> String {
            let cased =
                if self.lower || no_capitals { text.to_lowercase() } else { text.to_owned() };
            cased
                .chars()
                .map(|c| if self.allows(c) { c.to_string() } else { self.separator.to_owned() })
                .collect()
        };
        let whole = legal(logical_name);
        let prefix = legal(self.prefix);
        let suffix = legal(self.suffix);
        let stem = whole.strip_prefix(&prefix).unwrap_or(&whole);
        let stem = stem.strip_suffix(&suffix).unwrap_or(stem);
        let mut reserved: Vec<_> = self.reserved_prefixes.iter().map(|text| legal(text)).collect();
        reserved.retain(|text| !text.is_empty());
        // A cut of the shorter one would leave a piece of the longer.
        reserved.sort_by_key(|text| std::cmp::Reverse(text.len()));
        // Each cut can lay bare what the other one takes.
        let mut stem = stem.to_owned();
        loop {
            let mut rest = stem.as_str();
            while let Some(shorter) =
                reserved.iter().find_map(|reserved| rest.strip_prefix(reserved))
            {
                rest = shorter;
            }
            if self.prefix.is_empty() {
                rest = rest.trim_start_matches(|character| !self.allows_first(character));
            }
            let tidy = self.without_spare_separators(&self.without_forbidden(rest));
            if tidy == stem {
                return stem;
            }
            stem = tidy;
        }
    }

    /// A forbidden word goes whole, and a run of marks shrinks.
    fn without_forbidden(&self, stem: &str) -> String {
        let mut stem = stem.to_owned();
        while let Some(found) = self.forbidden_in(&stem) {
            let text = &stem[found.clone()];
            let is_run = length(text) > 1 && !text.contains(char::is_alphanumeric);
            let rest: String = text.chars().take(usize::from(is_run)).collect();
            stem.replace_range(found, &rest);
        }
        stem
    }

    /// Many services refuse two separators in a row, or one at either end.
    fn without_spare_separators(&self, stem: &str) -> String {
        if self.separator.is_empty() {
            return stem.to_owned();
        }
        stem.split(self.separator)
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(self.separator)
    }
}
