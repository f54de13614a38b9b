//! The plain form: `{"resources": [{"type": ..., "name": ..., "values": ...}]}`.

use super::node::Node;
use super::{Document, pulumi};
use crate::problem::Problem;
use crate::record::Stored;
use crate::value::Value;

pub(super) fn read(mut root: Node, document: &mut Document) -> Result<(), Problem> {
    document.is_plain = true;
    for mut resource in root.take("resources").items()? {
        resource.only(&["type", "name", "values", "scope", "schema_version", "alias"])?;
        document.records.push(Stored {
            type_name: resource.take("type").text()?,
            name: resource.take("name").text()?,
            values: resource.take("values").members(read_markers)?,
            scope: resource.take("scope").members(read_markers)?,
            alias: resource.take("alias").text_if_set()?,
            schema_version: resource.take("schema_version").count()?,
            ..Stored::default()
        });
    }
    Ok(())
}

/// Reads the plain form's markers, and Pulumi's too, which come along when a value is pasted from a
/// stack.
pub(crate) fn read_markers(value: Value) -> Result<Value, &'static str> {
    Ok(pulumi::decode(value)?.with_markers_read())
}
