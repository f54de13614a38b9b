//! Tells which engine a plan is from.

use schema_runtime::document::Format;
use serde_json::value::RawValue;

use super::source::{Mentions, Source, parse};
use super::{Plan, pulumi, terraform};
use crate::json::top_level;
use crate::{Engine, ReadError, Version};

const HOW_TO_GET_ONE: &str =
    "give what `tofu show -json PLAN_FILE` or `pulumi preview --json` prints";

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
    if opening.starts_with('{')
        && ["\"@level\"", "\"sequence\""].iter().any(|word| opening.contains(word))
    {
        return Err(wrong("the log of a run, with one JSON object a line"));
    }
    let members = top_level(text, ReadError::InvalidPlan, wrong)?;
    let has = |name: &str| members.contains_key(name);
    match Format::of(
        has,
        members.get("resources").is_some_and(|resources| resources.get().starts_with('{')),
    ) {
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
    if Version::parse(&version)
        .is_ok_and(|known| known.is_at_least(&[0]) && !known.is_at_least(&[2]))
    {
        return Ok(());
    }
    Err(ReadError::NewerFormat(version))
}
