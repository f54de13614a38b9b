//! What a provider's settings and IDs say of the place that a configuration reaches.

use crate::source::{Builders, Source, ToSource, source};

/// The part that each of a provider's settings has in a place. In a setting's name, `*` is any
/// text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place<'a> {
    /// The settings that say which server is asked.
    pub endpoints: &'a [&'a str],
    /// The settings that say who logs in. Two values of one may still pick one account.
    pub logins: &'a [&'a str],
    /// The settings that say neither, unless a type's scope has them.
    pub unrelated: &'a [&'a str],
    /// The provider's own scope, which a type may narrow.
    pub scope: &'a [&'a str],
    /// The fields of a record in which to look for its account, the first that has one.
    pub account_fields: &'a [&'a str],
    /// A regular expression whose groups are the account in an ID, or in the value of a login.
    pub account_pattern: Option<&'a str>,
}

impl<'a> Place<'a> {
    /// A provider of whose settings nothing is known.
    pub const fn new() -> Self {
        Place {
            endpoints: &[],
            logins: &[],
            unrelated: &[],
            scope: &[],
            account_fields: &[],
            account_pattern: None,
        }
    }

    /// Sets [the endpoints](Place#structfield.endpoints).
    pub const fn endpoints(self, endpoints: &'a [&'a str]) -> Self {
        Place { endpoints, ..self }
    }

    /// Sets [the logins](Place#structfield.logins).
    pub const fn logins(self, logins: &'a [&'a str]) -> Self {
        Place { logins, ..self }
    }

    /// Sets [the unrelated settings](Place#structfield.unrelated).
    pub const fn unrelated(self, unrelated: &'a [&'a str]) -> Self {
        Place { unrelated, ..self }
    }

    /// Sets [the provider's own scope](Place#structfield.scope).
    pub const fn scope(self, scope: &'a [&'a str]) -> Self {
        Place { scope, ..self }
    }

    /// Sets [the fields that have the account](Place#structfield.account_fields).
    pub const fn account_fields(self, account_fields: &'a [&'a str]) -> Self {
        Place { account_fields, ..self }
    }

    /// Sets [the pattern of an account](Place#structfield.account_pattern).
    pub const fn account_pattern(self, pattern: &'a str) -> Self {
        Place { account_pattern: Some(pattern), ..self }
    }
}

impl<'a> ToSource<'a> for Place<'a> {
    fn to_source(&self) -> Source<'a> {
        let Place { endpoints, logins, unrelated, scope, account_fields, account_pattern } = *self;
        let mut builders = Builders::default();
        builders.slice("endpoints", endpoints);
        builders.slice("logins", logins);
        builders.slice("unrelated", unrelated);
        builders.slice("scope", scope);
        builders.slice("account_fields", account_fields);
        builders.value("account_pattern", account_pattern);
        builders.after(source!(Place::new()))
    }
}
