//! What becomes of each guarded delete when the plan is applied through the proxy.

use std::collections::{BTreeSet, HashSet};

use schema_engine::plan::{Operation, Plan};
use schema_runtime::deletes::{Footing, Verdict};
use schema_runtime::secrecy::is_secret_path;
use schema_runtime::table::Presence;
use schema_runtime::{Code, Map, Problem, Value};

use crate::hazard::{Concern, Hazard};
use crate::tables::own_table;
use crate::{Rules, in_shell};

/// The verdict on a plan's deletes.
#[derive(Default)]
pub struct Deletes {
    /// The deletes that must be skipped.
    pub kept: Vec<KeptObject>,
    /// The findings that the user must settle first.
    pub doubts: Vec<Problem>,
    /// The findings that no guard helps with, as warnings.
    pub unguarded: Vec<Problem>,
    /// The addresses whose guarded delete runs only since its finding is allowed.
    pub allowed: BTreeSet<String>,
    /// The secrets that the apply would leave in the clear.
    pub exposures: Vec<Problem>,
}

/// An object whose record is deleted, and which another record surely has afterwards.
pub struct KeptObject {
    /// Its resource type.
    pub type_name: String,
    /// The address of the provider that gets the delete.
    pub provider: String,
    /// The record that goes.
    pub address: String,
    /// What that record holds.
    pub state: Map,
    /// The record that has the object afterwards.
    pub heir: String,
    /// The fields that the heir leaves to the service, where the delete would have cleared what is
    /// stored.
    pub inherited: Vec<String>,
    /// The code of the finding that it answers.
    pub code: Code,
    /// What else the user can do about that.
    pub help: String,
    /// What to say if the heir is yet to be created, and that does not happen.
    pub if_untracked: Option<String>,
}

/// Whether two states agree in their plain texts. A provider is not told a resource's address, so
/// this is all that tells one record's delete from another's.
pub(crate) fn are_alike(a: &Map, b: &Map) -> bool {
    a.iter().all(|(name, value)| {
        value.as_str().zip(b.get(name).and_then(|other| other.as_str())).is_none_or(|(a, b)| a == b)
    })
}

pub(crate) fn judge(
    plan: &Plan,
    hazards: Vec<Hazard<'_>>,
    allowed: &[Hazard<'_>],
    rules: &Rules<'_>,
) -> Deletes {
    let mut deletes = Deletes::default();
    let mut sure = Vec::new();
    let mut doubtful = Vec::new();
    for hazard in hazards.into_iter().filter(|hazard| !hazard.subject.is_deferred) {
        match (hazard.verdict(Footing::SeesPlan), hazard.concern) {
            (Some(Verdict::Skip), Concern::Delete { heir, .. }) => sure.push((hazard, heir)),
            (Some(Verdict::Skip | Verdict::Stop), _) => doubtful.push(hazard),
            // The proxy's own rules have been at work in this plan, and have had their say.
            (_, Concern::Unreadable | Concern::Other) => {}
            (_, Concern::Delete { .. } | Concern::Twin(_)) => {
                let Problem { code, message, help, .. } = hazard.finding;
                deletes.unguarded.push(Problem::warning(code, message).help(help));
            }
        }
    }

    let skipped: HashSet<_> = sure.iter().map(|(hazard, _)| hazard.subject.key()).collect();
    let running: Vec<_> = plan
        .operations
        .iter()
        .filter(|each| each.deletes && !each.is_deferred && !skipped.contains(&each.key()))
        .collect();
    let mut listed = HashSet::new();
    for (hazard, heir) in sure.iter().filter(|(hazard, _)| listed.insert(hazard.subject.key())) {
        let Some(before) = &hazard.subject.before else { continue };
        let is_twin = |other: &&&Operation| {
            other.type_name == hazard.subject.type_name
                && other.before.as_ref().is_some_and(|other| are_alike(&before.state, &other.state))
        };
        if let Some(twin) = running.iter().find(is_twin) {
            let cause = format!(
                "The proxy cannot tell that delete from the one of `{}`, which must run. ",
                twin.address
            );
            deletes.doubts.push(hazard.as_stop(&cause));
            continue;
        }
        // A replacement that creates first deletes only once it has its new object.
        let is_awaited = heir.creates && heir.key() != hazard.subject.key();
        deletes.kept.push(KeptObject {
            type_name: hazard.subject.type_name.clone(),
            provider: hazard.subject.provider.clone(),
            address: hazard.subject.address.clone(),
            state: before.state.clone(),
            heir: heir.address.clone(),
            inherited: inherited(&before.state, heir, rules),
            code: hazard.finding.code,
            help: hazard.as_stop("").help.unwrap_or_default(),
            if_untracked: is_awaited.then(|| way_back(plan, hazard.subject, heir, rules)),
        });
    }
    deletes.doubts.extend(
        doubtful
            .iter()
            .filter(|hazard| !skipped.contains(&hazard.subject.key()))
            .map(|hazard| hazard.as_stop("")),
    );
    for hazard in allowed
        .iter()
        .filter(|hazard| hazard.is_guarded && !skipped.contains(&hazard.subject.key()))
    {
        if matches!(hazard.concern, Concern::Delete { .. } | Concern::Unreadable) {
            deletes.allowed.insert(hazard.subject.address.clone());
        }
    }
    deletes
}

fn inherited(stored: &Map, heir: &Operation, rules: &Rules<'_>) -> Vec<String> {
    let (Some(table), Some(planned)) = (own_table(heir, rules.providers), &heir.after) else {
        return Vec::new();
    };
    let mut fields = heir.unwritten.clone();
    fields.retain(|name| {
        let is_setting = name != "id" && !table.identity_keys().contains(&name.as_str());
        is_setting
            && table.field(name).is_some_and(|field| field.presence() == Presence::Computed)
            && planned.get(name) == Some(&Value::Unknown)
            && stored.get(name).is_some_and(|value| !value.is_null() && !value.is_blank())
    });
    fields
}

fn way_back(plan: &Plan, doomed: &Operation, heir: &Operation, rules: &Rules<'_>) -> String {
    let has_secret_key = own_table(doomed, rules.providers).is_none_or(|table| {
        table.identity_keys().iter().chain(&["id"]).any(|key| is_secret_path(table, key))
    });
    let id = doomed.before.as_ref().and_then(|before| before.state.get("id")?.as_str());
    let (id, note) = match id
        .filter(|id| !has_secret_key && !plan.secrets.iter().any(|secret| id.contains(secret)))
    {
        Some(id) => (
            in_shell(id),
            "That is its stored `id`. The provider's manual says if an import takes another form.",
        ),
        None => (
            "ID".to_owned(),
            "The provider's manual says what ID is. It is not shown here, since it may be a secret.",
        ),
    };
    let command = format!("{} import {} {id}", plan.program, in_shell(&heir.address));
    format!("apply again, and the create takes it over. Or import it:\n{command}\n{note}")
}
