//! A small provider of protocol 6, which keeps nothing and replaces a box for any change but one of
//! `size` or `note`.

use serde_json::{Value, json};
use tonic::Status;

use super::fake::Answer;
use super::wire::{UNKNOWN, dynamic, field, last, number, value};

pub(crate) const PLAN: &str = "PlanResourceChange";
pub(crate) const APPLY: &str = "ApplyResourceChange";
pub(crate) const UPGRADE: &str = "UpgradeResourceState";
pub(crate) const VALIDATE: &str = "ValidateResourceConfig";
pub(crate) const SCHEMA: &str = "GetProviderSchema";

pub(crate) const REQUIRED: u32 = 4;
pub(crate) const OPTIONAL: u32 = 5;
pub(crate) const COMPUTED: u32 = 6;
const REPLACING: [&str; 6] = ["colour", "key", "name", "parts", "prefix", "spares"];

pub(crate) fn attribute(name: &str, ty: &str, presence: u32) -> Vec<u8> {
    [field(1, name), field(2, format!("\"{ty}\"")), number(presence, 1)].concat()
}

fn nested(name: &str, nesting: u64) -> Vec<u8> {
    let members = [attribute("count", "number", OPTIONAL), attribute("label", "string", OPTIONAL)];
    let object = [field(1, &members[0]), field(1, &members[1]), number(3, nesting)].concat();
    [field(1, name), field(10, object), number(OPTIONAL, 1)].concat()
}

pub(crate) fn attributes() -> Vec<Vec<u8>> {
    let mut all = ["colour", "key", "name", "note", "prefix"]
        .map(|name| attribute(name, "string", OPTIONAL))
        .to_vec();
    all.extend([attribute("id", "string", COMPUTED), attribute("size", "number", OPTIONAL)]);
    all.extend([nested("parts", 2), nested("spares", 3)]);
    all
}

pub(crate) fn block(attributes: &[Vec<u8>]) -> Vec<u8> {
    attributes.iter().flat_map(|attribute| field(2, attribute)).collect()
}

pub(crate) fn schema(block: &[u8]) -> Vec<u8> {
    let resource = [number(1, 1), field(2, block)].concat();
    [field(1, field(2, [])), field(2, [field(1, "toy_box"), field(2, resource)].concat())].concat()
}

/// A whole box, in which all else is null.
pub(crate) fn a_box(members: Value) -> Value {
    let names = REPLACING.iter().chain(&["id", "note", "size"]);
    names.map(|name| (*name, members[name].clone())).collect()
}

pub(crate) fn error(tag: u32, summary: &str) -> Vec<u8> {
    field(tag, [number(1, 1), field(2, summary)].concat())
}

/// The answer to `request` that plans this state.
pub(crate) fn planning(request: &[u8], mut planned: Value) -> Vec<u8> {
    let prior = value(request, 2);
    if prior.is_null() {
        planned["id"] = UNKNOWN.into();
    }
    let changed = REPLACING
        .iter()
        .filter(|name| !prior.is_null() && !planned.is_null() && prior[name] != planned[name]);
    dynamic(1, &planned)
        .into_iter()
        .chain(changed.flat_map(|name| field(2, field(1, field(1, name)))))
        .collect()
}

pub(crate) fn answer(method: &str, request: &[u8]) -> Answer {
    Ok(match method {
        SCHEMA => schema(&block(&attributes())),
        "ValidateProviderConfig" | "ConfigureProvider" | "StopProvider" => Vec::new(),
        VALIDATE => {
            let config = value(request, 2);
            if config["name"].is_null() == config["prefix"].is_null() {
                error(1, "Give a name or a prefix")
            } else {
                Vec::new()
            }
        }
        UPGRADE => dynamic(1, &a_box(serde_json::from_slice(&last(&last(request, 3), 1)).unwrap())),
        "ReadResource" => dynamic(1, &value(request, 2)),
        PLAN => planning(request, value(request, 3)),
        APPLY => {
            let mut state = value(request, 3);
            if state["id"] == UNKNOWN {
                state["id"] = json!(format!("box/{}", state["name"].as_str().unwrap_or_default()));
            }
            dynamic(1, &state)
        }
        _ => return Err(Status::unimplemented(method)),
    })
}
