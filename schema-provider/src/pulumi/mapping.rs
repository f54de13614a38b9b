//! Which of Terraform's names each of Pulumi's is, in the form that a bridged provider has for it.
//! By that `audit` and `run` apply the author's overlay to a stack.

use schema_runtime::table::Type;
use serde_json::{Map, Value as Json, json};

use super::names::token;
use crate::host::Host;
use crate::layout::{Layout, Member};

/// What the one who asks calls this sort of mapping.
pub(super) const KEYS: [&str; 2] = ["terraform", "tf"];

pub(super) fn document(host: &Host) -> Json {
    let mut schemas = Map::new();
    let mut overrides = Map::new();
    for (name, served) in &host.types {
        schemas.insert((*name).into(), by_name(&served.layout, schema));
        overrides.insert(
            (*name).into(),
            json!({"tok": token(host, name), "fields": by_name(&served.layout, names)}),
        );
    }
    json!({
        "name": host.tables.name(),
        "version": host.tables.release(),
        "tfProviderVersion": host.tables.release(),
        "provider": {"schema": by_name(&host.settings_layout, schema), "resources": schemas},
        "config": by_name(&host.settings_layout, names),
        "resources": overrides,
    })
}

fn by_name(layout: &Layout, describe: fn(&Member) -> Json) -> Json {
    layout.members.iter().map(|member| (member.name(), describe(member))).collect()
}

/// Each is stated, since a bridge would make plurals.
fn names(member: &Member) -> Json {
    let mut stated = json!({"name": member.camel_name, "maxItemsOne": member.is_single()});
    if let Some(inner) = &member.inner {
        stated["element"] = json!({"fields": by_name(inner, names)});
    }
    stated
}

fn schema(member: &Member) -> Json {
    let mut schema = of_type(member.field.ty(), member.inner.as_ref());
    schema["required"] = member.is_required().into();
    schema["optional"] = (!member.is_required() && !member.is_output()).into();
    schema["computed"] = member.is_computed().into();
    schema["sensitive"] = (member.field.is_sensitive() || member.field.is_write_only()).into();
    schema
}

fn of_type(ty: Type<'_>, block: Option<&Layout>) -> Json {
    let fields = || json!({"resource": block.map(|block| by_name(block, schema))});
    let element = match ty {
        // A single block is written as a map with fields.
        Type::Block(_) | Type::List(Type::Block(_)) | Type::Set(Type::Block(_)) => fields(),
        Type::List(inner) | Type::Set(inner) | Type::Map(inner) => {
            json!({"schema": of_type(*inner, block)})
        }
        _ => Json::Null,
    };
    // The numbers of the bridge's types.
    let number = match ty {
        Type::Bool => 1,
        Type::Integer => 2,
        Type::Number => 3,
        Type::List(_) => 5,
        Type::Map(_) | Type::Block(_) => 6,
        Type::Set(_) => 7,
        _ => 4,
    };
    json!({"type": number, "element": element})
}
