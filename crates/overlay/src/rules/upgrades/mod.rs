//! `upgrades`: each one's steps run on the types of an old release, and the result is held against
//! the current one.

mod damage;
mod draft;
mod drift;
mod guard;
mod impact;
mod probed_id;
mod steps;

use draft::Draft;
use foldhash::HashMap;
use schema_runtime::table::Upgrade;
use steps::Context;
pub(super) use steps::suits;

use super::{Outcome, Rule, Section, Subject, Vocabulary};
use crate::check::Checker;
use crate::check::rank::Heading;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::folder::unknown_release;
use crate::glob::PathGlob;
use crate::model::{ResourceSchema, Version};
use crate::resolved::{Fact, ResolvedStep, ResolvedUpgrade, Stated, spell_upgrade};
use crate::source::{Located, Span};
use crate::spelling;
use crate::syntax::node::Node;
use crate::syntax::reader::Reader;
use crate::syntax::tokens::Names;

pub(super) const RULE: Rule = Rule {
    keys: || vec![KEY],
    names: |_| Names::InUpgrades,
    vocabulary,
    read,
    resolve,
    compare: impact::compare,
};
const KEY: &str = "upgrades";
const KEYS: &[&str] = &["from", "steps", "when"];

pub(super) type UpgradeRules<'a> = Vec<UpgradeRule<'a>>;

pub(super) struct UpgradeRule<'a> {
    span: Span,
    from: Option<Located<&'a str>>,
    guard: Option<Located<guard::When<'a>>>,
    steps: Vec<steps::StepRule<'a>>,
}

/// An upgrade, with the release and the types that it starts from.
struct Placed<'p, 'a> {
    heading: &'p Heading,
    rule: &'p UpgradeRule<'a>,
    from: Option<&'a Version>,
    old: &'a ResourceSchema,
}

/// An upgrade that applies, with what each step does to the types of old state.
struct Applied<'a> {
    upgrade: ResolvedUpgrade<'a>,
    type_changes: Vec<draft::TypeChange<'a>>,
}

fn vocabulary() -> Vec<Vocabulary> {
    vec![
        Vocabulary::Keys("upgrade", KEYS.to_vec()),
        Vocabulary::Forms("guard", guard::FORMS),
        Vocabulary::Forms("step", steps::FORMS),
        Vocabulary::Words(
            "step/anyOf/4/properties/digest",
            steps::DIGESTS.iter().map(|(word, _)| *word).collect(),
        ),
    ]
}

fn read<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>, section: &mut Section<'a>) {
    section.written.upgrades.extend(reader.each(node, KEY, read_upgrade).into_iter().flatten());
}

/// Reads an upgrade, unless a part is wrong: the other steps would be held against the wrong types.
fn read_upgrade<'a>(
    reader: &mut Reader<'_, 'a>,
    node: &Node<'_>,
) -> Result<Option<UpgradeRule<'a>>, Diagnostic> {
    node.entries()?;
    let errors = reader.sink.error_count();
    if node.only(KEYS, reader.sink) && node.require("steps")?.items()?.is_empty() {
        return Err(node.require("steps")?.invalid("an upgrade needs a step"));
    }
    let from = reader.optional(node, "from", |reader, node| Ok(node.locate(reader.text(node)?)));
    let guard = reader.optional(node, "when", guard::read).flatten();
    let is_sound = reader.sink.error_count() == errors;
    let steps = reader.each(node, "steps", steps::read).into_iter().flatten().collect();
    Ok(is_sound.then(|| UpgradeRule { span: node.span(), from, guard, steps }))
}

/// The one key of `node` that names a guard or step.
fn form<'a, 't>(
    reader: &mut Reader<'_, 'a>,
    node: &Node<'t>,
    what: &str,
    forms: &[&'static [&'static str]],
) -> Result<Option<(&'static str, Node<'t>)>, Diagnostic> {
    node.entries()?;
    let given: Vec<_> = forms.iter().filter_map(|keys| Some((*keys, node.get(keys[0])?))).collect();
    match given.as_slice() {
        [(keys, own)] => Ok(node.only(keys, reader.sink).then(|| (keys[0], own.clone()))),
        [] if !node.only(&forms.concat(), reader.sink) => Ok(None),
        _ => Err(node.invalid(format!(
            "a {what} has exactly one of the keys {}",
            listed(forms.iter().map(|keys| keys[0]))
        ))),
    }
}

/// Warns of an old field's name, unless some release has it.
fn note_unchecked(
    checker: &mut Checker<'_, '_>,
    subject: &Subject<'_, '_>,
    path: &str,
    span: &Span,
) {
    let names = subject.type_names();
    let releases = checker.folder.releases.values();
    let mut schemas =
        releases.flat_map(|release| names.iter().filter_map(|name| release.resources.get(*name)));
    if checker.folder.unreadable.is_empty()
        && !schemas.any(|schema| checker.drafts.field_at(schema.block, path).is_some())
    {
        let name = subject.name;
        let message = format!(
            "no release under `upstream/` gives `{name}` a field `{path}`, so it cannot be checked"
        );
        let help = "import the release that had it, and name that in `from`";
        subject.warn(
            checker.sink,
            Diagnostic::warning(Code::UncheckedName, message).at(span).help(help),
        );
    }
}

