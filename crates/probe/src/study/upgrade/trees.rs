//! Whole states and configurations, gone through by their schema.

use schema_engine::terraform::cty::CtyType;
use schema_engine::terraform::schema::messages::Nesting;
use schema_engine::terraform::schema::{Block, Form, Member, Nested, Syntax};
use schema_runtime::table::Presence;
use schema_runtime::{Map, Number, Value};

use crate::study::draft::elements;

/// One field in which a plan is not the state.
#[derive(Clone)]
pub(super) struct Difference {
    pub(super) path: String,
    pub(super) stored: Value,
    pub(super) planned: Value,
}

pub(super) fn differences(stored: &Value, planned: &Value, block: &Block) -> Vec<Difference> {
    let mut found = Vec::new();
    for member in &block.members {
        let before = stored.get(&member.name);
        let after = planned.get(&member.name);
        if let Some(nested) = member.nested() {
            let olds = elements(before, nested);
            let news = elements(after, nested);
            let are_blocks = nested.syntax == Syntax::Block && *after != Value::Unknown;
            if olds.len() == news.len() && (!olds.is_empty() || are_blocks) {
                for (old, new) in olds.into_iter().zip(news) {
                    for inner in differences(old, new, &nested.block) {
                        let path = format!("{}.{}", member.name, inner.path);
                        found.push(Difference { path, ..inner });
                    }
                }
                continue;
            }
        }
        if !are_equal(before, after, member) {
            let path = member.name.clone();
            found.push(Difference { path, stored: before.clone(), planned: after.clone() });
        }
    }
    found
}

fn are_equal(a: &Value, b: &Value, member: &Member) -> bool {
    match (member.plain_type(), a, b) {
        // No state that is made here has a value of any type.
        (Some(CtyType::Dynamic), ..) => true,
        (Some(CtyType::Set(_)), Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().all(|item| b.contains(item))
        }
        _ => a == b,
    }
}

/// What an engine proposes: the configuration, with the stored value of each computed field that it
/// leaves unset.
pub(super) fn proposed(stored: &Value, config: &Value, block: &Block) -> Value {
    let mut members = Map::new();
    for member in block.members.iter().filter(|member| !member.write_only) {
        let old = stored.get(&member.name);
        let mut value = config.get(&member.name).clone();
        if value.is_null() && matches!(member.presence, Presence::Computed | Presence::Output) {
            value = old.clone();
        } else if let Some(nested) = member.nested() {
            let olds = elements(old, nested);
            for (position, element) in elements_mut(&mut value, nested).into_iter().enumerate() {
                let old = olds.get(position).copied().unwrap_or(&Value::Null);
                *element = proposed(old, element, &nested.block);
            }
        }
        members.insert(member.name.clone(), value);
    }
    Value::Map(members)
}

fn elements_mut<'v>(value: &'v mut Value, nested: &Nested) -> Vec<&'v mut Value> {
    if nested.is_single() && !value.is_null() {
        return vec![value];
    }
    match value {
        Value::List(items) => items.iter_mut().collect(),
        Value::Map(entries) => entries.values_mut().collect(),
        _ => Vec::new(),
    }
}

/// Sets the field at `path`, in every element of the blocks on the way.
pub(super) fn put(whole: &mut Value, block: &Block, path: &str, value: &Value) {
    let Value::Map(members) = whole else { return };
    let Some((name, rest)) = path.split_once('.') else {
        members.insert(path.to_owned(), value.clone());
        return;
    };
    if let Some((own, nested)) =
        members.get_mut(name).zip(block.member(name).and_then(Member::nested))
    {
        for element in elements_mut(own, nested) {
            put(element, &nested.block, rest, value);
        }
    }
}

/// Gives `change` each value that holds no other.
pub(super) fn each_single(value: &mut Value, change: &mut impl FnMut(&mut Value)) {
    match value {
        Value::List(items) => items.iter_mut().for_each(|item| each_single(item, change)),
        Value::Map(entries) => entries.values_mut().for_each(|entry| each_single(entry, change)),
        single => change(single),
    }
}

