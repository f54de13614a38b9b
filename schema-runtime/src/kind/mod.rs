//! The `insensitive` kinds that work on text, and the fixed order in which they combine.

mod azure_id;
mod duration;
mod iam_policy;
mod ip;
mod json;
mod self_link;
mod spelling;
mod timestamp;

use std::borrow::Cow;

pub(crate) use self_link::{HOME_FIELDS, Home};

use crate::table::Kind;

type Parser = fn(&str) -> Option<String>;

fn parser(kind: &Kind<'_>) -> Option<Parser> {
    Some(match kind {
        Kind::Json => json::canonical,
        Kind::IamPolicy => iam_policy::canonical,
        Kind::Duration => duration::canonical,
        Kind::Timestamp => timestamp::canonical,
        Kind::Ip => ip::canonical,
        Kind::SelfLink => self_link::canonical,
        Kind::AzureId => azure_id::canonical,
        _ => return None,
    })
}

/// The one form of all texts that some kinds make equal.
#[derive(PartialEq, Eq)]
pub(crate) struct Canonical<'t> {
    text: Cow<'t, str>,
    /// Keeps text that could not be parsed from ever equalling a parser's output.
    parsed: bool,
}

impl<'t> Canonical<'t> {
    pub(crate) fn of(kinds: &[Kind<'t>], text: &'t str) -> Self {
        let own = Canonical::before_aliases(kinds, text);
        let aliases = kinds.iter().filter_map(|kind| if let Kind::Aliases(pairs) = kind { Some(*pairs) } else { None });
        match aliases.flatten().find(|(alias, _)| Canonical::before_aliases(kinds, alias) == own) {
            Some((_, target)) => Canonical::before_aliases(kinds, target),
            None => own,
        }
    }

    fn before_aliases(kinds: &[Kind<'_>], text: &'t str) -> Self {
        let text = spelling::respell(kinds, text);
        match kinds.iter().find_map(parser).and_then(|parse| parse(&text)) {
            // Parsing undoes escapes, which may have hidden capitals.
            Some(parsed) if kinds.contains(&Kind::Case) => {
                Canonical { text: parsed.to_lowercase().into(), parsed: true }
            }
            Some(parsed) => Canonical { text: parsed.into(), parsed: true },
            None => Canonical { text, parsed: false },
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// The part that equal texts share, wherever their resources live.
    pub(crate) fn hashable(&self, kinds: &[Kind<'_>]) -> &str {
        if kinds.contains(&Kind::SelfLink) { self_link::last_segment(&self.text) } else { &self.text }
    }
}

/// Whether two texts are equal under `kinds`. `None` if that depends on something that is not known.
pub(crate) fn same_text(kinds: &[Kind<'_>], old: (&str, Home<'_>), new: (&str, Home<'_>)) -> Option<bool> {
    let (a, b) = (Canonical::of(kinds, old.0), Canonical::of(kinds, new.0));
    if a != b && kinds.contains(&Kind::SelfLink) {
        return self_link::same((&a.text, old.1), (&b.text, new.1));
    }
    Some(a == b)
}
