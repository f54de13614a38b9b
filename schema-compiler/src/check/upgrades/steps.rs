//! One step against the types that it meets.

use schema_runtime::internal::{TemplatePart, below, parse_template};
use schema_runtime::table::{DefaultValue, Digest, Guard, Hook, Presence, Step, Type};
use schema_runtime::{Resource, Value};

use super::drift::can_convert;
use super::{Draft, Planned, Written};
use crate::check::coverage::Lookup;
use crate::check::fit::{self, Misfit, misfit, require};
use crate::check::{Checker, Subject};
use crate::diagnostic::{Code, Diagnostic};
use crate::glob::{PathGlob, without_entries};
use crate::model::{Attribute, Blocks, Found, Shape};
use crate::overlay::{Edit, Located, Path, StepRule};
use crate::source::Span;

pub(super) struct Context<'x, 'a> {
    pub(super) subject: &'x Subject<'x, 'a>,
    pub(super) table: &'x Resource<'a>,
    pub(super) upgrade: &'x Written<'x, 'a>,
    /// The steps that run after this one, in later upgrades too.
    pub(super) later: &'x [&'x StepRule<'a>],
}

impl Context<'_, '_> {
    /// Where the value at `path` ends up. `None` if a later step drops it, or may do anything.
    fn destination(&self, path: &str) -> Option<String> {
        self.later.iter().try_fold(without_entries(path), |path, step| match step {
            StepRule::Field { path: own, edit, .. } => match (below(&path, own.value.as_str()), edit) {
                (Some(_), Edit::Drop) => None,
                (Some(rest), Edit::Rename(to)) => Some(format!("{}{rest}", to.value)),
                _ => Some(path),
            },
            StepRule::Rust(_) => Some(path),
        })
    }

