//! A user's folders, each a layer over the overlay of its name.
//!
//! The overlay below was written for its own release, and stays held against that. The user's rules
//! may be about another, so that release lends the resources and fields that they need.

mod misfits;
mod widen;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bumpalo::Bump;
pub use misfits::leave_out_misfits;
use schema_engine::pulumi::bridge::{Mapping, is_token};
use schema_runtime::wording::is_close;

use crate::diagnostic::{Code, Diagnostic, Diagnostics, Help};
use crate::disk::Loader;
use crate::folder::{Folder, Header, Schema, UserFolder};
use crate::glob::Glob;
use crate::headings::sections_of;
use crate::model::{Engine, Version};
use crate::project::Project;
use crate::rules;
use crate::shipped::Shipped;
use crate::source::{Located, Source};

/// What the layers lie on.
#[derive(Clone, Copy)]
pub enum Base<'b> {
    Folder(&'b Path),
    Shipped(Shipped),
}

/// By provider, the lowest first.
pub fn load(
    loader: &mut Loader,
    roots: &[PathBuf],
    sink: &mut Diagnostics,
) -> BTreeMap<String, Vec<UserFolder>> {
    let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for folder in loader.layers(roots, sink) {
        by_name.entry(folder.name.value.clone()).or_default().push(folder);
    }
    by_name
}

/// Gives the mappings of some Pulumi packages. It is told, by a package's name, whether one could
/// be of use.
pub type FindMappings<'f> =
    &'f mut dyn FnMut(&dyn Fn(&str) -> bool, &mut Diagnostics) -> Vec<Arc<Mapping>>;

/// Which of the shipped providers to read, besides those with a layer or a mapping.
#[derive(Clone, Copy)]
pub enum Demand<'d> {
    /// All of each provider whose name passes this test.
    Providers(&'d dyn Fn(&str) -> bool),
    /// These types, in either engine's names. See
    /// [`ShippedOverlay::excerpt`](crate::shipped::ShippedOverlay::excerpt).
    Types(&'d BTreeSet<String>),
}

impl Demand<'_> {
    fn has_provider(self, name: &str) -> bool {
        match self {
            Demand::Providers(is_wanted) => is_wanted(name),
            Demand::Types(types) => types.iter().any(|each| {
                each.strip_prefix(name).is_some_and(|rest| rest.starts_with(['_', ':']))
            }),
        }
    }
}

/// The overlays of `base`, each with the layers in `roots` over it.
pub fn project(
    loader: &mut Loader,
    base: Base<'_>,
    roots: &[PathBuf],
    demand: Demand<'_>,
    find_mappings: FindMappings<'_>,
    sink: &mut Diagnostics,
) -> Project {
    let mut layers = load(loader, roots, sink);
    let (root, mut below) = match base {
        Base::Folder(root) => (root.to_owned(), loader.project(root, sink).providers),
        Base::Shipped(_) => (PathBuf::new(), Vec::new()),
    };
    let is_read = |name: &str| layers.contains_key(name) || demand.has_provider(name);
    if let Base::Shipped(shipped) = base {
        // Only these can stand for a package alone, and so spare it the question for its mapping.
        let names = shipped.names().filter(|name| is_read(name) && shipped.is_for_pulumi(name));
        below.extend(names.filter_map(|name| loader.shipped(shipped, name, sink)));
    }

    let has_terraform_layer =
        layers.values().flatten().any(|layer| layer.has_rules_for(Engine::Terraform));
    let has_terraform_base = matches!(base, Base::Shipped(_))
        || below.iter().any(|folder| folder.is_for(Engine::Terraform));
    let stands_alone = |package: &str| {
        below.iter().any(|folder| folder.is_called(package) && folder.is_for(Engine::Pulumi))
    };
    let mappings = find_mappings(
        &|package| has_terraform_layer || has_terraform_base && !stands_alone(package),
        sink,
    );
    if let Base::Shipped(shipped) = base {
        for name in shipped.names() {
            let mapping = mappings.iter().find(|each| each.is_called(name));
            if !is_read(name) && mapping.is_none()
                || below.iter().any(|folder| folder.is_called(name))
            {
                continue;
            }
            let has_layer = layers
                .keys()
                .any(|layer| layer == name || mapping.is_some_and(|own| own.is_called(layer)));
            below.extend(match demand {
                // A layer is checked as a whole, whatever the command is about.
                Demand::Types(types) if !has_layer => {
                    let types = in_terraforms_names(types, &mappings);
                    shipped.overlay(name).and_then(|overlay| overlay.excerpt(&types, sink))
                }
                Demand::Types(_) | Demand::Providers(_) => loader.shipped(shipped, name, sink),
            });
        }
    }

    let mut stacks: Vec<_> = mappings
        .into_iter()
        .filter_map(|each| take_bridged(each, &mut below, &mut layers))
        .collect();
    let names_below: Vec<_> = match base {
        Base::Folder(_) => below.iter().map(|folder| folder.header.name.value.clone()).collect(),
        Base::Shipped(shipped) => shipped.names().map(str::to_owned).collect(),
    };
    for folder in below {
        let layers = layers.remove(&folder.header.name.value).unwrap_or_default();
        stacks.push(Stack::new(Some(folder), layers));
    }
    for layers in layers.into_values() {
        match layers.iter().find_map(|layer| misnamed(layer, &names_below)) {
            Some(error) => sink.push(error),
            None => {
                stacks.push(Stack { names_below: names_below.clone(), ..Stack::new(None, layers) })
            }
        }
    }
    let providers = stacks.into_iter().filter_map(|stack| stack.flatten(None, sink)).collect();
    Project::new(root, providers, Vec::new(), sink)
}

