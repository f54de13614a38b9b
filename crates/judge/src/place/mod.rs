//! Whether two provider configurations reach the same objects.
//!
//! They do if their scopes agree, and so do their logins and endpoints. What the state shows of
//! their accounts comes before the logins. A setting that the overlay does not list, and that
//! differs, leaves it in doubt.

mod geography;
mod likeness;

use std::collections::HashMap;
use std::rc::Rc;

use geography::{Account, Geography, Role};
pub(crate) use likeness::Likeness;
use likeness::compare_settings;
use schema_engine::Engine;
use schema_engine::plan::{Configuration, Operation, Plan};
use schema_runtime::{Provider, Resource, Sameness};

pub(crate) struct Places<'p> {
    /// A Pulumi preview shows no more of a configuration than its scope.
    knows_only_scopes: bool,
    providers: Vec<(Provider<'p>, Geography<'p>)>,
    /// What is known of a type that no table has.
    unknown: Geography<'p>,
    stored_accounts: HashMap<*const Operation, Account>,
    /// The account of each configuration, by its key. `None` where its resources disagree.
    accounts: HashMap<&'p str, Option<Account>>,
}

impl<'p> Places<'p> {
    pub(crate) fn new(plan: &'p Plan, providers: &[&Provider<'p>]) -> Self {
        let shows_configurations =
            plan.operations.iter().any(|each| !each.configurations.is_empty());
        let mut places = Places {
            knows_only_scopes: plan.engine == Engine::Pulumi && !shows_configurations,
            providers: providers
                .iter()
                .map(|provider| (**provider, Geography::of(provider)))
                .collect(),
            unknown: Geography::default(),
            stored_accounts: HashMap::new(),
            accounts: HashMap::new(),
        };
        for operation in &plan.operations {
            let Some((table, geography)) = places.table_of(&operation.type_name) else { continue };
            let Some(account) = geography.stored_account(table, operation) else { continue };
            if let [only] = operation.stored_configurations()
                && !only.varies()
            {
                let shared = places.accounts.entry(&only.key).or_insert(Some(account.clone()));
                shared.take_if(|shared| *shared != account);
            }
            places.stored_accounts.insert(operation.key(), account);
        }
        places
    }

    fn table_of(&self, type_name: &str) -> Option<(&'p Resource<'p>, &Geography<'p>)> {
        self.providers
            .iter()
            .find_map(|(provider, geography)| Some((provider.resource(type_name)?, geography)))
    }

    /// The part of a table's scope that goes into identities.
    pub(crate) fn scope_of_identities<'a>(&self, table: &Resource<'a>) -> Vec<&'a str> {
        let mut settings = table.scope_settings().to_vec();
        settings.retain(|setting| self.knows_only_scopes || table.field(setting).is_some());
        settings
    }

    /// Compares the place that `a` deletes in, or else works in, with the one that `b` works in.
    pub(crate) fn compare(
        &self,
        table: Option<&Resource<'_>>,
        a: &Operation,
        b: &Operation,
    ) -> Likeness {
        let mut verdicts = Vec::new();
        let of_first = if a.deletes { a.stored_configurations() } else { &a.configurations };
        for (first, first_account) in self.candidates(a, of_first) {
            for (second, second_account) in self.candidates(b, &b.configurations) {
                verdicts.push(self.compare_pair(
                    table,
                    [first, second],
                    first_account.zip(second_account),
                ));
            }
        }
        let unanimous = |first: Likeness, second: Likeness| {
            if first.sameness == second.sameness {
                first.and(second)
            } else {
                Sameness::Unknown.into()
            }
        };
        verdicts.into_iter().reduce(unanimous).unwrap_or(Sameness::Same.into())
    }

    /// Compares the two providers of a replacement, where it has two.
    pub(crate) fn compare_own(&self, table: &Resource<'_>, operation: &Operation) -> Sameness {
        if operation.before.as_ref().is_none_or(|before| before.configuration.is_none()) {
            return Sameness::Same;
        }
        self.compare(Some(table), operation, operation).sameness
    }

    /// Those of the `configurations` that it may be under, each with the account that it would then be in.
    fn candidates<'s>(
        &'s self,
        operation: &'s Operation,
        configurations: &'s [Rc<Configuration>],
    ) -> Vec<(&'s Configuration, Option<&'s Account>)> {
        let is_stored_there = std::ptr::eq(configurations, operation.stored_configurations());
        let own = self.stored_accounts.get(&operation.key()).filter(|_| is_stored_there);
        let shared =
            |configuration: &Configuration| self.accounts.get(configuration.key.as_str())?.as_ref();
        let mut fitting: Vec<_> = configurations.iter().map(|each| &**each).collect();
        let fits =
            |each: &&Configuration| own.zip(shared(each)).is_none_or(|(own, shared)| own == shared);
        if fitting.iter().any(fits) {
            fitting.retain(fits);
        }
        fitting.into_iter().map(|each| (each, own.or(shared(each)))).collect()
    }

    fn compare_pair(
        &self,
        table: Option<&Resource<'_>>,
        [a, b]: [&Configuration; 2],
        accounts: Option<(&Account, &Account)>,
    ) -> Likeness {
        if a.key == b.key && !a.varies() {
            return Sameness::Same.into();
        }
        let known = table.and_then(|table| self.table_of(table.name()));
        let geography = known.map_or(&self.unknown, |(_, geography)| geography);

        let mut of_scope = Likeness::from(Sameness::Same);
        let mut of_logins = of_scope;
        // The endpoints, and the settings that nothing is known of. No account settles those.
        let mut of_the_rest = of_scope;
        let mut of_named_accounts = None;
        for path in a.settings.keys().chain(b.settings.keys()) {
            let settings =
                [a, b].map(|side| side.settings.get(path).map_or(&[][..], Vec::as_slice));
            let likeness = compare_settings(settings);
            match geography.role_of(path, table) {
                Role::Scope => of_scope = of_scope.and(likeness),
                Role::PicksAccount => {
                    of_named_accounts =
                        of_named_accounts.or(geography.compare_named_accounts(settings));
                    of_logins = of_logins.and(likeness.at_worst_unknown());
                }
                Role::Login => of_logins = of_logins.and(likeness.at_worst_unknown()),
                Role::Endpoint | Role::Unlisted => {
                    of_the_rest = of_the_rest.and(likeness.at_worst_unknown())
                }
                Role::Unrelated => {}
            }
        }

        if table.is_some_and(|table| geography.is_shared_by_accounts(table)) {
            return of_scope.and(of_the_rest);
        }
        let has_scope = table.is_some_and(|table| !table.scope_settings().is_empty());
        match accounts {
            Some((first, second)) if first == second => of_the_rest,
            // With no scope, its keys name it from any account.
            Some(_) if has_scope => Sameness::Different.into(),
            _ => of_scope.and(of_the_rest).and(of_named_accounts.unwrap_or(of_logins)),
        }
    }
}
