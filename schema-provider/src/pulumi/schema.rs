//! The tables as a Pulumi package's schema, from which SDKs are generated.

use std::collections::BTreeMap;

use heck::ToUpperCamelCase;
use schema_runtime::Resource;
use schema_runtime::table::{About, DefaultValue, Presence, Type};
use schema_runtime::wording::listed;
use serde_json::{Map, Value as Json, json};

use super::names::{function_token, token};
use crate::host::{Host, Served};
use crate::id;
use crate::layout::{Layout, Member, deprecation, description};

const DEPRECATED: &str = "This is deprecated.";

pub(super) fn package(host: &Host) -> Json {
    let mut types = Types::default();
    let mut resources = Map::new();
    for (name, served) in &host.types {
        resources.insert(token(host, name), resource(host, served, &mut types));
    }
    let mut functions = Map::new();
    for (name, served) in &host.data_sources {
        functions.insert(function_token(host, name), function(host, served, &mut types));
    }
    let provider = token(host, "provider");
    let variables = types.properties(&provider, host.settings_layout.members.iter());
    let mut package = json!({
        "name": host.tables.name(),
        "version": host.tables.release(),
        "config": {"variables": variables},
        // A stack's configuration may supply a required one.
        "provider": {"inputProperties": variables},
        "resources": resources,
        "functions": functions,
        "types": types.0,
        "language": languages(host),
    });
    for (key, about) in [
        ("description", About::Description),
        ("homepage", About::Homepage),
        ("license", About::License),
        ("pluginDownloadURL", About::DownloadUrl),
        ("publisher", About::Publisher),
        ("repository", About::Repository),
    ] {
        if let Some(text) = host.tables.about(about) {
            package[key] = text.into();
        }
    }
    package
}

/// An SDK has the provider's version, so that it asks for that plugin.
fn languages(host: &Host) -> Json {
    let mut all = Json::Object(Map::new());
    for language in ["csharp", "go", "nodejs", "python"] {
        all[language]["respectSchemaVersion"] = true.into();
    }
    all["python"]["pyproject"] = json!({"enabled": true});
    if let Some((_, path)) =
        host.tables.about(About::Repository).and_then(|it| it.split_once("://"))
    {
        let path = path.trim_end_matches('/').trim_end_matches(".git");
        all["go"]["importBasePath"] = format!("{path}/sdk/go/{}", host.tables.name()).into();
    }
    let written = host.tables.about(About::Language).unwrap_or("{}");
    let written: BTreeMap<String, Map<String, Json>> =
        serde_json::from_str(written).unwrap_or_default();
    for (language, options) in written {
        for (name, value) in options {
            all[&language][name] = value;
        }
    }
    all
}

fn resource(host: &Host, served: &Served, types: &mut Types) -> Json {
    let table = served.table;
    let own = token(host, table.name());
    // Every resource has an `id` already.
    let shown = || served.layout.members.iter().filter(|member| member.name() != id::FIELD);
    let outputs = || shown().filter(|member| !member.field.is_write_only());
    let aliases = table.previous_type_names().iter().map(|old| json!({"type": token(host, old)}));
    let inputs = types.properties(&own, shown().filter(|member| !member.is_output()));
    let stored = types.properties(&own, outputs());
    let resource = json!({
        "inputProperties": inputs,
        "requiredInputs": required(shown()),
        "properties": stored,
        "required": always_set(table, outputs()),
        "stateInputs": {"type": "object", "properties": stored},
        "aliases": aliases.collect::<Vec<_>>(),
    });
    described(resource, description(table, ""), deprecation(table, ""))
}

fn function(host: &Host, served: &Served, types: &mut Types) -> Json {
    let table = served.table;
    let own = function_token(host, table.name());
    let all = || served.layout.members.iter();
    let inputs = types.properties(&own, all().filter(|member| !member.is_output()));
    let outputs = types.properties(&own, all());
    let function = json!({
        "inputs": {"type": "object", "properties": inputs, "required": required(all())},
        "outputs": {"type": "object", "properties": outputs, "required": always_set(table, all())},
    });
    described(function, description(table, ""), deprecation(table, ""))
}

