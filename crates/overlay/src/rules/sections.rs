//! Reads a folder's files into sections, each with the resources that it matches.

use std::cmp::Reverse;
use std::rc::Rc;
use std::sync::Arc;

use bumpalo::Bump;
use schema_engine::pulumi::bridge::{Mapping, is_token};
use schema_runtime::table::Place;

use super::misplaced::Strays;
use super::publish::{self, Published};
use super::{RULES, Section, SectionRules, names_in, place, scope, section_keys, serve, structs};
use crate::check::rank::Heading;
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Help, listed};
use crate::folder::{Folder, PROVIDER_FILE};
use crate::glob::Glob;
use crate::model::{Engine, Release};
use crate::probed::setup::Setup;
use crate::source::Span;
use crate::syntax::header::FILE_KEYS;
use crate::syntax::node::{self, Node};
use crate::syntax::reader::Reader;
use crate::syntax::{pruning, tokens};

pub(super) struct Sections<'a> {
    /// The narrowest first.
    pub(super) sections: Vec<Section<'a>>,
    /// The place that asks for serving.
    pub(super) serve: Option<Span>,
    pub(super) published: Published<'a>,
    /// Whether the provider's own file asks for structs.
    pub(super) has_structs: bool,
    pub(super) strays: Strays,
    pub(super) place: Option<Place<'a>>,
    /// The settings of the provider's own scope.
    pub(super) scope: Vec<&'a str>,
}

pub(super) fn read<'a>(
    folder: &'a Folder,
    arena: &'a Bump,
    sink: &mut Diagnostics,
) -> Sections<'a> {
    let release = folder.has_schema().then(|| folder.current());
    let mut sections = Vec::new();
    let mut serve = None;
    let mut published: Published<'a> = &[];
    let mut has_structs = false;
    let keys = section_keys();
    let mut strays = Strays::default();
    let mut place = None;
    let mut own_scope = Vec::new();
    for source in &folder.sources {
        let Some(mut tree) = node::parse(source, sink) else { continue };
        if let Some(mapping) = &folder.mapping {
            tokens::translate(&mut tree, mapping, names_in);
        }
        for misfit in folder.misfits.iter().filter(|place| Arc::ptr_eq(&place.source, source)) {
            pruning::remove_rule_at(&mut tree, &misfit.range);
        }
        let mut reader = Reader {
            arena,
            release,
            blocks: &folder.blocks,
            sink,
            roots: Vec::new(),
            hooks: Vec::new(),
        };
        let root = Node::root(source, &tree);
        root.only(FILE_KEYS, reader.sink);
        if source.path.ends_with(PROVIDER_FILE) {
            if let Some(section) = scope::of_provider(&mut reader, &root) {
                own_scope.extend(scope::all_names(&section));
                sections.push(section);
            }
            place = place::read(&mut reader, &root, place);
            Setup::of(&root, reader.sink);
            serve = serve.or(serve::read(&mut reader, &root));
            published = publish::read(&mut reader, &root).unwrap_or(published);
            has_structs = structs::of_provider(&mut reader, &root).unwrap_or(has_structs);
        } else {
            refuse_provider_keys(&root, reader.sink);
        }
        for node in
            reader.optional(&root, "resources", |_, node| node.entries()).unwrap_or_default()
        {
            let is_spare = folder.is_excerpt || folder.may_lack_names_in(source);
            if is_spare && !has_match(folder.current(), node.name) {
                continue;
            }
            node.only(&keys, reader.sink);
            match unmapped(folder, &node) {
                Some(warning) => reader.sink.push(warning),
                None => {
                    sections.push(read_section(&mut reader, &node, folder.mapping.as_deref()));
                    strays.find_in(&node, &keys, &reader);
                }
            }
        }
    }
    sections.sort_by_key(|section| Reverse(section.heading.rank));
    Sections { sections, serve, published, has_structs, strays, place, scope: own_scope }
}

fn has_match(release: &Release, heading: &str) -> bool {
    let glob = Glob::new(heading);
    release.resources.keys().any(|name| glob.matches(name))
}

fn refuse_provider_keys(root: &Node<'_>, sink: &mut Diagnostics) {
    for node in FILE_KEYS.iter().filter(|key| **key != "resources").filter_map(|key| root.get(key))
    {
        let message = format!("`{}` belongs in `{PROVIDER_FILE}`", node.name);
        sink.push(Diagnostic::error(Code::UnknownKey, message).at(&node.span()));
    }
}

