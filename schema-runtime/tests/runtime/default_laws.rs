//! `raw_inputs` never holds a default, and defaults never cause a constraint error.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use schema_runtime::table::Constraint::*;
use schema_runtime::table::*;
use serde_json::json;

use crate::support::*;

const PATHS: &[&str] = &["a", "b", "c", "each.x", "each.y"];
const GROUPS: &[&[&str]] =
    &[&["a", "b"], &["a", "b", "c"], &["each.x", "each.y"], &["c", "each.x"]];

fn constraint() -> impl Strategy<Value = Constraint<'static>> {
    let pair = || subsequence(PATHS, 2).prop_shuffle();
    prop_oneof![
        3 => pair().prop_map(|paths| Conflict(paths[0], paths[1])),
        2 => pair().prop_map(|paths| Requires(paths[0], paths[1])),
        1 => select(GROUPS).prop_map(ExactlyOneOf),
        1 => select(GROUPS).prop_map(AtLeastOneOf),
    ]
}

fn written() -> impl Strategy<Value = Json> {
    let block = |names: &'static [&str]| {
        subsequence(names, 0..=2)
            .prop_map(|names| names.into_iter().map(|name| (name, json!(0))).collect::<Json>())
    };
    let each = prop::collection::vec(block(&["x", "y"]), 0..3);
    (block(&["a", "b", "c"]), each)
        .prop_map(|(root, each)| with(root, |root| root["each"] = json!(each)))
}

fn with_defaults<T>(
    defaulted: &[&str],
    constraints: &[Constraint<'_>],
    run: impl FnOnce(&Resource<'_>) -> T,
) -> T {
    let field = |path: &'static str| {
        let plain = optional(path.trim_start_matches("each."), Type::Number);
        if defaulted.contains(&path) { plain.default("7") } else { plain }
    };
    let inner = [field("each.x"), field("each.y")];
    let inner = Block::new(&inner);
    let element = Type::Block(&inner);
    let fields = [field("a"), field("b"), field("c"), optional("each", Type::List(&element))];
    run(&Resource::new("t", &Block::new(&fields)).constraints(constraints))
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn defaults_stay_out_of_what_was_written(
        defaulted in subsequence(PATHS, 1..=5),
        constraints in prop::collection::vec(constraint(), 0..4),
        written in written(),
    ) {
        let outcome = |defaulted, values: &Json| with_defaults(defaulted, &constraints, |table| prepare(table, values.clone()));
        let prepared = outcome(&defaulted, &written);
        prop_assert_eq!(prepared.as_ref().err().cloned(), outcome(&[], &written).err());
        if let Ok(prepared) = prepared {
            prop_assert_eq!(json_of(&prepared.raw_inputs), written.clone());
            // A provider that checks the inputs again, defaults and all, must accept them.
            let inputs = json_of(&prepared.inputs);
            prop_assert_eq!(outcome(&[], &inputs).err(), None);
            prop_assert_eq!(with_defaults(&defaulted, &constraints, |table| changes(table, inputs, written)), "");
        }
    }
}
