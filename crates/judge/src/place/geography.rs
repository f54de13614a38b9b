//! What one provider's `[place]` says of its settings and its IDs.

use regex::Regex;
use schema_engine::plan::{Configuration, Operation, Setting};
use schema_runtime::pattern::compile_regex;
use schema_runtime::table::{Place, Presence};
use schema_runtime::{Provider, Resource, Sameness};

use super::likeness::Likeness;
use crate::allow::Glob;

/// An account, as the groups of the provider's pattern have it.
#[derive(Clone, PartialEq)]
pub(super) struct Account(Vec<String>);

/// The part that one setting has in the place of one type.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Another value is another place.
    Scope,
    /// A login in the type's scope, whose value may name the account.
    PicksAccount,
    Login,
    Endpoint,
    Unrelated,
    /// The overlay does not speak of it.
    Unlisted,
}

#[derive(Default)]
pub(super) struct Geography<'p> {
    place: Place<'p>,
    /// The settings that some scope has. Where a type's own lacks one, its overlay says that it
    /// does not matter.
    scoped: Vec<&'p str>,
    account_pattern: Option<Regex>,
}

impl<'p> Geography<'p> {
    pub(super) fn of(provider: &Provider<'p>) -> Self {
        let place = *provider.place();
        let mut scoped = place.scope.to_vec();
        scoped.extend(provider.resources().iter().flat_map(|table| table.scope_settings()));
        scoped.sort_unstable();
        scoped.dedup();
        let account_pattern = place.account_pattern.and_then(|pattern| compile_regex(pattern).ok());
        Geography { place, scoped, account_pattern }
    }

    pub(super) fn role_of(&self, path: &str, table: Option<&Resource<'_>>) -> Role {
        // A setting that a field can override is left to the runtime, as part of the identity.
        let is_in_scope = table.is_some_and(|table| {
            table
                .scope_settings()
                .iter()
                .any(|setting| covers(setting, path) && table.field(setting).is_none())
        });
        let is_login = self.is_login(path);
        if is_in_scope {
            return if is_login { Role::PicksAccount } else { Role::Scope };
        }
        if any_covers(self.place.endpoints, path) {
            return Role::Endpoint;
        }
        let is_scoped = self.scoped.iter().any(|setting| outermost(setting) == outermost(path));
        if is_scoped || any_covers(self.place.unrelated, path) {
            return Role::Unrelated;
        }
        if is_login { Role::Login } else { Role::Unlisted }
    }

    /// Whether the provider tells objects apart by who logs in, and this type's own scope does not.
    pub(super) fn is_shared_by_accounts(&self, table: &Resource<'_>) -> bool {
        let has_login = |settings: &[&str]| settings.iter().any(|setting| self.is_login(setting));
        has_login(&self.scoped) && !has_login(table.scope_settings())
    }

    fn is_login(&self, path: &str) -> bool {
        path == Configuration::UNSEEN || any_covers(self.place.logins, path)
    }

    /// Compares the accounts that two logins name, if both do. Of a chain of them, the last one
    /// counts.
    pub(super) fn compare_named_accounts(&self, settings: [&[Setting]; 2]) -> Option<Likeness> {
        let is_presumed =
            settings.iter().any(|chain| matches!(chain.last(), Some(Setting::Presumed(_))));
        let [first, second] = settings.map(|chain| match chain.last()? {
            Setting::Known(value) | Setting::Presumed(value) => self.account_in(value.as_str()?),
            _ => None,
        });
        let sameness = if first? == second? { Sameness::Same } else { Sameness::Different };
        Some(Likeness { sameness, is_presumed })
    }

    /// The account of the provider under which an operation's object was stored.
    pub(super) fn stored_account(
        &self,
        table: &Resource<'_>,
        operation: &Operation,
    ) -> Option<Account> {
        let state = &operation.before.as_ref()?.state;
        let account_at = |name: &str| self.account_in(state.get(name)?.as_str()?);
        // An object that a key names in full may lie in another account than its provider's.
        let keys = table.identity_keys();
        if keys.is_empty() || keys.iter().any(|key| account_at(key).is_some()) {
            return None;
        }
        // What the user has written may name any object.
        let is_its_own = |name: &&&str| {
            **name == "id"
                || table.field(name).is_some_and(|field| field.presence() == Presence::Output)
        };
        self.place.account_fields.iter().filter(is_its_own).find_map(|name| account_at(name))
    }

    fn account_in(&self, text: &str) -> Option<Account> {
        let found = self.account_pattern.as_ref()?.captures(text)?;
        Some(Account(
            found.iter().skip(1).flatten().map(|group| group.as_str().to_lowercase()).collect(),
        ))
    }
}

fn outermost(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}

fn any_covers(patterns: &[&str], path: &str) -> bool {
    patterns.iter().any(|pattern| covers(pattern, path))
}

/// Whether the setting at `path` is the one that `pattern` names, lies in it, or holds it.
fn covers(pattern: &str, path: &str) -> bool {
    let mut pairs = pattern.split('.').zip(path.split('.'));
    pairs.all(|(wanted, name)| {
        wanted == name || wanted.contains('*') && Glob::new(wanted).matches(name)
    })
}
