//! `autoname`: a name is generated where the user writes none. Its options merge key by key.

mod faults;
mod limits;
mod options;
mod pattern;

use std::collections::BTreeMap;

use faults::{Fault, faults};
use limits::{Written, over_probed, with_fitted_prefix};
use options::{KEYS, NameOption, Setting};
use schema_runtime::create::NameRule;
use schema_runtime::table::Naming;

use super::{FieldKey, FieldRule, Meaning, Row, Site, Statement, Within, is_required};
use crate::check::Checker;
use crate::check::fit::{self, Misfit, require};
use crate::diagnostic::{Code, Diagnostic};
use crate::impact::Impact::{Breaking, Disruptive, Safe};
use crate::impact::{Effect, FieldSide};
use crate::model::{Attribute, Blocks, Presence, Shape};
use crate::probed::name::Drawn;
use crate::rules::Subject;
use crate::rules::condition::{self, check_test, lower_test};
use crate::source::{Located, Span};
use crate::spelling::FALSE;
use crate::syntax::node::Node;
use crate::syntax::reader::{Reader, Tables};
use crate::syntax::tokens::Names;

pub(super) const KEY: FieldKey = FieldKey {
    names: &[NAME],
    paths: Names::InKeys,
    vocabulary: options::vocabulary,
    read,
    apply,
    loosest,
    finish: None,
    impact,
};
const NAME: &str = "autoname";

/// The options of a generated name, or none for `false`.
pub(super) struct Autoname<'a>(Option<Vec<NameOption<'a>>>);

fn loosest() -> Meaning<'static> {
    Meaning::Autoname(Autoname(Some(Vec::new())))
}

fn read<'a>(reader: &mut Reader<'_, 'a>, section: &Node<'_>) -> Vec<Statement<'a>> {
    let mut statements = Vec::new();
    for (path, options) in reader.by_path(section, NAME, Tables::WithKeys(KEYS), read_options) {
        let spelling = options
            .as_ref()
            .map_or(FALSE, |options| options::spelling(reader.arena, options.iter()));
        statements.push(Statement {
            key: NAME,
            path,
            meaning: Meaning::Autoname(Autoname(options)),
            spelling,
        });
    }
    statements
}

fn read_options<'a>(
    reader: &mut Reader<'_, 'a>,
    node: &Node<'_>,
) -> Result<Option<Vec<NameOption<'a>>>, Diagnostic> {
    if let Some(is_on) = node.as_flag() {
        return Ok(is_on.then(Vec::new));
    }
    node.entries().map_err(|_| node.expected("a table of options, `true` or `false`"))?;
    Ok(Some(options::read(reader, node)))
}

impl Autoname<'_> {
    pub(super) fn fits(&self, field: &Attribute, within: Within) -> Result<(), Misfit> {
        require(
            !within.a_set || self.0.is_none(),
            "nothing says which element of a set a stored name belongs to",
        )?;
        fit::compared(field)?;
        require(field.shape.can_be(&|shape| *shape == Shape::String), "a name is a string")?;
        require(
            field.facts.values.is_empty(),
            "it is an enum, and no generated name is one of its values",
        )
    }
}

fn is_on(meaning: &Meaning<'_>) -> Option<bool> {
    if let Meaning::Autoname(Autoname(options)) = meaning { Some(options.is_some()) } else { None }
}

fn options_of<'r, 'a>(rule: &'r FieldRule<'a>) -> &'r [NameOption<'a>] {
    if let Meaning::Autoname(Autoname(Some(options))) = &rule.meaning { options } else { &[] }
}

fn is_for_own_name(rule: &FieldRule<'_>) -> bool {
    options_of(rule).iter().any(|option| option.setting == Setting::OwnName)
}

fn is_wide(rule: &FieldRule<'_>) -> bool {
    !rule.heading.name.is_exact() || !rule.path.value.is_exact()
}

/// The rules under this key, less those that pass over the field.
fn rules_on<'s, 'a>(site: &Site<'s, 'a>, blocks: &Blocks) -> Vec<&'s FieldRule<'a>> {
    let facts = site.probed.map(|finding| finding.facts);
    let takes_no_name = facts.is_some_and(|facts| {
        !facts.values.is_empty() || facts.drawn.is_some_and(|drawn| drawn != Drawn::Valid)
    });
    let mut rules = Vec::new();
    for rule in site.rules.iter().filter(|rule| rule.key == NAME) {
        let passes_over = is_on(&rule.meaning) == Some(true)
            && (is_wide(rule) && takes_no_name
                || is_for_own_name(rule)
                    && (!names_its_object(site, blocks) || is_cancelled_below(site, rule)));
        if !passes_over {
            rules.push(*rule);
        }
    }
    rules
}

