//! Reads a saved plan for the judge, with the tables for its types.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use schema_engine::plan::{self, Plan, Proof, SavedPlan, Source};
use schema_overlay::diagnostic::Diagnostic;
use schema_runtime::Provider;

use super::command::Flag;
use super::engine::{Engine, step};
use super::project::{Project, name_in};
use super::providers::Served;
use super::ruling;
use crate::messages::{Failure, refused};
use crate::overlays::Overlays;

/// Reads the plan in the file `saved`, which the engine takes as relative to the project's folder.
pub(super) async fn read(
    engine: &mut Engine<'_>,
    project: &Project,
    saved: &Path,
) -> Result<Plan, Failure> {
    let json = show(engine, saved).await?;
    let file = SavedPlan::read(&project.folder.join(saved)).ok();
    // Nothing is presumed here, since it decides what is done.
    let source = Source {
        json: &json,
        saved: file.as_ref(),
        proof: Proof::Sure,
        mappings: &[],
        configured: &BTreeMap::new(),
        has_table: &|_| false,
    };
    Ok(plan::read(&source).map_err(|refusal| Diagnostic::from(refusal).in_file(saved))?)
}

/// Adds what the whole program would create to a `plan` that is limited to some targets.
pub(super) async fn add_left_out(
    engine: &mut Engine<'_>,
    project: &Project,
    private_folder: &Path,
    plan: &mut Plan,
) -> Result<(), Failure> {
    let saved = private_folder.join("whole-plan");
    let command = engine.command;
    let words = command.words_of(|flag| flag.is_variable() || flag.name == "state");
    let mut whole = step(command, "plan", &words);
    whole.args(["-refresh=false", "-lock=false", "-input=false", "-out"]).arg(&saved);
    whole.stdin(Stdio::null());
    if engine.capture(whole).await?.status.success() {
        plan.add_left_out(read(engine, project, &saved).await?);
    } else {
        ruling::warn_of_unplanned_program();
    }
    Ok(())
}

/// The tables for the types of `plan`.
pub(super) fn tables_for(plan: &Plan, served: &[Served]) -> Vec<&'static Provider<'static>> {
    let mut types = BTreeSet::new();
    let mut unserved = BTreeSet::new();
    for operation in &plan.operations {
        types.insert(operation.type_name.clone());
        if served.iter().all(|each| each.address != operation.provider) {
            unserved.insert(name_in(&operation.provider));
        }
    }
    let catalogs = served.iter().map(|each| each.tables.catalog.clone());
    let catalogs = catalogs.chain(unserved.into_iter().map(Overlays::unserved));
    catalogs.map(|catalog| catalog.with_types(&types)).collect()
}

/// The plan as JSON.
async fn show(engine: &mut Engine<'_>, saved: &Path) -> Result<String, Failure> {
    let command = engine.command;
    let mut first_complaint = None;
    for mut words in command.ways_to_give(command.words_of(Flag::is_variable)) {
        words.extend(["-json".into(), "-no-color".into(), OsString::from(saved)]);
        let shown = engine.capture(step(command, "show", &words)).await?;
        if shown.status.success() {
            return Ok(String::from_utf8_lossy(&shown.stdout).into_owned());
        }
        first_complaint.get_or_insert(shown.stderr);
    }
    _ = std::io::stderr().write_all(&first_complaint.unwrap_or_default());
    Err(refused("the engine cannot show the plan, so it cannot be judged"))
}
