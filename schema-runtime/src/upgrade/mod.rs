//! The upgrade path: stored state, as the current release would have written it.

mod convert;
mod edit;
mod hashed;
mod hook;
mod recase;
mod rename;
mod stale;
mod step;
mod template;

use std::borrow::Cow;

use edit::{Subject, Target};
pub(crate) use hashed::Hashed;
pub use stale::are_outputs_stale;
pub use template::{TemplatePart, parse_template};

use crate::context::Settings;
use crate::path;
use crate::predicate::{Quantifier, Test, Truth, exactly};
use crate::problem::{Code, Error, Problem};
use crate::record::Stored;
use crate::secrecy::{Secrets, conceal_sensitive};
use crate::table::{Guard, Resource, Step, Upgrade};
use crate::value::{Map, Value};

/// Stored state after every upgrade, with its sensitive fields marked secret.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Upgraded {
    /// The state. Fields that no step names are carried through, known to the schema or not.
    pub state: Map,
    /// The stored inputs, where the engine keeps them.
    pub inputs: Option<Map>,
    /// The schema version to store with it.
    pub schema_version: u64,
    /// What deserves a look.
    pub warnings: Vec<Problem>,
    pub(crate) hashed: Vec<Hashed>,
    pub(crate) scope: Settings,
    pub(crate) alias: Option<String>,
    pub(crate) wraps_dynamic: bool,
    pub(crate) secrets: Secrets,
    pub(crate) is_read_in_full: bool,
}

impl Upgraded {
    /// Says that the state is all that the service has, as where a provider's own `read` has given
    /// it.
    ///
    /// The stored inputs then excuse nothing by themselves, and stand in for what no state holds.
    #[doc(hidden)]
    pub fn read_in_full(self) -> Upgraded {
        Upgraded { is_read_in_full: true, ..self }
    }

    /// Whether an upgrade that has run says that `stored`, at `path`, is the digest of `text`.
    #[doc(hidden)]
    pub fn takes_for_digest(&self, path: &str, stored: &str, text: &str) -> bool {
        self.hashed.iter().any(|field| field.path == path && field.is_digest_of(stored, text))
    }

    /// Says that the state may have been upgraded before. It then meets no guard, but still holds
    /// its digests.
    #[doc(hidden)]
    pub fn with_digests_of(mut self, table: &Resource<'_>) -> Upgraded {
        let mut all = Vec::new();
        for step in table.upgrades.iter().flat_map(|upgrade| upgrade.steps) {
            hashed::follow(step, &mut all);
        }
        self.hashed.extend(all);
        self
    }
}