fn described(mut item: Json, description: &str, deprecation: Option<&str>) -> Json {
    if !description.is_empty() {
        item["description"] = description.into();
    }
    if let Some(reason) = deprecation {
        item["deprecationMessage"] = if reason.is_empty() { DEPRECATED } else { reason }.into();
    }
    item
}

/// The description, and what else a user of an SDK cannot see from the type.
fn with_choices(member: &Member) -> String {
    let mut sentences = vec![member.description.to_owned()];
    if !member.values.is_empty() && !member.holds_secret() {
        sentences.push(format!("One of {}.", listed(member.values)));
    }
    if !member.environment.is_empty() {
        sentences
            .push(format!("It falls back on the environment: {}.", listed(member.environment)));
    }
    sentences.join(" ").trim().to_owned()
}

fn required<'m>(members: impl Iterator<Item = &'m Member>) -> Vec<&'m str> {
    members.filter(|member| member.is_required()).map(|member| member.camel_name.as_str()).collect()
}

/// The outputs that every object has.
fn always_set<'m>(table: &Resource<'_>, members: impl Iterator<Item = &'m Member>) -> Vec<&'m str> {
    let mut names = Vec::new();
    for member in members {
        // A constraint can withhold a default or a generated name.
        let mut constraints = table.all_constraints().iter();
        let is_constrained = constraints.any(|each| each.paths().contains(&member.name()));
        let has_default = matches!(member.field.default_value(), Some(DefaultValue::Json(_)))
            || member.field.naming().is_some();
        let is_required = member.field.presence() == Presence::Required;
        if is_required || member.is_always_set || has_default && !is_constrained {
            names.push(member.camel_name.as_str());
        }
    }
    names
}

#[derive(Default)]
struct Types(Map<String, Json>);

impl Types {
    /// The properties for `members`. `owner` starts the token of each block's type.
    fn properties<'m>(
        &mut self,
        owner: &str,
        members: impl Iterator<Item = &'m Member>,
    ) -> Map<String, Json> {
        let mut properties = Map::new();
        for member in members {
            let block = member
                .inner
                .as_ref()
                .map(|inner| self.block(owner, member, inner))
                .unwrap_or_default();
            let ty = if member.is_single() { block } else { type_of(member.field.ty(), block) };
            let mut property = described(ty, &with_choices(member), member.deprecation);
            if member.field.is_sensitive() || member.field.is_write_only() {
                property["secret"] = true.into();
            }
            properties.insert(member.camel_name.clone(), property);
        }
        properties
    }

    fn block(&mut self, owner: &str, member: &Member, inner: &Layout) -> Json {
        let mut token = format!("{owner}{}", member.name().to_upper_camel_case());
        // Outputs lack a write-only member, and one type serves for them too.
        let stored = inner.members.iter().filter(|each| !each.field.is_write_only());
        let is_always_there =
            |each: &&Member| each.is_required() || member.is_output() && each.is_always_set;
        let always = Vec::from_iter(stored.filter(is_always_there).map(|each| &each.camel_name));
        let ty = json!({"type": "object", "properties": self.properties(&token, inner.members.iter()), "required": always});
        // `a.b_c` and `a_b.c` spell one token.
        while self.0.get(&token).is_some_and(|other| *other != ty) {
            token += "Block";
        }
        self.0.insert(token.clone(), ty);
        json!({"$ref": format!("#/types/{token}")})
    }
}

fn type_of(ty: Type<'_>, block: Json) -> Json {
    match ty {
        Type::Number => json!({"type": "number"}),
        Type::Integer => json!({"type": "integer"}),
        Type::Bool => json!({"type": "boolean"}),
        Type::List(inner) | Type::Set(inner) => {
            json!({"type": "array", "items": type_of(*inner, block)})
        }
        Type::Map(inner) => {
            json!({"type": "object", "additionalProperties": type_of(*inner, block)})
        }
        Type::Block(_) => block,
        _ => json!({"type": "string"}),
    }
}
