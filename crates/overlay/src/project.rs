//! Some providers, and the gate between their facts and their tables.

use std::path::PathBuf;

use bumpalo::Bump;

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::folder::{Folder, Footing, HOW_TO_IMPORT};
use crate::resolved::Resolved;
use crate::rules;
use crate::source::Located;

pub struct Project {
    pub root: PathBuf,
    pub providers: Vec<Folder>,
    /// The overlays that have no snapshot, and for which no schema was found. They give no tables.
    pub unbound: Vec<Folder>,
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
        let unbound = providers.extract_if(.., |folder| folder.footing == Footing::None).collect();
        for [first, second] in providers.array_windows() {
            // A native package may be called like a Terraform provider.
            let are_namesakes = first.current().engine != second.current().engine
                && [first.footing, second.footing].contains(&Footing::Live);
            let first = &first.header.name;
            let second = &second.header.name;
            if first.value == second.value && !first.value.is_empty() && !are_namesakes {
                sink.push(same_name(first, second));
            }
        }
        Project { root, providers, unbound, inputs, arena: Bump::new() }
    }

    /// The error for a command that needs tables, where no overlay can give any.
    pub fn lack_of_tables(&self) -> Option<Diagnostic> {
        let first = self.unbound.first().filter(|_| self.providers.is_empty())?;
        let error = Diagnostic::error(Code::UnknownRelease, "this folder has no snapshot");
        Some(error.at(&first.header.name.span).help(HOW_TO_IMPORT))
    }

    /// What the sound rules say, whatever is wrong with the others.
    pub fn resolve(&self, sink: &mut Diagnostics) -> Vec<Resolved<'_>> {
        for folder in &self.unbound {
            resolve(folder, &self.arena, rules::EVERY_RESOURCE, sink);
        }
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
    let has_layers = folder.sources.iter().any(|source| source.layer.is_users());
    if !has_layers && folder.footing == Footing::Snapshot {
        return rules::resolve(folder, arena, is_chosen, sink);
    }
    let mut all = Diagnostics::default();
    let resolved = rules::resolve(folder, arena, is_chosen, &mut all);
    let is_to_heed = |warning: &Diagnostic| {
        // Only snapshots of older releases could settle it.
        if folder.footing == Footing::Live && warning.code == Code::UncheckedName {
            return false;
        }
        // A warning about the overlay below is its maintainer's to heed.
        let source = warning.span().map(|span| &span.source);
        source.is_none_or(|source| source.layer.is_users() || !has_layers && !source.is_shipped())
    };
    sink.extend(
        all.sorted().into_iter().filter(|found| found.is_error() || is_to_heed(found)).cloned(),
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
