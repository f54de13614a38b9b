//! `stands_for`: one value that either of two fields may hold.

use super::{At, Differ, equivalent};
use crate::context::Context;
use crate::pattern;
use crate::table::{Block, Field, Resource, Rule};
use crate::value::{Map, Value, member};

const WORD: &str = "stands_for";

/// Two fields of one block. A part of the long one's value is the short one's.
#[derive(Clone, Copy)]
pub(crate) struct StandIn<'a> {
    pub(crate) long: &'a Field<'a>,
    pub(crate) short: &'a Field<'a>,
    pattern: &'a str,
}

/// A value, and what is around it.
type Side<'s> = (&'s Value, Context<'s>);

impl<'a> StandIn<'a> {
    /// The pairs of `block` that the field `name` is in.
    pub(crate) fn of(block: &Block<'a>, name: &str) -> Vec<Self> {
        let mut pairs = Vec::new();
        for long in block.fields() {
            for rule in long.rules {
                if let Rule::StandsFor(other, pattern) = *rule
                    && (long.name == name || other == name)
                {
                    pairs.extend(block.field(other).map(|short| StandIn { long, short, pattern }));
                }
            }
        }
        pairs
    }

    /// `None` if that cannot be decided.
    pub(crate) fn agree(&self, resource: &Resource<'_>, (long, context): Side<'_>, short: Side<'_>) -> Option<bool> {
        let Some(captures) = pattern::cached(self.pattern).ok()?.captures(long.as_str()?) else { return Some(false) };
        let Some(part) = captures.get(1) else { return Some(false) };
        equivalent(resource, self.short, (&part.as_str().into(), context), short)
    }
}

impl<'d> Differ<'d> {
    /// Whether a field that only one side sets is no change, because the other side has its value in another field.
    pub(super) fn is_stood_in_for(
        &mut self,
        block: &Block<'d>,
        field: &Field<'d>,
        [old, new]: [&Map; 2],
        at: At<'_>,
    ) -> bool {
        let (stored, wanted) =
            ((member(old, field.name), self.old_context), (member(new, field.name), self.new_context));
        if wanted.0.is_set() && stored.0.is_set() {
            return false;
        }
        for pair in StandIn::of(block, field.name) {
            let is_long = pair.long.name == field.name;
            let other = if is_long { pair.short.name } else { pair.long.name };
            let (other_stored, other_wanted) =
                ((member(old, other), self.old_context), (member(new, other), self.new_context));
            let (own, counterpart) = if wanted.0.is_set() { (wanted, other_stored) } else { (stored, other_wanted) };
            let (long, short) = if is_long { (own, counterpart) } else { (counterpart, own) };
            // Where both sides set the other field, that is compared in full, and this one may be left out.
            let is_left_out =
                !wanted.0.is_set() && other_wanted.0.is_set() && (other_stored.0.is_set() || !stored.0.is_set());
            if is_left_out || counterpart.0.is_set() && pair.agree(self.resource, long, short) == Some(true) {
                if own.0.is_set() {
                    self.ignore(at, vec![WORD]);
                }
                return true;
            }
        }
        false
    }
}
