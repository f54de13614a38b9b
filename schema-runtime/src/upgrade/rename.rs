//! `rename`: moves a value, within each element of the block that both paths share.

use super::edit::{Refusal, Target};
use crate::path::{self, SharedBlock};
use crate::problem::Problem;
use crate::record::DEFAULTS;
use crate::table::{Resource, Type};
use crate::value::{Map, Value};

pub(super) fn apply(target: &mut Target<'_>, from: &str, to: &str) -> Result<(), Problem> {
    let shared = SharedBlock::of(&[from, to]);
    target.locate(path::split_last(from).0)?;
    for location in target.locate(shared.path)? {
        let Some(members) = location.block_in_mut(target.values) else { continue };
        let moved = take(members, shared.rest(from)).and_then(|moved| match moved {
            Some(moved) => {
                put(target.resource, members, to, to.len() - shared.rest(to).len(), moved)
            }
            None => Ok(()),
        });
        moved.map_err(|refusal| refusal.problem("rename", from))?;
    }
    Ok(())
}

struct Moved {
    value: Value,
    /// Stored inputs list it as not written by the user.
    is_default: bool,
}

fn take(members: &mut Map, path: &str) -> Result<Option<Moved>, Refusal> {
    let (block, name) = path::split_last(path);
    let sources: Vec<_> = path::elements(members, block)
        .into_iter()
        .map(|found| (found.location, found.secret))
        .collect();
    let mut taken = None;
    for (location, secret) in sources {
        let Some(source) = location.block_in_mut(members) else { continue };
        let Some(value) = source.remove(name).filter(|value| !value.is_null()) else { continue };
        let mut is_default = false;
        if let Some(Value::List(names)) = source.get_mut(DEFAULTS) {
            is_default = names.extract_if(.., |listed| listed.as_str() == Some(name)).count() > 0;
        }
        if taken
            .replace(Moved { value: if secret { value.into_secret() } else { value }, is_default })
            .is_some()
        {
            return Err(Refusal::Because(format!(
                "several `{block}` blocks set it, and one value has room"
            )));
        }
    }
    Ok(taken)
}

/// Stores the value at `path`, of which `members` is `start` bytes in, and makes the blocks on the
/// way.
fn put(
    resource: &Resource<'_>,
    members: &mut Map,
    path: &str,
    start: usize,
    moved: Moved,
) -> Result<(), Refusal> {
    let Some(length) = path[start..].find('.') else {
        return put_here(resource, members, path, &path[start..], moved);
    };
    let end = start + length;
    let block = members.entry(path[start..end].to_owned()).or_default().reveal_mut();
    if block.is_null() || block.is_blank() {
        let repeats = resource
            .field(&path[..end])
            .is_some_and(|field| matches!(field.ty, Type::List(_) | Type::Set(_)));
        *block = if repeats {
            Value::List(vec![Value::Map(Map::new())])
        } else {
            Value::Map(Map::new())
        };
    }
    let element = match block {
        Value::List(items) if items.len() == 1 => items[0].reveal_mut(),
        single => single,
    };
    match element {
        Value::Map(inner) => put(resource, inner, path, end + 1, moved),
        Value::Encrypted(_) => Err(Refusal::Encrypted),
        _ => Err(Refusal::Because(format!("`{}` is not one block", &path[..end]))),
    }
}

fn put_here(
    resource: &Resource<'_>,
    members: &mut Map,
    path: &str,
    name: &str,
    moved: Moved,
) -> Result<(), Refusal> {
    let place = members.entry(name.to_owned()).or_default();
    // The older SDK stores an unset field as its empty value, which is no second value on either
    // side.
    let is_set = |value: &Value| value.is_set() && !(resource.legacy_types && value.is_zero());
    if is_set(place) && !is_set(&moved.value) {
        return Ok(());
    }
    if !is_set(place) {
        *place = if place.is_secret() { moved.value.into_secret() } else { moved.value };
        if moved.is_default
            && let Value::List(names) =
                members.entry(DEFAULTS.to_owned()).or_insert(Value::List(Vec::new()))
        {
            names.push(name.into());
        }
    } else if place.holds_encrypted() || moved.value.holds_encrypted() {
        return Err(Refusal::Encrypted);
    } else if !place.same(&moved.value) {
        return Err(Refusal::Because(format!("`{path}` is set too, to another value")));
    } else if moved.value.holds(Value::is_secret) {
        place.conceal();
    }
    Ok(())
}