/// A layer's rule for many types must not undo what is known of one: that its name means something.
fn is_cancelled_below(site: &Site<'_, '_>, rule: &FieldRule<'_>) -> bool {
    let layer_of = |rule: &FieldRule<'_>| rule.path.span.source.layer;
    let cancels = |other: &&FieldRule<'_>| {
        is_on(&other.meaning) == Some(false) && layer_of(other) < layer_of(rule)
    };
    !rule.heading.name.is_exact() && site.rules.iter().any(cancels)
}

fn names_its_object(site: &Site<'_, '_>, blocks: &Blocks) -> bool {
    let subject = site.subject;
    let (Some(evidence), Some(finding)) = (&subject.probed, site.probed) else { return false };
    let is_required = |path: &str| {
        blocks
            .field_at(subject.root(), path)
            .is_some_and(|field| field.presence == Presence::Required)
    };
    finding.facts.drawn.is_some()
        && evidence.own_name(subject.name, is_required) == Some(finding.path)
}

/// The rule by which the field gets a generated name.
pub(super) fn rule_on<'s, 'a>(site: &Site<'s, 'a>, blocks: &Blocks) -> Option<&'s FieldRule<'a>> {
    rules_on(site, blocks).first().copied().filter(|rule| is_on(&rule.meaning) == Some(true))
}

fn apply<'a>(checker: &mut Checker<'_, 'a>, site: &Site<'_, 'a>, row: &mut Row<'a>) {
    if checker.folder.probed.is_empty() {
        report_need_of_probe(checker, site);
    }
    let rules = rules_on(site, &checker.folder.blocks);
    // A `false` on every field of a type is worth showing only where it cancels something.
    if rules.iter().all(|rule| is_on(&rule.meaning) == Some(false) && !rule.path.value.is_exact()) {
        return;
    }
    let site = &Site { rules: &rules, ..*site };
    let Some((narrowest, is_on, mut fact)) = site.strongest(checker, is_on) else { return };
    if is_on {
        let options = choose_options(checker, site, narrowest);
        let mut namings = Vec::new();
        for option in &options {
            match &option.condition {
                Some(condition) => {
                    namings.push(suffix_condition(checker, site.subject, condition, &option.span));
                }
                None => namings.extend(option.naming()),
            }
        }
        check(checker, site, &namings, &options, &narrowest.path.span);
        if rules.iter().all(|rule| is_for_own_name(rule)) {
            namings.push(Naming::OwnName);
        }
        row.field = row.field.autoname(checker.arena.alloc_slice_copy(&namings));
        row.make_optional();
        fact.stated.value = options::spelling(checker.arena, options.iter());
    }
    row.facts.push(fact.on_if(is_on));
}

/// Only the probe's facts say which field is an object's own name.
fn report_need_of_probe(checker: &mut Checker<'_, '_>, site: &Site<'_, '_>) {
    let Some(rule) = site.rules.iter().find(|rule| is_for_own_name(rule)) else { return };
    let message = "`own_name` finds no field, since this release has not been probed";
    let warning = Diagnostic::warning(Code::NotProbed, message)
        .at(&rule.path.span)
        .help("run `schema-compiler probe`, or write a rule that names the field");
    checker.sink.push_once_at(warning, &checker.folder.header.release.span);
}

/// The options of all rules, over the probed ones. What was written for any type gives way where it
/// leaves this one no valid name.
fn choose_options<'a>(
    checker: &mut Checker<'_, 'a>,
    site: &Site<'_, 'a>,
    narrowest: &FieldRule<'a>,
) -> Vec<NameOption<'a>> {
    let arena = checker.arena;
    let as_written = |written: Vec<Written<'a>>| -> Vec<_> {
        written.into_iter().map(|each| each.option).collect()
    };
    let all = merge(checker, site, |_| true);
    let Some(finding) = site.probed.filter(|finding| finding.facts.drawn == Some(Drawn::Valid))
    else {
        return as_written(all);
    };
    let mut of_all = over_probed(arena, &all, finding);
    if all.iter().any(|each| each.is_wide && each.option.is_prefix()) {
        of_all = fit_prefix(checker, site, of_all);
    }
    if first_fault(&of_all).is_none() || is_for_own_name(narrowest) {
        return of_all;
    }

    let particular = merge(checker, site, |rule| !is_for_own_name(rule));
    let of_particular = over_probed(arena, &particular, finding);
    let Some(fault) = first_fault(&of_particular) else { return of_particular };

    let without_probed = as_written(particular);
    if first_fault(&without_probed).is_none() {
        let provider_does = format!("may refuse each generated name: {}", fault.cause);
        site.contradicts(checker, &narrowest.path.span, &provider_does);
    }
    without_probed
}