/// Which members [`translated`] keeps.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keeping {
    Inputs,
    All,
}

/// A value of the `old` block in the types of the `new` one, less what that lacks.
pub(super) fn translated(value: &Value, old: &Block, new: &Block, keeping: Keeping) -> Value {
    let mut members = Map::new();
    for member in &new.members {
        let is_kept = keeping == Keeping::All || member.presence != Presence::Output;
        if let Some(earlier) = old.member(&member.name).filter(|_| is_kept) {
            let own = value.get(&member.name);
            members.insert(member.name.clone(), translated_member(own, earlier, member, keeping));
        }
    }
    Value::Map(members)
}

fn translated_member(value: &Value, old: &Member, new: &Member, keeping: Keeping) -> Value {
    match (&old.form, &new.form) {
        _ if value.is_null() => Value::Null,
        (Form::Plain(..), Form::Plain(ty, _)) => converted(value, ty),
        (Form::Nested(earlier), Form::Nested(nested)) => {
            let each =
                |element: &Value| translated(element, &earlier.block, &nested.block, keeping);
            match (nested.nesting, value) {
                (Nesting::Map, Value::Map(entries)) if earlier.nesting == Nesting::Map => {
                    Value::Map(
                        entries.iter().map(|(key, entry)| (key.clone(), each(entry))).collect(),
                    )
                }
                (Nesting::Map, _) => Value::Null,
                (Nesting::List | Nesting::Set, _) => {
                    Value::List(elements(value, earlier).into_iter().map(each).collect())
                }
                _ => elements(value, earlier).first().map_or(Value::Null, |only| each(only)),
            }
        }
        _ => Value::Null,
    }
}

fn converted(value: &Value, ty: &CtyType) -> Value {
    match (ty, value) {
        (CtyType::List(inner) | CtyType::Set(inner), Value::List(items)) => {
            Value::List(items.iter().map(|item| converted(item, inner)).collect())
        }
        (CtyType::Map(inner), Value::Map(entries)) => Value::Map(
            entries.iter().map(|(key, entry)| (key.clone(), converted(entry, inner))).collect(),
        ),
        (CtyType::Dynamic | CtyType::Tuple(_) | CtyType::Object(_), _)
        | (CtyType::String, Value::String(_))
        | (CtyType::Number, Value::Number(_))
        | (CtyType::Bool, Value::Bool(_)) => value.clone(),
        (CtyType::Map(_), _) | (_, Value::Map(_) | Value::Null) => Value::Null,
        (_, Value::String(text)) if text.is_empty() => Value::Null,
        (CtyType::List(inner) | CtyType::Set(inner), _) => {
            Value::List(vec![converted(value, inner)])
        }
        (_, Value::List(items)) => items.first().map_or(Value::Null, |only| converted(only, ty)),
        (CtyType::String, _) => value.to_json().into(),
        (CtyType::Number, Value::String(text)) => {
            Number::parse(text).map_or(Value::Null, Value::Number)
        }
        (CtyType::Bool, Value::String(text)) => text.parse().map_or(Value::Null, Value::Bool),
        _ => Value::Null,
    }
}

/// The fields whose stored value has another form in the new release's types, with that form.
pub(super) fn retyped(state: &Value, old: &Block, new: &Block) -> Vec<Difference> {
    let mut found = Vec::new();
    for member in &new.members {
        let Some(earlier) = old.member(&member.name) else { continue };
        let stored = state.get(&member.name);
        let blocks = earlier.nested().zip(member.nested());
        if let Some((old, new)) = blocks.filter(|(old, new)| old.is_single() == new.is_single()) {
            for element in elements(stored, old).into_iter().take(1) {
                for inner in retyped(element, &old.block, &new.block) {
                    found.push(Difference {
                        path: format!("{}.{}", member.name, inner.path),
                        ..inner
                    });
                }
            }
            continue;
        }
        let planned = translated_member(stored, earlier, member, Keeping::All);
        if planned != *stored {
            found.push(Difference { path: member.name.clone(), stored: stored.clone(), planned });
        }
    }
    found
}
