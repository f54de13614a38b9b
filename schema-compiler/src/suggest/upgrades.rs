//! Upgrade steps from the difference between two releases.

use std::collections::{BTreeSet, HashMap};

use heck::ToSnakeCase;
use schema_overlay::model::{Attribute, BlockId, Shape};
use schema_overlay::resolved::{Drift, Resolved, Unhandled};
use schema_overlay::spelling;
use schema_runtime::Resource;

use super::{Basis, Suggestion, is_nameable};

/// By resource. A difference that several releases have gets one step, from the newest of them.
pub(super) fn from_drift<'a>(resolved: &Resolved<'a>) -> HashMap<&'a str, Vec<Suggestion<'a>>> {
    let mut all: HashMap<_, Vec<Suggestion<'a>>> = HashMap::new();
    for Unhandled { resource, from, path, drift, is_versioned } in
        resolved.resources.iter().flat_map(|each| &each.unhandled)
    {
        // Within the current release, state differs only where it is that of a previous type.
        let is_own_type = resolved.folder.releases[*from].resources.contains_key(*resource)
            && **from != resolved.folder.header.release.value;
        let root = resolved.folder.root_of(resource);
        if !is_own_type
            || !path.split('.').all(is_nameable)
            || resolved.folder.blocks.field_at(root, path).is_none()
        {
            continue;
        }
        let (step, reason, basis) = match drift {
            Drift::Retyped { old, new, is_convertible: true } => {
                let caveat = if *is_versioned {
                    " Upstream raised its schema version, so it may convert this itself."
                } else {
                    ""
                };
                let basis = if *old == Shape::String && new.is_sequence() {
                    Basis::Hazard("that no stored text holds several items, since `\"a,b\"` becomes `[\"a,b\"]`".into())
                } else if old.is_sequence() && !new.is_sequence() {
                    Basis::Guess("that no stored list has more than one item, since the step refuses such a one".into())
                } else {
                    Basis::Fact
                };
                (
                    vec![("convert", spelling::string(path))],
                    format!("it was {old} in {from}, and is {new} now.{caveat}"),
                    basis,
                )
            }
            Drift::Unfilled { default: Some(json) } => {
                let step = vec![("fill", spelling::string(path)), ("value", spelling::json(json))];
                let reason = format!("it is new since {from}, has a default and replaces.");
                (step, reason, Basis::of_fill(from))
            }
            _ => continue,
        };
        let own = all.entry(*resource).or_default();
        own.retain(|earlier| earlier.path.as_ref() != Some(path));
        own.push(Suggestion {
            r#type: resource,
            path: Some(path.clone()),
            rule: "upgrades",
            toml: spelling::table(step),
            reason,
            basis,
            from: Some(from),
        });
    }
    all
}

/// The words of a name in any order, with `enable` and `enabled` as one.
fn words(name: &str) -> BTreeSet<String> {
    name.to_snake_case()
        .split('_')
        .map(|word| if word == "enabled" { "enable" } else { word }.to_owned())
        .collect()
}

/// A field that went while one of the same type and words came, since the release before this one.
pub(super) fn renames<'a>(resolved: &Resolved<'a>, table: &Resource<'a>) -> Vec<Suggestion<'a>> {
    let folder = resolved.folder;
    let name = table.name();
    let Some((from, old)) = folder
        .older()
        .rev()
        .find_map(|(version, release)| Some((version, release.resources.get(name)?.block)))
    else {
        return Vec::new();
    };
    let new = folder.root_of(name);
    let only_in = |own: BlockId, other: BlockId| -> Vec<&Attribute> {
        folder
            .blocks
            .fields(own)
            .iter()
            .filter(|field| {
                is_nameable(&field.name) && folder.blocks.field(other, &field.name).is_none()
            })
            .collect()
    };
    let steps = || table.all_upgrades().iter().flat_map(|upgrade| upgrade.steps());
    let come = only_in(new, old);
    let rename = |gone: &Attribute| {
        let successor = come
            .iter()
            .find(|field| field.shape == gone.shape && words(&field.name) == words(&gone.name))?;
        let is_handled = steps().any(|step| step.path() == Some(&gone.name));
        (!is_handled).then(|| Suggestion {
            r#type: name,
            path: Some(gone.name.clone()),
            rule: "upgrades",
            toml: spelling::table([
                ("rename", spelling::string(&gone.name)),
                ("to", spelling::string(&successor.name)),
            ]),
            reason: format!(
                "one went after {from} and the other came, with the same type and words."
            ),
            basis: Basis::Guess(
                "in the release notes that it is one field, with the same meaning".into(),
            ),
            from: Some(from),
        })
    };
    only_in(old, new).into_iter().filter_map(rename).collect()
}
