//! An upgrade refuses or is idempotent, leaves current state unchanged, and carries the rest
//! through.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use schema_runtime::table::Step::*;
use schema_runtime::table::*;
use schema_runtime::{Error, Stored, Upgraded};
use serde_json::json;

use crate::support::*;

static INNER: Block = Block::new(&[optional("x", Type::String)]);
static FIELDS: Block = Block::new(&[
    optional("a", Type::String),
    optional("b", Type::String).sensitive(),
    optional("each", Type::List(&Type::Block(&INNER))),
]);
static TABLE: Resource = Resource::new("t", &FIELDS).schema_version(1);

const PATHS: &[&str] = &["a", "b", "old", "each.x"];

fn step() -> impl Strategy<Value = Step<'static>> {
    let types = select(&[Type::String, Type::Number, Type::Bool, Type::List(&Type::String)]);
    (subsequence(PATHS, 2).prop_shuffle(), types).prop_flat_map(|(paths, ty)| {
        let path = paths[0];
        select(vec![
            Rename(path, paths[1]),
            Drop(path),
            Fill(path, r#""x""#),
            EmptyToNull(path),
            Convert(path, ty),
            MapValues(path, &[("x", r#""1""#), ("1", r#""""#)]),
            RecaseLike(path, "id/{}"),
            RecaseValues(path, &["X"]),
            RegexReplace(path, "x", "xx"),
            Template(path, "id/{a}"),
            Hashed(path, Digest::Sha1),
        ])
    })
}

fn guard() -> impl Strategy<Value = Guard<'static>> {
    select(PATHS).prop_flat_map(|path| {
        let by_content = [Guard::Missing(path), Guard::Present(path), Guard::Matches(path, "^x$")];
        select([&by_content[..], &[Guard::Always, Guard::SchemaVersionAtMost(0)]].concat())
    })
}

fn upgrades(
    guard: impl Strategy<Value = Guard<'static>>,
) -> impl Strategy<Value = Vec<(Guard<'static>, Vec<Step<'static>>)>> {
    prop::collection::vec((guard, prop::collection::vec(step(), 1..3)), 1..4)
}

fn state() -> impl Strategy<Value = Json> {
    let value = || {
        select(
            json!([null, "", "x", "1", "ID/x", 1, true, [], ["x"], {"$secret": "x"}])
                .as_array()
                .unwrap()
                .clone(),
        )
    };
    (value(), value(), value(), prop::collection::vec(value(), 0..3)).prop_map(|(a, b, old, each)| {
        let each: Vec<_> = each.iter().map(|x| json!({"x": x, "unnamed": ""})).collect();
        json!({"a": a, "b": b, "old": old, "each": each, "unnamed": {"a": "", "list": [null, {}]}})
    })
}

fn run(upgrades: &[(Guard<'_>, Vec<Step<'_>>)], record: &Stored) -> Result<Upgraded, Error> {
    let upgrades: Vec<_> =
        upgrades.iter().map(|(guard, steps)| Upgrade::new(*guard, steps)).collect();
    TABLE.upgrades(&upgrades).upgrade(record)
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn upgrading_twice_is_upgrading_once(upgrades in upgrades(guard()), state in state()) {
        match run(&upgrades, &stored("a", state)) {
            Ok(once) => {
                let record = with(stored("a", json_of(&once.state)), |record| record.schema_version = once.schema_version);
                prop_assert_eq!(run(&upgrades, &record).map(|twice| twice.state), Ok(once.state));
            }
            Err(error) => prop_assert_eq!(codes(&error.problems), "upgrade-failed"),
        }
    }

    #[test]
    fn fields_that_no_step_names_are_carried_through(upgrades in upgrades(guard()), state in state()) {
        if let Ok(upgraded) = run(&upgrades, &stored("a", state.clone())) {
            let after = json_of(&upgraded.state);
            prop_assert_eq!(&after["unnamed"], &state["unnamed"]);
            for index in 0..state["each"].as_array().unwrap().len() {
                prop_assert_eq!(&after["each"][index]["unnamed"], "");
            }
        }
    }

    /// The steps that need no guard, and any others under a guard that current state does not meet.
    #[test]
    fn current_state_comes_out_unchanged(
        guarded in upgrades(select(&[Guard::SchemaVersionAtMost(0), Guard::Present("old"), Guard::Missing("a")])),
        unguarded in subsequence(
            &[Rename("old", "a"), Drop("old"), Fill("a", "0"), Convert("a", Type::String), Convert("each.x", Type::String)],
            1..=5,
        ),
        [a, b, x] in prop::array::uniform3(select(&["", "x", "1", "ID/x"])),
    ) {
        let state = json!({"a": a, "b": {"$secret": b}, "each": [{"x": x}]});
        let record = with(stored("a", state.clone()), |record| record.schema_version = 1);
        let upgraded = run(&[guarded, vec![(Guard::Always, unguarded)]].concat(), &record).unwrap();
        prop_assert_eq!(json_of(&upgraded.state), state);
    }
}
