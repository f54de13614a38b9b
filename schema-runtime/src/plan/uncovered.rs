//! Types that no table has: someone else's, or a slip of the hand.

use std::collections::HashMap;

use super::lineage::Lineage;
use super::request::Request;
use super::route::Group;
use crate::problem::{Code, Problem, Topic};
use crate::record::{Authorship, Desired, Stored};
use crate::table::Provider;
use crate::wording::{is_slip_for, sampled, suggestion};

/// An error if the type is likely a slip, and else a warning. `deleted` are the records that the
/// plan would delete.
pub(super) fn judge(
    type_name: &str,
    group: &Group<'_>,
    (providers, lineage): (&[&Provider<'_>], &Lineage<'_>),
    request: Request<'_>,
    deleted: &[&Stored],
) -> Problem {
    let desired: Vec<_> = group.desired.iter().map(|at| &request.desired[*at]).collect();
    let stored = group.stored.iter().map(|arrival| &request.stored[arrival.position].name);
    let mut names: Vec<_> = stored.chain(desired.iter().map(|each| &each.name)).collect();
    names.sort();
    names.dedup();
    let who = sampled(&names);

    // The desired resource may be the very object that its heir's record stands for.
    for heir in lineage.heirs(type_name).iter().filter(|_| !desired.is_empty()) {
        if deleted.iter().any(|record| record.type_name == heir.resource.name) {
            let message = format!("no table covers `{type_name}`, which {who} has");
            let help = format!(
                "write `{}`. The plan would delete a resource of that type",
                heir.resource.name
            );
            return Problem::error(Code::UnknownResource, message).help(help);
        }
    }
    // An engine stores only types that exist.
    let meant = if group.stored.is_empty() {
        likely_meant(type_name, &desired, providers, deleted)
    } else {
        None
    };
    match meant {
        Some(help) => {
            let message = format!("there is no resource type `{type_name}`, which {who} has");
            Problem::error(Code::UnknownResource, message).help(help)
        }
        None => {
            let message = format!("no table covers `{type_name}`, so the plan leaves out {who}");
            Problem::warning(Code::Skipped, message)
                .about(Topic::UncoveredType(type_name.to_owned()))
        }
    }
}

fn likely_meant(
    type_name: &str,
    desired: &[&Desired],
    providers: &[&Provider<'_>],
    deleted: &[&Stored],
) -> Option<String> {
    let is_typed_by_hand = desired.iter().any(|each| each.authorship == Authorship::Written);
    let (prefix, rest) = split_prefix(type_name);
    let by_name: HashMap<&str, &Desired> =
        desired.iter().map(|each| (each.name.as_str(), *each)).collect();
    for same_type in deleted.chunk_by(|a, b| a.type_name == b.type_name) {
        let other = &same_type[0].type_name;
        let is_slip = is_slip_for(type_name, other) || split_prefix(other).1 == rest;
        let mut is_meant = is_slip && is_typed_by_hand;
        for record in same_type {
            let Some(namesake) = by_name.get(record.name.as_str()) else { continue };
            is_meant |= is_slip || is_typed_by_hand && shares_a_value(namesake, record);
        }
        if is_meant {
            return Some(format!(
                "did you mean `{other}`? The plan would delete a resource of that type"
            ));
        }
    }
    let covered =
        providers.iter().flat_map(|provider| provider.resources()).map(|resource| resource.name);
    suggestion(type_name, covered.filter(|name| is_typed_by_hand && split_prefix(name).0 == prefix))
}

/// The provider's part of a type's name, and the rest.
fn split_prefix(type_name: &str) -> (&str, &str) {
    type_name.split_once([':', '_']).unwrap_or((type_name, type_name))
}

/// A logical name alone says little, since many resources are called `this`.
fn shares_a_value(desired: &Desired, record: &Stored) -> bool {
    let has_only_its_fields = desired.values.keys().all(|name| record.values.contains_key(name));
    has_only_its_fields
        && desired.values.iter().any(|(name, value)| record.values.get(name) == Some(value))
}
