//! A user's folders, each a layer over the overlay of its name.
//!
//! The overlay below was written for its own release, and stays held against that. The user's rules
//! may be about another, so that release lends the resources and fields that they need.

mod misfits;
mod stack;
mod widen;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use misfits::{Forgiven, is_users_misfit, leave_out_misfits};
use schema_engine::pulumi::bridge::Mapping;
pub use stack::{Running, Stack};

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::disk::Loader;
use crate::folder::{Folder, Footing, Schema, UserFolder};
use crate::model::{Engine, Version};
use crate::project::Project;
use crate::shipped::Shipped;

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

/// What the providers themselves say, or files in their place.
pub trait Plugins {
    /// The mappings of some Pulumi packages. `is_of_use` says by a package's name whether one could be.
    fn mappings(
        &mut self,
        _is_of_use: &dyn Fn(&str) -> bool,
        _sink: &mut Diagnostics,
    ) -> Vec<Arc<Mapping>> {
        Vec::new()
    }

    /// The schema for an overlay that has no snapshot, and whose rules are in this engine's names.
    fn schema(&mut self, _name: &str, _engine: Engine, _sink: &mut Diagnostics) -> Option<String> {
        None
    }

    /// Whose rule is left out, and no error, if it does not fit such a schema.
    fn forgiven(&self) -> Forgiven {
        Forgiven::Shipped
    }
}

/// For a command that asks no provider.
pub struct NoPlugins;

impl Plugins for NoPlugins {}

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
    plugins: &mut dyn Plugins,
    sink: &mut Diagnostics,
) -> Project {
    let mut layers = load(loader, roots, sink);
    let (root, mut below, mut natives) = match base {
        Base::Folder(root) => {
            let Project { providers, unbound, .. } = loader.project(root, sink);
            (root.to_owned(), providers, unbound.into_iter().map(UserFolder::from).collect())
        }
        Base::Shipped(shipped) => (PathBuf::new(), Vec::new(), shipped.natives()),
    };
    for own in natives.extract_if(.., |own| !own.suits_native()) {
        layers.entry(own.name.value.clone()).or_default().insert(0, own);
    }
    let mut names_below = Vec::from_iter(natives.iter().map(|own| own.name.value.clone()));
    let is_read = |name: &str| layers.contains_key(name) || demand.has_provider(name);
    if let Base::Shipped(shipped) = base {
        // Only these can stand for a package alone, and so spare it the question for its mapping.
        let names = shipped.names().filter(|name| is_read(name) && shipped.is_for_pulumi(name));
        below.extend(names.filter_map(|name| loader.shipped(shipped, name, sink)));
        natives.retain(|own| is_read(&own.name.value));
    }

    let has_terraform_layer =
        layers.values().flatten().any(|layer| layer.has_rules_for(Engine::Terraform));
    let has_terraform_base = matches!(base, Base::Shipped(_))
        || below.iter().any(|folder| folder.is_for(Engine::Terraform));
    let stands_alone = |package: &str| {
        below.iter().any(|folder| folder.is_called(package) && folder.is_for(Engine::Pulumi))
    };
    let mappings = plugins.mappings(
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
    match base {
        Base::Folder(_) => {
            names_below.extend(below.iter().map(|own| own.header.name.value.clone()))
        }
        Base::Shipped(shipped) => names_below.extend(shipped.names().map(str::to_owned)),
    }
    for native in natives {
        stacks.extend(take_native(native, &stacks, &mut layers));
    }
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
    let providers = stacks.into_iter().filter_map(|stack| bind(stack, plugins, sink)).collect();
    Project::new(root, providers, Vec::new(), sink)
}

/// An overlay with no snapshot, under the layers that are about its package. There is none where
/// the package of that name is a bridged one.
fn take_native(
    native: UserFolder,
    stacks: &[Stack],
    layers: &mut BTreeMap<String, Vec<UserFolder>>,
) -> Option<Stack> {
    let name = native.name.value.clone();
    if stacks.iter().flat_map(|stack| &stack.mapping).any(|mapping| mapping.package == name) {
        return None;
    }
    let mut own = vec![native];
    if let Some(all) = layers.get_mut(&name) {
        own.extend(all.iter().filter(|layer| layer.suits_native()).cloned());
        all.retain(|layer| layer.has_rules_for(Engine::Terraform));
    }
    layers.retain(|_, all| !all.is_empty());
    Some(Stack::new(None, own))
}

/// Holds a stack that has no snapshot against the provider's own schema, if that can be had.
fn bind(stack: Stack, plugins: &mut dyn Plugins, sink: &mut Diagnostics) -> Option<Folder> {
    let lowest = stack.layers.first().filter(|_| !stack.has_snapshot() && stack.mapping.is_none());
    let schema = lowest.and_then(|lowest| {
        let engine = if lowest.suits_native() { Engine::Pulumi } else { Engine::Terraform };
        plugins.schema(&lowest.name.value, engine, sink)
    });
    let version = &Version::unknown();
    let running = schema.as_deref().map(|text| Running { version, schema: Schema::Printed(text) });
    let mut folder = stack.flatten(running, sink)?;
    if schema.is_some() && folder.footing == Footing::Live {
        sink.extend(leave_out_misfits(&mut folder, plugins.forgiven()));
    }
    Some(folder)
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
