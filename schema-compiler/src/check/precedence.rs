//! Which of the rules on one field or resource holds.

use schema_runtime::table::Condition;

use super::{Checker, Subject};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::Attribute;
use crate::overlay::{Effect, FieldRule, Located, Rank, Replace, Section};
use crate::source::Span;

/// What the blocks around a field say about replacement.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Surroundings {
    /// The rule by which a change here replaces.
    forced: Option<Rank>,
    /// The `!path` that takes wider rules out, here and below.
    veto: Option<Rank>,
}

pub(super) struct Replacement<'a> {
    /// `None` leaves it to the block around the field.
    pub(super) replaces: Option<bool>,
    pub(super) conditions: Vec<Condition<'a>>,
    pub(super) inside: Surroundings,
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn disagree(&mut self, key: &str, what: &str, a: &Span, b: &Span) {
        let message = format!("two `{key}` rules of equal rank disagree on `{what}`");
        let help = "make one of them narrower, or add an exact rule that settles it";
        self.sink.push_once(Diagnostic::error(Code::AmbiguousRule, message).at(b).also(a, "the other rule").help(help));
    }

    /// The first of `rules`, which come narrowest section first. Others of its rank must have its `meaning`.
    pub(super) fn narrowest<'r, T, M: PartialEq>(
        &mut self,
        subject: &Subject<'_, 'a>,
        key: &str,
        rules: impl IntoIterator<Item = (&'r Section<'a>, &'r Located<T>)>,
        meaning: impl Fn(&T) -> M,
    ) -> Option<&'r Located<T>>
    where
        'a: 'r,
    {
        let mut rules = rules.into_iter().map(|(section, rule)| (section.name.value.narrowness(), rule));
        let (rank, winner) = rules.next()?;
        for (_, rival) in
            rules.filter(|(theirs, rival)| *theirs == rank && meaning(&rival.value) != meaning(&winner.value))
        {
            self.disagree(key, subject.name, &winner.span, &rival.span);
        }
        Some(winner)
    }

    /// The same for the rules on one field, of which `pick` gives the meaning of those that compete.
    pub(super) fn strongest<'r, M: PartialEq>(
        &mut self,
        field: &str,
        rules: &[&'r FieldRule<'a>],
        pick: impl Fn(&'r FieldRule<'a>) -> Option<M>,
    ) -> Option<(&'r FieldRule<'a>, M)> {
        let mut competing = rules.iter().filter_map(|rule| Some((*rule, pick(rule)?)));
        let (winner, meaning) = competing.next()?;
        for (rival, _) in competing.filter(|(rival, theirs)| rival.rank == winner.rank && *theirs != meaning) {
            self.disagree(winner.effect.key(), field, &winner.path.span, &rival.path.span);
        }
        Some((winner, meaning))
    }

    /// Replacements add up, less those that a narrower `!path` takes out.
    pub(super) fn replacement(
        &mut self,
        field: &Attribute,
        rules: &[&FieldRule<'a>],
        around: Surroundings,
    ) -> Replacement<'a> {
        let with = |wanted| rules.iter().find(|rule| matches!(rule.effect, Effect::Replace(given) if given == wanted));
        let (always, never) = (with(Replace::Always), with(Replace::Never));
        if let Some((a, b)) = always.zip(never).filter(|(a, b)| a.rank == b.rank) {
            self.disagree(a.effect.key(), &field.name, &a.path.span, &b.path.span);
        }
        let never = never.map(|rule| rule.rank);
        let veto = never.max(around.veto);
        let own =
            always.map(|rule| rule.rank).or(field.facts.replaces.then(Rank::default)).filter(|rank| Some(*rank) > veto);
        // A path below a block is narrower than the block's, however the two are spelled.
        let inherited = around.forced.filter(|forced| never.is_none_or(|never| never.resource < forced.resource));
        let forced = own.max(inherited);
        let replaces =
            if own.is_some() { Some(true) } else { (around.forced.is_some() && forced.is_none()).then_some(false) };

        let mut conditions = Vec::new();
        for rule in rules.iter().filter(|rule| forced.is_none() && Some(rule.rank) >= veto) {
            conditions.extend(if let Effect::Replace(Replace::When(condition)) = rule.effect {
                Some(condition)
            } else {
                None
            });
        }
        conditions.sort_by_cached_key(|condition| format!("{condition:?}"));
        conditions.dedup();
        Replacement { replaces, conditions, inside: Surroundings { forced, veto } }
    }
}
