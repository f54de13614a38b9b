//! Shows the provider one spelling on all sides, wherever the runtime's diff says that two are equal.
//!
//! A bridged provider compares the inputs with the outputs. A native one, or the engine, compares them with the old inputs.

use schema_runtime::internal::{Segment, reveal_mut, without_default_lists};
use schema_runtime::table::{Block, Field, Presence, Rule, Type};
use schema_runtime::{Diff, Ignored, Map, Occasion, Resource, Upgraded, Value};

use super::exchange::Exchange;
use crate::rules::{is_providers_own, is_within, keeps_order};

/// Where native providers keep a copy of the last inputs, among the outputs.
const INPUTS_IN_STATE: &str = "__inputs";

/// In the table's names.
#[derive(Clone, PartialEq)]
pub(super) struct Sides {
    pub(super) state: Map,
    pub(super) old_inputs: Option<Map>,
    pub(super) inputs: Map,
}

/// A field whose two spellings are one value.
struct Place {
    segments: Vec<Segment>,
    ty: Type<'static>,
    /// What is stored there says nothing, or is a digest.
    stored_gives_way: bool,
}

struct Search<'s> {
    table: &'s Resource<'static>,
    /// Its positions are those of the values that are searched.
    plain: &'s Diff,
    /// It knows the stored inputs, and so that a removal or a lowering is the user's.
    informed: &'s Diff,
    found: Vec<Place>,
}

impl Exchange<'_> {
    /// With the runtime's own diff. `None` if the rules cannot compare the sides.
    pub(super) fn respelled(&self, stored: &Upgraded, inputs: &Map) -> Option<(Sides, Diff)> {
        let informed = self.compare(stored, inputs)?;
        let mut sides = Sides {
            state: stored.state.clone(),
            old_inputs: stored.inputs.clone(),
            inputs: self.with_kept(&informed, inputs),
        };
        for place in self.equal_places(stored, &stored.state, inputs, &informed)? {
            let source = if place.stored_gives_way { inputs } else { &stored.state };
            let mut value = place.value_in(source);
            if place.stored_gives_way {
                place.set(&mut sides.state, &value);
            } else {
                without_outputs(&mut value, place.ty);
                place.set(&mut sides.inputs, &value);
            }
            old_inputs(&mut sides.state, &mut sides.old_inputs).for_each(|old| place.set(old, &value));
        }
        for old in old_inputs(&mut sides.state, &mut sides.old_inputs) {
            for place in self.equal_places(stored, &as_sent(old), &sides.inputs, &informed)? {
                place.set(old, &place.value_in(&sides.inputs));
            }
        }
        Some((sides, informed))
    }

    fn compare(&self, stored: &Upgraded, inputs: &Map) -> Option<Diff> {
        self.rules.table.compare(stored, &self.prepared(as_sent(inputs), Occasion::Update(stored))).ok()
    }

    fn equal_places(&self, stored: &Upgraded, old: &Map, new: &Map, informed: &Diff) -> Option<Vec<Place>> {
        let mut alone = stored.clone();
        (alone.state, alone.inputs) = (old.clone(), None);
        let (table, plain) = (&self.rules.table, &self.compare(&alone, new)?);
        let mut search = Search { table, plain, informed, found: Vec::new() };
        search.block(table.block(), old, new, &[], "");
        Some(search.found)
    }

    /// A real change to a collection must not take away what the service has added to it.
    fn with_kept(&self, diff: &Diff, inputs: &Map) -> Map {
        let mut all = inputs.clone();
        diff.keep_in(&mut all);
        for (name, value) in all.iter_mut().filter(|(name, value)| inputs.get(*name) != Some(value)) {
            self.rules.table.block().field(name).iter().for_each(|field| without_outputs(value, field.ty()));
        }
        all
    }
}

/// With the bridge's defaults, and without its lists of them.
fn as_sent(inputs: &Map) -> Map {
    without_default_lists(&Value::Map(inputs.clone())).as_map().cloned().unwrap_or_default()
}

fn old_inputs<'s>(state: &'s mut Map, stored: &'s mut Option<Map>) -> impl Iterator<Item = &'s mut Map> {
    let copy = state.get_mut(INPUTS_IN_STATE).map(reveal_mut);
    stored.iter_mut().chain(if let Some(Value::Map(members)) = copy { Some(members) } else { None })
}

