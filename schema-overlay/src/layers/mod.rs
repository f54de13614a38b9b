//! A user's folders, each a layer over the overlay of its name.
//!
//! The overlay below was written for its own release, and stays held against that. The user's rules may be about
//! another, so that release lends the resources and fields that they need.

mod widen;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bumpalo::Bump;

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::folder::{Folder, Header, UserFolder};
use crate::glob::Glob;
use crate::model::Version;
use crate::project::Project;
use crate::shipped::Shipped;
use crate::source::{Located, Source};
use crate::syntax::node::{self, Node};
use crate::{disk, rules};

/// What the layers lie on.
#[derive(Clone, Copy)]
pub enum Base<'b> {
    Folder(&'b Path),
    Shipped(Shipped),
}

/// By provider, the lowest first.
pub fn load(roots: &[PathBuf], sink: &mut Diagnostics) -> BTreeMap<String, Vec<UserFolder>> {
    let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for folder in disk::load_layers(roots, sink) {
        by_name.entry(folder.name.value.clone()).or_default().push(folder);
    }
    by_name
}

/// Of the shipped providers it has those with a layer, and those whose name `is_wanted`.
pub fn project(base: Base<'_>, roots: &[PathBuf], is_wanted: impl Fn(&str) -> bool, sink: &mut Diagnostics) -> Project {
    let mut layers = load(roots, sink);
    let (root, below) = match base {
        Base::Folder(root) => (root.to_owned(), disk::load(root, sink).providers),
        Base::Shipped(shipped) => {
            let names = shipped.names().filter(|name| layers.contains_key(*name) || is_wanted(name));
            (PathBuf::new(), names.filter_map(|name| shipped.folder(name, sink)).collect())
        }
    };
    let mut stacks = Vec::new();
    for folder in below {
        let layers = layers.remove(&folder.header.name.value).unwrap_or_default();
        stacks.push(Stack::new(Some(folder), layers));
    }
    stacks.extend(layers.into_values().map(|layers| Stack::new(None, layers)));
    let providers = stacks.into_iter().filter_map(|stack| stack.flatten(None, sink)).collect();
    Project::new(root, providers, Vec::new(), sink)
}

/// One provider's overlay, and the layers over it.
pub struct Stack {
    base: Option<Folder>,
    layers: Vec<UserFolder>,
}

/// The provider that the rules are to stand in front of.
pub struct Running<'r> {
    pub version: &'r Version,
    /// As an engine prints it.
    pub schema: &'r str,
}

impl Stack {
    /// With no `base`, a lowest layer that has a snapshot is one.
    pub fn new(base: Option<Folder>, mut layers: Vec<UserFolder>) -> Stack {
        let is_whole = layers.first().is_some_and(|layer| layer.whole.is_some());
        let base = if base.is_none() && is_whole { layers.remove(0).whole } else { base };
        Stack { base, layers }
    }

    /// Whether the running provider may have names that the snapshots lack, or lack some that they have.
    pub fn needs_schema_of(&self, version: &Version) -> bool {
        let is_known = |base: &Folder| base.header.release.value == *version && base.current().only.is_empty();
        !self.layers.is_empty() && !self.base.as_ref().is_some_and(is_known)
    }

    /// One folder with the rules of all.
    pub fn flatten(self, running: Option<Running<'_>>, sink: &mut Diagnostics) -> Option<Folder> {
        let Some(name) = self.layers.first().map(|layer| layer.name.clone()) else { return self.base };
        let sources: Vec<_> = self.layers.iter().flat_map(|layer| layer.sources.clone()).collect();
        let mut releases: Vec<_> = self.layers.into_iter().filter_map(|layer| layer.whole).collect();
        if let Some(Running { version, schema }) = running {
            let release = Located { value: version.clone(), span: name.span.clone() };
            releases.push(sink.keep(Folder::of_schema(Header { name: name.clone(), release }, schema))?);
        }
        let Some(mut actual) = releases.pop() else {
            let base = sink.keep(self.base.ok_or_else(|| no_schema(&name)))?;
            return Some(Folder { sources: [base.sources, sources].concat(), ..base });
        };
        actual.sources.clone_from(&sources);
        let is_usable = |base: &Folder| base.current().engine == actual.current().engine;
        let Some(mut base) = self.base.filter(is_usable) else { return Some(actual) };

        report_unknown_names(&actual, sink);
        let headings = headings(&sources);
        for other in releases.iter().chain([&actual]) {
            let widened = widen::widen(&mut base, other, &headings);
            sink.keep(widened.map_err(|cause| Diagnostic::error(Code::InvalidSchema, cause)))?;
        }
        base.sources.extend(sources);
        Some(base)
    }
}

fn no_schema(name: &Located<String>) -> Diagnostic {
    let message = format!("no overlay below is called `{}`, and this folder has no snapshot", name.value);
    let help = "add one with `schema-compiler import SCHEMA --into DIR --release V`, and set `release = \"V\"` here";
    Diagnostic::error(Code::UnknownRelease, message).at(&name.span).help(help)
}

/// Alone, the layers may lack what another rule of theirs relies on. So only their names are judged.
fn report_unknown_names(layers: &Folder, sink: &mut Diagnostics) {
    let mut all = Diagnostics::default();
    rules::resolve(layers, &Bump::new(), &mut all);
    let is_unknown_name = |found: &&Diagnostic| [Code::UNKNOWN_FIELD, Code::UNKNOWN_RESOURCE].contains(&found.code);
    sink.extend(all.sorted().into_iter().filter(is_unknown_name).cloned());
}

fn headings(sources: &[Arc<Source>]) -> Vec<Glob> {
    let mut headings = Vec::new();
    for source in sources {
        let Some(tree) = node::parse(source, &mut Diagnostics::default()) else { continue };
        let sections = Node::root(source, &tree).get("resources").and_then(|table| table.entries().ok());
        headings.extend(sections.iter().flatten().map(|section| Glob::new(section.name)));
    }
    headings
}