impl Resource<'_> {
    /// Runs each upgrade whose guard the state meets. A refusal leaves `stored` as it was.
    pub fn upgrade(&self, stored: &Stored) -> Result<Upgraded, Error> {
        self.upgrade_via(&[], stored, stored.all_secrets())
    }

    /// As [`Resource::upgrade`], after the upgrades of the types that lie between the record's and
    /// this one.
    pub(crate) fn upgrade_via(
        &self,
        between: &[&Resource<'_>],
        stored: &Stored,
        mut secrets: Secrets,
    ) -> Result<Upgraded, Error> {
        secrets.note_fallbacks(self, &stored.scope);
        let mut result = Upgraded {
            state: stored.values.clone(),
            inputs: stored.inputs.clone(),
            schema_version: stored.schema_version,
            warnings: Vec::new(),
            hashed: Vec::new(),
            scope: Settings::of(&stored.scope),
            alias: stored.alias.clone(),
            wraps_dynamic: stored.wraps_dynamic,
            secrets,
            is_read_in_full: false,
        };
        // Another type counts its versions on its own.
        let is_own_type =
            between.is_empty() && !self.previous_types.contains(&stored.type_name.as_str());
        let is_newer = is_own_type && stored.schema_version > self.version;
        // A Pulumi schema states no version, though a bridged provider stores one.
        if is_newer && (self.version > 0 || stored.options.is_none()) {
            let theirs = stored.schema_version;
            let ours = self.version;
            let message =
                format!("the state has schema version {theirs}, and the tables only know {ours}");
            let help = "import the release that wrote it";
            result.warnings.push(Problem::warning(Code::NewerState, message).advice(help));
        }
        for table in between {
            table.bring_up_to(table.version, &mut result)?;
        }
        self.bring_up_to(if is_newer { stored.schema_version } else { self.version }, &mut result)?;
        Ok(result)
    }

    /// Runs this table's upgrades, after which `result` has at least the schema version `version`.
    fn bring_up_to(&self, mut version: u64, result: &mut Upgraded) -> Result<(), Problem> {
        [&mut result.state]
            .into_iter()
            .chain(&mut result.inputs)
            .for_each(|side| conceal_sensitive(self, side));
        result.secrets.spread([&mut result.state].into_iter().chain(&mut result.inputs));

        let mut has_run = false;
        for upgrade in self.upgrades {
            if !holds(upgrade.guard, &result.state, result.schema_version)? {
                continue;
            }
            if let Some(hook) = unlinked_hook(upgrade) {
                // Later upgrades expect this one's result, and the old version lets a linked
                // runtime finish the job.
                result
                    .warnings
                    .push(Problem::unlinked(hook, "its upgrade is not run, nor any after it"));
                return Ok(());
            }
            if let Guard::SchemaVersionAtMost(most) = upgrade.guard {
                version = version.max(most.saturating_add(1));
            }
            self.run(upgrade, &mut result.state, Subject::State)?;
            result
                .inputs
                .iter_mut()
                .try_for_each(|inputs| self.run(upgrade, inputs, Subject::Inputs))?;
            self.refuse_unless_settled(std::slice::from_ref(upgrade), &result.state, version)?;
            upgrade.steps.iter().for_each(|step| hashed::follow(step, &mut result.hashed));
            has_run = true;
        }
        // A later upgrade can bring back what an earlier one takes for old state.
        if has_run && self.upgrades.len() > 1 {
            self.refuse_unless_settled(self.upgrades, &result.state, version)?;
        }
        result.schema_version = version;
        Ok(())
    }

    /// The fields for which some stored record may hold a digest.
    pub(crate) fn possible_digests(&self) -> Vec<Hashed> {
        let mut digests = Vec::new();
        for step in self.upgrades.iter().flat_map(|upgrade| upgrade.steps) {
            hashed::follow(step, &mut digests);
        }
        digests
    }

    /// The record as it compares: without the wrappers that hold dynamic values' types.
    pub(crate) fn unwrapped<'s>(&self, stored: &'s Upgraded) -> Cow<'s, Upgraded> {
        let mut plain = Cow::Borrowed(stored);
        if stored.wraps_dynamic
            && stored.state.values().any(|value| value.holds(Value::looks_wrapped))
        {
            self.unwrap_dynamic(self.block, &mut plain.to_mut().state);
        }
        plain
    }

    fn run(
        &self,
        upgrade: &Upgrade<'_>,
        values: &mut Map,
        subject: Subject,
    ) -> Result<(), Problem> {
        for step in upgrade.steps {
            step::apply(step, &mut Target { resource: self, values, subject })?;
            // The next step may build on a value that this one has put in a sensitive field.
            conceal_sensitive(self, values);
        }
        Ok(())
    }

    fn refuse_unless_settled(
        &self,
        upgrades: &[Upgrade<'_>],
        state: &Map,
        version: u64,
    ) -> Result<(), Problem> {
        let mut again = state.clone();
        let outcome = upgrades.iter().try_for_each(|upgrade| {
            if !holds(upgrade.guard, &again, version)? {
                return Ok(());
            }
            self.run(upgrade, &mut again, Subject::State)?;
            // A real second run would also judge each link of a chain on its own.
            match upgrades {
                [_] => Ok(()),
                _ => self.refuse_unless_settled(std::slice::from_ref(upgrade), &again, version),
            }
        });
        if outcome.is_ok() && again == *state {
            return Ok(());
        }
        Err(Problem::error(
            Code::UpgradeFailed,
            "an upgrade does not settle: a second run would change its result",
        )
        .advice("narrow its `when`, so that upgraded state no longer meets it"))
    }
}

fn unlinked_hook<'a>(upgrade: &Upgrade<'a>) -> Option<&'a str> {
    upgrade.steps.iter().find_map(|step| match step {
        Step::Rust(hook) if hook.function.is_none() => Some(hook.path),
        _ => None,
    })
}

fn holds(guard: Guard<'_>, state: &Map, version: u64) -> Result<bool, Problem> {
    let (path, test, wanted) = match guard {
        Guard::Always => return Ok(true),
        Guard::SchemaVersionAtMost(most) => return Ok(version <= most),
        Guard::Miscased(path, like) => {
            let mut ids = path::values(state, path).into_iter().filter_map(Value::as_str);
            return Ok(ids.any(|id| recase::is_miscased(id, like)));
        }
        Guard::Missing(path) => (path, Test::Present, Truth::Fails),
        Guard::Present(path) => (path, Test::Present, Truth::Holds),
        Guard::Matches(path, pattern) => (path, Test::Contains(pattern), Truth::Holds),
    };
    let values = path::values(state, path);
    if let Test::Present = test {
        edit::refuse_encrypted_block(state, path::split_last(path).0)?;
    } else if values.iter().any(|value| value.holds_encrypted()) {
        return Err(Problem::encrypted(path));
    }
    Ok(test.judge(Quantifier::Any, &values, &exactly)? == wanted)
}
