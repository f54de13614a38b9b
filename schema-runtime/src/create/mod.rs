//! The create path: from what the user wrote to what the service is sent.

mod autoname;
mod charset;
mod name_rule;
mod shape;
mod vacancy;

pub use charset::Charset;
pub use name_rule::NameRule;
pub(crate) use shape::keep_inputs;

use crate::constraints;
use crate::context::Settings;
use crate::prepared::Prepared;
use crate::problem::{Code, Error, Problem};
use crate::record::{Authorship, Desired, Stored};
use crate::secrecy::{Secrets, conceal_sensitive};
use crate::table::{DefaultValue, Presence, Resource};
use crate::upgrade::Upgraded;
use crate::value::{Map, Value, member};

/// Why inputs are being prepared, which decides whether a stored name is kept.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Occasion<'s> {
    /// Nothing is stored.
    Create,
    /// The object stays, and keeps its name.
    Update(&'s Upgraded),
    /// The object is replaced, and gets a new name.
    Replace(&'s Upgraded),
}

/// Where the random part of a generated name comes from.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Seed {
    /// The operating system.
    #[default]
    Random,
    /// These bytes, with the type, the logical name, the field and the stored name, so preview and apply agree.
    Fixed(Vec<u8>),
}

impl Resource<'_> {
    /// Checks what the user wrote, generates names and adds defaults.
    pub fn prepare(&self, desired: &Desired, occasion: Occasion<'_>, seed: &Seed) -> Result<Prepared, Error> {
        let mut prepared = self.prepare_anyway(desired, occasion, seed);
        prepared.warnings = Error::gate(prepared.warnings)?;
        Ok(prepared)
    }

    /// As [`Resource::prepare`], with the errors among the warnings.
    pub(crate) fn prepare_anyway(&self, desired: &Desired, occasion: Occasion<'_>, seed: &Seed) -> Prepared {
        self.prepare_beside(desired.all_secrets(), desired, occasion, seed)
    }

    /// As [`Resource::prepare_anyway`], where `secrets` are known already.
    pub(crate) fn prepare_beside(
        &self,
        mut secrets: Secrets,
        desired: &Desired,
        occasion: Occasion<'_>,
        seed: &Seed,
    ) -> Prepared {
        let mut problems = Vec::new();
        let mut written = self.written(desired, &mut problems);
        secrets.note_fallbacks(self, &desired.scope);
        secrets.spread([&mut written]);
        shape::check(self, desired, &written, &mut problems);

        let mut raw_inputs = written.clone();
        autoname::fill(self, &desired.name, occasion, seed, &mut raw_inputs, &mut problems);
        constraints::check(self, desired.authorship, &written, &raw_inputs, &mut problems);
        conceal_sensitive(self, &mut raw_inputs);

        let mut inputs = raw_inputs.clone();
        let scope = Settings::of(&desired.scope);
        self.add_defaults(&raw_inputs, &mut inputs, &mut problems);
        for (setting, value) in &scope.0 {
            let is_input = self.block.field(setting).is_some_and(|field| field.presence != Presence::Output);
            if is_input && self.settings.contains(&setting.as_str()) && member(&raw_inputs, setting).is_null() {
                inputs.insert(setting.clone(), value.clone());
            }
        }
        conceal_sensitive(self, &mut inputs);
        let is_replacement = matches!(occasion, Occasion::Replace(_));
        let alias = desired.alias.clone();
        Prepared { raw_inputs, inputs, warnings: problems, scope, alias, is_replacement, secrets }
    }

    fn written(&self, desired: &Desired, problems: &mut Vec<Problem>) -> Map {
        let mut values = desired.values.clone();
        conceal_sensitive(self, &mut values);
        if let Authorship::Recorded { schema_version, wraps_dynamic } = desired.authorship {
            match self.upgrade(&Stored { values: values.clone(), schema_version, ..Stored::default() }) {
                Ok(upgraded) => values = upgraded.state,
                Err(error) => problems.extend(error.problems),
            }
            if wraps_dynamic {
                self.unwrap_dynamic(self.block, &mut values);
            }
            shape::keep_inputs(self, self.block, &mut values);
        }
        values
    }

    fn add_defaults(&self, raw_inputs: &Map, inputs: &mut Map, problems: &mut Vec<Problem>) {
        for vacancy in vacancy::find(self, raw_inputs, |field| field.default.is_some()) {
            if !self.constraints.is_empty()
                && constraints::withholds_default(self, &vacancy.path(), &vacancy.element.nesting)
            {
                continue;
            }
            let value = match vacancy.field.default {
                Some(DefaultValue::Json(text)) => Value::from_literal_json(text).unwrap_or_else(|problem| {
                    problems.push(Problem { code: Code::InvalidTable, ..problem });
                    Value::Null
                }),
                Some(DefaultValue::Rust(hook)) => match hook.function {
                    Some(function) => function(raw_inputs),
                    None => {
                        let safe_side = format!("the default of `{}` is unknown", vacancy.path());
                        problems.push(Problem::unlinked(hook.path, &safe_side));
                        Value::Unknown
                    }
                },
                None => Value::Null,
            };
            vacancy.fill(inputs, value);
        }
    }
}
