//! What one page is about.

use schema_overlay::model::{Attribute, BlockId, Presence, ResourceSchema, Syntax};
use schema_overlay::resolved::Resolved;
use schema_runtime::Resource;
use schema_runtime::table::Field;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    Provider,
    Resource,
    DataSource,
}

pub(super) struct Subject<'s> {
    pub(super) resolved: &'s Resolved<'s>,
    pub(super) sort: Sort,
    pub(super) name: &'s str,
    /// An older snapshot has only the names of the settings.
    pub(super) schema: Option<&'s ResourceSchema>,
    /// Settings and data sources have one only where they are served.
    pub(super) table: Option<&'s Resource<'s>>,
}

/// One field, at one path.
#[derive(Clone)]
pub(super) struct Row<'s> {
    pub(super) path: String,
    pub(super) attribute: &'s Attribute,
    pub(super) field: Option<&'s Field<'s>>,
    /// A program writes it as `name { … }`.
    pub(super) has_block_syntax: bool,
    /// It, or a block around it, is secret.
    pub(super) is_secret: bool,
    /// It, or a block around it, is an output.
    pub(super) is_output: bool,
    pub(super) is_required: bool,
}

impl Row<'_> {
    pub(super) fn block(&self) -> Option<BlockId> {
        self.attribute.shape.blocks().first().map(|(block, _)| **block)
    }
}

impl<'s> Subject<'s> {
    pub(super) fn is_served(&self) -> bool {
        self.resolved.table.settings().is_some()
    }

    /// The fields in the block of `outer`, or else the outermost ones.
    pub(super) fn rows(&self, outer: Option<&Row<'s>>) -> Vec<Row<'s>> {
        let block = outer.map_or(self.schema.map(|schema| schema.block), Row::block);
        let blocks = &self.resolved.folder.blocks;
        let attributes = block.map(|block| blocks.fields(block)).unwrap_or_default();
        attributes.iter().map(|attribute| self.row(attribute, outer)).collect()
    }

    fn row(&self, attribute: &'s Attribute, outer: Option<&Row<'s>>) -> Row<'s> {
        let name = &attribute.name;
        let facts = &attribute.facts;
        let path = outer.map_or_else(|| name.clone(), |outer| format!("{}.{name}", outer.path));
        let field = self.table.and_then(|table| table.field(&path));
        let ruled = self.table.zip(field);
        let may_be_block = match ruled.filter(|_| self.is_served()) {
            Some((table, field)) => table.has_block_syntax(&path, field),
            None => facts.syntax == Syntax::Block && !attribute.shape.blocks().is_empty(),
        };
        let is_supplied = ruled.is_some_and(|(table, field)| table.supplies(&path, field));
        let is_output = !attribute.is_input() || outer.is_some_and(|outer| outer.is_output);
        let may_be_left_out = is_supplied || is_output || !facts.environment.is_empty();
        Row {
            has_block_syntax: may_be_block && outer.is_none_or(|outer| outer.has_block_syntax),
            is_secret: facts.sensitive || facts.write_only || outer.is_some_and(|it| it.is_secret),
            is_required: attribute.presence == Presence::Required && !may_be_left_out,
            is_output,
            path,
            attribute,
            field,
        }
    }
}
