//! Rules for the differences that a plan shows right after an apply, when the user has changed
//! nothing.

mod cures;
mod places;

use std::collections::BTreeMap;

use cures::{Cure, Subject};
use places::Sighting;
use schema_engine::plan::Plan;
use schema_overlay::resolved::{Resolved, ResolvedResource};
use schema_overlay::source::Layer;
use schema_overlay::spelling::{self, Speller};
use schema_runtime::secrecy::is_secret_path;
use schema_runtime::{Resource, Value};
use serde::Serialize;

use super::{Basis, Suggestion, is_nameable};

const LONGEST_QUOTE: usize = 80;
const UNEDITED: &str = "that this difference is the service's doing, and no edit of anyone's";

/// A difference for which there is no draft.
#[derive(Serialize)]
pub(crate) struct Unexplained {
    pub(crate) address: String,
    pub(crate) path: Option<String>,
    pub(crate) reason: &'static str,
}

/// For each of the `providers` its suggestions, and what none of them covers.
pub(crate) fn from_plan<'a>(
    plan: &Plan,
    providers: &[Resolved<'a>],
) -> (Vec<Vec<Suggestion<'a>>>, Vec<Unexplained>) {
    let tables: Vec<_> = providers.iter().map(|resolved| resolved.table).collect();
    let (differences, uncompared) = schema_judge::differences(plan, &tables);
    let mut unexplained = Vec::new();
    for operation in uncompared {
        let reason = "no table can compare it. `import` or `probe` its provider first";
        unexplained.push(Unexplained { address: operation.address.clone(), path: None, reason });
    }
    let mut by_field: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for difference in &differences {
        for sighting in places::of(difference) {
            let key = (difference.table.name(), sighting.path.clone());
            by_field.entry(key).or_default().push(sighting);
        }
    }

    let mut drafts: Vec<Vec<_>> = providers.iter().map(|_| Vec::new()).collect();
    for ((type_name, path), sightings) in &by_field {
        for (resolved, own) in providers.iter().zip(&mut drafts) {
            let Some(resource) = resolved.resource(type_name) else { continue };
            match draft(resource, sightings, &plan.secrets) {
                Some(drafted) => own.push(drafted),
                None => unexplained.extend(sightings.iter().map(|sighting| Unexplained {
                    address: sighting.difference.operation.address.clone(),
                    path: Some(path.clone()),
                    reason: "no narrow rule explains it, so it may be a real change",
                })),
            }
        }
    }
    unexplained.dedup_by(|a, b| a.address == b.address && a.path == b.path);
    (drafts.into_iter().map(suggestions).collect(), unexplained)
}

/// The rule for one field.
struct Draft<'a> {
    table: Resource<'a>,
    path: String,
    cure: Cure,
    reason: String,
}

/// The `drafts` are in the order of their types.
fn suggestions(drafts: Vec<Draft<'_>>) -> Vec<Suggestion<'_>> {
    let mut all = Vec::new();
    for of_type in drafts.chunk_by(|a, b| a.table.name() == b.table.name()) {
        let (changes, others): (Vec<_>, Vec<_>) =
            of_type.iter().partition(|each| each.cure.rule == cures::IGNORE_CHANGE);
        for Draft { table, path, cure, reason } in others {
            let basis = if cure.is_risky { Basis::Hazard } else { Basis::Evidence };
            let basis = basis(UNEDITED.into());
            all.push(Suggestion::on_field(table, path, cure.rule, &cure.value, reason, basis));
        }
        all.extend(one_ignore_change(&changes));
    }
    all
}

/// A section has one `ignore_change`, which lists all its changes.
fn one_ignore_change<'a>(changes: &[&Draft<'a>]) -> Option<Suggestion<'a>> {
    let first = changes.first()?;
    let values = spelling::array(changes.iter().map(|each| each.cure.value.clone()));
    let reasons: Vec<_> = changes.iter().map(|each| each.reason.as_str()).collect();
    Some(Suggestion {
        r#type: first.table.name(),
        path: (changes.len() == 1).then(|| first.path.clone()),
        rule: cures::IGNORE_CHANGE,
        toml: format!("{} = {values}", cures::IGNORE_CHANGE),
        reason: reasons.join(" "),
        basis: Basis::Evidence(UNEDITED.into()),
        from: None,
    })
}

fn draft<'a>(
    resource: &ResolvedResource<'a>,
    sightings: &[Sighting<'_, '_>],
    secrets: &[String],
) -> Option<Draft<'a>> {
    let Sighting { path, field, .. } = sightings.first()?;
    if !path.split('.').all(is_nameable) {
        return None;
    }
    let is_secret = is_secret_path(&resource.table, path)
        || sightings
            .iter()
            .flat_map(|each| [each.stored, each.wanted])
            .any(|side| shows(side, secrets));
    let mut cure = cures::narrowest(&Subject { path, field, sightings, is_secret })?;
    let mut reason = describe(&sightings[0], is_secret);
    if let Some(fact) = resource.facts_on(path).iter().find(|fact| fact.key == cure.rule) {
        // The winner's kinds replace the loser's.
        if cure.rule == cures::INSENSITIVE && !field.kinds().is_empty() {
            let stated = (fact.stated.value)(Speller::of(&resource.table), path);
            cure.value = joined(&stated, &cure.value);
        }
        let origin = fact.stated.origin.as_ref().filter(|origin| origin.wildcard.is_none());
        if let Some(span) =
            origin.map(|origin| &origin.span).filter(|span| span.source.layer != Layer::Probed)
            && span.source.path.exists()
            && cure.rule != cures::IGNORE_CHANGE
        {
            let file = span.source.path.display();
            reason += &format!(" Put this in place of the rule at {file}:{}.", span.line());
            // Beside that rule, it would be ambiguous.
            cure.is_risky = true;
        }
    }
    Some(Draft { table: resource.table, path: path.clone(), cure, reason })
}

/// Whether some part of `value` is marked secret, or quotes a text that is.
fn shows(value: &Value, secrets: &[String]) -> bool {
    value.holds(|part| {
        let text = part.as_str().map_or_else(|| part.to_json(), str::to_owned);
        part.is_secret() || secrets.iter().any(|secret| text.contains(secret))
    })
}

fn describe(sighting: &Sighting<'_, '_>, is_secret: bool) -> String {
    let address = &sighting.difference.operation.address;
    let path = &sighting.path;
    let [stored, wanted] = [sighting.stored, sighting.wanted]
        .map(|side| if side.is_null() { "unset".to_owned() } else { spelling::value(side) });
    if is_secret || stored.len().max(wanted.len()) > LONGEST_QUOTE {
        format!("`{path}` of `{address}` is stored otherwise than it is written.")
    } else {
        format!("`{path}` of `{address}` is written {wanted}, and stored {stored}.")
    }
}

/// Two values of `insensitive` as one.
fn joined(first: &str, second: &str) -> String {
    let items = |kinds: &str| {
        kinds.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(kinds).to_owned()
    };
    spelling::array([items(first), items(second)])
}
