//! Finds the destructive steps in an engine's own plan, for people who run unmodified providers.

mod cure;
mod findings;
mod pulumi;
mod terraform;

use std::collections::{BTreeMap, BTreeSet};

use schema_overlay::diagnostic::{Code, Diagnostic, Diagnostics, counted, listed};
use schema_overlay::json::{deserialize, top_level};
use schema_overlay::model::Engine;
use schema_runtime::internal::{Format, Lineage};
use schema_runtime::{Map, Provider, Resource, Value};
use serde::Serialize;

const HOW_TO_GET_ONE: &str = "give what `tofu show -json PLAN_FILE` or `pulumi preview --json` prints";
const MOST_NAMED: usize = 8;

/// What an engine plans for one resource.
struct Operation {
    /// A Terraform address, or a URN.
    address: String,
    /// Where the state has it now: a move in the same plan has yet to happen.
    stored_at: String,
    type_name: String,
    alias: Option<String>,
    scope: Map,
    before: Option<Before>,
    /// The inputs of the object that is there afterwards.
    after: Option<Map>,
    /// The fields for which the plan shows no expression in the program.
    unwritten: Vec<String>,
    creates: bool,
    updates: bool,
    imports: bool,
    /// It deletes the object of `before`. An object that is only forgotten stays.
    deletes: bool,
    is_deposed: bool,
    /// For a replacement, unless the plan does not say.
    creates_first: Option<bool>,
    /// The paths for which the provider asked for a replacement, if that is its only cause.
    replaced_for: Vec<String>,
}

struct Before {
    state: Map,
    inputs: Option<Map>,
    alias: Option<String>,
    scope: Map,
}

/// How much of the plan was looked at, so that silence is not taken for safety.
#[derive(Default, Serialize)]
pub(crate) struct Coverage {
    pub(crate) resources: usize,
    /// No table has their type.
    pub(crate) uncovered: usize,
    /// Their table has no `identity`, so only a needless replacement can be found.
    pub(crate) without_identity: usize,
    /// Their state could not be upgraded or compared.
    pub(crate) unreadable: usize,
}

/// `Err` if the text is no plan.
pub(crate) fn audit(text: &str, providers: &[&Provider<'_>], sink: &mut Diagnostics) -> Result<Coverage, Diagnostic> {
    let (engine, operations) = read(text, sink)?;
    let lineage = Lineage::new(providers);

    let mut groups: BTreeMap<&str, (&Resource<'_>, Vec<&Operation>)> = BTreeMap::new();
    let (mut uncovered, mut without_identity) = (Vec::new(), Vec::new());
    for operation in &operations {
        let own = providers.iter().find_map(|provider| provider.resource(&operation.type_name));
        // What goes as a previous type may come back as that type or as its successor.
        let mut tables = Vec::from_iter(own);
        if own.is_none() || operation.after.is_none() {
            tables.extend(lineage.heirs(&operation.type_name).iter().map(|heir| heir.resource));
        }
        if tables.is_empty() {
            uncovered.push(operation);
        } else if tables.iter().all(|table| table.identity_keys().is_empty()) {
            without_identity.push(operation);
        }
        for table in tables {
            groups.entry(table.name()).or_insert((table, Vec::new())).1.push(operation);
        }
    }
    let mut unreadable = BTreeSet::new();
    for (table, operations) in groups.into_values() {
        unreadable.extend(findings::find(engine, table, &operations, sink).into_iter().map(std::ptr::from_ref));
    }
    without_identity.retain(|operation| !unreadable.contains(&std::ptr::from_ref(*operation)));
    note_gap(&uncovered, "no overlay covers", sink);
    let doomed: Vec<_> = without_identity.iter().copied().filter(|operation| operation.deletes).collect();
    note_gap(&doomed, "no `identity` rule says what is lost with the delete of", sink);
    Ok(Coverage {
        resources: operations.len(),
        uncovered: uncovered.len(),
        without_identity: without_identity.len(),
        unreadable: unreadable.len(),
    })
}

fn read(text: &str, sink: &mut Diagnostics) -> Result<(Engine, Vec<Operation>), Diagnostic> {
    let wrong = |what: &str| {
        Diagnostic::error(Code::WrongFile, format!("it is {what}, not a plan in JSON")).help(HOW_TO_GET_ONE)
    };
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    if first_line.starts_with('{')
        && ["\"@level\"", "\"sequence\""]
            .iter()
            .any(|word| first_line[..first_line.floor_char_boundary(40)].contains(word))
    {
        return Err(wrong("the log of a run, with one JSON object a line"));
    }
    let members = top_level(text, Code::Runtime(schema_runtime::Code::InvalidDocument), wrong)?;
    let has = |name: &str| members.contains_key(name);
    match Format::of(has, members.get("resources").is_some_and(|resources| resources.get().starts_with('{'))) {
        Format::TerraformPlan => Ok((Engine::Terraform, terraform::read(document(text)?, sink)?)),
        Format::PulumiPreview => Ok((Engine::Pulumi, pulumi::read(document(text)?, sink)?)),
        other => Err(wrong(other.noun())),
    }
}

fn document<'t, T: serde::Deserialize<'t>>(text: &'t str) -> Result<T, Diagnostic> {
    // Serde's own words may quote a value, which may be a secret.
    deserialize(text)
        .map_err(|(path, error)| invalid(format!("at `{path}`, line {}, it is not shaped like a plan", error.line())))
}

fn invalid(message: String) -> Diagnostic {
    Diagnostic::error(Code::Runtime(schema_runtime::Code::InvalidDocument), message)
}

fn skipped(message: impl Into<String>) -> Diagnostic {
    Diagnostic::warning(Code::Runtime(schema_runtime::Code::Skipped), message)
}

fn value(raw: Option<&serde_json::value::RawValue>) -> Result<Value, Diagnostic> {
    raw.map_or(Ok(Value::Null), |raw| Value::from_json(raw.get()))
        .map_err(|error| invalid(error.problems[0].message.clone()))
}

fn note_gap(operations: &[&Operation], gap: &str, sink: &mut Diagnostics) {
    let types: BTreeSet<_> = operations.iter().map(|operation| &operation.type_name).collect();
    if !operations.is_empty() {
        let more =
            if types.len() > MOST_NAMED { format!(" and {} more", types.len() - MOST_NAMED) } else { String::new() };
        sink.push(skipped(format!(
            "{gap} {}: {}{more}",
            counted(operations.len(), "resource"),
            listed(types.iter().take(MOST_NAMED))
        )));
    }
}
