//! Whether a skip leaves the service as a delete and a create would have, less the loss.

use std::collections::HashSet;

use schema_engine::Engine;
use schema_engine::plan::{Operation, Plan};
use schema_engine::terraform::address::without_keys;
use schema_runtime::Provider;
use schema_runtime::wording::listed;

use crate::judged::{are_alike, judge};
use crate::leftovers::{self, Evidence};
use crate::tables::{holds_object, own_table};

/// What a plan's skips are held against.
pub(crate) struct Surroundings<'s> {
    plan: &'s Plan,
    providers: &'s [&'s Provider<'s>],
    /// The deletes that reach their provider and lose something, each with the name by which a
    /// record depends on it.
    running: Vec<(&'s Operation, String)>,
}

impl<'s> Surroundings<'s> {
    pub(crate) fn new(
        plan: &'s Plan,
        providers: &'s [&'s Provider<'s>],
        skipped: &HashSet<*const Operation>,
    ) -> Self {
        let mut running = Vec::new();
        for operation in plan.operations.iter().filter(|each| each.deletes && !each.is_deferred) {
            if !skipped.contains(&operation.key()) && holds_object(operation, providers) {
                let name = match plan.engine {
                    Engine::Terraform => without_keys(&operation.stored_at),
                    Engine::Pulumi => operation.stored_at.clone(),
                };
                running.push((operation, name));
            }
        }
        Surroundings { plan, providers, running }
    }

    /// Why the delete of `doomed` cannot be skipped for `heir`, as a clause.
    pub(crate) fn obstacle(&self, doomed: &Operation, heir: &Operation) -> Option<String> {
        if doomed.lifecycle.has_destroy_provisioner && !doomed.is_deposed {
            return Some("its destroy-time provisioner would still run".into());
        }
        if let Some(parent) = self.vanishing_parent(doomed) {
            return Some(format!("`{}`, which it depends on, is deleted too", parent.address));
        }
        if let Some(twin) = self.running_twin(doomed) {
            let twin = &twin.address;
            return Some(format!("the proxy cannot tell it from that of `{twin}`, which must run"));
        }
        self.obstacle_in_values(doomed, heir)
    }

    fn vanishing_parent(&self, doomed: &Operation) -> Option<&Operation> {
        let before = doomed.before.as_ref()?;
        let keys = own_table(doomed, self.providers).map_or(&[][..], |table| table.identity_keys());
        // A program may name a parent by a constant, and then no dependency is stored.
        let is_named_by_key = |other: &Operation| {
            let mut values = keys.iter().filter_map(|key| before.state.get(*key)?.as_str());
            other.type_name != doomed.type_name && values.any(|key| other.stored_id() == Some(key))
        };
        let mut running = self.running.iter();
        let parent = running
            .find(|(other, name)| before.dependencies.contains(name) || is_named_by_key(other));
        parent.map(|(parent, _)| *parent)
    }

    /// Terraform tells a provider no address.
    fn running_twin(&self, doomed: &Operation) -> Option<&Operation> {
        let state =
            &doomed.before.as_ref().filter(|_| self.plan.engine == Engine::Terraform)?.state;
        self.running.iter().map(|(other, _)| *other).find(|other| {
            other.type_name == doomed.type_name
                && other.before.as_ref().is_some_and(|other| are_alike(state, &other.state))
        })
    }

    fn obstacle_in_values(&self, doomed: &Operation, heir: &Operation) -> Option<String> {
        let table = own_table(heir, self.providers).or(own_table(doomed, self.providers))?;
        let to = &heir.address;
        let sides = judge(table, doomed).ok().zip(judge(table, heir).ok());
        let Some(((stored, _), (created, _))) = sides.and_then(|(old, new)| old.old.zip(new.new))
        else {
            return Some(format!("its values cannot be compared with those of `{to}`"));
        };
        if heir.creates && !table.takes_over(&stored, &created) {
            return Some(format!("the service would not let the create of `{to}` take it over"));
        }
        let fields = leftovers::find(self.plan, table, (doomed, &stored), heir, Evidence::Possible);
        let fields = listed(heir.names.spell(&fields));
        (!fields.is_empty())
            .then(|| format!("the object may then keep its {fields}, which `{to}` does not set"))
    }
}
