//! Seeded properties: order leaves no trace, and no input makes the program panic.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::import::imported;
use crate::schemas::{cloud, nestings, object, pulumi, reference, site};
use crate::support::{Json, Project, RULES};

/// The same cases on every run, and no files.
fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    }
}

/// Rules that overlap, each with the items of its array in place of `@`.
const OVERLAPPING: [(&str, &[&str]); 16] = [
    ("'*'.insensitive.location = [@]", &["'case'", "'spaces'", "'trim'"]),
    ("'acme_b*'.insensitive.tier = [@]", &["{ ignore = 'a' }", "{ ignore = 'b' }", "'case'"]),
    ("'*bucket'.insensitive.tier = [@]", &["'case'", "{ ignore = 'b' }", "{ ignore = 'a' }"]),
    ("acme_bucket.insensitive.rule = { keys = [@] }", &["'name'", "'action'"]),
    ("acme_bucket.insensitive.owner = { aliases = { @ } }", &["a = 'b'", "b = 'c'", "d = 'c'"]),
    (
        "'acme_*'.replace_on_change = [@]",
        &["'location'", "'rule'", "{ path = 'zones', when = 'added' }"],
    ),
    (
        "acme_bucket.replace_on_change = [@]",
        &["'!rule.days'", "{ path = 'zones', when = 'removed' }", "'size'"],
    ),
    ("acme_bucket.identity = [@]", &["'name'", "'location'"]),
    ("'*'.scope = [@]", &["'project'", "'region'"]),
    ("'*'.autoname.name = { @ }", &["max_length = 30", "case = 'lower'", "prefix = 'a'"]),
    ("acme_queue.autoname.name.reserved_prefixes = [@]", &["'x'", "'y'"]),
    ("acme_bucket.conflicts_with.policy = [@]", &["'policy_file'", "'public'"]),
    ("'acme_*'.exactly_one_of = [[@]]", &["'key_id'", "'owner'", "'tier'"]),
    (
        "acme_queue.examples = [@]",
        &["{ inputs = {}, action = 'create' }", "{ state = {}, action = 'delete' }"],
    ),
    ("'acme_k*'.upgrades = [@]", &["{ from = '1.0.0', steps = [{ drop = 'legacy' }] }"]),
    (
        "acme_key.upgrades = [@]",
        &["{ steps = [{ convert = 'hours' }] }", "{ from = '1.0.0', steps = [{ drop = 'algo' }] }"],
    ),
];

fn shuffled_rules() -> impl Strategy<Value = Vec<(usize, String)>> {
    let rule = |(line, items): (&'static str, &[&'static str])| {
        let written =
            move |items: Vec<&str>| format!("resources.{}\n", line.replace('@', &items.join(", ")));
        (0..3_usize, Just(items.to_vec()).prop_shuffle().prop_map(written))
    };
    Vec::from(OVERLAPPING.map(rule)).prop_shuffle()
}

fn path() -> impl Strategy<Value = String> + Clone {
    let names = "* ** *e* name id rule days subject hours algo tags route children host origin mirrors url é ! a[0] ";
    prop::collection::vec(select(names.split(' ').collect::<Vec<_>>()), 1..4)
        .prop_map(|segments| segments.join("."))
}

/// A rule of any key, with paths in place of `P` and `Q`, and a value of any sort in place of `V`.
fn rule() -> impl Strategy<Value = String> {
    let rules = [
        "replace_on_change = ['P', '!Q', { path = 'P', when = V }]",
        "insensitive.'P' = V",
        "insensitive.'P' = ['empty', { keys = ['Q'] }]",
        "identity = ['P', 'Q']",
        "scope = ['P']",
        "computed = ['P']",
        "defaults.'P' = V",
        "defaults_from.'P'.rust = V",
        "autoname.'P' = { charset = V, pattern = V, max_length = 9, suffix = 'x', suffix_when = { 'Q' = V } }",
        "autoname.'P'.random_charset = V",
        "conflicts_with.'P' = ['Q']",
        "exactly_one_of = [['P', 'Q'], V]",
        "previous_types = [V]",
        "upgrades = [{ from = '1.0.0', steps = [{ rename = 'P', to = 'Q' }, { convert = 'Q' }] }]",
        "upgrades = [{ steps = [{ rename = 'P', to = 'Q' }, { drop = 'P' }, { fill = 'Q', value = V }] }]",
        "upgrades = [{ when = { missing = 'P' }, steps = [{ template = 'Q', value = '{P}' }] }]",
        "upgrades = [{ when = { present = 'P' }, steps = [{ map_values = 'Q', values = { a = V } }] }]",
        "examples = [{ state = { 'P' = V }, inputs = { 'Q' = V }, action = 'same' }]",
    ];
    let values = "true false 0 -1 1e999 nan 0xffffffffffffffffff 1979-05-27 '' 'case' 'added' 'z-a' '(' 'é' 'a::b' [] [[]] {} [{a=1}]";
    let resources = ["*", "acme_bucket", "acme_key", "*Site", "acme:index/site:Site"];
    let value = select(values.split(' ').collect::<Vec<_>>());
    (select(resources.to_vec()), select(rules.to_vec()), path(), path(), value).prop_map(
        |(resource, rule, p, q, value)| {
            format!(
                "resources.'{resource}'.{}",
                rule.replace('P', &p).replace('Q', &q).replace('V', value)
            )
        },
    )
}

