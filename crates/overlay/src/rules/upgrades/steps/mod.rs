//! The steps: how each is written, what it fits, and what it is in a table.

mod checks;

use checks::{check_parts, fill_value, rename_target, require_guard, targets, with_table_paths};
use schema_runtime::path::below;
use schema_runtime::pattern::compile_regex;
use schema_runtime::table::{Digest, Hook, Step, Type};
use schema_runtime::upgrade::{TemplatePart, parse_template};
use schema_runtime::{Resource, Value};

use super::draft::{Draft, TypeChange};
use super::drift::can_convert;
use super::{Placed, form};
use crate::check::Checker;
use crate::check::fit::{self, Misfit, misfit, require};
use crate::check::types::table_type;
use crate::diagnostic::Diagnostic;
use crate::glob::without_entries;
use crate::model::{Attribute, Blocks, Shape};
use crate::resolved::ResolvedStep;
use crate::rules::Subject;
use crate::source::Located;
use crate::spelling::{self, Spelling, fixed, later};
use crate::syntax::node::Node;
use crate::syntax::reader::{Path, Reader, exact_path, path};

/// Each step's keys, its own first.
pub(super) const FORMS: &[&[&str]] = &[
    &["convert"],
    &["drop"],
    &["empty_to_null"],
    &["fill", "value"],
    &["hashed", "digest", "trim"],
    &["map_values", "values"],
    &["recase", "like", "values"],
    &["regex_replace", "pattern", "with"],
    &["rename", "to"],
    &["rust"],
    &["split", "separator"],
    &["template", "value"],
];
pub(super) const DIGESTS: &[(&str, Digest)] = &[("sha1", Digest::Sha1), ("sha256", Digest::Sha256)];

pub(super) enum StepRule<'a> {
    Field { key: &'static str, path: Path, edit: Edit<'a> },
    Rust(Located<&'a str>),
}

/// What a step does to the fields at its path.
pub(super) enum Edit<'a> {
    Rename(Path),
    Drop,
    Fill(Value),
    EmptyToNull,
    Convert,
    MapValues(&'a [(&'a str, &'a str)]),
    RecaseLike(&'a str),
    RecaseValues(&'a [&'a str]),
    RegexReplace(&'a str, &'a str),
    Split(&'a str),
    Template(&'a str),
    Hashed { digest: Digest, trim: bool },
}

pub(super) fn read<'a>(
    reader: &mut Reader<'_, 'a>,
    node: &Node<'_>,
) -> Result<Option<StepRule<'a>>, Diagnostic> {
    let Some((key, own)) = form(reader, node, "step", FORMS)? else { return Ok(None) };
    let edit = match key {
        "rust" => return Ok(Some(StepRule::Rust(own.locate(reader.hook(&own)?)))),
        "convert" => Edit::Convert,
        "drop" => Edit::Drop,
        "empty_to_null" => Edit::EmptyToNull,
        "fill" => Edit::Fill(node.require("value")?.literal()?),
        "hashed" => Edit::Hashed {
            digest: node.require("digest")?.word("digest", DIGESTS)?,
            trim: node.get("trim").map_or(Ok(false), |trim| trim.flag())?,
        },
        "map_values" => Edit::MapValues(reader.json_by_key(&node.require("values")?)?),
        "recase" => match (node.get("like"), node.get("values")) {
            (Some(like), None) => Edit::RecaseLike(reader.text(&like)?),
            (None, Some(values)) => Edit::RecaseValues(reader.texts(&values)?),
            _ => return Err(node.invalid("`recase` takes either `like` or `values`")),
        },
        "regex_replace" => {
            let pattern = reader.regex(&node.require("pattern")?)?;
            let with = node.require("with")?;
            check_groups(pattern, &with)?;
            Edit::RegexReplace(pattern, reader.text(&with)?)
        }
        "rename" => Edit::Rename(exact_path(&own).and_then(|_| exact_path(&node.require("to")?))?),
        "split" => match reader.text(&node.require("separator")?)? {
            "" => return Err(node.require("separator")?.invalid("`separator` cannot be empty")),
            separator => Edit::Split(separator),
        },
        "template" => {
            let value = exact_path(&own).and_then(|_| node.require("value"))?;
            parse_template(value.text()?).map_err(|problem| value.invalid(problem.message))?;
            Edit::Template(reader.text(&value)?)
        }
        other => return Err(own.invalid(format!("`{other}` is no step"))),
    };
    Ok(Some(StepRule::Field { key, path: path(&own)?, edit }))
}

