//! A resource on which a first look is wrong in each field.

use serde_json::Value;

use crate::acme::{COMPUTED, OPTIONAL, REQUIRED, STRING, attribute, error, path};
use crate::wire::{dynamic, field};

const ENUMS: [(&str, &[&str]); 3] = [
    ("scheme", &["ftp", "gopher", "https"]),
    ("sight", &["hidden", "private", "public"]),
    ("grade", &["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"]),
];

pub(crate) fn attributes() -> Vec<u8> {
    let texts = [
        ("scheme", REQUIRED),
        ("title", REQUIRED),
        ("port", COMPUTED),
        ("initial", COMPUTED),
        ("route", OPTIONAL),
        ("sight", OPTIONAL),
        ("grade", OPTIONAL),
        ("parent", OPTIONAL),
        ("parent_read", OPTIONAL),
        ("shouted", OPTIONAL),
        ("document", OPTIONAL),
        ("folded_unless_pinned", OPTIONAL),
        ("folded_one_way", OPTIONAL),
        ("continued", OPTIONAL),
        ("name", OPTIONAL),
        ("mount_id", OPTIONAL),
        ("mount_name", OPTIONAL),
    ];
    let texts = texts.iter().flat_map(|(name, presence)| attribute(2, name, STRING, presence));
    texts.chain(attribute(2, "pinned", r#""bool""#, OPTIONAL)).collect()
}

pub(crate) fn validate(config: &Value) -> Vec<u8> {
    let wrong = ENUMS
        .iter()
        .filter(|(name, values)| config[name].as_str().is_some_and(|own| !values.contains(&own)));
    let mut errors: Vec<u8> = wrong
        .flat_map(|(name, values)| {
            error(1, name, &format!("expected {name} to be one of {values:?}"))
        })
        .collect();
    let is_mount = config.get("scheme").is_some();
    for (name, is_valid) in NAMES {
        if is_mount && config[name].as_str().is_some_and(|text| !is_valid(text)) {
            errors.extend(error(1, name, "no name"));
        }
    }
    errors
}

type Validator = fn(&str) -> bool;

const NAMES: [(&str, Validator); 3] = [
    ("name", is_label),
    ("mount_id", |text| text.starts_with('/')),
    // No limit that the probe knows says this.
    ("mount_name", |text| !text.contains(['b', 'c', 'd'])),
];

fn is_label(text: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    };
    text.len() <= 20
        && text.starts_with(|first: char| first.is_ascii_lowercase())
        && !text.starts_with("acme-")
        && text.split('-').all(is_word)
}

/// Puts the stored value back where this provider takes the planned one for the same.
fn ignore_respellings(prior: &Value, planned: &mut Value) {
    if let Some(text) = planned["shouted"].as_str() {
        planned["shouted"] = text.to_uppercase().into();
    }
    let lower = |value: &Value| value.as_str().map(str::to_lowercase);
    let parsed = |value: &Value| serde_json::from_str::<Value>(value.as_str()?).ok();
    let continues = |whole: &Value, start: &Value| {
        whole["continued"]
            .as_str()
            .zip(start["continued"].as_str())
            .is_some_and(|(whole, start)| whole.starts_with(start))
    };
    let is_same = [
        ("continued", continues(prior, planned) || continues(planned, prior)),
        (
            "document",
            parsed(&prior["document"]).is_some_and(|old| Some(old) == parsed(&planned["document"])),
        ),
        (
            "folded_unless_pinned",
            planned["pinned"] != true
                && lower(&prior["folded_unless_pinned"]) == lower(&planned["folded_unless_pinned"]),
        ),
        (
            "folded_one_way",
            prior["folded_one_way"].as_str() == lower(&planned["folded_one_way"]).as_deref(),
        ),
    ];
    for (name, _) in is_same.into_iter().filter(|(_, holds)| *holds) {
        planned[name] = prior[name].clone();
    }
}

pub(crate) fn plan(prior: &Value, mut planned: Value, config: &Value) -> Vec<u8> {
    let port = if config["scheme"] == "https" { "443" } else { "21" };
    planned["port"] = config["port"].as_str().unwrap_or(port).into();
    planned["initial"] =
        config["initial"].as_str().or(config["title"].as_str().map(|title| &title[..1])).into();
    if !prior.is_null() && prior["sight"] != "hidden" && planned["sight"] == "hidden" {
        return error(4, "sight", "only some can be hidden");
    }
    if !prior.is_null()
        && planned["parent"].is_string()
        && planned["parent"] == planned["parent_read"]
    {
        planned["parent"] = prior["parent"].clone();
    }
    ignore_respellings(prior, &mut planned);
    let causes = [("route", planned["pinned"] == true), ("grade", planned["grade"] == "j")];
    let blamed = causes.into_iter().filter(|(name, holds)| *holds && prior[name] != planned[name]);
    [dynamic(1, &planned), blamed.flat_map(|(name, _)| field(2, path(name))).collect()].concat()
}
