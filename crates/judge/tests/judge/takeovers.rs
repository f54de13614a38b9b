//! What `takeover`, `service_fills` and `soft_delete` mean for a delete.

use schema_engine::Engine;
use schema_engine::plan::{Before, Operation, Plan};
use schema_judge::{Caution, Rules, Ruling, Trial};
use schema_runtime::table::{Block, Test, Type, computed, optional, required};
use schema_runtime::{Map, Provider, Resource, Value};

static FIELDS: Block = Block::new(&[
    optional("adopt", Type::Bool).replaces(),
    required("name", Type::String).replaces(),
    computed("policy", Type::String),
    optional("size", Type::Number),
]);
static GUARDED: Resource = Resource::new("queue", &FIELDS).identity(&["name"]).guard_deletes();

fn values(json: &str) -> Map {
    let mut members = Value::from_json(json).unwrap().as_map().unwrap().clone();
    members.insert("name".into(), "jobs".into());
    members
}

fn stored(address: &str, json: &str) -> Operation {
    let before = Before {
        schema_version: None,
        state: values(json),
        inputs: None,
        alias: None,
        scope: Map::new(),
        configuration: None,
        dependencies: Vec::new(),
    };
    Operation { before: Some(before), deletes: true, ..at(address) }
}

fn created(json: &str) -> Operation {
    Operation { after: Some(values(json)), creates: true, ..at("queue.new") }
}

fn at(address: &str) -> Operation {
    let type_name = "queue".to_owned();
    Operation {
        address: address.into(),
        stored_at: address.into(),
        type_name,
        ..Operation::default()
    }
}

fn ruling(table: &Resource<'_>, mut trial: Trial, operations: Vec<Operation>) -> String {
    let plan = Plan { operations, ..Plan::new(Engine::Terraform, "tofu") };
    let tables = [table];
    let provider = Provider::new("made-up", "1.0.0", &tables);
    let Ruling::Final(deletes) =
        trial.judge(&plan, &Rules { providers: &[&provider], allowed: &[] })
    else {
        return "move".to_owned();
    };
    let skips =
        deletes.kept.iter().map(|kept| format!("skip; {}", kept.if_untracked.as_ref().unwrap()));
    let stops = deletes.stops.iter().map(|stop| format!("stop; {stop}"));
    let warnings = deletes.warnings.iter().map(|warning| format!("run; {warning}"));
    skips.chain(stops).chain(warnings).collect()
}

fn rename(table: &Resource<'_>, trial: fn(Caution) -> Trial, old: &str, new: &str) -> String {
    ruling(table, trial(Caution::Usual), vec![stored("queue.old", old), created(new)])
}

#[test]
fn no_delete_is_skipped_for_a_create_that_would_be_refused() {
    let saved =
        |table: &Resource<'_>, new| rename(table, Trial::without_moves, r#"{"size": 1}"#, new);
    assert!(saved(&GUARDED, r#"{"size": 2}"#).starts_with("skip; apply again"));
    let choosy = GUARDED.takes_over_unchanged();
    assert!(saved(&choosy, r#"{"size": 1}"#).starts_with("skip; import it"));
    assert!(
        saved(&choosy, r#"{"size": 2}"#)
            .contains("would not let the create of `queue.new` take it over")
    );
}

#[test]
fn a_record_that_asks_to_adopt_is_not_moved_into_a_replacement() {
    let table = GUARDED.takes_over_if(&[("adopt", Test::Equals("true"))]);
    assert_eq!(rename(&table, Trial::new, "{}", "{}"), "move");
    assert!(rename(&table, Trial::without_moves, "{}", "{}").starts_with("stop"));
    assert!(rename(&table, Trial::new, "{}", r#"{"adopt": true}"#).starts_with("skip"));
}

#[test]
fn a_setting_that_would_stay_stops_a_skip_and_if_it_was_surely_written_a_move() {
    let table = GUARDED.service_fills(&[("policy", Test::Equals("\"private\""))]);
    let [private, public] = [r#"{"policy": "private"}"#, r#"{"policy": "public"}"#];
    assert!(
        rename(&GUARDED, Trial::without_moves, private, "{}")
            .contains("may then keep its `policy`")
    );
    assert!(rename(&table, Trial::without_moves, private, "{}").starts_with("skip"));
    assert_eq!(rename(&table, Trial::new, private, "{}"), "move");
    assert_eq!(rename(&table, Trial::new, public, public), "move");
    assert!(rename(&table, Trial::new, public, "{}").contains("would keep its `policy`"));

    let own_resource =
        Operation { type_name: "queue_policy".into(), ..stored("queue_policy.a", public) };
    let operations = vec![stored("queue.old", public), created("{}"), own_resource];
    assert_eq!(ruling(&table, Trial::new(Caution::Usual), operations), "move");
}

#[test]
fn a_move_is_withdrawn_if_the_next_plan_finds_no_object() {
    let tables = [&GUARDED];
    let provider = Provider::new("made-up", "1.0.0", &tables);
    let plan = Plan {
        operations: vec![stored("queue.old", "{}"), created("{}")],
        ..Plan::new(Engine::Terraform, "tofu")
    };
    let mut trial = Trial::new(Caution::Usual);
    assert!(matches!(
        trial.judge(&plan, &Rules { providers: &[&provider], allowed: &[] }),
        Ruling::PlanAgain
    ));
    assert!(
        ruling(&GUARDED, trial, vec![created("{}")])
            .contains("`queue.new` does not find the object")
    );
}

#[test]
fn a_name_that_stays_taken_is_a_warning_even_for_a_strict_run() {
    let found = ruling(
        &GUARDED.soft_delete(),
        Trial::new(Caution::Strict),
        vec![stored("queue.old", "{}")],
    );
    assert!(found.starts_with("run; name-stays-reserved"), "{found}");
}
