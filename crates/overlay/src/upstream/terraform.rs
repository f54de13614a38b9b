//! What `terraform providers schema -json` prints.

use std::collections::BTreeMap;

use schema_engine::terraform::cty::CtyType;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Wanted, choose, deserialize, invalid_resource, invalid_settings};
use crate::diagnostic::{Code, Diagnostic};
use crate::json::Members;
use crate::model::{
    Attribute, BlockId, Blocks, Engine, Facts, Presence, Release, ResourceSchema, SchemaFault,
    Shape, Surface, Syntax,
};

#[derive(Deserialize)]
struct Document<'t> {
    format_version: Option<String>,
    #[serde(borrow)]
    provider_schemas: Members<'t, Provider<'t>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Provider<'t> {
    #[serde(borrow)]
    provider: Option<Schema<'t>>,
    resource_schemas: Members<'t, Schema<'t>>,
    data_source_schemas: Members<'t, Schema<'t>>,
    resource_identity_schemas: Members<'t, Block<'t>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Schema<'t> {
    version: u64,
    #[serde(borrow)]
    block: Option<Block<'t>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block<'t> {
    #[serde(borrow)]
    attributes: Members<'t, Field<'t>>,
    block_types: Members<'t, Nested<'t>>,
    deprecated: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Field<'t> {
    #[serde(borrow)]
    r#type: Option<&'t RawValue>,
    nested_type: Option<Box<Nested<'t>>>,
    required: bool,
    optional: bool,
    computed: bool,
    sensitive: bool,
    write_only: bool,
    deprecated: bool,
}

/// A nested block, or a nested attribute.
#[derive(Deserialize)]
struct Nested<'t> {
    nesting_mode: Nesting,
    #[serde(borrow)]
    block: Option<Block<'t>>,
    #[serde(default)]
    attributes: Members<'t, Field<'t>>,
    min_items: Option<u32>,
    max_items: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Nesting {
    Single,
    Group,
    List,
    Set,
    Map,
}

pub(super) fn read(
    text: &str,
    wanted: Wanted<'_>,
    blocks: &mut Blocks,
) -> Result<Release, Diagnostic> {
    let document: Document<'_> = deserialize(text)?;
    if let Some(version) = document
        .format_version
        .filter(|version| !version.starts_with("0.") && !version.starts_with("1."))
    {
        let message = format!("it has format version {version}, and only 0.x and 1.x can be read");
        return Err(Diagnostic::error(Code::NewerFormat, message));
    }
    let providers: Vec<_> = document.provider_schemas.iter().collect();
    let addresses: Vec<_> = providers.iter().map(|(address, _)| *address).collect();
    let (address, provider) = providers[choose(&addresses, wanted)?];

    let mut resources = by_name(&provider.resource_schemas, blocks)?;
    for (name, identity) in provider.resource_identity_schemas.iter() {
        if let Some(resource) = resources.get_mut(name) {
            resource.identity = identity.attributes.names().collect();
        }
    }
    let data_sources = by_name(&provider.data_source_schemas, blocks)?;
    let own = provider.provider.as_ref().and_then(|schema| schema.block.as_ref());
    let configuration = block(own, &Members::default(), blocks).map_err(invalid_settings)?;
    let settings = blocks.fields(configuration).iter().map(|field| field.name.clone()).collect();
    let provider = address.rsplit('/').next().unwrap_or(address).to_owned();
    Ok(Release {
        engine: Engine::Terraform,
        provider,
        only: Vec::new(),
        settings,
        typed_settings: None,
        resources,
        surface: Some(Surface { configuration, data_sources }),
    })
}

fn by_name<'t>(
    schemas: &Members<'t, Schema<'t>>,
    blocks: &mut Blocks,
) -> Result<BTreeMap<String, ResourceSchema>, Diagnostic> {
    let mut all = BTreeMap::new();
    for (name, schema) in schemas.iter() {
        let root = block(schema.block.as_ref(), &Members::default(), blocks);
        let root = root.map_err(|cause| invalid_resource(name, cause))?;
        let deprecated = schema.block.as_ref().is_some_and(|block| block.deprecated);
        let resource = ResourceSchema { deprecated, ..ResourceSchema::new(schema.version, root) };
        all.insert(name.to_owned(), resource);
    }
    Ok(all)
}

