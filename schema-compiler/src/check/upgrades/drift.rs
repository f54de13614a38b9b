//! What still differs between an older release's types, once every step has run on them, and the current ones.

use foldhash::HashSet;
use schema_runtime::Resource;
use schema_runtime::internal::{below, is_secret_path};
use schema_runtime::table::{Block, DefaultValue, Guard, Step};

use super::{Checked, Draft};
use crate::check::origins::rules_on;
use crate::check::{Checker, Subject};
use crate::diagnostic::{Code, Diagnostic};
use crate::glob::without_entries;
use crate::model::{BlockId, Blocks, ResourceSchema, Shape, Version};
use crate::overlay::Effect;
use crate::source::Span;

/// The most changes listed for one resource, whose shared blocks may repeat one on thousands of paths.
const MOST_LISTED: usize = 100;

/// A difference that no step deals with.
pub(crate) struct Unhandled<'a> {
    pub(crate) resource: &'a str,
    pub(crate) from: &'a Version,
    pub(crate) path: String,
    pub(crate) drift: Drift<'a>,
    /// Upstream raised the schema version, so it may have an upgrader of its own.
    pub(crate) is_versioned: bool,
}

pub(crate) enum Drift<'a> {
    Retyped {
        old: Shape,
        new: Shape,
        is_convertible: bool,
    },
    /// A new field that has a default and replaces. A hook's default has no JSON, and a secret one is not told.
    Unfilled {
        default: Option<&'a str>,
    },
}

/// Whether JSON of the `old` type is also JSON of the `new` one, short of the fields of blocks.
fn reads_as(old: &Shape, new: &Shape) -> bool {
    match (old, new) {
        (_, Shape::Any) | (Shape::Block(_), Shape::Block(_)) | (Shape::Integer, Shape::Number) => true,
        (Shape::OneOf(parts), _) => parts.iter().all(|part| reads_as(part, new)),
        (_, Shape::OneOf(parts)) => parts.iter().any(|part| reads_as(old, part)),
        (Shape::List(old) | Shape::Set(old), Shape::List(new) | Shape::Set(new))
        | (Shape::Map(old), Shape::Map(new)) => reads_as(old, new),
        (Shape::Tuple(old), Shape::Tuple(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| reads_as(old, new))
        }
        _ => old == new,
    }
}

