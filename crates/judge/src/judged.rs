//! An operation, as the runtime sees it.

use schema_engine::plan::Operation;
use schema_runtime::table::{Field, Presence};
use schema_runtime::{
    Desired, Error, Identity, Map, Occasion, Prepared, Resource, Stored, Upgraded, Value,
};

pub(crate) struct Judged<'p> {
    pub(crate) operation: &'p Operation,
    pub(crate) old: Option<(Upgraded, Identity)>,
    pub(crate) new: Option<(Prepared, Identity)>,
    /// Whether it has a table of its own, and this is that of an earlier or later type.
    pub(crate) is_relative: bool,
}

pub(crate) fn judge<'p>(
    table: &Resource<'_>,
    operation: &'p Operation,
) -> Result<Judged<'p>, Error> {
    let old = operation.before.as_ref().map(|before| {
        let mut stored = Stored::new(table.name(), "", before.state.clone());
        stored.inputs = before.inputs.clone();
        stored.alias = before.alias.clone();
        stored.scope = before.scope.clone();
        stored.schema_version = before.schema_version.unwrap_or(table.version());
        let upgraded = table.upgrade(&stored)?;
        table.stored_identity(&upgraded).map(|identity| (upgraded, identity))
    });
    let old = old.transpose()?;
    let kept = old.as_ref().map(|(upgraded, _)| upgraded).filter(|_| !operation.creates);
    let new = operation.after.as_ref().map(|values| {
        let mut desired = Desired::new(table.name(), "", values.clone());
        // Under an earlier type its fields may have earlier names.
        if operation.type_name != table.name() && !table.all_upgrades().is_empty() {
            let mut as_stored = Stored::new(table.name(), "", values.clone());
            as_stored.schema_version = table.version();
            desired.values =
                table.upgrade(&as_stored).map_or(desired.values, |upgraded| upgraded.state);
        }
        // An unknown that the program leaves out is for the service to choose. In a field that the
        // service never fills in, it comes from a `dynamic` block, which the plan does not
        // list.
        desired.values.retain(|name, value| {
            let is_users = |field: &Field<'_>| {
                matches!(field.presence(), Presence::Required | Presence::Optional)
            };
            *value != Value::Unknown
                || !operation.unwritten.contains(name)
                || table.block().field(name).is_some_and(is_users)
        });
        desired.alias = operation.alias.clone();
        desired.scope = operation.scope.clone();
        let prepared =
            table.prepare_recorded(desired, kept.map_or(Occasion::Create, Occasion::Update));
        table.desired_identity(&prepared, kept).map(|identity| (prepared, identity))
    });
    Ok(Judged { operation, new: new.transpose()?, old, is_relative: false })
}

/// Whether two states agree in their plain texts. A provider is not told a resource's address, so
/// this is all that tells one record's delete from another's.
pub(crate) fn are_alike(a: &Map, b: &Map) -> bool {
    a.iter().all(|(name, value)| {
        value.as_str().zip(b.get(name).and_then(|other| other.as_str())).is_none_or(|(a, b)| a == b)
    })
}