fn block<'t>(
    block: Option<&Block<'t>>,
    attributes: &Members<'t, Field<'t>>,
    blocks: &mut Blocks,
) -> Result<BlockId, SchemaFault> {
    let mut fields = Vec::new();
    let attributes = block.map_or(attributes, |block| &block.attributes);
    for (name, field) in attributes.iter() {
        fields.push(
            attribute(name, field, blocks)
                .map_err(|cause| SchemaFault::InField(name.to_owned(), cause.into()))?,
        );
    }
    for (name, nested) in block.iter().flat_map(|block| block.block_types.iter()) {
        if attributes.get(name).is_some() {
            return Err(SchemaFault::NamedTwice(name.to_owned()));
        }
        let presence =
            if nested.min_items > Some(0) { Presence::Required } else { Presence::Optional };
        fields.push(nest(name, nested, presence, blocks)?);
    }
    Ok(blocks.add(fields))
}

fn attribute(name: &str, field: &Field<'_>, blocks: &mut Blocks) -> Result<Attribute, SchemaFault> {
    let presence = match (field.required, field.optional, field.computed) {
        (true, ..) => Presence::Required,
        (_, true, true) => Presence::Computed,
        (_, false, true) => Presence::Output,
        _ => Presence::Optional,
    };
    let mut attribute = match (&field.nested_type, &field.r#type) {
        (Some(nested), _) => nest(name, nested, presence, blocks)?,
        (_, Some(ty)) => {
            Attribute::new(name, shape(&CtyType::parse(ty.get())?, presence, blocks), presence)
        }
        _ => return Err(SchemaFault::Untyped),
    };
    attribute.facts.sensitive = field.sensitive;
    attribute.facts.write_only = field.write_only;
    attribute.facts.deprecated = field.deprecated;
    if attribute.is_input() && !attribute.shape.blocks().is_empty() {
        let is_also_blocks = field.nested_type.is_none() && attribute.shape.is_sequence();
        attribute.facts.syntax = if is_also_blocks { Syntax::Either } else { Syntax::Attribute };
    }
    Ok(attribute)
}

fn nest(
    name: &str,
    nested: &Nested<'_>,
    presence: Presence,
    blocks: &mut Blocks,
) -> Result<Attribute, SchemaFault> {
    let inner = Shape::Block(block(nested.block.as_ref(), &nested.attributes, blocks)?);
    let shape = match nested.nesting_mode {
        Nesting::Single | Nesting::Group => inner,
        Nesting::List => Shape::List(inner.into()),
        Nesting::Set => Shape::Set(inner.into()),
        Nesting::Map => Shape::Map(inner.into()),
    };
    let max_items = nested.max_items.filter(|most| *most > 0 && shape.is_sequence());
    let facts = Facts {
        always_present: nested.nesting_mode == Nesting::Group,
        max_items,
        deprecated: nested.block.as_ref().is_some_and(|block| block.deprecated),
        ..Facts::default()
    };
    Ok(Attribute { facts, ..Attribute::new(name, shape, presence) })
}

/// Any member of an object may be null, so none is required.
fn shape(ty: &CtyType, owner: Presence, blocks: &mut Blocks) -> Shape {
    match ty {
        CtyType::String => Shape::String,
        CtyType::Number => Shape::Number,
        CtyType::Bool => Shape::Bool,
        CtyType::Dynamic => Shape::Any,
        CtyType::List(inner) => Shape::List(shape(inner, owner, blocks).into()),
        CtyType::Set(inner) => Shape::Set(shape(inner, owner, blocks).into()),
        CtyType::Map(inner) => Shape::Map(shape(inner, owner, blocks).into()),
        CtyType::Tuple(parts) => {
            Shape::Tuple(parts.iter().map(|part| shape(part, owner, blocks)).collect())
        }
        CtyType::Object(members) => {
            let presence = if owner == Presence::Output { owner } else { Presence::Optional };
            let fields = members
                .iter()
                .map(|(name, ty)| Attribute::new(name, shape(ty, owner, blocks), presence))
                .collect();
            Shape::Block(blocks.add(fields))
        }
    }
}
