//! One finding, before it has its cure.

use std::collections::HashMap;
use std::mem::discriminant;

use schema_overlay::diagnostic::Diagnostic;

use crate::allow::Allow;
use crate::plan::Operation;

pub(crate) struct Hazard<'p> {
    pub(crate) diagnostic: Diagnostic,
    pub(crate) subject: &'p Operation,
    pub(crate) concern: Concern<'p>,
    /// The subject's delete is one that `guard_deletes` holds of.
    pub(crate) is_guarded: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Concern<'p> {
    /// The subject deletes what the heir has afterwards. The heir of a replacement is the subject itself.
    Delete {
        heir: &'p Operation,
        is_sure: bool,
    },
    /// It is one object with this other resource.
    Twin(&'p Operation),
    /// Its state cannot be read, so its delete may hit anything.
    Unreadable,
    Other,
}

impl<'p> Hazard<'p> {
    pub(crate) fn new(diagnostic: Diagnostic, subject: &'p Operation, concern: Concern<'p>) -> Self {
        Hazard { diagnostic, subject, concern, is_guarded: false }
    }

    pub(crate) fn is_allowed(&self, allowed: &[Allow]) -> bool {
        let other = match self.concern {
            Concern::Delete { heir: other, .. } | Concern::Twin(other) => other,
            Concern::Unreadable | Concern::Other => self.subject,
        };
        let is_named =
            |allow: &Allow| [self.subject, other].iter().any(|each| allow.covers(self.diagnostic.code, &each.address));
        allowed.iter().any(is_named)
    }

    /// The other resource to which the subject's object passes, and whether that is sure.
    pub(crate) fn handover(&self) -> Option<(&'p Operation, bool)> {
        match self.concern {
            Concern::Delete { heir, is_sure } if heir.key() != self.subject.key() => Some((heir, is_sure)),
            Concern::Delete { .. } | Concern::Twin(_) | Concern::Unreadable | Concern::Other => None,
        }
    }
}

/// Keeps the surest finding about each two resources of related types, which both types' tables have judged.
pub(crate) fn drop_repeats(hazards: &mut Vec<Hazard<'_>>) {
    let mut positions = HashMap::new();
    let mut kept: Vec<Hazard<'_>> = Vec::new();
    for hazard in hazards.drain(..) {
        let subject = hazard.subject;
        let pair = match hazard.concern {
            Concern::Delete { heir, .. } if heir.type_name != subject.type_name => [subject.key(), heir.key()],
            Concern::Twin(twin) if twin.type_name != subject.type_name => {
                [subject.key().min(twin.key()), subject.key().max(twin.key())]
            }
            _ => {
                kept.push(hazard);
                continue;
            }
        };
        let position = *positions.entry((pair, discriminant(&hazard.concern))).or_insert(kept.len());
        let weight = |each: &Hazard<'_>| (each.diagnostic.is_error(), each.is_guarded);
        if position == kept.len() {
            kept.push(hazard);
        } else if weight(&hazard) > weight(&kept[position]) {
            kept[position] = hazard;
        }
    }
    *hazards = kept;
}
