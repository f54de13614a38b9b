//! Finds fields by path, on the graph of blocks rather than on every path through it.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use schema_runtime::path::field_names;

use super::{Attribute, BlockId, Blocks, MOST_NESTED_BLOCKS, Shape};
use crate::diagnostic::Help;
use crate::glob::{PathGlob, Progress};

/// The most paths that one wildcard may stand for, in a rule that lists them.
const MOST_PATHS: usize = 1000;
/// The most pairs of block and progress that one search visits.
const MOST_STATES: usize = 200_000;

/// A field, and its path as tables spell it: with a `*` for the entries of each map of blocks.
pub struct Found<'b> {
    pub path: String,
    pub field: &'b Attribute,
}

/// A wildcard stands for more paths than a rule can list.
pub struct TooMany;

type State = (BlockId, Progress);

impl Blocks {
    /// The field at a table's `path`.
    pub fn field_at(&self, root: BlockId, path: &str) -> Option<&Attribute> {
        let mut names = field_names(path);
        let first = self.field(root, names.next()?)?;
        names.try_fold(first, |outer, name| {
            outer.shape.blocks().iter().find_map(|(block, _)| self.field(**block, name))
        })
    }

    /// The fields of `roots` and of every block below them, each once.
    pub fn reachable_fields(&self, roots: &[BlockId]) -> impl Iterator<Item = &Attribute> {
        let mut seen: HashSet<BlockId> = roots.iter().copied().collect();
        let mut pending: Vec<BlockId> = seen.iter().copied().collect();
        let next_block = move || {
            let fields = self.fields(pending.pop()?);
            for (inner, _) in fields.iter().flat_map(|field| field.shape.blocks()) {
                pending.extend(seen.insert(*inner).then_some(*inner));
            }
            Some(fields)
        };
        std::iter::from_fn(next_block).flatten()
    }

    /// An exact `path` as tables spell it, as far as its fields exist.
    pub fn spell(&self, root: BlockId, path: &str) -> String {
        let Some((name, rest)) = path.split_once('.') else { return path.to_owned() };
        match self.field(root, name).map(|field| field.shape.blocks()).unwrap_or_default().first() {
            Some((inner, maps)) => {
                format!("{name}.{}{}", "*.".repeat(*maps), self.spell(**inner, rest))
            }
            None => path.to_owned(),
        }
    }

    /// Whether a value can have anything at a table's `path`: a field, or a key of a map or of a
    /// dynamic value.
    pub fn may_hold(&self, root: BlockId, path: &str) -> bool {
        let mut outer = path.match_indices('.').map(|(end, _)| (&path[..end], &path[end + 1..]));
        self.field_at(root, path).is_some()
            || outer.any(|(outer, rest)| {
                let takes_any_key = |shape: &Shape| match shape {
                    Shape::Map(inner) => {
                        inner.blocks().is_empty()
                            || !(rest.starts_with("*.") || outer.ends_with('*'))
                    }
                    other => *other == Shape::Any,
                };
                self.field_at(root, outer).is_some_and(|field| field.shape.any(&takes_any_key))
            })
    }

    /// Every field that `glob` matches, in order.
    pub fn expand(&self, root: BlockId, glob: &PathGlob) -> Result<Vec<Found<'_>>, TooMany> {
        let mut leads_to: HashMap<State, Vec<State>> = HashMap::default();
        let mut pending = Vec::new();
        self.explore([root], glob, |state, field, progress| {
            pending.extend(glob.is_complete(progress).then_some(state));
            for (inner, _) in field.shape.blocks() {
                leads_to.entry((*inner, progress)).or_default().push(state);
            }
        })?;
        let mut fruitful = HashSet::default();
        while let Some(state) = pending.pop() {
            if fruitful.insert(state) {
                pending.extend(leads_to.get(&state).into_iter().flatten());
            }
        }

        let mut found = Vec::new();
        let mut pending = vec![((root, glob.start()), String::new(), 0)];
        while let Some(((block, progress), prefix, depth)) = pending.pop() {
            if found.len() > MOST_PATHS || depth > MOST_NESTED_BLOCKS {
                return Err(TooMany);
            }
            for field in self.fields(block) {
                let Some(progress) = glob.step(progress, &field.name) else { continue };
                let path = [&prefix, field.name.as_str()].concat();
                for (inner, maps) in field
                    .shape
                    .blocks()
                    .into_iter()
                    .filter(|(b, _)| fruitful.contains(&(**b, progress)))
                {
                    pending.push((
                        (*inner, progress),
                        format!("{path}.{}", "*.".repeat(maps)),
                        depth + 1,
                    ));
                }
                found.extend(glob.is_complete(progress).then_some(Found { path, field }));
            }
        }
        found.sort_by(|a, b| a.path.cmp(&b.path));
        found.dedup_by(|a, b| a.path == b.path);
        Ok(found)
    }

    /// Whether `glob` matches a field that meets `test`.
    pub fn has_match(
        &self,
        roots: &[BlockId],
        glob: &PathGlob,
        test: impl Fn(&Attribute) -> bool,
    ) -> bool {
        let mut any = false;
        let search = self.explore(roots.iter().copied(), glob, |_, field, progress| {
            any |= glob.is_complete(progress) && test(field);
        });
        any || search.is_err()
    }

    /// For a path that matches nothing, the nearest name at the level where it fails.
    pub fn nearest_field(&self, roots: &[BlockId], glob: &PathGlob) -> Option<Help> {
        let mut states: HashSet<State> = roots.iter().map(|root| (*root, glob.start())).collect();
        let mut leaf = None;
        let search = self.explore(roots.iter().copied(), glob, |_, field, progress| {
            let blocks = field.shape.blocks();
            if blocks.is_empty() {
                leaf = leaf.take().max(
                    glob.furthest(progress)
                        .map(|(at, _)| (at, field.name.clone(), field.shape.to_string())),
                );
            }
            states.extend(blocks.iter().map(|(block, _)| (**block, progress)));
        });
        search.ok()?;
        let (position, segment) =
            states.iter().filter_map(|(_, progress)| glob.furthest(*progress)).max()?;
        if let Some((_, name, shape)) = leaf.filter(|(at, ..)| *at > position) {
            let help = format!(
                "`{name}` is a {shape}, which has no fields; a rule on it holds for all that is in it"
            );
            return Some(help.into());
        }
        let level = states
            .iter()
            .filter(|(_, progress)| glob.furthest(*progress).is_some_and(|(at, _)| at == position));
        let names: HashSet<_> = level
            .flat_map(|(block, _)| self.fields(*block))
            .map(|field| field.name.as_str())
            .collect();
        Help::nearest(segment, names)
    }

    /// Calls `visit` once with each field that `glob` leads through, for each way to get there.
    fn explore<'b>(
        &'b self,
        roots: impl IntoIterator<Item = BlockId>,
        glob: &PathGlob,
        mut visit: impl FnMut(State, &'b Attribute, Progress),
    ) -> Result<(), TooMany> {
        let mut seen = HashSet::default();
        let mut pending: VecDeque<State> =
            roots.into_iter().map(|root| (root, glob.start())).collect();
        while let Some(state) = pending.pop_front() {
            if seen.len() > MOST_STATES {
                return Err(TooMany);
            }
            if !seen.insert(state) {
                continue;
            }
            for field in self.fields(state.0) {
                let Some(progress) = glob.step(state.1, &field.name) else { continue };
                visit(state, field, progress);
                if glob.goes_on(progress) {
                    pending.extend(
                        field.shape.blocks().into_iter().map(|(block, _)| (*block, progress)),
                    );
                }
            }
        }
        Ok(())
    }
}
