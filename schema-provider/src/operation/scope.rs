//! Keeps each record with the objects that it was stored for, whatever becomes of the settings.
//!
//! Where a type has a field with the name of a setting in its scope, the calls get the record's
//! value. Of every other such setting, and of one that is unset, the record holds a digest. It never
//! holds the value: a provider is not told which of its settings are sensitive or ephemeral.

use schema_runtime::table::{Digest, Field, Presence};
use schema_runtime::wording::listed;
use schema_runtime::{Code, Map, Problem, Resource, Value, setting_values};

use super::Operation;
use crate::failure::Result;
use crate::layout::get;
use crate::session::holds_unknown;

const DIGITS: usize = 16;

fn field_for(table: &Resource<'static>, setting: &str) -> Option<&'static Field<'static>> {
    let is_stored_input =
        |field: &&Field<'_>| field.presence() != Presence::Output && !field.is_write_only();
    table.block().field(setting).filter(is_stored_input)
}

/// The settings in the scope of which a record of this type may hold a digest.
pub(crate) fn digested_settings(
    table: &Resource<'static>,
    settings: &Resource<'static>,
) -> Vec<&'static str> {
    let is_always_set = |setting: &Field<'_>| {
        setting.presence() == Presence::Required || setting.default_value().is_some()
    };
    let mut names = table.scope_settings().to_vec();
    names.retain(|name| {
        field_for(table, name).is_none() || !settings.field(name).is_some_and(is_always_set)
    });
    names
}

impl Operation<'_> {
    /// The settings for which `values` have their own.
    pub(super) fn own_scope(&self, values: &Map) -> Map {
        let mut own = Map::new();
        for name in self.table.scope_settings() {
            let types = [field_for(self.table, name), self.settings.field(name)];
            let value = get(values, name);
            if matches!(types, [Some(field), Some(setting)] if field.ty() == setting.ty())
                && !value.is_null()
                && !value.is_blank()
            {
                own.insert((*name).to_owned(), value.clone());
            }
        }
        own
    }

    /// Gives a record that does not yet say where its object is the settings by which that was
    /// found.
    pub(super) fn pin_scope(&self, state: &mut Map) {
        for name in self.table.scope_settings() {
            let setting = get(&self.session.values, name);
            let is_vacant = field_for(self.table, name).is_some() && get(state, name).is_null();
            if is_vacant && !setting.is_null() && !holds_unknown(setting) {
                state.insert((*name).to_owned(), setting.without_marks());
            }
        }
    }

    /// What a record that is written now holds, as in `host=0123456789abcdef`. It is null where no
    /// setting needs it, and secret where one is.
    pub(crate) fn scope_digest(&self) -> Value {
        let mut entries = Vec::new();
        let mut is_secret = false;
        for name in digested_settings(self.table, self.settings) {
            let values = setting_values(&self.session.values, name);
            if values.iter().any(holds_unknown) {
                return Value::Unknown;
            }
            if values.is_empty() || field_for(self.table, name).is_none() {
                is_secret |= values.iter().any(|value| value.holds(Value::is_secret));
                entries.push(format!("{name}={}", self.digest_of(name, values)));
            }
        }
        let digest = if entries.is_empty() { Value::Null } else { entries.join(",").into() };
        if is_secret { digest.into_secret() } else { digest }
    }

    fn digest_of(&self, setting: &str, values: Vec<Value>) -> String {
        let json = Value::List(values).without_marks().to_json();
        let salted = [self.provider.name(), setting, &json].join("\n");
        Digest::Sha256.of(&salted)[..DIGITS].to_owned()
    }

    /// The settings that are surely not those under which `state` was stored.
    fn changed_settings(&self, state: &Map) -> Vec<&str> {
        let mut changed = Vec::new();
        let stored = self.stored_scope.as_deref().unwrap_or_default();
        for (name, digest) in stored.split(',').filter_map(|entry| entry.split_once('=')) {
            let values = setting_values(&self.session.values, name);
            let has_own = field_for(self.table, name).is_some() && !get(state, name).is_null();
            let counts = self.table.scope_settings().contains(&name) && !has_own;
            if counts && !values.iter().any(holds_unknown) && self.digest_of(name, values) != digest
            {
                changed.push(name);
            }
        }
        changed
    }

    /// Fails if `state` was stored under other settings, unless the user says that those lead to
    /// the same objects.
    pub(crate) fn refuse_another_scope(&self, state: &Map) -> Result<()> {
        let changed = self.changed_settings(state);
        let variable = format!("{}_SAME_OBJECTS", self.provider.name().to_ascii_uppercase());
        let vouched = std::env::var(&variable).unwrap_or_default();
        if changed.iter().all(|name| vouched.split(',').any(|own| own.trim() == *name)) {
            return Ok(());
        }
        let message = format!(
            "it was stored under another {} of the provider, so its record may now lead to another object",
            listed(&changed)
        );
        let help = format!(
            "restore the setting, and use a second provider for the new place. \
             If both lead to the same objects, apply once with {variable}={}",
            changed.join(",")
        );
        Err(Problem::error(Code::ScopeChanged, message).help(help).into())
    }
}
