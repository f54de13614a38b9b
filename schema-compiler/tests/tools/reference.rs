//! Holds the editor's schema and the list of diagnostics against the rest of the tree, which a published crate lacks.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::support::Json;

fn schema() -> Json {
    serde_json::from_str(include_str!("../../overlay.schema.json")).unwrap()
}

fn validator() -> impl Fn(&str) -> Result<(), String> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:overlay", schema()).unwrap();
    let index = compiler.compile("urn:overlay", &mut schemas).unwrap();
    move |text| schemas.validate(&toml::from_str(text).unwrap(), index).map_err(|error| format!("{error:#}"))
}

#[test]
fn the_shipped_overlays_and_the_references_examples_are_valid() {
    let (validate, root) = (validator(), Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    let entries = |folder: &Path| folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let files = entries(&root.join("overlays")).flat_map(|folder| entries(&folder));
    let files: Vec<_> = files.filter(|path| path.extension().is_some_and(|extension| extension == "toml")).collect();
    assert!(!files.is_empty());
    for path in files {
        assert_eq!(validate(&fs::read_to_string(&path).unwrap()), Ok(()), "{}", path.display());
    }
    for rest in fs::read_to_string(root.join("docs/overlays.md")).unwrap().split("```toml").skip(1) {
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
        ("replace_on_change = [{ path = 'a', when = 'added' }]", "replace_on_change = [{ path = 'a' }]"),
        ("upgrades = [{ steps = [{ rename = 'a', to = 'b' }] }]", "upgrades = [{ steps = [{ rename = 'a' }] }]"),
    ] {
        assert_eq!(validate(&format!("[resources.x]\n{right}")), Ok(()));
        assert!(validate(&format!("[resources.x]\n{wrong}")).is_err(), "{wrong}");
    }
}

#[test]
fn the_reference_has_a_row_for_each_code_and_no_other() {
    let page = include_str!("../../../docs/diagnostics.md");
    let rows: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("` | ")).collect();
    let source = include_str!("../../src/diagnostic/code.rs").split_once("\ncodes! {").unwrap().1;
    let own = source.split_once('}').unwrap().0.split('"').skip(1).step_by(2);
    let all: BTreeSet<_> = own.chain(schema_runtime::Code::ALL.iter().map(|code| code.as_str())).collect();
    assert_eq!(rows.iter().map(|(code, _)| *code).collect::<BTreeSet<_>>(), all);

    // A unit test holds this list against the parser's.
    let allowed = &schema()["definitions"]["section"]["properties"]["allow"]["items"]["enum"];
    let starred: BTreeSet<_> = rows.iter().filter(|row| row.1.starts_with("warning*")).map(|row| row.0).collect();
    assert_eq!(starred, allowed.as_array().unwrap().iter().map(|code| code.as_str().unwrap()).collect());
}
