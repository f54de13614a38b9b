//! Names for the shared blocks of one resource. A block is named after its field, and never
//! numbered while a name will do, so that a new block leaves the names of the others alone.

use std::hash::Hash;

use foldhash::{HashSet, HashSetExt};

/// A name holds at most this many fields of its path.
const LONGEST: usize = 4;

/// Every block below `root`, nearest first, with the shortest end of its path that `spell` makes a
/// free name of.
pub fn name_blocks<'n, B: Copy, K: Eq + Hash>(
    root: B,
    identify: impl Fn(B) -> K,
    children: impl Fn(B) -> Vec<(&'n str, B)>,
    spell: impl Fn(&[&str]) -> String,
    reserved: &[&str],
) -> Vec<(B, String)> {
    let mut taken: HashSet<String> = reserved.iter().map(|name| name.to_string()).collect();
    let mut seen = HashSet::new();
    let mut found = vec![(root, String::new(), Vec::new())];
    let mut next = 0;
    while let Some((block, _, outer)) = found.get(next).cloned() {
        for (field, child) in
            children(block).into_iter().filter(|(_, child)| seen.insert(identify(*child)))
        {
            let path = [&outer[outer.len().saturating_sub(LONGEST - 1)..], &[field]].concat();
            let ends = (0..path.len()).rev().map(|start| spell(&path[start..]));
            let numbered = (2..).map(|number: usize| format!("{}_{number}", spell(&path)));
            let name =
                ends.chain(numbered).find(|name| taken.insert(name.clone())).unwrap_or_default();
            found.push((child, name, path));
        }
        next += 1;
    }
    found.into_iter().skip(1).map(|(block, name, _)| (block, name)).collect()
}
