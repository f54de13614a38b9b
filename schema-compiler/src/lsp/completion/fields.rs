//! The next segment of a path.

use foldhash::HashMap;
use schema_overlay::model::Attribute;
use schema_overlay::rules::suits::{Candidate, Slot};

use crate::lsp::reach::{Reach, levels_in};

/// The fields that suit the slot, and the blocks that lead to one. Of those with one name, the
/// first.
pub(super) fn after<'f>(
    reach: &Reach<'f>,
    segments: &[&str],
    slot: Slot<'_>,
) -> Vec<&'f Attribute> {
    let leads_to_one = |outer: Candidate<'_>| {
        reach
            .with_all_below(levels_in(outer))
            .into_iter()
            .any(|level| reach.fields(level).any(|inner| slot.takes(inner)))
    };
    let mut by_name = HashMap::default();
    for candidate in reach.levels_after(segments).into_iter().flat_map(|level| reach.fields(level))
    {
        let name = candidate.field.name.as_str();
        // A path cannot spell a name with a dot.
        if !by_name.contains_key(name)
            && !name.contains('.')
            && (slot.takes(candidate) || leads_to_one(candidate))
        {
            by_name.insert(name, candidate.field);
        }
    }
    by_name.into_values().collect()
}
