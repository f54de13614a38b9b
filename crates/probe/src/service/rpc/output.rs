//! What a call returns: each member that a request has named is echoed, and the rest is made up.

use std::collections::BTreeMap;

use serde_json::{Map, Value as Json};

use super::models::{Kind, Member, Model, Operation, Shape};
use crate::service::{Exchange, Inventor, Source};

const MOST_LEVELS: usize = 5;
/// A reply with one of these would ask for another page, or report that something went wrong.
const LEFT_OUT: [&str; 10] = [
    "next",
    "marker",
    "truncated",
    "continuation",
    "pagination",
    "fail",
    "error",
    "unprocessed",
    "unsuccessful",
    "hasmore",
];
/// The states for which a client does not wait, the likeliest first.
const SETTLED: [&str; 14] = [
    "active",
    "available",
    "enabled",
    "ready",
    "running",
    "inservice",
    "created",
    "createcomplete",
    "complete",
    "completed",
    "succeeded",
    "success",
    "associated",
    "insync",
];

/// The values that requests have had, by their own names in lower case.
#[derive(Default)]
pub(in crate::service) struct Echoes(BTreeMap<String, String>);

impl Echoes {
    /// Of two members with one name, the shallower counts.
    pub(in crate::service) fn hear(&mut self, exchange: &Exchange) {
        let mut parts: Vec<_> = exchange.parameters.iter().collect();
        parts.sort_by_key(|(path, _)| std::cmp::Reverse(path.matches('.').count()));
        for (path, value) in parts {
            // A tag's `Key` and `Value` are nobody else's.
            if !path.to_lowercase().contains("tag") || path.matches('.').count() < 2 {
                self.0.insert(last_name(path).to_lowercase(), value.clone());
            }
        }
    }

    /// The `Name` of a `Queue` is also its `QueueName`, and the one asked for in `QueueNames`.
    fn find(&self, owner: &str, member: &str) -> Option<&String> {
        let owner = owner.to_lowercase();
        let member = member.to_lowercase();
        let short = member.strip_prefix(&owner).unwrap_or(&member).to_owned();
        let spellings = [member.clone(), format!("{owner}{member}"), short, format!("{member}s")];
        spellings.iter().find_map(|name| self.0.get(name))
    }
}

/// The last step of a parameter's path that is no position in a list.
pub(super) fn last_name(path: &str) -> &str {
    let is_name = |step: &&str| step.parse::<u32>().is_err() && *step != "member";
    path.rsplit(['.', '?']).find(is_name).unwrap_or_default()
}

pub(super) struct Shaper<'s> {
    pub(super) model: &'s Model,
    pub(super) echoes: &'s Echoes,
    pub(super) inventor: &'s mut Inventor,
    pub(super) source: Source,
    pub(super) region: &'s str,
}

impl Shaper<'_> {
    /// It has the members' names in the model, whatever they are on the wire.
    pub(super) fn output_of(&mut self, operation: &Operation) -> Json {
        let output = operation.output.as_ref().and_then(|output| self.value("", "", output, 0));
        output.unwrap_or_else(|| Map::new().into())
    }

    fn value(&mut self, owner: &str, name: &str, member: &Member, level: usize) -> Option<Json> {
        let shape = self.model.shape_of(Some(member))?;
        let echo = self.echoes.find(owner, name);
        match shape.kind {
            Kind::Structure | Kind::List if level > MOST_LEVELS => None,
            Kind::Structure => Some(self.structure(&member.shape, shape, level)),
            Kind::List => {
                let item = self.value(owner, name, shape.member.as_ref()?, level + 1)?;
                Some(vec![item].into())
            }
            Kind::String => Some(echo.cloned().unwrap_or_else(|| self.text(name, shape)).into()),
            Kind::Boolean => Some(echo.is_none_or(|flag| flag != "false").into()),
            Kind::Integer | Kind::Long => {
                let echoed = echo.and_then(|number| number.parse::<i64>().ok());
                Some(
                    echoed
                        .unwrap_or_else(|| self.inventor.nth_number(self.source, 0).into())
                        .into(),
                )
            }
            Kind::Other => None,
        }
    }

    fn structure(&mut self, own_name: &str, shape: &Shape, level: usize) -> Json {
        let mut members = Map::new();
        for (name, member) in &shape.members {
            let lower = name.to_lowercase();
            if LEFT_OUT.iter().any(|sign| lower.contains(sign)) {
                continue;
            }
            if let Some(value) = self.value(own_name, name, member, level + 1) {
                members.insert(name.clone(), value);
            }
            if shape.union && !members.is_empty() {
                break;
            }
        }
        members.into()
    }

    fn text(&self, name: &str, shape: &Shape) -> String {
        let plain = |value: &String| value.replace(['_', '-'], "").to_lowercase();
        let settled = SETTLED
            .iter()
            .find_map(|state| shape.values.iter().find(|value| plain(value) == *state));
        let listed = settled.or(shape.values.first()).cloned();
        listed.unwrap_or_else(|| self.inventor.value_of(name, self.region, self.source))
    }
}
