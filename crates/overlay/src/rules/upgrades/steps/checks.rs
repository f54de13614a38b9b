//! A step against the types that it meets: which fields it stands for, and whether it needs a
//! guard.

use schema_runtime::Value;
use schema_runtime::table::{DefaultValue, Presence};
use schema_runtime::upgrade::{TemplatePart, parse_template};

use super::{Context, Edit, Role, fits, template_fields};
use crate::check::Checker;
use crate::check::coverage::Lookup;
use crate::diagnostic::{Code, Diagnostic};
use crate::glob::{PathGlob, without_entries};
use crate::model::{Found, Shape};
use crate::rules::upgrades::draft::Draft;
use crate::rules::upgrades::guard::When;
use crate::rules::upgrades::note_unchecked;
use crate::source::{Located, Span};
use crate::syntax::reader::Path;

pub(super) fn require_guard<'a>(
    checker: &mut Checker<'_, 'a>,
    context: &Context<'_, 'a>,
    step: &str,
    span: &Span,
) {
    if let Some(Located { value: When::Missing(path), span }) = &context.upgrade.rule.guard
        && context.table.field(path).is_some_and(|field| {
            field.presence() == Presence::Optional
                && field.default_value().is_none()
                && !field.is_write_only()
        })
    {
        let message = format!(
            "current state that leaves `{path}` unset meets this guard, and {step} would change it"
        );
        let help =
            "state the field's default in `defaults`, or test something that only old state has";
        context
            .subject
            .warn(checker.sink, Diagnostic::warning(Code::LooseGuard, message).at(span).help(help));
    }
    if context.upgrade.rule.guard.is_none() {
        let help = "give the upgrade a `when` that only old state meets, such as `when = { missing = \"new_field\" }`";
        checker.sink.push_once(
            Diagnostic::error(
                Code::UnguardedStep,
                format!("{step} would also change current state"),
            )
            .at(span)
            .help(help),
        );
    }
}

/// The table paths of the fields that a step edits.
pub(super) fn targets<'a>(
    checker: &mut Checker<'_, 'a>,
    context: &Context<'_, 'a>,
    key: &'static str,
    path: &Path,
    edit: &Edit<'a>,
    draft: &Draft,
) -> Vec<String> {
    let text = path.value.as_str();
    let blocks = &checker.drafts;
    let upgrade = context.upgrade;
    let creates = edit.role() == Role::Creates;
    let is_old = blocks.field_at(draft.root, text).is_some();
    let is_now = blocks.field_at(context.subject.root(), text).is_some();
    let is_checkable = upgrade.from.is_some() && !draft.is_opaque && !creates;
    if path.value.is_exact() && !is_old && !is_now && !is_checkable {
        let goal = context.goal(text, blocks);
        let spelled = blocks.spell(draft.root, text);
        if edit.role() == Role::Removes {
            note_unchecked(checker, context.subject, text, &path.span);
            return vec![spelled];
        } else if goal.is_some_and(|goal| fits(edit, goal, Some(goal), blocks).is_ok()) {
            return vec![spelled];
        }
    }
    let in_current = !is_old && (creates || is_now && !is_checkable);
    let (root, release) =
        if in_current { (context.subject.root(), None) } else { (draft.root, upgrade.from) };
    let lookup = Lookup { key, heading: upgrade.heading, root, release };
    let fits =
        |found: &Found<'_>| fits(edit, found.field, context.goal(&found.path, blocks), blocks);
    checker
        .coverage
        .find(blocks, path, lookup, checker.sink, fits)
        .into_iter()
        .map(|found| found.path)
        .collect()
}

pub(super) fn rename_target<'a>(
    checker: &mut Checker<'_, 'a>,
    context: &Context<'_, 'a>,
    from: &str,
    to: &Path,
    draft: &Draft,
) -> Option<&'a str> {
    let text = to.value.as_str();
    if text == without_entries(from) {
        checker.sink.push(
            Diagnostic::error(Code::DeadRule, format!("`{from}` is renamed to itself"))
                .at(&to.span),
        );
        return None;
    }
    if context.destination(text).is_none_or(|end| end != text) {
        return Some(checker.arena.alloc_str(&checker.drafts.spell(draft.root, text)));
    }
    let lookup = Lookup::new("to", context.upgrade.heading, context.subject.root());
    let found = checker.coverage.find(&checker.drafts, to, lookup, checker.sink, |_| Ok(()));
    Some(checker.arena.alloc_str(&found.first()?.path))
}

pub(super) fn fill_value<'a>(
    checker: &mut Checker<'_, 'a>,
    context: &Context<'_, 'a>,
    target: &str,
    value: &Value,
    span: &Span,
) -> &'a str {
    let json = &*checker.arena.alloc_str(&value.to_json());
    let field = context.destination(target).and_then(|path| context.table.field(&path));
    if context.upgrade.rule.guard.is_none()
        && field.is_some_and(|field| field.default_value() != Some(DefaultValue::Json(json)))
    {
        let message = format!(
            "this `fill` also sets `{target}` in current state that leaves it unset, and the value is not its default"
        );
        let help = "give the upgrade a `when`, or state the value in `defaults`";
        context.subject.warn(
            checker.sink,
            Diagnostic::warning(Code::UnguardedFill, message).at(span).help(help),
        );
    }
    json
}

/// The template, with each part spelled as tables spell paths.
pub(super) fn with_table_paths<'a>(
    checker: &Checker<'_, 'a>,
    template: &str,
    draft: &Draft,
) -> &'a str {
    let spell = |part| match part {
        TemplatePart::Text(text) => text.replace('{', "{{").replace('}', "}}"),
        TemplatePart::Field(path) => format!("{{{}}}", checker.drafts.spell(draft.root, path)),
    };
    checker.arena.alloc_str(
        &parse_template(template).unwrap_or_default().into_iter().map(spell).collect::<String>(),
    )
}

pub(super) fn check_parts<'a>(
    checker: &mut Checker<'_, 'a>,
    context: &Context<'_, 'a>,
    template: &str,
    draft: &Draft,
    span: &Span,
) {
    for name in template_fields(template) {
        let diagnostic = match checker.drafts.field_at(draft.root, name).map(|field| &field.shape) {
            Some(shape)
                if shape.can_be(&|shape| {
                    shape.is_number() || matches!(shape, Shape::String | Shape::Bool)
                }) =>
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
                let nearest = PathGlob::parse(name)
                    .ok()
                    .and_then(|glob| checker.drafts.nearest_field(&[draft.root], &glob));
                Diagnostic::error(Code::UNKNOWN_FIELD, message).maybe_help(nearest)
            }
        };
        checker.sink.push(diagnostic.at(span));
    }
}
