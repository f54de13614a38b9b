//! What the schema says of a block that may repeat another.

use std::hash::{DefaultHasher, Hash, Hasher};

use schema_engine::terraform::schema::{Block, Form, Member};
use schema_runtime::table::Presence;

/// A number that two blocks have in common if their schemas are equal.
pub(super) fn of(block: &Block) -> u64 {
    let mut hasher = DefaultHasher::new();
    for Member { name, presence, sensitive, write_only, form, .. } in &block.members {
        (name, presence, sensitive, write_only).hash(&mut hasher);
        match form {
            Form::Plain(_, notation) => notation.hash(&mut hasher),
            Form::Nested(nested) => {
                let limits = (nested.nesting as i32, nested.min_items, nested.max_items);
                (limits, of(&nested.block)).hash(&mut hasher);
            }
        }
    }
    hasher.finish()
}

/// The members that every configuration of the block has. Without any, one other.
pub(super) fn sample(block: &Block) -> Vec<&str> {
    let mut members = Vec::from_iter(&block.members);
    members.retain(|member| member.presence != Presence::Output && !member.write_only);
    if members.iter().any(|member| member.presence == Presence::Required) {
        members.retain(|member| member.presence == Presence::Required);
    } else {
        members.sort_by_key(|member| member.nested().map(|nested| nested.block.size()));
        members.truncate(1);
    }
    members.into_iter().map(|member| member.name.as_str()).collect()
}
