//! What becomes of each delete that no move has taken out of a plan.

use std::collections::{BTreeSet, HashMap, HashSet};

use schema_engine::plan::{Operation, Plan};
use schema_runtime::deletes::{Footing, Verdict};
use schema_runtime::secrecy::is_secret_path;
use schema_runtime::table::Takeover;
use schema_runtime::{Code, Map, Problem, Sameness};

use crate::clean::Surroundings;
use crate::hazard::{Concern, Hazard};
use crate::place::Places;
use crate::rules::{Caution, Rules};
use crate::shell::in_shell;
use crate::tables::{has_identity, holds_object, own_table};

/// The verdict on a plan's deletes.
#[derive(Default)]
pub struct Deletes {
    /// The deletes that must be skipped.
    pub kept: Vec<KeptObject>,
    /// The findings that the user must settle first.
    pub stops: Vec<Problem>,
    /// The findings that stop nothing.
    pub warnings: Vec<Problem>,
    /// The addresses whose delete runs only since its finding is allowed.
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
    /// What Pulumi knows its object by. One URN may have several records.
    pub id: Option<String>,
    /// What that record holds.
    pub state: Map,
    /// The record that has the object afterwards.
    pub heir: String,
    /// The code of the finding that it answers.
    pub code: Code,
    /// What else the user can do about that.
    pub help: String,
    /// What to say if the heir is yet to be created, and that does not happen.
    pub if_untracked: Option<String>,
}

pub(crate) fn judge(
    plan: &Plan,
    hazards: &[Hazard<'_>],
    allowed: &[Hazard<'_>],
    rules: &Rules<'_>,
    caution: Caution,
) -> Deletes {
    let mut deletes = Deletes::default();
    let mut skips = Vec::new();
    let mut skipped = HashSet::new();
    for hazard in hazards {
        if let (Verdict::Skip, Concern::Delete { heir, .. }) =
            (hazard.verdict(Footing::SeesPlan), hazard.concern)
            && skipped.insert(hazard.subject.key())
        {
            skips.push((hazard, heir));
        }
    }
    let surroundings = Surroundings::new(plan, rules.providers, &skipped);
    for (hazard, heir) in skips {
        match surroundings.obstacle(hazard.subject, heir) {
            Some(obstacle) => {
                let cause = format!("The delete cannot be skipped, since {obstacle}.\n");
                deletes.stops.push(hazard.as_stop(&cause));
            }
            None => deletes.kept.extend(kept_object(plan, hazard, heir, rules)),
        }
    }

    for hazard in hazards.iter().filter(|hazard| !skipped.contains(&hazard.subject.key())) {
        let Problem { code, message, help, .. } = &hazard.finding;
        let warning = || Problem::warning(*code, message).help(help.clone());
        match (hazard.verdict(Footing::SeesPlan), code) {
            (Verdict::Skip | Verdict::Stop, _) => deletes.stops.push(hazard.as_stop("")),
            // The proxy's own rules have been at work in this plan, and have had their say.
            (_, Code::Refused | Code::Skipped) => {}
            (_, Code::NameStaysReserved) => deletes.warnings.push(warning()),
            _ if caution == Caution::Strict => deletes.stops.push(hazard.as_stop("")),
            _ => deletes.warnings.push(warning()),
        }
    }
    if caution == Caution::Strict {
        let untold = untold(plan, hazards, allowed, rules);
        let unexpected = untold.iter().filter(|hazard| !hazard.is_allowed(rules.allowed));
        deletes.stops.extend(unexpected.map(|hazard| hazard.as_stop("")));
    }
    for hazard in allowed.iter().filter(|hazard| !skipped.contains(&hazard.subject.key())) {
        if hazard.verdict(Footing::SeesPlan) != Verdict::Run {
            deletes.allowed.insert(hazard.subject.address.clone());
        }
    }
    deletes
}

/// The removals that stand beside a new resource of their type, which no rule tells from them.
fn untold<'p>(
    plan: &'p Plan,
    hazards: &[Hazard<'_>],
    allowed: &[Hazard<'_>],
    rules: &Rules<'_>,
) -> Vec<Hazard<'p>> {
    let mut paired = HashSet::new();
    for hazard in hazards.iter().chain(allowed) {
        let pair = hazard.handover().map(|(heir, _)| [hazard.subject.key(), heir.key()]);
        paired.extend(pair.into_iter().flatten());
    }
    let mut creates: HashMap<&str, Vec<&Operation>> = HashMap::new();
    let mut removals = Vec::new();
    for operation in plan.operations.iter().filter(|each| !paired.contains(&each.key())) {
        if has_identity(operation, rules.providers) || !holds_object(operation, rules.providers) {
            continue;
        } else if operation.is_new() {
            creates.entry(&operation.type_name).or_default().push(operation);
        } else if operation.is_removal() {
            removals.push(operation);
        }
    }
    let places = Places::new(plan, rules.providers);
    let mut found = Vec::new();
    for doomed in removals {
        let table = own_table(doomed, rules.providers);
        let is_near = |heir: &&&Operation| {
            places.compare(table, doomed, heir).sameness != Sameness::Different
        };
        let mut candidates = creates.get(doomed.type_name.as_str()).into_iter().flatten();
        let Some(heir) = candidates.find(is_near) else { continue };
        let message = format!(
            "`{}` is deleted beside the create of `{}`, and no `identity` rule tells them apart",
            doomed.address, heir.address
        );
        let finding = Problem::warning(Code::IdentityUnknown, message);
        found.push(Hazard::new(finding, doomed, Concern::Delete { heir, is_sure: false }));
    }
    found
}

fn kept_object(
    plan: &Plan,
    hazard: &Hazard<'_>,
    heir: &Operation,
    rules: &Rules<'_>,
) -> Option<KeptObject> {
    let doomed = hazard.subject;
    // A replacement that creates first deletes only once it has its new object.
    let is_awaited = heir.creates && heir.key() != doomed.key();
    Some(KeptObject {
        type_name: doomed.type_name.clone(),
        provider: doomed.provider.clone(),
        address: doomed.address.clone(),
        id: doomed.id.clone(),
        state: doomed.before.as_ref()?.state.clone(),
        heir: heir.address.clone(),
        code: hazard.finding.code,
        help: hazard.as_stop("").help.unwrap_or_default(),
        if_untracked: is_awaited.then(|| way_back(plan, doomed, heir, rules)),
    })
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
    let table = own_table(heir, rules.providers);
    if table.is_some_and(|table| table.takeover() == Takeover::Always) {
        format!("apply again, and the create takes it over. Or import it:\n{command}\n{note}")
    } else {
        format!("import it, since the service may refuse a create:\n{command}\n{note}")
    }
}
