//! The file under `probed/`: sorted, and one fact a line, so that a bump reads as a diff.

use std::collections::BTreeMap;
use std::path::Path;

use schema_engine::json::{deserialize, top_level};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::object::ProbedObject;
use super::{Placed, Probed, ProbedResource};
use crate::diagnostic::{Code, Diagnostic};
use crate::json::{self, Members, lines, object};
use crate::source::{Layer, Source, Span};

const FORMAT_KEY: &str = "probed_format";
/// Format 1 is the same, less the facts that need applies.
const FORMAT: u64 = 2;
pub(crate) const HOW_TO_RENEW: &str =
    "`schema-compiler probe` writes it anew; facts of your own go in an overlay";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document<'t> {
    #[serde(rename = "probed_format")]
    _format: u64,
    provider: String,
    #[serde(borrow)]
    resources: Members<'t, Resource<'t>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Resource<'t> {
    #[serde(borrow)]
    legacy_type_system: Option<&'t RawValue>,
    identity: Option<&'t RawValue>,
    named_by: Option<&'t RawValue>,
    scope: Option<&'t RawValue>,
    key_kinds: Option<&'t RawValue>,
    relocated_by: Option<&'t RawValue>,
    id_like: Option<&'t RawValue>,
    second_create: Option<&'t RawValue>,
    shared: Option<&'t RawValue>,
    soft_delete: Option<&'t RawValue>,
    #[serde(default)]
    upgrades: Vec<&'t RawValue>,
    #[serde(default)]
    constraints: Vec<&'t RawValue>,
    fields: Members<'t, &'t RawValue>,
}

pub fn read(path: &Path, text: &str) -> Result<Probed, Diagnostic> {
    let source = Source::new(path.to_owned(), text, Layer::Probed);
    check_format(&source.text).map_err(|error| error.in_file(path))?;
    let document: Document<'_> = deserialize(&source.text)
        .map_err(|(place, error)| invalid(format!("at `{place}`: {error}")).in_file(path))?;

    let mut resources = BTreeMap::new();
    for (name, written) in document.resources.iter() {
        let resource = read_resource(written, &source.text).map_err(|(bytes, error)| {
            // The position in the message is one within the fact.
            let cause = error.to_string().split(" at line ").next().unwrap_or_default().to_owned();
            invalid(format!("a fact about `{name}` cannot be read: {cause}"))
                .at(&Span::new(&source, bytes))
        })?;
        resources.insert(name.to_owned(), resource);
    }
    Ok(Probed { provider: document.provider, resources, source: source.clone() })
}

fn invalid(message: String) -> Diagnostic {
    Diagnostic::error(Code::InvalidProbed, message).help(HOW_TO_RENEW)
}

fn check_format(text: &str) -> Result<(), Diagnostic> {
    let wrong = |what: &str| {
        Diagnostic::error(Code::WrongFile, format!("it is {what}, not probed facts"))
            .help(HOW_TO_RENEW)
    };
    let members = top_level(text, |cause| Diagnostic::error(Code::InvalidProbed, cause), wrong)?;
    let format = members.get(FORMAT_KEY).ok_or_else(|| wrong("some other JSON document"))?;
    match format.get().parse::<u64>() {
        Ok(1..=FORMAT) => Ok(()),
        Ok(newer) if newer > FORMAT => {
            let message = format!(
                "it has probed format {newer}, and this schema-compiler reads up to {FORMAT}"
            );
            Err(Diagnostic::error(Code::NewerFormat, message).help("update schema-compiler"))
        }
        _ => Err(invalid(format!("its `{FORMAT_KEY}` is no format's number"))),
    }
}

type Unreadable = (std::ops::Range<usize>, serde_json::Error);

fn read_resource(written: &Resource<'_>, text: &str) -> Result<ProbedResource, Unreadable> {
    let mut resource = ProbedResource {
        legacy_type_system: place_if_there(written.legacy_type_system, text)?,
        identity: place_if_there(written.identity, text)?,
        object: ProbedObject {
            named_by: place_if_there(written.named_by, text)?,
            scope: place_if_there(written.scope, text)?,
            key_kinds: place_if_there(written.key_kinds, text)?,
            relocated_by: place_if_there(written.relocated_by, text)?,
            id_like: place_if_there(written.id_like, text)?,
            second_create: place_if_there(written.second_create, text)?,
            shared: place_if_there(written.shared, text)?,
            soft_delete: place_if_there(written.soft_delete, text)?,
        },
        ..ProbedResource::default()
    };
    for raw in &written.upgrades {
        resource.upgrades.push(place(raw, text)?);
    }
    for raw in &written.constraints {
        resource.constraints.push(place(raw, text)?);
    }
    for (path, raw) in written.fields.iter() {
        resource.fields.insert(path.to_owned(), place(raw, text)?);
    }
    Ok(resource)
}

fn place_if_there<T: DeserializeOwned>(
    raw: Option<&RawValue>,
    text: &str,
) -> Result<Option<Placed<T>>, Unreadable> {
    raw.map(|raw| place(raw, text)).transpose()
}

/// Reads the fact `raw`, with its place in the `text` that it is a part of.
fn place<T: DeserializeOwned>(raw: &RawValue, text: &str) -> Result<Placed<T>, Unreadable> {
    let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
    let bytes = start..start + raw.get().len();
    match serde_json::from_str(raw.get()) {
        Ok(value) => Ok(Placed { value, bytes }),
        Err(error) => Err((bytes, error)),
    }
}

pub fn write(provider: &str, resources: &BTreeMap<String, ProbedResource>) -> String {
    let resources =
        resources.iter().map(|(name, resource)| (name.as_str(), write_resource(resource)));
    let members = [
        (FORMAT_KEY, json::text(&FORMAT)),
        ("provider", json::text(&provider)),
        ("resources", object(1, resources)),
    ];
    object(0, members) + "\n"
}

fn write_resource(resource: &ProbedResource) -> String {
    let ProbedResource {
        legacy_type_system,
        identity,
        object: learned,
        upgrades,
        constraints,
        fields,
    } = resource;
    let ProbedObject {
        named_by,
        scope,
        key_kinds,
        relocated_by,
        id_like,
        second_create,
        shared,
        soft_delete,
    } = learned;
    let mut members = Vec::new();
    members.extend(line("legacy_type_system", legacy_type_system));
    members.extend(line("named_by", named_by));
    members.extend(line("identity", identity));
    members.extend(line("scope", scope));
    members.extend(line("key_kinds", key_kinds));
    members.extend(line("relocated_by", relocated_by));
    members.extend(line("id_like", id_like));
    members.extend(line("second_create", second_create));
    members.extend(line("shared", shared));
    members.extend(line("soft_delete", soft_delete));
    if !upgrades.is_empty() {
        members.push(("upgrades", lines(3, "[]", upgrades.iter().map(json::text))));
    }
    if !constraints.is_empty() {
        members.push(("constraints", lines(3, "[]", constraints.iter().map(json::text))));
    }
    members.push((
        "fields",
        object(3, fields.iter().map(|(path, field)| (path.as_str(), json::text(field)))),
    ));
    object(2, members)
}

fn line(key: &'static str, fact: &Option<impl Serialize>) -> Option<(&'static str, String)> {
    fact.as_ref().map(|fact| (key, json::text(fact)))
}
