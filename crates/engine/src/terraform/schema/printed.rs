//! A live schema as `tofu providers schema -json` prints it, so that a snapshot is made in one way.

use std::collections::HashMap;

use bytes::Bytes;
use schema_runtime::table::Presence;
use serde_json::{Map, Value as Json, json};

use super::messages::{DataSources, Nesting, Schema, Schemas};
use super::{Block, Form, Member, Nested, Syntax};
use crate::message::{Malformed, decode};
use crate::terraform::Protocol;

pub fn printed(
    provider: &str,
    schemas: &Schemas,
    data_sources: &DataSources,
    protocol: Protocol,
) -> Result<String, Malformed> {
    let settings = Block::decode(
        schemas.provider.as_ref().and_then(|schema| schema.block.as_ref()),
        protocol,
    )?;
    let members = [
        format!(r#""provider":{}"#, resource(0, &settings)),
        format!(r#""resource_schemas":{}"#, by_name(&schemas.resources, protocol)?),
        format!(r#""data_source_schemas":{}"#, by_name(&data_sources.schemas, protocol)?),
    ];
    Ok(format!(r#"{{"provider_schemas":{{{}:{{{}}}}}}}"#, json!(provider), members.join(",")))
}

fn by_name(schemas: &HashMap<String, Vec<u8>>, protocol: Protocol) -> Result<String, Malformed> {
    let mut entries = Vec::new();
    for (name, bytes) in schemas {
        let schema: Schema = decode(&Bytes::copy_from_slice(bytes))?;
        let block = Block::decode(schema.block.as_ref(), protocol)?;
        entries.push(format!("{}:{}", json!(name), resource(schema.version, &block)));
    }
    Ok(format!("{{{}}}", entries.join(",")))
}

/// As text, since a tree for a whole provider would take a hundred times the memory.
fn resource(version: u64, root: &Block) -> String {
    json!({ "version": version, "block": block(root) }).to_string()
}

fn block(block: &Block) -> Json {
    let mut attributes = Map::new();
    let mut blocks = Map::new();
    for member in &block.members {
        match &member.form {
            Form::Nested(inner @ Nested { syntax: Syntax::Block, .. }) => blocks
                .insert(member.name.clone(), nested(inner, "block", self::block(&inner.block))),
            Form::Nested(inner @ Nested { syntax: Syntax::NestedAttribute, .. }) => {
                let content =
                    nested(inner, "attributes", self::block(&inner.block)["attributes"].take());
                attributes.insert(member.name.clone(), attribute(member, "nested_type", content))
            }
            Form::Plain(_, notation)
            | Form::Nested(Nested { syntax: Syntax::ObjectType(notation), .. }) => {
                let ty = serde_json::from_str(notation).unwrap_or_default();
                attributes.insert(member.name.clone(), attribute(member, "type", ty))
            }
        };
    }
    Map::from_iter([
        ("attributes".into(), attributes.into()),
        ("block_types".into(), blocks.into()),
        ("deprecated".into(), block.deprecated.into()),
    ])
    .into()
}

fn attribute(member: &Member, key: &str, content: Json) -> Json {
    let mut printed = json!({
        "required": member.presence == Presence::Required,
        "optional": matches!(member.presence, Presence::Optional | Presence::Computed),
        "computed": matches!(member.presence, Presence::Computed | Presence::Output),
        "sensitive": member.sensitive,
        "write_only": member.write_only,
        "deprecated": member.deprecated,
    });
    printed[key] = content;
    printed
}

fn nested(nested: &Nested, key: &str, content: Json) -> Json {
    let mode = match nested.nesting {
        Nesting::Single => "single",
        Nesting::Group => "group",
        Nesting::List => "list",
        Nesting::Set => "set",
        Nesting::Map => "map",
        Nesting::Invalid => "invalid",
    };
    let mut printed = json!({ "nesting_mode": mode, "min_items": nested.min_items, "max_items": nested.max_items });
    printed[key] = content;
    printed
}
