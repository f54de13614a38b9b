//! What a provider's validation asks of a name, and the options of an autoname that follow.

use bumpalo::Bump;
use schema_runtime::create::NameRule;
use schema_runtime::table::Naming;
use serde::{Deserialize, Serialize};

/// What the provider's validation asks of a name. Each member is the option of that name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NameLimits {
    pub min_length: usize,
    /// The most characters, unless no length was too long.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_length: Option<usize>,
    /// Those of letters, digits, `.`, `_` and `-` that it takes inside a name.
    pub charset: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_charset: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_charset: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forbidden: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reserved_prefixes: Vec<String>,
}

/// What the provider has said to the names that were drawn within a field's limits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Drawn {
    Valid,
    Refused,
    /// None was drawn, since the field takes no plain word.
    FixedForm,
}

impl NameLimits {
    /// The limits, as the options of an autoname.
    pub fn namings<'a>(&'a self, arena: &'a Bump) -> Vec<Naming<'a>> {
        let count = |length: usize| u32::try_from(length).unwrap_or(u32::MAX);
        let texts = |list: &'a [String]| {
            (!list.is_empty())
                .then(|| &*arena.alloc_slice_fill_iter(list.iter().map(String::as_str)))
        };
        let mut namings = vec![Naming::Charset(&self.charset)];
        namings.extend(self.first_charset.as_deref().map(Naming::FirstCharset));
        namings.extend(self.last_charset.as_deref().map(Naming::LastCharset));
        namings.extend((self.min_length > 1).then(|| Naming::MinLength(count(self.min_length))));
        namings.extend(self.max_length.map(|most| Naming::MaxLength(count(most))));
        namings.extend(texts(&self.reserved_prefixes).map(Naming::ReservedPrefixes));
        namings.extend(texts(&self.forbidden).map(Naming::Forbidden));
        namings
    }
}

/// The options that take the place of those defaults which would break the limits among `namings`.
pub fn in_place_of_defaults(namings: &[Naming<'_>]) -> Vec<Naming<'static>> {
    /// With fewer random characters, two names would soon be equal.
    const FEWEST_RANDOM: usize = 4;

    let Ok(rule) = NameRule::new(namings) else { return Vec::new() };
    let mut options = Vec::new();
    if !rule.allows('-') {
        options.push(Naming::Separator(if rule.allows('_') { "_" } else { "" }));
    }
    if !rule.allows('0') {
        options.push(Naming::RandomCharset("a-z"));
    }
    if (FEWEST_RANDOM..rule.random_length).contains(&rule.max_length) {
        options.push(Naming::RandomLength(rule.max_length as u32));
    }
    options
}
