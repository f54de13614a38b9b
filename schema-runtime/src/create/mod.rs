//! The create path: from what the user wrote to what the service is sent.

mod autoname;
mod charset;
mod defaults;
mod name_places;
mod name_rule;
mod shape;
mod vacancy;

pub use charset::Charset;
pub(crate) use defaults::add_to_state as add_defaults_to_state;
pub use name_places::{NamePlace, will_be_drawn};
pub use name_rule::NameRule;
pub(crate) use shape::keep_inputs;

use crate::constraints;
use crate::context::{Context, Settings};
use crate::diff::Judge;
use crate::path::{Location, field_names};
use crate::predicate::Truth;
use crate::prepared::Prepared;
use crate::problem::{Code, Error, Problem, Topic};
use crate::record::{Authorship, Desired, Stored};
use crate::secrecy::{Secrets, conceal_sensitive};
use crate::table::Resource;
use crate::upgrade::Upgraded;
use crate::value::{Map, NO_MEMBERS};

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
    /// These bytes, with the type, the logical name, the field and the stored name, so preview and
    /// apply agree.
    Fixed(Vec<u8>),
}

impl Resource<'_> {
    /// Checks what the user wrote, generates names and adds defaults.
    pub fn prepare(
        &self,
        desired: &Desired,
        occasion: Occasion<'_>,
        seed: &Seed,
    ) -> Result<Prepared, Error> {
        let mut prepared = self.prepare_anyway(desired, occasion, seed);
        prepared.warnings = Error::gate(prepared.warnings)?;
        Ok(prepared)
    }

    /// As [`Resource::prepare`], with the errors among the warnings.
    pub(crate) fn prepare_anyway(
        &self,
        desired: &Desired,
        occasion: Occasion<'_>,
        seed: &Seed,
    ) -> Prepared {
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
        defaults::add(self, &raw_inputs, &scope.0, &mut inputs, &mut problems);
        conceal_sensitive(self, &mut inputs);
        if !desired.only_read {
            self.note_refusals(&inputs, &scope.0, &mut problems);
        }
        let is_replacement = matches!(occasion, Occasion::Replace(_));
        let alias = desired.alias.clone();
        Prepared { raw_inputs, inputs, warnings: problems, scope, alias, is_replacement, secrets }
    }

    fn written(&self, desired: &Desired, problems: &mut Vec<Problem>) -> Map {
        let mut values = desired.values.clone();
        conceal_sensitive(self, &mut values);
        if let Authorship::Recorded { schema_version, wraps_dynamic } = desired.authorship {
            match self.upgrade(&Stored {
                values: values.clone(),
                schema_version,
                ..Stored::default()
            }) {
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

    fn note_refusals(&self, inputs: &Map, settings: &Map, problems: &mut Vec<Problem>) {
        let judge = Judge {
            resource: self,
            context: Context([inputs, settings, &NO_MEMBERS]),
            is_state: false,
        };
        for (condition, message) in self.refusals {
            if judge.condition(condition, inputs) == Truth::Holds {
                let field = condition.first().and_then(|(path, _)| field_names(path).next());
                let place = field.map(|name| Location::default().field(name)).unwrap_or_default();
                let message = format!("the inputs are refused: {message}");
                problems.push(Problem::error(Code::Refused, message).about(Topic::Input(place.0)));
            }
        }
    }
}
