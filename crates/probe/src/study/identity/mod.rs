//! The study of which object a resource is. It creates, reads and deletes against the stub, and
//! sees which inputs move the address that the provider uses.
//!
//! Too few keys would make two objects count as one, so whatever is in doubt gives no identity.

mod address;
mod coaxing;
mod conduct;
mod creator;
mod hidden_keys;
mod id_shape;
mod inputs;
mod key_traits;
mod keys;
mod life;
mod repairs;
mod scope;
mod upstream;

use std::collections::BTreeSet;

use address::Address;
pub use creator::Reach;
pub(super) use creator::{Created, Creator};
use life::{Basis, Life};
use schema_overlay::probed::ProbedResource;
use schema_overlay::probed::object::{NamedBy, ProbedObject};
pub(super) use upstream::upstream_keys;

use super::draft::Draft;
use super::fields::FieldId;
use super::{Connection, Study, Subject};
use crate::error::ProbeError;
use crate::service::{Round, Script, Source};
use crate::settings::texts;

/// One call about a larger resource takes as long as the whole study of another.
pub(super) const MOST_FIELDS: usize = 3_000;
const MOST_NAMES_TRIED: usize = 16;

/// What applies have shown of one resource type.
pub struct ObjectFindings {
    /// The keys, from this study and from upstream's identity schema.
    pub identity: Option<Vec<String>>,
    /// The rest of what goes into the file.
    pub object: ProbedObject,
    /// What stood in the way, in the provider's words. It may differ between runs.
    pub complaint: Option<String>,
}

/// Why a study ends with no keys.
struct Doubt {
    verdict: NamedBy,
    complaint: Option<String>,
}

impl From<NamedBy> for Doubt {
    fn from(verdict: NamedBy) -> Doubt {
        Doubt { verdict, complaint: None }
    }
}

struct Learner<'s, 'c> {
    study: Study<'s, 'c>,
    /// What plans have shown.
    planned: &'s ProbedResource,
    script: Script,
    /// The optional inputs that are set because the provider would make up a value.
    pinned: BTreeSet<FieldId>,
    /// The inputs that were given another form, although validation had taken the first.
    reformed: BTreeSet<FieldId>,
    keys: BTreeSet<FieldId>,
    /// Whether no create comes to its end, and each shows its address on the way.
    goes_by_claims: bool,
    creates_left: usize,
}

/// The life of the least configuration, with which all others are compared.
struct Reference {
    draft: Draft,
    life: Life,
    /// The parts of the address that a repeated create has left as they were.
    address: Address,
}

/// Studies one resource. It fails only if the provider cannot be started.
pub(crate) fn learn<'s>(
    subject: &'s Subject<'s>,
    planned: &'s ProbedResource,
    connection: &'s mut Connection<'_>,
) -> Result<ObjectFindings, ProbeError> {
    let mut learner = Learner::new(Study::new(subject, connection), planned);
    let mut object = ProbedObject::default();
    let (verdict, complaint) = match learner.learn(&mut object) {
        Ok(()) => (NamedBy::Inputs, None),
        Err(Doubt { verdict: NamedBy::NoObject, complaint }) if learner.may_need_a_block() => {
            (NamedBy::NotCreated, complaint)
        }
        Err(doubt) => (doubt.verdict, doubt.complaint),
    };
    object.named_by = Some(verdict.into());
    let mut keys = learner.key_paths();
    if let Some(scope) = object.scope.as_ref().filter(|_| keys.is_empty()) {
        keys.clone_from(&scope.value);
    }
    let identity = upstream::reconciled(upstream_keys(subject), keys, verdict);
    learner.study.dialogue.finish()?;
    Ok(ObjectFindings { identity, object, complaint })
}

impl<'s, 'c> Learner<'s, 'c> {
    fn new(study: Study<'s, 'c>, planned: &'s ProbedResource) -> Self {
        Learner {
            study,
            planned,
            script: Script::default(),
            pinned: BTreeSet::new(),
            reformed: BTreeSet::new(),
            keys: BTreeSet::new(),
            goes_by_claims: false,
            creates_left: life::MOST_CREATES,
        }
    }

