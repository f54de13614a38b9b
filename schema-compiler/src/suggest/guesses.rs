//! Rules that a field's name and type make likely.

use heck::ToSnakeCase;
use schema_overlay::glob::Glob;
use schema_overlay::model::{Attribute, Shape};
use schema_overlay::spelling;
use schema_runtime::Resource;
use schema_runtime::table::Presence;

use super::Suggestion;

/// Patterns for names in snake case, the kinds, and why.
const LIKELY_KINDS: &[(&[&str], &str, &str)] = &[
    (
        &[
            "policy",
            "*_json",
            "policy_document",
            "*_policy_document",
            "assume_role_policy",
            "access_policies",
            "policy_data",
        ],
        r#""json""#,
        "it holds JSON, which services store in a layout of their own.",
    ),
    (
        &["*ipv6_cidr", "*ipv6_cidr_block", "*ipv6_cidr_blocks", "ipv6_address", "ipv6_addresses"],
        r#""ip""#,
        "an IPv6 address has many spellings.",
    ),
    (
        &["expiration_date", "not_before_date", "expire_time", "expires_at", "expiry"],
        r#""timestamp""#,
        "services return an instant in UTC.",
    ),
    (&["duration", "*_duration", "ttl", "*_ttl"], r#""duration""#, "services return a duration in units of their own."),
    (
        &["fqdn", "dns_name", "hostname", "host_name"],
        r#"["case", "trailing_dot"]"#,
        "a DNS name ignores case and the final dot.",
    ),
];

/// Names that mean different things to different services: the names, a field that tells which, the kinds, and why.
const LIKELY_BESIDE: &[(&[&str], &str, &str, &str)] = &[
    (
        &["location"],
        "resource_group_name",
        r#"["case", "spaces"]"#,
        "the service returns a location in a spelling of its own.",
    ),
    (
        &["network", "subnetwork"],
        "self_link",
        r#""self_link""#,
        "it takes a name or a link, and the service returns the link.",
    ),
];

/// In the type of a resource whose name means something to others, so that a random one is of no use.
const MEANINGFUL: &[&str] = &[
    "alias",
    "assignment",
    "association",
    "attachment",
    "binding",
    "configuration",
    "dns",
    "domain",
    "iam",
    "member",
    "parameter",
    "record",
    "registration",
    "setting",
    "settings",
    "tag",
    "user",
    "variable",
    "zone",
];

fn guess<'a>(table: &Resource<'a>, field: &Attribute, rule: &'static str, value: &str, reason: &str) -> Suggestion<'a> {
    let toml = format!("{rule}.{} = {value}", spelling::key(&field.name));
    Suggestion {
        r#type: table.name(),
        path: Some(field.name.clone()),
        rule,
        toml,
        reason: reason.to_owned(),
        guess: true,
        from: None,
    }
}

pub(super) fn autoname<'a>(table: &Resource<'a>, field: &Attribute) -> Option<Suggestion<'a>> {
    let is_required = table.block().field(&field.name)?.presence() == Presence::Required;
    let is_meaningful = table.name().to_snake_case().rsplit('_').take(2).any(|word| MEANINGFUL.contains(&word));
    let reason = "a required name can be generated. Add the service's `max_length` and `charset`.";
    (field.name == "name" && field.shape == Shape::String && is_required && !is_meaningful)
        .then(|| guess(table, field, "autoname", "true", reason))
}

pub(super) fn insensitive<'a>(table: &Resource<'a>, field: &Attribute) -> Option<Suggestion<'a>> {
    if field.shape != Shape::String && !(field.shape.is_sequence() && field.shape.parts() == [Shape::String]) {
        return None;
    }
    let name = field.name.to_snake_case();
    let has = |wanted: &str| table.block().fields().iter().any(|other| other.name().to_snake_case() == wanted);
    if let Some((.., kinds, reason)) =
        LIKELY_BESIDE.iter().find(|(names, sign, ..)| names.contains(&&*name) && has(sign))
    {
        return Some(guess(table, field, "insensitive", kinds, reason));
    }
    let (_, kinds, reason) =
        LIKELY_KINDS.iter().find(|(patterns, ..)| patterns.iter().any(|pattern| Glob::new(pattern).matches(&name)))?;
    Some(guess(table, field, "insensitive", kinds, reason))
}
