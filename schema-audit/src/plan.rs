//! A plan, in a form that belongs to no one engine.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use schema_overlay::model::Engine;
use schema_runtime::internal::Lineage;
use schema_runtime::{Map, Provider, Resource, Value};

use crate::names::Names;

pub(crate) struct Plan {
    pub(crate) engine: Engine,
    /// What the engine is called in a shell.
    pub(crate) program: &'static str,
    pub(crate) operations: Vec<Operation>,
    /// The objects that a Pulumi program only reads.
    pub(crate) reads: Vec<Operation>,
    /// The module calls that the program has, without keys.
    pub(crate) modules: HashSet<String>,
    /// Every text that the plan marks sensitive. They are gathered only under [`Proof::Sure`].
    pub(crate) secrets: Vec<String>,
}

impl Plan {
    pub(crate) fn new(engine: Engine, program: &'static str) -> Plan {
        Plan {
            engine,
            program,
            operations: Vec::new(),
            reads: Vec::new(),
            modules: HashSet::new(),
            secrets: Vec::new(),
        }
    }
}

/// What it takes for two provider configurations to count as alike.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Proof {
    /// The plan's JSON, which shows no `dynamic` block and no text around a variable.
    Likely,
    /// Their source.
    Sure,
}

/// What an engine plans for one resource.
#[derive(Default)]
pub(crate) struct Operation {
    /// A Terraform address, or a URN.
    pub(crate) address: String,
    /// Where the state has it now: a move in the same plan has yet to happen.
    pub(crate) stored_at: String,
    /// As the tables have it.
    pub(crate) type_name: String,
    pub(crate) names: Names,
    /// The address of its provider, under Terraform.
    pub(crate) provider: String,
    /// What Pulumi knows the object by.
    pub(crate) id: Option<String>,
    pub(crate) alias: Option<String>,
    pub(crate) scope: Map,
    /// The provider configurations that it may be under. A Pulumi preview shows too little of them.
    pub(crate) configurations: Vec<Rc<Configuration>>,
    pub(crate) before: Option<Before>,
    /// The inputs of the object that is there afterwards.
    pub(crate) after: Option<Map>,
    /// The program has its block, though perhaps not this instance.
    pub(crate) is_declared: bool,
    /// The fields for which the plan shows no expression in the program.
    pub(crate) unwritten: Vec<String>,
    /// The top-level fields in which a stored value stays, and loses its sensitive mark.
    pub(crate) unmarked: Vec<String>,
    pub(crate) creates: bool,
    pub(crate) updates: bool,
    pub(crate) imports: bool,
    /// It deletes the object of `before`. An object that is only forgotten stays.
    pub(crate) deletes: bool,
    pub(crate) is_deposed: bool,
    /// Other records of Pulumi's depend on this one.
    pub(crate) has_dependents: bool,
    /// The replacements that Pulumi finishes only after this delete, by their positions.
    pub(crate) deletes_ahead_of: BTreeSet<usize>,
    /// Those of them that it finishes before it starts on this resource.
    pub(crate) waits_for: BTreeSet<usize>,
    /// The engine leaves it to a later plan.
    pub(crate) is_deferred: bool,
    /// For a replacement, unless the plan does not say.
    pub(crate) creates_first: Option<bool>,
    /// The paths for which the provider asked for a replacement, if that is its only cause.
    pub(crate) replaced_for: Vec<String>,
}

pub(crate) struct Before {
    pub(crate) state: Map,
    pub(crate) inputs: Option<Map>,
    pub(crate) alias: Option<String>,
    pub(crate) scope: Map,
}

/// One `provider` block.
pub(crate) struct Configuration {
    pub(crate) key: String,
    /// By path. One that leads through several blocks has a value for each.
    pub(crate) settings: BTreeMap<String, Vec<Setting>>,
}

pub(crate) enum Setting {
    Known(Value),
    /// The value of the one variable that it refers to, which it may only be made from.
    Presumed(Value),
    /// An expression, which has one value wherever one module writes it.
    Written {
        module: String,
        text: String,
    },
    Unknown,
    /// It may differ between the instances of a block with `for_each`.
    Varies,
}

impl Configuration {
    pub(crate) fn varies(&self) -> bool {
        self.settings.values().flatten().any(|setting| matches!(setting, Setting::Varies))
    }
}

impl Operation {
    pub(crate) fn writes(&self) -> bool {
        self.creates || self.updates || self.imports
    }

    /// Whether its delete is sure to be over before the create of `other` starts.
    pub(crate) fn deletes_before(&self, other: &Operation) -> bool {
        other.creates && !self.deletes_ahead_of.is_disjoint(&other.waits_for)
    }

    /// An import shows the object as `before`, although the state lacks it.
    pub(crate) fn is_stored(&self) -> bool {
        self.before.is_some() && !self.imports
    }

    pub(crate) fn own_table<'a>(&self, providers: &[&Provider<'a>]) -> Option<&'a Resource<'a>> {
        providers.iter().find_map(|provider| provider.resource(&self.type_name))
    }

    /// The tables that it is judged by: its own, or else those of the types that have taken its place.
    pub(crate) fn tables<'a>(&self, providers: &[&Provider<'a>], lineage: &Lineage<'a>) -> Vec<&'a Resource<'a>> {
        match self.own_table(providers) {
            Some(own) => vec![own],
            None => lineage.heirs(&self.type_name).iter().map(|heir| heir.resource).collect(),
        }
    }

    /// The tables of the earlier and later types with which its own shares objects.
    pub(crate) fn related_tables<'a>(
        &self,
        providers: &[&Provider<'a>],
        lineage: &Lineage<'a>,
    ) -> Vec<&'a Resource<'a>> {
        let Some(own) = self.own_table(providers) else { return Vec::new() };
        let mut related = lineage.forebears(own);
        related.extend(lineage.heirs(own.name()).iter().map(|heir| heir.resource));
        related.sort_by_key(|table| table.name());
        related.dedup_by_key(|table| table.name());
        related.retain(|table| !table.identity_keys().is_empty());
        related
    }

    /// Tells it from the others of its plan, of which several may have one address.
    pub(crate) fn key(&self) -> *const Operation {
        self
    }
}