/// One type that cannot take a wildcard's prefix goes without it, so that the others have theirs.
fn fit_prefix<'a>(
    checker: &mut Checker<'_, 'a>,
    site: &Site<'_, 'a>,
    options: Vec<NameOption<'a>>,
) -> Vec<NameOption<'a>> {
    let fitted = with_fitted_prefix(checker.arena, options);
    let Some(fault) = first_fault(&fitted) else { return fitted };
    let (prefix, others): (Vec<_>, Vec<_>) =
        fitted.iter().cloned().partition(NameOption::is_prefix);
    let Some(prefix) = prefix.first().filter(|_| first_fault(&others).is_none()) else {
        return fitted;
    };
    let provider_does =
        format!("takes no name with this prefix, so it is left out: {}", fault.cause);
    site.contradicts(checker, &prefix.span, &provider_does);
    others
}

fn first_fault(options: &[NameOption<'_>]) -> Option<Fault> {
    let namings: Vec<_> = options.iter().filter_map(NameOption::naming).collect();
    faults(&NameRule::new(&namings).ok()?).into_iter().next()
}

/// The narrowest setting of each option, among the rules that are `wanted` and that no `false`
/// outranks.
fn merge<'a>(
    checker: &mut Checker<'_, 'a>,
    site: &Site<'_, 'a>,
    wanted: fn(&FieldRule<'a>) -> bool,
) -> Vec<Written<'a>> {
    let off =
        site.rules.iter().find(|rule| is_on(&rule.meaning) == Some(false)).map(|rule| rule.rank);
    let mut merged = BTreeMap::new();
    for rule in site.rules.iter().filter(|rule| Some(rule.rank) > off && wanted(rule)) {
        for option in options_of(rule) {
            let written = Written { option: option.clone(), is_wide: is_wide(rule) };
            let (rank, held) = merged.entry(option.position).or_insert((rule.rank, written));
            if *rank != rule.rank && is_for_own_name(rule) {
                held.narrow(checker.arena, option);
            } else if *rank == rule.rank && held.option.setting != option.setting {
                checker.disagree(
                    NAME,
                    &format!("{}.{}", site.field.name, KEYS[option.position]),
                    &held.option.span,
                    &option.span,
                );
            }
        }
    }
    merged.into_values().map(|(_, written)| written).collect()
}

fn check<'a>(
    checker: &mut Checker<'_, 'a>,
    site: &Site<'_, 'a>,
    namings: &[Naming<'a>],
    merged: &[NameOption<'a>],
    span: &Span,
) {
    let Ok(rule) = NameRule::new(namings) else { return };
    let name = &site.field.name;
    let subject = site.subject;
    let span_of = |keys: &[&str]| {
        let written =
            keys.iter().find_map(|key| merged.iter().find(|option| KEYS[option.position] == *key));
        written.map_or(span, |option| &option.span)
    };
    for Fault { keys, cause } in faults(&rule) {
        let message = format!("no generated `{name}` can be valid: {cause}");
        checker.sink.push(Diagnostic::error(Code::ImpossibleName, message).at(span_of(keys)));
    }
    if site.field.presence != Presence::Required {
        let message = format!(
            "`{name}` of `{}` is already optional, and will now be sent a generated name",
            subject.name
        );
        let help = "if that is meant, add `allow = [\"already-optional\"]`";
        subject.warn(
            checker.sink,
            Diagnostic::warning(Code::AlreadyOptional, message).at(span).help(help),
        );
    }
}

fn suffix_condition<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    written: &condition::WrittenCondition,
    span: &Span,
) -> Naming<'a> {
    let blocks = &checker.folder.blocks;
    let mut tests = Vec::new();
    for (Located { value: path, .. }, test) in written.clauses(subject.root(), blocks, checker.sink)
    {
        let Some(field) = blocks.field_at(subject.root(), path.as_str()) else {
            let message =
                format!("`suffix_when` names `{path}`, but `{}` has no such field", subject.name);
            let nearest = blocks.nearest_field(&[subject.root()], &path);
            checker
                .sink
                .push(Diagnostic::error(Code::UNKNOWN_FIELD, message).at(span).maybe_help(nearest));
            continue;
        };
        match fit::input(field).and_then(|()| check_test(test, field, blocks)) {
            Ok(()) => tests
                .push((checker.text(path.as_str()), lower_test(checker.arena, test, &field.shape))),
            Err(misfit) => {
                let message = format!(
                    "`suffix_when` does not fit `{path}` ({}): {}",
                    field.shape, misfit.cause
                );
                checker.sink.push(Diagnostic::error(Code::RuleMisfit, message).at(span));
            }
        }
    }
    Naming::SuffixWhen(checker.set(tests))
}

fn impact(old: FieldSide<'_>, new: FieldSide<'_>) -> Option<Effect> {
    Some(match (old.row.naming(), new.row.naming()) {
        (was, is) if was == is => return None,
        (None, _) if is_required(old.row) => (Safe, "programs may leave it out"),
        (None, _) => (Disruptive, "stored resources with no name now get a generated one"),
        (_, None) if is_required(new.row) => (Breaking, "programs that leave it out fail"),
        (_, None) => (Disruptive, "stored resources may lose their generated name"),
        _ => (Safe, "new names look different, and stored ones are kept"),
    })
}
