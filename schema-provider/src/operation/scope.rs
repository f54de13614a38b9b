//! Keeps each record with the objects that it was stored for, whatever becomes of the settings.
//!
//! Where a record has its own value for a setting in its scope, the calls get that. Of every other
//! such setting it holds a digest. It never holds the value: a provider is not told which of its
//! settings are sensitive or ephemeral.

use schema_runtime::table::{Digest, Presence, Type};
use schema_runtime::wording::listed;
use schema_runtime::{Code, Diff, Map, Problem, Value, setting_values};

use super::Operation;
use super::naming::is_vacant;
use crate::failure::Result;
use crate::layout::get;

const DIGITS: usize = 16;

impl Operation<'_> {
    /// Whether the type has a stored input that can stand in for this setting.
    fn has_field_for(&self, setting: &str) -> bool {
        let field = self.table.block().field(setting);
        let Some((field, setting)) = field.zip(self.settings.field(setting)) else { return false };
        let is_number = |ty| matches!(ty, Type::Number | Type::Integer);
        let is_alike =
            field.ty() == setting.ty() || is_number(field.ty()) && is_number(setting.ty());
        is_alike && field.presence() != Presence::Output && !field.is_write_only()
    }

    /// The settings for which `values` have their own. An empty one stands for the provider's.
    pub(super) fn own_scope(&self, values: &Map) -> Map {
        let mut own = Map::new();
        for name in &self.served.scope {
            let value = get(values, name);
            if self.has_field_for(name) && !is_vacant(value) {
                own.insert((*name).to_owned(), value.without_marks());
            }
        }
        own
    }

    /// Gives a record that does not yet say where its object is the settings by which that was
    /// found. An empty field that was `sent` stays as the program has it.
    pub(super) fn pin_scope(&self, sent: &Map, state: &mut Map) {
        for name in self.table.scope_settings().iter().filter(|name| self.has_field_for(name)) {
            let setting = get(&self.session.values, name).without_marks();
            let written = get(sent, name);
            let found = get(state, name);
            if written.is_blank() && (found.is_null() || *found == setting) {
                state.insert((*name).to_owned(), written.clone());
            } else if found.is_null() && !setting.is_null() && !setting.holds_unknown() {
                state.insert((*name).to_owned(), setting);
            }
        }
    }

    /// An empty field and the provider's setting name one place, so going from either to the other
    /// replaces nothing.
    pub(super) fn spare_what_stays_in_place(&self, diff: &mut Diff) {
        for change in &mut diff.changes {
            let name = change.location.top_field();
            if !self.table.scope_settings().contains(&name) || !self.has_field_for(name) {
                continue;
            }
            let setting = get(&self.session.values, name).without_marks();
            let is_here = |side: &Value| is_vacant(side) || side.without_marks() == setting;
            let is_whole = change.location.hops().len() == 1;
            let is_emptied_or_filled = change.old.is_blank() || change.new.is_blank();
            let stays = is_here(&change.old) && is_here(&change.new) && !setting.holds_unknown();
            if is_whole && is_emptied_or_filled && stays {
                change.replaces = false;
            }
        }
    }

    /// What the record of `state` holds if it is written now, as in `host=0123456789abcdef`. It is
    /// null where no setting needs it, and secret where one is.
    pub(crate) fn scope_digest(&self, state: &Map) -> Value {
        let own = self.own_scope(state);
        let mut entries = Vec::new();
        let mut is_secret = false;
        for name in self.table.scope_settings() {
            match own.get(*name) {
                Some(Value::Unknown) => return Value::Unknown,
                Some(_) => continue,
                None => {}
            }
            let values = setting_values(&self.session.values, name);
            if values.iter().any(Value::holds_unknown) {
                return Value::Unknown;
            }
            is_secret |= values.iter().any(|value| value.holds(Value::is_secret));
            entries.push(format!("{name}={}", self.digest_of(name, values)));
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
        let own = self.own_scope(state);
        let mut changed = Vec::new();
        let stored = self.stored_scope.as_deref().unwrap_or_default();
        for (name, digest) in stored.split(',').filter_map(|entry| entry.split_once('=')) {
            let values = setting_values(&self.session.values, name);
            let counts = self.table.scope_settings().contains(&name) && !own.contains_key(name);
            if counts
                && !values.iter().any(Value::holds_unknown)
                && self.digest_of(name, values) != digest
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