    fn learn(&mut self, object: &mut ProbedObject) -> Result<(), Doubt> {
        if self.study.subject.block.size() > MOST_FIELDS {
            return Err(NamedBy::TooLarge.into());
        }
        self.find_valid_values();
        self.mark_values();
        let reference = self.find_reference(object)?;
        let variations = self.find_keys(&reference)?;
        let scope = self.find_scope(&reference, &variations)?;
        if self.keys.is_empty() && !self.is_a_singleton(&reference, &scope) {
            return Err(NamedBy::Nothing.into());
        }
        if !self.goes_by_claims {
            self.find_conduct(&reference, &variations, object)?;
        }
        object.scope = (!scope.is_empty()).then(|| scope.into());
        self.find_key_traits(&reference, object);
        Ok(())
    }

    /// Whether the settings alone name the object. An input that replaces might name one too.
    fn is_a_singleton(&self, reference: &Reference, scope: &[String]) -> bool {
        !scope.is_empty()
            && !self.suspects(&reference.draft).into_iter().any(|id| self.may_replace(id))
    }

    /// A create that sends nothing may only lack a block.
    fn may_need_a_block(&self) -> bool {
        let blocks = self.study.fields.studied(|field| field.is_block() && !field.is_required());
        blocks.into_iter().any(|id| !self.study.fields[id].is_timeout())
    }

    /// Creates the least configuration twice. An address that moves is not from the inputs.
    fn find_reference(&mut self, object: &mut ProbedObject) -> Result<Reference, Doubt> {
        loop {
            let life = self.coax_the_least()?;
            object.id_like = id_shape::of(&life).map(Into::into);
            let draft = self.draft_with(&[]);
            let repeat = self.live(&draft, Round::Repeat)?;
            if life.address.naming == repeat.address.naming {
                let address = life.address.shared_with(&repeat.address);
                if !life.has_object() {
                    return Err(life.why_no_object());
                }
                if !address.has_id() && life.address.is_deleted_by(Source::Assigned) {
                    return Err(who_names(&life).into());
                }
                if self.has_a_stand_in(&address) {
                    return Err(NamedBy::Lookup.into());
                }
                return Ok(Reference { draft, life, address });
            }
            if !self.pinned.is_empty() || !self.pin_a_made_up_input() {
                return Err(who_names(&life).into());
            }
        }
    }

    /// The overlay's values for other objects are the same in each round, and are looked up too.
    fn has_a_stand_in(&self, address: &Address) -> bool {
        let mut given = Vec::new();
        self.study.subject.setup.stand_ins.iter().for_each(|members| texts(members, &mut given));
        given.iter().any(|text| address.has_word(text))
    }

    /// Sets the optional input with which the address stays, and says whether there is one.
    fn pin_a_made_up_input(&mut self) -> bool {
        let least = self.draft_with(&[]);
        let mut unset =
            self.study.fields.studied(|field| field.owner.is_none() && !field.is_required());
        unset.retain(|id| {
            !least.mentions(*id) && (self.may_replace(*id) || self.study.fields[*id].is_computed())
        });
        let mut changes = Vec::new();
        for id in unset {
            let slot = self.study.fields[id].usual();
            let text = self.study.fields[id].pair[0]
                .as_str()
                .filter(|_| self.study.fields[id].facts.values.is_empty());
            let marker = self.marker(id, &slot).or(text.map(str::to_owned));
            changes.extend(marker.map(|marker| (id, slot, marker)));
        }
        for (id, slot, marker) in changes.into_iter().take(MOST_NAMES_TRIED) {
            let draft = self.draft_with(&[(id, slot)]);
            let Ok(life) = self.live(&draft, Round::First) else { continue };
            if life.address.is_named_with(&marker)
                && self
                    .live(&draft, Round::Repeat)
                    .is_ok_and(|repeat| repeat.address.naming == life.address.naming)
            {
                return self.pinned.insert(id);
            }
        }
        false
    }
}

/// Where the part of an address comes from that differs each time.
fn who_names(life: &Life) -> NamedBy {
    let has = |source| {
        life.address.is_named_by(source)
            || !life.address.has_id() && life.address.is_deleted_by(source)
    };
    if life.basis == Basis::Plan {
        NamedBy::NotCreated
    } else if has(Source::Assigned) {
        NamedBy::Service
    } else if has(Source::Found) {
        NamedBy::Lookup
    } else {
        NamedBy::Provider
    }
}
