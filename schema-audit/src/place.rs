//! Whether two provider configurations reach the same objects.
//!
//! They do if their scopes agree, and so do their credentials and endpoints. What the state shows of their accounts
//! comes before the credentials. A setting that a field can override is left to the runtime, as part of the identity.

use std::collections::{BTreeSet, HashMap, HashSet};

use schema_overlay::bridge::snake_case;
use schema_overlay::model::Engine;
use schema_runtime::{Provider, Resource, Sameness, Value};

use crate::plan::{Configuration, Operation, Plan, Setting};

/// A setting with one of these words in its name says neither who logs in nor where. Any other may.
const BESIDE_THE_POINT: &[&str] = &[
    "agent",
    "batching",
    "features",
    "label",
    "labels",
    "log",
    "region",
    "registrations",
    "retries",
    "retry",
    "skip",
    "tags",
    "timeout",
    "zone",
];
/// A scope may have such a setting, since it picks the account. But two of them may pick one account.
const LOGIN_WORDS: &[&str] = &["profile", "role"];
const ENDPOINT_WORDS: &[&str] = &["endpoint", "endpoints", "host", "url"];

pub(crate) struct Places<'p> {
    /// A Pulumi preview shows no more of a configuration than its scope.
    knows_only_scopes: bool,
    /// The settings that some scope has. Where a type's own lacks one, its overlay says that it does not matter.
    scoped: BTreeSet<&'p str>,
    /// The types whose provider tells objects apart by who logs in, and whose own scope does not.
    shared_by_accounts: HashSet<&'p str>,
    stored_accounts: HashMap<*const Operation, Account>,
    /// By key. `None` where its resources disagree.
    accounts: HashMap<&'p str, Option<Account>>,
}

/// As an ARN or an Azure ID has it.
#[derive(Clone, PartialEq)]
struct Account(String);

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Likeness {
    pub(crate) sameness: Sameness,
    /// It rests on taking a variable for a whole setting.
    pub(crate) is_presumed: bool,
}

impl From<Sameness> for Likeness {
    fn from(sameness: Sameness) -> Self {
        Likeness { sameness, is_presumed: false }
    }
}

impl Likeness {
    pub(crate) fn and(self, other: Likeness) -> Likeness {
        Likeness { sameness: self.sameness.max(other.sameness), is_presumed: self.is_presumed || other.is_presumed }
    }
}

impl<'p> Places<'p> {
    pub(crate) fn new(plan: &'p Plan, providers: &[&Provider<'p>]) -> Self {
        let mut places = Places {
            knows_only_scopes: plan.engine == Engine::Pulumi
                && plan.operations.iter().all(|each| each.configurations.is_empty()),
            scoped: BTreeSet::new(),
            shared_by_accounts: HashSet::new(),
            stored_accounts: HashMap::new(),
            accounts: HashMap::new(),
        };
        let is_used =
            |provider: &&&Provider<'_>| plan.operations.iter().any(|each| provider.resource(&each.type_name).is_some());
        for provider in providers.iter().filter(is_used) {
            places.note_scopes(provider);
        }
        for operation in &plan.operations {
            let Some(account) = operation.own_table(providers).and_then(|table| stored_account(table, operation))
            else {
                continue;
            };
            if let [only] = &operation.configurations[..]
                && !only.varies()
            {
                let shared = places.accounts.entry(&only.key).or_insert(Some(account.clone()));
                shared.take_if(|shared| *shared != account);
            }
            places.stored_accounts.insert(operation.key(), account);
        }
        places
    }

    fn note_scopes(&mut self, provider: &Provider<'p>) {
        let mut has_logins = false;
        let mut without_login = Vec::new();
        for table in provider.resources() {
            self.scoped.extend(table.scope_settings().iter().map(|path| outermost(path)));
            if table.scope_settings().iter().any(|path| has_word(path, LOGIN_WORDS)) {
                has_logins = true;
            } else {
                without_login.push(table.name());
            }
        }
        if has_logins {
            self.shared_by_accounts.extend(without_login);
        }
    }

    /// The part of a table's scope that goes into identities.
    pub(crate) fn scope_of_identities<'a>(&self, table: &Resource<'a>) -> Vec<&'a str> {
        let mut settings = table.scope_settings().to_vec();
        settings.retain(|setting| self.knows_only_scopes || table.field(setting).is_some());
        settings
    }

    pub(crate) fn compare(&self, table: Option<&Resource<'_>>, a: &Operation, b: &Operation) -> Likeness {
        let mut verdicts = Vec::new();
        for (first, first_account) in self.candidates(a) {
            for (second, second_account) in self.candidates(b) {
                verdicts.push(self.compare_pair(table, [first, second], first_account.zip(second_account)));
            }
        }
        let unanimous = |first: Likeness, second: Likeness| {
            if first.sameness == second.sameness { first.and(second) } else { Sameness::Unknown.into() }
        };
        verdicts.into_iter().reduce(unanimous).unwrap_or(Sameness::Same.into())
    }

    /// The configurations that it may be under, each with the account that it would then be in.
    fn candidates<'s>(&'s self, operation: &'s Operation) -> Vec<(&'s Configuration, Option<&'s Account>)> {
        let own = self.stored_accounts.get(&operation.key());
        let shared = |configuration: &Configuration| self.accounts.get(configuration.key.as_str())?.as_ref();
        let mut fitting: Vec<_> = operation.configurations.iter().map(|each| &**each).collect();
        let fits = |each: &&Configuration| own.zip(shared(each)).is_none_or(|(own, shared)| own == shared);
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
        let scope = table.map_or(&[][..], Resource::scope_settings);
        let [mut of_scope, mut of_endpoints, mut of_credentials] = [Likeness::from(Sameness::Same); 3];
        let mut of_assumed_accounts = None;
        for path in a.settings.keys().chain(b.settings.keys()) {
            let settings = [a, b].map(|side| side.settings.get(path).map_or(&[][..], Vec::as_slice));
            let likeness = compare_settings(settings);
            let at_worst_unknown = Likeness { sameness: likeness.sameness.min(Sameness::Unknown), ..likeness };
            let is_of_scope = scope
                .iter()
                .any(|setting| overlap(setting, path) && table.is_some_and(|table| table.field(setting).is_none()));
            if is_of_scope && has_word(path, LOGIN_WORDS) {
                of_assumed_accounts = of_assumed_accounts.or(compare_named_accounts(settings));
                of_credentials = of_credentials.and(at_worst_unknown);
            } else if is_of_scope {
                of_scope = of_scope.and(likeness);
            } else if has_word(path, ENDPOINT_WORDS) {
                of_endpoints = of_endpoints.and(at_worst_unknown);
            } else if !self.scoped.contains(outermost(path)) && !has_word(path, BESIDE_THE_POINT) {
                of_credentials = of_credentials.and(at_worst_unknown);
            }
        }
        if table.is_some_and(|table| self.shared_by_accounts.contains(table.name())) {
            return of_scope.and(of_endpoints);
        }
        match accounts {
            Some((first, second)) if first == second => of_endpoints,
            // With no scope, its keys name it from any account.
            Some(_) if !scope.is_empty() => Sameness::Different.into(),
            _ => of_scope.and(of_endpoints).and(of_assumed_accounts.unwrap_or(of_credentials)),
        }
    }
}

