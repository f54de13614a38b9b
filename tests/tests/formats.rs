//! What a release has written opens in every later one. The files under `fixtures` are never edited or rebuilt:
//! between them they use every key and every builder of their format.

use std::path::Path;

use schema_compiler::internal::with_tables;

#[path = "../src/hooks.rs"]
mod hooks;

// Its examples run as tests here.
include!("../fixtures/format-1/tables/mod.rs");

#[test]
fn an_overlay_and_snapshots_of_format_1_still_mean_what_their_tables_say() {
    let is_same = with_tables(Path::new("fixtures/format-1/overlay"), |built| built == PROVIDERS);
    assert!(is_same.unwrap());
}
