//! Reads a mapping. It has Terraform's schema, and beside it what the package overrides.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use schema_runtime::table::Presence;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::names::{camel_case, plural};
use super::{BridgedField, BridgedType, Fields, Form, Mapping, package_of};
use crate::ReadError;
use crate::json::{deserialize, top_level};
use crate::terraform::Flags;

const HOW_TO_GET_ONE: &str = "give what `pulumi package get-mapping terraform NAME` prints";

type Schemas = BTreeMap<String, Schema>;
type Overrides = BTreeMap<String, Option<Override>>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    name: Option<String>,
    tf_provider_version: Option<String>,
    provider: Provider,
    config: Option<Overrides>,
    resources: Option<BTreeMap<String, Box<RawValue>>>,
}

#[derive(Deserialize)]
struct Provider {
    schema: Option<Schemas>,
    resources: Option<BTreeMap<String, Box<RawValue>>>,
}

#[derive(Deserialize)]
struct Token {
    tok: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Schema {
    r#type: u8,
    optional: bool,
    required: bool,
    computed: bool,
    sensitive: bool,
    max_items: u64,
    element: Option<Element>,
}

#[derive(Deserialize)]
struct Element {
    schema: Option<Box<Schema>>,
    resource: Option<Schemas>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Override {
    name: Option<String>,
    max_items_one: Option<bool>,
    secret: Option<bool>,
    default: Option<IgnoredAny>,
    element: Option<Box<Override>>,
    fields: Option<Overrides>,
}

/// The numbers of the bridge's types.
const BOOL: u8 = 1;
const INTEGER: u8 = 2;
const FLOAT: u8 = 3;
const STRING: u8 = 4;
const LIST: u8 = 5;
const MAP: u8 = 6;
const SET: u8 = 7;

pub(super) fn wrong(what: &str) -> ReadError {
    ReadError::WrongFile { message: format!("it is {what}, not a mapping"), help: HOW_TO_GET_ONE }
}

/// There is none where no type has both a token and a Terraform schema.
pub(super) fn read(text: &str) -> Result<Option<Mapping>, ReadError> {
    let document: Document = match deserialize(text) {
        Ok(document) => document,
        Err((path, error)) => {
            let members = top_level(text, ReadError::InvalidMapping, wrong)?;
            let invalid = ReadError::InvalidMapping(format!("at `{path}`: {error}"));
            return Err(if members.contains_key("provider") {
                invalid
            } else {
                wrong("some other JSON document")
            });
        }
    };
    let mut schemas = document.provider.resources.unwrap_or_default();
    let mut types = BTreeMap::new();
    for (name, overrides) in document.resources.unwrap_or_default() {
        if let (Some(schema), Ok(Token { tok })) =
            (schemas.remove(&name), serde_json::from_str(overrides.get()))
        {
            types.insert(
                tok.clone(),
                BridgedType { token: tok, name, schema, overrides, fields: OnceLock::new() },
            );
        }
    }
    let package = types.keys().find_map(|token| package_of(token)).map(str::to_owned);
    let Some(package) = package else { return Ok(None) };
    let mut names: BTreeSet<_> =
        types.values().filter_map(|each| each.name.split('_').next()).collect();
    names.extend(document.name.as_deref().into_iter().chain([package.as_str()]));
    Ok(Some(Mapping {
        names: names.into_iter().map(str::to_owned).collect(),
        release: document.tf_provider_version.filter(|release| !release.is_empty()),
        settings: fields(&document.provider.schema.unwrap_or_default(), document.config.as_ref()),
        package,
        types,
    }))
}

pub(super) fn resource_fields(
    schema: &RawValue,
    overrides: &RawValue,
) -> serde_json::Result<Fields> {
    let overrides: Override = serde_json::from_str(overrides.get())?;
    let mut all = fields(&serde_json::from_str(schema.get())?, overrides.fields.as_ref());
    // The older SDK adds it without a word in the schema.
    if all.by_terraform("id").is_none() {
        all.0.push(BridgedField::new("id", "id".into(), Form::String, Presence::Computed));
    }
    Ok(all)
}

fn fields(schemas: &Schemas, overrides: Option<&Overrides>) -> Fields {
    let override_of = |name: &str| overrides?.get(name)?.as_ref();
    let stated_name =
        |name: &str| override_of(name)?.name.as_deref().filter(|stated| !stated.is_empty());
    let mut all = Vec::new();
    for (name, schema) in schemas {
        let own = override_of(name);
        let plural = plural(name);
        let form = form(schema, own);
        let is_plural_free = !schemas.contains_key(&plural)
            || stated_name(&plural).is_some_and(|stated| stated != plural);
        let pulumi = match stated_name(name) {
            Some(stated) => stated.to_owned(),
            None if matches!(form, Form::Sequence { is_flat: false, .. }) && is_plural_free => {
                camel_case(&plural)
            }
            None => camel_case(name),
        };
        let presence = Flags {
            required: schema.required,
            optional: schema.optional,
            computed: schema.computed,
        }
        .presence();
        let is_sensitive = schema.sensitive || own.is_some_and(|own| own.secret == Some(true));
        let has_own_default = own.is_some_and(|own| own.default.is_some());
        // A release in which a list was flat, or was not, has left the other of its two names in
        // the state.
        let other_names = match form {
            Form::Sequence { .. } => vec![camel_case(name), camel_case(&plural)],
            _ => Vec::new(),
        };
        let field = BridgedField::new(name, pulumi, form, presence);
        all.push(BridgedField { other_names, is_sensitive, has_own_default, ..field });
    }
    Fields(all)
}

fn form(schema: &Schema, own: Option<&Override>) -> Form {
    let inner = own.and_then(|own| own.element.as_deref());
    let block = schema.element.as_ref().and_then(|element| match element {
        Element { schema: Some(_), .. } => None,
        // A block with no fields has no `resource` either.
        Element { resource, .. } => {
            let overrides =
                [inner, own].into_iter().flatten().filter_map(|each| each.fields.as_ref());
            let stated = overrides.into_iter().find(|all| !all.is_empty());
            Some(Form::Block(
                resource.as_ref().map_or_else(Fields::default, |all| fields(all, stated)),
            ))
        }
    });
    let plain = || {
        schema
            .element
            .as_ref()
            .and_then(|element| element.schema.as_deref())
            .map(|item| form(item, inner))
    };
    match schema.r#type {
        BOOL => Form::Bool,
        INTEGER | FLOAT => Form::Number,
        STRING => Form::String,
        LIST | SET => Form::Sequence {
            item: block.or_else(plain).unwrap_or(Form::Any).into(),
            is_set: schema.r#type == SET,
            is_flat: own.and_then(|own| own.max_items_one).unwrap_or(schema.max_items == 1),
        },
        // A single nested block is written as a map with fields.
        MAP => block.unwrap_or_else(|| Form::Map(plain().unwrap_or(Form::String).into())),
        _ => Form::Any,
    }
}
