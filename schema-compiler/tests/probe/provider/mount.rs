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
    ];
    let texts = texts.iter().flat_map(|(name, presence)| attribute(2, name, STRING, presence));
    texts.chain(attribute(2, "pinned", r#""bool""#, OPTIONAL)).collect()
}

pub(crate) fn validate(config: &Value) -> Vec<u8> {
    let wrong = ENUMS
        .iter()
        .filter(|(name, values)| config[name].as_str().is_some_and(|own| !values.contains(&own)));
    wrong
        .flat_map(|(name, values)| {
            error(1, name, &format!("expected {name} to be one of {values:?}"))
        })
        .collect()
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
    let causes = [("route", planned["pinned"] == true), ("grade", planned["grade"] == "j")];
    let blamed = causes.into_iter().filter(|(name, holds)| *holds && prior[name] != planned[name]);
    [dynamic(1, &planned), blamed.flat_map(|(name, _)| field(2, path(name))).collect()].concat()
}
