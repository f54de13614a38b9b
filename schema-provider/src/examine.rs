//! Holds values against what only a served schema says: limits, lists of values and deprecations.

use std::collections::BTreeSet;

use schema_runtime::table::Type;
use schema_runtime::wording::listed;
use schema_runtime::{Location, Map, Number, Value};

use crate::failure::Remark;
use crate::layout::{Layout, Member};

/// What is wrong with inputs that have their defaults.
pub(crate) fn faults(layout: &Layout, inputs: &Map) -> Vec<Remark> {
    let mut faults = Vec::new();
    layout.visit(inputs, &mut |member, place, value| {
        if !member.values.is_empty() && !is_listed(value, member.values) {
            let verb = if value.as_list().is_some() { "may hold only" } else { "must be one of" };
            faults.push(remark(member, place, &format!("{verb} {}", listed(member.values))));
        }
        faults.extend(collection_fault(member, value).map(|fault| remark(member, place, &fault)));
    });
    faults
}

/// A warning for each deprecated field that was `written`.
pub(crate) fn deprecations(layout: &Layout, written: &Map) -> Vec<Remark> {
    let mut warnings = Vec::new();
    layout.visit(written, &mut |member, place, value| {
        if let Some(reason) = member.deprecation.filter(|_| !value.is_null()) {
            warnings.push(remark(member, place, &is_deprecated(reason)));
        }
    });
    warnings
}

/// A clause that follows the name of what is deprecated.
pub(crate) fn is_deprecated(reason: &str) -> String {
    if reason.is_empty() { "is deprecated".into() } else { format!("is deprecated: {reason}") }
}

/// A warning for each field that the schema says is always set, and that `state` lacks.
pub(crate) fn gaps(layout: &Layout, state: &Map) -> Vec<Remark> {
    let mut warnings = Vec::new();
    layout.visit(state, &mut |member, place, value| {
        if member.is_always_set && value.is_null() {
            warnings.push(remark(
                member,
                place,
                "is `always_set`, and the provider has left it unset",
            ));
        }
    });
    warnings
}

/// The place of a field that lies in a map is that of the map, so the text has the field's path.
fn remark(member: &Member, place: &Location, clause: &str) -> Remark {
    if place.path() == member.path {
        return Remark::on(place, clause);
    }
    Remark { place: place.clone(), text: format!("`{}` {clause}", member.path) }
}

pub(crate) fn is_listed(value: &Value, values: &[&str]) -> bool {
    match value.reveal() {
        Value::String(text) => values.contains(&text.as_str()),
        Value::Number(number) => {
            values.iter().any(|own| Number::parse(own).as_ref() == Some(number))
        }
        Value::List(items) => items.iter().all(|item| is_listed(item, values)),
        Value::Map(entries) => entries.values().all(|entry| is_listed(entry, values)),
        _ => true,
    }
}

fn collection_fault(member: &Member, value: &Value) -> Option<String> {
    // Unknown elements of a set may turn out to be one.
    if value.holds_unknown() {
        return None;
    }
    let items = value.as_list().unwrap_or_default();
    let count = value.as_map().map_or(items.len(), Map::len);
    if let Some(most) = member.at_most.filter(|most| count > *most as usize) {
        return Some(format!("has {count} elements, and may have at most {most}"));
    }
    // Terraform would store them as one, which every later plan would differ from.
    let is_set_of_blocks = matches!(member.field.ty(), Type::Set(Type::Block(_)));
    let plain = items.iter().map(|item| item.without_marks().to_json());
    let has_twins = is_set_of_blocks && BTreeSet::from_iter(plain).len() < count;
    has_twins.then(|| "has two blocks that are equal, once they have their defaults".into())
}

#[cfg(test)]
mod tests {
    use schema_runtime::Resource;
    use schema_runtime::table::{Block, Note, optional};

    use super::*;

    #[test]
    fn a_field_is_named_in_a_list_and_in_a_map() {
        static RULE: Block = Block::new(&[optional("protocol", Type::String)]);
        static TABLE: Resource = Resource::new(
            "t",
            &Block::new(&[
                optional("listed", Type::List(&Type::Block(&RULE))),
                optional("named", Type::Map(&Type::Block(&RULE))),
            ]),
        )
        .noted(&[
            ("listed.protocol", Note::Values(&["tcp"])),
            ("named.protocol", Note::Values(&["tcp"])),
        ]);
        let json = r#"{"listed": [{}, {"protocol": "x"}], "named": {"a": {"protocol": "x"}}}"#;
        let inputs = Value::from_json(json).unwrap();
        let found = faults(&Layout::of(&TABLE, &[]), inputs.as_map().unwrap());
        assert_eq!(
            Vec::from_iter(found.iter().map(|each| format!("{}: {}", each.place, each.text))),
            [
                "listed[1].protocol: `listed[1].protocol` must be one of `tcp`",
                "named: `named.protocol` must be one of `tcp`",
            ]
        );
    }
}
