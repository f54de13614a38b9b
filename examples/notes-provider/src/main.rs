//! Takes two notes through up, rename, upgrade and destroy, in a temporary folder.

mod provider;

use std::fs;
use std::path::Path;

use provider::{Note, Result, up};
use schema_runtime::{Document, Stored};

include!(concat!(env!("OUT_DIR"), "/tables/mod.rs"));

/// What release 1.0.0 stored for a note.
const OLD_STATE: &str = r#"{"resources": [{"type": "notes_note", "name": "diary",
    "values": {"file_name": "diary.txt", "text": "Dear diary", "language": "en", "size": 25}}]}"#;

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (folder, mut state) = (folder.path(), Vec::new());
    let todo = Note { body: "Water the plants".into(), ..Note::default() };
    let letter =
        Note { file_name: Some("letter.txt".into()), body: "Hallo".into(), language: Some("NL".into()), size: None };
    stage("up", folder, &mut state, &[("todo", todo.clone()), ("letter", letter.clone())])?;

    let mut program = vec![("todo", Note { body: "Water the cat".into(), ..todo }), ("greeting", letter)];
    stage("rename one, edit the other", folder, &mut state, &program)?;

    fs::write(folder.join("diary.txt"), "language: en\n\nDear diary\n")?;
    state.extend(Document::parse(OLD_STATE)?.records);
    program.push(("diary", Note { body: "Dear diary".into(), ..Note::default() }));
    stage("upgrade a note that 1.0.0 stored", folder, &mut state, &program)?;

    stage("destroy", folder, &mut state, &[])
}

fn stage(title: &str, folder: &Path, state: &mut Vec<Stored>, program: &[(&str, Note)]) -> Result<()> {
    println!("{title}");
    for step in up(folder, state, program)? {
        let renamed = step.renamed_from.map(|old| format!(" (was {old})"));
        println!("  {:<7}{}{}", step.action.as_str(), step.name, renamed.unwrap_or_default());
    }
    let files = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut files = files.collect::<Result<Vec<_>>>()?;
    files.sort();
    println!("  files: [{}]", files.join(", "));
    Ok(())
}
