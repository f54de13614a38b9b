//! The tables of settings and data sources, of which the schema says all.

use foldhash::HashMap;
use schema_runtime::table::{Block, Type};

use super::walk::Walk;
use crate::check::types::{as_in_schema, table_type};
use crate::model::BlockId;

/// The fields of the block that `walk` has been through, unless it has found a fault there, such as
/// a block that holds itself.
pub(super) fn block<'a>(walk: &Walk<'a>, id: BlockId) -> &'a Block<'a> {
    if !walk.faults.is_empty() {
        return const { &Block::new(&[]) };
    }
    shared_block(walk, id, &mut HashMap::default())
}

fn shared_block<'a>(
    walk: &Walk<'a>,
    id: BlockId,
    made: &mut HashMap<BlockId, &'a Block<'a>>,
) -> &'a Block<'a> {
    if let Some(block) = made.get(&id) {
        return block;
    }
    let mut fields = Vec::new();
    for attribute in walk.blocks.fields(id) {
        let mut inner = |inner| Type::Block(shared_block(walk, inner, made));
        let ty = table_type(walk.arena, &attribute.shape, &mut inner);
        let field = as_in_schema(attribute).with_type(ty);
        fields.push(attribute.facts.default.as_deref().map_or(field, |json| field.default(json)));
    }
    let block = &*walk.arena.alloc(Block::new(walk.arena.alloc_slice_copy(&fields)));
    made.insert(id, block);
    block
}