impl Search<'_> {
    fn block(&mut self, block: &Block<'static>, old: &Map, new: &Map, segments: &[Segment], prefix: &str) {
        for field in block.fields() {
            let [old, new] = [old, new].map(|side| side.get(field.name()).unwrap_or(&Value::Null));
            let segments = [segments, &[Segment::Name(field.name().to_owned())]].concat();
            self.field(field, old, new, segments, &format!("{prefix}{}", field.name()));
        }
    }

    fn field(&mut self, field: &Field<'static>, old: &Value, new: &Value, segments: Vec<Segment>, path: &str) {
        let is_by_rule = |ignored: &&Ignored| is_within(&ignored.path, path) && !is_providers_own(self.table, ignored);
        let ignored: Vec<_> = self.plain.ignored.iter().filter(is_by_rule).collect();
        let whole = ignored.iter().find(|ignored| ignored.path == path);
        match (field.ty(), old.reveal(), new.reveal(), whole) {
            _ if ignored.is_empty() => {}
            (Type::Block(block), Value::Map(old), Value::Map(new), None) => {
                self.block(block, old, new, &segments, &format!("{path}."))
            }
            (Type::List(Type::Block(block)), Value::List(old), Value::List(new), None) if keeps_order(field) => {
                for (index, (old, new)) in old.iter().zip(new).enumerate() {
                    if let Some((old, new)) = old.as_map().zip(new.as_map()) {
                        let segments = [&segments[..], &[Segment::Index(index)]].concat();
                        self.block(block, old, new, &segments, &format!("{path}[{index}]."));
                    }
                }
            }
            // Any real change beside an ignored one sends the user's spelling for both.
            _ if self.has_change(path, &segments) || self.lacks_something_in_state(field) => {}
            _ => {
                let stored_gives_way = whole.is_some_and(|ignored| says_nothing(field, ignored));
                self.found.push(Place { segments, ty: field.ty(), stored_gives_way });
            }
        }
    }

    fn has_change(&self, path: &str, segments: &[Segment]) -> bool {
        let names = segments
            .iter()
            .filter_map(|segment| if let Segment::Name(name) = segment { Some(name.as_str()) } else { None });
        let field = names.collect::<Vec<_>>().join(".");
        let is_plain = |path: &str| self.plain.changes.iter().any(|change| change.path == path);
        // Its positions leave out what the service has added, so only its names can be trusted.
        let mut only_informed = self.informed.changes.iter().filter(|change| !is_plain(&change.path));
        self.plain.changes.iter().any(|change| is_within(&change.path, path))
            || only_informed.any(|change| is_within(&change.field(), &field))
    }

    /// The stored blocks could not stand in for the written ones.
    fn lacks_something_in_state(&self, field: &Field<'static>) -> bool {
        self.table.fields_within(field).iter().skip(1).any(|inner| inner.is_write_only() || inner.is_input_only())
    }
}

fn says_nothing(field: &Field<'_>, ignored: &Ignored) -> bool {
    let rule = field.all_rules().iter().filter(|rule| ignored.rules == [rule.name()]).nth(ignored.position());
    ignored.rules == ["hashed"] || matches!(rule, Some(Rule::IgnoreChange(change)) if change.is_only_from())
}

impl Place {
    fn value_in(&self, side: &Map) -> Value {
        let (mut value, mut is_secret) = (&Value::Null, false);
        for (depth, segment) in self.segments.iter().enumerate() {
            is_secret |= value.is_secret();
            value = match segment {
                Segment::Name(name) if depth == 0 => side.get(name),
                Segment::Name(name) => Some(value.get(name)),
                Segment::Index(index) => value.as_list().and_then(|items| items.get(*index)),
                Segment::Any => None,
            }
            .unwrap_or(&Value::Null);
        }
        if is_secret { value.clone().into_secret() } else { value.clone() }
    }

    /// A side that lacks the block around it stays as it is. A secret stays one.
    fn set(&self, side: &mut Map, wanted: &Value) {
        let Some((Segment::Name(name), outer)) = self.segments.split_last() else { return };
        let Some(members) = block_at(side, outer) else { return };
        let was_secret = members.remove(name).is_some_and(|old| old.is_secret());
        if !wanted.is_null() {
            members.insert(name.clone(), if was_secret { wanted.clone().into_secret() } else { wanted.clone() });
        }
    }
}

fn block_at<'m>(members: &'m mut Map, segments: &[Segment]) -> Option<&'m mut Map> {
    let [Segment::Name(name), rest @ ..] = segments else { return segments.is_empty().then_some(members) };
    match (reveal_mut(members.get_mut(name)?), rest) {
        (Value::List(items), [Segment::Index(index), rest @ ..]) => match reveal_mut(items.get_mut(*index)?) {
            Value::Map(inner) => block_at(inner, rest),
            _ => None,
        },
        (Value::Map(inner), _) => block_at(inner, rest),
        _ => None,
    }
}

fn without_outputs(value: &mut Value, ty: Type<'static>) {
    match (ty, reveal_mut(value)) {
        (Type::List(inner) | Type::Set(inner), Value::List(items)) => {
            items.iter_mut().for_each(|item| without_outputs(item, *inner))
        }
        (Type::Map(inner), Value::Map(entries)) => {
            entries.values_mut().for_each(|entry| without_outputs(entry, *inner))
        }
        (Type::Block(block), Value::Map(members)) => members.retain(|name, member| match block.field(name) {
            Some(field) if field.presence() == Presence::Output || member.is_null() => false,
            Some(field) => {
                without_outputs(member, field.ty());
                true
            }
            None => true,
        }),
        _ => {}
    }
}
