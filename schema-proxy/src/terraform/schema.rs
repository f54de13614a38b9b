//! `GetProviderSchema`: a field that a rule names is no longer required.

use std::collections::HashMap;

use bytes::Bytes;
use prost::Message;
use schema_engine::message::decode;
use schema_engine::terraform::schema::messages::Attribute;
use schema_plugin::wire::{Fault, edited, rewritten};

/// One entry of a map, of which only the key is read.
#[derive(Message)]
struct Entry {
    #[prost(string, tag = "1")]
    key: String,
}

/// The response, in which the attributes that `names` lists for each resource may be left to the
/// provider.
pub(super) fn with_optional(
    response: &Bytes,
    names: &HashMap<&str, Vec<&str>>,
) -> Result<Bytes, Fault> {
    // A response's resources, an entry's value, a schema's block and a block's attributes all have
    // this number.
    const INWARDS: u32 = 2;
    let optional =
        Attribute { required: Some(false), optional: true, computed: true, ..Attribute::default() };
    rewritten(response, INWARDS, |entry| {
        let Some(names) = names.get(decode::<Entry>(&entry)?.key.as_str()) else {
            return Ok(entry);
        };
        let loosen = |attribute: Bytes| {
            let is_named = names.contains(&decode::<Attribute>(&attribute)?.name.as_str());
            Ok(if is_named { edited(&attribute, &optional) } else { attribute })
        };
        rewritten(&entry, INWARDS, |schema| {
            rewritten(&schema, INWARDS, |block| rewritten(&block, INWARDS, loosen))
        })
    })
}
