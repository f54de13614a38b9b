//! A crash may be chance, such as a machine short of memory. It never costs what an earlier run has
//! learned.

use schema_overlay::probed::{ProbedField, ProbedResource, Reason};

/// Whether `fresh`, in whose study the provider crashed, lacks something that `earlier` has.
pub(super) fn has_lost_facts(earlier: &ProbedResource, fresh: &ProbedResource) -> bool {
    let mut fields = earlier.fields.iter();
    fresh.constraints.len() < earlier.constraints.len()
        || fresh.legacy_type_system.is_none() && earlier.legacy_type_system.is_some()
        || fields.any(|(path, old)| {
            fresh.fields.get(path).is_none_or(|new| knows_less(&new.value, &old.value))
        })
}

fn knows_less(new: &ProbedField, old: &ProbedField) -> bool {
    new.reason == Some(Reason::Crashed) && old.reason != Some(Reason::Crashed)
        || new.is_in_doubt() && !old.is_in_doubt()
        || new.when.len() < old.when.len()
        || new.default.is_none() && old.default.is_some()
        || !new.computed && old.computed
        || new.values.len() < old.values.len()
        || new.ignores.len() < old.ignores.len()
        || new.name.is_none() && old.name.is_some()
}
