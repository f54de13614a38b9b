//! The judge for a plugin that sees no plan. What has happened so far is the part of one that it
//! can give.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::{Mutex, MutexGuard, PoisonError};

use schema_engine::Engine;
use schema_engine::plan::{Before, Configuration, Names, Operation, Plan, Setting};
use schema_runtime::deletes::{Footing, Verdict};
use schema_runtime::{Identity, Map, Problem, Provider, Resource, Sameness, Value};

use crate::allow::Allow;
use crate::cure;
use crate::examine::examine;
use crate::hazard::Concern;
use crate::judged::judge;
use crate::turns::{Activity, Turn, Turns};

/// The records of one guarded type that one run has written or kept.
#[derive(Default)]
pub struct Ledger {
    turns: Turns,
    entries: Mutex<BTreeMap<Slot, Entry>>,
}

/// A resource, with its values in its table's names.
#[derive(Clone)]
pub struct Record {
    /// Its URN. Terraform tells a provider no address.
    pub address: Option<String>,
    /// What Pulumi knows its object by.
    pub id: Option<String>,
    pub state: Map,
    /// The schema version that the state was written under. `None` is the current one.
    pub schema_version: Option<u64>,
    pub inputs: Option<Map>,
    /// Its provider's settings.
    pub settings: Map,
    /// How a message spells its fields.
    pub names: Names,
    pub standing: Standing,
}

/// What a run has done with a record.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    /// The program still has it.
    Kept,
    /// The run has created or updated it.
    Written,
    /// The run has failed to create it, perhaps half-way.
    Failed,
    /// The run is about to delete it.
    Doomed,
}

/// What becomes of a delete.
pub enum Decision {
    /// The delete reaches the provider.
    Run,
    /// Another record surely has the object. That is its address, if it has one.
    Skip(Option<String>),
    /// The user must settle this finding first.
    Stop(Problem),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    /// A later record of this address takes the place of an earlier one.
    Address(String),
    Position(usize),
}

struct Entry {
    record: Record,
    /// Its keys, if they can be read.
    keys: Option<Identity>,
}

impl Record {
    /// A record with no address, in the current release's form.
    pub fn new(state: Map, settings: Map, standing: Standing) -> Record {
        let names = Names::default();
        Record {
            address: None,
            id: None,
            state,
            schema_version: None,
            inputs: None,
            settings,
            names,
            standing,
        }
    }
}

