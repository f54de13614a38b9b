use std::fs;

use schema_provider::testing::Stack;
use schema_runtime::MaybeUnknown::Known;
use schema_runtime::{Desired, TypedResource};
use tempfile::TempDir;

use crate::notes::Settings;
use crate::notes::note::structs::draft;

fn stack() -> (TempDir, Stack) {
    let folder = tempfile::tempdir().unwrap();
    let settings = Settings { folder: folder.path().display().to_string() };
    (folder, Stack::new(crate::provider(), settings.to_values().unwrap()).unwrap())
}

fn program(file_name: &str) -> [Desired; 1] {
    let file_name = Some(Known(file_name.into()));
    let note = draft::Note { file_name, body: Some(Known("Hi".into())), ..Default::default() };
    [note.desired("a").unwrap()]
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

#[test]
fn a_listing_has_the_notes_in_the_order_that_is_asked_for() {
    use crate::notes::data_sources::listing::structs::{Listing, Order, draft};

    let (folder, mut stack) = stack();
    for name in ["a.txt", "b.txt", "c.png"] {
        fs::write(folder.path().join(name), "").unwrap();
    }
    let mut names = |order| stack.query::<Listing>(&draft::Listing { order }).unwrap().file_names;
    assert_eq!(names(None), ["a.txt", "b.txt"]);
    assert_eq!(names(Some(Known(Order::Descending))), ["b.txt", "a.txt"]);
}

#[test]
fn a_name_with_a_folder_is_refused() {
    let error = stack().1.up(&program("../a.txt")).unwrap_err().to_string();
    assert!(error.contains("`file_name`: must name a file"), "{error}");
}
