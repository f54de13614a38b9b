//! Each kind is an equivalence relation, and hides nothing beside what it ignores.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use schema_runtime::table::Kind::*;
use schema_runtime::table::*;
use serde_json::json;

use crate::support::{Json, *};

const SPELLINGS: &[Kind] = &[
    Case,
    Spaces,
    Trim,
    TrailingDot,
    TrailingSlash,
    Empty,
    Ignore("#"),
    Aliases(&[("a", "b"), ("b", "B"), ("", "a.")]),
];

/// Each kind that parses, with texts that are near one another. No bare name is in a known project.
const PARSERS: &[(&[Kind], &[&str])] = &[
    (&[], &["", "a", "b", "B"]),
    (&[Kind::Json], &["[1,2]", "[1, 2.0]", "[2,1]", r#""A""#, r#""\u0041""#, r#""a""#, "[1,"]),
    (&[IamPolicy], &["[1,2]", "[2,[1]]", "[1]", "1", "[[1]]", "[1,1]"]),
    (&[Duration], &["60s", "1m", "PT1M", "P1M", "1M", "P1D", "24h"]),
    (
        &[Timestamp],
        &[
            "2024-01-01T00:00:00Z",
            "2024-01-01T01:00:00+01:00",
            "2024-01-01T01:00:00Z",
            "2024-01-01",
        ],
    ),
    (&[Ip], &["::/0", "::0/0", "::A", "::a", "::"]),
    (&[AzureId], &["/subscriptions/A", "/Subscriptions/a", "/other/A", "/other/a"]),
    (
        &[SelfLink],
        &[
            "https://h/v1/projects/p/global/x/n",
            "projects/p/global/x/n",
            "projects/q/global/x/n",
            "n",
        ],
    ),
];

fn kinds_and_texts() -> impl Strategy<Value = (Vec<Kind<'static>>, Vec<Json>)> {
    (select(PARSERS), subsequence(SPELLINGS, 0..=3)).prop_flat_map(
        |((parser, texts), spellings)| {
            let text = (
                select(&["", "", " ", "#"]),
                select(texts),
                select(&["", "", "", " ", ".", "/", ".."]),
            );
            let value = prop::option::weighted(0.9, text.prop_map(|(a, b, c)| [a, b, c].concat()));
            (
                Just([parser, &spellings].concat()),
                prop::collection::vec(value.prop_map(|text| json!(text)), 6),
            )
        },
    )
}

fn equal(ty: Type<'_>, kinds: &[Kind<'_>], old: &Json, new: &Json) -> bool {
    let fields = [optional("f", ty).insensitive(kinds), optional("real", Type::Number)];
    with_table(&fields, |table| {
        let diff = diff_record(
            table,
            &stored("a", json!({"f": old, "real": 1})),
            json!({"f": new, "real": 2}),
        )
        .unwrap();
        assert_eq!(diff.changes.last().map(|change| change.path.as_str()), Some("real"));
        diff.changes.len() == 1
    })
}

/// A reflexive relation is an equivalence if related values have the same row.
fn assert_equivalence(ty: Type<'_>, kinds: &[Kind<'_>], values: &[Json]) {
    let rows: Vec<Vec<bool>> =
        values.iter().map(|a| values.iter().map(|b| equal(ty, kinds, a, b)).collect()).collect();
    for (at, row) in rows.iter().enumerate() {
        assert!(row[at], "{} differs from itself", values[at]);
        for other in (0..rows.len()).filter(|other| row[*other]) {
            assert_eq!(
                *row, rows[other],
                "{} and {} are equal, but not to the same values",
                values[at], values[other]
            );
        }
    }
}

static MEMBER: Block = Block::new(&[
    optional("name", Type::String).insensitive(&[Case]),
    optional("note", Type::String).insensitive(&[Empty]),
]);

fn word() -> impl Strategy<Value = Json> {
    select(vec![json!("a"), json!("A"), json!(""), json!(null)])
}

proptest! {
    #![proptest_config(seeded(160))]

    #[test]
    fn text_kinds_are_equivalences((kinds, texts) in kinds_and_texts()) {
        assert_equivalence(Type::String, &kinds, &texts);
    }

    #[test]
    fn the_order_of_kinds_does_not_matter((kinds, texts) in kinds_and_texts()) {
        let reversed: Vec<_> = kinds.iter().rev().copied().collect();
        for pair in texts.windows(2) {
            let verdicts = [&kinds, &reversed].map(|kinds| equal(Type::String, kinds, &pair[0], &pair[1]));
            prop_assert_eq!(verdicts[0], verdicts[1]);
        }
    }

    /// Sets and identities find their partners by hash, which must agree with the comparison.
    #[test]
    fn hashing_agrees_with_comparing((kinds, texts) in kinds_and_texts()) {
        let fields = [optional("f", Type::String).insensitive(&kinds).replaces()];
        let block = Block::new(&fields);
        let table = Resource::new("t", &block).identity(&["f"]);
        for pair in texts.windows(2) {
            let [a, b] = [&pair[0], &pair[1]].map(|text| json!({"f": text}));
            let expected = equal(Type::String, &kinds, &pair[0], &pair[1]);
            prop_assert_eq!(equal(Type::Set(&Type::Block(&block)), &[], &json!([a]), &json!([b])), expected);
            let plan = plan_for(&table, &[stored("old", a)], &[desired("new", b)]);
            prop_assert_eq!(outline(&plan) == "same new from old", expected);
        }
    }

    #[test]
    fn key_case_is_an_equivalence(
        kinds in subsequence(&[Case, Empty], 0..=2),
        maps in prop::collection::vec(prop::collection::btree_map(select(&["k", "K", "j"]), word(), 0..3), 6),
    ) {
        let maps: Vec<_> = maps.iter().map(|entries| json!(entries)).collect();
        assert_equivalence(Type::Map(&Type::String), &[&kinds[..], &[KeyCase]].concat(), &maps);
    }

    #[test]
    fn list_kinds_are_equivalences(
        kinds in subsequence(&[Order, Keys(&["name"]), EmptyBlock], 1..=2),
        lists in prop::collection::vec(prop::collection::vec((word(), word()), 0..3), 6),
    ) {
        let list = |items: &Vec<_>| items.iter().map(|(name, note)| json!({"name": name, "note": note})).collect();
        assert_equivalence(Type::List(&Type::Block(&MEMBER)), &kinds, &lists.iter().map(list).collect::<Vec<_>>());
    }

    #[test]
    fn order_ignores_nothing_but_order(
        [old, new] in prop::array::uniform2(prop::collection::vec(select(&["a", "A", "b"]), 2..5)),
    ) {
        let sorted = |items: &[&str]| with(Vec::from_iter(items.iter().map(|item| item.to_lowercase())), |all| all.sort());
        let verdict = equal(Type::List(&Type::String), &[Order, Case], &json!(old), &json!(new));
        prop_assert_eq!(verdict, sorted(&old) == sorted(&new));
    }
}
