//! The keys of a resource, from the provider's identity schema.

use schema_overlay::probed::is_engine_id;
use schema_runtime::table::Presence;

use super::Subject;

/// The identity's keys, if the inputs and the provider's settings alone say which object a resource
/// is.
pub(super) fn keys(subject: &Subject<'_>) -> Option<Vec<String>> {
    let mut keys = Vec::new();
    for part in &subject.identity?.attributes {
        let field = subject.block.member(&part.name);
        let is_input = field.is_some_and(|field| {
            field.presence != Presence::Output
                && !field.write_only
                && !is_engine_id(&field.name, field.presence == Presence::Computed)
        });
        // A part that an import may leave out comes from the credentials, as an account does.
        let is_setting = subject.settings.member(&part.name).is_some()
            || part.optional_for_import && field.is_none();
        if is_input {
            keys.push(part.name.clone());
        } else if !is_setting {
            return None;
        }
    }
    keys.sort();
    (!keys.is_empty()).then_some(keys)
}
