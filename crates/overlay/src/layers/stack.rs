//! One provider's folders, made into one.

use std::sync::Arc;

use bumpalo::Bump;
use schema_engine::pulumi::bridge::{Mapping, is_token};
use schema_runtime::wording::is_close;

use super::{misfits, widen};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Help};
use crate::folder::{Folder, Header, Schema, UserFolder};
use crate::glob::Glob;
use crate::headings::sections_of;
use crate::model::{Engine, Version};
use crate::rules;
use crate::source::{Located, Source};

/// One provider's overlay, and the layers over it.
pub struct Stack {
    pub(super) base: Option<Folder>,
    pub(super) layers: Vec<UserFolder>,
    pub(super) mapping: Option<Arc<Mapping>>,
    /// With no base, the overlays that the layers may have meant.
    pub(super) names_below: Vec<String>,
}

/// The provider that the rules are to stand in front of.
#[derive(Clone, Copy)]
pub struct Running<'r> {
    pub version: &'r Version,
    pub schema: Schema<'r>,
}

impl Stack {
    /// With no `base`, a lowest layer that has a snapshot is one.
    pub fn new(base: Option<Folder>, mut layers: Vec<UserFolder>) -> Stack {
        let is_whole = layers.first().is_some_and(|layer| layer.whole.is_some());
        let base = if base.is_none() && is_whole { layers.remove(0).whole } else { base };
        Stack { base, layers, mapping: None, names_below: Vec::new() }
    }

    /// Whether the running provider may have names that the snapshots lack, or lack some that they
    /// have.
    pub fn needs_schema_of(&self, version: &Version) -> bool {
        let is_known =
            |base: &Folder| base.header.release.value == *version && base.current().only.is_empty();
        !self.layers.is_empty() && !self.base.as_ref().is_some_and(is_known)
    }

    pub(super) fn has_snapshot(&self) -> bool {
        self.base.is_some() || self.layers.iter().any(|layer| layer.whole.is_some())
    }

    /// One folder with the rules of all.
    pub fn flatten(self, running: Option<Running<'_>>, sink: &mut Diagnostics) -> Option<Folder> {
        let mapping = self.mapping.clone();
        let version = Version::unknown();
        let has_snapshot = self.has_snapshot();
        let mapped = mapping.as_deref().filter(|_| !has_snapshot).map(Schema::Mapped);
        let folder = self
            .merge(running.or(mapped.map(|schema| Running { version: &version, schema })), sink)?;
        Some(Folder { mapping, ..folder })
    }

    fn merge(self, running: Option<Running<'_>>, sink: &mut Diagnostics) -> Option<Folder> {
        let Some(name) = self.layers.first().map(|layer| layer.name.clone()) else {
            return self.base;
        };
        let sources: Vec<_> = self.layers.iter().flat_map(|layer| layer.sources.clone()).collect();
        let mut releases: Vec<_> =
            self.layers.into_iter().filter_map(|layer| layer.whole).collect();
        if let Some(Running { version, schema }) = running {
            let release = Located { value: version.clone(), span: name.span.clone() };
            releases.push(
                sink.keep(Folder::of_schema(Header { name: name.clone(), release }, schema))?,
            );
        }
        let Some(mut actual) = releases.pop() else {
            if let Some(base) = self.base {
                return Some(Folder { sources: [base.sources, sources].concat(), ..base });
            }
            let slip = slip_for(&name, &self.names_below);
            return sink.keep(slip.map_or_else(|| Ok(Folder::unbound(name, sources)), Err));
        };
        actual.sources.clone_from(&sources);
        let is_usable = |base: &Folder| base.current().engine == actual.current().engine;
        let Some(mut base) = self.base.filter(is_usable) else { return Some(actual) };

        let mut headings = headings(&sources);
        match &self.mapping {
            // A package may leave out what its provider has. The proxy warns of that where it
            // matters.
            Some(mapping) => {
                let types: Vec<_> =
                    headings.iter().flat_map(|heading| heading.types_in(mapping)).collect();
                headings.extend(types.iter().map(|each| Glob::new(&each.name)));
            }
            None if actual.is_for(Engine::Pulumi) && running.is_some() => {}
            None => report_unknown_names(&actual, sink),
        }
        for other in releases.iter().chain([&actual]) {
            let probed_types = other.probed.iter().flat_map(|file| file.resources.keys());
            headings.extend(probed_types.map(|name| Glob::new(name)));
            base.probed.extend(other.probed.iter().cloned());
            let widened = widen::widen(&mut base, other, &headings);
            base.files.extend(other.files.iter().cloned());
            sink.keep(
                widened.map_err(|cause| Diagnostic::error(Code::InvalidSchema, cause.to_string())),
            )?;
        }
        base.sources.extend(sources);
        Some(base)
    }
}

impl UserFolder {
    /// Whether it has a rule for a type that starts with `prefix` and an underscore.
    pub fn has_rules_under(&self, prefix: &str) -> bool {
        let start = format!("{prefix}_");
        headings(&self.sources).iter().any(|heading| heading.as_str().starts_with(&start))
    }

    /// Whether it is about a Pulumi package in that package's own names, or could be.
    pub fn suits_native(&self) -> bool {
        self.has_rules_for(Engine::Pulumi) || !self.has_rules_for(Engine::Terraform)
    }

    /// Whether one of its headings can only be a type of that engine's.
    pub fn has_rules_for(&self, engine: Engine) -> bool {
        headings(&self.sources).iter().map(Glob::as_str).any(|heading| match engine {
            Engine::Terraform => !is_token(heading) && heading != "*",
            Engine::Pulumi => is_token(heading),
        })
    }
}

/// The error for a folder with no snapshot that is called almost like an overlay below.
fn slip_for(name: &Located<String>, names_below: &[String]) -> Option<Diagnostic> {
    let others = names_below.iter().map(String::as_str).filter(|other| *other != name.value);
    let help = Help::nearest(&name.value, others.filter(|other| is_close(&name.value, other)))?;
    let message =
        format!("no overlay below is called `{}`, and this folder has no snapshot", name.value);
    let is_known = names_below.contains(&name.value);
    (!is_known).then(|| Diagnostic::error(Code::UnknownRelease, message).at(&name.span).help(help))
}

/// Alone, the layers may lack what another rule of theirs relies on. So only their names are
/// judged.
fn report_unknown_names(layers: &Folder, sink: &mut Diagnostics) {
    let mut all = Diagnostics::default();
    rules::resolve(layers, &Bump::new(), rules::EVERY_RESOURCE, &mut all);
    sink.extend(all.sorted().into_iter().filter(|found| misfits::is_unknown_name(found)).cloned());
}

fn headings(sources: &[Arc<Source>]) -> Vec<Glob> {
    sources.iter().flat_map(sections_of).map(|section| section.heading).collect()
}
