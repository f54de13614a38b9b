//! Rules that the probe's evidence points to. One made-up value proves none of them.

use schema_overlay::probed::{ProbedField, Respelling};
use schema_overlay::spelling;
use schema_runtime::Resource;

use super::{Basis, Suggestion};

pub(super) fn insensitive<'a>(
    table: &Resource<'a>,
    path: &str,
    facts: &ProbedField,
) -> Option<Suggestion<'a>> {
    let words: Vec<_> = facts.ignores.iter().map(|each| each.kind().name()).collect();
    let differences: Vec<_> = facts.ignores.iter().map(|each| describe(*each)).collect();
    let kinds = match words[..] {
        [] => return None,
        [only] => spelling::string(only),
        _ => spelling::strings(&words),
    };
    let reason = format!("the provider planned no change for {}.", differences.join(", or "));
    let verify = "that this holds for every value, and in both directions".to_owned();
    Some(Suggestion::on_field(table, path, "insensitive", &kinds, &reason, Basis::Evidence(verify)))
}

/// The difference that was tried.
fn describe(respelling: Respelling) -> &'static str {
    match respelling {
        Respelling::Case => "another case",
        Respelling::Spaces => "a space inside",
        Respelling::Trim => "white space at the ends",
        Respelling::TrailingDot => "a final dot",
        Respelling::TrailingSlash => "a final slash",
        Respelling::Json => "another layout of JSON",
        Respelling::Order => "another order",
        Respelling::IamPolicy => "another spelling of a policy",
        Respelling::Xml => "another layout of XML",
        Respelling::Yaml => "another layout of YAML",
        Respelling::Duration => "other units of time",
        Respelling::Timestamp => "another time zone",
        Respelling::Ip => "another notation of an address",
        Respelling::SelfLink => "a link without its host",
    }
}
