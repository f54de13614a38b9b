//! Generated names.

use schema_runtime::table::Naming::*;
use schema_runtime::table::*;
use schema_runtime::{Map, Occasion, Seed};
use serde_json::json;

use crate::support::*;

static FIELDS: Block = Block::new(&[
    optional("fixed", Type::Number).replaces(),
    optional("name", Type::String).autoname(&[MaxLength(12)]).replaces(),
    optional("name_prefix", Type::String),
]);
static TABLE: Resource = Resource::new("t", &FIELDS).identity(&["name"]).soft_delete();

fn name_in(inputs: &Map) -> &str {
    inputs["name"].as_str().unwrap()
}

/// The name, with `7` as its only random character; or the code of the error.
fn generated(options: &[Naming<'_>], logical_name: &str, values: Json) -> String {
    let options = [options, &[RandomCharset("7")]].concat();
    with_table(
        &[optional("fifo", Type::Bool), optional("name", Type::String).autoname(&options)],
        |table| match table.prepare(&desired(logical_name, values), Occasion::Create, &seed()) {
            Ok(prepared) => prepared.raw_inputs["name"].to_string().trim_matches('"').to_owned(),
            Err(error) => codes(&error.problems),
        },
    )
}

#[test]
fn each_option_shapes_the_name() {
    let rows: &[(&[Naming], &str, &str)] = &[
        (&[], "My_db", "My_db-7777777"),
        (&[Prefix("kv-"), Suffix(".x"), Separator("_"), RandomLength(2)], "db", "kv-db_77.x"),
        (&[Prefix("kv-"), Suffix(".x")], "kv-db.x", "kv-db-7777777.x"),
        (&[Lower], "My_db", "my_db-7777777"),
        (&[Charset("a-z0-9-")], "My_db", "my-db-7777777"),
        (&[Charset("a-zA-Z0-9"), Separator("")], "My_db", "Mydb7777777"),
        (&[ReservedPrefixes(&["gcp-"])], "gcp-gcp-pool", "pool-7777777"),
        (&[ReservedPrefixes(&["gcp-"])], "gcp", "7777777"),
        (&[Charset("a-z0-9-")], "_db[\"eu\"]--a.", "db-eu-a-7777777"),
        (&[Charset("a-z0-9-"), ReservedPrefixes(&["gcp-"])], "_gcp--pool", "pool-7777777"),
        (&[MaxLength(11), Truncate], "ab-cd", "ab-7777777"),
        (&[MinLength(12)], "db", "db-777777777"),
        (&[MaxLength(10)], "éé", "éé-7777777"),
        (&[MaxLength(10)], "abc", "name-too-long"),
        (&[MaxLength(12), Suffix(".x"), Truncate], "abcdef", "ab-7777777.x"),
        (&[Pattern("[a-z].*")], "1db", "name-invalid"),
        (&[Pattern("[a-z]+")], "db", "name-invalid"),
        (&[Pattern("^[a-z]")], "db", "db-7777777"),
    ];
    for (options, logical_name, expected) in rows {
        assert_eq!(generated(options, logical_name, json!({})), *expected, "{options:?}");
    }
}

#[test]
fn a_suffix_may_depend_on_another_field() {
    let options = [Suffix(".fifo"), SuffixWhen(&[("fifo", Test::Equals("true"))]), RandomLength(1)];
    for (fifo, expected) in [
        (json!(true), "q-7.fifo"),
        (json!(false), "q-7"),
        (json!(null), "q-7"),
        (unknown(), r#"{"$unknown": true}"#),
    ] {
        assert_eq!(generated(&options, "q", json!({"fifo": fifo})), expected);
    }
}

#[test]
fn a_written_name_is_never_rewritten_or_refused() {
    assert_eq!(
        generated(&[MaxLength(9), Lower], "a", json!({"name": "Far Too Long"})),
        "Far Too Long"
    );
}

#[test]
fn a_stored_name_is_kept_although_the_rule_would_not_give_it() {
    let logical_name = "far-too-long-for-the-rule";
    let values = json!({"name": "Written By Hand"});
    let old = with(stored(logical_name, values.clone()), |old| old.inputs = Some(map(&values)));
    let plan = plan_for(&TABLE, &[old], &[desired(logical_name, json!({}))]);
    assert_eq!(outline(&plan), format!("same {logical_name}"));
    assert_eq!(plan.steps[0].raw_inputs, Some(map(&values)));
    assert_plan(&TABLE, &[], &[desired(logical_name, json!({}))], "name-too-long");
}

#[test]
fn a_seed_makes_preview_and_apply_agree() {
    let name = |seed: Seed| {
        name_in(&TABLE.prepare(&desired("a", json!({})), Occasion::Create, &seed).unwrap().inputs)
            .to_owned()
    };
    assert_eq!(name(seed()), "a-dba7a74", "names in use depend on how the seed is hashed");
    assert_ne!(name(seed()), name(Seed::Fixed(b"another".to_vec())));
    assert_ne!(name(Seed::Random), name(Seed::Random));
}

#[test]
fn a_replacement_gets_a_new_name_and_so_escapes_a_soft_delete() {
    let first = prepare(&TABLE, json!({})).unwrap().inputs;
    let plan =
        plan_for(&TABLE, &[stored("a", json_of(&first))], &[desired("a", json!({"fixed": 1}))]);
    assert_eq!(outline(&plan), "replace a, name-stays-reserved");
    assert_ne!(name_in(plan.steps[0].inputs.as_ref().unwrap()), name_in(&first));
}

#[test]
fn no_name_is_generated_beside_a_field_that_conflicts() {
    for constraint in [
        Constraint::Conflict("name", "name_prefix"),
        Constraint::ExactlyOneOf(&["name", "name_prefix"]),
    ] {
        let constraints = [constraint];
        let table = TABLE.constraints(&constraints);
        assert_eq!(
            json_of(&prepare(&table, json!({"name_prefix": "p"})).unwrap().inputs),
            json!({"name_prefix": "p"})
        );
        assert!(name_in(&prepare(&table, json!({})).unwrap().inputs).starts_with("a-"));
    }
}

#[test]
fn each_field_and_element_gets_its_own_name() {
    static PART: Block = Block::new(&[optional("name", Type::String).autoname(&[])]);
    let fields = [
        optional("name", Type::String).autoname(&[]),
        optional("parts", Type::List(const { &Type::Block(&PART) })),
    ];
    let inputs = json_of(&with_table(&fields, |table| {
        prepare(table, json!({"parts": [{}, {}]})).unwrap().inputs
    }));
    let names = [&inputs, &inputs["parts"][0], &inputs["parts"][1]]
        .map(|block| block["name"].as_str().unwrap());
    assert_eq!(std::collections::BTreeSet::from(names).len(), 3);
}
