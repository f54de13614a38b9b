//! The provider: a struct, the two calls that touch the disk, and a loop over the runtime's plan.

use std::error::Error;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use schema_runtime::{Action, PlanOptions, PlanStep, Stored, TypedResource, plan};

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

    /// Writes the file, and gives the note as it now is. A new note must not take the place of somebody's file.
    fn save(self, folder: &Path, is_new: bool) -> Result<Note> {
        let language = self.language.as_ref().map(|tag| tag.to_lowercase());
        let content = format!("language: {}\n\n{}\n", language.as_deref().unwrap_or_default(), self.body);
        let mut file = if is_new { File::create_new(self.path(folder)?)? } else { File::create(self.path(folder)?)? };
        file.write_all(content.as_bytes())?;
        Ok(Note { language, size: Some(content.len()), ..self })
    }

    /// A run that failed half-way may have removed the file already.
    fn delete(&self, folder: &Path) -> Result<()> {
        match fs::remove_file(self.path(folder)?) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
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
    let outcome = plan.steps.iter().try_for_each(|step| run(folder, step, &mut records));
    state.extend(records.into_iter().flatten());
    outcome.map(|()| plan.steps)
}

/// Wherever it fails, `records` lists exactly the files that there may be.
fn run(folder: &Path, step: &PlanStep, records: &mut Vec<Option<Stored>>) -> Result<()> {
    let old = step.state.as_ref().map(Note::from_values).transpose()?;
    let mut doomed = old.filter(|_| matches!(step.action, Action::Replace | Action::Delete));
    if let Some((old, at)) = doomed.take_if(|_| step.delete_first).zip(step.record) {
        old.delete(folder)?;
        records[at] = None;
    }
    let mut values = step.state.clone().filter(|_| matches!(step.action, Action::Same | Action::Update));
    if let Some(inputs) = step.inputs.as_ref().filter(|_| step.action != Action::Same) {
        let saved = Note::from_values(inputs)?.save(folder, step.action != Action::Update)?;
        saved.write_over(values.get_or_insert_default())?;
    }
    if let Some(values) = values {
        let mut record = Stored::new(&step.type_name, &step.name, values);
        // Under an older version, its upgrades would run again.
        record.schema_version = Note::TABLE.version();
        records.push(Some(record));
    }
    let Some(at) = step.record else { return Ok(()) };
    if let Some((old, record)) = doomed.zip(records[at].as_mut()) {
        // If the delete fails, the next plan tries it again.
        record.deposed |= step.action == Action::Replace;
        old.delete(folder)?;
    }
    records[at] = None;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn program(file_name: &str) -> [(&'static str, Note); 1] {
        [("a", Note { file_name: Some(file_name.into()), ..Note::default() })]
    }

    #[test]
    fn a_new_note_overwrites_no_file() {
        let (folder, mut state) = (tempfile::tempdir().unwrap(), Vec::new());
        fs::write(folder.path().join("mine.txt"), "mine").unwrap();
        assert!(up(folder.path(), &mut state, &program("mine.txt")).is_err());
        assert_eq!((fs::read_to_string(folder.path().join("mine.txt")).unwrap().as_str(), state.len()), ("mine", 0));
    }

    #[test]
    fn a_replacement_whose_delete_fails_is_finished_by_the_next_run() {
        let (folder, mut state) = (tempfile::tempdir().unwrap(), Vec::new());
        let (folder, old) = (folder.path(), folder.path().join("old.txt"));
        up(folder, &mut state, &program("old.txt")).unwrap();
        fs::remove_file(&old).and_then(|()| fs::create_dir(&old)).unwrap();
        assert!(up(folder, &mut state, &program("new.txt")).is_err());

        fs::remove_dir(&old).unwrap();
        let steps = up(folder, &mut state, &program("new.txt")).unwrap();
        assert_eq!(steps.iter().map(|step| step.action).collect::<Vec<_>>(), [Action::Delete, Action::Same]);
        assert_eq!(state.len(), 1);
    }
}
