//! Takes two notes through up, rename, upgrade and destroy, with no engine.

use std::fs;
use std::path::Path;

use schema_provider::Result;
use schema_provider::testing::Stack;
use schema_runtime::MaybeUnknown::Known;
use schema_runtime::{Desired, TypedResource};

use crate::notes::Settings;
use crate::notes::note::structs::draft::Note;

/// What release 1.0.0 stored for a note.
const OLD_STATE: &str = r#"{"resources": [{"type": "notes_note", "name": "diary",
    "values": {"file_name": "diary.txt", "text": "Dear diary", "language": "en", "size": 25}}]}"#;

pub(crate) fn run() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let settings = Settings { folder: folder.path().display().to_string() };
    let folder = folder.path();
    let mut stack = Stack::new(crate::provider(), settings.to_values()?)?;
    let text = |text: &str| Some(Known(text.to_owned()));
    let note = |body: &str| Note { body: text(body), ..Note::default() };
    let letter = Note { file_name: text("letter.txt"), language: text("NL"), ..note("Hallo") };
    stage(
        "up",
        folder,
        &mut stack,
        &[note("Water the plants").desired("todo")?, letter.desired("letter")?],
    )?;

    stack.rename("letter", "greeting")?;
    let mut program = vec![note("Water the cat").desired("todo")?, letter.desired("greeting")?];
    stage("rename one, edit the other", folder, &mut stack, &program)?;

    fs::write(folder.join("diary.txt"), "language: en\n\nDear diary\n")?;
    stack.load(OLD_STATE)?;
    program.push(note("Dear diary").desired("diary")?);
    stage("upgrade a note that 1.0.0 stored", folder, &mut stack, &program)?;
    stage("destroy", folder, &mut stack, &[])
}

fn stage(title: &str, folder: &Path, stack: &mut Stack, program: &[Desired]) -> Result<()> {
    println!("{title}");
    for step in stack.up(program)? {
        let renamed = step.renamed_from.map(|old| format!(" (was {old})"));
        println!("  {:<7}{}{}", step.action.as_str(), step.name, renamed.unwrap_or_default());
    }
    let files =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut files = files.collect::<Result<Vec<_>>>()?;
    files.sort();
    println!("  files: [{}]", files.join(", "));
    Ok(())
}
