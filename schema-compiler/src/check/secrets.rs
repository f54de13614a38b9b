//! The fields that only another release, or a previous type, marks sensitive.

use foldhash::HashSet;
use schema_runtime::Resource;

use super::{Checker, Subject};
use crate::model::{BlockId, Blocks};

/// Past this many paths, whole blocks are listed instead: too much is hidden, and never too little.
const MOST_PATHS: usize = 256;

struct Search<'s> {
    blocks: &'s Blocks,
    /// Pairs of another release's block and the current one that have no such field below them.
    barren: HashSet<(BlockId, Option<BlockId>)>,
    open: Vec<(BlockId, Option<BlockId>)>,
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
                search.block(other.block, Some(subject.root()), "");
            }
        }
        self.set(search.found.iter().map(|path| &*self.arena.alloc_str(path)))
    }
}

impl Search<'_> {
    fn block(&mut self, other: BlockId, current: Option<BlockId>, prefix: &str) {
        let pair = (other, current);
        if Some(other) == current || self.barren.contains(&pair) {
            return;
        }
        let (blocks, before) = (self.blocks, self.found.len());
        self.open.push(pair);
        let mut recurring = Vec::new();
        for field in blocks.fields(other) {
            let own = current.and_then(|block| blocks.field(block, &field.name));
            let path = format!("{prefix}{}", field.name);
            if own.is_some_and(|own| own.facts.sensitive || own.facts.write_only) {
                continue;
            }
            if field.facts.sensitive {
                self.found.push(path);
                continue;
            }
            let own_blocks = own.map(|own| own.shape.blocks()).unwrap_or_default();
            for (inner, maps) in field.shape.blocks() {
                let twin = own_blocks.iter().find(|(_, own_maps)| *own_maps == maps).map(|(block, _)| **block);
                match () {
                    () if self.open.contains(&(*inner, twin)) => recurring.push(path.clone()),
                    () if self.found.len() > MOST_PATHS && !self.barren.contains(&(*inner, twin)) => {
                        self.found.push(path.clone())
                    }
                    () => self.block(*inner, twin, &format!("{path}.{}", "*.".repeat(maps))),
                }
            }
        }
        self.open.pop();
        if self.found.len() == before {
            self.barren.insert(pair);
        } else {
            // No list of paths reaches every level of a recursive type.
            self.found.append(&mut recurring);
        }
    }
}
