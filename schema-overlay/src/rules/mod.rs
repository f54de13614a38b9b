//! The language: one file a key, which reads it, checks it, puts it in the table, spells it, and says what a change
//! to it does.

mod allow;
mod condition;
mod constraints;
mod deletes;
mod examples;
mod field;
mod identity;
mod identity_when;
mod other_secrets;
mod previous_types;
mod probed;
mod refuse;
mod scope;
mod serve;
mod structs;
mod upgrades;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use bumpalo::Bump;
pub use field::compare_field;
use foldhash::HashMap;
use schema_runtime::Provider;
use schema_runtime::internal::suggestion;

use crate::bridge::{Mapping, is_token};
use crate::check::Checker;
use crate::check::rank::Heading;
use crate::diagnostic::listed;
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::folder::{Folder, PROVIDER_FILE};
use crate::glob::Glob;
use crate::impact::{Comparison, RuleChange};
use crate::model::Engine;
use crate::model::{BlockId, Release, ResourceSchema};
use crate::probed::setup::{self, Setup};
use crate::resolved::{Resolved, ResolvedResource};
use crate::source::Span;
use crate::syntax::header::FILE_KEYS;
use crate::syntax::node::{self, Node};
use crate::syntax::reader::{Path, Reader};
use crate::syntax::tokens;

/// In the order in which they are resolved: each may look at what those before it have put in the table.
const RULES: &[Rule] = &[
    probed::RULE,
    identity::RULE,
    identity_when::RULE,
    scope::RULE,
    deletes::RULE,
    allow::RULE,
    constraints::RULE,
    refuse::RULE,
    field::RULE,
    other_secrets::RULE,
    upgrades::RULE,
    previous_types::RULE,
    examples::RULE,
    structs::RULE,
];

/// What one `[resources.NAME]` table says.
#[derive(Default)]
struct Written<'a> {
    identity: identity::Written<'a>,
    identity_when: identity_when::Written,
    scope: scope::Written<'a>,
    deletes: deletes::Written,
    allow: allow::Written,
    constraints: constraints::Written,
    refusals: refuse::Written<'a>,
    fields: field::Written<'a>,
    upgrades: upgrades::Written<'a>,
    previous_types: previous_types::Written<'a>,
    examples: examples::Written<'a>,
    structs: structs::Written,
}

/// Some keys of a section, and all that is done with them.
struct Rule {
    keys: fn() -> Vec<&'static str>,
    /// The keys and words inside its values.
    vocabulary: fn() -> Vec<Vocabulary>,
    read: for<'a> fn(&mut Reader<'_, 'a>, &Node<'_>, &mut Section<'a>),
    resolve: for<'a> fn(&mut Checker<'_, 'a>, &Subject<'_, 'a>, &mut Outcome<'a>),
    compare: fn(&Comparison<'_>) -> Vec<RuleChange>,
}

/// What may be written at one place, which is named as the JSON Schema names it.
pub enum Vocabulary {
    Keys(&'static str, Vec<&'static str>),
    Words(&'static str, Vec<&'static str>),
    /// Tables of several forms, each with its keys.
    Forms(&'static str, &'static [&'static [&'static str]]),
}

/// One `[resources.NAME]` table of one file.
struct Section<'a> {
    heading: Rc<Heading>,
    /// The names of the resources that it matches.
    resources: Vec<&'a str>,
    written: Written<'a>,
}

/// The resource being resolved.
struct Subject<'s, 'a> {
    name: &'a str,
    schema: &'a ResourceSchema,
    /// The narrowest first.
    sections: Vec<&'s Section<'a>>,
    probed: Option<probed::Evidence<'a>>,
    /// For each previous type, the first resource that reads it.
    successors: &'s BTreeMap<&'a str, previous_types::Successor<'a>>,
}

/// What the rules so far have made of it.
struct Outcome<'a> {
    resource: ResolvedResource<'a>,
    /// The rules on fields that follow from other rules.
    implied: Vec<field::FieldRule<'a>>,
}

