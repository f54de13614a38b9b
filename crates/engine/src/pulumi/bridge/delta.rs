//! The bridge stores, beside a resource's outputs, how to get Terraform's state back from them.
//! That is the only record of the names and shapes of the release that wrote them.

use schema_runtime::{Map, Number, Value};

use super::Fields;
use super::names::snake_case;

pub const RAW_STATE_DELTA: &str = "__pulumi_raw_state_delta";

impl Fields {
    /// Terraform's state, as the release that wrote these outputs had it. Without a delta, this
    /// release's names serve.
    pub fn stored_state(&self, outputs: &Map) -> Map {
        let delta = outputs
            .get(RAW_STATE_DELTA)
            .filter(|delta| delta.as_map().is_some_and(|all| !all.is_empty()));
        let recovered = delta.map(|delta| recover(delta, &Value::Map(outputs.clone())));
        let mut state = match recovered {
            Some(Value::Map(state)) => state,
            _ => self.to_terraform(outputs),
        };
        state.extend(
            outputs
                .iter()
                .filter(|(name, _)| is_reserved(name))
                .map(|(name, value)| (name.clone(), value.clone())),
        );
        state.remove(RAW_STATE_DELTA);
        state
    }
}

/// A delta by which the bridge gets exactly this state, with the fields that its own release no
/// longer has.
pub fn raw_state_delta(state: &Map) -> Value {
    let mut raw = state.clone();
    raw.retain(|name, _| !is_reserved(name));
    let wrapped = |name: &str, content| Value::Map(Map::from([(name.to_owned(), content)]));
    wrapped("replace", wrapped("raw", Value::Map(raw)))
}

fn is_reserved(name: &str) -> bool {
    name.starts_with("__")
}

fn recover(delta: &Value, value: &Value) -> Value {
    let part = |name| Some(delta.get(name)).filter(|part| part.as_map().is_some());
    if let Value::Secret(content) = value {
        return recover(delta, content).into_secret();
    }
    if let Some(replacement) = part("replace") {
        // The bridge marks each one secret, whatever it holds, so the mark says nothing that the
        // value's does not.
        let raw = replacement.get("raw").clone();
        return if value.holds(Value::is_secret) { raw.into_secret() } else { raw };
    }
    match (value, part("plu"), part("obj"), part("map").or(part("arr"))) {
        (Value::Unknown | Value::Encrypted(_), ..) => value.clone(),
        (Value::Null, Some(_), ..) => Value::List(Vec::new()),
        (_, Some(flattened), ..) => Value::List(vec![recover(flattened.get("i"), value)]),
        (Value::Map(members), _, Some(object), _) => Value::Map(recover_object(object, members)),
        (Value::Map(entries), _, _, Some(map)) => Value::Map(
            entries
                .iter()
                .map(|(key, entry)| (key.clone(), recover(map.get("el").get(key), entry)))
                .collect(),
        ),
        (Value::List(items), _, _, Some(list)) => {
            let each = |(position, item): (usize, &Value)| {
                recover(list.get("el").get(&position.to_string()), item)
            };
            Value::List(items.iter().enumerate().map(each).collect())
        }
        (Value::String(text), ..) if part("num").is_some() => {
            Number::parse(text).map_or(value.clone(), Value::Number)
        }
        _ => value.clone(),
    }
}

fn recover_object(delta: &Value, members: &Map) -> Map {
    let ignored = delta.get("ignored").as_list().unwrap_or_default();
    let names = members.keys().chain(delta.get("ps").as_map().into_iter().flat_map(Map::keys));
    let mut state = Map::new();
    for name in names.filter(|name| {
        !is_reserved(name) && !ignored.iter().any(|each| each.as_str() == Some(name))
    }) {
        let own_name =
            delta.get("renamed").get(name).as_str().map_or_else(|| snake_case(name), str::to_owned);
        state.entry(own_name).or_insert_with(|| {
            recover(delta.get("ps").get(name), members.get(name).unwrap_or(&Value::Null))
        });
    }
    state
}
