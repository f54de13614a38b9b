//! What is to be done, from the runtime's create and diff paths.

use schema_runtime::reconcile::Sides;
use schema_runtime::{Desired, Diff, Map, Occasion, Prepared, Sameness, Seed, Upgraded, Value};

use super::Operation;
use super::writing::QUOTED_SECRET;
use crate::author::Request;
use crate::examine::faults;
use crate::failure::{Result, refuse};
use crate::id;
use crate::layout::{Layout, get};
use crate::session::is_known;

impl Operation<'_> {
    fn desired(&self, name: &str, values: Map) -> Desired {
        let mut desired = Desired::new(self.table.name(), name, values);
        desired.scope = self.session.values.clone();
        desired
    }

    /// Checks what the user wrote, generates names from `stem`, and adds defaults.
    pub(crate) fn prepare(
        &mut self,
        stem: &str,
        written: &Map,
        occasion: Occasion<'_>,
        seed: &Seed,
    ) -> Result<Prepared> {
        self.reveal(written);
        let prepared = self.table.prepare(&self.desired(stem, written.clone()), occasion, seed)?;
        self.note(&prepared.warnings);
        let inputs = self.reveal(&prepared.inputs);
        refuse(faults(self.layout, &inputs))?;
        Ok(prepared)
    }

    /// As [`Operation::prepare`] for values that have been through it, and may hold outputs.
    pub(crate) fn complete(&self, stem: &str, values: &Map, occasion: Occasion<'_>) -> Prepared {
        self.table.prepare_recorded(self.desired(stem, values.clone()), occasion)
    }

    /// Asks the author's `validate`, if all is known. It gives the ID, if that has one.
    pub(crate) async fn validate_inputs(&mut self, prepared: &Prepared) -> Result<Option<String>> {
        let inputs = self.reveal(&prepared.inputs);
        if !is_known(&inputs) {
            return Ok(None);
        }
        let report = self.ask(Request::Validate(self.served.layout.clone()), inputs).await;
        report.error.map_or(Ok(report.id), Err)
    }

    /// The same, and a new object is also refused if its ID could not be shown.
    pub(crate) async fn validate(
        &mut self,
        prepared: &Prepared,
        occasion: Occasion<'_>,
    ) -> Result<()> {
        let id = self.validate_inputs(prepared).await?;
        let is_new = !matches!(occasion, Occasion::Update(_));
        let shows_ids = self.can_mark_values || self.layout.member(id::FIELD).is_some();
        // A key that is secret itself gives a secret ID, which its author or its user expects.
        let has_secret_key =
            self.table.id_keys().iter().any(|key| get(&prepared.inputs, key).is_secret());
        if is_new && shows_ids && !has_secret_key && id.is_some_and(|id| self.quotes_a_secret(&id))
        {
            return Err(QUOTED_SECRET.into());
        }
        Ok(())
    }

    pub(crate) fn diff(&mut self, stored: &Upgraded, prepared: &Prepared) -> Result<Diff> {
        self.refuse_another_scope(&stored.state)?;
        let mut diff = match &self.recalled {
            Some(recalled) => self.table.compare_recalling(stored, prepared, recalled)?,
            None => self.table.compare(stored, prepared)?,
        };
        self.spare_what_stays_in_place(&mut diff);
        let diff = diff.unless_refused(prepared)?;
        self.note(&diff.warnings);
        Ok(diff)
    }

    /// Whether a replacement would need the name that the old object has. The delete guard lets it
    /// take that over.
    pub(crate) fn must_delete_first(
        &self,
        stored: &Upgraded,
        replacement: &Prepared,
    ) -> Result<bool> {
        let old = self.table.stored_identity(stored)?;
        let new = self.table.desired_identity(replacement, None)?;
        let takes_over =
            self.table.guards_delete_of(stored) && self.table.takes_over(stored, replacement);
        Ok(self.table.sameness(&old, &new) == Sameness::Same && !takes_over)
    }

    /// What an update is given: the inputs, with what the rules keep of the state, and the stored
    /// outputs.
    pub(crate) fn for_update(
        &mut self,
        stored: &Upgraded,
        prepared: &Prepared,
        diff: &Diff,
    ) -> Map {
        let inputs = self.reveal(&diff.inputs_for_update(prepared));
        self.with_outputs(stored, &inputs)
    }

    pub(crate) fn with_outputs(&mut self, stored: &Upgraded, inputs: &Map) -> Map {
        let state = self.reveal(&stored.state);
        self.carry_outputs(&state, &self.in_stored_spelling(&state, inputs))
    }

    fn in_stored_spelling(&self, stored: &Map, written: &Map) -> Map {
        self.table.in_stored_spelling(Sides { stored, written }, &self.session.values)
    }

    /// The state that a create is to leave, with what the service decides unknown.
    pub(crate) fn foresee_create(&mut self, prepared: &Prepared) -> Map {
        let mut state = self.reveal(&prepared.inputs);
        self.layout.edit(&mut state, &mut |member, value| {
            if member.is_computed() && value.is_null() {
                *value = Value::Unknown;
            }
        });
        self.without_write_only(state)
    }

    /// The same for an update, in which the outputs that last are known.
    pub(crate) fn foresee_update(
        &mut self,
        stored: &Upgraded,
        prepared: &Prepared,
        diff: &Diff,
    ) -> Map {
        let inputs = self.reveal(&diff.inputs_for_update(prepared));
        let old = self.reveal(&stored.state);
        // Both have their elements in one order.
        let spelled = self.in_stored_spelling(&old, &inputs);
        let mut state = self.carry_outputs(&old, &spelled);
        forget_outputs(self.layout, spelled, &mut state);
        self.without_write_only(state)
    }
}

fn forget_outputs(layout: &Layout, mut inputs: Map, state: &mut Map) {
    for member in &layout.members {
        let is_left_to_service = member.is_computed() && get(&inputs, member.name()).is_null();
        if is_left_to_service && (!member.is_lasting || get(state, member.name()).is_null()) {
            state.insert(member.name().to_owned(), Value::Unknown);
        } else if let (Some(inner), Some(written), Some(planned)) =
            (&member.inner, inputs.get_mut(member.name()), state.get_mut(member.name()))
        {
            for (written, planned) in
                member.blocks_mut(written).into_iter().zip(member.blocks_mut(planned))
            {
                forget_outputs(inner, std::mem::take(written), planned);
            }
        }
    }
}