    /// The current release's field that the value at `path` becomes.
    fn goal<'b>(&self, path: &str, blocks: &'b Blocks) -> Option<&'b Attribute> {
        blocks.field_at(self.subject.root(), &self.destination(path)?)
    }
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn step(&mut self, context: &Context<'_, 'a>, rule: &StepRule<'a>, draft: &Draft) -> Vec<Planned<'a>> {
        let (key, path, edit) = match rule {
            StepRule::Field { key, path, edit } => (*key, path, edit),
            StepRule::Rust(hook) => {
                self.require_guard(context, "`rust`", &hook.span);
                return vec![Planned {
                    step: Step::Rust(Hook::unlinked(hook.value)),
                    span: hook.span.clone(),
                    outcome: None,
                }];
            }
        };
        let targets = self.targets(context, key, path, edit, draft);
        let planned =
            targets.iter().filter_map(|target| self.plan(context, path, edit, self.arena.alloc_str(target), draft));
        let planned: Vec<_> = planned.collect();
        // A field that a later upgrade renames still exists in the releases between the two.
        let still_exists = targets.iter().find(|target| {
            self.drafts.may_hold(context.subject.root(), target) || context.goal(target, &self.drafts).is_some()
        });
        match (edit, still_exists) {
            (Edit::Drop | Edit::Rename(_), Some(target)) => {
                self.require_guard(context, &format!("`{key}` of `{target}`, which still exists,"), &path.span);
            }
            (
                Edit::EmptyToNull
                | Edit::MapValues(_)
                | Edit::RegexReplace(..)
                | Edit::Template(_)
                | Edit::Hashed { .. },
                _,
            ) => {
                self.require_guard(context, &format!("`{key}`"), &path.span);
            }
            _ => {}
        }
        planned
    }

    fn require_guard(&mut self, context: &Context<'_, 'a>, step: &str, span: &Span) {
        if let Some(Located { value: Guard::Missing(path), span }) = &context.upgrade.rule.guard
            && context.table.field(path).is_some_and(|field| {
                field.presence() == Presence::Optional && field.default_value().is_none() && !field.is_write_only()
            })
        {
            let message =
                format!("current state that leaves `{path}` unset meets this guard, and {step} would change it");
            let help = "state the field's default in `defaults`, or test something that only old state has";
            self.warn(context.subject, Diagnostic::warning(Code::LooseGuard, message).at(span).help(help));
        }
        if context.upgrade.rule.guard.is_none() {
            let help =
                "give the upgrade a `when` that only old state meets, such as `when = { missing = \"new_field\" }`";
            self.sink.push_once(
                Diagnostic::error(Code::UnguardedStep, format!("{step} would also change current state"))
                    .at(span)
                    .help(help),
            );
        }
    }

    /// Warns of an old field's name, unless some release has it.
    pub(super) fn note_unchecked(&mut self, subject: &Subject<'_, 'a>, path: &str, span: &Span) {
        let previous = subject.sections.iter().flat_map(|section| &section.previous_types).map(|name| name.value);
        let names: Vec<_> =
            previous.chain(subject.schema.aliases.iter().map(String::as_str)).chain([subject.name]).collect();
        let releases = self.folder.releases.values();
        let mut schemas = releases.flat_map(|release| names.iter().filter_map(|name| release.resources.get(*name)));
        if !schemas.any(|schema| self.drafts.field_at(schema.block, path).is_some()) {
            let message = format!(
                "no release under `upstream/` gives `{}` a field `{path}`, so it cannot be checked",
                subject.name
            );
            let help = "import the release that had it, and name that in `from`";
            self.warn(subject, Diagnostic::warning(Code::UncheckedName, message).at(span).help(help));
        }
    }

    /// The table paths of the fields that a step edits.
    fn targets(
        &mut self,
        context: &Context<'_, 'a>,
        key: &'static str,
        path: &Path,
        edit: &Edit<'a>,
        draft: &Draft,
    ) -> Vec<String> {
        let (text, blocks, upgrade) = (path.value.as_str(), &self.drafts, context.upgrade);
        let creates = matches!(edit, Edit::Fill(_) | Edit::Template(_));
        let is_old = blocks.field_at(draft.root, text).is_some();
        let is_now = blocks.field_at(context.subject.root(), text).is_some();
        let is_checkable = upgrade.from.is_some() && !draft.is_opaque && !creates;
        if path.value.is_exact() && !is_old && !is_now && !is_checkable {
            let (goal, spelled) = (context.goal(text, blocks), blocks.spell(draft.root, text));
            if matches!(edit, Edit::Drop | Edit::Rename(_)) {
                self.note_unchecked(context.subject, text, &path.span);
                return vec![spelled];
            } else if goal.is_some_and(|goal| fits(edit, goal, Some(goal), blocks).is_ok()) {
                return vec![spelled];
            }
        }
        let in_current = !is_old && (creates || is_now && !is_checkable);
        let (root, release) = if in_current { (context.subject.root(), None) } else { (draft.root, upgrade.from) };
        let lookup = Lookup { key, section: upgrade.section, root, release };
        let fits = |found: &Found<'_>| fits(edit, found.field, context.goal(&found.path, blocks), blocks);
        self.coverage.find(blocks, path, lookup, self.sink, fits).into_iter().map(|found| found.path).collect()
    }

    fn plan(
        &mut self,
        context: &Context<'_, 'a>,
        path: &Path,
        edit: &Edit<'a>,
        target: &'a str,
        draft: &Draft,
    ) -> Option<Planned<'a>> {
        let mut outcome = context.goal(target, &self.drafts).map(|goal| goal.shape.clone());
        let step = match *edit {
            Edit::Rename(ref to) => Step::Rename(target, self.rename_target(context, target, to, draft)?),
            Edit::Drop => Step::Drop(target),
            Edit::Fill(ref value) => Step::Fill(target, self.fill_value(context, target, value, &path.span)),
            Edit::EmptyToNull => Step::EmptyToNull(target),
            Edit::Convert => Step::Convert(
                target,
                Checker::table_type(self.arena, outcome.as_ref()?, &mut |_| Type::Map(&Type::Any)),
            ),
            Edit::MapValues(pairs) => {
                let old = self.drafts.field_at(draft.root, target);
                outcome = outcome.filter(|_| old.is_some_and(|old| all_fit(pairs, &old.shape, &self.drafts).is_err()));
                Step::MapValues(target, pairs)
            }
            Edit::RecaseLike(like) => Step::RecaseLike(target, like),
            Edit::RecaseValues(values) => Step::RecaseValues(target, values),
            Edit::RegexReplace(pattern, with) => Step::RegexReplace(target, pattern, with),
            Edit::Template(template) => {
                self.check_parts(context, template, draft, &path.span);
                outcome = Some(Shape::String);
                Step::Template(target, self.with_table_paths(template, draft))
            }
            Edit::Hashed { digest, trim } => hashed(target, digest, trim),
        };
        Some(Planned { step, span: path.span.clone(), outcome })
    }

    fn rename_target(&mut self, context: &Context<'_, 'a>, from: &str, to: &Path, draft: &Draft) -> Option<&'a str> {
        let text = to.value.as_str();
        if text == without_entries(from) {
            self.sink.push(Diagnostic::error(Code::DeadRule, format!("`{from}` is renamed to itself")).at(&to.span));
            return None;
        }
        if context.destination(text).is_none_or(|end| end != text) {
            return Some(self.arena.alloc_str(&self.drafts.spell(draft.root, text)));
        }
        let lookup =
            Lookup { key: "to", section: context.upgrade.section, root: context.subject.root(), release: None };
        let found = self.coverage.find(&self.drafts, to, lookup, self.sink, |_| Ok(()));
        Some(self.arena.alloc_str(&found.first()?.path))
    }

    fn fill_value(&mut self, context: &Context<'_, 'a>, target: &str, value: &Value, span: &Span) -> &'a str {
        let json = &*self.arena.alloc_str(&value.to_json());
        let field = context.destination(target).and_then(|path| context.table.field(&path));
        if context.upgrade.rule.guard.is_none()
            && field.is_some_and(|field| field.default_value() != Some(DefaultValue::Json(json)))
        {
            let message = format!(
                "this `fill` also sets `{target}` in current state that leaves it unset, and the value is not its default"
            );
            let help = "give the upgrade a `when`, or state the value in `defaults`";
            self.warn(context.subject, Diagnostic::warning(Code::UnguardedFill, message).at(span).help(help));
        }
        json
    }

    /// The template, with each part spelled as tables spell paths.
    fn with_table_paths(&self, template: &str, draft: &Draft) -> &'a str {
        let spell = |part| match part {
            TemplatePart::Text(text) => text.replace('{', "{{").replace('}', "}}"),
            TemplatePart::Field(path) => format!("{{{}}}", self.drafts.spell(draft.root, path)),
        };
        self.arena.alloc_str(&parse_template(template).unwrap_or_default().into_iter().map(spell).collect::<String>())
    }

    fn check_parts(&mut self, context: &Context<'_, 'a>, template: &str, draft: &Draft, span: &Span) {
        for part in parse_template(template).unwrap_or_default() {
            let TemplatePart::Field(name) = part else { continue };
            let diagnostic = match self.drafts.field_at(draft.root, name).map(|field| &field.shape) {
                Some(shape)
                    if shape.can_be(&|shape| shape.is_number() || matches!(shape, Shape::String | Shape::Bool)) =>
                {
                    continue;
                }
                None if draft.is_opaque => continue,
                Some(shape) => Diagnostic::error(
                    Code::RuleMisfit,
                    format!("the template's part `{name}` is a {shape}, which is no text"),
                ),
                None => {
                    let message = format!(
                        "the template names `{name}`, but `{}` has no such field at this step",
                        context.subject.name
                    );
                    let nearest =
                        PathGlob::parse(name).ok().and_then(|glob| self.drafts.nearest_field(&[draft.root], &glob));
                    Diagnostic::error(Code::UNKNOWN_FIELD, message).maybe_help(nearest)
                }
            };
            self.sink.push(diagnostic.at(span));
        }
    }
}

