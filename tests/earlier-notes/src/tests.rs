use std::fs;

use schema_provider::testing::Stack;
use schema_runtime::{Desired, TypedResource};
use tempfile::TempDir;

use crate::note::{Note, Settings};

fn stack() -> (TempDir, Stack) {
    let folder = tempfile::tempdir().unwrap();
    let settings = Settings { folder: folder.path().display().to_string() };
    (folder, Stack::new(crate::provider(), settings.to_values().unwrap()).unwrap())
}

fn program(file_name: &str) -> [Desired; 1] {
    [Note { file_name: Some(file_name.into()), ..Note::default() }.desired("a").unwrap()]
}

#[test]
fn a_new_note_overwrites_no_file() {
    let (folder, mut stack) = stack();
    fs::write(folder.path().join("mine.txt"), "mine").unwrap();
    assert!(stack.up(&program("mine.txt")).is_err());
    assert_eq!(fs::read_to_string(folder.path().join("mine.txt")).unwrap(), "mine");
    assert!(stack.records().is_empty());
}

#[test]
fn a_replacement_whose_delete_fails_is_finished_by_the_next_run() {
    let (folder, mut stack) = stack();
    let old = folder.path().join("old.txt");
    stack.up(&program("old.txt")).unwrap();
    fs::remove_file(&old).and_then(|()| fs::create_dir(&old)).unwrap();
    assert!(stack.up(&program("new.txt")).is_err());

    fs::remove_dir(&old).unwrap();
    let steps = stack.up(&program("new.txt")).unwrap();
    let actions: Vec<_> = steps.iter().map(|step| step.action).collect();
    assert_eq!(actions, [schema_runtime::Action::Same, schema_runtime::Action::Delete]);
    assert_eq!(stack.records().len(), 1);
}
