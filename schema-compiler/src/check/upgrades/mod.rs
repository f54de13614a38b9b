//! Runs each upgrade's steps on the types of an old release, and holds the result against the current one.

mod draft;
mod drift;
mod guard;
mod steps;

use draft::Draft;
pub(crate) use drift::{Drift, Unhandled};
use schema_runtime::Resource;
use schema_runtime::internal::suggestion;
use schema_runtime::table::{Guard, Step, Upgrade};
use steps::Context;

use super::{Checker, Subject};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{ResourceSchema, Shape, Version};
use crate::overlay::{Section, UpgradeRule};
use crate::project::unknown_release;
use crate::source::Span;

/// A step on one field.
struct Planned<'a> {
    step: Step<'a>,
    span: Span,
    /// The field's type once the step has run, where the step sets it.
    outcome: Option<Shape>,
}

struct Checked<'a> {
    from: Option<&'a Version>,
    guard: Guard<'a>,
    steps: Vec<Planned<'a>>,
}

/// An upgrade, with the release and the types that it starts from.
struct Written<'w, 'a> {
    section: &'w Section<'a>,
    rule: &'w UpgradeRule<'a>,
    from: Option<&'a Version>,
    old: &'a ResourceSchema,
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn upgrades(&mut self, subject: &Subject<'_, 'a>, table: &Resource<'a>) -> &'a [Upgrade<'a>] {
        let written = self.oldest_first(subject, table);
        let (mut checked, mut position) = (Vec::new(), 0);
        let all_steps: Vec<_> = written.iter().flat_map(|upgrade| &upgrade.rule.steps).collect();
        for same_release in written.chunk_by(|a, b| a.from == b.from) {
            let mut drafts = foldhash::HashMap::default();
            for upgrade in same_release {
                let start = upgrade.old.block;
                let draft = drafts.entry(start).or_insert_with(|| Draft::new(start, subject.root()));
                let guard = self.guard(subject, upgrade, draft);
                let mut steps = Vec::new();
                for rule in &upgrade.rule.steps {
                    position += 1;
                    let context = Context { subject, table, upgrade, later: &all_steps[position..] };
                    for planned in self.step(&context, rule, draft) {
                        draft.apply(&planned, &mut self.drafts);
                        steps.push(planned);
                    }
                }
                checked.extend(guard.filter(|_| !steps.is_empty()).map(|guard| Checked {
                    from: upgrade.from,
                    guard,
                    steps,
                }));
            }
        }
        self.check_drift(subject, table, &checked);
        let arena = self.arena;
        let finished = |each: &Checked<'a>| {
            Upgrade::new(each.guard, arena.alloc_slice_fill_iter(each.steps.iter().map(|planned| planned.step)))
        };
        arena.alloc_slice_fill_iter(checked.iter().map(finished))
    }

    /// By release, then wider sections first, then as written. Those with no `from` come last.
    fn oldest_first<'w>(&mut self, subject: &Subject<'w, 'a>, table: &Resource<'a>) -> Vec<Written<'w, 'a>> {
        let mut written = Vec::new();
        for section in &subject.sections {
            for rule in &section.upgrades {
                written.extend(self.start_of(subject, table, rule).map(|(from, old)| Written {
                    section,
                    rule,
                    from,
                    old,
                }));
            }
        }
        let order = |each: &Written<'w, 'a>| (each.from.is_none(), each.from, each.section.name.value.narrowness());
        written.sort_by_key(order);
        for [a, b] in
            written.array_windows().filter(|[a, b]| order(a) == order(b) && !std::ptr::eq(a.section, b.section))
        {
            let message = format!("nothing says in which order these upgrades of `{}` run", subject.name);
            let diagnostic = Diagnostic::error(Code::AmbiguousRule, message)
                .at(&b.rule.span)
                .also(&a.rule.span, "the other upgrade");
            self.sink.push_once(diagnostic.help("upgrades from one release belong in one file, under one name"));
        }
        written
    }

    fn start_of(
        &mut self,
        subject: &Subject<'_, 'a>,
        table: &Resource<'a>,
        rule: &UpgradeRule<'a>,
    ) -> Option<(Option<&'a Version>, &'a ResourceSchema)> {
        let Some(from) = &rule.from else { return Some((None, subject.schema)) };
        let (releases, current) = (&self.folder.releases, &self.folder.header.release.value);
        let Some((version, release)) = releases.iter().find(|(version, _)| version.as_str() == from.value) else {
            self.sink.push(unknown_release(from.value, releases.keys()).at(&from.span));
            return None;
        };
        if version > current {
            let message = format!("`from` names {version}, which is newer than the current release, {current}");
            self.sink.push(Diagnostic::error(Code::UnknownRelease, message).at(&from.span));
            return None;
        }
        // The release may have had both this type and a previous one. The upgrade is of the one whose fields it names.
        let names = [&subject.name].into_iter().chain(table.previous_type_names());
        let blocks = &self.folder.blocks;
        let strangers = |old: &&ResourceSchema| {
            rule.stored_paths().filter(|path| !blocks.has_match(&[old.block], path, |_| true)).count()
        };
        let old = names.filter_map(|name| release.resources.get(*name)).min_by_key(strangers);
        self.coverage.whole(&from.span, &[], old.is_some(), || {
            format!("release {version} has no `{}`, so it stored none", subject.name)
        });
        Some((Some(version), old?))
    }

    pub(super) fn previous_types(&mut self, subject: &Subject<'_, 'a>) -> &'a [&'a str] {
        let names: Vec<_> = subject.sections.iter().flat_map(|section| &section.previous_types).collect();
        for name in &names {
            let (holder, span) = self.successors.entry(name.value).or_insert((subject.name, name.span.clone())).clone();
            let releases = self.folder.releases.values();
            if name.value == subject.name {
                self.sink.push(
                    Diagnostic::error(Code::InvalidValue, format!("`{}` cannot be its own previous type", name.value))
                        .at(&name.span),
                );
            } else if holder != subject.name {
                let message =
                    format!("both `{holder}` and `{}` read stored resources of `{}`", subject.name, name.value);
                self.sink.push_once(
                    Diagnostic::error(Code::AmbiguousRule, message).at(&name.span).also(&span, "the other rule"),
                );
            } else if !releases.clone().any(|release| release.resources.contains_key(name.value)) {
                let message =
                    format!("no release under `upstream/` has the type `{}`, so it cannot be checked", name.value);
                let others = releases
                    .flat_map(|release| release.resources.keys())
                    .map(String::as_str)
                    .filter(|other| *other != subject.name);
                self.warn(
                    subject,
                    Diagnostic::warning(Code::UncheckedName, message)
                        .at(&name.span)
                        .maybe_help(suggestion(name.value, others)),
                );
            }
        }
        self.set(names.iter().map(|name| name.value).chain(subject.schema.aliases.iter().map(String::as_str)))
    }
}
