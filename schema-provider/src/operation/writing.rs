//! The calls to the service, with the delete guard around them.

use schema_judge::{Activity, Standing};
use schema_runtime::{Map, Upgraded, Value};

use super::Operation;
use crate::author::Request;
use crate::examine::gaps;
use crate::failure::{Error, Result};
use crate::id;
use crate::layout::{Member, get};
use crate::progress::Report;

pub(super) const QUOTED_SECRET: &str = "its ID quotes a secret, and the engine would show that ID to everyone. \
    Give the resource another name, or change the secret";

/// What there is to record.
pub(crate) struct Object {
    /// With no secret mark, and no write-only value.
    pub(crate) state: Map,
    pub(crate) id: Id,
}

/// What an object is known by. Every engine shows a plain ID, and stores it in the clear.
pub(crate) enum Id {
    Missing,
    Plain(String),
    /// An ID that is made of a secret key, or quotes a secret.
    Secret,
}

/// How a create or an update has ended.
pub(crate) struct WriteOutcome {
    pub(crate) object: Object,
    /// The error with which it has failed half way.
    pub(crate) error: Option<Error>,
}

impl Operation<'_> {
    /// Makes the object. It fails if there is nothing to record.
    pub(crate) async fn create(&mut self, inputs: &Map) -> Result<WriteOutcome> {
        let inputs = self.reveal(inputs);
        let mut written = self.write(Request::Create, inputs).await?;
        let lacks_its_id = self.layout.member(id::FIELD).is_some()
            && get(&written.object.state, id::FIELD).is_null();
        if matches!(written.object.id, Id::Secret) && lacks_its_id && written.error.is_none() {
            written.error = Some(QUOTED_SECRET.into());
        }
        Ok(written)
    }

    /// Changes the object. It fails if the record stays as it is.
    pub(crate) async fn update(&mut self, stored: &Upgraded, next: Map) -> Result<WriteOutcome> {
        self.refuse_another_scope(&stored.state)?;
        let old = self.reveal(&stored.state);
        self.write(Request::Update { old }, next).await
    }

    async fn write(&mut self, request: Request, values: Map) -> Result<WriteOutcome> {
        let served = self.served;
        let _turn = if self.table.guards_deletes() {
            Some(served.ledger.wait_for(Activity::Writing).await)
        } else {
            None
        };
        self.refuse_if_cancelled()?;
        let Report { state, id, error, .. } = self.ask(request, values.clone()).await;
        let Some(state) = state else {
            self.note_standing(&values, Standing::Failed);
            return Err(error.unwrap_or_else(|| "the call has given no object".into()));
        };
        let object = self.object(&values, &state, id);
        if error.is_none() {
            self.warnings.extend(gaps(self.layout, &object.state));
        }
        // Also after a failure: what it has saved has a record, which a delete must not make false.
        self.note_standing(&object.state, Standing::Written);
        Ok(WriteOutcome { object, error })
    }

    /// Reads the object, unless it is gone.
    pub(crate) async fn read(&mut self, state: &Map) -> Result<Option<Object>> {
        let state = self.reveal(state);
        if !self.has_settings() {
            self.warn(
                "it is not refreshed, since the provider's settings are not known yet".into(),
            );
            return Ok(Some(Object { state, id: Id::Missing }));
        }
        self.refuse_another_scope(&state)?;
        let found = self.look_up(state.clone()).await?;
        Ok(found.map(|(found, id)| self.object(&state, &found, id)))
    }

    pub(super) async fn look_up(&mut self, state: Map) -> Result<Option<(Map, Option<String>)>> {
        let Report { state, id, error, .. } = self.ask(Request::Read, state).await;
        error.map_or(Ok(state.map(|state| (state, id))), Err)
    }

    pub(crate) async fn delete(&mut self, stored: &Upgraded) -> Result<()> {
        self.refuse_another_scope(&stored.state)?;
        let served = self.served;
        let mut _turn = None;
        if self.table.guards_deletes() {
            _turn = Some(served.ledger.wait_for(Activity::Deleting).await);
            if !self.may_delete(&stored.state).await? {
                return Ok(());
            }
        }
        self.refuse_if_cancelled()?;
        let state = self.reveal(&stored.state);
        self.ask(Request::Delete, state).await.error.map_or(Ok(()), Err)
    }

    fn refuse_if_cancelled(&self) -> Result<()> {
        if *self.session.stop.borrow() {
            Err("the run is cancelled, so this was not started".into())
        } else {
            Ok(())
        }
    }

    /// The record keeps the spellings that were `sent`, so that what is built on it sees no change.
    pub(super) fn object(&mut self, sent: &Map, found: &Map, id: Option<String>) -> Object {
        let found = self.reveal(found);
        let mut state = self.without_write_only(self.respelled(sent, &found));
        self.pin_scope(sent, &mut state);
        let Some(id) = id else { return Object { state, id: Id::Missing } };
        let is_secret = self.has_secret_key(&state) || self.quotes_a_secret(&id);
        // The field holds a secret ID only where the engine is sure to hide it.
        let is_hidden = |member: &Member| member.is_secret || self.can_mark_values;
        if self.layout.member(id::FIELD).is_some_and(|member| !is_secret || is_hidden(member)) {
            let value = Value::from(id.as_str());
            if is_secret {
                self.reveal(&Map::from([(id::FIELD.to_owned(), value.clone().into_secret())]));
            }
            state.entry(id::FIELD.to_owned()).or_insert(value);
        }
        Object { state, id: if is_secret { Id::Secret } else { Id::Plain(id) } }
    }

    pub(super) fn quotes_a_secret(&self, text: &str) -> bool {
        self.witness.hide(text) != text
    }

    fn has_secret_key(&mut self, values: &Map) -> bool {
        let marked = self.marked(values.clone());
        self.table.id_keys().iter().any(|key| get(&marked, key).is_secret())
    }
}
