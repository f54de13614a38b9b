//! What the readers of plans share.

use schema_overlay::diagnostic::{Code, Diagnostic};
use schema_overlay::json::{deserialize, top_level};
use schema_overlay::model::Engine;
use schema_runtime::Value;
use schema_runtime::internal::Format;
use serde_json::value::RawValue;

const HOW_TO_GET_ONE: &str = "give what `tofu show -json PLAN_FILE` or `pulumi preview --json` prints";

pub(crate) fn engine_of(text: &str) -> Result<Engine, Diagnostic> {
    let wrong = |what: &str| {
        Diagnostic::error(Code::WrongFile, format!("it is {what}, not a plan in JSON")).help(HOW_TO_GET_ONE)
    };
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    let opening = &first_line[..first_line.floor_char_boundary(40)];
    if opening.starts_with('{') && ["\"@level\"", "\"sequence\""].iter().any(|word| opening.contains(word)) {
        return Err(wrong("the log of a run, with one JSON object a line"));
    }
    let members = top_level(text, Code::Runtime(schema_runtime::Code::InvalidDocument), wrong)?;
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
fn refuse_newer_format(version: Option<&RawValue>) -> Result<(), Diagnostic> {
    let Some(version) = version else { return Ok(()) };
    let version: String = parse(version.get())?;
    if matches!(version.split('.').next(), Some("0" | "1")) {
        return Ok(());
    }
    let message = format!("this is plan format {version}, and this program reads up to 1.x");
    Err(Diagnostic::error(Code::NewerFormat, message).help("update this program"))
}

pub(crate) fn parse<'t, T: serde::Deserialize<'t>>(text: &'t str) -> Result<T, Diagnostic> {
    // Serde's own words may quote a value, which may be a secret.
    deserialize(text)
        .map_err(|(path, error)| invalid(format!("at `{path}`, line {}, it is not shaped like a plan", error.line())))
}

pub(crate) fn invalid(message: String) -> Diagnostic {
    Diagnostic::error(Code::Runtime(schema_runtime::Code::InvalidDocument), message)
}

pub(crate) fn skipped(message: impl Into<String>) -> Diagnostic {
    Diagnostic::warning(Code::Runtime(schema_runtime::Code::Skipped), message)
}

pub(crate) fn value(raw: Option<&RawValue>) -> Result<Value, Diagnostic> {
    raw.map_or(Ok(Value::Null), |raw| Value::from_json(raw.get()))
        .map_err(|error| invalid(error.problems[0].message.clone()))
}