/// Whether the step `convert` can take some values of the `old` type to the `new` one.
pub(super) fn can_convert(old: &Shape, new: &Shape) -> bool {
    match (old, new) {
        (_, Shape::OneOf(_) | Shape::Tuple(_)) => false,
        (Shape::Any, _) => true,
        _ if reads_as(old, new) => true,
        (Shape::OneOf(parts), _) => parts.iter().all(|part| can_convert(part, new)),
        (Shape::List(old) | Shape::Set(old), Shape::List(new) | Shape::Set(new))
        | (Shape::Map(old), Shape::Map(new)) => can_convert(old, new),
        (Shape::List(item) | Shape::Set(item), _) => can_convert(item, new),
        (_, Shape::List(item) | Shape::Set(item)) => can_convert(old, item),
        (Shape::String, other) | (other, Shape::String) => other.is_number() || *other == Shape::Bool,
        _ => old.is_number() && new.is_number(),
    }
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn check_drift(&mut self, subject: &Subject<'_, 'a>, table: &Resource<'a>, upgrades: &[Checked<'a>]) {
        let folder = self.folder;
        for (version, release) in folder.older().chain([(&folder.header.release.value, folder.current())]) {
            // What upstream calls an alias is upstream's to convert.
            let previous = table
                .previous_type_names()
                .iter()
                .filter(|name| !subject.schema.aliases.iter().any(|alias| alias == **name));
            for name in [subject.name].iter().chain(previous) {
                let Some(old) = release.resources.get(*name) else { continue };
                let (draft, renames) = self.run(subject, old, version, upgrades);
                let mut walk = Walk { blocks: &self.drafts, table, settled: HashSet::default(), found: Vec::new() };
                if !draft.is_opaque {
                    walk.block(draft.root, subject.root(), table.block(), "", false);
                }
                let is_versioned = *name == subject.name && old.version < subject.schema.version;
                for (path, drift) in walk.found {
                    let renamed =
                        renames.iter().rev().find(|(to, _)| below(&path, to).is_some()).map(|(_, span)| *span);
                    let drift = match drift {
                        Drift::Unfilled { .. } if is_secret_path(table, &path) => Drift::Unfilled { default: None },
                        other => other,
                    };
                    let unhandled = Unhandled { resource: subject.name, from: version, path, drift, is_versioned };
                    self.report(subject, &unhandled, renamed);
                    self.unhandled.push(unhandled);
                }
            }
        }
    }

    /// The types of `old` after each upgrade that its state may meet, and the places that fields were renamed to.
    fn run<'u>(
        &mut self,
        subject: &Subject<'_, 'a>,
        old: &ResourceSchema,
        version: &Version,
        upgrades: &'u [Checked<'a>],
    ) -> (Draft, Vec<(String, &'u Span)>) {
        let may_run = |upgrade: &&Checked<'_>| match upgrade.guard {
            Guard::Always => true,
            Guard::SchemaVersionAtMost(most) => old.version <= most,
            _ => upgrade.from.is_none_or(|from| from >= version),
        };
        let (mut draft, mut renames) = (Draft::new(old.block, subject.root()), Vec::new());
        for planned in upgrades.iter().filter(may_run).flat_map(|upgrade| &upgrade.steps) {
            let before = draft.root;
            draft.apply(planned, &mut self.drafts);
            if let (Step::Rename(_, to), true) = (planned.step, draft.root != before) {
                renames.push((without_entries(to), &planned.span));
            }
        }
        (draft, renames)
    }

    fn report(&mut self, subject: &Subject<'_, 'a>, unhandled: &Unhandled<'a>, renamed: Option<&Span>) {
        let Unhandled { resource, from, path, .. } = unhandled;
        let release = &self.folder.header.release;
        let exact = subject.sections.first().filter(|section| section.name.value.is_exact());
        let mut span = exact.map_or(&release.span, |section| &section.name.span);
        let (message, step) = match &unhandled.drift {
            Drift::Retyped { old, new, is_convertible } => {
                let step = if *is_convertible {
                    format!("{{ convert = \"{path}\" }}")
                } else {
                    "{ rust = \"crate::hooks::f\" }".into()
                };
                if let Some(span) = renamed {
                    let message =
                        format!("after this `rename`, `{path}` is {old} as in {from}, but {} has {new}", release.value);
                    return self.sink.push(
                        Diagnostic::error(Code::RuleMisfit, message)
                            .at(span)
                            .help(format!("add the step `{step}` after it")),
                    );
                }
                if unhandled.is_versioned {
                    return;
                }
                (
                    format!(
                        "`{path}` of `{resource}` is {old} in {from} and {new} in {}, and no step converts it",
                        release.value
                    ),
                    step,
                )
            }
            Drift::Unfilled { default } => {
                let rules = rules_on(
                    subject.sections.iter().flat_map(|section| &section.fields),
                    &self.folder.blocks,
                    subject.root(),
                    path,
                );
                let rule =
                    rules.into_iter().find(|rule| matches!(rule.effect, Effect::Default(_) | Effect::DefaultFrom(_)));
                span = rule.map_or(span, |rule| &rule.path.span);
                let message = format!(
                    "`{path}` is new since {from}, has a default and replaces, so each `{resource}` stored by {from} would be replaced"
                );
                (message, format!("{{ fill = \"{path}\", value = {} }}", default.unwrap_or("...")))
            }
        };
        if !subject.allows(Code::UnhandledChange) {
            let help = format!("add an upgrade with `from = \"{from}\"` and the step `{step}`");
            self.sink.push(Diagnostic::warning(Code::UnhandledChange, message).at(span).help(help));
        }
    }
}

struct Walk<'w, 'a> {
    blocks: &'w Blocks,
    table: &'w Resource<'a>,
    /// Pairs that are being compared, or in which nothing differs.
    settled: HashSet<(BlockId, *const Block<'a>, bool)>,
    found: Vec<(String, Drift<'a>)>,
}

impl<'a> Walk<'_, 'a> {
    fn block(&mut self, old: BlockId, new: BlockId, table: &'a Block<'a>, prefix: &str, replaces: bool) {
        let (key, before) = ((old, std::ptr::from_ref(table), replaces), self.found.len());
        if old == new || before >= MOST_LISTED || !self.settled.insert(key) {
            return;
        }
        let blocks = self.blocks;
        for (field, row) in blocks.fields(new).iter().zip(table.fields()) {
            let (path, replaces) = (format!("{prefix}{}", field.name), row.replacement().unwrap_or(replaces));
            let Some(earlier) = blocks.field(old, &field.name) else {
                if let Some(default) = row.default_value().filter(|_| replaces && !row.is_write_only()) {
                    let default = if let DefaultValue::Json(json) = default { Some(json) } else { None };
                    self.found.push((path, Drift::Unfilled { default }));
                }
                continue;
            };
            let (old, new) = (&earlier.shape, &field.shape);
            if !reads_as(old, new) {
                let is_convertible = can_convert(old, new);
                self.found.push((path.clone(), Drift::Retyped { old: old.clone(), new: new.clone(), is_convertible }));
            }
            for (((old, _), (new, _)), table) in
                old.blocks().into_iter().zip(new.blocks()).zip(self.table.blocks_in(row.ty()))
            {
                self.block(*old, *new, table, &format!("{path}."), replaces);
            }
        }
        if self.found.len() > before {
            self.settled.remove(&key);
        }
    }
}
