//! The plain form: `{"resources": [{"type": ..., "name": ..., "values": ...}]}`.

use super::{Document, Node};
use crate::problem::Problem;
use crate::record::Stored;

pub(super) fn read(mut root: Node, document: &mut Document) -> Result<(), Problem> {
    document.is_plain = true;
    let members = |node: Node| node.members(|value| Ok(value.with_markers_read()));
    for mut resource in root.take("resources").items()? {
        resource.only(&["type", "name", "values", "scope", "schema_version", "alias"])?;
        document.records.push(Stored {
            type_name: resource.take("type").text()?,
            name: resource.take("name").text()?,
            values: members(resource.take("values"))?,
            scope: members(resource.take("scope"))?,
            alias: resource.take("alias").text_if_set()?,
            schema_version: resource.take("schema_version").count()?,
            ..Stored::default()
        });
    }
    Ok(())
}
