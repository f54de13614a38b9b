//! The places at which a rule says that a difference between two sides is none.

use schema_runtime::internal::{Segment, reveal_mut, without_default_lists};
use schema_runtime::table::{Block, Field, Presence, Rule, Type};
use schema_runtime::{Diff, Ignored, Map, Occasion, Resource, Upgraded, Value};

use super::exchange::Exchange;
use crate::rules::{is_providers_own, is_within, keeps_order};

/// A field of one block.
pub(super) struct Place {
    segments: Vec<Segment>,
    pub(super) ty: Type<'static>,
    pub(super) verdict: Verdict,
}

#[derive(PartialEq)]
pub(super) enum Verdict {
    /// The two are one value, or the old one is what the service has made of the new.
    Equal,
    /// The new value is another, and `ignore_change` keeps the old.
    Kept,
    /// The old value says nothing, or is a digest of the new.
    OldGivesWay,
    /// There is a real change, beside these keys or positions that the service has added to the old value.
    Added(Vec<String>, Vec<usize>),
}

struct Search<'s> {
    table: &'s Resource<'static>,
    /// Of the two sides alone, so that its positions are theirs.
    plain: &'s Diff,
    /// Of the whole record, whose stored inputs show that a removal or a lowering is the user's.
    informed: &'s Diff,
    found: Vec<Place>,
}

impl Exchange<'_> {
    /// `None` if the rules cannot compare them.
    pub(super) fn compare(&self, stored: &Upgraded, inputs: &Map) -> Option<Diff> {
        self.rules.table.compare(stored, &self.prepared(as_sent(inputs), Occasion::Update(stored))).ok()
    }

    /// Between `old`, which stands in for the state of `stored`, and `new`. A change that is `informed` overrules a rule.
    pub(super) fn places(&self, stored: &Upgraded, old: &Map, new: &Map, informed: &Diff) -> Vec<Place> {
        let mut alone = stored.clone();
        (alone.state, alone.inputs) = (old.clone(), None);
        let (table, Some(plain)) = (&self.rules.table, self.compare(&alone, new)) else { return Vec::new() };
        let mut search = Search { table, plain: &plain, informed, found: Vec::new() };
        search.block(table.block(), old, new, &[], "");
        search.found
    }
}

/// With the bridge's defaults, and without its lists of them.
pub(super) fn as_sent(inputs: &Map) -> Map {
    without_default_lists(&Value::Map(inputs.clone())).as_map().cloned().unwrap_or_default()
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
            _ if self.has_change(path, &segments) || self.lacks_something_in_state(field) => {
                let (keys, positions) = self.plain.additions_at(path);
                if !keys.is_empty() || !positions.is_empty() {
                    let verdict = Verdict::Added(keys.into_iter().map(str::to_owned).collect(), positions);
                    self.found.push(Place { segments, ty: field.ty(), verdict });
                }
            }
            _ => {
                let verdict =
                    ignored.iter().map(|each| verdict(self.table, each, path)).find(|each| *each != Verdict::Equal);
                self.found.push(Place { segments, ty: field.ty(), verdict: verdict.unwrap_or(Verdict::Equal) });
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

/// For the field at `path`, at or below which the difference lies.
fn verdict(table: &Resource<'_>, ignored: &Ignored, path: &str) -> Verdict {
    let rules = table.field(&ignored.field()).map_or(&[][..], Field::all_rules);
    let rule = rules.iter().filter(|rule| ignored.rules == [rule.name()]).nth(ignored.position());
    let says_nothing =
        ignored.rules == ["hashed"] || matches!(rule, Some(Rule::IgnoreChange(change)) if change.is_only_from());
    if says_nothing && ignored.path == path {
        Verdict::OldGivesWay
    } else if ignored.rules.contains(&"ignore_change") {
        Verdict::Kept
    } else {
        Verdict::Equal
    }
}

impl Place {
    /// The top-level field in which it lies.
    pub(super) fn outermost(&self) -> &str {
        if let Some(Segment::Name(name)) = self.segments.first() { name } else { "" }
    }

    pub(super) fn value_in(&self, side: &Map) -> Value {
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
    pub(super) fn set(&self, side: &mut Map, wanted: &Value) {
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

pub(super) fn without_outputs(value: &mut Value, ty: Type<'static>) {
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