impl Ledger {
    /// Waits until a call may start. Its turn must last until it is noted, or judged and over.
    pub async fn wait_for(&self, activity: Activity) -> Turn<'_> {
        self.turns.wait_for(activity).await
    }

    pub fn note(&self, table: &Resource<'_>, record: Record) {
        let keys = with_keys_alone(table, |table| keys_of(table, &record));
        let mut entries = self.entries();
        let slot = record.address.clone().map_or(Slot::Position(entries.len()), Slot::Address);
        entries.insert(slot, Entry { record, keys });
    }

    /// Drops the record at `address`, which has given its object up.
    pub fn forget(&self, address: &str) {
        self.entries().remove(&Slot::Address(address.to_owned()));
    }

    /// Drops every record, for the next run.
    pub fn clear(&self) {
        self.entries().clear();
    }

    /// Judges the delete of `doomed`. `table` is that of its type, as it fits the running release
    /// of `provider`.
    pub fn judge(
        &self,
        provider: &Provider<'_>,
        table: &Resource<'_>,
        doomed: &Record,
        footing: Footing,
        allowed: &[Allow],
    ) -> Decision {
        let rivals = self.rivals_of(table, doomed);
        if rivals.is_empty() {
            return Decision::Run;
        }
        let mut plan = match doomed.address {
            Some(_) => Plan::new(Engine::Pulumi, "pulumi"),
            None => Plan::new(Engine::Terraform, "tofu"),
        };
        for (position, record) in [doomed].into_iter().chain(&rivals).enumerate() {
            plan.operations.push(operation(table, record, position));
        }

        let tables = [table];
        let provider = Provider::new(provider.name(), provider.release(), &tables)
            .placed_by(*provider.place());
        let subject = plan.operations[0].key();
        let mut hazards = examine(&plan, &[&provider]).hazards;
        hazards.retain(|hazard| hazard.subject.key() == subject && !hazard.is_allowed(allowed));
        cure::prescribe(&plan, &mut hazards);
        for hazard in &hazards {
            match (hazard.verdict(footing), hazard.concern) {
                (Some(Verdict::Skip), Concern::Delete { heir, .. }) => {
                    return Decision::Skip(doomed.address.as_ref().map(|_| heir.address.clone()));
                }
                (Some(Verdict::Skip | Verdict::Stop), _) => {
                    return Decision::Stop(hazard.as_stop(""));
                }
                (Some(Verdict::Run | Verdict::RunFirst) | None, _) => {}
            }
        }
        Decision::Run
    }

    /// The records that may have the object of `doomed`. One with other keys has another, wherever
    /// it is.
    fn rivals_of(&self, table: &Resource<'_>, doomed: &Record) -> Vec<Record> {
        with_keys_alone(table, |table| {
            let own_keys = keys_of(table, doomed);
            let mut rivals = Vec::new();
            for Entry { record, keys } in self.entries().values() {
                let both = own_keys.as_ref().zip(keys.as_ref());
                if both.is_none_or(|(own, other)| table.sameness(own, other) != Sameness::Different)
                {
                    rivals.push(record.clone());
                }
            }
            rivals
        })
    }

    fn entries(&self) -> MutexGuard<'_, BTreeMap<Slot, Entry>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn with_keys_alone<T>(table: &Resource<'_>, work: impl FnOnce(&Resource<'_>) -> T) -> T {
    let mut keys = table.identity_keys().to_vec();
    keys.retain(|key| !table.scope_settings().contains(key));
    work(&table.identity(&keys).scope(&[]))
}

fn keys_of(table: &Resource<'_>, record: &Record) -> Option<Identity> {
    if table.identity_keys().is_empty() {
        return None;
    }
    let stored = Operation { after: None, ..operation(table, record, 0) };
    Some(judge(table, &stored).ok()?.old?.1)
}

fn operation(table: &Resource<'_>, record: &Record, position: usize) -> Operation {
    let Record { address, id, state, schema_version, inputs, settings, names, standing } =
        record.clone();
    // Records with no address are of one process, and so of one configuration.
    let key = if address.is_some() { position.to_string() } else { String::new() };
    let mut configuration = Configuration { key, settings: BTreeMap::new() };
    for (name, value) in &settings {
        note_setting(name.clone(), value, &mut configuration.settings);
    }

    let mut afterwards = inputs.clone().unwrap_or_default();
    // The service has settled what the inputs leave to it.
    afterwards.extend(state.clone());
    let before = Before { schema_version, state, inputs, alias: None, scope: settings.clone() };
    let address = address.unwrap_or_else(|| format!("{}.record_{position}", table.name()));
    Operation {
        stored_at: address.clone(),
        address,
        type_name: table.name().to_owned(),
        id,
        configurations: vec![Rc::new(configuration)],
        before: (standing != Standing::Failed).then_some(before),
        after: (standing != Standing::Doomed).then_some(afterwards),
        creates: standing == Standing::Failed,
        updates: standing == Standing::Written,
        deletes: standing == Standing::Doomed,
        scope: settings,
        names,
        ..Operation::default()
    }
}

fn note_setting(path: String, value: &Value, all: &mut BTreeMap<String, Vec<Setting>>) {
    match value.reveal() {
        Value::Null => {}
        Value::Map(members) => {
            for (name, member) in members.iter().filter(|(name, _)| !name.starts_with("__")) {
                note_setting(format!("{path}.{name}"), member, all);
            }
        }
        Value::List(items) => {
            for item in items {
                note_setting(path.clone(), item, all);
            }
        }
        plain => all.entry(path).or_default().push(Setting::Known(plain.clone())),
    }
}
