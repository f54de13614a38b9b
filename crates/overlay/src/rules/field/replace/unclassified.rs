//! Finds the inputs that a bump has brought, of which nobody has said whether they replace.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::NAME;
use crate::check::{Checker, fit};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::glob::outwards;
use crate::model::BlockId;
use crate::resolved::{Fact, ResolvedResource};
use crate::rules::Subject;
use crate::source::Layer;

const MOST_NAMED: usize = 10;

pub(super) fn warn(
    checker: &mut Checker<'_, '_>,
    subject: &Subject<'_, '_>,
    resource: &ResolvedResource<'_>,
) {
    // Where the table does not claim to know, every update warns already.
    if !resource.table.is_replacement_known() {
        return;
    }
    let folder = checker.folder;
    let older = folder.older().filter_map(|(_, release)| release.resources.get(subject.name));
    let mut pending: Vec<(BlockId, BlockId, String)> =
        older.map(|old| (old.block, subject.root(), String::new())).collect();
    let mut seen = HashSet::default();
    let mut paths = BTreeSet::new();
    while let Some((old, new, prefix)) = pending.pop() {
        if old == new || !seen.insert((old, new)) {
            continue;
        }
        for field in folder.blocks.fields(new).iter().filter(|field| fit::compared(field).is_ok()) {
            let path = format!("{prefix}{}", field.name);
            match folder.blocks.field(old, &field.name).filter(|earlier| earlier.is_input()) {
                Some(earlier) => {
                    let pairs = earlier.shape.blocks().into_iter().zip(field.shape.blocks());
                    pending
                        .extend(pairs.map(|((old, _), (new, _))| (*old, *new, format!("{path}."))));
                }
                None if is_classed(resource, &path) => {}
                None => _ = paths.insert(path),
            }
        }
    }
    let Some(first) = paths.first() else { return };

    let more = if paths.len() > MOST_NAMED { ", and more" } else { "" };
    let name = subject.name;
    let release = &folder.header.release;
    let fields = listed(paths.iter().take(MOST_NAMED));
    let message = format!(
        "nothing says whether a change replaces `{name}` in what is new in {}: {fields}{more}",
        release.value
    );
    let help = format!(
        "probe this release, or list each in `replace_on_change`, as `\"{first}\"` or `\"!{first}\"`"
    );
    let exact = subject.sections.first().filter(|section| section.heading.name.is_exact());
    let span = exact.map_or(&release.span, |section| &section.heading.span);
    if !subject.allows(Code::UnclassifiedField) {
        checker
            .sink
            .push(Diagnostic::warning(Code::UnclassifiedField, message).at(span).help(help));
    }
}

/// A rule on a block speaks of all that is in it, and a probed fact only of the block itself.
fn is_classed(resource: &ResolvedResource<'_>, path: &str) -> bool {
    let is_rule =
        |fact: &Fact<'_>| fact.stated.span().is_some_and(|span| span.source.layer > Layer::Probed);
    let has_fact = |outer: &str| {
        resource
            .facts_on(outer)
            .iter()
            .any(|fact| fact.key == NAME && (outer == path || is_rule(fact)))
    };
    outwards(path).any(has_fact)
        && !resource.table.field(path).is_some_and(|field| field.is_undecided())
}
