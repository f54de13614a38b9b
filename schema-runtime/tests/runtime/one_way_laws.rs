//! The rules that excuse what a service does never hide what a user does.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use schema_runtime::table::*;
use schema_runtime::{Action, Stored};
use serde_json::json;

use crate::support::*;

const AUTOMATIC: Tests<'_> = &[("automatic", Test::Equals("true"))];
static LOG: Block = Block::new(&[
    output("id", Type::String),
    optional("kept_days", Type::Number).rules(&[Rule::ServiceRaises(&[], 0)]),
    optional("name", Type::String),
    optional("on", Type::Bool),
]);
static FIELDS: Block = Block::new(&[
    optional("automatic", Type::Bool),
    optional("logs", Type::Set(&Type::Block(&LOG)))
        .insensitive(&[Kind::Keys(&["name"])])
        .rules(&[Rule::ServiceAdds(Addition::Block(&[("on", Test::Equals("false"))]))]),
    optional("port", Type::Number).rules(&[Rule::IgnoreChange(Transition::new().when(AUTOMATIC))]),
    optional("tags", Type::Map(&Type::String))
        .rules(&[Rule::ServiceAdds(Addition::Key(Test::Matches("^own:")))]),
    optional("version", Type::String).rules(&[Rule::ServiceRaises(AUTOMATIC, 1)]),
    optional("zones", Type::List(&Type::String))
        .rules(&[Rule::ServiceAdds(Addition::Element(Test::Matches("^own")))]),
]);
static TABLE: Resource = Resource::new("t", &FIELDS).replacement_known();

type Edit = fn(&mut Json);

fn programs() -> impl Strategy<Value = Json> {
    let names = || subsequence(vec!["a", "b", "c"], 0..=3);
    (names(), names(), names(), select(vec!["x", "y"]), 1..3, 0..3, any::<bool>()).prop_map(
        |(logs, tags, zones, tag, major, small, automatic)| {
            let logs = Vec::from_iter(logs.iter().map(|name| json!({"name": name, "on": true, "kept_days": small})));
            let tags = Json::from_iter(tags.into_iter().map(|key| (key, tag)));
            let version = format!("{major}.{small}");
            json!({"logs": logs, "tags": tags, "zones": zones, "version": version, "port": small, "automatic": automatic})
        },
    )
}

/// Stores what it is sent, and then does all that the rules say it does. What it adds in each round
/// is new.
fn service(sent: &Json, round: usize) -> Json {
    let mut state = sent.clone();
    state["tags"][format!("own:{round}")] = json!("z");
    state["zones"].as_array_mut().unwrap().insert(0, json!(format!("own{round}")));
    let logs = state["logs"].as_array_mut().unwrap();
    for log in logs.iter_mut() {
        log["kept_days"] = json!(log["kept_days"].as_u64().unwrap_or(0) + 5);
        log["id"] = json!("given");
    }
    logs.insert(0, json!({"name": format!("own{round}"), "on": false, "id": "given"}));
    if sent["automatic"] == true {
        state["version"] =
            json!(format!("{}.{}", &sent["version"].as_str().unwrap()[..1], 10 + round));
        state["port"] = json!(99);
    }
    state
}

fn record(state: &Json, written: &Json, stores_inputs: bool) -> Stored {
    if stores_inputs {
        with_inputs(state.clone(), written.clone())
    } else {
        stored("a", state.clone())
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn an_applied_plan_settles_and_removes_nothing_of_the_services(
        programs in prop::collection::vec(programs(), 2..5),
        stores_inputs: bool,
    ) {
let mut state = service(&programs[0], 0);
let mut written = programs[0].clone();
let mut rounds = 1;
        for program in &programs[1..] {
            let plan = plan_for(&TABLE, &[record(&state, &written, stores_inputs)], &[desired("a", program.clone())]);
            let step = &plan.steps[0];
            prop_assert_eq!(&json_of(step.raw_inputs.as_ref().unwrap()), program);
            if step.action == Action::Update {
                let sent = json_of(step.inputs.as_ref().unwrap());
                prop_assert!(!sent.to_string().contains("given"));
state = service(&sent, rounds);
written = program.clone();
rounds += 1;
            }
            let again = plan_for(&TABLE, &[record(&state, &written, stores_inputs)], &[desired("a", program.clone())]);
            prop_assert_eq!(outline(&again), "same a");
            for field in ["logs", "tags", "zones"] {
                prop_assert_eq!(state[field].to_string().matches("own").count(), rounds, "{}", &state[field]);
            }
        }
    }

    #[test]
    fn what_no_rule_names_still_shows(program in programs(), stores_inputs: bool) {
        let record = record(&service(&program, 0), &program, stores_inputs);
        let edits: [(&str, Edit); 9] = [
            ("tags", |tags| tags["new"] = json!("x")),
            ("tags", |tags| tags["own:0"] = json!("other")),
            ("tags", |tags| drop(tags.as_object_mut().unwrap().remove("a"))),
            ("zones", |zones| zones.as_array_mut().unwrap().push(json!("own9"))),
            ("zones", |zones| drop(zones.as_array_mut().unwrap().pop())),
            ("logs", |logs| logs.as_array_mut().unwrap().push(json!({"name": "own0", "on": true}))),
            ("logs", |logs| drop(logs.as_array_mut().unwrap().pop())),
            ("version", |version| *version = json!(format!("{}.11", &version.as_str().unwrap()[..1]))),
            ("version", |version| *version = json!("0.1")),
        ];
        for (field, edit) in edits {
            let edited = with(program.clone(), |program| edit(&mut program[field]));
            prop_assert!(edited == program || changes_to(&TABLE, &record, edited).contains(field), "{}", field);
        }
    }

    #[test]
    fn an_unknown_hides_nothing(program in programs(), stores_inputs: bool) {
        let record = record(&service(&program, 0), &program, stores_inputs);
        let with_unknown = |field: &str| changes_to(&TABLE, &record, with(program.clone(), |all| all[field] = unknown()));
        for field in ["logs", "port", "tags", "version", "zones"] {
            prop_assert_eq!(with_unknown(field), field);
        }
        let expected = if program["automatic"] == true { "automatic port version" } else { "automatic" };
        prop_assert_eq!(with_unknown("automatic"), expected);
    }

    #[test]
    fn stored_inputs_show_a_deliberate_removal_or_lowering(program in programs()) {
        let written = with(program.clone(), |written| {
            written["tags"]["own:mine"] = json!("x");
            written["zones"].as_array_mut().unwrap().push(json!("own-mine"));
            written["version"] = json!(format!("{}.5", &program["version"].as_str().unwrap()[..1]));
        });
        let record = with_inputs(service(&written, 0), written);
        prop_assert_eq!(changes_to(&TABLE, &record, program), r#"tags["own:mine"] version zones"#);
    }
}
