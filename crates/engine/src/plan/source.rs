//! What the readers of both engines' plans share.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use schema_runtime::{Code, Map, Problem, Value};
use serde_json::value::RawValue;

use super::saved::SavedPlan;
use crate::ReadError;
use crate::json::deserialize;
use crate::pulumi::bridge::Mapping;

/// What it takes for two provider configurations to count as alike.
#[derive(Clone, Copy, PartialEq)]
pub enum Proof {
    /// The plan's JSON, which shows no `dynamic` block and no text around a variable.
    Likely,
    /// The source of the two configurations, or the settings that their providers have got.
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
    /// The settings that Pulumi's providers were seen to get, by each one's `URN::ID`.
    pub configured: &'s BTreeMap<String, Map>,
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

pub(crate) fn parse<'t, T: serde::Deserialize<'t>>(text: &'t str) -> Result<T, ReadError> {
    // Serde's own words may quote a value, which may be a secret.
    deserialize(text).map_err(|(path, error)| {
        ReadError::InvalidPlan(format!(
            "at `{path}`, line {}, it is not shaped like a plan",
            error.line()
        ))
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
