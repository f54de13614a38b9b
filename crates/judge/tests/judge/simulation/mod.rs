//! Random programs and edits, applied to a simulated service through the judge.

mod program;
mod world;

use fastrand::Rng;
use program::{Commit, Edit, ORDINARY, Program, RISKY};
use schema_judge::{Caution, Rules, Ruling, Trial};
use schema_runtime::table::{Block, Type, optional, output, required};
use schema_runtime::{Provider, Resource};
use world::{Object, World};

const SEEDS: u64 = 300;
const COMMITS: usize = 8;

static FIELDS: Block = Block::new(&[
    output("id", Type::String),
    required("name", Type::String).replaces(),
    optional("parent", Type::String).replaces(),
    required("value", Type::String),
    required("zone", Type::String).replaces(),
]);
static BUCKET: Resource = Resource::new("bucket", &FIELDS).identity(&["name"]);
static CHILD: Resource = Resource::new("child", &FIELDS).identity(&["name", "parent"]);
static KEY: Resource = Resource::new("key", &FIELDS);
static SETTING: Resource = Resource::new("setting", &FIELDS).identity(&["name"]).guard_deletes();
static PROVIDER: Provider = Provider::new("simulated", "1.0.0", &[&BUCKET, &CHILD, &KEY, &SETTING]);

#[derive(Debug, Default)]
struct Tally {
    moves: usize,
    skips: usize,
    stops: usize,
    /// The commits whose result breaks a promise.
    faults: Vec<String>,
}

/// The world after an apply, unless the judge stops it.
fn run(
    world: &World,
    program: &Program,
    random: &mut Rng,
    tally: &mut Tally,
) -> Option<Result<World, String>> {
    let rules = Rules { providers: &[&PROVIDER], allowed: &[] };
    let mut trial = Trial::new(Caution::Usual);
    loop {
        let mut moved = world.with_moves(trial.moves());
        let Ruling::Final(deletes) = trial.judge(&moved.plan(program), &rules) else { continue };
        if !deletes.stops.is_empty() {
            tally.stops += 1;
            return None;
        }
        tally.moves += trial.moves().len();
        tally.skips += deletes.kept.len();
        return Some(moved.apply(program, &deletes.kept, random).map(|()| moved));
    }
}

/// An object's bucket, by name.
fn parent_name<'w>(world: &'w World, object: &Object) -> Option<&'w String> {
    world
        .service
        .iter()
        .find(|other| Some(&other.id) == object.parent.as_ref())
        .map(|parent| &parent.name)
}

fn check(before: &World, after: &World, commit: &Commit<'_>) -> Result<(), String> {
    let program = &commit.program;
    let mut wanted: Vec<_> = program
        .values()
        .map(|block| {
            (
                block.sort,
                &block.name,
                &block.value,
                block.parent.as_ref().map(|parent| &program[parent].name),
            )
        })
        .collect();
    wanted.sort();
    wanted.dedup();
    let mut held: Vec<_> = after
        .service
        .iter()
        .map(|object| (object.sort, &object.name, &object.value, parent_name(after, object)))
        .collect();
    held.sort();
    if held != wanted {
        return Err(format!("the service holds {held:?}, and the program wants {wanted:?}"));
    }
    for old in &before.service {
        let parent = parent_name(before, old);
        let is_asked_for = [Some(&old.name), parent]
            .into_iter()
            .flatten()
            .any(|name| commit.replaced.contains(name));
        let new = after
            .service
            .iter()
            .find(|new| new.name == old.name && parent_name(after, new) == parent);
        if new.is_some_and(|new| new.id != old.id) && !is_asked_for {
            return Err(format!("{old:?} was made anew"));
        }
    }
    Ok(())
}

fn simulate(edits: &[Edit], has_judge: bool) -> Tally {
    let mut tally = Tally::default();
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let mut order = random.fork();
        let mut world = World::default();
        let mut program = Program::new();
        for number in 0..COMMITS {
            let count = if number < 2 { 5 } else { random.usize(1..4) };
            let choices = if number < 2 { &[Edit::Add] } else { edits };
            let chosen: Vec<_> =
                (0..count).map(|_| choices[random.usize(..choices.len())]).collect();
            let mut commit = Commit::on(&program, &mut random);
            chosen.iter().for_each(|edit| _ = commit.make(*edit));

            let mut plain = world.clone();
            let outcome = match has_judge {
                true => run(&world, &commit.program, &mut order, &mut tally),
                false => Some(plain.apply(&commit.program, &[], &mut order).map(|()| plain)),
            };
            match outcome
                .map(|after| after.and_then(|after| check(&world, &after, &commit).map(|()| after)))
            {
                None => {}
                Some(Ok(after)) => {
                    world = after;
                    program = commit.program;
                }
                Some(Err(fault)) => {
                    tally.faults.push(format!("seed {seed}, commit {number}, {chosen:?}: {fault}"))
                }
            }
        }
    }
    tally
}

#[test]
fn sure_renames_removals_and_ordinary_replacements_never_stop_and_lose_nothing() {
    let tally = simulate(ORDINARY, true);
    assert_eq!((tally.faults.first(), tally.stops), (None, 0));
    assert!(tally.moves > 500, "{tally:?}");
}

#[test]
fn any_edit_leaves_what_the_program_wants_or_stops() {
    let tally = simulate(&[ORDINARY, RISKY].concat(), true);
    assert_eq!(tally.faults.first(), None);
    assert!(tally.moves > 100 && tally.skips > 100 && tally.stops > 100, "{tally:?}");
}

#[test]
fn without_the_judge_the_same_edits_lose_objects() {
    assert!(simulate(ORDINARY, false).faults.len() > 500);
}
