//! `GetProviderSchema`: a field that a rule names is no longer required.

use std::collections::HashMap;

use bytes::Bytes;
use prost::Message;
use schema_engine::message::decode;
use schema_engine::terraform::schema::messages::Attribute;
use schema_plugin::wire::{Fault, edited, rewritten};

// The numbers of the fields that lead from a response to its attributes.
const RESOURCES: u32 = 2;
const SCHEMA: u32 = 2;
const BLOCK: u32 = 2;
const ATTRIBUTES: u32 = 2;
const NESTED_BLOCKS: u32 = 3;
const NESTED_TYPE: u32 = 10;
const NESTED_ATTRIBUTES: u32 = 1;

/// A map's entry, an attribute or a nested block, of which only the name is read.
#[derive(Message)]
struct Named {
    #[prost(string, tag = "1")]
    name: String,
}

/// The response, in which the attributes at the paths that `names` has for each resource may be
/// left to the provider.
pub(super) fn with_optional(
    response: &Bytes,
    names: &HashMap<&str, Vec<String>>,
) -> Result<Bytes, Fault> {
    rewritten(response, RESOURCES, |entry| {
        let Some(paths) = names.get(decode::<Named>(&entry)?.name.as_str()) else {
            return Ok(entry);
        };
        let paths: Vec<_> = paths.iter().map(String::as_str).collect();
        rewritten(&entry, SCHEMA, |schema| {
            rewritten(&schema, BLOCK, |block| loosen_block(&block, &paths))
        })
    })
}

fn loosen_block(block: &Bytes, paths: &[&str]) -> Result<Bytes, Fault> {
    let block = rewritten(block, ATTRIBUTES, |attribute| loosen_attribute(attribute, paths))?;
    rewritten(&block, NESTED_BLOCKS, |nested| {
        let inner = paths_below(&decode::<Named>(&nested)?.name, paths);
        if inner.is_empty() {
            return Ok(nested);
        }
        rewritten(&nested, BLOCK, |block| loosen_block(&block, &inner))
    })
}

fn loosen_attribute(attribute: Bytes, paths: &[&str]) -> Result<Bytes, Fault> {
    let Named { name } = decode(&attribute)?;
    if paths.contains(&name.as_str()) {
        let optional = Attribute {
            required: Some(false),
            optional: true,
            computed: true,
            ..Attribute::default()
        };
        return Ok(edited(&attribute, &optional));
    }
    let inner = paths_below(&name, paths);
    if inner.is_empty() {
        return Ok(attribute);
    }
    rewritten(&attribute, NESTED_TYPE, |object| {
        rewritten(&object, NESTED_ATTRIBUTES, |member| loosen_attribute(member, &inner))
    })
}

fn paths_below<'p>(name: &str, paths: &[&'p str]) -> Vec<&'p str> {
    paths.iter().filter_map(|path| path.strip_prefix(name)?.strip_prefix('.')).collect()
}
