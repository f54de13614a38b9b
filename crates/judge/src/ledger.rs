//! The judge for a plugin that sees no plan. What has happened so far is the part of one that it
//! can give.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;
use std::sync::{Mutex, MutexGuard, PoisonError};

use schema_engine::Engine;
use schema_engine::plan::{Before, Configuration, Names, Operation, Plan};
use schema_runtime::deletes::{Footing, Verdict};
use schema_runtime::wording::listed;
use schema_runtime::{Identity, Map, Problem, Provider, Resource, Sameness};

use crate::allow::Allow;
use crate::cure;
use crate::examine::examine;
use crate::hazard::Concern;
use crate::judged::judge;
use crate::shell::in_shell;
use crate::turns::{Activity, Turn, Turns};

/// The records of one type that one run has written or kept.
#[derive(Default)]
pub struct Ledger {
    turns: Turns,
    entries: Mutex<BTreeMap<Slot, Entry>>,
}

/// The URNs that a Pulumi program has asked for, and whose diff is yet to come. A refresh diffs
/// with no check, and so speaks for nothing.
#[derive(Default)]
pub struct Checks(Mutex<HashSet<String>>);

/// What the user can do about a delete that fails.
#[derive(Clone, Copy)]
pub enum Recourse<'r> {
    /// Give `run` an `--allow`. These are the ones that it has.
    Allow(&'r [Allow]),
    /// No `run` stands in front, so the delete must be made by itself.
    DeleteAlone,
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

impl Checks {
    pub fn note(&self, urn: &str) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(urn.to_owned());
    }

    /// Whether the diff for `urn` that has come is the program's own.
    pub fn is_awaited(&self, urn: &str) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).remove(urn)
    }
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

    /// The records that may have the object of `doomed`. One with other keys has another, wherever
    /// it is.
    pub fn rivals_of(&self, table: &Resource<'_>, doomed: &Record) -> Vec<Record> {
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

/// Judges the delete of `doomed` by its `rivals`. `table` is that of its type, as it fits the
/// running release of `provider`.
pub fn judge_call(
    provider: &Provider<'_>,
    table: &Resource<'_>,
    doomed: &Record,
    rivals: &[Record],
    recourse: Recourse<'_>,
) -> Decision {
    if rivals.is_empty() {
        return Decision::Run;
    }
    let mut plan = match doomed.address {
        Some(_) => Plan::new(Engine::Pulumi, "pulumi"),
        None => Plan::new(Engine::Terraform, "tofu"),
    };
    for (position, record) in [doomed].into_iter().chain(rivals).enumerate() {
        plan.operations.push(operation(table, record, position));
    }

    let tables = [table];
    let provider =
        Provider::new(provider.name(), provider.release(), &tables).placed_by(*provider.place());
    let subject = plan.operations[0].key();
    let mut hazards = examine(&plan, &[&provider]).hazards;
    let allowed = if let Recourse::Allow(allowed) = recourse { allowed } else { &[] };
    hazards.retain(|hazard| hazard.subject.key() == subject && !hazard.is_allowed(allowed));
    cure::prescribe(&plan, &mut hazards);
    for hazard in &hazards {
        match (hazard.verdict(Footing::SeesCalls), hazard.concern, recourse) {
            (Verdict::Run | Verdict::RunFirst, ..) => {}
            (Verdict::Skip, Concern::Delete { heir, .. }, _) => {
                return Decision::Skip(doomed.address.as_ref().map(|_| heir.address.clone()));
            }
            (.., Recourse::Allow(_)) => return Decision::Stop(hazard.as_stop("")),
            (.., Recourse::DeleteAlone) => {
                return Decision::Stop(without_run(&hazard.finding, table, doomed));
            }
        }
    }
    Decision::Run
}

/// The error for a delete in doubt, where nobody can allow it.
fn without_run(finding: &Problem, table: &Resource<'_>, doomed: &Record) -> Problem {
    let Some(urn) = &doomed.address else {
        let message = format!(
            "this delete may hit the {} that this run has just written, by {}",
            table.name(),
            listed(table.identity_keys())
        );
        let help = "if they are one object, drop this record with `state rm`. If not, apply again";
        return Problem::error(finding.code, message).advice(help);
    };
    let mut lines = Vec::from_iter(finding.help.clone());
    lines.push(format!("To let the delete run:\npulumi destroy --target {}", in_shell(urn)));
    Problem::error(finding.code, &finding.message).help(lines.join("\n"))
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
    let configuration = Configuration::of_values(key, &settings);

    let mut afterwards = inputs.clone().unwrap_or_default();
    // The service has settled what the inputs leave to it.
    afterwards.extend(state.clone());
    let before = Before {
        schema_version,
        state,
        inputs,
        alias: None,
        scope: settings.clone(),
        configuration: None,
        dependencies: Vec::new(),
    };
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
