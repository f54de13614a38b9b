//! Holds the rules against the schema, and builds the runtime's tables from those that fit.

mod autoname;
mod constraints;
mod coverage;
mod erasure;
mod examples;
mod fit;
mod identity;
mod origins;
mod precedence;
mod resolve;
mod secrets;
mod upgrades;

use std::collections::BTreeMap;

use bumpalo::Bump;
use coverage::Coverage;
use foldhash::HashMap;
use schema_runtime::{Provider, Resource};
pub(crate) use upgrades::{Drift, Unhandled};

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::model::{BlockId, Blocks, Engine, MOST_FIELDS, ResourceSchema};
use crate::overlay::{FieldRule, Overlay, Section};
use crate::project::Folder;
use crate::source::Span;

/// One provider's tables, with the rules that they came from.
pub(crate) struct Checked<'a> {
    pub(crate) folder: &'a Folder,
    pub(crate) table: &'a Provider<'a>,
    pub(crate) unhandled: Vec<Unhandled<'a>>,
    overlay: Overlay<'a>,
    notes: HashMap<&'a str, Notes<'a>>,
}

/// What is known of a resource beside its table.
#[derive(Default)]
struct Notes<'a> {
    /// The positions of the sections that match it.
    sections: Vec<usize>,
    /// The replacements that its identity and scope imply.
    implied: Vec<FieldRule<'a>>,
    has_structs: bool,
    /// Where the `identity_when` that holds is written.
    identity_when: Option<Span>,
}

struct Checker<'c, 'a> {
    folder: &'a Folder,
    arena: &'a Bump,
    overlay: &'c Overlay<'a>,
    sink: &'c mut Diagnostics,
    coverage: Coverage,
    /// The folder's blocks, and those that upgrade steps make of them.
    drafts: Blocks,
    /// For each previous type, the resource that reads it.
    successors: BTreeMap<&'a str, (&'a str, Span)>,
    unhandled: Vec<Unhandled<'a>>,
    /// The rules whose patterns have been looked at, each with whether the resource allows the warning.
    judged_patterns: foldhash::HashSet<(crate::source::SpanKey, bool)>,
    /// How many more fields may be resolved. `None` once a limit has stopped the check.
    room: Option<usize>,
}

/// The resource being checked.
struct Subject<'s, 'a> {
    name: &'a str,
    schema: &'a ResourceSchema,
    /// The narrowest first.
    sections: Vec<&'s Section<'a>>,
}

pub(crate) fn provider<'a>(folder: &'a Folder, arena: &'a Bump, sink: &mut Diagnostics) -> Checked<'a> {
    let mut overlay = Overlay::read(&folder.sources, folder.current(), &folder.blocks, arena, sink);
    overlay.sections.sort_by_key(|section| std::cmp::Reverse(section.name.value.narrowness()));
    let mut notes: HashMap<&str, Notes<'_>> = HashMap::default();
    for (position, section) in overlay.sections.iter().enumerate() {
        section.resources.iter().for_each(|name| notes.entry(name).or_default().sections.push(position));
    }

    let mut checker = Checker {
        folder,
        arena,
        overlay: &overlay,
        sink,
        coverage: Coverage::default(),
        drafts: folder.blocks.clone(),
        successors: BTreeMap::new(),
        unhandled: Vec::new(),
        judged_patterns: Default::default(),
        room: Some(MOST_FIELDS),
    };
    checker.check_settings();
    let mut resources = Vec::new();
    for (name, schema) in &folder.current().resources {
        let notes = notes.entry(name).or_default();
        let subject =
            Subject { name, schema, sections: notes.sections.iter().map(|at| &overlay.sections[*at]).collect() };
        resources.push(&*arena.alloc(checker.resource(&subject, notes)));
        if checker.room.is_none() {
            break;
        }
    }
    let Checker { coverage, drafts, unhandled, room, .. } = checker;
    if room.is_some() {
        coverage.report(&drafts, sink);
    }
    if sink.error_count() + sink.warning_count() > 0 {
        secrets::mask_literals(folder, &overlay);
    }

    let (name, release) = (&folder.header.name.value, folder.header.release.value.as_str());
    let table = arena.alloc(Provider::new(name, release, arena.alloc_slice_copy(&resources)));
    Checked { folder, table, unhandled, overlay, notes }
}

impl<'a> Checker<'_, 'a> {
    fn resource(&mut self, subject: &Subject<'_, 'a>, notes: &mut Notes<'a>) -> Resource<'a> {
        let settings = self.scope(subject, &mut notes.implied);
        let keys = self.identity(subject, settings, &mut notes.implied);
        let mut table = self.resolve(subject, &notes.implied).schema_version(subject.schema.version);
        table = self.add_delete_rules(subject, table.identity(keys).scope(settings), &mut notes.identity_when);
        table = table.constraints(self.constraints(subject)).previous_types(self.previous_types(subject));
        table = table.also_secret(self.other_secrets(subject, &table));
        table = table.upgrades(self.upgrades(subject, &table));
        self.check_examples(subject, &table);
        self.warn_of_keys_that_replace(subject, &table);
        let structs = subject.sections.iter().filter_map(|section| Some((*section, section.structs.as_ref()?)));
        notes.has_structs = self.narrowest(subject, "structs", structs, |on| *on).is_some_and(|rule| rule.value);

        let is_runtime = |code: &Code| if let Code::Runtime(code) = code { Some(*code) } else { None };
        table =
            table.allow(self.set(subject.sections.iter().flat_map(|section| &section.allow).filter_map(is_runtime)));
        let is_complete = |section: &&Section<'_>| section.lists_replacements && section.name.value.is_exact();
        // Only some Pulumi schemas say what replaces, and some for a part of their resources alone.
        let upstream_knows = self.folder.current().engine == Engine::Pulumi
            && self.folder.blocks.reachable_fields(&[subject.root()]).any(|field| field.facts.replaces);
        let is_known = upstream_knows || subject.sections.iter().any(is_complete);
        if is_known { table.replacement_known() } else { table }
    }

    /// Sorted and without repeats, so that the order of files and keys leaves no trace.
    fn set<T: Copy + Ord>(&self, items: impl IntoIterator<Item = T>) -> &'a [T] {
        self.arena.alloc_slice_fill_iter(items.into_iter().collect::<std::collections::BTreeSet<_>>())
    }

    fn warn(&mut self, subject: &Subject<'_, 'a>, warning: Diagnostic) {
        if !subject.allows(warning.code) {
            self.sink.push_once(warning);
        }
    }
}

impl Subject<'_, '_> {
    fn root(&self) -> BlockId {
        self.schema.block
    }

    fn allows(&self, code: Code) -> bool {
        self.sections.iter().any(|section| section.allow.contains(&code))
    }
}
