//! One object's create, read, update and delete, as an engine would ask for them.

use schema_engine::terraform::cty::CtyType;
use schema_overlay::probed::object::NamedBy;
use schema_runtime::Value;

use super::address::Address;
use super::{Doubt, Learner};
use crate::service::{Answer, Documents, Exchange, Inventor, Round, Scene, Source, Stage};
use crate::settings::texts;
use crate::study::dialogue::{Failure, Record};
use crate::study::draft::{Draft, Side};

/// How a provider refuses to create what is there.
pub(super) const TAKEN: &str = "already exists";
pub(super) const MOST_CREATES: usize = 240;
/// Starting a large provider again costs as much as the study of ten resources.
const MOST_CRASHES: usize = 4;
const NAMING_WORDS: [&str; 8] =
    ["arn", "id", "identifier", "key", "name", "revision", "url", "version"];

/// What one call has led to.
#[derive(Clone, Default)]
pub(super) struct Deed {
    /// What the provider has planned, if it has come so far.
    pub(super) planned: Value,
    /// What an engine would store.
    pub(super) record: Option<Record>,
    pub(super) complaint: Option<String>,
    pub(super) exchanges: Vec<Exchange>,
    /// What the service has afterwards.
    pub(super) documents: Documents,
}

/// What an address is taken from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Basis {
    /// What the provider has stored.
    Record,
    /// It has stored nothing, and is given a record that is made from its plan.
    Plan,
    /// It has stored nothing, and its [`Deed::claim`] says all.
    Claim,
}

/// An object that has been created, and where it is looked for.
#[derive(Clone)]
pub(super) struct Life {
    pub(super) create: Deed,
    pub(super) record: Record,
    pub(super) basis: Basis,
    pub(super) first_read: Option<Exchange>,
    pub(super) delete: Deed,
    pub(super) address: Address,
}

impl Deed {
    pub(super) fn has_written(&self) -> bool {
        self.exchanges.iter().any(Exchange::has_written)
    }

    pub(super) fn first_write(&self) -> Option<&Exchange> {
        self.exchanges.iter().find(|exchange| exchange.is_write)
    }

    pub(super) fn writes(&self) -> impl Iterator<Item = &Exchange> {
        self.exchanges.iter().filter(|exchange| exchange.is_write)
    }

    pub(super) fn has_created(&self) -> bool {
        self.has_written() && self.record.is_some()
    }

    /// The read by which a create has checked that its object is not there yet. That is the object's
    /// address, whatever goes wrong afterwards.
    pub(super) fn claim(&self) -> Option<&Exchange> {
        let Some(write) = self.first_write() else {
            let is_taken = self.complaint.as_ref().is_some_and(|words| words.contains(TAKEN));
            // An earlier check may be the object's own, and this one only that of its name.
            let is_first = self.exchanges.iter().all(|read| read.answer != Answer::Missing);
            let last = self.exchanges.last().filter(|_| is_first);
            return last.filter(|read| is_taken && !read.is_call && read.answer == Answer::Object);
        };
        let mut reads = self.exchanges.iter().take_while(|exchange| !exchange.is_write);
        reads.find(|read| {
            write.action == "PUT"
                && read.answer == Answer::Missing
                && read.location == write.location
        })
    }

    pub(super) fn into_doubt(self: Box<Self>, verdict: NamedBy) -> Doubt {
        Doubt { verdict, complaint: self.complaint }
    }
}

impl Life {
    /// A resource that is neither read nor deleted is an action, which may well be taken twice.
    pub(super) fn has_object(&self) -> bool {
        let is_read = self.first_read.is_some();
        let is_deleted = self.delete.first_write().is_some();
        match self.basis {
            Basis::Record => is_read || is_deleted && self.address.has_id(),
            Basis::Plan => is_read && is_deleted,
            Basis::Claim => true,
        }
    }

    pub(super) fn why_no_object(self) -> Doubt {
        // A provider that cannot use the record has said nothing of its object.
        let verdict =
            if self.delete.complaint.is_some() { NamedBy::NotCreated } else { NamedBy::NoObject };
        Doubt { verdict, complaint: self.delete.complaint }
    }

