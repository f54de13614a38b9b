//! Each fact with its layer, its place and the rules that lost to it. Nothing else works out
//! precedence.

mod example;
mod fact;
mod upgrade;

use std::rc::Rc;

pub use example::ResolvedExample;
pub use fact::{Fact, Origin, Standing, Stated, Wildcard};
use schema_runtime::path::field_names;
use schema_runtime::table::Block;
use schema_runtime::{Ignored, Provider, Resource};
pub(crate) use upgrade::spell_upgrade;
pub use upgrade::{Drift, Loss, ResolvedStep, ResolvedUpgrade, Unhandled};

use crate::folder::Folder;
use crate::glob::outwards;
use crate::source::Span;

/// One provider. It exists whatever is wrong, and then has the sound rules alone.
pub struct Resolved<'a> {
    pub folder: &'a Folder,
    pub table: &'a Provider<'a>,
    /// In the order of the table's.
    pub resources: Vec<ResolvedResource<'a>>,
    /// Whether its settings and data sources get structs.
    pub has_structs: bool,
}

pub struct ResolvedResource<'a> {
    pub table: Resource<'a>,
    /// On the resource as a whole.
    pub facts: Vec<Fact<'a>>,
    /// The root first. A block that many paths reach under the same rules is here once.
    pub(crate) blocks: Vec<Vec<ResolvedField<'a>>>,
    pub upgrades: Vec<ResolvedUpgrade<'a>>,
    pub unhandled: Vec<Unhandled<'a>>,
    pub losses: Vec<Loss<'a>>,
    pub examples: Vec<ResolvedExample<'a>>,
    pub has_structs: bool,
}

/// A field that has facts or blocks.
pub(crate) struct ResolvedField<'a> {
    pub(crate) name: &'a str,
    pub(crate) facts: Vec<Fact<'a>>,
    /// Positions in [`ResolvedResource::blocks`].
    pub(crate) blocks: Vec<usize>,
}

impl<'a> Resolved<'a> {
    pub fn resource(&self, name: &str) -> Option<&ResolvedResource<'a>> {
        let position =
            self.resources.binary_search_by_key(&name, |resource| resource.table.name()).ok()?;
        Some(&self.resources[position])
    }
}

impl<'a> ResolvedResource<'a> {
    pub(crate) fn new(name: &'a str) -> Self {
        let table = Resource::new(name, const { &Block::new(&[]) });
        ResolvedResource {
            table,
            facts: Vec::new(),
            blocks: Vec::new(),
            upgrades: Vec::new(),
            unhandled: Vec::new(),
            losses: Vec::new(),
            examples: Vec::new(),
            has_structs: false,
        }
    }

    pub fn fact(&self, key: &str) -> Option<&Fact<'a>> {
        self.facts.iter().find(|fact| fact.key == key)
    }

    pub(crate) fn origin_of(&self, key: &str) -> Option<Rc<Origin>> {
        self.fact(key)?.stated.origin.clone()
    }

    /// The facts of the field at a table's `path`.
    pub fn facts_on(&self, path: &str) -> &[Fact<'a>] {
        let mut blocks: &[usize] = &[0];
        let mut facts: &[Fact<'a>] = &[];
        for name in field_names(path) {
            let mut fields = blocks.iter().filter_map(|block| self.blocks.get(*block)).flatten();
            let Some(field) = fields.find(|field| field.name == name) else { return &[] };
            blocks = &field.blocks;
            facts = &field.facts;
        }
        facts
    }

    /// The nearest block around `path` that has a fact of its own under `key`, and that fact.
    pub fn source_of_inherited<'p>(
        &self,
        path: &'p str,
        key: &str,
    ) -> Option<(&'p str, &Fact<'a>)> {
        for outer in outwards(path).skip(1) {
            let is_own = |fact: &&Fact<'a>| fact.key == key && fact.standing == Standing::Holds;
            if let Some(fact) = self.facts_on(outer).iter().find(is_own) {
                return Some((outer, fact));
            }
        }
        None
    }

    /// The rule by which a diff has ignored a difference.
    pub fn cause_of(&self, ignored: &Ignored) -> Option<&Span> {
        let path = ignored.field();
        let reason = *ignored.reasons.first()?;
        let word = reason.word();
        for outer in outwards(&path) {
            let mut causes = self
                .facts_on(outer)
                .iter()
                .filter(|fact| fact.key == word || fact.words.contains(&word));
            if let Some(fact) = causes.nth(reason.position()) {
                return fact.stated.span();
            }
        }
        if let Some(fact) = self.facts.iter().find(|fact| fact.words.contains(&word)) {
            return fact.stated.span();
        }
        // The rule may be on the other field of a pair.
        let (block, name) = path.rsplit_once('.').unwrap_or(("", &path));
        let fields = self
            .table
            .field(block)
            .and_then(|outer| self.table.block_of(outer.ty()))
            .unwrap_or(self.table.block());
        for field in fields.fields() {
            if field
                .all_rules()
                .iter()
                .any(|rule| rule.name() == word && rule.other_paths("") == [name])
            {
                let beside = if block.is_empty() {
                    field.name().to_owned()
                } else {
                    format!("{block}.{}", field.name())
                };
                return self.facts_on(&beside).iter().find(|fact| fact.key == word)?.stated.span();
            }
        }
        // A later step may have renamed the field.
        let steps =
            self.upgrades.iter().flat_map(|upgrade| &upgrade.steps).filter(|step| step.key == word);
        steps.min_by_key(|step| step.subject != path).map(|step| &step.span)
    }
}
