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
    /// The objects that the program only reads.
    pub reads: Vec<Operation>,
    /// The URNs of Pulumi's components that are deleted, and of those that are created.
    pub passing_components: HashSet<String>,
    /// The module calls that the program has, without keys.
    pub modules: HashSet<String>,
    /// Every text that the plan marks sensitive. They are gathered only where proof is asked for.
    pub secrets: Vec<String>,
    /// The warnings about steps that the plan can be seen to lack.
    pub gaps: Vec<Problem>,
    /// The engine's own version, if the plan states it.
    pub engine_version: Option<Version>,
}

impl Plan {
    pub fn new(engine: Engine, program: &'static str) -> Plan {
        Plan {
            engine,
            program,
            operations: Vec::new(),
            reads: Vec::new(),
            passing_components: HashSet::new(),
            modules: HashSet::new(),
            secrets: Vec::new(),
            gaps: Vec::new(),
            engine_version: None,
        }
    }

    /// Adds the new resources of the `whole` program that this targeted plan leaves out.
    pub fn add_left_out(&mut self, whole: Plan) {
        let planned = self.operations.iter().map(|each| each.address.clone());
        let planned: HashSet<_> = planned.collect();
        for operation in whole.operations {
            if operation.is_new() && !planned.contains(&operation.address) {
                self.operations.push(Operation { is_left_out: true, ..operation });
            }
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
    /// The ID that the program gives for an import, or for a read under Pulumi.
    pub wanted_id: Option<String>,
    /// The module instances or components that it lies in, the outermost first.
    pub containers: Vec<String>,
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
    /// The unknown fields whose expression refers to a resource that the plan creates.
    pub awaiting: Vec<String>,
    /// What its block tells the engine. It is read only where proof is asked for.
    pub lifecycle: Rc<Lifecycle>,
    /// The top-level fields in which a stored value stays, and loses its sensitive mark.
    pub unmarked: Vec<String>,
    pub creates: bool,
    pub updates: bool,
    pub imports: bool,
    /// Whether it deletes the object of `before`. An object that is only forgotten stays.
    pub deletes: bool,
    pub is_deposed: bool,
    /// It is deleted since the program no longer has it, and not by a destroy.
    pub has_left: bool,
    /// The program would create it, but the plan is limited to other targets.
    pub is_left_out: bool,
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
    /// Its provider, where Pulumi will have another for it afterwards.
    pub configuration: Option<Rc<Configuration>>,
    /// The URNs, or the addresses of the blocks, that it was stored as depending on.
    pub dependencies: Vec<String>,
}

/// What a resource's block says to the engine, and not to the provider.
#[derive(Default)]
pub struct Lifecycle {
    /// The top-level fields in which the engine ignores some change.
    pub ignored_fields: Vec<String>,
    /// It ignores every change, or may.
    pub ignores_all: bool,
    /// The source of the provisioners that a create runs. It is empty if there are none.
    pub create_provisioners: String,
    pub has_destroy_provisioner: bool,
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

    /// The configuration of a running provider, which was given these `settings`.
    pub fn of_values(key: String, settings: &Map) -> Configuration {
        let mut configuration = Configuration { key, settings: BTreeMap::new() };
        for (name, value) in settings {
            configuration.note(name.clone(), value);
        }
        configuration
    }

    fn note(&mut self, path: String, value: &Value) {
        match value.reveal() {
            Value::Null => {}
            Value::Unknown => self.settings.entry(path).or_default().push(Setting::Unknown),
            Value::Map(members) => {
                for (name, member) in members.iter().filter(|(name, _)| !name.starts_with("__")) {
                    self.note(format!("{path}.{name}"), member);
                }
            }
            Value::List(items) => {
                for item in items {
                    self.note(path.clone(), item);
                }
            }
            plain => self.settings.entry(path).or_default().push(Setting::Known(plain.clone())),
        }
    }

    pub fn varies(&self) -> bool {
        self.settings.values().flatten().any(|setting| matches!(setting, Setting::Varies))
    }
}

impl Operation {
    pub fn writes(&self) -> bool {
        self.creates || self.updates || self.imports
    }

    /// Whether it creates an object at an address that has none.
    pub fn is_new(&self) -> bool {
        self.creates && self.before.is_none()
    }

    /// Whether it deletes an object, and leaves none at its address.
    pub fn is_removal(&self) -> bool {
        self.deletes && self.after.is_none() && !self.is_deposed
    }

    /// The ID of the object of `before`.
    pub fn stored_id(&self) -> Option<&str> {
        let in_state = || self.before.as_ref()?.state.get("id")?.as_str();
        self.id.as_deref().or_else(in_state).filter(|id| !id.is_empty())
    }

    /// The provider configurations that the object of `before` may be under.
    pub fn stored_configurations(&self) -> &[Rc<Configuration>] {
        let former = self.before.as_ref().and_then(|before| before.configuration.as_ref());
        former.map_or(&self.configurations, std::slice::from_ref)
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
