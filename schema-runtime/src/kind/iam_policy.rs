//! `iam_policy`: as `json`, plus list order, a one-item list and its item, and what IAM itself
//! rewrites.

use std::collections::{BTreeMap, BTreeSet};

use super::json;
use crate::value::Value;

/// What IAM takes a policy with no `Version` for, and writes into it.
const DEFAULT_VERSION: &str = "2008-10-17";

/// For each account, the partitions of the root ARNs that name it.
type Partitions = BTreeMap<String, BTreeSet<String>>;

pub(super) fn canonical(text: &str) -> Option<String> {
    let mut policy = json::document(text)?;
    undo_rewrites(&mut policy, &mut Partitions::new());
    normalise(&mut policy);
    Some(policy.to_json())
}

/// An account's ID equals its root ARN in any partition, but two ARNs are compared in full.
pub(super) fn partitions_differ(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|text| {
        let mut partitions = Partitions::new();
        undo_rewrites(&mut Value::from_literal_json(text).unwrap_or_default(), &mut partitions);
        partitions
    });
    a.iter().any(|(account, own)| b.get(account).is_some_and(|other| own != other))
}

fn undo_rewrites(policy: &mut Value, partitions: &mut Partitions) {
    if let Value::Map(members) = policy {
        members.retain(|name, value| {
            !name.eq_ignore_ascii_case("Version") || value.as_str() != Some(DEFAULT_VERSION)
        });
    }
    for statement in members_called(policy, "Statement").flat_map(one_or_many) {
        if let Value::Map(members) = statement {
            members.retain(|name, value| {
                !name.eq_ignore_ascii_case("Sid") || value.as_str() != Some("")
            });
        }
        members_called(statement, "Condition").for_each(quote_scalars);
        for name in ["Principal", "NotPrincipal"] {
            let accounts = members_called(statement, name)
                .flat_map(|principal| members_called(principal, "AWS"));
            accounts
                .flat_map(one_or_many)
                .for_each(|principal| shorten_root(principal, partitions));
        }
    }
}

/// The kind `case` may have folded the names.
fn members_called<'v>(
    value: &'v mut Value,
    name: &'static str,
) -> impl Iterator<Item = &'v mut Value> {
    let members = if let Value::Map(members) = value { Some(members) } else { None };
    members
        .into_iter()
        .flatten()
        .filter(move |(key, _)| key.eq_ignore_ascii_case(name))
        .map(|(_, member)| member)
}

fn one_or_many(value: &mut Value) -> &mut [Value] {
    if let Value::List(items) = value { items } else { std::slice::from_mut(value) }
}

fn quote_scalars(value: &mut Value) {
    match value {
        Value::Map(members) => members.values_mut().for_each(quote_scalars),
        Value::List(items) => items.iter_mut().for_each(quote_scalars),
        // How a fraction was spelled is lost, so no text is known to be the same.
        Value::Number(number) if !number.is_integer() => {}
        scalar => *scalar = scalar.scalar_text().map_or(Value::Null, Value::String),
    }
}

fn shorten_root(principal: &mut Value, partitions: &mut Partitions) {
    let parts: Vec<_> = principal.as_str().unwrap_or_default().split(':').collect();
    if let ["arn", partition, "iam", "", account, "root"] = parts[..]
        && account.len() == 12
        && account.bytes().all(|byte| byte.is_ascii_digit())
    {
        partitions.entry(account.to_owned()).or_default().insert(partition.to_owned());
        *principal = account.into();
    }
}

fn normalise(value: &mut Value) {
    match value {
        Value::Map(members) => members.values_mut().for_each(normalise),
        // A policy has no list of lists, so nothing says what one would be equal to.
        Value::List(items) if items.iter().any(|item| item.as_list().is_some()) => {}
        Value::List(items) => {
            items.iter_mut().for_each(normalise);
            match items.as_mut_slice() {
                [only] => *value = std::mem::take(only),
                several => several.sort_by_cached_key(Value::to_json),
            }
        }
        _ => {}
    }
}
