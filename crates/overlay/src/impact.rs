//! What a change to a rule does to the people who use the provider.

use std::rc::Rc;

use schema_runtime::Resource;
use schema_runtime::table::{Field, Step};
use serde::Serialize;

use crate::model::Attribute;
use crate::resolved::{Origin, ResolvedResource};
use crate::spelling::Speller;

/// From the mildest to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Impact {
    /// Nothing that works changes.
    Safe,
    /// A difference that showed no longer does.
    Masking,
    /// An unchanged program may update or replace something.
    Disruptive,
    /// A working program stops working.
    Breaking,
}

/// An impact and its reason, which holds no text from a schema or an overlay.
pub type Effect = (Impact, &'static str);

/// The old side, and the new one.
pub type Sides<T> = [T; 2];

pub struct RuleChange {
    pub path: Option<String>,
    pub key: &'static str,
    pub effect: Effect,
    pub values: Sides<Option<String>>,
    pub origins: Sides<Option<Rc<Origin>>>,
}

/// One field on one side.
#[derive(Clone, Copy)]
pub struct FieldSide<'f> {
    pub upstream: &'f Attribute,
    pub row: &'f Field<'f>,
    /// By its own rule, or by that of a block around it.
    pub replaces: bool,
    /// As its resource has.
    pub has_legacy_types: bool,
}

/// One resource on both sides.
pub struct Comparison<'c> {
    pub old: &'c ResolvedResource<'c>,
    pub new: &'c ResolvedResource<'c>,
    /// The steps that have been reported already, as renames of fields.
    pub renames: &'c [Step<'c>],
    /// The keys of the exact rules on fields that have changed.
    pub changed_field_keys: &'c [&'static str],
}

/// What it does when a rule is added, changed or removed.
pub(crate) struct Effects {
    pub(crate) added: Effect,
    pub(crate) changed: Effect,
    pub(crate) removed: Effect,
}

impl<'c> Comparison<'c> {
    pub(crate) fn speller(&self) -> Speller<'c> {
        Speller::of_both(&self.old.table, &self.new.table)
    }

    /// The change to a rule of which a resource has at most one. `meaning` is `None` where it has
    /// none.
    pub(crate) fn single<T: PartialEq>(
        &self,
        key: &'static str,
        effects: &Effects,
        meaning: impl Fn(&'c Resource<'c>) -> Option<T>,
        spell: impl Fn(&'c ResolvedResource<'c>, T) -> String,
    ) -> Vec<RuleChange> {
        let sides = [self.old, self.new];
        let effect = match sides.map(|side| meaning(&side.table)) {
            [old, new] if old == new => return Vec::new(),
            [None, _] => effects.added,
            [_, None] => effects.removed,
            _ => effects.changed,
        };
        let values = sides.map(|side| Some(spell(side, meaning(&side.table)?)));
        vec![RuleChange {
            path: None,
            key,
            effect,
            values,
            origins: sides.map(|side| side.origin_of(key)),
        }]
    }

    /// The value of the fact under `key`.
    pub(crate) fn as_stated(&self, side: &ResolvedResource<'_>, key: &str) -> String {
        side.fact(key).map(|fact| (fact.stated.value)(self.speller(), "")).unwrap_or_default()
    }
}

pub(crate) fn on_side<T>(is_new: bool, value: Option<T>) -> Sides<Option<T>> {
    if is_new { [None, value] } else { [value, None] }
}

pub(crate) fn unless_empty<T>(items: &[T]) -> Option<&[T]> {
    (!items.is_empty()).then_some(items)
}

pub(crate) fn is_within<T: PartialEq>(some: &[T], all: &[T]) -> bool {
    some.iter().all(|each| all.contains(each))
}