/// The JSON pointers of every value below `json`.
fn pointers(json: &Json, prefix: &str, found: &mut Vec<String>) {
    let members =
        json.as_object().into_iter().flatten().map(|(key, inner)| (key.replace('/', "~1"), inner));
    let items = json
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .map(|(index, inner)| (index.to_string(), inner));
    for (key, inner) in members.chain(items) {
        found.push(format!("{prefix}/{key}"));
        pointers(inner, &format!("{prefix}/{key}"), found);
    }
}

/// Four object types that refer to each other in any way.
fn tangled_package() -> impl Strategy<Value = Json> {
    let property = (0..5_usize, 0..4_usize).prop_map(|(form, target)| {
        let target = reference(&format!("T{target}"));
        match form {
            0 => json!({"type": "string"}),
            1 => json!({"type": "array", "items": target}),
            2 => json!({"type": "object", "additionalProperties": target}),
            3 => json!({"oneOf": [target, reference("T0")]}),
            _ => target,
        }
    });
    prop::collection::vec([property.clone(), property], 5).prop_map(|blocks| {
        let members =
            |at: usize| json!({"a": blocks[at][0], "b": blocks[at][1], "host": {"type": "string"}});
        pulumi(members(4), (0..4).map(|at| (format!("T{at}"), object(members(at)))).collect())
    })
}

#[track_caller]
fn assert_no_panic(project: &Project, command: &str) {
    let outcome = project.run(command);
    assert!(
        outcome.status == 0 || outcome.status == 1 && outcome.stderr.contains("error["),
        "{outcome:?}"
    );
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_order_of_files_tables_and_kinds_changes_no_byte(rules in shuffled_rules()) {
        let plain = OVERLAPPING.map(|(line, items)| format!("resources.{}\n", line.replace('@', &items.join(", "))));
        let shuffled = Project::new(&cloud(), "");
        for file in 0..3 {
            let lines: String = rules.iter().filter(|(own, _)| *own == file).map(|(_, line)| line.as_str()).collect();
            shuffled.write(&format!("overlays/acme/{file}.toml"), lines);
        }
        prop_assert_eq!(shuffled.tables(), Project::new(&cloud(), &plain.concat()).tables());
    }

    #[test]
    fn any_recursive_schema_and_its_snapshot_build_the_same_tables(schema in tangled_package()) {
        let rules = "[resources.'*']\ninsensitive.'**.host' = 'case'\nreplace_on_change = ['a']";
        prop_assert_eq!(imported(&schema).write(RULES, rules).tables(), Project::new(&[schema], rules).tables());
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn no_rule_makes_it_panic(rules in prop::collection::vec(rule(), 1..12), is_pulumi: bool) {
        let project = Project::new(&if is_pulumi { [site(), site()] } else { cloud() }, "");
        for (file, rule) in rules.iter().enumerate() {
            project.write(&format!("overlays/acme/{file}.toml"), rule);
        }
        // What `check` accepts must also reach the emitter and the runtime.
        let report = project.json("check");
        for found in report["diagnostics"].as_array().unwrap() {
            project.write(found["file"].as_str().unwrap(), "");
        }
        assert_no_panic(&project, "build");
        assert_no_panic(&project, "test");
    }

    #[test]
    fn no_damage_to_an_overlay_makes_it_panic(rule in rule(), start: Index, length in 0..4_usize, text in "[\\PC\n\r\\[\\]{}'\".=]{0,3}") {
        let mut characters: Vec<_> = rule.chars().collect();
        let start = start.index(characters.len());
        characters.splice(start..characters.len().min(start + length), text.chars());
        assert_no_panic(&Project::new(&cloud()[1..], &String::from_iter(characters)), "check");
    }

    #[test]
    fn no_damage_to_a_schema_or_a_snapshot_makes_it_panic(
        mut schema in select(vec![
            nestings(),
            site(),
            serde_json::from_str(include_str!("fixtures/format-1-terraform.json")).unwrap(),
            serde_json::from_str(include_str!("fixtures/format-1-pulumi.json")).unwrap(),
        ]),
        place: Index,
        value in select(vec![
            json!(null), json!(-1), json!(true), json!(""), json!("route"), json!([]), json!({}), json!(["list"]),
            json!({"block": "route"}), json!({"one_of": []}), json!({"tuple": []}), reference("Route"),
        ]),
    ) {
        let mut found = Vec::new();
        pointers(&schema, "", &mut found);
        *schema.pointer_mut(place.get::<String>(&found)).unwrap() = value;
        let project = Project::new(&[schema], "resources.'*'.insensitive.'**' = 'empty'");
        assert_no_panic(&project, "build");
        assert_no_panic(&project, "import overlays/acme/upstream/1.0.0.json --into copy --release 1");
    }
}
