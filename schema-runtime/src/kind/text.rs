//! The kinds that work on text, and the fixed order in which they combine.

use std::borrow::Cow;

use super::{Kind, iam_policy, self_link, short_for, spelling};
use crate::case::fold_case;
use crate::context::Context;

/// The one form of all texts that some kinds make equal.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Canonical<'t> {
    text: Cow<'t, str>,
    /// Keeps text that could not be parsed from ever equalling a parser's output.
    parsed: bool,
}

impl<'t> Canonical<'t> {
    pub(crate) fn of(kinds: &[Kind<'t>], text: &'t str) -> Self {
        let aliases = kinds
            .iter()
            .filter_map(|kind| if let Kind::Aliases(pairs) = kind { Some(*pairs) } else { None });
        let mut current = Canonical::before_aliases(kinds, text);
        let mut passed = Vec::new();
        while let Some((_, target)) = aliases
            .clone()
            .flatten()
            .find(|(alias, _)| Canonical::before_aliases(kinds, alias) == current)
        {
            // A circle of aliases has no end, so its least member stands for it.
            if let Some(start) = passed.iter().position(|earlier| *earlier == current) {
                return passed.drain(start..).fold(current, Ord::min);
            }
            passed.push(std::mem::replace(&mut current, Canonical::before_aliases(kinds, target)));
        }
        current
    }

    fn before_aliases(kinds: &[Kind<'_>], text: &'t str) -> Self {
        let text = spelling::respell(kinds, text);
        match kinds.iter().find_map(|kind| kind.parse(&text)) {
            // Parsing undoes escapes, which may have hidden capitals.
            Some(parsed) if spelling::is_in_force(kinds, &Kind::Case) => {
                Canonical { text: fold_case(&parsed).into(), parsed: true }
            }
            Some(parsed) => Canonical { text: parsed.into(), parsed: true },
            None => Canonical { text, parsed: false },
        }
    }

    /// Whether it equals `""`, which an alias may stand for.
    pub(crate) fn is_empty(&self, kinds: &[Kind<'t>]) -> bool {
        *self == Canonical::of(kinds, "")
    }

    /// The part that equal texts share, wherever their resources live.
    pub(crate) fn hashable(&self, kinds: &[Kind<'t>]) -> &str {
        if self.is_empty(kinds) {
            return "";
        }
        let mut shared = &*self.text;
        for kind in kinds {
            if let Kind::ShortFor(pattern) = kind {
                shared = short_for::shared_end(pattern, kinds.contains(&Kind::Case), shared);
            }
        }
        if kinds.contains(&Kind::SelfLink) { self_link::last_segment(shared) } else { shared }
    }
}

/// Whether two texts are equal under `kinds`. `None` if that depends on something that is not
/// known.
pub(crate) fn same_text(
    kinds: &[Kind<'_>],
    old: (&str, Context<'_>),
    new: (&str, Context<'_>),
) -> Option<bool> {
    let a = Canonical::of(kinds, old.0);
    let b = Canonical::of(kinds, new.0);
    if a == b {
        return Some(
            !(kinds.contains(&Kind::IamPolicy) && iam_policy::partitions_differ(old.0, new.0)),
        );
    }
    let a = (&*a.text, old.1);
    let b = (&*b.text, new.1);
    let mut verdict = Some(false);
    for kind in kinds {
        let own = match kind {
            Kind::SelfLink => self_link::same(a, b),
            Kind::ShortFor(pattern) => short_for::same(pattern, kinds.contains(&Kind::Case), a, b),
            _ => continue,
        };
        match own {
            Some(true) => return own,
            Some(false) => {}
            None => verdict = None,
        }
    }
    verdict
}