impl<'a> Subject<'_, 'a> {
    fn root(&self) -> BlockId {
        self.schema.block
    }

    fn allows(&self, code: Code) -> bool {
        self.sections.iter().any(|section| section.written.allow.contains(&code))
    }

    fn warn(&self, sink: &mut Diagnostics, warning: Diagnostic) {
        if !self.allows(warning.code) {
            sink.push_once(warning);
        }
    }

    /// The types that it was, by a rule or by the schema, sorted.
    fn previous_types(&self) -> Vec<&'a str> {
        let written = self.sections.iter().flat_map(|section| &section.written.previous_types);
        let mut names: Vec<_> = written.map(|name| name.value).collect();
        names.extend(self.schema.aliases.iter().map(String::as_str));
        names.sort_unstable();
        names.dedup();
        names
    }

    fn written_keys(&self) -> &[Path] {
        identity::written_keys(self)
    }

    fn has_in_scope(&self, setting: &str) -> bool {
        scope::settings_of(self).any(|name| name == setting)
    }

    /// Its own type, and then the previous ones.
    fn type_names(&self) -> Vec<&'a str> {
        [vec![self.name], self.previous_types()].concat()
    }
}

fn section_keys() -> Vec<&'static str> {
    let mut keys: Vec<_> = RULES.iter().flat_map(|rule| (rule.keys)()).collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// Every key and word of the language.
pub fn vocabulary() -> Vec<Vocabulary> {
    let mut all = vec![Vocabulary::Keys("file", FILE_KEYS.to_vec()), Vocabulary::Keys("section", section_keys())];
    all.push(Vocabulary::Keys("testTable", condition::TEST_KEYS.to_vec()));
    all.push(Vocabulary::Keys("probe", setup::KEYS.to_vec()));
    all.push(Vocabulary::Keys("reply", setup::REPLY_KEYS.to_vec()));
    all.extend(RULES.iter().flat_map(|rule| (rule.vocabulary)()));
    all
}

/// The changes to the rules on a resource as a whole.
pub fn compare(comparison: &Comparison<'_>) -> Vec<RuleChange> {
    RULES.iter().flat_map(|rule| (rule.compare)(comparison)).collect()
}

pub(crate) fn resolve<'a>(folder: &'a Folder, arena: &'a Bump, sink: &mut Diagnostics) -> Resolved<'a> {
    let (sections, serve) = read_sections(folder, arena, sink);
    let mut sections_of: HashMap<&str, Vec<&Section<'a>>> = HashMap::default();
    for section in &sections {
        for name in &section.resources {
            sections_of.entry(name).or_default().push(section);
        }
    }
    let successors = &previous_types::successors(&sections);

    let (mut checker, mut resources) = (Checker::new(folder, arena, sink), Vec::new());
    for (name, schema) in &folder.current().resources {
        let sections = sections_of.remove(name.as_str()).unwrap_or_default();
        let subject = Subject { name, schema, sections, probed: probed::Evidence::of(folder, name), successors };
        let mut outcome = Outcome { resource: ResolvedResource::new(name), implied: Vec::new() };
        outcome.resource.table = outcome.resource.table.schema_version(schema.version);
        for rule in RULES {
            (rule.resolve)(&mut checker, &subject, &mut outcome);
        }
        resources.push(outcome.resource);
        if checker.room.is_none() {
            break;
        }
    }
    if checker.room.is_some() {
        checker.coverage.report(&checker.drafts, sink);
    }
    let settings = serve.map(|key| serve::resolve(folder, arena, &key, &mut resources, sink));
    if sink.error_count() + sink.warning_count() > 0 {
        folder.mask_literals();
    }

    let tables: Vec<_> = resources.iter().map(|resource| &*arena.alloc(resource.table)).collect();
    let (name, release) = (&folder.header.name.value, folder.header.release.value.as_str());
    let table = Provider::new(name, release, arena.alloc_slice_copy(&tables));
    let table = settings.map_or(table, |settings| table.served_with(settings));
    Resolved { folder, table: arena.alloc(table), resources }
}

/// The narrowest first, and the place that asks for serving.
fn read_sections<'a>(folder: &'a Folder, arena: &'a Bump, sink: &mut Diagnostics) -> (Vec<Section<'a>>, Option<Span>) {
    let release = folder.has_schema().then(|| folder.current());
    let (mut sections, mut serve, keys) = (Vec::new(), None, section_keys());
    for source in &folder.sources {
        let Some(mut tree) = node::parse(source, sink) else { continue };
        if let Some(mapping) = &folder.mapping {
            tokens::translate(&mut tree, mapping);
        }
        let mut reader = Reader { arena, release, blocks: &folder.blocks, sink, roots: Vec::new(), hooks: Vec::new() };
        let root = Node::root(source, &tree);
        root.only(FILE_KEYS, reader.sink);
        if source.path.ends_with(PROVIDER_FILE) {
            sections.extend(scope::of_provider(&mut reader, &root));
            Setup::of(&root, reader.sink);
            serve = serve.or(serve::read(&mut reader, &root));
        } else {
            refuse_provider_keys(&root, reader.sink);
        }
        for node in reader.optional(&root, "resources", |_, node| node.entries()).unwrap_or_default() {
            if folder.misfits.iter().any(|place| node.holds(place)) {
                continue;
            }
            node.only(&keys, reader.sink);
            match unmapped(folder, &node) {
                Some(warning) => reader.sink.push(warning),
                None => sections.push(read_section(&mut reader, &node, folder.mapping.as_deref())),
            }
        }
    }
    sections.sort_by_key(|section| Reverse(section.heading.rank));
    (sections, serve)
}