fn outermost(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}

fn has_word(setting: &str, words: &[&str]) -> bool {
    snake_case(outermost(setting)).split('_').any(|word| words.contains(&word))
}

fn overlap(a: &str, b: &str) -> bool {
    a.split('.').zip(b.split('.')).all(|(a, b)| a == b)
}

fn compare_settings([a, b]: [&[Setting]; 2]) -> Likeness {
    // What one leaves unset may come from the environment.
    if a.len() != b.len() {
        return Sameness::Unknown.into();
    }
    let each = a.iter().zip(b).map(|pair| match pair {
        (Setting::Known(a), Setting::Known(b)) => if a == b { Sameness::Same } else { Sameness::Different }.into(),
        (Setting::Known(a) | Setting::Presumed(a), Setting::Known(b) | Setting::Presumed(b)) => {
            let may_be_made_from = |part: &Value, whole: &Value| {
                whole.as_str().zip(part.as_str()).is_none_or(|(whole, part)| whole.contains(part))
            };
            let sameness = match a == b {
                true => Sameness::Same,
                false if may_be_made_from(a, b) || may_be_made_from(b, a) => Sameness::Unknown,
                false => Sameness::Different,
            };
            Likeness { sameness, is_presumed: true }
        }
        (Setting::Written { module, text }, Setting::Written { module: other_module, text: other_text })
            if module == other_module && text == other_text =>
        {
            Sameness::Same.into()
        }
        _ => Sameness::Unknown.into(),
    });
    each.fold(Sameness::Same.into(), Likeness::and)
}

/// `None` unless both name an account, as a role's ARN does. Of a chain of roles, the last one counts.
fn compare_named_accounts(settings: [&[Setting]; 2]) -> Option<Likeness> {
    let is_presumed = settings.iter().any(|chain| matches!(chain.last(), Some(Setting::Presumed(_))));
    let [a, b] = settings.map(|chain| match chain.last()? {
        Setting::Known(value) | Setting::Presumed(value) => account_in(value.as_str()?),
        _ => None,
    });
    Some(Likeness { sameness: if a? == b? { Sameness::Same } else { Sameness::Different }, is_presumed })
}

/// An object that a key names by ARN or ID may lie in another account than its provider's.
fn stored_account(table: &Resource<'_>, operation: &Operation) -> Option<Account> {
    let state = &operation.before.as_ref()?.state;
    let account_in = |name: &str| account_in(state.get(name)?.as_str()?);
    let keys = table.identity_keys();
    if keys.is_empty() || keys.iter().any(|key| account_in(key).is_some()) {
        return None;
    }
    let own_arn = table.field("arn").filter(|field| field.presence() == schema_runtime::table::Presence::Output);
    own_arn.and_then(|_| account_in("arn")).or_else(|| account_in("id"))
}

fn account_in(name: &str) -> Option<Account> {
    if let ["arn", partition, _, _, account, _, ..] = name.split(':').collect::<Vec<_>>()[..] {
        let is_number = !account.is_empty() && account.bytes().all(|byte| byte.is_ascii_digit());
        return is_number.then(|| Account(format!("{partition}:{account}")));
    }
    Some(Account(name.to_lowercase().strip_prefix("/subscriptions/")?.split('/').next()?.to_owned()))
}
