//! Rules that a field's name and type make likely.

use heck::ToSnakeCase;
use schema_overlay::glob::Glob;
use schema_overlay::model::{Attribute, Shape};
use schema_overlay::probed::name::Drawn;
use schema_overlay::probed::{ProbedField, Verdict};
use schema_runtime::Resource;
use schema_runtime::identity::is_own_name;
use schema_runtime::table::Presence;

use super::{Basis, Suggestion};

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
    (
        &["duration", "*_duration", "ttl", "*_ttl"],
        r#""duration""#,
        "services return a duration in units of their own.",
    ),
    (
        &["fqdn", "dns_name", "hostname", "host_name"],
        r#"["case", "trailing_dot"]"#,
        "a DNS name ignores case and the final dot.",
    ),
];

/// Names that mean different things to different services: the names, a field that tells which, the
/// kinds, and why.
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

/// In the type of a resource whose name means something to others, so that a random one is of no
/// use.
const MEANINGFUL: &[&str] = &[
    "alias",
    "assignment",
    "association",
    "attachment",
    "binding",
    "branch",
    "configuration",
    "dns",
    "domain",
    "file",
    "iam",
    "label",
    "member",
    "parameter",
    "record",
    "ref",
    "registration",
    "setting",
    "settings",
    "tag",
    "user",
    "variable",
    "zone",
];

/// A draft of an autoname, from what the probe has `seen` of the field.
pub(super) fn autoname<'a>(
    table: &Resource<'a>,
    field: &Attribute,
    seen: Option<&ProbedField>,
) -> Option<Suggestion<'a>> {
    let is_required = table.block().field(&field.name)?.presence() == Presence::Required;
    let is_meaningful =
        table.name().to_snake_case().rsplit('_').take(2).any(|word| MEANINGFUL.contains(&word));
    // A name that changes in place is a label, and one from a list is a choice.
    let is_no_id =
        seen.is_some_and(|facts| facts.change == Verdict::InPlace || !facts.values.is_empty());
    if field.shape != Shape::String || !is_required || is_meaningful || is_no_id {
        return None;
    }
    let unreferenced = "that nothing outside the stack finds the object by this name";
    let drawn = seen.and_then(|facts| facts.drawn);
    let has_limits = drawn.is_some() && seen.is_some_and(|facts| facts.name.is_some());
    let is_own_name =
        field.name == "name" || drawn.is_some() && is_own_name(table.name(), &field.name);
    if !is_own_name || drawn.is_some_and(|drawn| drawn != Drawn::Valid) {
        return None;
    }
    let (reason, verify) = if has_limits {
        let reason =
            "a required name can be generated, within the limits that the probe has proved.";
        (reason, unreferenced.to_owned())
    } else {
        let verify = format!("{unreferenced}, and add the service's `max_length` and `charset`");
        ("a required name can be generated.", verify)
    };
    Some(Suggestion::on_field(table, &field.name, "autoname", "true", reason, Basis::Guess(verify)))
}

fn guess<'a>(table: &Resource<'a>, field: &Attribute, kinds: &str, reason: &str) -> Suggestion<'a> {
    let verify =
        "in the service's docs that two such spellings of this field are one value".to_owned();
    Suggestion::on_field(table, &field.name, "insensitive", kinds, reason, Basis::Guess(verify))
}

pub(super) fn insensitive<'a>(table: &Resource<'a>, field: &Attribute) -> Option<Suggestion<'a>> {
    if field.shape != Shape::String
        && !(field.shape.is_sequence() && field.shape.parts() == [Shape::String])
    {
        return None;
    }
    let name = field.name.to_snake_case();
    let has = |wanted: &str| {
        table.block().fields().iter().any(|other| other.name().to_snake_case() == wanted)
    };
    if let Some((.., kinds, reason)) =
        LIKELY_BESIDE.iter().find(|(names, sign, ..)| names.contains(&&*name) && has(sign))
    {
        return Some(guess(table, field, kinds, reason));
    }
    let (_, kinds, reason) = LIKELY_KINDS
        .iter()
        .find(|(patterns, ..)| patterns.iter().any(|pattern| Glob::new(pattern).matches(&name)))?;
    Some(guess(table, field, kinds, reason))
}
