//! Resources that differ between the two releases, each in a way of its own.

use std::time::SystemTime;

use schema_runtime::table::Digest;
use serde_json::{Value, json};

use crate::acme::{COMPUTED, OPTIONAL, OUTPUT, REQUIRED, STRING, attribute, entry, error, path};
use crate::objects::send;
use crate::wire::{UNKNOWN, dynamic, field, last, number, text, value};

const TYPES: [&str; 9] = [
    "acme_image",
    "acme_node",
    "acme_plain",
    "acme_pool",
    "acme_queue",
    "acme_route",
    "acme_seal",
    "acme_tag",
    "acme_timer",
];

pub(crate) fn schemas(release: u8) -> Vec<u8> {
    let is_new = release == 2;
    let mut all = Vec::new();
    for name in TYPES {
        let own = match name {
            "acme_image" => vec![("format", STRING, COMPUTED)],
            "acme_node" => vec![("zone", STRING, COMPUTED)],
            "acme_pool" if is_new => vec![("mode", STRING, COMPUTED)],
            "acme_queue" => vec![("class", STRING, OPTIONAL)],
            "acme_seal" => {
                vec![("key", STRING, REQUIRED), ("note", STRING, OPTIONAL), ("wax", STRING, OUTPUT)]
            }
            "acme_tag" if is_new => vec![("policy", STRING, COMPUTED)],
            "acme_timer" => vec![("period", if is_new { STRING } else { r#""number""# }, REQUIRED)],
            _ => Vec::new(),
        };
        let common = [("id", STRING, OUTPUT), ("name", STRING, REQUIRED)];
        let members = common.into_iter().chain(own);
        let members = members.flat_map(|(name, ty, presence)| attribute(2, name, ty, presence));
        let version = number(1, u64::from(is_new && name == "acme_plain"));
        all.extend(entry(2, name, [version, field(2, Vec::from_iter(members))].concat()));
    }
    all
}

pub(crate) fn answer(release: u8, method: &str, request: &[u8]) -> Option<Vec<u8>> {
    let name = TYPES.into_iter().find(|name| *name == text(request, 1))?;
    let is_new = release == 2;
    Some(match method {
        "ValidateResourceTypeConfig" | "ValidateResourceConfig" => {
            let classes = &["fifo", "plain", "legacy"][..if is_new { 2 } else { 3 }];
            match value(request, 2)["class"].as_str() {
                Some(class) if !classes.contains(&class) => {
                    error(1, "class", &format!("expected class to be one of {classes:?}"))
                }
                _ => Vec::new(),
            }
        }
        "UpgradeResourceState" => upgrade(name, &last(&last(request, 3), 1)),
        "PlanResourceChange" => {
            plan(name, is_new, &value(request, 2), value(request, 3), &value(request, 4))
        }
        "ApplyResourceChange" => dynamic(1, &apply(name, is_new, value(request, 3))),
        "ReadResource" => read(name, is_new, &value(request, 2)),
        _ => return None,
    })
}

fn upgrade(name: &str, stored: &[u8]) -> Vec<u8> {
    let mut state: Value = serde_json::from_slice(stored).unwrap();
    match name {
        "acme_timer" if state["period"].is_number() => return error(2, "period", "it is no text"),
        "acme_pool" => state["mode"] = state["mode"].take(),
        "acme_tag" => state["policy"] = state["policy"].take(),
        _ => {}
    }
    dynamic(1, &state)
}

fn plan(name: &str, is_new: bool, prior: &Value, mut planned: Value, config: &Value) -> Vec<u8> {
    let mut default = |field: &str, text: &str| {
        planned[field] = config[field].as_str().unwrap_or(text).into();
    };
    match name {
        "acme_image" => default("format", if is_new { "packed" } else { "raw" }),
        "acme_node" if is_new => default("zone", "north"),
        "acme_node" => default("zone", prior["zone"].as_str().unwrap_or(UNKNOWN)),
        "acme_pool" if is_new => default("mode", "shared"),
        "acme_tag" if is_new => default("policy", "keep"),
        "acme_seal" if !is_new => {
            default("note", "");
            planned["key"] = Digest::Sha1.of(config["key"].as_str().unwrap().trim()).into();
        }
        _ => {}
    }
    if prior.is_null() {
        planned["id"] = UNKNOWN.into();
        if name == "acme_seal" {
            planned["wax"] = UNKNOWN.into();
        }
    }
    let fixed = ["name", "format", "zone", "mode", "key", "note"].into_iter();
    let changed = fixed.filter(|field| !prior.is_null() && prior[field] != planned[field]);
    let blamed = changed.flat_map(|name| field(2, path(name))).collect();
    [dynamic(1, &planned), blamed, number(5, u64::from(!is_new))].concat()
}

fn apply(name: &str, is_new: bool, mut planned: Value) -> Value {
    let Some(own) = planned["name"].as_str().map(String::from) else { return planned };
    planned["id"] = own.clone().into();
    match name {
        "acme_node" if planned["zone"] == UNKNOWN => planned["zone"] = "chosen".into(),
        "acme_route" => {
            let place = format!("/routes/{own}");
            _ = send("PUT", &place, &json!({}));
            planned["id"] = if is_new { place } else { own }.into();
        }
        "acme_seal" => {
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos();
            planned["wax"] = format!("secret-{now}").into();
        }
        _ => {}
    }
    planned
}

fn read(name: &str, is_new: bool, prior: &Value) -> Vec<u8> {
    let id = prior["id"].as_str().unwrap();
    let outcome = match name {
        "acme_route" if !is_new => send("GET", &format!("/routes/{id}"), &Value::Null),
        "acme_route" if id.starts_with("/routes/") => send("GET", id, &Value::Null),
        "acme_route" => Err("the ID has no `routes`".to_owned()),
        _ => Ok(Value::Null),
    };
    let complaint = outcome.err().map(|words| error(2, "", &words));
    [dynamic(1, prior), complaint.unwrap_or_default()].concat()
}
