//! The provider: a struct, the two calls that touch the disk, and a loop over the runtime's plan.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use schema_runtime::{Action, Map, PlanOptions, PlanStep, Stored, TypedResource, plan};

use crate::notes;

pub(crate) type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Clone, Debug, Default, schema_macros::Resource)]
#[resource(table = notes::note::RESOURCE)]
pub(crate) struct Note {
    pub(crate) file_name: Option<String>,
    pub(crate) body: String,
    pub(crate) language: Option<String>,
    pub(crate) size: Option<usize>,
}

impl Note {
    fn path(&self, folder: &Path) -> Result<PathBuf> {
        let name = self.file_name.as_deref().filter(|name| Path::new(name).file_name() == Some(name.as_ref()));
        Ok(folder.join(name.ok_or("`file_name` must be the name of a file, with no folder")?))
    }

    /// Writes the file, and gives the note as it now is.
    fn save(self, folder: &Path) -> Result<Note> {
        let language = self.language.as_ref().map(|tag| tag.to_lowercase());
        let content = format!("language: {}\n\n{}\n", language.as_deref().unwrap_or_default(), self.body);
        fs::write(self.path(folder)?, &content)?;
        Ok(Note { language, size: Some(content.len()), ..self })
    }

    fn delete(&self, folder: &Path) -> Result<()> {
        Ok(fs::remove_file(self.path(folder)?)?)
    }
}

/// Makes `folder` hold exactly the notes of `program`, and records each step in `state` as soon as it has run.
pub(crate) fn up(folder: &Path, state: &mut Vec<Stored>, program: &[(&str, Note)]) -> Result<Vec<PlanStep>> {
    let desired = program.iter().map(|(name, note)| Ok(note.desired(name)?)).collect::<Result<Vec<_>>>()?;
    let plan = plan(&[&notes::PROVIDER], state, &desired, &PlanOptions::default());
    if plan.failed() {
        return Err(plan.problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n").into());
    }
    let mut records: Vec<_> = state.drain(..).map(Some).collect();
    let outcome = plan.steps.iter().try_for_each(|step| {
        let values = run(folder, step)?;
        step.record.map(|old| records[old].take());
        records.push(values.map(|values| Stored::new(&step.type_name, &step.name, values)));
        Ok(())
    });
    state.extend(records.into_iter().flatten());
    outcome.map(|()| plan.steps)
}

/// The values to store, unless the step ends the record.
fn run(folder: &Path, step: &PlanStep) -> Result<Option<Map>> {
    let old = step.state.as_ref().map(Note::from_values).transpose()?;
    let doomed = old.filter(|_| matches!(step.action, Action::Replace | Action::Delete));
    let delete = || doomed.iter().try_for_each(|old| old.delete(folder));
    if step.delete_first {
        delete()?;
    }
    let mut values = step.state.clone().filter(|_| matches!(step.action, Action::Same | Action::Update));
    if let Some(inputs) = step.inputs.as_ref().filter(|_| step.action != Action::Same) {
        Note::from_values(inputs)?.save(folder)?.write_over(values.get_or_insert_default())?;
    }
    if !step.delete_first {
        delete()?;
    }
    Ok(values)
}
