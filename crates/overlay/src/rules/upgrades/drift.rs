//! What still differs between an older release's types, once every step has run on them, and the
//! current ones.

use foldhash::HashSet;
use schema_runtime::Resource;
use schema_runtime::path::below;
use schema_runtime::secrecy::is_secret_path;
use schema_runtime::table::upgrade::Reliance;
use schema_runtime::table::{Block, DefaultValue};

use super::Applied;
use super::draft::{Draft, TypeChange};
use crate::check::Checker;
use crate::diagnostic::{Code, Diagnostic};
use crate::glob::without_entries;
use crate::model::{Attribute, BlockId, Blocks, ResourceSchema, Shape, Version};
use crate::probed::upgrade::Damage;
use crate::resolved::{Drift, ResolvedResource, Unhandled};
use crate::rules::Subject;
use crate::rules::field::DEFAULT_KEYS;
use crate::source::{Located, Span};

/// The most changes listed for one resource, whose shared blocks may repeat one on thousands of
/// paths.
const MOST_LISTED: usize = 100;

/// Whether JSON of the `old` type is also JSON of the `new` one, short of the fields of blocks.
fn reads_as(old: &Shape, new: &Shape) -> bool {
    match (old, new) {
        (_, Shape::Any) | (Shape::Block(_), Shape::Block(_)) | (Shape::Integer, Shape::Number) => {
            true
        }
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
        (Shape::String, other) | (other, Shape::String) => {
            other.is_number() || *other == Shape::Bool
        }
        _ => old.is_number() && new.is_number(),
    }
}

fn has_lost_a_value(old: &Attribute, new: &Attribute) -> bool {
    let kept = &new.facts.values;
    !kept.is_empty() && old.facts.values.iter().any(|value| !kept.contains(value))
}

fn has_step_on(path: &str, upgrades: &[Applied<'_>]) -> bool {
    let mut steps = upgrades.iter().flat_map(|applied| &applied.upgrade.steps);
    steps.any(|step| without_entries(step.subject) == path)
}

pub(super) fn check<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    resource: &ResolvedResource<'a>,
    upgrades: &[Applied<'a>],
) -> Vec<Unhandled<'a>> {
    let folder = checker.folder;
    let table = &resource.table;
    let mut all = Vec::new();
    // What upstream calls an alias is upstream's to convert.
    let mut names = subject.type_names();
    names.retain(|name| !subject.schema.aliases.iter().any(|alias| alias == name));
    for (version, release) in
        folder.older().chain([(&folder.header.release.value, folder.current())])
    {
        for name in &names {
            let Some(old) = release.resources.get(*name) else { continue };
            let (draft, renames) = run(checker, subject, old, version, upgrades);
            let mut walk = Walk {
                blocks: &checker.drafts,
                table,
                has_enums: checker.is_served,
                settled: HashSet::default(),
                found: Vec::new(),
            };
            if !draft.is_opaque {
                walk.block(draft.root, subject.root(), table.block(), "", false);
            }
            let is_versioned = *name == subject.name && old.version < subject.schema.version;
            let was_tried = *name == subject.name && was_tried(subject, version);
            for (path, mut drift) in walk.found {
                // The probe has seen what the provider really does, and has a warning of its own.
                if was_tried && matches!(drift, Drift::Unfilled { .. }) && !path.contains('.') {
                    continue;
                }
                if matches!(drift, Drift::Narrowed) && has_step_on(&path, upgrades) {
                    continue;
                }
                if matches!(drift, Drift::Unfilled { .. }) && is_secret_path(table, &path) {
                    drift = Drift::Unfilled { default: None };
                }
                let renamed = renames
                    .iter()
                    .rev()
                    .find(|(to, _)| below(&path, to).is_some())
                    .map(|(_, span)| *span);
                let unhandled =
                    Unhandled { resource: subject.name, from: version, path, drift, is_versioned };
                report(checker, subject, resource, &unhandled, renamed);
                all.push(unhandled);
            }
        }
    }
    all
}

fn was_tried(subject: &Subject<'_, '_>, from: &Version) -> bool {
    let probed = subject.probed.iter().map(|evidence| evidence.resource);
    let mut damages = probed.flat_map(|facts| facts.upgrades_from(from.as_str())).peekable();
    damages.peek().is_some()
        && damages.all(|found| ![Damage::NotTried, Damage::Unreadable].contains(&found.damage))
}

