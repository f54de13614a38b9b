//! Plans, run against a service in which a create overwrites and a delete asks no questions.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::subsequence;
use schema_runtime::table::*;
use schema_runtime::{Action, Cause, Desired, Map, Plan, PlanStep, Stored};
use serde_json::json;

use crate::support::*;

static FIELDS: Block = Block::new(&[
    required("fixed", Type::Bool).replaces(),
    required("group", Type::Bool).replaces(),
    required("key", Type::String).insensitive(&[Kind::Case]).replaces(),
    required("size", Type::Bool),
]);
static TABLE: Resource =
    Resource::new("t", &FIELDS).identity(&["group", "key"]).replacement_known();

const NAMES: &[&str] = &["a", "b", "c", "d", "e"];
const OBJECTS: &[Object] = &[(false, "x"), (false, "y"), (false, "z"), (true, "x"), (true, "y")];

/// Its group and key.
type Object = (bool, &'static str);
/// Each object's `fixed` and `size`.
type Service = BTreeMap<Object, (bool, bool)>;

#[derive(Clone, Debug)]
struct Record {
    name: &'static str,
    object: Object,
    tainted: bool,
    deposed: bool,
}

#[derive(Clone, Debug)]
struct Wanted {
    name: &'static str,
    object: Object,
    content: (bool, bool),
    key_is_unknown: bool,
    is_requested: bool,
}

/// Records may share an object, and deposed ones a name.
fn records() -> impl Strategy<Value = Vec<Record>> {
    let record =
        (prop::sample::select(OBJECTS), prop::bool::weighted(0.15), prop::bool::weighted(0.5));
    let live = subsequence(NAMES, 0..=5).prop_shuffle();
    (live, subsequence(NAMES, 0..=2), prop::collection::vec(record, 7)).prop_map(
        |(live, deposed, details)| {
            let names = live
                .into_iter()
                .map(|name| (name, false))
                .chain(deposed.into_iter().map(|name| (name, true)));
            let all =
                names.zip(details).filter(|((_, deposed), (.., is_kept))| !deposed || *is_kept);
            all.map(|((name, deposed), (object, tainted, _))| Record {
                name,
                object,
                tainted,
                deposed,
            })
            .collect()
        },
    )
}

fn wanted() -> impl Strategy<Value = Vec<Wanted>> {
    let seldom = || prop::bool::weighted(0.2);
    let details =
        prop::collection::vec(((seldom(), seldom()), seldom(), prop::bool::weighted(0.05)), 5);
    let names = subsequence(NAMES, 0..=5).prop_shuffle();
    (names, Just(OBJECTS.to_vec()).prop_shuffle(), details).prop_map(|(names, objects, details)| {
        let each = |((name, object), (content, key_is_unknown, is_requested))| Wanted {
            name,
            object,
            content,
            key_is_unknown,
            is_requested,
        };
        names.into_iter().zip(objects).zip(details).map(each).collect()
    })
}

fn values((group, key): Object, (fixed, size): (bool, bool)) -> Json {
    json!({"group": group, "key": key, "fixed": fixed, "size": size})
}

impl Wanted {
    /// In capitals, so that every pairing goes through the key's kind.
    fn desired(&self, key_is_unknown: bool) -> Desired {
        let key = if key_is_unknown { unknown() } else { json!(self.object.1.to_uppercase()) };
        desired(self.name, with(values(self.object, self.content), |values| values["key"] = key))
    }
}

struct Run<'r> {
    records: &'r [Record],
    wanted: &'r [Wanted],
    service: Service,
    /// What the engine stores afterwards.
    state: BTreeMap<String, Map>,
}

