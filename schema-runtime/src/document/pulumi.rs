//! What `pulumi stack export` prints, and a local backend's checkpoint, versions 3 and 4.

use std::collections::HashMap;

use super::{Document, Node};
use crate::options::{Options, PropertyPath};
use crate::problem::{Code, Problem};
use crate::record::Stored;
use crate::secrecy::Secrets;
use crate::value::tagged::{SECRET, TAG};
use crate::value::{Map, Value, member};

/// What stands for a value that is not known yet.
pub const UNKNOWN: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
/// How the type of a provider's own resource starts.
pub const PROVIDER_TYPES: &str = "pulumi:providers:";
const STACK_TYPE: &str = "pulumi:pulumi:Stack";
/// What version 4 may declare. As in the engine, any other is refused: it may change what a record
/// means.
const FEATURES: &[&str] = &[
    "byteString",
    "extensionParameterization",
    "hooks",
    "refreshBeforeUpdate",
    "replaceWith",
    "snippets-prototype",
    "taint",
    "views",
];
/// Each layer of plain text is parsed anew, so the JSON reader's own limit does not see them add
/// up.
const MOST_DECODED_LEVELS: usize = 128;

/// The parts of `urn:pulumi:STACK::PROJECT::PARENT$TYPE::NAME` that tell resources in a stack
/// apart.
pub struct Urn<'u> {
    /// The types of its parents.
    pub parent: &'u str,
    /// Its type.
    pub type_name: &'u str,
    /// Its logical name.
    pub name: &'u str,
}

impl<'u> Urn<'u> {
    /// The parts of `text`, if it is a URN.
    pub fn parse(text: &'u str) -> Option<Self> {
        let [_, _, types, name] = text.splitn(4, "::").collect::<Vec<_>>()[..] else { return None };
        let (parent, type_name) = types.rsplit_once('$').unwrap_or(("", types));
        Some(Urn { parent, type_name, name })
    }

    /// The name of the provider in a `URN::ID` reference, unless it is a default one, whose name
    /// holds its version.
    pub fn provider_alias(reference: &str) -> Option<String> {
        let name = Urn::parse(reference.rsplit_once("::")?.0)?.name;
        let is_default = name
            .strip_prefix("default")
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('_'));
        (!is_default).then(|| name.to_owned())
    }
}

pub(super) fn read(mut root: Node, document: &mut Document) -> Result<(), Problem> {
    let version = root.take("version").count()?;
    if !(3..=4).contains(&version) {
        let message = format!(
            "this stack export has version {version}, and only versions 3 and 4 can be read"
        );
        return Err(Problem::error(Code::InvalidDocument, message));
    }
    for feature in root.take("features").items()? {
        let feature = feature.text()?;
        if !FEATURES.contains(&feature.as_str()) {
            let message =
                format!("this stack export needs the feature `{feature}`, which cannot be read");
            return Err(Problem::error(Code::InvalidDocument, message));
        }
    }
    let mut deployment = match root.take("checkpoint").if_set() {
        // A stack that was never deployed has no `latest`.
        Some(checkpoint) => match checkpoint.object()?.take("latest").if_set() {
            Some(latest) => latest.object()?,
            None => return Ok(()),
        },
        None => root.take("deployment").object()?,
    };
    let mut settings: HashMap<String, Map> = HashMap::new();
    let mut components = Vec::new();
    let mut views = Vec::new();
    let mut unfinished = Vec::new();
    let mut unreadable_paths = Vec::new();
    // A provider comes before the resources that use it.
    for mut resource in deployment.take("resources").items()? {
        let urn_text = resource.take("urn").text()?;
        let type_name = resource.take("type").text()?;
        let urn =
            Urn::parse(&urn_text).ok_or_else(|| resource.invalid("has a `urn` that is no URN"))?;
        let id = resource.take("id").text_if_set()?;
        let mut inputs = resource.take("inputs").members(decode)?;
        if let Some(package) = type_name.strip_prefix(PROVIDER_TYPES) {
            let (mut outputs, mut secrets) = outputs(&mut resource)?;
            secrets.spread([&mut inputs, &mut outputs]);
            document.providers.push((package.to_owned(), inputs.clone()));
            settings.insert(format!("{urn_text}::{}", id.unwrap_or_default()), inputs);
            continue;
        }
        // No program declares a view, and the engine takes no step of its own on one.
        if resource.take("viewOf").text_if_set()?.is_some() {
            views.push(urn.name.to_owned());
            continue;
        }
        if !resource.take("custom").flag()? {
            components.extend((type_name != STACK_TYPE).then(|| urn.name.to_owned()));
            continue;
        }
        if !resource.take("initErrors").items()?.is_empty() {
            unfinished.push(urn.name.to_owned());
        }
        let (mut values, secrets) = outputs(&mut resource)?;
        if let Some(id) = id {
            values.entry("id".to_owned()).or_insert(id.into());
        }
        let provider = resource.take("provider").text_if_set()?.unwrap_or_default();
        let external = resource.take("external").flag()?;
        // Its object is deleted already, and its successor is yet to be made.
        let half_replaced = resource.take("pendingReplacement").flag()?;
        document.only_read.extend(external.then_some(document.records.len()));
        document.records.push(Stored {
            parent: urn.parent.to_owned(),
            inputs: Some(inputs),
            scope: settings.get(&provider).cloned().unwrap_or_default(),
            alias: Urn::provider_alias(&provider),
            tainted: resource.take("taint").flag()? || half_replaced,
            deposed: resource.take("delete").flag()?,
            retained: resource.take("retainOnDelete").flag()? || external || half_replaced,
            schema_version: bridged_schema_version(&values),
            options: Some(Box::new(options(&mut resource, &urn_text, &mut unreadable_paths)?)),
            secrets,
            ..Stored::new(type_name, urn.name, values)
        });
    }
    document.skip("components, though not their children", &components);
    document.skip("views, which another resource manages", &views);
    document.skip(
        "the update that the engine retries, changed or not, after a failed start",
        &unfinished,
    );
    document.skip("entries of `replaceOnChanges` that are no property path", &unreadable_paths);
    let pending = deployment.take("pending_operations").items()?;
    let pending: Result<Vec<_>, _> =
        pending.into_iter().map(|mut each| each.take("resource").take("urn").text()).collect();
    document.skip("operations that were interrupted", &pending?);
    Ok(())
}

