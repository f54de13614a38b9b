//! Which tables speak of an operation.

use schema_engine::plan::Operation;
use schema_runtime::plan::Lineage;
use schema_runtime::{Provider, Resource};

pub(crate) fn own_table<'a>(
    operation: &Operation,
    providers: &[&Provider<'a>],
) -> Option<&'a Resource<'a>> {
    providers.iter().find_map(|provider| provider.resource(&operation.type_name))
}

/// The tables that an operation is judged by: its own, or else those of the types that have taken
/// its place.
pub(crate) fn judging_tables<'a>(
    operation: &Operation,
    providers: &[&Provider<'a>],
    lineage: &Lineage<'a>,
) -> Vec<&'a Resource<'a>> {
    match own_table(operation, providers) {
        Some(own) => vec![own],
        None => lineage.heirs(&operation.type_name).iter().map(|heir| heir.resource).collect(),
    }
}

/// The tables of the earlier and later types with which an operation's own shares objects.
pub(crate) fn related_tables<'a>(
    operation: &Operation,
    providers: &[&Provider<'a>],
    lineage: &Lineage<'a>,
) -> Vec<&'a Resource<'a>> {
    let Some(own) = own_table(operation, providers) else { return Vec::new() };
    let mut related = lineage.forebears(own);
    related.extend(lineage.heirs(own.name()).iter().map(|heir| heir.resource));
    related.sort_by_key(|table| table.name());
    related.dedup_by_key(|table| table.name());
    related.retain(|table| !table.identity_keys().is_empty());
    related
}

/// Whether its delete could lose something, as is assumed of a type that no table has.
pub(crate) fn holds_object(operation: &Operation, providers: &[&Provider<'_>]) -> bool {
    own_table(operation, providers).is_none_or(Resource::holds_object)
}

pub(crate) fn has_identity(operation: &Operation, providers: &[&Provider<'_>]) -> bool {
    own_table(operation, providers).is_some_and(|table| !table.identity_keys().is_empty())
}