impl Run<'_> {
    fn delete(&mut self, step: &PlanStep) {
        let record = &self.records[step.record.unwrap()];
        // The planner cannot spare an object that it cannot recognise, and a deposed record pairs
        // with nothing.
        if let Some(owner) = self.wanted.iter().find(|wanted| wanted.object == record.object) {
            let is_own = step.name == owner.name
                && (step.delete_first || step.cause == Some(Cause::SplitReplacement));
            let is_only_deposed =
                self.records.iter().all(|other| other.object != record.object || other.deposed);
            assert!(
                is_own || owner.key_is_unknown || is_only_deposed,
                "`{}` deletes `{}`",
                step.name,
                owner.name
            );
            assert!(
                !self.state.contains_key(owner.name),
                "`{}` deletes `{}` after its step",
                step.name,
                owner.name
            );
        }
        self.service.remove(&record.object);
    }

    fn apply(&mut self, step: &PlanStep) {
        if step.action == Action::Delete || step.delete_first {
            self.delete(step);
        }
        if matches!(step.action, Action::Delete | Action::Forget) {
            return;
        }
        let wanted = self.wanted.iter().find(|wanted| wanted.name == step.name).unwrap();
        match step.action {
            Action::Same => {}
            Action::Update => {
                self.service.get_mut(&self.records[step.record.unwrap()].object).unwrap().1 =
                    wanted.content.1
            }
            _ => drop(self.service.insert(wanted.object, wanted.content)),
        }
        let content = *self.service.get(&wanted.object).expect("a kept object is gone");
        assert_eq!(
            self.state.insert(step.name.clone(), map(&values(wanted.object, content))),
            None
        );
        if step.action == Action::Replace && !step.delete_first {
            self.delete(step);
        }
    }
}

fn first_plan(records: &[Record], wanted: &[Wanted]) -> Plan {
    let stored = records.iter().map(|record| {
        let plain = stored(record.name, values(record.object, (false, false)));
        with(plain, |plain| (plain.tainted, plain.deposed) = (record.tainted, record.deposed))
    });
    let desired: Vec<_> =
        wanted.iter().map(|wanted| wanted.desired(wanted.key_is_unknown)).collect();
    let requested: Vec<_> =
        wanted.iter().filter(|wanted| wanted.is_requested).map(|wanted| wanted.name).collect();
    plan_replacing(&TABLE, &stored.collect::<Vec<_>>(), &desired, &requested)
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_plan_leaves_exactly_the_desired_objects(records in records(), wanted in wanted()) {
        let plan = first_plan(&records, &wanted);
        prop_assert!(!plan.failed(), "{:?}", plan.problems);
        let acted_on = with(Vec::from_iter(plan.steps.iter().filter_map(|step| step.record)), |all| all.sort());
        prop_assert_eq!(acted_on, Vec::from_iter(0..records.len()), "each record has one step");

        let service = records.iter().map(|record| (record.object, (false, false))).collect();
        let mut run = Run { records: &records, wanted: &wanted, service, state: BTreeMap::new() };
        plan.steps.iter().for_each(|step| run.apply(step));
        let expected: Service = wanted.iter().map(|wanted| (wanted.object, wanted.content)).collect();
        prop_assert_eq!(run.service, expected, "{}", outline(&plan));

        let state: Vec<_> = run.state.into_iter().map(|(name, values)| Stored::new("t", name, values)).collect();
        let second = plan_for(&TABLE, &state, &Vec::from_iter(wanted.iter().map(|wanted| wanted.desired(false))));
        let all_same: Vec<_> = wanted.iter().map(|wanted| format!("same {}", wanted.name)).collect();
        prop_assert_eq!(outline(&second), all_same.join(", "));
    }

    #[test]
    fn a_leftover_record_goes_before_its_name_is_taken(records in records(), wanted in wanted()) {
        let steps = first_plan(&records, &wanted).steps;
        for (at, step) in steps.iter().enumerate().filter(|(_, step)| step.inputs.is_none()) {
            prop_assert!(steps[..at].iter().all(|earlier| earlier.inputs.is_none() || earlier.name != step.name));
        }
    }
}
