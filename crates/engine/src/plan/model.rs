//! A plan, in a form that belongs to no one engine.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use schema_runtime::{Map, Problem, Value};

use super::Names;
use crate::{Engine, Version};

/// What an engine is about to do.
pub struct Plan {
    pub engine: Engine,
    /// What the engine is called in a shell.
    pub program: &'static str,
    pub operations: Vec<Operation>,
    /// The objects that a Pulumi program only reads.
    pub reads: Vec<Operation>,
    /// The module calls that the program has, without keys.
    pub modules: HashSet<String>,
    /// Every text that the plan marks sensitive. They are gathered only where proof is asked for.
    pub secrets: Vec<String>,
    /// The warnings about steps that the plan can be seen to lack.
    pub gaps: Vec<Problem>,
    /// The engine's own version, if the plan states it.
    pub engine_version: Option<Version>,
    /// Whether Terraform would ask before it applies this plan.
    pub needs_approval: bool,
}

impl Plan {
    pub fn new(engine: Engine, program: &'static str) -> Plan {
        Plan {
            engine,
            program,
            operations: Vec::new(),
            reads: Vec::new(),
            modules: HashSet::new(),
            secrets: Vec::new(),
            gaps: Vec::new(),
            engine_version: None,
            needs_approval: false,
        }
    }
}

/// What an engine plans for one resource.
#[derive(Default)]
pub struct Operation {
    /// A Terraform address, or a URN.
    pub address: String,
    /// Where the state has it now: a move in the same plan has yet to happen.
    pub stored_at: String,
    /// As the tables have it.
    pub type_name: String,
    pub names: Names,
    /// The address of its provider, under Terraform.
    pub provider: String,
    /// What Pulumi knows the object by.
    pub id: Option<String>,
    pub alias: Option<String>,
    pub scope: Map,
    /// The provider configurations that it may be under. A Pulumi preview shows too little of
    /// them.
    pub configurations: Vec<Rc<Configuration>>,
    pub before: Option<Before>,
    /// The inputs of the object that is there afterwards.
    pub after: Option<Map>,
    /// The program has its block, though perhaps not this instance.
    pub is_declared: bool,
    /// The fields for which the plan shows no expression in the program.
    pub unwritten: Vec<String>,
    /// The top-level fields in which a stored value stays, and loses its sensitive mark.
    pub unmarked: Vec<String>,
    pub creates: bool,
    pub updates: bool,
    pub imports: bool,
    /// Whether it deletes the object of `before`. An object that is only forgotten stays.
    pub deletes: bool,
    pub is_deposed: bool,
    /// Other records of Pulumi's depend on this one.
    pub has_dependents: bool,
    /// The replacements that Pulumi finishes only after this delete, by their positions.
    pub deletes_ahead_of: BTreeSet<usize>,
    /// Those of them that it finishes before it starts on this resource.
    pub waits_for: BTreeSet<usize>,
    /// The engine leaves it to a later plan.
    pub is_deferred: bool,
    /// For a replacement, unless the plan does not say.
    pub creates_first: Option<bool>,
    /// The paths for which the provider asked for a replacement, if that is its only cause.
    pub replaced_for: Vec<String>,
}

/// What is stored of a resource.
pub struct Before {
    /// The schema version that it was written under. `None` is the current one.
    pub schema_version: Option<u64>,
    pub state: Map,
    pub inputs: Option<Map>,
    pub alias: Option<String>,
    pub scope: Map,
}

/// One `provider` block.
pub struct Configuration {
    pub key: String,
    /// By path. One that leads through several blocks has a value for each.
    pub settings: BTreeMap<String, Vec<Setting>>,
}

/// What is known of one setting's value.
pub enum Setting {
    Known(Value),
    /// The value of the one variable that it refers to, which it may only be made from.
    Presumed(Value),
    /// An expression, which has one value wherever one module writes it.
    Written {
        module: String,
        text: String,
    },
    Unknown,
    /// A value that may differ between the instances of a block with `for_each`.
    Varies,
}

impl Configuration {
    /// The name of a setting that stands for all that is not shown of a configuration, such as its
    /// environment.
    pub const UNSEEN: &str = "unseen settings";

    pub fn varies(&self) -> bool {
        self.settings.values().flatten().any(|setting| matches!(setting, Setting::Varies))
    }
}

impl Operation {
    pub fn writes(&self) -> bool {
        self.creates || self.updates || self.imports
    }

    /// Whether its delete is sure to be over before the create of `other` starts.
    pub fn deletes_before(&self, other: &Operation) -> bool {
        other.creates && !self.deletes_ahead_of.is_disjoint(&other.waits_for)
    }

    /// An import shows the object as `before`, although the state lacks it.
    pub fn is_stored(&self) -> bool {
        self.before.is_some() && !self.imports
    }

    /// Tells it from the others of its plan, of which several may have one address.
    pub fn key(&self) -> *const Operation {
        self
    }
}