/// A reference to a group that the pattern lacks would silently erase the match.
fn check_groups(pattern: &str, with: &Node<'_>) -> Result<(), Diagnostic> {
    let Ok(regex) = compile_regex(pattern) else { return Ok(()) };
    let mut unknown = None;
    let by_number = std::cell::Cell::new(None);
    regex_automata::util::interpolate::string(
        with.text()?,
        |number, _| {
            by_number.set(
                by_number.take().or((number >= regex.captures_len()).then(|| number.to_string())),
            )
        },
        |name| {
            if !regex.capture_names().any(|group| group == Some(name)) {
                unknown = Some(name.to_owned());
            }
            None
        },
        &mut String::new(),
    );
    match unknown.or(by_number.take()) {
        Some(group) => Err(with
            .invalid(format!("the pattern has no group `{group}`"))
            .help("write `${1}` before a letter or digit, and `$$` for a dollar sign")),
        None => Ok(()),
    }
}

impl StepRule<'_> {
    /// The paths at which it expects old state to hold something.
    pub(super) fn stored_paths(&self) -> Vec<&str> {
        let StepRule::Field { path, edit, .. } = self else { return Vec::new() };
        match edit {
            Edit::Template(template) => template_fields(template),
            _ if edit.role() == Role::Creates => Vec::new(),
            _ => vec![path.value.as_str()],
        }
    }
}

fn template_fields(template: &str) -> Vec<&str> {
    let parts = parse_template(template).unwrap_or_default().into_iter();
    parts
        .filter_map(|part| if let TemplatePart::Field(path) = part { Some(path) } else { None })
        .collect()
}

/// What a step does with the field that it names.
#[derive(PartialEq)]
enum Role {
    Creates,
    Edits,
    Removes,
}

impl Edit<'_> {
    fn role(&self) -> Role {
        match self {
            Edit::Fill(_) | Edit::Template(_) => Role::Creates,
            Edit::Drop | Edit::Rename(_) => Role::Removes,
            Edit::Convert | Edit::EmptyToNull | Edit::MapValues(_) | Edit::Hashed { .. } => {
                Role::Edits
            }
            Edit::RecaseLike(_)
            | Edit::RecaseValues(_)
            | Edit::RegexReplace(..)
            | Edit::Split(_) => Role::Edits,
        }
    }

    /// Whether it would change state that needs no repair, so that its upgrade needs a guard.
    fn changes_current_state(&self, field_still_exists: bool) -> bool {
        match self {
            Edit::Drop | Edit::Rename(_) => field_still_exists,
            Edit::EmptyToNull
            | Edit::MapValues(_)
            | Edit::RegexReplace(..)
            | Edit::Template(_)
            | Edit::Hashed { .. } => true,
            Edit::Convert
            | Edit::Fill(_)
            | Edit::RecaseLike(_)
            | Edit::RecaseValues(_)
            | Edit::Split(_) => false,
        }
    }
}

pub(super) struct Context<'x, 'a> {
    pub(super) subject: &'x Subject<'x, 'a>,
    pub(super) table: &'x Resource<'a>,
    pub(super) upgrade: &'x Placed<'x, 'a>,
    /// The steps that run after this one, in later upgrades too.
    pub(super) later: &'x [&'x StepRule<'a>],
}

impl Context<'_, '_> {
    /// Where the value at `path` ends up. `None` if a later step drops it, or may do anything.
    fn destination(&self, path: &str) -> Option<String> {
        self.later.iter().try_fold(without_entries(path), |path, step| match step {
            StepRule::Field { path: own, edit, .. } => {
                match (below(&path, own.value.as_str()), edit) {
                    (Some(_), Edit::Drop) => None,
                    (Some(rest), Edit::Rename(to)) => Some(format!("{}{rest}", to.value)),
                    _ => Some(path),
                }
            }
            StepRule::Rust(_) => Some(path),
        })
    }

    /// The current release's field that the value at `path` becomes.
    fn goal<'b>(&self, path: &str, blocks: &'b Blocks) -> Option<&'b Attribute> {
        blocks.field_at(self.subject.root(), &self.destination(path)?)
    }
}

