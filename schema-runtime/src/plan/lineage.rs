//! Which types can read the records of which others, through any number of renames.

use std::collections::{HashMap, HashSet};

use crate::table::{Provider, Resource};

/// The renames of types. Pulumi's aliases give one type several successors, and run in circles.
pub struct Lineage<'l> {
    successors: HashMap<&'l str, Vec<&'l Resource<'l>>>,
    /// The tables of those types that have a successor.
    former: HashMap<&'l str, &'l Resource<'l>>,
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
        let mut former = HashMap::new();
        for name in successors.keys() {
            former.extend(
                providers
                    .iter()
                    .find_map(|provider| provider.resource(name))
                    .map(|table| (*name, table)),
            );
        }
        Lineage { successors, former }
    }

    /// The tables of the types that `resource` once was, through any number of renames.
    pub fn forebears(&self, resource: &Resource<'_>) -> Vec<&'l Resource<'l>> {
        let mut found: Vec<&'l Resource<'l>> = Vec::new();
        let mut waiting: Vec<&str> = resource.previous_types.to_vec();
        while let Some(name) = waiting.pop() {
            let is_new = name != resource.name && found.iter().all(|known| known.name != name);
            if let Some(table) = self.former.get(name).filter(|_| is_new) {
                found.push(table);
                waiting.extend(table.previous_types);
            }
        }
        found
    }

    /// Whether one of two types is an heir of the other.
    pub(super) fn are_related(&self, a: &str, b: &str) -> bool {
        let inherits =
            |heir: &str, from: &str| self.heirs(from).iter().any(|each| each.resource.name == heir);
        inherits(a, b) || inherits(b, a)
    }

    /// The heirs of `type_name`, the nearest first.
    pub fn heirs(&self, type_name: &str) -> Vec<Heir<'l>> {
        let mut seen = HashSet::from([type_name]);
        let mut heirs = Vec::new();
        let mut name = type_name;
        let mut between = Vec::new();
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
