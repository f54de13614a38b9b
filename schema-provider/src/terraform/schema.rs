//! The tables as Terraform's schema.

use schema_engine::terraform::schema::messages::Nesting;
use schema_runtime::Resource;
use schema_runtime::table::Type;
use serde_json::{Value as Json, json};

use super::messages::{
    Attribute, Block, Capabilities, NestedBlock, Object, Schema, SchemaResponse,
};
use crate::host::Host;
use crate::layout::{Layout, Member, description};

pub(super) fn response(host: &Host) -> SchemaResponse {
    let schema = |table: &Resource<'static>, layout: &Layout| Schema {
        version: table.version(),
        block: Some(block(layout, description(table, ""))),
    };
    let resources = host
        .types
        .values()
        .map(|served| (served.table.name().into(), schema(served.table, &served.layout)));
    SchemaResponse {
        provider: Some(schema(host.settings, &host.settings_layout)),
        resources: resources.collect(),
        capabilities: Some(Capabilities {
            get_provider_schema_optional: true,
            move_resource_state: true,
        }),
    }
}

/// Whether it is written `name { … }`, unless it lies in an attribute. A block cannot be computed
/// or secret as a whole.
pub(super) fn has_block_syntax(member: &Member) -> bool {
    let field = member.field;
    let needs_attribute =
        member.is_computed() || member.is_supplied || field.is_sensitive() || field.is_write_only();
    member.inner.is_some() && !needs_attribute && !matches!(field.ty(), Type::Map(_))
}

fn block(layout: &Layout, description: &str) -> Block {
    let mut result = Block { description: description.into(), ..Block::default() };
    for member in &layout.members {
        let Some(inner) = member.inner.as_ref().filter(|_| has_block_syntax(member)) else {
            result.attributes.push(attribute(member, None));
            continue;
        };
        let nesting = nesting(member);
        let min_items = u32::from(member.is_required());
        result.blocks.push(NestedBlock {
            name: member.name().into(),
            block: Some(block(inner, member.description)),
            nesting: nesting.into(),
            min_items,
            max_items: if nesting == Nesting::Single {
                min_items
            } else {
                member.at_most.unwrap_or(0)
            },
        });
    }
    result
}

/// All that lies in an output is one, and the same goes for write-only fields.
fn attribute(member: &Member, outer: Option<&Attribute>) -> Attribute {
    let is_output =
        member.is_output() || outer.is_some_and(|outer| !outer.required && !outer.optional);
    let write_only = member.field.is_write_only() || outer.is_some_and(|outer| outer.write_only);
    let mut result = Attribute {
        name: member.name().into(),
        description: member.description.into(),
        required: !is_output && member.is_required(),
        optional: !is_output && !member.is_required(),
        computed: is_output || !write_only && (member.is_computed() || member.is_supplied),
        sensitive: member.is_secret || write_only,
        write_only,
        ..Attribute::default()
    };
    match &member.inner {
        Some(inner) => {
            let attributes =
                inner.members.iter().map(|each| attribute(each, Some(&result))).collect();
            result.nested_type = Some(Object { attributes, nesting: nesting(member).into() });
        }
        None => result.r#type = cty(member.field.ty()).to_string(),
    }
    result
}

fn nesting(member: &Member) -> Nesting {
    match member.field.ty() {
        Type::List(_) => Nesting::List,
        Type::Set(_) => Nesting::Set,
        Type::Map(_) => Nesting::Map,
        _ => Nesting::Single,
    }
}

/// `check` lets no other type be served.
fn cty(ty: Type<'_>) -> Json {
    match ty {
        Type::Number | Type::Integer => json!("number"),
        Type::Bool => json!("bool"),
        Type::List(inner) => json!(["list", cty(*inner)]),
        Type::Set(inner) => json!(["set", cty(*inner)]),
        Type::Map(inner) => json!(["map", cty(*inner)]),
        _ => json!("string"),
    }
}