/// The step on each field that it stands for.
pub(super) fn check<'a>(
    checker: &mut Checker<'_, 'a>,
    context: &Context<'_, 'a>,
    rule: &StepRule<'a>,
    draft: &Draft,
) -> Vec<(ResolvedStep<'a>, TypeChange<'a>)> {
    let (key, path, edit) = match rule {
        StepRule::Field { key, path, edit } => (*key, path, edit),
        StepRule::Rust(Located { value: subject, span }) => {
            require_guard(checker, context, "`rust`", span);
            let step = Step::Rust(Hook::unlinked(subject));
            let resolved = ResolvedStep {
                key: "rust",
                subject,
                step,
                span: span.clone(),
                details: NO_DETAILS,
            };
            return vec![(resolved, TypeChange::Unknown)];
        }
    };
    let mut steps = Vec::new();
    let mut still_there = None;
    for target in targets(checker, context, key, path, edit, draft) {
        let subject = checker.text(&target);
        if let Some((step, details, change)) = lower(checker, context, path, edit, subject, draft) {
            steps.push((
                ResolvedStep { key, subject, step, span: path.span.clone(), details },
                change,
            ));
        }
        // A field that a later upgrade renames still exists in the releases between the two.
        if checker.drafts.may_hold(context.subject.root(), subject)
            || context.goal(subject, &checker.drafts).is_some()
        {
            still_there.get_or_insert(subject);
        }
    }
    if edit.changes_current_state(still_there.is_some()) {
        let step = match still_there.filter(|_| edit.role() == Role::Removes) {
            Some(target) => format!("`{key}` of `{target}`, which still exists,"),
            None => format!("`{key}`"),
        };
        require_guard(checker, context, &step, &path.span);
    }
    steps
}

const NO_DETAILS: Spelling<'static> = &|_, _| String::new();

fn lower<'a>(
    checker: &mut Checker<'_, 'a>,
    context: &Context<'_, 'a>,
    path: &Path,
    edit: &Edit<'a>,
    target: &'a str,
    draft: &Draft,
) -> Option<(Step<'a>, Spelling<'a>, TypeChange<'a>)> {
    let arena = checker.arena;
    let goal = context.goal(target, &checker.drafts).map(|goal| goal.shape.clone());
    // A word, and then what the step says of the field's value.
    let value = |word: &'static str, spelled: String| {
        let spelled = &*arena.alloc_str(&spelled);
        later(arena, move |speller, path| {
            format!(" {word} {}", speller.literal(path, spelled.to_owned()))
        })
    };
    Some(match *edit {
        Edit::Rename(ref to) => {
            let to = rename_target(checker, context, target, to, draft)?;
            (
                Step::Rename(target, to),
                fixed(arena, &format!(" to {to}")),
                TypeChange::Move(target, to),
            )
        }
        Edit::Drop => (Step::Drop(target), NO_DETAILS, TypeChange::Remove(target)),
        Edit::Fill(ref filler) => {
            let json = fill_value(checker, context, target, filler, &path.span);
            (
                Step::Fill(target, json),
                value("with", spelling::json(json)),
                TypeChange::Add(target, goal),
            )
        }
        Edit::EmptyToNull => (Step::EmptyToNull(target), NO_DETAILS, TypeChange::None),
        Edit::Convert => {
            let ty = table_type(arena, goal.as_ref()?, &mut |_| Type::Map(&Type::Any));
            (
                Step::Convert(target, ty),
                fixed(arena, &format!(" to {ty}")),
                TypeChange::Retype(target, goal?),
            )
        }
        Edit::MapValues(pairs) => {
            let old = checker.drafts.field_at(draft.root, target);
            let is_retyped =
                old.is_some_and(|old| all_fit(pairs, &old.shape, &checker.drafts).is_err());
            let change = goal
                .filter(|_| is_retyped)
                .map_or(TypeChange::None, |goal| TypeChange::Retype(target, goal));
            let spelled =
                spelling::table(pairs.iter().map(|(old, new)| (*old, spelling::json(new))));
            (Step::MapValues(target, pairs), value("by", spelled), change)
        }
        Edit::RecaseLike(like) => (
            Step::RecaseLike(target, like),
            value("like", spelling::string(like)),
            TypeChange::None,
        ),
        Edit::RecaseValues(all) => (
            Step::RecaseValues(target, all),
            value("like", spelling::strings(all)),
            TypeChange::None,
        ),
        Edit::RegexReplace(pattern, with) => {
            let details = later(arena, move |speller, path| {
                let [pattern, with] =
                    [pattern, with].map(|text| speller.literal(path, spelling::string(text)));
                format!(" {pattern} with {with}")
            });
            (Step::RegexReplace(target, pattern, with), details, TypeChange::None)
        }
        Edit::Split(separator) => {
            let details = fixed(arena, &format!(" at {}", spelling::string(separator)));
            (Step::Split(target, separator), details, TypeChange::Retype(target, goal?))
        }
        Edit::Template(template) => {
            check_parts(checker, context, template, draft, &path.span);
            let template = with_table_paths(checker, template, draft);
            (
                Step::Template(target, template),
                value("as", spelling::string(template)),
                TypeChange::Set(target, Shape::String),
            )
        }
        Edit::Hashed { digest, trim } => {
            let (word, _) = DIGESTS.iter().find(|(_, own)| *own == digest)?;
            if trim {
                (
                    Step::HashedTrimmed(target, digest),
                    fixed(arena, &format!(" by {word}, trimmed")),
                    TypeChange::None,
                )
            } else {
                (
                    Step::Hashed(target, digest),
                    fixed(arena, &format!(" by {word}")),
                    TypeChange::None,
                )
            }
        }
    })
}

