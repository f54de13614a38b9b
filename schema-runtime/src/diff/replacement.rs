//! Whether a change replaces the resource, where the field's own flag does not settle it.

use super::unordered::Elements;
use super::{At, Change, Differ, Sides};
use crate::predicate::Truth;
use crate::problem::Problem;
use crate::table::{Block, Condition, Field, Resource, Type};
use crate::value::{NO_MEMBERS, NULL, Value, member};

#[derive(Clone, Copy)]
enum Way {
    Comes,
    Goes,
}

impl Way {
    /// The old side and the new one.
    fn sides<T>(self, present: T, absent: T) -> (T, T) {
        match self {
            Way::Comes => (absent, present),
            Way::Goes => (present, absent),
        }
    }
}

impl Resource<'_> {
    /// The paths of the [undecided](Field::undecided) fields that `change` is to, or that come or
    /// go with it.
    pub(crate) fn undecided_in(&self, change: &Change) -> Vec<String> {
        let path = change.field();
        let mut pending = Vec::from_iter(
            self.field(&path).map(|field| (field, path, vec![&change.old, &change.new])),
        );
        let mut found = Vec::new();
        while let Some((field, path, values)) = pending.pop() {
            if field.is_undecided {
                found.push(path);
                continue;
            }
            let blocks = blocks_among(field.ty, values);
            for inner in self.blocks_in(field.ty).into_iter().flat_map(Block::fields) {
                let values = blocks.iter().map(|block| block.get(inner.name));
                let values =
                    Vec::from_iter(values.filter(|value| !value.is_null() && !value.is_blank()));
                pending.extend(
                    (!values.is_empty()).then(|| (inner, format!("{path}.{}", inner.name), values)),
                );
            }
        }
        found
    }
}

/// The blocks that `values` of the type `ty` are, or hold as elements.
fn blocks_among<'v>(ty: Type<'_>, values: Vec<&'v Value>) -> Vec<&'v Value> {
    let (Type::List(inner) | Type::Set(inner) | Type::Map(inner)) = ty else { return values };
    let mut elements = Vec::new();
    for value in values {
        match value.reveal() {
            Value::List(items) => elements.extend(items),
            Value::Map(entries) if matches!(ty, Type::Map(_)) => elements.extend(entries.values()),
            // A change may be to one element.
            _ => elements.push(value),
        }
    }
    blocks_among(*inner, elements)
}

impl<'d> Differ<'d> {
    /// Reports a value that comes, goes or cannot be taken apart. The fields inside it may replace.
    pub(super) fn whole_change(&mut self, ty: Type<'d>, sides: Sides<'_>, at: At<'_>) {
        let mut replaces = at.replaces;
        if self.applies_rules {
            replaces |= self.judge_inside(ty, sides.old, Way::Goes, at);
            replaces |= self.judge_inside(ty, sides.new, Way::Comes, at);
        }
        self.change(sides, at, replaces);
    }

    /// Notes what refuses the fields that come or go with `value`, and says whether one replaces.
    fn judge_inside(&mut self, ty: Type<'d>, value: &Value, way: Way, at: At<'_>) -> bool {
        if !ty.holds_block() {
            return false;
        }
        let mut replaces = false;
        match (self.resource.narrow(ty, value), value.reveal()) {
            (_, Value::Unknown | Value::Encrypted(_)) => {
                replaces = self.may_replace(ty, &mut Vec::new())
            }
            (Type::Block(block), Value::Map(members)) => {
                for field in block.fields().iter().filter(|field| field.is_compared()) {
                    let trail = at.field(way.sides(members, &NO_MEMBERS), field.name);
                    replaces |=
                        self.judge_member(field, member(members, field.name), way, at.step(&trail));
                }
            }
            (ty, Value::Map(entries)) => {
                for (key, entry) in entries {
                    let trail = at.entry(way.sides(entries, &NO_MEMBERS), key);
                    replaces |= self.judge_inside(ty.element(0), entry, way, at.step(&trail));
                }
            }
            (ty, Value::List(items)) => {
                for (index, item) in items.iter().enumerate() {
                    replaces |= self.judge_inside(ty.element(index), item, way, at);
                }
            }
            _ => {}
        }
        replaces
    }

    /// A field whose partner is missing, and so unset.
    fn judge_member(&mut self, field: &Field<'d>, value: &Value, way: Way, at: At<'_>) -> bool {
        let (old, new) = way.sides(value, &NULL);
        let sides = Sides { old, new, written: None };
        if self.is_empty(field, value) || self.excusing_rule(field, sides, at).is_some() {
            return false;
        }
        self.note_refusals(field, sides, at);
        let replaces_inside = self.judge_inside(field.ty, value, way, at);
        replaces_inside
            || field.replacement == Some(true)
            || self.meets_a_condition(field, sides, at)
    }

    fn may_replace(&self, ty: Type<'d>, seen: &mut Vec<&'d Block<'d>>) -> bool {
        self.resource.blocks_in(ty).into_iter().any(|block| {
            let is_new = !seen.iter().any(|other| std::ptr::eq(*other, block));
            is_new && {
                seen.push(block);
                block.fields().iter().any(|field| {
                    field.replacement == Some(true)
                        || !field.conditions.is_empty()
                        || self.may_replace(field.ty, seen)
                })
            }
        })
    }

    pub(super) fn meets_a_condition(
        &mut self,
        field: &Field<'d>,
        sides: Sides<'_>,
        at: At<'_>,
    ) -> bool {
        let old = sides.old.reveal();
        let new = sides.new.reveal();
        field.conditions.iter().any(|condition| match condition {
            Condition::On(change) => self.is_transition(change, field, sides, at) != Truth::Fails,
            Condition::Rust(_) if matches!(new, Value::Unknown) => true,
            Condition::Rust(hook) => match hook.function {
                Some(function) => new.holds_unknown() || function(old, new),
                None => {
                    self.report(Problem::unlinked(
                        hook.path,
                        &format!("any change to `{}` replaces", field.name),
                    ));
                    true
                }
            },
        })
    }

    /// Whether the field or an element of it comes, and whether one goes.
    pub(super) fn comings_and_goings(
        &mut self,
        field: &Field<'d>,
        sides: Sides<'_>,
        at: At<'_>,
    ) -> (bool, bool) {
        match (self.resource.narrow(field.ty, sides.new), sides.old.reveal(), sides.new.reveal()) {
            (ty, Value::List(old), Value::List(new)) => {
                let elements = Elements::new(ty.element(0), field.kinds, old, new);
                let stored = self.stored_views(elements, sides.written, at).as_stored;
                let elements =
                    Elements { old: &stored.items, written: stored.written.as_deref(), ..elements };
                let matching = self.match_elements(elements, at);
                (matching.old_of.contains(&None), matching.new_of.contains(&None))
            }
            (Type::Map(_) | Type::Any, Value::Map(_), Value::Map(_)) => {
                let pairs = self.entries_that_count(field.kinds, sides);
                (
                    pairs.iter().any(|[old, _]| old.is_none()),
                    pairs.iter().any(|[_, new]| new.is_none()),
                )
            }
            (_, old, new) => {
                let holds_nothing = |value: &Value| {
                    self.is_empty(field, value)
                        || !field.ty.is_block() && value.is_empty_collection()
                };
                (
                    holds_nothing(old) && !holds_nothing(new),
                    !holds_nothing(old) && holds_nothing(new),
                )
            }
        }
    }
}
