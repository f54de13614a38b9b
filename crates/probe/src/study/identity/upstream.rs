//! The keys that the provider's identity schema has, and what the study makes of them.

use schema_overlay::probed::is_engine_id;
use schema_overlay::probed::object::NamedBy;
use schema_runtime::table::Presence;

use crate::study::Subject;

/// The identity's keys, if the inputs and the provider's settings alone say which object a resource
/// is.
pub(in crate::study) fn upstream_keys(subject: &Subject<'_>) -> Option<Vec<String>> {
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

/// The type's identity. Upstream's is completed by the keys that were `found`, and is dropped where
/// the study has shown that no inputs name the object.
pub(super) fn reconciled(
    upstream: Option<Vec<String>>,
    found: Vec<String>,
    verdict: NamedBy,
) -> Option<Vec<String>> {
    let mut keys = match verdict {
        NamedBy::Inputs => upstream.unwrap_or_default(),
        _ if verdict.refutes_keys() => return None,
        _ => upstream?,
    };
    keys.extend(found);
    keys.sort();
    keys.dedup();
    // A block that is a key holds its members.
    let blocks: Vec<_> = keys.iter().map(|key| format!("{key}.")).collect();
    keys.retain(|key| !blocks.iter().any(|block| key.starts_with(block)));
    Some(keys)
}
