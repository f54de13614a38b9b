//! The tables as a Pulumi package's schema, from which SDKs are generated.

use heck::ToUpperCamelCase;
use schema_runtime::table::Type;
use serde_json::{Map, Value as Json, json};

use super::names::token;
use crate::host::Host;
use crate::id;
use crate::layout::{Layout, Member, description};

pub(super) fn package(host: &Host) -> Json {
    let mut types = Types::default();
    let mut resources = Map::new();
    for (name, served) in &host.types {
        let own = token(host, name);
        // Every resource has an `id` already.
        let shown = || served.layout.members.iter().filter(|member| member.name() != id::FIELD);
        let outputs = || shown().filter(|member| !member.field.is_write_only());
        let aliases =
            served.table.previous_type_names().iter().map(|old| json!({"type": token(host, old)}));
        let resource = json!({
            "description": description(served.table, ""),
            "inputProperties": types.properties(&own, shown().filter(|member| !member.is_output())),
            "requiredInputs": required(shown()),
            "properties": types.properties(&own, outputs()),
            "required": required(outputs()),
            "aliases": aliases.collect::<Vec<_>>(),
        });
        resources.insert(own, resource);
    }
    let settings = || host.settings_layout.members.iter();
    let variables = types.properties("", settings());
    json!({
        "name": host.tables.name(),
        "version": host.tables.release(),
        "config": {"variables": variables},
        // A stack's configuration may supply a required one.
        "provider": {"inputProperties": variables},
        "resources": resources,
        "types": types.0,
    })
}

fn required<'m>(members: impl Iterator<Item = &'m Member>) -> Vec<&'m str> {
    members.filter(|member| member.is_required()).map(|member| member.camel_name.as_str()).collect()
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
            let mut property =
                if member.is_single() { block } else { type_of(member.field.ty(), block) };
            if !member.description.is_empty() {
                property["description"] = member.description.into();
            }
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
        let always = required(inner.members.iter().filter(|each| !each.field.is_write_only()));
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
