//! The fields that only another release, or a previous type, marks sensitive.

use foldhash::HashSet;
use schema_runtime::Resource;

use super::{Checker, Subject};
use crate::model::{BlockId, Blocks};
use crate::overlay::{Overlay, secret_literals};
use crate::project::Folder;

/// Past this many paths, whole blocks are listed instead: too much is hidden, and never too little.
const MOST_PATHS: usize = 256;

/// A block of another release, and the current one in its place.
type Pair = (BlockId, Option<BlockId>);

struct Search<'s> {
    blocks: &'s Blocks,
    /// Pairs that have no such field below them.
    barren: HashSet<Pair>,
    open: Vec<Pair>,
    found: Vec<String>,
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn other_secrets(&self, subject: &Subject<'_, 'a>, table: &Resource<'a>) -> &'a [&'a str] {
        let mut search =
            Search { blocks: &self.folder.blocks, barren: HashSet::default(), open: Vec::new(), found: Vec::new() };
        for release in self.folder.releases.values() {
            for other in
                [subject.name].iter().chain(table.previous_type_names()).filter_map(|name| release.resources.get(*name))
            {
                search.block((other.block, Some(subject.root())), "");
            }
        }
        self.set(search.found.iter().map(|path| &*self.arena.alloc_str(path)))
    }
}

/// What a field of another release holds that the current one does not hide.
enum Lead {
    Secret,
    /// A block, with the number of maps around it.
    Block(Pair, usize),
}

impl<'s> Search<'s> {
    fn block(&mut self, pair: Pair, prefix: &str) {
        self.open.push(pair);
        for (name, lead) in self.leads(pair) {
            let path = format!("{prefix}{name}");
            match lead {
                Lead::Block(inner, _) if !self.has_secret(inner) => {}
                Lead::Block(inner, maps) if !self.open.contains(&inner) && self.found.len() <= MOST_PATHS => {
                    self.block(inner, &format!("{path}.{}", "*.".repeat(maps)));
                }
                // No list of paths reaches every level of a recursive type, so the field that recurs is hidden whole.
                _ => self.found.push(path),
            }
        }
        self.open.pop();
    }

    fn has_secret(&mut self, start: Pair) -> bool {
        let (mut seen, mut pending) = (HashSet::default(), vec![start]);
        while let Some(pair) = pending.pop() {
            if self.barren.contains(&pair) || !seen.insert(pair) {
                continue;
            }
            for (_, lead) in self.leads(pair) {
                let Lead::Block(inner, _) = lead else { return true };
                pending.push(inner);
            }
        }
        self.barren.extend(seen);
        false
    }

    fn leads(&self, (other, current): Pair) -> Vec<(&'s str, Lead)> {
        let (blocks, mut leads) = (self.blocks, Vec::new());
        for field in blocks.fields(other).iter().filter(|_| Some(other) != current) {
            let own = current.and_then(|block| blocks.field(block, &field.name));
            if own.is_some_and(|own| own.facts.sensitive || own.facts.write_only) {
                continue;
            }
            if field.facts.sensitive || field.facts.write_only {
                leads.push((field.name.as_str(), Lead::Secret));
                continue;
            }
            let own_blocks = own.map(|own| own.shape.blocks()).unwrap_or_default();
            for (inner, maps) in field.shape.blocks() {
                let twin = own_blocks.iter().find(|(_, own_maps)| *own_maps == maps).map(|(block, _)| **block);
                leads.push((field.name.as_str(), Lead::Block((*inner, twin), maps)));
            }
        }
        leads
    }
}

/// Keeps the values that rules give for secret fields out of the lines that diagnostics quote.
pub(super) fn mask_literals(folder: &Folder, overlay: &Overlay<'_>) {
    let secret_names = |section: &str| {
        let mut types: Vec<&str> = Vec::new();
        for each in overlay.sections.iter().filter(|each| each.name.value.as_str() == section) {
            types.extend(each.resources.iter().copied().chain(each.previous_types.iter().map(|name| name.value)));
        }
        let schemas =
            folder.releases.values().flat_map(|release| types.iter().filter_map(|name| release.resources.get(*name)));
        let roots: Vec<_> = schemas.map(|schema| schema.block).collect();
        let secret =
            folder.blocks.reachable_fields(&roots).filter(|field| field.facts.sensitive || field.facts.write_only);
        secret.map(|field| field.name.as_str()).collect()
    };
    for source in &folder.sources {
        source.mask(&secret_literals(source, &secret_names));
    }
}
