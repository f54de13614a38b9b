//! Upgrades with their places, and the differences between releases that none deals with.

use std::rc::Rc;

use schema_runtime::table::{Guard, Step};

use super::fact::Origin;
use crate::model::{Shape, Version};
use crate::probed::upgrade::ProbedUpgrade;
use crate::source::Span;
use crate::spelling::{Speller, Spelling};

pub struct ResolvedUpgrade<'a> {
    pub origin: Rc<Origin>,
    pub from: Option<&'a Version>,
    pub guard: Guard<'a>,
    pub(crate) spelled_guard: Spelling<'a>,
    pub steps: Vec<ResolvedStep<'a>>,
}

/// A step on one field.
pub struct ResolvedStep<'a> {
    pub key: &'static str,
    /// The field's path, or the hook's.
    pub subject: &'a str,
    pub step: Step<'a>,
    pub span: Span,
    /// What follows the key and the subject.
    pub(crate) details: Spelling<'a>,
}

impl<'a> ResolvedStep<'a> {
    pub(crate) fn words(&self) -> StepWords<'a> {
        (self.key, self.subject, self.details)
    }
}

/// All that it takes to spell a step.
pub(crate) type StepWords<'a> = (&'static str, &'a str, Spelling<'a>);

pub(crate) fn spell_upgrade(
    speller: Speller<'_>,
    guard: Spelling<'_>,
    steps: &[StepWords<'_>],
) -> String {
    let mut spelled = Vec::new();
    for (key, subject, details) in steps {
        spelled.push(format!("{key} {subject}{}", details(speller, subject)));
    }
    format!("{}: {}", guard(speller, ""), spelled.join(", "))
}

/// A replacement or unreadable state that the probe has seen, and the upgrades do not end.
pub struct Loss<'a> {
    pub found: &'a ProbedUpgrade,
    /// Those of its paths that are left.
    pub paths: Vec<&'a str>,
    pub is_allowed: bool,
}

/// A difference that no step deals with.
pub struct Unhandled<'a> {
    pub resource: &'a str,
    pub from: &'a Version,
    pub path: String,
    pub drift: Drift<'a>,
    /// Upstream raised the schema version, so it may have an upgrader of its own.
    pub is_versioned: bool,
}

pub enum Drift<'a> {
    Retyped {
        old: Shape,
        new: Shape,
        is_convertible: bool,
    },
    /// A new field that has a default and replaces. A hook's default has no JSON, and a secret one
    /// is not told.
    Unfilled {
        default: Option<&'a str>,
    },
    /// A served field no longer lists some of its `values`, so an enum cannot hold its records.
    Narrowed,
}
