//! A few fields and their values, and the whole configuration or state that follows from them.

use std::collections::BTreeMap;

use schema_engine::terraform::schema::messages::Nesting;
use schema_engine::terraform::schema::{Block, Nested};
use schema_overlay::probed::Verdict;
use schema_runtime::{Map, Value};

use super::fields::{FieldId, Fields, Owner, Slot};

/// What it leaves out is unset, unless that is required.
#[derive(Clone, Default)]
pub(super) struct Draft(BTreeMap<FieldId, Slot>);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Config,
    /// What the engine proposes to create, which lacks all that is write-only.
    Proposed,
    /// What would be stored once that configuration is applied.
    State,
}

impl Draft {
    /// Each of `ids` with its usual value.
    pub(super) fn of(fields: &Fields<'_>, ids: &[FieldId]) -> Draft {
        let mut draft = Draft::default();
        ids.iter().for_each(|id| draft.set(fields, *id, fields[*id].usual()));
        draft
    }

    pub(super) fn mentions(&self, id: FieldId) -> bool {
        self.0.contains_key(&id)
    }

    pub(super) fn get(&self, id: FieldId) -> Option<&Slot> {
        self.0.get(&id)
    }

    /// The blocks around the field come with it.
    pub(super) fn set(&mut self, fields: &Fields<'_>, id: FieldId, slot: Slot) {
        self.0.insert(id, slot);
        for outer in fields.outwards(id).skip(1) {
            self.0.entry(outer).or_insert_with(|| fields[outer].usual());
        }
    }

    /// Whether a configuration has the field, or would if the draft did not unset it.
    pub(super) fn has(&self, fields: &Fields<'_>, owner: Owner) -> bool {
        owner.is_none_or(|id| {
            self.mentions(id) || fields[id].is_required() && self.has(fields, fields[id].owner)
        })
    }

    pub(super) fn render(&self, fields: &Fields<'_>, side: Side) -> Value {
        Value::Map(self.members(fields, None, side))
    }

    fn members(&self, fields: &Fields<'_>, owner: Owner, side: Side) -> Map {
        let inside = fields.inside(owner);
        let mut members = if side == Side::State { inside.blank.clone() } else { Map::new() };
        for &id in &inside.members {
            let field = &fields[id];
            let name = &fields[id].member.name;
            let slot = match self.0.get(&id) {
                _ if side != Side::Config && field.member.write_only => continue,
                Some(slot) => slot.clone(),
                None if field.is_required() && !members.contains_key(name) => field.usual(),
                None => continue,
            };
            let value = match slot {
                Slot::Value(value) => value,
                Slot::Elements(count) => self.blocks(fields, id, count, side),
            };
            members.insert(name.clone(), value);
        }
        members
    }

    fn blocks(&self, fields: &Fields<'_>, id: FieldId, count: usize, side: Side) -> Value {
        let Some(nested) = fields[id].member.nested().filter(|_| count > 0) else {
            return Value::Null;
        };
        let first = self.members(fields, Some(id), side);
        let mut later = first.clone();
        if let Some(member) = distinguishing_member(fields, id).map(|member| &fields[member]) {
            later.insert(member.member.name.clone(), member.holding(&member.pair[1..]));
        }
        let elements =
            (0..count).map(|at| Value::Map(if at == 0 { first.clone() } else { later.clone() }));
        match nested.nesting {
            Nesting::List | Nesting::Set => Value::List(elements.collect()),
            Nesting::Map => Value::Map(
                elements.enumerate().map(|(at, each)| (format!("probe{at}"), each)).collect(),
            ),
            Nesting::Single | Nesting::Group | Nesting::Invalid => Value::Map(first),
        }
    }
}

/// The member in which a block's second element differs from its first. It must not bring a
/// replacement of its own.
pub(super) fn distinguishing_member(fields: &Fields<'_>, block: FieldId) -> Option<FieldId> {
    let plain = fields[block]
        .inside
        .members
        .iter()
        .copied()
        .filter(|id| fields[*id].is_studied && !fields[*id].is_block());
    let required = plain.clone().find(|id| fields[*id].is_required());
    required.or_else(|| plain.clone().find(|id| fields[*id].facts.change == Verdict::InPlace))
}

/// Every value at a dotted `path`, through all elements of the blocks on the way.
pub(super) fn values_at<'v>(value: &'v Value, block: &Block, path: &str) -> Vec<&'v Value> {
    let (name, rest) = path.split_once('.').unwrap_or((path, ""));
    let own = value.get(name);
    let Some(nested) =
        block.member(name).and_then(|member| member.nested()).filter(|_| !rest.is_empty())
    else {
        // The engine stores no blocks as an empty collection.
        let is_nothing = own.is_null() || own.as_list().is_some_and(<[Value]>::is_empty);
        return if is_nothing { Vec::new() } else { vec![own] };
    };
    match own {
        Value::Unknown => vec![own],
        _ => elements(own, nested)
            .into_iter()
            .flat_map(|element| values_at(element, &nested.block, rest))
            .collect(),
    }
}

pub(super) fn elements<'v>(value: &'v Value, nested: &Nested) -> Vec<&'v Value> {
    match value {
        Value::List(items) => items.iter().collect(),
        Value::Map(entries) if nested.nesting == Nesting::Map => entries.values().collect(),
        Value::Map(_) => vec![value],
        _ => Vec::new(),
    }
}
