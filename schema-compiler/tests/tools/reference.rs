//! Holds the editor's schema and the list of diagnostics against the rest of the tree, which a
//! published crate lacks.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use schema_overlay::diagnostic::Code;
use schema_overlay::rules::{Vocabulary, vocabulary};

use crate::support::Json;

fn schema() -> Json {
    serde_json::from_str(include_str!("../../overlay.schema.json")).unwrap()
}

fn validator() -> impl Fn(&str) -> Result<(), String> {
    let mut compiler = boon::Compiler::new();
    let mut schemas = boon::Schemas::new();
    compiler.add_resource("urn:overlay", schema()).unwrap();
    let index = compiler.compile("urn:overlay", &mut schemas).unwrap();
    move |text| {
        schemas
            .validate(&toml::from_str(text).unwrap(), index)
            .map_err(|error| format!("{error:#}"))
    }
}

#[test]
fn the_shipped_overlays_and_the_references_examples_are_valid() {
    let validate = validator();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let entries =
        |folder: &Path| folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let files = entries(&root.join("overlays")).flat_map(|folder| entries(&folder));
    let files: Vec<_> = files
        .filter(|path| path.extension().is_some_and(|extension| extension == "toml"))
        .collect();
    assert!(!files.is_empty());
    for path in files {
        assert_eq!(validate(&fs::read_to_string(&path).unwrap()), Ok(()), "{}", path.display());
    }
    for rest in fs::read_to_string(root.join("docs/overlays.md")).unwrap().split("```toml").skip(1)
    {
        assert_eq!(validate(rest.split("```").next().unwrap()), Ok(()));
    }
}

#[test]
fn mistakes_are_invalid_at_any_depth_of_a_path() {
    let validate = validator();
    for (right, wrong) in [
        ("identity = ['a']", "identiy = ['a']"),
        ("identity = false", "identity = true"),
        ("insensitive.a.b = ['case', { keys = ['c'] }]", "insensitive.a.b = ['cases']"),
        ("autoname.a.b.max_length = 3", "autoname.a.b.max_len = 3"),
        ("defaults_from.a.b.rust = 'crate::f'", "defaults_from.a.b = 'crate::f'"),
        ("conflicts_with.a.b = ['c']", "conflicts_with.a.b = 'c'"),
        ("exactly_one_of = [['a', 'b']]", "exactly_one_of = ['a', 'b']"),
        (
            "replace_on_change = [{ path = 'a', when = 'added' }]",
            "replace_on_change = [{ path = 'a' }]",
        ),
        (
            "upgrades = [{ steps = [{ rename = 'a', to = 'b' }] }]",
            "upgrades = [{ steps = [{ rename = 'a' }] }]",
        ),
    ] {
        assert_eq!(validate(&format!("[resources.x]\n{right}")), Ok(()));
        assert!(validate(&format!("[resources.x]\n{wrong}")).is_err(), "{wrong}");
    }
}

#[test]
fn the_reference_has_a_row_for_each_code_and_no_other() {
    let page = include_str!("../../../docs/diagnostics.md");
    let rows: Vec<_> =
        page.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("` | ")).collect();
    let own = Code::OWN.iter().map(|code| code.as_str());
    let all: BTreeSet<_> =
        own.chain(schema_runtime::Code::ALL.iter().map(|code| code.as_str())).collect();
    assert_eq!(rows.iter().map(|(code, _)| *code).collect::<BTreeSet<_>>(), all);

    let starred: BTreeSet<_> =
        rows.iter().filter(|row| row.1.starts_with("warning*")).map(|row| row.0).collect();
    assert_eq!(starred, Code::ALLOWABLE.iter().map(|code| code.as_str()).collect());
}

#[test]
fn each_described_word_has_exactly_one_description() {
    let schema = schema();
    let mut described = 0;
    let mut pending = vec![&schema];
    while let Some(node) = pending.pop() {
        if let Some(descriptions) = node["enumDescriptions"].as_array() {
            assert_eq!(descriptions.len(), node["enum"].as_array().unwrap().len(), "{node}");
            described += 1;
        }
        pending.extend(
            node.as_array()
                .into_iter()
                .flatten()
                .chain(node.as_object().into_iter().flat_map(|o| o.values())),
        );
    }
    assert!(described > 0);
}

fn keys(object: &Json) -> BTreeSet<&str> {
    object["properties"].as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn the_json_schema_has_the_rules_own_keys_and_words() {
    let schema = schema();
    let at = |place: &str| {
        if place == "file" {
            &schema
        } else {
            schema.pointer(&format!("/definitions/{place}")).expect(place)
        }
    };
    for entry in vocabulary() {
        match entry {
            Vocabulary::Keys(place, known) => {
                assert_eq!(keys(at(place)), BTreeSet::from_iter(known), "{place}")
            }
            Vocabulary::Words(place, known) => {
                let listed =
                    at(place)["enum"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
                assert_eq!(BTreeSet::from_iter(listed), BTreeSet::from_iter(known), "{place}");
            }
            Vocabulary::Forms(place, known) => {
                let listed: BTreeSet<_> =
                    at(place)["anyOf"].as_array().unwrap().iter().map(keys).collect();
                assert_eq!(
                    listed,
                    known.iter().map(|form| form.iter().copied().collect()).collect(),
                    "{place}"
                );
            }
        }
    }
}

#[test]
fn each_key_and_word_is_in_the_manual() {
    let manual = [
        include_str!("../../../docs/overlays.md"),
        include_str!("../../../docs/diagnostics.md"),
        include_str!("../../../docs/commands.md"),
        include_str!("../../../docs/probing.md"),
    ]
    .concat();
    for entry in vocabulary() {
        let words = match entry {
            Vocabulary::Keys(_, words) | Vocabulary::Words(_, words) => words,
            Vocabulary::Forms(_, forms) => forms.concat(),
        };
        for word in words {
            let spellings = [
                format!("`{word}`"),
                format!("{word} = "),
                format!("\"{word}\""),
                format!("[{word}."),
                format!(".{word}]"),
            ];
            assert!(spellings.iter().any(|spelling| manual.contains(spelling)), "{word}");
        }
    }
}

#[test]
fn each_key_has_a_description() {
    let schema = schema();
    let mut pending = vec![&schema];
    while let Some(node) = pending.pop() {
        for (key, property) in node["properties"].as_object().into_iter().flatten() {
            assert!(property["description"].is_string(), "{key}");
        }
        pending.extend(node.as_object().into_iter().flat_map(|members| members.values()));
        pending.extend(node.as_array().into_iter().flatten());
    }
}
