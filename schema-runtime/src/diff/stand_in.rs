//! `stands_for`: one value that either of two fields may hold.

use super::{At, Differ, Reason, equivalent};
use crate::context::Context;
use crate::table::{Block, Field, Resource, Rule};
use crate::value::{Map, Value, member};
use crate::{path, pattern};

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

    /// The first pair that the field at `path` is in.
    pub(crate) fn at(resource: &Resource<'a>, path: &str) -> Option<Self> {
        let (outer, name) = path::split_last(path);
        let block = if outer.is_empty() {
            resource.block
        } else {
            resource.block_of(resource.field(outer)?.ty)?
        };
        StandIn::of(block, name).into_iter().next()
    }

    /// The short field's value, as the long one has it.
    pub(crate) fn part_of(&self, long: &Value) -> Option<Value> {
        Some(pattern::cached(self.pattern).ok()?.captures(long.as_str()?)?.get(1)?.as_str().into())
    }

    /// Whether the two fields hold one value, if that can be decided.
    pub(crate) fn agree(
        &self,
        resource: &Resource<'_>,
        (long, context): Side<'_>,
        short: Side<'_>,
    ) -> Option<bool> {
        long.as_str()?;
        let Some(part) = self.part_of(long) else { return Some(false) };
        equivalent(resource, self.short, (&part, context), short)
    }
}

impl<'d> Differ<'d> {
    /// Whether a change to `field` gives the other field of a pair another value too, and that one
    /// replaces.
    pub(super) fn replaces_by_other_field(
        &self,
        block: &Block<'d>,
        field: &Field<'d>,
        [old, new]: [&Map; 2],
    ) -> bool {
        StandIn::of(block, field.name).iter().any(|pair| {
            if pair.short.name == field.name {
                return pair.long.replacement == Some(true);
            }
            let short_of = |side: &Map| {
                let long = member(side, pair.long.name);
                let short = member(side, pair.short.name);
                pair.part_of(long)
                    .unwrap_or_else(|| if long.is_set() { long } else { short }.clone())
            };
            let stored = short_of(old);
            let wanted = short_of(new);
            pair.short.replacement == Some(true)
                && equivalent(
                    self.resource,
                    pair.short,
                    (&stored, self.old_context),
                    (&wanted, self.new_context),
                ) != Some(true)
        })
    }

    /// Whether a field that only one side sets is no change, because the other side has its value
    /// in another field.
    pub(super) fn is_stood_in_for(
        &mut self,
        block: &Block<'d>,
        field: &Field<'d>,
        [old, new]: [&Map; 2],
        at: At<'_>,
    ) -> bool {
        let stored = (member(old, field.name), self.old_context);
        let wanted = (member(new, field.name), self.new_context);
        if wanted.0.is_set() && stored.0.is_set() {
            return false;
        }
        for pair in StandIn::of(block, field.name) {
            let is_long = pair.long.name == field.name;
            let other = if is_long { pair.short.name } else { pair.long.name };
            let other_stored = (member(old, other), self.old_context);
            let other_wanted = (member(new, other), self.new_context);
            let (own, counterpart) =
                if wanted.0.is_set() { (wanted, other_stored) } else { (stored, other_wanted) };
            let (long, short) = if is_long { (own, counterpart) } else { (counterpart, own) };
            // Where both sides set the other field, that is compared in full, and this one may be
            // left out.
            let is_left_out = !wanted.0.is_set()
                && other_wanted.0.is_set()
                && (other_stored.0.is_set() || !stored.0.is_set());
            if is_left_out
                || counterpart.0.is_set() && pair.agree(self.resource, long, short) == Some(true)
            {
                if own.0.is_set() {
                    self.ignore(at, [Reason::StandsFor]);
                }
                return true;
            }
        }
        false
    }
}
