//! A service, and an engine that plans and applies as Terraform does, in any order that it could.

use std::collections::BTreeMap;

use fastrand::Rng;
use schema_engine::Engine;
use schema_engine::plan::{Before, Operation, Plan};
use schema_judge::{KeptObject, Move};
use schema_runtime::{Map, Value};

use super::program::{Block, Program, Sort};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Object {
    pub(crate) sort: Sort,
    pub(crate) name: String,
    pub(crate) value: String,
    /// The ID of its bucket.
    pub(crate) parent: Option<String>,
    /// No two creates that make an object draw the same.
    pub(crate) id: String,
}

#[derive(Clone, Debug)]
struct Record {
    block: Block,
    object: Object,
}

#[derive(Clone, Default)]
pub(crate) struct World {
    pub(crate) service: Vec<Object>,
    state: BTreeMap<String, Record>,
    drawn: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Create,
    Update,
    Delete,
}

fn values(block: &Block, parent: Value, id: Value) -> Map {
    let texts = [("name", &block.name), ("value", &block.value), ("zone", &block.zone)];
    let mut all: Map =
        texts.iter().map(|(name, text)| (name.to_string(), text.as_str().into())).collect();
    all.extend([("parent".to_owned(), parent), ("id".to_owned(), id)]);
    all
}

impl Record {
    fn values(&self) -> Map {
        let parent = self.object.parent.as_deref().map(Value::from).unwrap_or_default();
        values(&self.block, parent, self.object.id.as_str().into())
    }
}

impl World {
    pub(crate) fn with_moves(&self, moves: &[Move]) -> World {
        let mut world = self.clone();
        for Move { from, to, .. } in moves {
            let record = world.state.remove(from).expect("a move starts at a record");
            assert!(world.state.insert(to.clone(), record).is_none(), "{to} is taken");
        }
        world
    }

    pub(crate) fn plan(&self, program: &Program) -> Plan {
        let mut plan = Plan::new(Engine::Terraform, "tofu");
        for (address, block) in program {
            let record = self.state.get(address);
            let creates = self.is_created(program, address);
            let id_of = |address: &String| match self.is_created(program, address) {
                true => Value::Unknown,
                false => self.state[address].object.id.as_str().into(),
            };
            let parent = block.parent.as_ref().map(id_of).unwrap_or_default();
            plan.operations.push(Operation {
                awaiting: Vec::from_iter((parent == Value::Unknown).then(|| "parent".to_owned())),
                after: Some(values(block, parent, id_of(address))),
                is_declared: true,
                unwritten: vec!["id".to_owned()],
                creates,
                updates: !creates && record.is_some_and(|record| record.block.value != block.value),
                deletes: creates && record.is_some(),
                creates_first: Some(block.creates_first),
                ..operation(address, block, record)
            });
        }
        for (address, record) in
            self.state.iter().filter(|(address, _)| !program.contains_key(*address))
        {
            let removal = operation(address, &record.block, Some(record));
            plan.operations.push(Operation { deletes: true, has_left: true, ..removal });
        }
        plan
    }

    fn is_created(&self, program: &Program, address: &String) -> bool {
        let block = &program[address];
        let Some(record) = self.state.get(address) else { return true };
        let has_other_parent = block.parent.as_ref().is_some_and(|parent| {
            self.is_created(program, parent)
                || Some(&self.state[parent].object.id) != record.object.parent.as_ref()
        });
        has_other_parent || record.block.name != block.name || record.block.zone != block.zone
    }

    /// Fails where the service refuses a step.
    pub(crate) fn apply(
        &mut self,
        program: &Program,
        kept: &[KeptObject],
        random: &mut Rng,
    ) -> Result<(), String> {
        let old = self.state.clone();
        let mut steps = Vec::new();
        for each in self.plan(program).operations {
            let actions = [
                (each.creates, Action::Create),
                (each.updates, Action::Update),
                (each.deletes, Action::Delete),
            ];
            steps.extend(
                actions
                    .iter()
                    .filter(|(is_planned, _)| *is_planned)
                    .map(|(_, action)| (each.address.clone(), *action)),
            );
        }
        self.state.retain(|address, _| program.contains_key(address));
        while !steps.is_empty() {
            let ready: Vec<_> = (0..steps.len())
                .filter(|at| !must_wait(&steps[*at], &steps, program, &old))
                .collect();
            let (address, action) =
                steps.remove(random.choice(ready).expect("the steps have no circle"));
            match action {
                Action::Delete if kept.iter().any(|each| each.address == address) => {}
                Action::Delete => self.delete(&old[&address].object),
                Action::Create | Action::Update => {
                    self.write(&address, &program[&address], action)?
                }
            }
        }
        Ok(())
    }

    fn position(&self, wanted: &Object) -> Option<usize> {
        self.service.iter().position(|object| match wanted.sort {
            Sort::Key => object.id == wanted.id,
            _ => object.name == wanted.name && object.parent == wanted.parent,
        })
    }

    fn delete(&mut self, doomed: &Object) {
        if let Some(position) = self.position(doomed) {
            let id = self.service.remove(position).id;
            self.service.retain(|object| object.parent.as_ref() != Some(&id));
        }
    }

    fn write(&mut self, address: &str, block: &Block, action: Action) -> Result<(), String> {
        self.drawn += 1;
        let mut object = Object {
            sort: block.sort,
            name: block.name.clone(),
            value: block.value.clone(),
            parent: block.parent.as_ref().map(|parent| self.state[parent].object.id.clone()),
            id: match action {
                Action::Create => format!("id-{:04}", self.drawn),
                _ => self.state[address].object.id.clone(),
            },
        };
        match (self.position(&object), action) {
            (None, Action::Create) => self.service.push(object.clone()),
            (None, _) => return Err(format!("{address} is gone")),
            (Some(_), Action::Create) if block.sort != Sort::Setting => {
                return Err(format!("{address} exists"));
            }
            (Some(position), _) => {
                object.id = self.service[position].id.clone();
                self.service[position] = object.clone();
            }
        }
        self.state.insert(address.to_owned(), Record { block: block.clone(), object });
        Ok(())
    }
}

fn operation(address: &str, block: &Block, record: Option<&Record>) -> Operation {
    let before = |record: &Record| Before {
        schema_version: None,
        state: record.values(),
        inputs: None,
        alias: None,
        scope: Map::new(),
        configuration: None,
        dependencies: Vec::from_iter(record.block.parent.clone()),
    };
    Operation {
        address: address.to_owned(),
        stored_at: address.to_owned(),
        type_name: block.sort.type_name().to_owned(),
        before: record.map(before),
        ..Operation::default()
    }
}

fn must_wait(
    (address, action): &(String, Action),
    steps: &[(String, Action)],
    program: &Program,
    old: &BTreeMap<String, Record>,
) -> bool {
    let is_due = |other: &String, action| steps.contains(&(other.clone(), action));
    let block = program.get(address);
    let creates_first = block.is_some_and(|block| block.creates_first);
    match action {
        Action::Delete => creates_first && is_due(address, Action::Create),
        Action::Create | Action::Update => {
            let parent = block.and_then(|block| block.parent.as_ref());
            let deletes_first = !creates_first && old.contains_key(address);
            deletes_first && is_due(address, Action::Delete)
                || parent.is_some_and(|parent| is_due(parent, Action::Create))
        }
    }
}
