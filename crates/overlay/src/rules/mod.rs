//! The language: one file a key, which reads it, checks it, puts it in the table, spells it, and
//! says what a change to it does.

mod allow;
mod condition;
mod constraints;
mod deletes;
mod examples;
mod field;
mod holds_object;
mod identity;
mod identity_when;
pub mod misplaced;
mod other_secrets;
mod place;
mod previous_types;
mod probed;
mod publish;
mod refuse;
mod scope;
mod sections;
mod serve;
mod structs;
pub mod suits;
mod upgrades;

use std::collections::BTreeMap;
use std::rc::Rc;

use bumpalo::Bump;
pub use field::compare_field;
use foldhash::HashMap;
use schema_runtime::Provider;
use sections::Sections;

use crate::check::Checker;
use crate::check::rank::Heading;
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::folder::Folder;
use crate::impact::{Comparison, RuleChange};
use crate::model::{BlockId, Blocks, ResourceSchema};
use crate::probed::setup;
use crate::resolved::{Resolved, ResolvedResource};
use crate::syntax::header::FILE_KEYS;
use crate::syntax::node::Node;
use crate::syntax::reader::{Path, Reader};
use crate::syntax::tokens::Names;

/// In the order in which they are resolved: each may look at what those before it have put in the
/// table.
const RULES: &[Rule] = &[
    probed::RULE,
    identity::RULE,
    identity_when::RULE,
    scope::RULE,
    deletes::RULE,
    holds_object::RULE,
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
struct SectionRules<'a> {
    identity: identity::WrittenIdentity<'a>,
    identity_when: identity_when::WrittenIdentityWhen,
    scope: scope::WrittenScope<'a>,
    deletes: deletes::WrittenDeletes,
    holds_object: holds_object::HoldsObject,
    allow: allow::AllowedCodes,
    constraints: constraints::WrittenConstraints,
    refusals: refuse::WrittenRefusals<'a>,
    fields: field::FieldRules<'a>,
    upgrades: upgrades::UpgradeRules<'a>,
    previous_types: previous_types::PreviousTypes<'a>,
    examples: examples::WrittenExamples<'a>,
    structs: structs::WantsStructs,
}

/// Some keys of a section, and all that is done with them.
struct Rule {
    keys: fn() -> Vec<&'static str>,
    /// Where the value of each key has names.
    names: fn(&str) -> Names,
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
    written: SectionRules<'a>,
}

/// The resource being resolved.
struct Subject<'s, 'a> {
    name: &'a str,
    schema: &'a ResourceSchema,
    blocks: &'a Blocks,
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
        scope::settings_of(self).contains(&setting)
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

fn names_in(key: &str) -> Names {
    let rule = RULES.iter().find(|rule| (rule.keys)().contains(&key));
    rule.map_or(Names::Nowhere, |rule| (rule.names)(key))
}

/// Every key and word of the language.
pub fn vocabulary() -> Vec<Vocabulary> {
    let mut all = vec![
        Vocabulary::Keys("file", FILE_KEYS.to_vec()),
        Vocabulary::Keys("section", section_keys()),
    ];
    all.push(Vocabulary::Keys("testTable", condition::TEST_KEYS.to_vec()));
    all.push(Vocabulary::Keys("place", place::KEYS.to_vec()));
    all.push(Vocabulary::Keys("account", place::ACCOUNT_KEYS.to_vec()));
    all.push(Vocabulary::Keys("publish", publish::keys()));
    all.push(Vocabulary::Keys("probe", setup::KEYS.to_vec()));
    all.push(Vocabulary::Keys("form", setup::FORM_KEYS.to_vec()));
    all.push(Vocabulary::Keys("reply", setup::REPLY_KEYS.to_vec()));
    all.extend(RULES.iter().flat_map(|rule| (rule.vocabulary)()));
    all
}

/// The changes to the rules on a resource as a whole.
pub fn compare(comparison: &Comparison<'_>) -> Vec<RuleChange> {
    RULES.iter().flat_map(|rule| (rule.compare)(comparison)).collect()
}

/// Says by a resource's name whether to resolve it. Each is asked in its turn, so a caller can also
/// give up part-way.
pub type Choice<'c> = &'c dyn Fn(&str) -> bool;

pub const EVERY_RESOURCE: Choice<'static> = &|_| true;

/// Rules that apply nowhere are reported only if every resource is chosen.
pub(crate) fn resolve<'a>(
    folder: &'a Folder,
    arena: &'a Bump,
    is_chosen: Choice<'_>,
    sink: &mut Diagnostics,
) -> Resolved<'a> {
    let Sections { sections, serve, published, has_structs, strays, place, scope } =
        sections::read(folder, arena, sink);
    let mut sections_of: HashMap<&str, Vec<&Section<'a>>> = HashMap::default();
    for section in &sections {
        for name in &section.resources {
            sections_of.entry(name).or_default().push(section);
        }
    }
    let successors = &previous_types::successors(&sections);

    let mut checker = Checker::new(folder, arena, sink);
    checker.is_served = serve.is_some();
    let mut resources = Vec::new();
    for (name, schema) in folder.current().resources.iter().filter(|(name, _)| is_chosen(name)) {
        let sections = sections_of.remove(name.as_str()).unwrap_or_default();
        let probed = probed::Evidence::of(folder, name);
        let subject =
            Subject { name, schema, blocks: &folder.blocks, sections, probed, successors };
        let mut outcome = Outcome { resource: ResolvedResource::new(name), implied: Vec::new() };
        outcome.resource.table = outcome.resource.table.schema_version(schema.version);
        outcome.resource.has_structs = has_structs;
        for rule in RULES {
            (rule.resolve)(&mut checker, &subject, &mut outcome);
        }
        resources.push(outcome.resource);
        if checker.room.is_none() {
            break;
        }
    }
    if checker.room.is_some()
        && !folder.is_excerpt
        && resources.len() == folder.current().resources.len()
    {
        checker.coverage.report(&checker.drafts, sink);
    }
    let served = serve.map(|key| serve::resolve(folder, arena, &key, &mut resources, sink));
    if sink.error_count() + sink.warning_count() > 0 {
        folder.mask_literals();
        misplaced::advise(folder, &strays, sink);
    }

    let tables: Vec<_> = resources.iter().map(|resource| &*arena.alloc(resource.table)).collect();
    let name = &folder.header.name.value;
    let release = folder.header.release.value.as_str();
    let place = place::resolve(arena, place, scope, &tables);
    let mut table = Provider::new(name, release, arena.alloc_slice_copy(&tables));
    table = table.placed_by(place).published(published);
    if let Some(served) = served {
        table = table.served_with(served.settings).reading(served.data_sources);
    }
    Resolved { folder, table: arena.alloc(table), resources, has_structs }
}