    /// Whether the object has a path to itself: it is deleted where it is read, or read below where
    /// it was posted.
    pub(super) fn has_own_document(&self) -> bool {
        let Some(read) = self.first_read.as_ref().filter(|read| !read.is_call) else {
            return false;
        };
        let is_deleted_there = self.delete.writes().any(|delete| {
            delete.action == "DELETE" && delete.location.eq_ignore_ascii_case(&read.location)
        });
        is_deleted_there || self.is_posted_as_a_child() || self.basis == Basis::Claim
    }

    pub(super) fn is_posted_as_a_child(&self) -> bool {
        let parent = self.first_read.as_ref().and_then(|read| read.location.rsplit_once('/'));
        self.create.writes().any(|write| {
            write.action == "POST"
                && parent.is_some_and(|(parent, _)| parent == write.location.trim_end_matches('/'))
        })
    }

    /// Whether the stub has what was written, and that may be a part of something else. What a lone
    /// POST does is the service's secret.
    pub(super) fn may_be_an_entry(&self) -> bool {
        let is_blind = self.create.exchanges.first().is_some_and(|first| first.is_write)
            && self.create.writes().all(|write| write.action == "POST");
        !self.has_own_document() && !is_blind && self.create.writes().all(|write| !write.is_call)
    }
}

impl Learner<'_, '_> {
    pub(super) fn is_exhausted(&self) -> bool {
        self.creates_left == 0 || self.study.dialogue.crashes() >= MOST_CRASHES
    }

    /// The whole life of `draft`, on a service that has nothing.
    pub(super) fn live(&mut self, draft: &Draft, round: Round) -> Result<Life, Doubt> {
        let create = self.create_anew(draft, round);
        self.follow(draft, create, round).map_err(|failed| failed.into_doubt(NamedBy::NotCreated))
    }

    /// Where claims are all that there is, a create ends at its first write.
    pub(super) fn create_anew(&mut self, draft: &Draft, round: Round) -> Deed {
        let stage = if self.goes_by_claims { Stage::UntilWrite } else { Stage::Serving };
        self.create(draft, stage, Documents::new(round))
    }

    /// Reads and deletes what `create` has made, or gives it back if that is nothing.
    pub(super) fn follow(
        &mut self,
        draft: &Draft,
        create: Deed,
        round: Round,
    ) -> Result<Life, Box<Deed>> {
        if self.goes_by_claims
            && let Some(read) = create.claim().cloned()
        {
            let address = Address::new(None, Some(&read), None);
            let first_read = Some(read);
            return Ok(Life {
                create,
                record: Record::default(),
                basis: Basis::Claim,
                first_read,
                delete: Deed::default(),
                address,
            });
        } else if !create.has_written() {
            return Err(create.into());
        }
        let is_stored = create.record.is_some();
        let mut record = create.record.clone().unwrap_or_default();
        if !is_stored || create.complaint.is_some() && !self.study.dialogue.is_legacy() {
            record.state = self.filled_in(&record.state, &create.planned, round);
        }

        let read = self.read(draft, &record, Stage::Refusing, Documents::default());
        let first_read = read.exchanges.into_iter().next();
        let delete =
            self.act(draft, Stage::UntilWrite, create.documents.clone(), |learner, deed| {
                learner.change(&record, &Value::Null, &Value::Null, deed)
            });
        let id = create.record.as_ref().and_then(|stored| stored.state.get("id").as_str());
        let address = Address::new(id, first_read.as_ref(), delete.first_write());
        let basis = if is_stored { Basis::Record } else { Basis::Plan };
        let mut life = Life { create, record, basis, first_read, delete, address };
        // Its path says all, and the rest of a delete is options.
        if life.has_own_document() && is_stored {
            life.address.deleting.retain(|name, _| name == "location");
        }
        if is_stored || life.has_object() { Ok(life) } else { Err(life.create.into()) }
    }

