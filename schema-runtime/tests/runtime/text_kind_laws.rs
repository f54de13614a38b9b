//! The kinds for XML, YAML, quantities, text records and JSON with options are equivalences.
//! `short_for` is less.

use proptest::prelude::*;
use proptest::sample::select;
use schema_runtime::table::*;
use serde_json::json;

use crate::support::*;

fn same(kind: Kind<'_>, a: &str, b: &str) -> bool {
    with_table(
        &[optional("f", Type::String).insensitive(&[kind]), optional("zone", Type::String)],
        |table| {
            changes(table, json!({"f": a, "zone": "z"}), json!({"f": b, "zone": "z"})).is_empty()
        },
    )
}

/// Few pieces, so that texts often parse, and are often equal.
fn texts(pieces: &'static [&'static str]) -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec(
        prop::collection::vec(select(pieces), 0..4).prop_map(|pieces| pieces.concat()),
        24,
    )
}

const KINDS: &[(Kind<'_>, &str, &[&str], &str)] = &[
    (
        Kind::Xml,
        "<r>",
        &["<a/>", "<a></a>", " ", "\n", "x", "<!--c-->", "<a k='1'/>", "<a k=\"1\"/>", "<a>"],
        "</r>",
    ),
    (
        Kind::Yaml,
        "",
        &[
            "a: 1\n",
            "a: '1'\n",
            "b: x\n",
            "b: 'x'\n",
            "# c\n",
            "\n",
            "c: [x]\n",
            "c:\n- x\n",
            "---\n",
        ],
        "",
    ),
    (Kind::Quantity, "1", &["0", ".", "000", "m", "k", "Ki", "024", "e3"], ""),
    (Kind::DnsText, "", &["a", "\"a\"", " ", "\"", "\\", "b"], ""),
    (
        Kind::JsonWith(&[("d", "1")], &["o"]),
        "[0",
        &[",{}", ",{\"d\":1}", ",{\"o\":[1,2]}", ",{\"o\":[2,1]}", " "],
        "]",
    ),
];

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn each_is_an_equivalence((case, texts) in select(KINDS).prop_flat_map(|case| (Just(case), texts(case.2)))) {
        let (kind, start, _, end) = case;
        let texts: Vec<_> = texts.iter().map(|middle| format!("{start}{middle}{end}")).collect();
        let classes: Vec<Vec<_>> = texts.iter().map(|a| texts.iter().map(|b| same(kind, a, b)).collect()).collect();
        for (a, class) in classes.iter().enumerate() {
            for b in 0..texts.len() {
                // Two are equal exactly if they equal the same others.
                prop_assert_eq!(class[b], *class == classes[b], "{:?} and {:?}", &texts[a], &texts[b]);
            }
        }
    }

    #[test]
    fn short_for_is_symmetric_and_never_equates_two_long_texts(texts in texts(&["z:1/", "z:2/", "y:1/", "a", "b"])) {
        let kind = Kind::ShortFor("{zone}:[0-9]/");
        for (a, b) in texts.iter().flat_map(|a| texts.iter().map(move |b| (a, b))).filter(|(a, b)| a.len() < b.len()) {
            let is_its_long_form = [format!("z:1/{a}"), format!("z:2/{a}")].contains(b);
            let expected = is_its_long_form && !a.is_empty() && !a.starts_with("z:");
            prop_assert_eq!((same(kind, a, b), same(kind, b, a)), (expected, expected), "{} and {}", a, b);
        }
    }
}
