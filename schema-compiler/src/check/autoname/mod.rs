//! Merges an autoname's options key by key, and refuses those that can never give a valid name.

mod pattern;

use std::collections::BTreeMap;

use schema_runtime::Value;
use schema_runtime::internal::NameRule;
use schema_runtime::table::Naming;

use super::{Checker, Subject, fit};
use crate::diagnostic::{Code, Diagnostic};
use crate::glob::PathGlob;
use crate::model::{Attribute, Presence};
use crate::overlay::{Effect, FieldRule, Located, NameOption, option_key};

/// Why no name can be valid, and the keys that make it so.
struct Fault {
    keys: &'static [&'static str],
    cause: String,
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn autoname(
        &mut self,
        subject: &Subject<'_, 'a>,
        field: &Attribute,
        rules: &[&FieldRule<'a>],
    ) -> Option<&'a [Naming<'a>]> {
        let is_on = |rule: &FieldRule<'a>| {
            if let Effect::Autoname(options) = &rule.effect { Some(options.is_some()) } else { None }
        };
        let (first, _) = self.strongest(&field.name, rules, is_on).filter(|(_, on)| *on)?;
        let off = rules.iter().find(|rule| is_on(rule) == Some(false)).map(|rule| rule.rank);

        let mut merged: BTreeMap<_, (&FieldRule<'a>, &Located<NameOption<'a>>)> = BTreeMap::new();
        for rule in rules.iter().filter(|rule| Some(rule.rank) > off) {
            let Effect::Autoname(Some(options)) = &rule.effect else { continue };
            for option in options {
                let (NameOption::Set(naming) | NameOption::Unset(naming)) = &option.value;
                let (holder, held) = *merged.entry(option_key(naming)).or_insert((rule, option));
                if holder.rank == rule.rank && held.value != option.value {
                    self.disagree(
                        "autoname",
                        &format!("{}.{}", field.name, option_key(naming).1),
                        &held.span,
                        &option.span,
                    );
                }
            }
        }
        let set = merged
            .values()
            .filter_map(|(_, option)| if let NameOption::Set(naming) = option.value { Some(naming) } else { None });
        let options = &*self.arena.alloc_slice_copy(&set.collect::<Vec<_>>());

        let rule = NameRule::new(options).ok()?;
        let span_of = |keys: &[&str]| {
            let written = keys.iter().find_map(|key| merged.iter().find(|((_, name), _)| name == key));
            written.map_or(&first.path.span, |(_, (_, option))| &option.span)
        };
        for Fault { keys, cause } in faults(&rule) {
            let message = format!("no generated `{}` can be valid: {cause}", field.name);
            self.sink.push(Diagnostic::error(Code::ImpossibleName, message).at(span_of(keys)));
        }
        for (path, json) in rule.suffix_when {
            if let Err(diagnostic) = self.check_suffix_condition(subject, path, json) {
                self.sink.push(diagnostic.at(span_of(&["suffix_when"])));
            }
        }
        if field.presence != Presence::Required {
            let message = format!(
                "`{}` of `{}` is already optional, and will now be sent a generated name",
                field.name, subject.name
            );
            let help = "if that is meant, add `allow = [\"already-optional\"]`";
            self.warn(subject, Diagnostic::warning(Code::AlreadyOptional, message).at(&first.path.span).help(help));
        }
        Some(options)
    }

    fn check_suffix_condition(&self, subject: &Subject<'_, 'a>, path: &str, json: &str) -> Result<(), Diagnostic> {
        let blocks = &self.folder.blocks;
        let Some(field) = blocks.field_at(subject.root(), path) else {
            let nearest = PathGlob::parse(path).ok().and_then(|glob| blocks.nearest_field(&[subject.root()], &glob));
            let message = format!("`suffix_when` names `{path}`, but `{}` has no such field", subject.name);
            return Err(Diagnostic::error(Code::UNKNOWN_FIELD, message).maybe_help(nearest));
        };
        let fits =
            fit::input(field).and_then(|()| fit::literal(&Value::from_json(json).unwrap_or_default(), field, blocks));
        fits.map_err(|misfit| {
            Diagnostic::error(
                Code::RuleMisfit,
                format!("`suffix_when` does not fit `{path}` ({}): {}", field.shape, misfit.cause),
            )
        })
    }
}

fn faults(rule: &NameRule<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut fault = |keys, cause| faults.push(Fault { keys, cause });
    let length = |text: &str| text.chars().count();
    let stem = if rule.truncate { 0 } else { 1 + length(rule.separator) };
    let (shortest, most) = (length(rule.prefix) + stem + rule.random_length + length(rule.suffix), rule.max_length);
    if shortest > most {
        let cause = format!(
            "the shortest has {shortest} characters, {} of them random, but `max_length` is {most}",
            rule.random_length
        );
        fault(&["max_length"][..], cause);
    }
    if rule.min_length > most {
        fault(&["min_length"], format!("`min_length` is {}, but `max_length` is {most}", rule.min_length));
    }
    let parts: [(&'static [&'static str], Option<char>); 4] = [
        (&["prefix", "charset"], rule.prefix.chars().find(|c| !rule.allows(*c))),
        (&["separator", "charset"], rule.separator.chars().find(|c| !rule.allows(*c))),
        (&["random_charset", "charset"], rule.random_charset.characters().find(|c| !rule.allows(*c))),
        (&["suffix", "charset"], rule.suffix.chars().find(|c| !rule.allows(*c))),
    ];
    for (keys, outsider) in parts {
        if let Some(outsider) = outsider {
            fault(keys, format!("`{}` has `{outsider}`, which `charset` lacks", keys[0]));
        }
    }
    if let Some(reserved) =
        rule.reserved_prefixes.iter().find(|text| !text.is_empty() && rule.prefix.starts_with(**text))
    {
        fault(&["prefix"], format!("`prefix` starts with `{reserved}`, which is in `reserved_prefixes`"));
    }
    if !rule.suffix_when.is_empty() && rule.suffix.is_empty() {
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
