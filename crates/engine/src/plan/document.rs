//! Tells which engine a plan is from, and has what their readers share.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use schema_runtime::document::Format;
use schema_runtime::{Code, Problem, Value};
use serde_json::value::RawValue;

use super::{Plan, SavedPlan, pulumi, terraform};
use crate::json::{deserialize, top_level};
use crate::pulumi::bridge::Mapping;
use crate::{Engine, ReadError, Version};

const HOW_TO_GET_ONE: &str = "give what `tofu show -json PLAN_FILE` or `pulumi preview --json` prints";

/// What it takes for two provider configurations to count as alike.
#[derive(Clone, Copy, PartialEq)]
pub enum Proof {
    /// The plan's JSON, which shows no `dynamic` block and no text around a variable.
    Likely,
    /// The source of the two configurations.
    Sure,
}

/// A plan as an engine has written it.
pub struct Source<'s> {
    /// What the engine prints as JSON.
    pub json: &'s str,
    pub saved: Option<&'s SavedPlan>,
    pub proof: Proof,
    /// The mappings by which Pulumi's types reach tables in Terraform's names.
    pub mappings: &'s [Arc<Mapping>],
    /// Says whether some table has a type.
    pub has_table: &'s dyn Fn(&str) -> bool,
}

/// What a plan is about, by which the tables for it are chosen.
#[derive(Default)]
pub struct Mentions {
    /// The resource types, in the engine's own names.
    pub types: BTreeSet<String>,
    /// Each Pulumi package, with the versions that the plan names, the likeliest first.
    pub packages: BTreeMap<String, Vec<String>>,
}

pub fn read(source: &Source<'_>) -> Result<Plan, ReadError> {
    match engine_of(source.json)? {
        Engine::Terraform => terraform::read(source),
        Engine::Pulumi => pulumi::read(source),
    }
}

/// Reads a plan for what it is about. A text that is no plan is about nothing.
pub fn mentions(json: &str) -> Mentions {
    let found = match engine_of(json) {
        Ok(Engine::Terraform) => terraform::mentions(json),
        Ok(Engine::Pulumi) => pulumi::mentions(json),
        Err(error) => Err(error),
    };
    found.unwrap_or_default()
}

fn engine_of(text: &str) -> Result<Engine, ReadError> {
    let wrong = |what: &str| ReadError::WrongFile {
        message: format!("it is {what}, not a plan in JSON"),
        help: HOW_TO_GET_ONE,
    };
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    let opening = &first_line[..first_line.floor_char_boundary(40)];
    if opening.starts_with('{') && ["\"@level\"", "\"sequence\""].iter().any(|word| opening.contains(word)) {
        return Err(wrong("the log of a run, with one JSON object a line"));
    }
    let members = top_level(text, ReadError::InvalidPlan, wrong)?;
    let has = |name: &str| members.contains_key(name);
    match Format::of(has, members.get("resources").is_some_and(|resources| resources.get().starts_with('{'))) {
        Format::TerraformPlan => {
            refuse_newer_format(members.get("format_version").copied()).map(|()| Engine::Terraform)
        }
        Format::PulumiPreview => Ok(Engine::Pulumi),
        other => Err(wrong(other.noun())),
    }
}

/// A later major version of the plan's format may give any member another meaning.
fn refuse_newer_format(version: Option<&RawValue>) -> Result<(), ReadError> {
    let Some(version) = version else { return Ok(()) };
    let version: String = parse(version.get())?;
    if Version::parse(&version).is_ok_and(|known| known.is_at_least(&[0]) && !known.is_at_least(&[2])) {
        return Ok(());
    }
    Err(ReadError::NewerFormat(version))
}

pub(crate) fn parse<'t, T: serde::Deserialize<'t>>(text: &'t str) -> Result<T, ReadError> {
    // Serde's own words may quote a value, which may be a secret.
    deserialize(text).map_err(|(path, error)| {
        ReadError::InvalidPlan(format!("at `{path}`, line {}, it is not shaped like a plan", error.line()))
    })
}

/// The warning about a step that a plan lacks.
pub(super) fn gap(message: impl Into<String>) -> Problem {
    Problem::warning(Code::Skipped, message)
}

pub(crate) fn value(raw: Option<&RawValue>) -> Result<Value, ReadError> {
    raw.map_or(Ok(Value::Null), |raw| Value::from_json(raw.get()))
        .map_err(|error| ReadError::InvalidPlan(error.problems[0].message.clone()))
}