fn in_terraforms_names(types: &BTreeSet<String>, mappings: &[Arc<Mapping>]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for type_name in types {
        let bridged = mappings.iter().find_map(|mapping| mapping.by_token(type_name));
        names.insert(bridged.map_or(type_name, |bridged| &bridged.name).clone());
    }
    names
}

/// Takes all that is about one package, if some of it is in Terraform's names.
pub fn take_bridged(
    mapping: Arc<Mapping>,
    below: &mut Vec<Folder>,
    layers: &mut BTreeMap<String, Vec<UserFolder>>,
) -> Option<Stack> {
    let is_own = |folder: &Folder, engine| {
        mapping.is_called(&folder.header.name.value) && folder.is_for(engine)
    };
    let mut own_layers =
        layers.iter().filter(|(name, _)| mapping.is_called(name)).flat_map(|(_, all)| all);
    let base = below
        .iter()
        .position(|folder| is_own(folder, Engine::Terraform))
        .map(|at| below.remove(at));
    if base.is_none() && !own_layers.any(|layer| layer.has_rules_for(Engine::Terraform)) {
        return None;
    }
    let mut all: Vec<_> =
        layers.extract_if(.., |name, _| mapping.is_called(name)).flat_map(|(_, all)| all).collect();
    all.extend(below.extract_if(.., |folder| is_own(folder, Engine::Pulumi)).map(UserFolder::from));
    for layer in &mut all {
        layer.whole.take_if(|whole| whole.is_for(Engine::Pulumi));
    }
    all.sort_by_key(|layer| layer.name.span.source.layer);
    Some(Stack { mapping: Some(mapping), ..Stack::new(base, all) })
}

/// One provider's overlay, and the layers over it.
pub struct Stack {
    base: Option<Folder>,
    layers: Vec<UserFolder>,
    mapping: Option<Arc<Mapping>>,
    /// With no base, the overlays that the layers may have meant.
    names_below: Vec<String>,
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

    /// One folder with the rules of all.
    pub fn flatten(self, running: Option<Running<'_>>, sink: &mut Diagnostics) -> Option<Folder> {
        let mapping = self.mapping.clone();
        let version = Version::unknown();
        let has_snapshot =
            self.base.is_some() || self.layers.iter().any(|layer| layer.whole.is_some());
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
            let base = sink.keep(self.base.ok_or_else(|| no_schema(&name, &self.names_below)))?;
            return Some(Folder { sources: [base.sources, sources].concat(), ..base });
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

    /// Whether one of its headings can only be a type of that engine's.
    pub fn has_rules_for(&self, engine: Engine) -> bool {
        headings(&self.sources).iter().map(Glob::as_str).any(|heading| match engine {
            Engine::Terraform => !is_token(heading) && heading != "*",
            Engine::Pulumi => is_token(heading),
        })
    }
}

/// The error for a layer that has the snapshot of an overlay below, under another name. That
/// overlay would hide it.
fn misnamed(layer: &UserFolder, names_below: &[String]) -> Option<Diagnostic> {
    let provider = &layer.whole.as_ref()?.current().provider;
    let meant = names_below.iter().find(|name| *name == provider)?;
    let message =
        format!("this folder has the snapshot of `{meant}`, but is called `{}`", layer.name.value);
    let help =
        format!("write `name = \"{meant}\"`, so that its rules lie over those of that overlay");
    Some(Diagnostic::error(Code::WrongFile, message).at(&layer.name.span).help(help))
}

fn no_schema(name: &Located<String>, names_below: &[String]) -> Diagnostic {
    let message =
        format!("no overlay below is called `{}`, and this folder has no snapshot", name.value);
    let help = "add one with `schema-compiler import SCHEMA --into DIR --release V`";
    let close_names =
        names_below.iter().map(String::as_str).filter(|other| is_close(&name.value, other));
    let help = Help::nearest(&name.value, close_names).unwrap_or(help.into());
    Diagnostic::error(Code::UnknownRelease, message).at(&name.span).help(help)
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