/// The types of `old` after each upgrade that its state may meet, and the places that fields were
/// renamed to.
fn run<'u>(
    checker: &mut Checker<'_, '_>,
    subject: &Subject<'_, '_>,
    old: &ResourceSchema,
    version: &Version,
    upgrades: &'u [Applied<'_>],
) -> (Draft, Vec<(String, &'u Span)>) {
    let mut draft = Draft::new(old.block, subject.root());
    let mut renames = Vec::new();
    for Applied { upgrade, type_changes } in upgrades {
        let may_run = match upgrade.guard.reliance() {
            Reliance::Nothing => true,
            Reliance::VersionAbove(most) => old.version <= most,
            Reliance::Fields(..) | Reliance::Tidies(_) => {
                upgrade.from.is_none_or(|from| from >= version)
            }
        };
        for (step, change) in upgrade.steps.iter().zip(type_changes).filter(|_| may_run) {
            let before = draft.root;
            draft.apply(change, &mut checker.drafts);
            if let TypeChange::Move(_, to) = change
                && draft.root != before
            {
                renames.push((without_entries(to), &step.span));
            }
        }
    }
    (draft, renames)
}

fn report(
    checker: &mut Checker<'_, '_>,
    subject: &Subject<'_, '_>,
    resolved: &ResolvedResource<'_>,
    unhandled: &Unhandled<'_>,
    renamed: Option<&Span>,
) {
    let Unhandled { resource, from, path, .. } = unhandled;
    let Located { value: current, span: release_span } = &checker.folder.header.release;
    let exact = subject.sections.first().filter(|section| section.heading.name.is_exact());
    let mut span = exact.map_or(release_span, |section| &section.heading.span);
    let (message, step) = match &unhandled.drift {
        Drift::Retyped { old, new, is_convertible } => {
            let step = if *is_convertible {
                format!("{{ convert = \"{path}\" }}")
            } else {
                "{ rust = \"crate::hooks::f\" }".into()
            };
            if let Some(span) = renamed {
                let message = format!(
                    "after this `rename`, `{path}` is {old} as in {from}, but {current} has {new}"
                );
                let help = format!("add the step `{step}` after it");
                return checker
                    .sink
                    .push(Diagnostic::error(Code::RuleMisfit, message).at(span).help(help));
            }
            if unhandled.is_versioned {
                return;
            }
            (
                format!(
                    "`{path}` of `{resource}` is {old} in {from} and {new} in {current}, and no step converts it"
                ),
                step,
            )
        }
        Drift::Unfilled { default } => {
            let mut defaults =
                resolved.facts_on(path).iter().filter(|fact| DEFAULT_KEYS.contains(&fact.key));
            span = defaults.find_map(|fact| fact.stated.span()).unwrap_or(span);
            let cause = format!("`{path}` is new since {from}, has a default and replaces");
            let message =
                format!("{cause}, so each `{resource}` stored by {from} would be replaced");
            (message, format!("{{ fill = \"{path}\", value = {} }}", default.unwrap_or("...")))
        }
        Drift::Narrowed => (
            format!(
                "`{path}` of `{resource}` has `values` in {from} that {current} lacks, so an enum cannot read each old record"
            ),
            format!("{{ map_values = \"{path}\", values = {{ ... }} }}"),
        ),
    };
    if !subject.allows(Code::UnhandledChange) {
        let help = format!("add an upgrade with `from = \"{from}\"` and the step `{step}`");
        checker.sink.push(Diagnostic::warning(Code::UnhandledChange, message).at(span).help(help));
    }
}

struct Walk<'w, 'a> {
    blocks: &'w Blocks,
    table: &'w Resource<'a>,
    has_enums: bool,
    /// Pairs that are being compared, or in which nothing differs.
    settled: HashSet<(BlockId, *const Block<'a>, bool)>,
    found: Vec<(String, Drift<'a>)>,
}

impl<'a> Walk<'_, 'a> {
    fn block(
        &mut self,
        old: BlockId,
        new: BlockId,
        table: &'a Block<'a>,
        prefix: &str,
        replaces: bool,
    ) {
        let key = (old, std::ptr::from_ref(table), replaces);
        let before = self.found.len();
        if old == new || before >= MOST_LISTED || !self.settled.insert(key) {
            return;
        }
        let blocks = self.blocks;
        for (field, row) in blocks.fields(new).iter().zip(table.fields()) {
            let path = format!("{prefix}{}", field.name);
            let replaces = row.replacement().unwrap_or(replaces);
            let Some(earlier) = blocks.field(old, &field.name) else {
                if let Some(default) =
                    row.default_value().filter(|_| replaces && !row.is_write_only())
                {
                    let default =
                        if let DefaultValue::Json(json) = default { Some(json) } else { None };
                    self.found.push((path, Drift::Unfilled { default }));
                }
                continue;
            };
            if self.has_enums && has_lost_a_value(earlier, field) {
                self.found.push((path.clone(), Drift::Narrowed));
            }
            let old = &earlier.shape;
            let new = &field.shape;
            if !reads_as(old, new) {
                let is_convertible = can_convert(old, new);
                self.found.push((
                    path.clone(),
                    Drift::Retyped { old: old.clone(), new: new.clone(), is_convertible },
                ));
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
