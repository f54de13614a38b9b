//! Plans creates with nothing optional in them. They show defaults and computed blocks, and give
//! state to change.

use std::collections::BTreeSet;

use schema_engine::terraform::cty::CtyType;
use schema_engine::terraform::schema::{Form, Member, Syntax};
use schema_overlay::probed::is_engine_id;
use schema_runtime::table::Presence;
use schema_runtime::{Map, Number, Value};
use serde_json::Value as Json;

use super::dialogue::Failure;
use super::draft::{Draft, Side, elements, values_at};
use super::fields::{FieldId, Owner};
use super::{Study, candidates};

/// A configuration, and what the provider plans to create for it.
pub(super) struct Creation {
    pub(super) config: Value,
    pub(super) planned: Value,
}

impl Study<'_, '_> {
    pub(super) fn find_baseline(&mut self) {
        self.study_blocks(&[None]);
        for level in self.fields.levels_of_blocks() {
            let level: Vec<_> = level.into_iter().map(Some).collect();
            // A crash costs less where it is clear at once which block caused it.
            level
                .chunks(if self.fields.is_large { level.len() } else { 1 })
                .for_each(|some| self.study_blocks(some));
        }
        self.study_usual_companions();
        self.noise = self
            .noise_around(&[])
            .or_else(|_| self.noise_without_made_up_inputs())
            .unwrap_or_default();
    }

    /// A provider may refuse what was made up for a computed input, and take state that lacks it.
    fn noise_without_made_up_inputs(&mut self) -> Result<BTreeSet<String>, Failure> {
        let whole = self.fields.inside(None).blank.clone();
        for id in self.fields.studied(|field| {
            field.owner.is_none() && field.is_computed() && field.facts.default.is_none()
        }) {
            let name = &self.fields[id].member.name;
            self.fields.inside_mut(None).blank.remove(name);
        }
        self.noise_around(&[]).inspect_err(|_| self.fields.inside_mut(None).blank = whole)
    }

    pub(super) fn create(&mut self, draft: Draft) -> Result<Creation, Failure> {
        let draft = self.completed(draft);
        let config = draft.render(&self.fields, Side::Config);
        let mut proposed = draft.render(&self.fields, Side::Proposed);
        let mut prior = Value::Null;
        // An update of state that has only what is written shows defaults too, and looks nothing up
        // for a new value.
        if let (true, Value::Map(members)) = (self.refuses_creates, &mut proposed) {
            members.entry("id".into()).or_insert_with(|| self.made_up_text("id"));
            prior = proposed.clone();
        }
        Ok(Creation { planned: self.dialogue.plan(&prior, &proposed, &config)?.state, config })
    }

    fn study_blocks(&mut self, owners: &[Owner]) {
        let blocks: Vec<_> = owners.iter().copied().flatten().collect();
        let attempt = |study: &mut Self| study.create(Draft::of(&study.fields, &blocks));
        let outcome = if let [only] = owners { self.insist(*only, attempt) } else { attempt(self) };
        match outcome {
            Ok(creation) => owners.iter().for_each(|owner| self.learn_from(*owner, &creation)),
            Err(Failure::Refused(_)) if owners.len() > 1 => {
                owners.chunks(owners.len().div_ceil(2)).for_each(|half| self.study_blocks(half));
            }
            Err(_) if blocks.is_empty() && !self.refuses_creates => {
                self.refuses_creates = true;
                self.study_blocks(owners);
            }
            // State has an ID, whatever else it lacks.
            Err(_) if blocks.is_empty() => {
                let id = self.made_up_text("id");
                self.fields.inside_mut(None).blank.insert("id".into(), id);
            }
            Err(_) => {}
        }
    }

