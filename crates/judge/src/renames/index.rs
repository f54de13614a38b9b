//! The deletes of one type, by the plain values at any depth of their state.

use std::collections::HashMap;

use schema_runtime::Resource;
use schema_runtime::diff::traits_of;

use super::Side;
use crate::judged::{Judged, judge};

pub(super) struct DeleteIndex {
    /// Those of each delete, sorted.
    traits: Vec<Vec<u64>>,
    by_trait: HashMap<u64, Vec<usize>>,
    all: Vec<usize>,
}

impl DeleteIndex {
    pub(super) fn new(table: Option<&Resource<'_>>, deletes: &[&Side<'_>]) -> DeleteIndex {
        let mut index = DeleteIndex {
            traits: Vec::new(),
            by_trait: HashMap::new(),
            all: (0..deletes.len()).collect(),
        };
        for (position, delete) in deletes.iter().enumerate() {
            let mut traits = traits_of(table, &delete.values);
            if let Some(table) = table.filter(|table| !table.all_upgrades().is_empty())
                && let Ok(Judged { old: Some((upgraded, _)), .. }) = judge(table, delete.operation)
            {
                traits.extend(traits_of(Some(table), &upgraded.state));
                traits.sort_unstable();
                traits.dedup();
            }
            for each in &traits {
                index.by_trait.entry(*each).or_default().push(position);
            }
            index.traits.push(traits);
        }
        index
    }

    /// The positions of the deletes that have all of `wanted`. The rarest of those leaves few to
    /// look at.
    pub(super) fn having(&self, wanted: Vec<u64>) -> impl Iterator<Item = usize> {
        let mut fewest = &self.all[..];
        for each in &wanted {
            let holders = self.by_trait.get(each).map_or(&[][..], Vec::as_slice);
            if holders.len() < fewest.len() {
                fewest = holders;
            }
        }
        let has_all = move |position: &usize| {
            wanted.iter().all(|each| self.traits[*position].binary_search(each).is_ok())
        };
        fewest.iter().copied().filter(has_all)
    }
}
