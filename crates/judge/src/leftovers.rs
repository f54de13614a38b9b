//! The settings that an object would keep from its old record, and that no plan would show.

use schema_engine::plan::{Operation, Plan};
use schema_runtime::table::{Field, Presence};
use schema_runtime::value::NULL;
use schema_runtime::{Map, Resource, Upgraded, Value};

/// How far a stored value must be known to be the user's.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Evidence {
    /// `service_fills` says that it is not the service's.
    Stated,
    /// Nothing says that it is the service's.
    Possible,
}

/// The top-level fields in which `stored` has a value that `heir` leaves to the service.
pub(crate) fn find<'t>(
    plan: &Plan,
    table: &Resource<'t>,
    (doomed, stored): (&Operation, &Upgraded),
    heir: &Operation,
    evidence: Evidence,
) -> Vec<&'t str> {
    let mut fields = Vec::new();
    for field in table.block().fields().iter().filter(|field| is_setting(table, field)) {
        let name = field.name();
        let value = stored.state.get(name).unwrap_or(&NULL);
        let was_written = match (&stored.inputs, table.is_filled_in(name, stored)) {
            (_, Some(true)) => false,
            (Some(inputs), _) if !is_written_in(inputs, name) => false,
            (_, Some(false)) => true,
            (_, None) => evidence == Evidence::Possible,
        };
        if was_written
            && !value.is_nothing()
            && is_left_to_service(table, heir, name)
            && !is_anothers(plan, table, field, value, [doomed, heir])
        {
            fields.push(name);
        }
    }
    fields
}

/// A field that the service keeps as it is while nobody writes it, and that an update can change.
fn is_setting(table: &Resource<'_>, field: &Field<'_>) -> bool {
    let name = &field.name();
    field.presence() == Presence::Computed
        && field.replacement() != Some(true)
        && *name != "id"
        && !table.identity_keys().contains(name)
        && !table.scope_settings().contains(name)
}

fn is_written_in(inputs: &Map, name: &str) -> bool {
    inputs.get(name).is_some_and(|value| !value.is_null())
}

fn is_left_to_service(table: &Resource<'_>, heir: &Operation, name: &str) -> bool {
    let Some(planned) = &heir.after else { return false };
    let is_named = |names: &[String]| names.iter().any(|each| each == name);
    match planned.get(name).unwrap_or(&NULL) {
        Value::Null => true,
        // An expression may give null, too.
        Value::Unknown if heir.is_declared => {
            is_named(&heir.unwritten) || heir.is_new() && !is_named(&heir.awaiting)
        }
        Value::Unknown => false,
        // A stored record shows what the object has. Only a probe tells whether that can change.
        _ => !heir.creates && is_named(&heir.unwritten) && table.is_replacement_known(),
    }
}

/// Whether a resource of another type has set the value, as a policy's own resource does.
fn is_anothers(
    plan: &Plan,
    table: &Resource<'_>,
    field: &Field<'_>,
    value: &Value,
    pair: [&Operation; 2],
) -> bool {
    let none = Map::new();
    let others = plan.operations.iter();
    others.filter(|other| pair.iter().all(|own| own.type_name != other.type_name)).any(|other| {
        let theirs = other.before.as_ref().and_then(|before| before.state.get(field.name()));
        theirs.filter(|theirs| theirs.as_str().is_some()).is_some_and(|theirs| {
            table.are_equivalent(field, [(value, &none), (theirs, &none)], &none)
        })
    })
}
