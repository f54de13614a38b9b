//! What the runtime's diff means to a proxy, under either engine.

use schema_runtime::table::{Field, Kind};
use schema_runtime::{Change, Ignored, Resource};

use super::fit::is_hashed;

/// The lengths of SHA-1 and SHA-256 in hex.
const DIGEST_LENGTHS: [usize; 2] = [40, 64];

pub(crate) fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// Whether the elements of a list pair up by position.
pub(crate) fn keeps_order(field: &Field<'_>) -> bool {
    !field.kinds().iter().any(|kind| matches!(kind, Kind::Order | Kind::Keys(_)))
}

/// The provider knows its defaults, and what it stores for unset. Where it plans a change there, it has a reason.
pub(crate) fn is_providers_own(table: &Resource<'_>, ignored: &Ignored) -> bool {
    let is_stated = |word: &str| {
        let kinds = table.field(&ignored.field()).map(Field::kinds).unwrap_or_default();
        kinds.iter().any(|kind| kind.name() == word)
    };
    let is_legacy = |word| table.has_legacy_types() && matches!(word, "empty" | "zero") && !is_stated(word);
    ignored.rules.iter().all(|&word| word == "defaults" || is_legacy(word))
}

/// The provider cannot tell a digest of other text from a respelling, and would keep what it made from the old.
pub(crate) fn is_of_another_digest(table: &Resource<'_>, change: &Change) -> bool {
    let mut steps = table.all_upgrades().iter().flat_map(|upgrade| upgrade.steps());
    let is_digest =
        |text: &str| DIGEST_LENGTHS.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    change.replaces && change.old.as_str().is_some_and(is_digest) && steps.any(is_hashed)
}
