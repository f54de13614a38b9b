//! A live schema as `tofu providers schema -json` prints it, so that a snapshot is made in one way.

use schema_overlay::model::Presence;
use schema_plugin::wire::schema::Nesting;
use serde_json::{Map, Value as Json, json};

use crate::schema::{Block, Form, Member, Nested, Syntax};

/// `resources` has each one's name and [`resource`].
pub(crate) fn document(provider: &str, settings: &Block, resources: &[(&str, String)]) -> String {
    let resources: Vec<_> = resources.iter().map(|(name, schema)| format!("{}:{schema}", json!(name))).collect();
    let (provider, settings, resources) = (json!(provider), resource(0, settings), resources.join(","));
    format!(r#"{{"provider_schemas":{{{provider}:{{"provider":{settings},"resource_schemas":{{{resources}}}}}}}}}"#)
}

/// As text, since a tree for a whole provider would take a hundred times the memory.
pub(crate) fn resource(version: u64, root: &Block) -> String {
    json!({ "version": version, "block": block(root) }).to_string()
}

fn block(block: &Block) -> Json {
    let (mut attributes, mut blocks) = (Map::new(), Map::new());
    for member in &block.members {
        match &member.form {
            Form::Nested(inner @ Nested { syntax: Syntax::Block, .. }) => {
                blocks.insert(member.name.clone(), nested(inner, "block", self::block(&inner.block)))
            }
            Form::Nested(inner @ Nested { syntax: Syntax::NestedAttribute, .. }) => {
                let content = nested(inner, "attributes", self::block(&inner.block)["attributes"].take());
                attributes.insert(member.name.clone(), attribute(member, "nested_type", content))
            }
            Form::Plain(_, notation) | Form::Nested(Nested { syntax: Syntax::ObjectType(notation), .. }) => {
                let ty = serde_json::from_str(notation).unwrap_or_default();
                attributes.insert(member.name.clone(), attribute(member, "type", ty))
            }
        };
    }
    Map::from_iter([("attributes".into(), attributes.into()), ("block_types".into(), blocks.into())]).into()
}

fn attribute(member: &Member, key: &str, content: Json) -> Json {
    let mut printed = json!({
        "required": member.presence == Presence::Required,
        "optional": matches!(member.presence, Presence::Optional | Presence::Computed),
        "computed": matches!(member.presence, Presence::Computed | Presence::Output),
        "sensitive": member.sensitive,
        "write_only": member.write_only,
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
