//! The resources and fields that a heading stands for.

use foldhash::HashSet;
use schema_overlay::folder::Folder;
use schema_overlay::glob::{Glob, PathGlob};
use schema_overlay::model::{BlockId, Found, Release, Shape, TooMany, Version};
use schema_overlay::rules::suits::Candidate;

/// How many of a wildcard's matches are shown.
pub(super) const FIRST_FEW: usize = 8;

pub(super) struct Reach<'f> {
    pub(super) folder: &'f Folder,
    /// Those of the current release first, and then from new to old.
    pub(super) resources: Vec<Reached<'f>>,
}

#[derive(Clone, Copy)]
pub(super) struct Reached<'f> {
    pub(super) release: &'f Version,
    pub(super) name: &'f str,
    pub(super) root: BlockId,
}

pub(super) struct Match<'f> {
    pub(super) resource: Reached<'f>,
    pub(super) found: Found<'f>,
}

/// A block, as some path comes to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Level {
    block: BlockId,
    is_in_a_set: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Releases {
    Current,
    /// Stored state may be as old as any.
    AlsoOlder,
}

impl<'f> Reach<'f> {
    pub(super) fn new(folder: &'f Folder, heading: &str, releases: Releases) -> Self {
        let mut searched: Vec<(&Version, &Release)> =
            vec![(&folder.header.release.value, folder.current())];
        if releases == Releases::AlsoOlder {
            searched.extend(folder.older().rev());
        }
        let glob = Glob::new(heading);
        let mut resources = Vec::new();
        for (release, content) in searched {
            let matching = content.resources.iter().filter(|(name, _)| glob.matches(name));
            resources.extend(matching.map(|(name, schema)| Reached {
                release,
                name,
                root: schema.block,
            }));
        }
        Reach { folder, resources }
    }

    pub(super) fn has_field(&self, path: &str) -> bool {
        let roots: Vec<_> = self.resources.iter().map(|resource| resource.root).collect();
        PathGlob::parse(path)
            .is_ok_and(|glob| self.folder.blocks.has_match(&roots, &glob, |_| true))
    }

    /// Each field once, from the newest release that has it.
    pub(super) fn matching_fields(&self, path: &str) -> Result<Vec<Match<'f>>, TooMany> {
        let Ok(glob) = PathGlob::parse(path) else { return Ok(Vec::new()) };
        let mut matches = Vec::new();
        let mut seen = HashSet::default();
        for resource in self.resources.iter().copied() {
            for found in self.folder.blocks.expand(resource.root, &glob)? {
                if seen.insert((resource.name, found.path.clone())) {
                    matches.push(Match { resource, found });
                }
            }
        }
        Ok(matches)
    }

    /// The blocks whose fields may follow these segments.
    pub(super) fn levels_after(&self, segments: &[&str]) -> Vec<Level> {
        let mut levels = distinct(
            self.resources
                .iter()
                .map(|resource| Level { block: resource.root, is_in_a_set: false }),
        );
        for segment in segments {
            if *segment == "**" {
                levels = self.with_all_below(levels);
                continue;
            }
            let glob = Glob::new(segment);
            let fields = levels.iter().flat_map(|level| self.fields(*level));
            levels =
                distinct(fields.filter(|each| glob.matches(&each.field.name)).flat_map(levels_in));
        }
        levels
    }

    pub(super) fn with_all_below(&self, mut levels: Vec<Level>) -> Vec<Level> {
        let mut seen: HashSet<_> = levels.iter().copied().collect();
        let mut next = 0;
        while let Some(level) = levels.get(next).copied() {
            levels
                .extend(self.fields(level).flat_map(levels_in).filter(|inner| seen.insert(*inner)));
            next += 1;
        }
        levels
    }

    pub(super) fn fields(
        &self,
        Level { block, is_in_a_set }: Level,
    ) -> impl Iterator<Item = Candidate<'f>> + use<'f> {
        let blocks = &self.folder.blocks;
        blocks.fields(block).iter().map(move |field| Candidate { field, is_in_a_set, blocks })
    }
}

impl Reached<'_> {
    pub(super) fn is_current(&self, folder: &Folder) -> bool {
        *self.release == folder.header.release.value
    }
}

/// The blocks that a field holds.
pub(super) fn levels_in(outer: Candidate<'_>) -> Vec<Level> {
    let is_in_a_set =
        outer.is_in_a_set || outer.field.shape.any(&|shape| matches!(shape, Shape::Set(_)));
    outer
        .field
        .shape
        .blocks()
        .into_iter()
        .map(|(block, _)| Level { block: *block, is_in_a_set })
        .collect()
}

fn distinct(levels: impl Iterator<Item = Level>) -> Vec<Level> {
    let mut seen = HashSet::default();
    levels.filter(|level| seen.insert(*level)).collect()
}
