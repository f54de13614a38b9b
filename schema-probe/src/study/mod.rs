//! The study of one resource type: a fixed series of questions, so that two runs give the same answers.

mod baseline;
mod candidates;
mod companions;
mod constraints;
mod dialogue;
mod draft;
mod fields;
mod identity;
mod messages;
mod names;
mod replacement;
mod respellings;
mod trial;
mod values;

use std::collections::BTreeSet;

pub(crate) use dialogue::Connection;
use dialogue::Dialogue;
use fields::Fields;
use schema_overlay::probed::setup::Setup;
use schema_overlay::probed::{Placed, ProbedResource};
use schema_plugin::wire::schema::IdentitySchema;

use schema_plugin::schema::Block;

pub(crate) struct Subject<'s> {
    pub(crate) name: &'s str,
    pub(crate) block: &'s Block,
    pub(crate) identity: Option<&'s IdentitySchema>,
    /// The provider's own.
    pub(crate) settings: &'s Block,
    pub(crate) setting_texts: &'s [String],
    pub(crate) setup: &'s Setup,
}

/// What was learned about one resource type.
pub struct Findings {
    /// What goes into the file.
    pub facts: ProbedResource,
    /// What the provider said to the first change that it would not plan. It may differ between runs.
    pub complaint: Option<String>,
}

struct Study<'s, 'c> {
    subject: &'s Subject<'s>,
    dialogue: Dialogue<'s, 'c>,
    fields: Fields<'s>,
    constraints: constraints::Known,
    /// The paths that the provider would replace the least state for, although nothing changes.
    noise: BTreeSet<String>,
    refuses_creates: bool,
    complaint: Option<String>,
}

/// It fails only if the provider cannot be started.
pub(crate) fn run<'s>(subject: &'s Subject<'s>, connection: &'s mut Connection<'_>) -> Result<Findings, String> {
    let mut study = Study {
        subject,
        dialogue: Dialogue::new(connection, subject.name, subject.block),
        fields: Fields::of(subject.block),
        constraints: constraints::Known::default(),
        noise: BTreeSet::new(),
        refuses_creates: false,
        complaint: None,
    };
    // What matters most comes first, since a resource may use up its calls.
    study.find_values();
    study.find_groups();
    study.find_selectors();
    study.dialogue.use_reserve();
    study.find_baseline();
    study.find_replacements();
    study.confirm_defaults();
    study.find_pairs();
    study.confirm_pairs();
    study.find_respellings();
    study.find_name_limits();

    let Study { dialogue, fields, constraints, complaint, .. } = study;
    let facts = ProbedResource {
        legacy_type_system: dialogue.is_legacy().then(|| true.into()),
        identity: identity::keys(subject).map(Placed::from),
        constraints: constraints.into_facts(&fields),
        fields: fields.into_facts(),
    };
    dialogue.finish().map(|()| Findings { facts, complaint })
}
