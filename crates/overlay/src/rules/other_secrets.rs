//! The fields that only another release, or a previous type, marks sensitive. No key states them.

use foldhash::HashSet;

use super::{Outcome, Rule, Subject};
use crate::check::Checker;
use crate::model::{BlockId, Blocks};
use crate::syntax::tokens::Names;

pub(super) const RULE: Rule = Rule {
    keys: Vec::new,
    names: |_| Names::Nowhere,
    vocabulary: Vec::new,
    read: |_, _, _| {},
    resolve,
    compare: |_| Vec::new(),
};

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

fn resolve<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    outcome: &mut Outcome<'a>,
) {
    let blocks = &checker.folder.blocks;
    let mut search =
        Search { blocks, barren: HashSet::default(), open: Vec::new(), found: Vec::new() };
    let names = subject.type_names();
    for release in checker.folder.releases.values() {
        for other in names.iter().filter_map(|name| release.resources.get(*name)) {
            search.block((other.block, Some(subject.root())), "");
        }
    }
    let paths = checker.set(search.found.iter().map(|path| checker.text(path)));
    outcome.resource.table = outcome.resource.table.also_secret(paths);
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
                Lead::Block(inner, maps)
                    if !self.open.contains(&inner) && self.found.len() <= MOST_PATHS =>
                {
                    self.block(inner, &format!("{path}.{}", "*.".repeat(maps)));
                }
                // No list of paths reaches every level of a recursive type, so the field that
                // recurs is hidden whole.
                _ => self.found.push(path),
            }
        }
        self.open.pop();
    }

    fn has_secret(&mut self, start: Pair) -> bool {
        let mut seen = HashSet::default();
        let mut pending = vec![start];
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
        let blocks = self.blocks;
        let mut leads = Vec::new();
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
                let twin = own_blocks
                    .iter()
                    .find(|(_, own_maps)| *own_maps == maps)
                    .map(|(block, _)| **block);
                leads.push((field.name.as_str(), Lead::Block((*inner, twin), maps)));
            }
        }
        leads
    }
}
