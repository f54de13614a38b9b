//! Validation and plans. Apply plans again in another process, so a generated name stays unknown
//! until then.

use bytes::Bytes;
use schema_engine::message::{decode, encoded};
use schema_engine::terraform::private::recollection_in;
use schema_plugin::wire::edited;
use schema_plugin::wire::messages::{
    AttributePath, CarriedPrivate, ChangeRequest, ClientCapabilities, GivenPrivate, PathStep,
    PlanResponse, ValidateRequest,
};
use schema_runtime::create::{NamePlace, will_be_drawn};
use schema_runtime::table::Type;
use schema_runtime::{Map, Occasion, Prepared, Seed, Value};

use super::{Exchange, Record, Sort, extras, value};
use crate::failure::Result;
use crate::layout::{Layout, Member, get};

impl Exchange<'_> {
    /// The engine also asks this before each plan, when the provider has its settings.
    pub(super) async fn validate(&mut self) -> Result<Bytes> {
        let ValidateRequest { config, client_capabilities, .. } = self.decoded()?;
        let Record { values: config, extras } = self.record(&config)?.unwrap_or_default();
        self.heed_timeouts(&extras)?;
        let sample = self.operation.prepare(self.stem, &config, Occasion::Create, &Seed::Random);
        // The plan gives the same warnings again, and knows the stored names.
        self.operation.take_warnings();
        let sample = sample?;
        let engine: ClientCapabilities = decode(&client_capabilities)?;
        if !engine.write_only_attributes_allowed
            && self.operation.without_write_only(config.clone()) != config
        {
            return Err("a write-only field is set, which needs OpenTofu or Terraform 1.11".into());
        }
        if self.sort == Sort::Resource {
            let outcome = self.operation.validate_inputs(&sample).await;
            self.operation.take_warnings();
            outcome?;
        }
        self.operation.check(&config).await?;
        Ok(Bytes::new())
    }

    pub(super) async fn plan(&mut self) -> Result<Bytes> {
        let ChangeRequest { prior_state, next_state, config } = self.decoded()?;
        let (prior, prior_extras) = match self.stored_record(&prior_state)? {
            Some(Record { values, extras }) => (Some(values), extras),
            None => (None, Map::new()),
        };
        let config = self.record(&config)?.filter(|_| next_state.is_some());
        let Some(Record { values: mut config, extras }) = config else {
            let planned_state = value::nothing();
            return Ok(encoded(&PlanResponse { planned_state, ..PlanResponse::default() }));
        };
        // For `ignore_changes`, the engine copies stored values here, outputs too.
        self.operation.table.keep_inputs(&mut config);
        let GivenPrivate { private } = self.decoded()?;
        self.operation.recalled = Some(recollection_in(&private));
        let mut response = PlanResponse::default();
        let planned = match &prior {
            None => {
                let prepared =
                    self.prepare_for_plan(&config, Occasion::Create, &Map::new()).await?;
                self.operation.foresee_create(&prepared)
            }
            Some(prior) => {
                let stored = self.operation.current(prior.clone(), None)?;
                let prepared =
                    self.prepare_for_plan(&config, Occasion::Update(&stored), prior).await?;
                let diff = self.operation.diff(&stored, &prepared)?;
                for change in diff.changes.iter().filter(|change| change.replaces) {
                    let steps = vec![PathStep::to_attribute(change.location.top_field())];
                    response.requires_replace.push(AttributePath { steps });
                }
                response.requires_replace.dedup();
                if diff.changes.is_empty() {
                    prior.clone()
                } else {
                    self.operation.foresee_update(&stored, &prepared, &diff)
                }
            }
        };
        // A record that only lacks its digest gets that by a refresh, with no update to show.
        let stored_scope = extras::scope_in(&prior_extras);
        let can_tell = stored_scope.is_some() && self.operation.has_settings();
        let extras = if prior.as_ref() == Some(&planned) && !can_tell {
            extras::with_scope(extras, stored_scope.map(Value::from).unwrap_or_default())
        } else {
            self.in_this_scope(&planned, extras)
        };
        let config = self.operation.without_write_only(config);
        response.legacy_type_system =
            !is_regular(self.operation.layout, &planned, &config, &prior.unwrap_or_default());
        response.planned_state = self.packed(&planned, &extras);
        Ok(edited(&encoded(&response), &CarriedPrivate { private }))
    }

    /// New names are unknown, and so is each default that is made of one.
    async fn prepare_for_plan(
        &mut self,
        config: &Map,
        occasion: Occasion<'_>,
        prior: &Map,
    ) -> Result<Prepared> {
        let sample = self.operation.prepare(self.stem, config, occasion, &Seed::Random)?;
        self.operation.validate(&sample, occasion).await?;
        let mut written = Value::Map(self.operation.reveal(&sample.raw_inputs));
        let is_stored =
            |name: &Value| prior.values().any(|stored| stored.holds(|part| part == name));
        forget_new_names(&mut written, &Value::Map(config.clone()), &is_stored);
        let written = written.as_map().unwrap_or(config);
        for NamePlace { location, .. } in self.operation.table.vacant_names(config) {
            if location.copy_from(written) == Value::Unknown {
                self.operation.warn(will_be_drawn(&location));
            }
        }
        Ok(self.operation.complete(self.stem, written, occasion))
    }
}

fn forget_new_names(named: &mut Value, written: &Value, is_stored: &impl Fn(&Value) -> bool) {
    match (named, written) {
        (Value::Map(members), _) => {
            members
                .iter_mut()
                .for_each(|(key, member)| forget_new_names(member, written.get(key), is_stored));
        }
        (Value::List(items), Value::List(written)) => {
            items
                .iter_mut()
                .zip(written)
                .for_each(|(item, written)| forget_new_names(item, written, is_stored));
        }
        (name @ Value::String(_), Value::Null) if !is_stored(name) => *name = Value::Unknown,
        _ => {}
    }
}

/// Whether the engine's strict check takes the plan: each value is the written one, or the whole
/// stored one. The rules can keep more than that, such as an entry that the service has added to a
/// map.
fn is_regular(layout: &Layout, planned: &Map, config: &Map, prior: &Map) -> bool {
    layout.members.iter().all(|member| {
        let [planned, config, prior] =
            [planned, config, prior].map(|side| get(side, member.name()));
        is_regular_member(member, planned, config, prior)
    })
}

fn is_regular_member(member: &Member, planned: &Value, config: &Value, prior: &Value) -> bool {
    if planned == config {
        return true;
    } else if config.is_null() {
        return member.is_computed() || member.is_supplied;
    }
    let Some(inner) = &member.inner else { return planned == prior && !prior.is_null() };
    let none = Map::new();
    let block = |planned: &Value, config: &Value, prior: &Value| match (
        planned.as_map(),
        config.as_map(),
    ) {
        (Some(planned), Some(config)) => {
            is_regular(inner, planned, config, prior.as_map().unwrap_or(&none))
        }
        _ => planned == config,
    };
    match (member.field.ty(), planned, config) {
        (Type::Block(_), ..) => block(planned, config, prior),
        (_, Value::Map(planned), Value::Map(config)) => {
            planned.keys().eq(config.keys())
                && planned.iter().all(|(key, each)| block(each, get(config, key), prior.get(key)))
        }
        (_, Value::List(planned), Value::List(config)) => {
            let prior =
                prior.as_list().unwrap_or_default().iter().chain(std::iter::repeat(&Value::Null));
            let mut each = planned.iter().zip(config).zip(prior);
            planned.len() == config.len()
                && each.all(|((planned, config), prior)| block(planned, config, prior))
        }
        _ => false,
    }
}
