//! Terraform's and OpenTofu's state file, version 4.

use super::{Document, Node};
use crate::problem::{Code, Problem};
use crate::record::Stored;
use crate::secrecy::Secrets;
use crate::value::{Map, Value};

const VERSION: u64 = 4;

pub(super) fn read(mut root: Node, document: &mut Document) -> Result<(), Problem> {
    let version = root.take("version").count()?;
    if version != VERSION {
        let message = format!(
            "this Terraform state has version {version}, and only version {VERSION} can be read"
        );
        return Err(Problem::error(Code::InvalidDocument, message)
            .advice("`tofu state pull` prints an older state as version 4"));
    }
    let mut data_sources = Vec::new();
    for mut resource in root.take("resources").items()? {
        let type_name = resource.take("type").text()?;
        let local_name = resource.take("name").text()?;
        let module =
            resource.take("module").text_if_set()?.map_or(String::new(), |module| module + ".");
        if let Some(mode) = resource.take("mode").text_if_set()?.filter(|mode| mode != "managed") {
            if !matches!(mode.as_str(), "data" | "ephemeral") {
                return Err(resource.invalid("has a `mode` that is neither `managed` nor `data`"));
            }
            data_sources.push(format!("{module}{mode}.{type_name}.{local_name}"));
            continue;
        }
        let provider = resource.take("provider").text_if_set()?;
        let instances = resource
            .take("instances")
            .if_set()
            .ok_or_else(|| resource.invalid("has no `instances`"))?;
        for mut instance in instances.items()? {
            let index = index(instance.take("index_key"))?;
            let attributes = instance.take("attributes").if_set();
            if attributes.is_none() && instance.take("attributes_flat").if_set().is_some() {
                return Err(instance
                    .invalid("is in the flat form of Terraform 0.11")
                    .advice("run `tofu apply -refresh-only` once"));
            }
            let mut values =
                attributes.map(|node| node.members(Ok)).transpose()?.unwrap_or_default();
            let mut secrets = Secrets::default();
            for path in instance.take("sensitive_attributes").items()? {
                conceal_path(&mut values, path.value().as_list().unwrap_or_default(), &mut secrets);
            }
            let tainted = match instance.take("status").text_if_set()?.as_deref() {
                None => false,
                Some("tainted") => true,
                Some(_) => return Err(instance.invalid("has a `status` other than `tainted`")),
            };
            // OpenTofu names the provider on each instance where that has a `for_each`.
            let own_provider = instance.take("provider").text_if_set()?;
            document.records.push(Stored {
                values,
                alias: own_provider
                    .as_ref()
                    .or(provider.as_ref())
                    .and_then(|address| alias(address)),
                provider: provider.clone(),
                schema_version: instance.take("schema_version").count()?,
                tainted,
                wraps_dynamic: true,
                deposed: instance.take("deposed").text_if_set()?.is_some(),
                retained: instance.take("skip_destroy").flag()?,
                secrets,
                ..Stored::new(&type_name, format!("{module}{local_name}{index}"), Map::new())
            });
        }
    }
    document.skip("data sources", &data_sources);
    Ok(())
}

/// The end of an instance's address, quoted as the engine prints it, so that `--replace` can be
/// given that.
fn index(key: Node) -> Result<String, Problem> {
    let invalid = key.invalid("must be a number or a string");
    match key.value() {
        Value::Null => Ok(String::new()),
        key @ Value::Number(_) => Ok(format!("[{key}]")),
        key @ Value::String(_) => Ok(format!("[{key}]").replace("${", "$${").replace("%{", "%%{")),
        _ => Err(invalid),
    }
}

/// What tells `module.m.provider["SOURCE"].east` from the root module's default configuration.
fn alias(address: &str) -> Option<String> {
    let (module, name) = match address.split_once("provider[") {
        Some((module, rest)) => (module, rest.split_once(']')?.1.trim_start_matches('.')),
        // Terraform 0.12 wrote `provider.NAME.east`.
        None => address
            .rsplit_once("provider.")
            .map(|(module, rest)| (module, rest.split_once('.').map_or("", |(_, name)| name)))?,
    };
    Some([module, name].concat()).filter(|alias| !alias.is_empty())
}

/// The name, key or position that one step of a path takes.
fn step_key(step: &Value) -> &Value {
    let key = step.get("value");
    if key.as_map().is_some() { key.get("value") } else { key }
}

/// Hides all that is where the steps lead. Where nothing is, the mark is kept for what the inputs
/// may put there.
fn conceal_path(attributes: &mut Map, steps: &[Value], secrets: &mut Secrets) {
    let Some(name) = steps.first().and_then(|step| step_key(step).as_str()) else {
        return attributes.values_mut().for_each(Value::conceal);
    };
    match attributes.get_mut(name).map(|value| furthest(value, &steps[1..])) {
        Some(value) if !value.is_null() => value.conceal(),
        _ => {
            // Marks know no positions, and a set's element, which has no address, ends the path.
            let keys = steps.iter().map(step_key).filter(|key| !matches!(key, Value::Number(_)));
            secrets.note_place(keys.map_while(Value::as_str));
        }
    }
}

/// Follows the steps as far as they lead.
fn furthest<'v>(value: &'v mut Value, steps: &[Value]) -> &'v mut Value {
    let Some(key) = steps.first().and_then(|step| step_key(step).scalar_text()) else {
        return value;
    };
    let position = key.parse::<usize>().ok();
    // Paths take no step for a dynamic value's wrapper, and only the schema could tell one from
    // data.
    let leads_on = !value.looks_wrapped()
        && match &*value {
            Value::Map(members) => members.contains_key(&key),
            Value::List(items) => position.is_some_and(|position| position < items.len()),
            _ => false,
        };
    match (leads_on, position, value) {
        (true, _, Value::Map(members)) => furthest(members.entry(key).or_default(), &steps[1..]),
        (true, Some(position), Value::List(items)) => furthest(&mut items[position], &steps[1..]),
        (.., value) => value,
    }
}
