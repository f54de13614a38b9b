//! The creates and reads of this study, for another that needs state as a provider really stores it.

use schema_overlay::probed::ProbedResource;
use schema_runtime::Value;

use super::Learner;
use super::life::Deed;
use crate::service::{Documents, Round, Stage};
use crate::study::dialogue::Record;
use crate::study::draft::{Draft, Side};
use crate::study::fields::{FieldId, Slot};
use crate::study::{Connection, Study, Subject};

pub(in crate::study) struct Creator<'s, 'c> {
    learner: Learner<'s, 'c>,
    reach: Reach,
}

/// How far a provider is let go.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// A create ends with its plan, and nothing is read.
    Plans,
    /// It is confined, and applies against the stub.
    Applies,
}

/// How far one create has come.
#[derive(Clone)]
pub(in crate::study) struct Created {
    pub(in crate::study) config: Value,
    /// Null if the provider has refused to plan it.
    pub(in crate::study) planned: Value,
    pub(in crate::study) record: Option<Record>,
    pub(in crate::study) complaint: Option<String>,
    pub(in crate::study) has_asked: bool,
    draft: Draft,
    documents: Documents,
}

/// What one read has led to.
pub(in crate::study) struct Reading {
    /// The state, unless the read has failed or found nothing.
    pub(in crate::study) state: Option<Value>,
    pub(in crate::study) complaint: Option<String>,
    pub(in crate::study) has_asked: bool,
}

impl Created {
    pub(in crate::study) fn is_whole(&self) -> bool {
        self.record.is_some() && self.complaint.is_none()
    }
}

impl<'s, 'c> Creator<'s, 'c> {
    /// Finds valid values, which can be changed until the first create.
    pub(in crate::study) fn new(
        subject: &'s Subject<'s>,
        planned: &'s ProbedResource,
        connection: &'s mut Connection<'c>,
        reach: Reach,
    ) -> Self {
        let mut learner = Learner::new(Study::new(subject, connection), planned);
        learner.find_valid_values();
        Creator { learner, reach }
    }

    pub(in crate::study) fn study(&mut self) -> &mut Study<'s, 'c> {
        &mut self.learner.study
    }

    pub(in crate::study) fn into_study(self) -> Study<'s, 'c> {
        self.learner.study
    }

    pub(in crate::study) fn mark_values(&mut self) {
        self.learner.mark_values();
    }

    /// The least configuration, with these changes.
    pub(in crate::study) fn draft_with(&self, changes: &[(FieldId, Slot)]) -> Draft {
        self.learner.draft_with(changes)
    }

    pub(in crate::study) fn create(&mut self, changes: &[(FieldId, Slot)]) -> Created {
        let draft = self.learner.draft_with(changes);
        let deed = match self.reach {
            Reach::Plans => self.plan(&draft),
            Reach::Applies => self.learner.create_anew(&draft, Round::First),
        };
        self.created(draft, deed)
    }

    fn plan(&mut self, draft: &Draft) -> Deed {
        let study = &mut self.learner.study;
        let [proposed, config] =
            [Side::Proposed, Side::Config].map(|side| draft.render(&study.fields, side));
        match study.dialogue.plan(&Value::Null, &proposed, &config) {
            Ok(plan) => Deed { planned: plan.state, ..Deed::default() },
            Err(failure) => Deed { complaint: failure.into_words(), ..Deed::default() },
        }
    }

    /// Creates the least configuration, and keeps the replies and values that this takes.
    pub(in crate::study) fn coax(&mut self) -> Created {
        if self.reach == Reach::Plans {
            return self.create(&[]);
        }
        let deed = self.learner.coax_a_create(&|_| Vec::new(), None);
        self.created(self.learner.draft_with(&[]), deed)
    }

    fn created(&self, draft: Draft, deed: Deed) -> Created {
        Created {
            config: draft.render(&self.learner.study.fields, Side::Config),
            planned: deed.planned,
            record: deed.record,
            complaint: deed.complaint,
            has_asked: !deed.exchanges.is_empty(),
            draft,
            documents: deed.documents,
        }
    }

    /// Reads what was `created` from the service as the create has left it.
    pub(in crate::study) fn refresh(&mut self, created: &Created, record: &Record) -> Reading {
        reading(self.learner.read(
            &created.draft,
            record,
            Stage::Serving,
            created.documents.clone(),
        ))
    }

    /// Reads from a service that refuses everything.
    pub(in crate::study) fn read_alone(&mut self, record: &Record) -> Reading {
        if self.reach == Reach::Plans {
            return reading(Deed::default());
        }
        reading(self.learner.read(&Draft::default(), record, Stage::Refusing, Documents::default()))
    }
}

fn reading(deed: Deed) -> Reading {
    let record = deed.record.filter(|_| deed.complaint.is_none());
    Reading {
        state: record.map(|record| record.state),
        complaint: deed.complaint,
        has_asked: !deed.exchanges.is_empty(),
    }
}
