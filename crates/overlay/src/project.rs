//! Some providers, and the gate between their facts and their tables.

use std::path::PathBuf;

use bumpalo::Bump;

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::folder::Folder;
use crate::resolved::Resolved;
use crate::rules;
use crate::source::Located;

pub struct Project {
    pub root: PathBuf,
    pub providers: Vec<Folder>,
    /// Every folder and file that was read.
    pub inputs: Vec<PathBuf>,
    /// Where the tables are built.
    arena: Bump,
}

impl Project {
    pub fn new(
        root: PathBuf,
        mut providers: Vec<Folder>,
        inputs: Vec<PathBuf>,
        sink: &mut Diagnostics,
    ) -> Project {
        providers.sort_by(|a, b| a.header.name.value.cmp(&b.header.name.value));
        for [first, second] in providers.array_windows() {
            let first = &first.header.name;
            let second = &second.header.name;
            if first.value == second.value && !first.value.is_empty() {
                sink.push(same_name(first, second));
            }
        }
        Project { root, providers, inputs, arena: Bump::new() }
    }

    /// What the sound rules say, whatever is wrong with the others.
    pub fn resolve(&self, sink: &mut Diagnostics) -> Vec<Resolved<'_>> {
        self.providers
            .iter()
            .map(|folder| resolve(folder, &self.arena, rules::EVERY_RESOURCE, sink))
            .collect()
    }

    /// The one gate: tables may be used only if nothing at all is wrong.
    pub fn check(&self, sink: &mut Diagnostics) -> Option<Vec<Resolved<'_>>> {
        let resolved = self.resolve(sink);
        (sink.error_count() == 0).then_some(resolved)
    }
}

/// One provider, or as much of it as an editor asks about.
pub fn resolve<'a>(
    folder: &'a Folder,
    arena: &'a Bump,
    is_chosen: rules::Choice<'_>,
    sink: &mut Diagnostics,
) -> Resolved<'a> {
    if !folder.sources.iter().any(|source| source.layer.is_users()) {
        return rules::resolve(folder, arena, is_chosen, sink);
    }
    // A warning about the overlay below is its maintainer's to heed.
    let mut all = Diagnostics::default();
    let resolved = rules::resolve(folder, arena, is_chosen, &mut all);
    let is_users =
        |found: &Diagnostic| found.span().is_none_or(|span| span.source.layer.is_users());
    sink.extend(
        all.sorted().into_iter().filter(|found| found.is_error() || is_users(found)).cloned(),
    );
    resolved
}

pub(crate) fn same_name(first: &Located<String>, second: &Located<String>) -> Diagnostic {
    let error = Diagnostic::error(
        Code::AmbiguousRule,
        format!("two providers are called `{}`", first.value),
    );
    error.at(&second.span).also(&first.span, "the other")
}
