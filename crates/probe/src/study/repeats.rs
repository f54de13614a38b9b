//! Blocks that a huge resource has on many paths. One is studied whole, and each other shares its
//! verdicts if a sample agrees.

use std::hash::{DefaultHasher, Hash, Hasher};

use schema_engine::terraform::schema::{Block, Form, Member};
use schema_overlay::probed::Verdict;
use schema_runtime::table::Presence;

use super::fields::{FieldId, Fields};

/// A number that two blocks have in common if their schemas are equal.
pub(super) fn outline(block: &Block) -> u64 {
    let mut hasher = DefaultHasher::new();
    for Member { name, presence, sensitive, write_only, form, .. } in &block.members {
        (name, presence, sensitive, write_only).hash(&mut hasher);
        match form {
            Form::Plain(_, notation) => notation.hash(&mut hasher),
            Form::Nested(nested) => {
                let limits = (nested.nesting as i32, nested.min_items, nested.max_items);
                (limits, outline(&nested.block)).hash(&mut hasher);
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

/// The innermost come first, since a block agrees only if those in its sample do.
pub(super) fn share_verdicts(fields: &mut Fields<'_>) {
    for id in Vec::from_iter(fields.ids()).into_iter().rev() {
        if let Some(twin) = fields[id].twin.filter(|twin| sample_agrees(fields, id, *twin)) {
            fields[id].facts.like = Some(fields[twin].path.clone());
        }
    }
}

fn sample_agrees(fields: &Fields<'_>, block: FieldId, twin: FieldId) -> bool {
    let members = fields[block].inside.members.iter().zip(&fields[twin].inside.members);
    for (own, other) in members.filter(|(own, _)| fields[**own].is_studied) {
        let seen = &fields[*own].facts;
        let known = &fields[*other].facts;
        let is_equal = (seen.change, &seen.when, &seen.default, seen.computed)
            == (known.change, &known.when, &known.default, known.computed);
        let is_equal_inside = !fields[*own].is_block() || seen.like.is_some();
        if !is_equal || !is_equal_inside || seen.change == Verdict::Undecided {
            return false;
        }
    }
    true
}