/// Whether `edit` fits a `field` that ends up as `goal`.
fn fits(
    edit: &Edit<'_>,
    field: &Attribute,
    goal: Option<&Attribute>,
    blocks: &Blocks,
) -> Result<(), Misfit> {
    let is_text = |shape: &Shape| shape.can_be(&|shape| *shape == Shape::String);
    match edit {
        Edit::Rename(_) | Edit::Drop => Ok(()),
        Edit::Fill(value) => fit::literal(value, goal.unwrap_or(field), blocks),
        Edit::EmptyToNull => require(
            fit::can_be_empty(&field.shape),
            "only a string, a collection or a block can be empty",
        ),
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
            all_fit(pairs, &field.shape, blocks).or_else(|misfit| {
                goal.map_or(Err(misfit), |goal| all_fit(pairs, &goal.shape, blocks))
            })
        }
        Edit::RecaseLike(_) | Edit::RecaseValues(_) | Edit::RegexReplace(..) => {
            require(field.shape.holds_text(), "it holds no text")
        }
        Edit::Split(_) => {
            let is_text_list =
                |shape: &Shape| shape.is_sequence() && shape.parts().iter().all(is_text);
            require(
                is_text(&field.shape) || is_text_list(&field.shape),
                "only a string can be split",
            )?;
            require(
                goal.is_some_and(|goal| is_text_list(&goal.shape)),
                "the current release has no list or set of strings there",
            )
        }
        Edit::Template(_) => {
            require(is_text(&goal.unwrap_or(field).shape), "a template gives a string")
        }
        Edit::Hashed { .. } => require(is_text(&field.shape), "a digest is a string"),
    }
}

/// Whether some step under `key` fits the field, which is an old one or a current one.
pub(in crate::rules) fn suits(key: &str, field: &Attribute, blocks: &Blocks) -> bool {
    let loosest = match key {
        "empty_to_null" => Edit::EmptyToNull,
        "map_values" => Edit::MapValues(&[]),
        "recase" | "regex_replace" | "split" => Edit::RecaseValues(&[]),
        "hashed" | "template" => Edit::Template(""),
        _ => Edit::Drop,
    };
    fits(&loosest, field, None, blocks).is_ok()
}

/// Whether each new value can be an innermost element of `shape`.
fn all_fit(pairs: &[(&str, &str)], shape: &Shape, blocks: &Blocks) -> Result<(), Misfit> {
    match shape {
        Shape::List(inner) | Shape::Set(inner) | Shape::Map(inner) => all_fit(pairs, inner, blocks),
        _ => pairs.iter().try_for_each(|(_, json)| {
            fit::typed(&Value::from_json(json).unwrap_or_default(), shape, blocks)
        }),
    }
}