/// One folder may serve both engines, so a layer's rules for the other one are no mistake.
fn unmapped(folder: &Folder, section: &Node<'_>) -> Option<Diagnostic> {
    let is_terraforms = folder.has_schema() && folder.is_for(Engine::Terraform);
    let is_mapped = |mapping: &Mapping| !Glob::new(section.name).types_in(mapping).is_empty();
    let warning = |message| {
        Diagnostic::warning(Code::Runtime(schema_runtime::Code::Skipped), message)
            .at(&section.span())
    };
    match folder.mapping.as_deref() {
        _ if !is_terraforms || !is_token(section.name) => None,
        Some(mapping) if is_mapped(mapping) => None,
        Some(mapping) => Some(
            warning(format!(
                "the package has no `{}`, so these rules are not applied",
                section.name
            ))
            .maybe_help(Help::nearest(
                section.name,
                mapping.types().map(|each| each.token.as_str()),
            )),
        ),
        None if section.span().source.layer.is_users() => Some(
            warning("these rules are in Pulumi's names, and are left out here".to_owned()).help(
                "they apply under Pulumi. `schema-compiler check --mapping FILE` checks them",
            ),
        ),
        None => None,
    }
}

fn read_section<'a>(
    reader: &mut Reader<'_, 'a>,
    node: &Node<'_>,
    mapping: Option<&Mapping>,
) -> Section<'a> {
    let heading = Rc::new(Heading::new(node.name, node.span()));
    let mut section = Section { heading, resources: Vec::new(), written: SectionRules::default() };
    if let Some(release) = reader.release {
        section.resources = match mapping.filter(|_| is_token(node.name)) {
            Some(mapping) => mapped_resources(release, &section.heading, mapping, reader.sink),
            None => matching_resources(release, &section.heading, reader.sink),
        };
        reader.roots =
            section.resources.iter().map(|name| release.resources[*name].block).collect();
    }
    for rule in RULES {
        (rule.read)(reader, node, &mut section);
    }
    warn_of_users_hooks(reader, &section);
    section
}

/// A layer is read at run time, so no build could link them.
fn warn_of_users_hooks(reader: &mut Reader<'_, '_>, section: &Section<'_>) {
    let code = Code::Runtime(schema_runtime::Code::HookNotLinked);
    for hook in reader.hooks.drain(..) {
        if hook.span.source.layer.is_users() && !section.written.allow.contains(&code) {
            let message = format!(
                "`{}` is not linked into this program, so its rule takes the safe side",
                hook.value
            );
            let help = "only a proxy that is built with your own tables can call it";
            reader.sink.push(Diagnostic::warning(code, message).at(&hook.span).help(help));
        }
    }
}

fn mapped_resources<'a>(
    release: &'a Release,
    heading: &Heading,
    mapping: &Mapping,
    sink: &mut Diagnostics,
) -> Vec<&'a str> {
    let types = heading.name.types_in(mapping);
    let known: Vec<_> =
        types.iter().filter_map(|each| release.resources.get_key_value(&each.name)).collect();
    if known.is_empty() {
        let names = listed(types.iter().map(|each| &each.name).take(3));
        let message =
            format!("`{}` stands for {names}, which the snapshot lacks", heading.name.as_str());
        sink.push(Diagnostic::error(Code::UNKNOWN_RESOURCE, message).at(&heading.span));
    }
    known.into_iter().map(|(name, _)| name.as_str()).collect()
}

fn matching_resources<'a>(
    release: &'a Release,
    heading: &Heading,
    sink: &mut Diagnostics,
) -> Vec<&'a str> {
    let all = &release.resources;
    let glob = &heading.name;
    let matched: Vec<_> = match all.get_key_value(glob.as_str()) {
        Some((name, _)) => vec![name.as_str()],
        None if glob.is_exact() => Vec::new(),
        None => all.keys().map(String::as_str).filter(|name| glob.matches(name)).collect(),
    };
    if matched.is_empty() && !sink.is_full() {
        let mut help = Help::nearest(glob.as_str(), all.keys().map(String::as_str));
        if !release.only.is_empty() {
            let cut = "the snapshot holds only what `import --only` chose";
            help = Some(help.map_or(cut.into(), |nearest| nearest.and(cut)));
        }
        let error = Diagnostic::error(
            Code::UNKNOWN_RESOURCE,
            format!("no resource matches `{}`", glob.as_str()),
        );
        sink.push(error.at(&heading.span).maybe_help(help));
    }
    matched
}
