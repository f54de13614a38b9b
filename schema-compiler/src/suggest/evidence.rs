//! Rules that the probe's evidence points to. One made-up value proves none of them.

use schema_overlay::probed::{NameLimits, ProbedField, Respelling};
use schema_overlay::spelling;
use schema_runtime::Resource;

use super::{Basis, Suggestion};

/// A stem of one letter, a separator and the random part.
const SHORTEST_GENERATED: usize = 9;

pub(super) fn insensitive<'a>(
    table: &Resource<'a>,
    path: &str,
    facts: &ProbedField,
) -> Option<Suggestion<'a>> {
    let (words, differences): (Vec<_>, Vec<_>) =
        facts.ignores.iter().map(|each| describe(*each)).unzip();
    let kinds = match words[..] {
        [] => return None,
        [only] => spelling::string(only),
        _ => spelling::strings(&words),
    };
    let reason = format!("the provider planned no change for {}.", differences.join(", or "));
    let verify = "that this holds for every value, and in both directions".to_owned();
    Some(Suggestion::on_field(table, path, "insensitive", &kinds, &reason, Basis::Evidence(verify)))
}

/// Its kind, and the difference that was tried.
fn describe(respelling: Respelling) -> (&'static str, &'static str) {
    match respelling {
        Respelling::Case => ("case", "another case"),
        Respelling::Spaces => ("spaces", "a space inside"),
        Respelling::Trim => ("trim", "a final line break"),
        Respelling::TrailingDot => ("trailing_dot", "a final dot"),
        Respelling::TrailingSlash => ("trailing_slash", "a final slash"),
        Respelling::Json => ("json", "another layout of JSON"),
        Respelling::Order => ("order", "another order"),
    }
}

/// The options of an autoname that stays within `limits`. `None` if they leave no room for one.
pub(super) fn naming(limits: &NameLimits) -> Option<String> {
    if limits.max_length.is_some_and(|most| most < SHORTEST_GENERATED) {
        return None;
    }
    let takes = |class: &str| limits.charset.contains(class);
    let mut options = vec![("charset", spelling::string(&limits.charset))];
    // A hyphen is no range only at the end.
    if !limits.charset.ends_with('-') {
        options.push(("separator", spelling::string(if takes("_") { "_" } else { "" })));
    }
    options.extend((!takes("0-9")).then(|| ("random_charset", spelling::string("a-z"))));
    options.extend((!takes("A-Z")).then(|| ("case", spelling::string("lower"))));
    options.extend((limits.min_length > 1).then(|| ("min_length", limits.min_length.to_string())));
    options.extend(limits.max_length.map(|most| ("max_length", most.to_string())));
    Some(spelling::table(options))
}
