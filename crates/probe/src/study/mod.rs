//! The study of one resource type: a fixed series of questions, so that two runs give the same
//! answers.

mod baseline;
mod candidates;
mod companions;
mod constraints;
mod defaults;
mod dialogue;
mod doubts;
mod draft;
mod fields;
mod identity;
mod messages;
mod names;
mod outline;
mod repeats;
mod replacement;
mod respellings;
mod spellings;
mod trial;
pub(crate) mod upgrade;
mod values;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use dialogue::{Connection, Dialogue};
use draft::Draft;
use fields::{FieldId, Fields};
pub(crate) use identity::learn;
pub use identity::{ObjectFindings, Reach};
use schema_engine::terraform::schema::Block;
use schema_engine::terraform::schema::messages::IdentitySchema;
use schema_overlay::probed::object::ProbedObject;
use schema_overlay::probed::setup::Setup;
use schema_overlay::probed::{Placed, ProbedResource};
use schema_runtime::Value;

use crate::error::ProbeError;

pub(crate) struct Subject<'s> {
    pub(crate) name: &'s str,
    pub(crate) block: &'s Block,
    pub(crate) identity: Option<&'s IdentitySchema>,
    /// The provider's own.
    pub(crate) settings: &'s Block,
    /// The values of the settings.
    pub(crate) configuration: &'s Value,
    pub(crate) setting_texts: &'s [String],
    pub(crate) setup: &'s Setup,
}

/// What was learned about one resource type.
pub struct Findings {
    /// What goes into the file.
    pub facts: ProbedResource,
    /// What the provider said to the first change that it would not plan. It may differ between
    /// runs.
    pub complaint: Option<String>,
    /// By path, why a field that has changed in place may still replace.
    pub doubts: BTreeMap<String, String>,
    /// How the provider first ended, if it did.
    pub crash: Option<String>,
}

struct Study<'s, 'c> {
    subject: &'s Subject<'s>,
    dialogue: Dialogue<'s, 'c>,
    fields: Fields<'s>,
    /// The fields for which no valid value was found.
    unsettled: Vec<FieldId>,
    constraints: constraints::Known,
    /// The paths that the provider would replace the least state for, although nothing changes.
    noise: BTreeSet<String>,
    refuses_creates: bool,
    /// What both sides of every change have, for now.
    held: Draft,
    complaint: Option<String>,
    doubts: BTreeMap<String, String>,
}

impl<'s, 'c> Study<'s, 'c> {
    fn new(subject: &'s Subject<'s>, connection: &'s mut Connection<'c>) -> Self {
        Study {
            subject,
            dialogue: Dialogue::new(connection, subject.name, subject.block),
            fields: Fields::of(subject.block),
            unsettled: Vec::new(),
            constraints: constraints::Known::default(),
            noise: BTreeSet::new(),
            refuses_creates: false,
            held: Draft::default(),
            complaint: None,
            doubts: BTreeMap::new(),
        }
    }
}

/// Studies one resource by its plans. It fails only if the provider cannot be started.
pub(crate) fn run<'s>(
    subject: &'s Subject<'s>,
    connection: &'s mut Connection<'_>,
) -> Result<Findings, ProbeError> {
    let mut study = Study::new(subject, connection);
    // What matters most comes first, since a resource may use up its calls.
    study.find_values();
    study.find_groups();
    study.find_selectors();
    study.dialogue.use_reserve();
    study.find_baseline();
    let mut results = study.find_replacements();
    study.retry_refused_steps(&mut results);
    study.confirm_defaults();
    study.find_pairs();
    study.confirm_pairs();
    study.confirm_defaults_beside_each_input();
    study.try_beside_flags(&mut results);
    study.find_name_limits();
    study.find_respellings();
    repeats::share_verdicts(&mut study.fields);

    let Study { dialogue, fields, constraints, complaint, doubts, .. } = study;
    let facts = ProbedResource {
        legacy_type_system: dialogue.is_legacy().then(|| true.into()),
        identity: identity::upstream_keys(subject).map(Placed::from),
        object: ProbedObject::default(),
        upgrades: Vec::new(),
        constraints: constraints.into_facts(&fields),
        fields: fields.into_facts(),
    };
    let crash = dialogue.finish()?;
    Ok(Findings { facts, complaint, doubts, crash })
}
