//! Which types can read the records of which others, through any number of renames.

use std::collections::{HashMap, HashSet};

use crate::table::{Provider, Resource};

/// The renames of types. Pulumi's aliases give one type several successors, and run in circles.
pub struct Lineage<'l> {
    successors: HashMap<&'l str, Vec<&'l Resource<'l>>>,
}

/// A type that can read another's records.
#[derive(Clone)]
pub struct Heir<'l> {
    /// Its table.
    pub resource: &'l Resource<'l>,
    /// The types that lie between the two, oldest first.
    pub(super) between: Vec<&'l Resource<'l>>,
}

impl<'l> Lineage<'l> {
    /// The renames that these tables state.
    pub fn new(providers: &[&'l Provider<'l>]) -> Self {
        let mut successors: HashMap<_, Vec<_>> = HashMap::new();
        for resource in providers.iter().flat_map(|provider| provider.resources()) {
            for previous in resource.previous_types {
                successors.entry(*previous).or_default().push(*resource);
            }
        }
        Lineage { successors }
    }

    /// Whether one of two types is an heir of the other.
    pub(super) fn are_related(&self, a: &str, b: &str) -> bool {
        let inherits = |heir: &str, from: &str| self.heirs(from).iter().any(|each| each.resource.name == heir);
        inherits(a, b) || inherits(b, a)
    }

    /// The heirs of `type_name`, the nearest first.
    pub fn heirs(&self, type_name: &str) -> Vec<Heir<'l>> {
        let mut seen = HashSet::from([type_name]);
        let mut heirs = Vec::new();
        let (mut name, mut between) = (type_name, Vec::new());
        for next in 0.. {
            for &resource in self.successors.get(name).into_iter().flatten() {
                if seen.insert(resource.name) {
                    heirs.push(Heir { resource, between: between.clone() });
                }
            }
            let Some(heir) = heirs.get(next) else { break };
            name = heir.resource.name;
            between = [&heir.between[..], &[heir.resource]].concat();
        }
        heirs
    }
}