    /// After an error, the newer SDK stores little or nothing. The plan has the inputs, and each
    /// output that it lacks would have come from the service.
    fn filled_in(&self, stored: &Value, planned: &Value, round: Round) -> Value {
        let mut members = stored.as_map().cloned().unwrap_or_default();
        for member in &self.study.subject.block.members {
            let name = &member.name;
            if matches!(stored.get(name), Value::Null | Value::Unknown) {
                let mut value = planned.get(name).clone();
                let last_word = name.rsplit('_').next().unwrap_or_default();
                // Any other text may have a format, which the provider checks in a record.
                let may_name = NAMING_WORDS.contains(&last_word)
                    && member.plain_type() == Some(&CtyType::String);
                if value == Value::Unknown && may_name {
                    value = Inventor::new(round).value_of(name, "", Source::Assigned).into();
                }
                members.insert(name.clone(), value);
            }
        }
        Value::Map(members)
    }

    pub(super) fn create(&mut self, draft: &Draft, stage: Stage, documents: Documents) -> Deed {
        self.creates_left = self.creates_left.saturating_sub(1);
        let config = draft.render(&self.study.fields, Side::Config);
        let proposed = draft.render(&self.study.fields, Side::Proposed);
        self.act(draft, stage, documents, |learner, deed| {
            learner.change(&Record::default(), &proposed, &config, deed)
        })
    }

    /// Changes the object of `life` to `draft`, unless the provider would replace it.
    pub(super) fn update(&mut self, life: &Life, draft: &Draft, stage: Stage) -> Deed {
        let config = draft.render(&self.study.fields, Side::Config);
        let mut proposed = life.record.state.as_map().cloned().unwrap_or_default();
        if let Value::Map(written) = draft.render(&self.study.fields, Side::Proposed) {
            // What has not changed stays as it is stored, with the computed members of its blocks.
            let is_new = |(name, value): &(String, Value)| life.create.planned.get(name) != value;
            proposed.extend(written.into_iter().filter(is_new));
        }
        self.act(draft, stage, life.create.documents.clone(), |learner, deed| {
            learner.change(&life.record, &Value::Map(proposed), &config, deed)
        })
    }

    pub(super) fn read(
        &mut self,
        draft: &Draft,
        record: &Record,
        stage: Stage,
        documents: Documents,
    ) -> Deed {
        self.act(draft, stage, documents, |learner, deed| {
            (deed.record, deed.complaint) = learner.study.dialogue.read(record)?;
            Ok(())
        })
    }

    fn change(
        &mut self,
        prior: &Record,
        proposed: &Value,
        config: &Value,
        deed: &mut Deed,
    ) -> Result<(), Failure> {
        let plan = self.study.dialogue.plan_to_apply(prior, proposed, config)?;
        deed.planned = plan.state.clone();
        (deed.record, deed.complaint) = self.study.dialogue.apply(prior, config, plan)?;
        Ok(())
    }

    /// Sets the stub up for `calls`, and collects what it has seen of them.
    fn act(
        &mut self,
        draft: &Draft,
        stage: Stage,
        documents: Documents,
        calls: impl FnOnce(&mut Self, &mut Deed) -> Result<(), Failure>,
    ) -> Deed {
        let mut deed = Deed::default();
        if self.is_exhausted() {
            return deed;
        }
        let Some(service) = self.study.dialogue.service() else { return deed };
        let mut inputs = Vec::new();
        texts(&draft.render(&self.study.fields, Side::Config), &mut inputs);
        let written = self.study.subject.setup.stand_ins.iter();
        let stand_ins =
            written.filter_map(|members| serde_json::from_str(&members.to_json()).ok()).collect();
        service
            .lock()
            .begin(stage, Scene { script: self.script.clone(), inputs, documents, stand_ins });
        if let Err(Failure::Refused(words) | Failure::Crashed(words)) = calls(self, &mut deed) {
            deed.complaint = Some(words);
        }
        (deed.exchanges, deed.documents) = service.lock().end();
        deed
    }
}
