//! Blocks that a huge resource has on many paths. One is studied whole, and each other shares its
//! verdicts if a sample agrees.

use schema_overlay::probed::Verdict;

use super::fields::{FieldId, Fields};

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
