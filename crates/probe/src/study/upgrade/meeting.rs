//! What the new release plans for a specimen, less all that made-up values may have caused.

use schema_engine::terraform::cty::CtyType;
use schema_overlay::probed::Verdict;
use schema_runtime::Value;

use super::Pair;
use super::forecast::Forecast;
use super::specimen::Specimen;
use super::trees::{Difference, put};
use crate::study::dialogue::Failure;
use crate::study::fields::Slot;

const MOST_EDITS_TRIED: usize = 3;

/// A specimen's program under the new release.
pub(super) struct Meeting<'m> {
    pub(super) specimen: &'m Specimen,
    pub(super) config: Value,
    pub(super) edit: Option<Edit>,
}

/// Another stored value, so that the plan has an update. Without one, the older SDK overlooks that
/// an unset field has got a default.
pub(super) struct Edit {
    name: String,
    stored: Value,
    /// What the old release replaces beside it too.
    noise: Vec<String>,
}

impl Pair<'_, '_> {
    /// The service may well have had what the new release plans for a value that it chooses.
    pub(super) fn excuse_made_up_values(
        &mut self,
        meeting: &Meeting<'_>,
        state: &mut Value,
    ) -> Result<(), Failure> {
        let old = self.old_block();
        let new = self.new_block();
        let forecast = self.new.study().forecast(state, &meeting.config)?;
        let suspects =
            if forecast.replacing.is_empty() { forecast.changes } else { forecast.replacing };
        for Difference { path, planned, .. } in suspects {
            if meeting.specimen.is_made_up(&path, old) && !planned.holds_unknown() {
                put(state, new, &path, &planned);
            }
        }
        Ok(())
    }

    pub(super) fn harmless_edit(&mut self, meeting: &Meeting<'_>, state: &Value) -> Option<Edit> {
        if !self.new.study().dialogue.is_legacy() {
            return None;
        }
        for (name, stored) in self.edits(meeting, state).into_iter().take(MOST_EDITS_TRIED) {
            let mut old_state = meeting.specimen.record.state.clone();
            put(&mut old_state, self.old_block(), &name, &stored);
            let program = &meeting.specimen.created.config;
            let Ok(control) = self.old.study().forecast(&old_state, program) else { continue };
            let has_it = |changes: &[Difference]| changes.iter().any(|change| change.path == name);
            if has_it(&control.changes) && !has_it(&control.replacing) {
                return Some(Edit { name, stored, noise: paths_of(&control.replacing) });
            }
        }
        None
    }

    /// Other values for the plain inputs that change in place. Those that mean least come first.
    fn edits(&mut self, meeting: &Meeting<'_>, state: &Value) -> Vec<(String, Value)> {
        let old = self.old_block();
        let fields = &self.new.study().fields;
        let mut edits = Vec::new();
        for id in fields.studied(|field| field.owner.is_none() && !field.is_block()) {
            let field = &fields[id];
            let name = &field.path;
            let facts = self.planned.fields.get(name).map(|placed| &placed.value);
            let is_in_place = facts.is_some_and(|facts| facts.change == Verdict::InPlace);
            let is_compared = !field.is_computed() || !meeting.config.get(name).is_null();
            let ty = field.member.plain_type();
            let has_its_type = old.member(name).is_some_and(|earlier| earlier.plain_type() == ty);
            let mut values = [field.other(), field.usual()].into_iter();
            let other = values.find(|slot| *slot != Slot::Value(state.get(name).clone()));
            if let Some(Slot::Value(other)) =
                other.filter(|_| is_in_place && is_compared && has_its_type)
            {
                let weight = match ty {
                    Some(CtyType::Map(_)) => 0,
                    Some(CtyType::String) if field.facts.values.is_empty() => 1,
                    _ => 2,
                };
                edits.push((weight, name.clone(), other));
            }
        }
        edits.sort_by_key(|(weight, ..)| *weight);
        edits.into_iter().map(|(_, name, other)| (name, other)).collect()
    }

    /// What the new release would do to `state`, now or at the next edit, less all that made-up
    /// values may have caused.
    pub(super) fn outlook(
        &mut self,
        meeting: &Meeting<'_>,
        state: &Value,
    ) -> Result<Forecast, Failure> {
        let old = self.old_block();
        let is_real = |change: &Difference| !meeting.specimen.is_made_up(&change.path, old);
        let mut forecast = self.new.study().forecast(state, &meeting.config)?;
        // The plan of a replacement differs wherever a create would.
        if !forecast.replacing.is_empty() {
            forecast
                .changes
                .retain(|change| !change.stored.is_null() || !change.planned.is_nothing());
        }
        forecast.replacing.retain(is_real);
        forecast.changes.retain(|change| is_real(change) && !change.planned.holds_unknown());

        let Some(edit) = meeting.edit.as_ref().filter(|_| forecast.replacing.is_empty()) else {
            return Ok(forecast);
        };
        let mut edited = state.clone();
        put(&mut edited, self.new_block(), &edit.name, &edit.stored);
        if let Ok(beside) = self.new.study().forecast(&edited, &meeting.config) {
            forecast.blamed = beside.blamed;
            forecast.replacing = beside.replacing;
            forecast.replacing.retain(|change| {
                is_real(change) && change.path != edit.name && !edit.noise.contains(&change.path)
            });
        }
        Ok(forecast)
    }
}

pub(super) fn paths_of(differences: &[Difference]) -> Vec<String> {
    let mut paths = Vec::from_iter(differences.iter().map(|each| each.path.clone()));
    paths.sort();
    paths.dedup();
    paths
}