fn resolve<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    outcome: &mut Outcome<'a>,
) {
    let resource = &mut outcome.resource;
    let placed = oldest_first(checker, subject);
    let all_steps: Vec<_> = placed.iter().flat_map(|upgrade| &upgrade.rule.steps).collect();
    let mut applied = Vec::new();
    let mut later = all_steps.as_slice();
    for same_release in placed.chunk_by(|a, b| a.from == b.from) {
        let mut drafts = HashMap::default();
        for upgrade in same_release {
            let draft = drafts
                .entry(upgrade.old.block)
                .or_insert(Draft::new(upgrade.old.block, subject.root()));
            applied.extend(apply(
                checker,
                Context { subject, table: &resource.table, upgrade, later },
                draft,
            ));
            later = &later[upgrade.rule.steps.len()..];
        }
    }
    resource.unhandled = drift::check(checker, subject, resource, &applied);

    let mut lowered = Vec::new();
    let written = applied.into_iter().map(|each| each.upgrade);
    // It comes first, so that the written steps find the ID in one spelling.
    for upgrade in probed_id::upgrade(checker.arena, subject).into_iter().chain(written) {
        let steps = checker.arena.alloc_slice_fill_iter(upgrade.steps.iter().map(|each| each.step));
        lowered.push(Upgrade::new(upgrade.guard, steps));
        let guard = upgrade.spelled_guard;
        let words = upgrade.steps.iter().map(ResolvedStep::words);
        let words = &*checker.arena.alloc_slice_fill_iter(words);
        let value =
            spelling::later(checker.arena, move |speller, _| spell_upgrade(speller, guard, words));
        resource.facts.push(Fact::new(KEY, Stated { value, origin: Some(upgrade.origin.clone()) }));
        resource.upgrades.push(upgrade);
    }
    resource.table = resource.table.upgrades(checker.arena.alloc_slice_copy(&lowered));
    resource.losses = damage::check(checker, subject, &resource.table);
}

/// Runs one upgrade on `draft`. At first, the steps that are `later` in `context` start with its
/// own.
fn apply<'a>(
    checker: &mut Checker<'_, 'a>,
    mut context: Context<'_, 'a>,
    draft: &mut Draft,
) -> Option<Applied<'a>> {
    let Placed { heading, rule, from, .. } = *context.upgrade;
    let guard = guard::check(checker, context.subject, context.upgrade, draft);
    let mut steps = Vec::new();
    let mut type_changes = Vec::new();
    for step in &rule.steps {
        context.later = &context.later[1..];
        for (resolved, change) in steps::check(checker, &context, step, draft) {
            draft.apply(&change, &mut checker.drafts);
            steps.push(resolved);
            type_changes.push(change);
        }
    }
    let (guard, spelled_guard) = guard.filter(|_| !steps.is_empty())?;
    let upgrade = ResolvedUpgrade {
        origin: heading.origin(&rule.span, None),
        from,
        guard,
        spelled_guard,
        steps,
    };
    Some(Applied { upgrade, type_changes })
}

/// By release, then wider sections first, then as written. Those with no `from` come last.
fn oldest_first<'p, 'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'p, 'a>,
) -> Vec<Placed<'p, 'a>> {
    let mut placed = Vec::new();
    for Section { heading, written, .. } in &subject.sections {
        for rule in &written.upgrades {
            let Some((from, old)) = start_of(checker, subject, rule) else { continue };
            placed.push(Placed { heading, rule, from, old });
        }
    }
    let order = |each: &Placed<'p, 'a>| (each.from.is_none(), each.from, each.heading.rank);
    placed.sort_by_key(order);
    for [first, second] in placed.array_windows() {
        if order(first) == order(second) && !std::ptr::eq(first.heading, second.heading) {
            let message =
                format!("nothing says in which order these upgrades of `{}` run", subject.name);
            let error = Diagnostic::error(Code::AmbiguousRule, message).at(&second.rule.span);
            let help = "upgrades from one release belong in one file, under one name";
            checker.sink.push_once(error.also(&first.rule.span, "the other upgrade").help(help));
        }
    }
    placed
}

fn start_of<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    rule: &UpgradeRule<'a>,
) -> Option<(Option<&'a Version>, &'a ResourceSchema)> {
    let Some(from) = &rule.from else { return Some((None, subject.schema)) };
    let releases = &checker.folder.releases;
    let current = &checker.folder.header.release.value;
    let Some((version, release)) =
        releases.iter().find(|(version, _)| version.as_str() == from.value)
    else {
        if !checker.folder.unreadable.iter().any(|version| version.as_str() == from.value) {
            checker.sink.push(unknown_release(from.value, releases.keys()).at(&from.span));
        }
        return None;
    };
    if version > current {
        let message =
            format!("`from` names {version}, which is newer than the current release, {current}");
        checker.sink.push(Diagnostic::error(Code::UnknownRelease, message).at(&from.span));
        return None;
    }
    // The release may have had both this type and a previous one. The upgrade is of the one whose
    // fields it names.
    let names = subject.type_names();
    let blocks = &checker.folder.blocks;
    let strangers = |old: &&ResourceSchema| {
        rule.stored_paths()
            .iter()
            .filter(|path| !blocks.has_match(&[old.block], path, |_| true))
            .count()
    };
    let old = names.iter().filter_map(|name| release.resources.get(*name)).min_by_key(strangers);
    checker.coverage.whole(&from.span, &[], old.is_some(), || {
        format!("release {version} has no `{}`, so it stored none", subject.name)
    });
    Some((Some(version), old?))
}

impl UpgradeRule<'_> {
    /// The paths at which it expects old state to hold something.
    fn stored_paths(&self) -> Vec<PathGlob> {
        let of_guard = self.guard.as_ref().and_then(|guard| guard.value.stored_path());
        let all =
            of_guard.into_iter().chain(self.steps.iter().flat_map(steps::StepRule::stored_paths));
        all.filter_map(|text| PathGlob::parse(text).ok()).collect()
    }
}
