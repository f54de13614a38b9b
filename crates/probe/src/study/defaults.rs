//! A provider's own code can give a computed field any value. A default comes back once the field
//! is unset, and is the same whatever the required inputs are.

use schema_runtime::Value;
use serde_json::Value as Json;

use super::baseline::Creation;
use super::draft::{Draft, values_at};
use super::fields::{Field, FieldId, Slot};
use super::trial::Trial;
use super::{Study, candidates};

impl Study<'_, '_> {
    pub(super) fn confirm_defaults(&mut self) {
        self.confirm_that_defaults_come_back();

        let mut second_samples = self.around_doubtful_defaults();
        for id in self.fields.studied(|field| field.is_required() && !field.is_block()) {
            if second_samples.has(&self.fields, self.fields[id].owner) {
                second_samples.set(&self.fields, id, self.fields[id].other());
            }
        }
        self.confirm_defaults_with(second_samples);
    }

    /// Two samples are much alike, and may well give the same value. This tries more, for each
    /// input that cannot be left out. An optional one may take a default's place, which is for
    /// `conflicts_with` to say.
    pub(super) fn confirm_defaults_beside_each_input(&mut self) {
        for id in self.fields.studied(|field| !field.is_block() && !field.is_timeout()) {
            for value in varied_values(&self.fields[id]) {
                let mut draft = self.around_doubtful_defaults();
                if self.completed(draft.clone()).has(&self.fields, Some(id)) {
                    draft.set(&self.fields, id, Slot::Value(value));
                    self.confirm_defaults_with(draft);
                }
            }
        }
    }

    fn doubtful_defaults(&self) -> Vec<FieldId> {
        self.fields.studied(|field| field.facts.default.is_some() && field.is_computed())
    }

    /// The blocks that they are in.
    fn around_doubtful_defaults(&self) -> Draft {
        let owners: Vec<_> =
            self.doubtful_defaults().iter().filter_map(|id| self.fields[*id].owner).collect();
        Draft::of(&self.fields, &owners)
    }

    fn confirm_that_defaults_come_back(&mut self) {
        let mut trials = Vec::new();
        for id in self.doubtful_defaults().into_iter().filter(|id| !self.fields[*id].is_block()) {
            let field = &self.fields[id];
            let mut values = field.pair.chunks(1).map(|element| field.holding(element));
            let other = values.find(|value| {
                self.constant(value, field.member.plain_type()) != field.facts.default
            });
            trials.extend(other.map(|other| Trial {
                id,
                before: Slot::Value(other),
                after: field.unset(),
            }));
        }
        for (trial, answer) in trials.iter().zip(self.judge(&trials)) {
            if let Some(planned) = answer.planned {
                self.keep_default_if_it_is(trial.id, &planned);
            }
        }
    }

    fn confirm_defaults_with(&mut self, draft: Draft) {
        let mut doubtful = self.doubtful_defaults();
        doubtful.retain(|id| !draft.mentions(*id));
        if doubtful.is_empty() {
            return;
        }
        let Ok(Creation { config, planned }) = self.create(draft) else { return };
        for id in doubtful {
            let path = &self.fields[id].path;
            if values_at(&config, self.subject.block, path).is_empty()
                && let Some(&value) = values_at(&planned, self.subject.block, path).first()
            {
                self.keep_default_if_it_is(id, value);
            }
        }
    }

    fn keep_default_if_it_is(&mut self, id: FieldId, planned: &Value) {
        let is_empty_list =
            self.fields[id].facts.default == Some(Json::Array(Vec::new())) && planned.is_null();
        if !is_empty_list
            && self.constant(planned, self.fields[id].member.plain_type())
                != self.fields[id].facts.default
        {
            self.fields[id].facts.default = None;
        }
    }
}

fn varied_values(field: &Field<'_>) -> Vec<Value> {
    let mut elements: Vec<Value> =
        field.facts.values.iter().map(|text| text.as_str().into()).collect();
    if elements.is_empty() {
        elements.extend(field.pair.clone());
        elements.extend(candidates::unlike(&field.pair[0]));
    }
    elements.chunks(1).map(|element| field.holding(element)).collect()
}