fn refuse_provider_keys(root: &Node<'_>, sink: &mut Diagnostics) {
    for node in FILE_KEYS.iter().filter(|key| **key != "resources").filter_map(|key| root.get(key)) {
        let message = format!("`{}` belongs in `{PROVIDER_FILE}`", node.name);
        sink.push(Diagnostic::error(Code::UnknownKey, message).at(&node.span()));
    }
}

/// One folder may serve both engines, so a layer's rules for the other one are no mistake.
fn unmapped(folder: &Folder, section: &Node<'_>) -> Option<Diagnostic> {
    let is_terraforms = folder.has_schema() && folder.is_for(Engine::Terraform);
    let is_mapped = |mapping: &Mapping| !mapping.matching(&Glob::new(section.name)).is_empty();
    let warning =
        |message| Diagnostic::warning(Code::Runtime(schema_runtime::Code::Skipped), message).at(&section.span());
    match folder.mapping.as_deref() {
        _ if !is_terraforms || !is_token(section.name) => None,
        Some(mapping) if is_mapped(mapping) => None,
        Some(mapping) => Some(
            warning(format!("the package has no `{}`, so these rules are not applied", section.name))
                .maybe_help(suggestion(section.name, mapping.types().map(|each| each.token.as_str()))),
        ),
        None if section.span().source.layer.is_users() => Some(
            warning("these rules are in Pulumi's names, and are left out here".to_owned())
                .help("they apply under Pulumi. `schema-compiler check --mapping FILE` checks them"),
        ),
        None => None,
    }
}

fn read_section<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>, mapping: Option<&Mapping>) -> Section<'a> {
    let heading = Rc::new(Heading::new(node.name, node.span()));
    let mut section = Section { heading, resources: Vec::new(), written: Written::default() };
    if let Some(release) = reader.release {
        section.resources = match mapping.filter(|_| is_token(node.name)) {
            Some(mapping) => mapped_resources(release, &section.heading, mapping, reader.sink),
            None => matching_resources(release, &section.heading, reader.sink),
        };
        reader.roots = section.resources.iter().map(|name| release.resources[*name].block).collect();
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
            let message = format!("`{}` is not linked into this program, so its rule takes the safe side", hook.value);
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
    let types = mapping.matching(&heading.name);
    let known: Vec<_> = types.iter().filter_map(|each| release.resources.get_key_value(&each.name)).collect();
    if known.is_empty() {
        let names = listed(types.iter().map(|each| &each.name).take(3));
        let message = format!("`{}` stands for {names}, which the snapshot lacks", heading.name.as_str());
        sink.push(Diagnostic::error(Code::UNKNOWN_RESOURCE, message).at(&heading.span));
    }
    known.into_iter().map(|(name, _)| name.as_str()).collect()
}

fn matching_resources<'a>(release: &'a Release, heading: &Heading, sink: &mut Diagnostics) -> Vec<&'a str> {
    let (all, glob) = (&release.resources, &heading.name);
    let matched: Vec<_> = match all.get_key_value(glob.as_str()) {
        Some((name, _)) => vec![name.as_str()],
        None if glob.is_exact() => Vec::new(),
        None => all.keys().map(String::as_str).filter(|name| glob.matches(name)).collect(),
    };
    if matched.is_empty() && !sink.is_full() {
        let mut help = Vec::from_iter(suggestion(glob.as_str(), all.keys().map(String::as_str)));
        if !release.only.is_empty() {
            help.push("the snapshot holds only what `import --only` chose".to_owned());
        }
        let error = Diagnostic::error(Code::UNKNOWN_RESOURCE, format!("no resource matches `{}`", glob.as_str()));
        sink.push(error.at(&heading.span).maybe_help((!help.is_empty()).then(|| help.join("\n"))));
    }
    matched
}
