//! The tables as Terraform's schema.

use std::collections::BTreeMap;

use schema_engine::terraform::schema::messages::Nesting;
use schema_runtime::Resource;
use schema_runtime::table::Type;
use serde_json::{Value as Json, json};

use super::Sort;
use super::extras::Extras;
use super::messages::{
    Attribute, Block, Capabilities, NestedBlock, Object, Schema, SchemaResponse,
};
use crate::host::{Host, Types};
use crate::layout::{Layout, Member, deprecation, description};

pub(super) fn response(host: &Host) -> SchemaResponse {
    let by_name = |types: &Types, sort: Sort| {
        let mut schemas = BTreeMap::new();
        for (name, served) in types {
            let extras = Extras::of(host, served, sort);
            schemas.insert((*name).into(), schema(served.table, &[&served.layout, &extras.layout]));
        }
        schemas
    };
    SchemaResponse {
        provider: Some(schema(host.settings, &[&host.settings_layout])),
        resources: by_name(&host.types, Sort::Resource),
        data_sources: by_name(&host.data_sources, Sort::DataSource),
        capabilities: Some(Capabilities {
            get_provider_schema_optional: true,
            move_resource_state: true,
        }),
    }
}

fn schema(table: &Resource<'static>, layouts: &[&Layout]) -> Schema {
    let block = block(layouts, description(table, ""), deprecation(table, "").is_some());
    Schema { version: table.version(), block: Some(block) }
}

fn block(layouts: &[&Layout], description: &str, deprecated: bool) -> Block {
    let mut result = Block { description: description.into(), deprecated, ..Block::default() };
    for member in layouts.iter().flat_map(|layout| &layout.members) {
        let Some(inner) = member.inner.as_ref().filter(|_| member.has_block_syntax) else {
            result.attributes.push(attribute(member, None));
            continue;
        };
        let nesting = nesting(member);
        let min_items = u32::from(member.is_required());
        result.blocks.push(NestedBlock {
            name: member.name().into(),
            block: Some(block(&[inner], member.description, member.deprecation.is_some())),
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
        deprecated: member.deprecation.is_some(),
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
