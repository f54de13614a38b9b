//! One finding, before it has its cure.

use std::collections::HashMap;
use std::mem::discriminant;

use schema_engine::plan::Operation;
use schema_runtime::Problem;
use schema_runtime::deletes::{Claim, Footing, Verdict, verdict};

use crate::allow::Allow;
use crate::in_shell;

pub(crate) struct Hazard<'p> {
    pub(crate) finding: Problem,
    pub(crate) subject: &'p Operation,
    pub(crate) concern: Concern<'p>,
    /// The subject's delete is one that `guard_deletes` holds of.
    pub(crate) is_guarded: bool,
    /// It is in doubt only since a replacement's key is not known yet, as in any replacement of a
    /// parent.
    pub(crate) is_routine: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Concern<'p> {
    /// The subject deletes what the heir has afterwards. The heir of a replacement is the subject
    /// itself.
    Delete {
        heir: &'p Operation,
        is_sure: bool,
    },
    /// The subject is one object with this other resource.
    Twin(&'p Operation),
    /// The subject's state cannot be read, so its delete may hit anything.
    Unreadable,
    Other,
}

impl<'p> Hazard<'p> {
    pub(crate) fn new(finding: Problem, subject: &'p Operation, concern: Concern<'p>) -> Self {
        Hazard { finding, subject, concern, is_guarded: false, is_routine: false }
    }

    pub(crate) fn is_allowed(&self, allowed: &[Allow]) -> bool {
        let other = match self.concern {
            Concern::Delete { heir: other, .. } | Concern::Twin(other) => other,
            Concern::Unreadable | Concern::Other => self.subject,
        };
        let is_named = |allow: &Allow| {
            [self.subject, other].iter().any(|each| allow.covers(self.finding.code, &each.address))
        };
        allowed.iter().any(is_named)
    }

    /// What becomes of the subject's delete, unless its record is moved.
    pub(crate) fn verdict(&self, footing: Footing) -> Verdict {
        let claim = match self.concern {
            _ if !self.subject.deletes || self.subject.is_deferred => return Verdict::Run,
            Concern::Delete { .. } if self.is_routine && !self.is_guarded => return Verdict::Run,
            Concern::Delete { heir, is_sure: true } if heir.is_deferred || heir.is_left_out => {
                Claim::Possible
            }
            Concern::Delete { heir, is_sure: true } if heir.creates => Claim::Creates,
            Concern::Delete { is_sure: true, .. } => Claim::Keeps,
            Concern::Delete { is_sure: false, .. } => Claim::Possible,
            Concern::Unreadable if self.is_guarded => Claim::Possible,
            _ if self.finding.is_error() => return Verdict::Stop,
            Concern::Unreadable | Concern::Twin(_) | Concern::Other => return Verdict::Run,
        };
        verdict(claim, footing, self.is_guarded)
    }

    /// The finding as the error that stops a delete. `cause` opens the last line of its help.
    pub(crate) fn as_stop(&self, cause: &str) -> Problem {
        let Problem { code, message, help, .. } = &self.finding;
        let flag = in_shell(&format!("{code}:{}", self.subject.address));
        let mut lines = Vec::from_iter(help.clone());
        lines.push(format!("{cause}To let the delete run, give `run` the flag --allow {flag}"));
        Problem::error(*code, message).help(lines.join("\n"))
    }

    /// The other resource to which the subject's object passes, and whether that is sure.
    pub(crate) fn handover(&self) -> Option<(&'p Operation, bool)> {
        match self.concern {
            Concern::Delete { heir, is_sure } if heir.key() != self.subject.key() => {
                Some((heir, is_sure))
            }
            Concern::Delete { .. } | Concern::Twin(_) | Concern::Unreadable | Concern::Other => {
                None
            }
        }
    }
}

/// Keeps the surest finding about each two resources of related types, which both types' tables
/// have judged.
pub(crate) fn drop_repeats(hazards: &mut Vec<Hazard<'_>>) {
    let mut positions = HashMap::new();
    let mut kept: Vec<Hazard<'_>> = Vec::new();
    for hazard in hazards.drain(..) {
        let subject = hazard.subject;
        let pair = match hazard.concern {
            Concern::Delete { heir, .. } if heir.type_name != subject.type_name => {
                [subject.key(), heir.key()]
            }
            Concern::Twin(twin) if twin.type_name != subject.type_name => {
                [subject.key().min(twin.key()), subject.key().max(twin.key())]
            }
            _ => {
                kept.push(hazard);
                continue;
            }
        };
        let position =
            *positions.entry((pair, discriminant(&hazard.concern))).or_insert(kept.len());
        let weight = |each: &Hazard<'_>| (each.finding.is_error(), each.is_guarded);
        if position == kept.len() {
            kept.push(hazard);
        } else if weight(&hazard) > weight(&kept[position]) {
            kept[position] = hazard;
        }
    }
    *hazards = kept;
}