/// The outputs, and the places of those that the program wants secret but that are not there yet.
fn outputs(resource: &mut Node) -> Result<(Map, Secrets), Problem> {
    let mut outputs = resource.take("outputs").members(decode)?;
    let mut secrets = Secrets::default();
    for name in resource.take("additionalSecretOutputs").items()? {
        let name = name.text()?;
        match outputs.get_mut(&name).filter(|output| !output.is_null()) {
            Some(output) => output.conceal(),
            None => secrets.note_place([name.as_str()]),
        }
    }
    Ok((outputs, secrets))
}

fn options(
    resource: &mut Node,
    urn: &str,
    unreadable_paths: &mut Vec<String>,
) -> Result<Options, Problem> {
    let mut replace_on_changes = Vec::new();
    for item in resource.take("replaceOnChanges").items()? {
        let text = item.text()?;
        match PropertyPath::parse(&text) {
            Some(path) => replace_on_changes.push(path),
            None => unreadable_paths.push(text),
        }
    }
    let trigger = decode(resource.take("replacementTrigger").value());
    Ok(Options {
        urn: urn.to_owned(),
        protect: resource.take("protect").flag()?,
        deleted_with: resource.take("deletedWith").text_if_set()?,
        replace_with: resource
            .take("replaceWith")
            .items()?
            .into_iter()
            .map(Node::text)
            .collect::<Result<_, _>>()?,
        replace_on_changes,
        replacement_trigger: trigger.map_err(|fault| resource.invalid(fault))?,
    })
}

/// The schema version that a bridged provider keeps among a resource's outputs, or else 0.
pub fn bridged_schema_version(outputs: &Map) -> u64 {
    let meta =
        member(outputs, "__meta").as_str().and_then(|json| Value::from_literal_json(json).ok());
    meta.and_then(|meta| meta.get("schema_version").scalar_text()?.parse().ok()).unwrap_or(0)
}

/// Reads Pulumi's spellings of secrets and unknowns.
pub fn decode(value: Value) -> Result<Value, &'static str> {
    decode_within(value, MOST_DECODED_LEVELS, false)
}

fn decode_within(value: Value, room: usize, in_secret: bool) -> Result<Value, &'static str> {
    let room = room.checked_sub(1).ok_or("is nested more than 128 levels deep")?;
    Ok(match value {
        Value::String(text) if text == UNKNOWN => Value::Unknown,
        Value::List(items) => Value::List(
            items
                .into_iter()
                .map(|item| decode_within(item, room, in_secret))
                .collect::<Result<_, _>>()?,
        ),
        Value::Map(mut members) if member(&members, TAG).as_str() == Some(SECRET) => {
            // A provider's calls have the content itself.
            if let Some(content) = members.remove("value") {
                return Ok(decode_within(content, room, true)?.into_secret());
            }
            let text = |name| member(&members, name).as_str().filter(|text| !text.is_empty());
            match (text("plaintext"), text("ciphertext"), in_secret) {
                (Some(_), Some(_), _) => {
                    return Err("holds a secret with both plain and cipher text");
                }
                // A secret inside another is not encrypted a second time.
                (Some(json), None, _) | (None, Some(json), true) => {
                    let content = Value::from_literal_json(json)
                        .map_err(|_| "holds a secret whose plain text is not JSON")?;
                    decode_within(content, room, true)?.into_secret()
                }
                (None, Some(cipher), false) => Value::Encrypted(cipher.to_owned()),
                _ => return Err("holds a secret with neither plain nor cipher text"),
            }
        }
        Value::Map(members) => {
            let each = members
                .into_iter()
                .map(|(name, value)| Ok((name, decode_within(value, room, in_secret)?)));
            Value::Map(each.collect::<Result<_, &str>>()?)
        }
        other => other,
    })
}