    fn first_element<'v>(&self, owner: Owner, whole: &'v Value) -> Option<&'v Value> {
        let Some(id) = owner else { return Some(whole) };
        let blocks = values_at(whole, self.subject.block, &self.fields[id].path);
        elements(blocks.first()?, self.fields[id].member.nested()?).first().copied()
    }

    fn learn_from(&mut self, owner: Owner, creation: &Creation) {
        let (Some(config), Some(planned)) = (
            self.first_element(owner, &creation.config),
            self.first_element(owner, &creation.planned),
        ) else {
            return;
        };
        let block = owner
            .and_then(|id| self.fields[id].member.nested())
            .map_or(self.subject.block, |nested| &nested.block);
        let mut blank = Map::new();
        for member in &block.members {
            let is_written = !config.get(&member.name).is_null();
            // What is written is left to each draft, unless the provider may store it in a form of
            // its own.
            if !is_written || member.presence == Presence::Required && member.nested().is_none() {
                let path = owner.map_or(member.name.clone(), |id| {
                    format!("{}.{}", self.fields[id].path, member.name)
                });
                blank.insert(
                    member.name.clone(),
                    self.known(planned.get(&member.name), member, &path),
                );
            }
        }
        for id in self.fields.inside(owner).members.clone() {
            let name = &self.fields[id].member.name;
            if self.fields[id].is_studied && config.get(name).is_null() {
                self.learn_of_unset(id, planned.get(name));
            }
        }
        self.fields.inside_mut(owner).blank = blank;
    }

    fn learn_of_unset(&mut self, id: FieldId, planned: &Value) {
        let is_legacy = self.dialogue.is_legacy();
        let member = self.fields[id].member;
        if *planned == Value::Unknown {
            self.fields[id].facts.computed = member.presence == Presence::Optional;
            return;
        }
        let Some(default) = self.constant(planned, member.plain_type()) else { return };
        let is_empty = default == ""
            || default == Json::Array(Vec::new())
            || default == Json::Object(Default::default());
        let is_zero = default == false || default == 0;
        // The older SDK plans these for what is merely unset.
        let says_nothing = is_legacy && (is_empty || is_zero && self.fields.is_in_a_set(id));
        if !says_nothing
            && member.nested().is_none_or(|nested| !is_legacy && nested.syntax != Syntax::Block)
        {
            self.fields[id].facts.default = Some(default);
        }
    }

    /// The value as JSON with no nulls, unless it comes from an input or a setting.
    pub(super) fn constant(&self, value: &Value, ty: Option<&CtyType>) -> Option<Json> {
        match value {
            // A number that no machine type holds is sent as its text.
            Value::String(text) if ty.map(candidates::element_type) == Some(&CtyType::Number) => {
                self.constant(&Value::Number(Number::parse(text)?), ty)
            }
            Value::String(text) => {
                let mut sources =
                    self.subject.setting_texts.iter().map(String::as_str).chain([candidates::MARK]);
                (!sources.any(|source| text.contains(source))).then(|| text.as_str().into())
            }
            Value::Bool(_) | Value::Number(_) => serde_json::from_str(&value.to_json()).ok(),
            Value::List(items) => items.iter().map(|item| self.constant(item, ty)).collect(),
            Value::Map(_) if ty == Some(&CtyType::Dynamic) => None,
            Value::Map(entries) => {
                let set = entries.iter().filter(|(_, entry)| !entry.is_null());
                set.map(|(key, entry)| Some((key.clone(), self.constant(entry, ty)?))).collect()
            }
            _ => None,
        }
    }

    /// `planned`, with something in the place of all that is unknown.
    fn known(&self, planned: &Value, member: &Member, path: &str) -> Value {
        let input = self.fields.find(path).map(|id| &self.fields[id]);
        match (planned, &member.form) {
            (Value::Unknown, Form::Plain(ty, _)) if !candidates::is_collection(ty) => match input {
                Some(field) => field.holding(&field.pair[..1]),
                None if *ty == CtyType::String => self.made_up_text(path),
                None => candidates::holding(ty, &candidates::first_guess(ty)),
            },
            (Value::Unknown, Form::Plain(ty, _)) => candidates::holding(ty, &[]),
            (Value::Unknown, Form::Nested(nested)) if !nested.is_single() => {
                Value::List(Vec::new())
            }
            // What else is unknown is sent as null.
            _ => planned.clone(),
        }
    }

    /// The older SDK takes any text in state. The newer one holds it against the output's type, and
    /// takes null.
    fn made_up_text(&self, path: &str) -> Value {
        match self.given_values(path).or_else(|| candidates::by_name(path)) {
            Some([first, _]) => first,
            None if is_engine_id(path, true) => "probe-id".into(),
            None if self.dialogue.is_legacy() => candidates::MARK.into(),
            None => Value::Null,
        }
    }

    /// A field that every configuration so far has had, as one of a group, may have a default too.
    fn study_usual_companions(&mut self) {
        for id in self.fields.studied(|field| !field.is_required() && !field.is_block()) {
            let field = &self.fields[id];
            if !self.completed(Draft::of(&self.fields, field.owner.as_slice())).mentions(id) {
                continue;
            }
            let mut draft = Draft::default();
            draft.set(&self.fields, id, field.unset());
            let companions = field.inside.companions.clone();
            let creation = self.insist(Some(id), |study| study.create(draft.clone()));
            self.fields[id].inside.companions = companions;
            if let Ok(Creation { planned, .. }) = creation
                && let Some(element) = self.first_element(self.fields[id].owner, &planned)
            {
                self.learn_of_unset(id, element.get(&self.fields[id].member.name));
            }
        }
    }
}
