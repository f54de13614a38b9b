//! One move, and what is remembered of the plan that called for it.

use schema_engine::Engine;
use schema_engine::plan::Operation;
use schema_runtime::{Map, Problem};

use crate::cure;

/// A record that the engine is told to take from one address to another.
pub struct Move {
    pub from: String,
    pub to: String,
    pub(super) ground: Ground,
    /// The modules or components that it leaves, each with the one that takes its place.
    pub(super) containers: Vec<[String; 2]>,
    /// What the program wrote for the new resource, before there was a record to compare with.
    pub(super) written: Map,
    /// The error with which the run stops if the move is withdrawn.
    pub(super) finding: Option<Problem>,
}

/// Why a record is moved.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ground {
    /// The new address surely has its object.
    SameObject,
    /// Its whole module moves.
    WithModule,
    /// It is one of Pulumi's components, whose children all move.
    Component,
}

impl Move {
    pub(super) fn new(doomed: &Operation, heir: &Operation, ground: Ground) -> Move {
        let mut written = heir.after.clone().unwrap_or_default();
        written.retain(|name, _| !heir.unwritten.contains(name) && !heir.imports);
        Move {
            from: doomed.address.clone(),
            to: heir.address.clone(),
            ground,
            containers: changed_containers(doomed, heir),
            written,
            finding: None,
        }
    }

    pub(super) fn of_component([from, to]: [String; 2]) -> Move {
        let ground = Ground::Component;
        Move { from, to, ground, containers: Vec::new(), written: Map::new(), finding: None }
    }

    /// The move as one of Terraform's `moved` blocks.
    pub fn as_block(&self) -> String {
        cure::moved(Engine::Terraform, &[self.from.clone(), self.to.clone()])
    }

    /// Why it is made, as a clause.
    pub fn reason(&self) -> &'static str {
        match self.ground {
            Ground::SameObject => "since both are one object",
            Ground::WithModule => "with the rest of its group",
            Ground::Component => "with its children",
        }
    }
}

fn changed_containers(doomed: &Operation, heir: &Operation) -> Vec<[String; 2]> {
    let pairs = doomed.containers.iter().zip(&heir.containers);
    pairs.skip_while(|(old, new)| old == new).map(|(old, new)| [old.clone(), new.clone()]).collect()
}
