//! The options that can never give a valid name.

use schema_runtime::create::NameRule;

use super::pattern;

/// Why no name can be valid, and the keys that make it so.
pub(super) struct Fault {
    pub(super) keys: &'static [&'static str],
    pub(super) cause: String,
}

pub(super) fn faults(rule: &NameRule<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut fault = |keys, cause| faults.push(Fault { keys, cause });
    let length = |text: &str| text.chars().count();
    let stem = if rule.truncate { 0 } else { 1 + length(rule.separator) };
    let shortest = length(rule.prefix) + stem + rule.random_length + length(rule.suffix);
    let most = rule.max_length;
    if shortest > most {
        let cause = format!(
            "the shortest has {shortest} characters, {} of them random, but `max_length` is {most}",
            rule.random_length
        );
        fault(&["max_length"][..], cause);
    }
    if rule.min_length > most {
        fault(
            &["min_length"],
            format!("`min_length` is {}, but `max_length` is {most}", rule.min_length),
        );
    }
    let parts: [(&'static [&'static str], Option<char>); 4] = [
        (&["prefix", "charset"], rule.prefix.chars().find(|c| !rule.allows(*c))),
        (&["separator", "charset"], rule.separator.chars().find(|c| !rule.allows(*c))),
        (
            &["random_charset", "charset"],
            rule.random_charset.characters().find(|c| !rule.allows(*c)),
        ),
        (&["suffix", "charset"], rule.suffix.chars().find(|c| !rule.allows(*c))),
    ];
    for (keys, outsider) in parts {
        if let Some(outsider) = outsider {
            fault(keys, format!("`{}` has `{outsider}`, which `charset` lacks", keys[0]));
        }
    }
    if let Some(reserved) = rule
        .reserved_prefixes
        .iter()
        .find(|text| !text.is_empty() && rule.prefix.starts_with(**text))
    {
        fault(
            &["prefix"],
            format!("`prefix` starts with `{reserved}`, which is in `reserved_prefixes`"),
        );
    }
    if !can_start(rule) {
        fault(&["first_charset", "prefix"], "`first_charset` lacks what a name starts with".into());
    }
    if !can_end(rule) {
        fault(&["last_charset", "suffix"], "`last_charset` lacks what a name ends with".into());
    }
    for text in [rule.prefix, rule.separator, rule.suffix] {
        if rule.forbidden_in(text).is_some() {
            fault(&["forbidden"], format!("each has `{text}`, against `forbidden`"));
        }
    }
    if rule.has_suffix_condition() && rule.suffix.is_empty() {
        fault(&["suffix_when"], "`suffix_when` is given, but no `suffix`".into());
    }
    if !pattern::may_match(rule) {
        fault(
            &["pattern"],
            "`pattern` matches no name made of `prefix`, `separator`, `random_charset` and `suffix`".into(),
        );
    }
    faults
}

fn can_start(rule: &NameRule<'_>) -> bool {
    match (rule.prefix.chars().next(), &rule.first_charset) {
        (Some(first), _) => rule.allows_first(first),
        (None, Some(charset)) => charset.characters().any(|character| rule.allows(character)),
        (None, None) => true,
    }
}

fn can_end(rule: &NameRule<'_>) -> bool {
    match rule.suffix.chars().next_back() {
        Some(last) => rule.allows_last(last),
        None => rule.random_charset.characters().any(|character| rule.allows_last(character)),
    }
}