fn hashed(path: &str, digest: Digest, trim: bool) -> Step<'_> {
    if trim { Step::HashedTrimmed(path, digest) } else { Step::Hashed(path, digest) }
}

/// Whether `edit` fits a `field` that ends up as `goal`.
fn fits(edit: &Edit<'_>, field: &Attribute, goal: Option<&Attribute>, blocks: &Blocks) -> Result<(), Misfit> {
    let is_text = |shape: &Shape| shape.can_be(&|shape| *shape == Shape::String);
    match edit {
        Edit::Rename(_) | Edit::Drop => Ok(()),
        Edit::Fill(value) => fit::literal(value, goal.unwrap_or(field), blocks),
        Edit::EmptyToNull => {
            require(fit::can_be_empty(&field.shape), "only a string, a collection or a block can be empty")
        }
        Edit::Convert => match goal {
            None => require(false, "the current release has no such field to convert it to"),
            Some(goal) if can_convert(&field.shape, &goal.shape) => Ok(()),
            Some(goal) => Err(Misfit {
                help: Some("use `map_values`, or a `rust` step".into()),
                ..misfit(format!("no conversion leads to {}", goal.shape))
            }),
        },
        Edit::MapValues(pairs) => {
            require(field.shape.blocks().is_empty(), "a block has no values to swap")?;
            all_fit(pairs, &field.shape, blocks)
                .or_else(|misfit| goal.map_or(Err(misfit), |goal| all_fit(pairs, &goal.shape, blocks)))
        }
        Edit::RecaseLike(_) | Edit::RecaseValues(_) | Edit::RegexReplace(..) => {
            require(field.shape.holds_text(), "it holds no text")
        }
        Edit::Template(_) => require(is_text(&goal.unwrap_or(field).shape), "a template gives a string"),
        Edit::Hashed { .. } => require(is_text(&field.shape), "a digest is a string"),
    }
}

/// Whether each new value can be an innermost element of `shape`.
fn all_fit(pairs: &[(&str, &str)], shape: &Shape, blocks: &Blocks) -> Result<(), Misfit> {
    match shape {
        Shape::List(inner) | Shape::Set(inner) | Shape::Map(inner) => all_fit(pairs, inner, blocks),
        _ => pairs
            .iter()
            .try_for_each(|(_, json)| fit::typed(&Value::from_json(json).unwrap_or_default(), shape, blocks)),
    }
}
