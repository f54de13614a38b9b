//! What `terraform providers schema -json` prints.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;

use super::{Wanted, choose, deserialize, invalid_resource};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Attribute, BlockId, Blocks, Engine, Facts, Presence, Release, ResourceSchema, Shape};

#[derive(Deserialize)]
struct Document {
    format_version: Option<String>,
    provider_schemas: Members<Provider>,
}

/// An object that may be null or absent.
type Members<T> = Option<BTreeMap<String, T>>;

fn each<T>(members: &Members<T>) -> impl Iterator<Item = (&String, &T)> {
    members.iter().flatten()
}

#[derive(Deserialize)]
struct Provider {
    provider: Option<Schema>,
    resource_schemas: Members<Schema>,
    resource_identity_schemas: Members<Block>,
}

#[derive(Deserialize)]
struct Schema {
    #[serde(default)]
    version: u64,
    block: Option<Block>,
}

#[derive(Deserialize)]
struct Block {
    attributes: Members<Field>,
    block_types: Members<Nested>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Field {
    r#type: Option<Json>,
    nested_type: Option<Box<Nested>>,
    required: bool,
    optional: bool,
    computed: bool,
    sensitive: bool,
    write_only: bool,
}

/// A nested block, or a nested attribute.
#[derive(Deserialize)]
struct Nested {
    nesting_mode: Nesting,
    block: Option<Block>,
    attributes: Members<Field>,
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

pub(super) fn read(text: &str, wanted: Wanted<'_>, blocks: &mut Blocks) -> Result<Release, Diagnostic> {
    let document: Document = deserialize(text)?;
    if let Some(version) =
        document.format_version.filter(|version| !version.starts_with("0.") && !version.starts_with("1."))
    {
        let message = format!("it has format version {version}, and only 0.x and 1.x can be read");
        return Err(Diagnostic::error(Code::NewerFormat, message));
    }
    let providers: Vec<_> = each(&document.provider_schemas).collect();
    let addresses: Vec<_> = providers.iter().map(|(address, _)| address.as_str()).collect();
    let (address, provider) = providers[choose(&addresses, wanted)?];

    let mut resources = BTreeMap::new();
    for (name, schema) in each(&provider.resource_schemas) {
        let block = block(schema.block.as_ref(), &None, blocks).map_err(|cause| invalid_resource(name, cause))?;
        let identity = provider.resource_identity_schemas.as_ref().and_then(|schemas| schemas.get(name));
        let identity =
            identity.iter().flat_map(|schema| each(&schema.attributes)).map(|(key, _)| key.clone()).collect();
        resources.insert(name.clone(), ResourceSchema { version: schema.version, block, identity });
    }
    let config = provider.provider.iter().flat_map(|schema| &schema.block);
    let names = |block: &Block| {
        each(&block.attributes)
            .map(|m| m.0.clone())
            .chain(each(&block.block_types).map(|m| m.0.clone()))
            .collect::<Vec<_>>()
    };
    let mut settings: Vec<_> = config.flat_map(names).collect();
    settings.sort();
    let provider = address.rsplit('/').next().unwrap_or(address).to_owned();
    Ok(Release { engine: Engine::Terraform, provider, only: Vec::new(), settings, resources })
}

fn block(block: Option<&Block>, attributes: &Members<Field>, blocks: &mut Blocks) -> Result<BlockId, String> {
    let mut fields = Vec::new();
    for (name, field) in each(block.map_or(attributes, |block| &block.attributes)) {
        fields.push(attribute(name, field, blocks).map_err(|cause| format!("`{name}`: {cause}"))?);
    }
    for (name, nested) in block.iter().flat_map(|block| each(&block.block_types)) {
        if fields.iter().any(|field| field.name == *name) {
            return Err(format!("`{name}` is both an attribute and a block"));
        }
        let presence = if nested.min_items > Some(0) { Presence::Required } else { Presence::Optional };
        fields.push(nest(name, nested, presence, blocks)?);
    }
    Ok(blocks.add(fields))
}

fn attribute(name: &str, field: &Field, blocks: &mut Blocks) -> Result<Attribute, String> {
    let presence = match (field.required, field.optional, field.computed) {
        (true, ..) => Presence::Required,
        (_, true, true) => Presence::Computed,
        (_, false, true) => Presence::Output,
        _ => Presence::Optional,
    };
    let mut attribute = match (&field.nested_type, &field.r#type) {
        (Some(nested), _) => nest(name, nested, presence, blocks)?,
        (_, Some(ty)) => Attribute::new(name, shape(ty, presence, blocks)?, presence),
        _ => return Err("it has no type".into()),
    };
    (attribute.facts.sensitive, attribute.facts.write_only) = (field.sensitive, field.write_only);
    Ok(attribute)
}

fn nest(name: &str, nested: &Nested, presence: Presence, blocks: &mut Blocks) -> Result<Attribute, String> {
    let inner = Shape::Block(block(nested.block.as_ref(), &nested.attributes, blocks)?);
    let shape = match nested.nesting_mode {
        Nesting::Single | Nesting::Group => inner,
        Nesting::List => Shape::List(inner.into()),
        Nesting::Set => Shape::Set(inner.into()),
        Nesting::Map => Shape::Map(inner.into()),
    };
    let max_items = nested.max_items.filter(|most| *most > 0 && shape.is_sequence());
    let facts = Facts { always_present: nested.nesting_mode == Nesting::Group, max_items, ..Facts::default() };
    Ok(Attribute { facts, ..Attribute::new(name, shape, presence) })
}

/// A type in cty's JSON notation. Any member of an object may be null, so none is required.
fn shape(ty: &Json, owner: Presence, blocks: &mut Blocks) -> Result<Shape, String> {
    let (word, argument) = (ty.as_str().or(ty[0].as_str()), &ty[1]);
    Ok(match (word.unwrap_or_default(), argument) {
        ("string", _) => Shape::String,
        ("number", _) => Shape::Number,
        ("bool", _) => Shape::Bool,
        ("dynamic", _) => Shape::Any,
        ("list", _) => Shape::List(shape(argument, owner, blocks)?.into()),
        ("set", _) => Shape::Set(shape(argument, owner, blocks)?.into()),
        ("map", _) => Shape::Map(shape(argument, owner, blocks)?.into()),
        ("tuple", Json::Array(parts)) => {
            Shape::Tuple(parts.iter().map(|part| shape(part, owner, blocks)).collect::<Result<_, _>>()?)
        }
        ("object", Json::Object(members)) => {
            let presence = if owner == Presence::Output { owner } else { Presence::Optional };
            let fields = members.iter().map(|(name, ty)| Ok(Attribute::new(name, shape(ty, owner, blocks)?, presence)));
            let fields = fields.collect::<Result<_, String>>()?;
            Shape::Block(blocks.add(fields))
        }
        _ => return Err(format!("`{ty}` is no type")),
    })
}
