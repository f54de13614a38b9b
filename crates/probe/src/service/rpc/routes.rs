//! Finds the call that a method and a path stand for.

use super::models::{Location, Model, Operation};
use crate::service::request::unescaped;
use crate::service::{Parts, Request};

/// The call whose route fits most closely, with the values in the path.
pub(super) fn find<'m>(
    model: &'m Model,
    request: &Request,
) -> Option<(&'m str, &'m Operation, Parts)> {
    let mut best = None;
    for (name, operation) in &model.operations {
        let route = &operation.http;
        let (path, query) = route.request_uri.split_once('?').unwrap_or((&route.request_uri, ""));
        let Some(labels) = labels(path, &request.path) else { continue };
        let mut demands: Vec<_> =
            query.split_terminator('&').map(|pair| has(request, pair)).collect();
        demands.extend(required_members(model, operation, request));
        if route.method != request.method.as_str() || demands.contains(&false) {
            continue;
        }
        let is_named = request.query.get("x-id") == Some(name);
        let closeness = (is_named, path.matches('/').count() - labels.len(), demands.len());
        if best.as_ref().is_none_or(|(closest, _)| closeness > *closest) {
            best = Some((closeness, (name.as_str(), operation, labels)));
        }
    }
    best.map(|(_, call)| call)
}

fn has(request: &Request, pair: &str) -> bool {
    match pair.split_once('=') {
        Some((name, value)) => request.query.get(name).is_some_and(|given| given == value),
        None => request.query.contains_key(pair),
    }
}

/// For each member that must be in the query or in a header, whether it is.
fn required_members(model: &Model, operation: &Operation, request: &Request) -> Vec<bool> {
    let mut found = Vec::new();
    let Some(input) = model.shape_of(operation.input.as_ref()) else { return found };
    for (name, member) in input.members.iter().filter(|(name, _)| input.required.contains(name)) {
        match member.location {
            Some(Location::Querystring) => found.push(has(request, member.wire_name(name))),
            Some(Location::Header) => found.push(request.header(member.wire_name(name)).is_some()),
            _ => {}
        }
    }
    found
}

/// The values for the `{Name}` and `{Name+}` in a route, if `path` fits it.
fn labels(route: &str, path: &str) -> Option<Parts> {
    let mut steps = path.trim_end_matches('/').split('/');
    let mut labels = Parts::new();
    for wanted in route.trim_end_matches('/').split('/') {
        let mut step = steps.next()?.to_owned();
        let Some(label) = wanted.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
            if wanted != step {
                return None;
            }
            continue;
        };
        if label.ends_with('+') {
            steps.by_ref().for_each(|more| step = format!("{step}/{more}"));
        }
        labels.insert(format!("path.{}", label.trim_end_matches('+')), unescaped(&step));
    }
    steps.next().is_none().then_some(labels)
}
