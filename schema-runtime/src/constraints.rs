//! Constraints: judging what the user wrote, and withholding what would break them.

use crate::path::{self, SharedBlock};
use crate::problem::{Code, Problem, Topic};
use crate::record::Authorship;
use crate::table::{Constraint, Resource};
use crate::value::{Map, NO_MEMBERS, member};
use crate::wording::listed;

/// Another field, and the block within which it bears on this one.
pub(crate) struct Peer<'a> {
    pub(crate) path: &'a str,
    block: SharedBlock<'a>,
}

impl<'a> Peer<'a> {
    /// Its values beside the element that `nesting` leads to. An empty list of blocks is no value.
    pub(crate) fn values<'v>(
        &self,
        resource: &Resource<'_>,
        nesting: &[&'v Map],
    ) -> Vec<&'v crate::Value> {
        let element = nesting.get(self.block.depth).copied().unwrap_or(&NO_MEMBERS);
        let repeated = resource.field(self.path).is_some_and(|field| field.ty.is_repeated_block());
        let mut values = path::values(element, self.block.rest(self.path));
        values.retain(|value| !(repeated && value.is_blank()));
        values
    }

    fn is_set(&self, resource: &Resource<'_>, nesting: &[&Map]) -> bool {
        !self.values(resource, nesting).is_empty()
    }

    /// Whether it is sure to be set: a block that is unknown may or may not hold it.
    fn is_written(&self, resource: &Resource<'_>, nesting: &[&Map]) -> bool {
        let (own_block, name) = path::split_last(self.block.rest(self.path));
        let holds_it = |element: &path::Element<'_>| !member(element.members(), name).is_null();
        self.is_set(resource, nesting)
            && path::elements(nesting[self.block.depth], own_block).iter().any(holds_it)
    }

    fn has_default(&self, resource: &Resource<'_>, nesting: &[&Map]) -> bool {
        let own_block = path::split_last(self.block.rest(self.path)).0;
        resource.field(self.path).is_some_and(|field| field.default.is_some())
            && nesting
                .get(self.block.depth)
                .is_some_and(|element| !path::elements(element, own_block).is_empty())
    }
}

fn peers<'a>(constraint: &Constraint<'a>) -> Vec<Peer<'a>> {
    let paths = constraint.paths();
    let block = SharedBlock::of(&paths);
    paths.into_iter().map(|path| Peer { path, block }).collect()
}

/// The fields that cannot be set together with the one at `path`.
pub(crate) fn rivals<'a>(resource: &Resource<'a>, path: &str) -> Vec<Peer<'a>> {
    let excludes = |constraint: &&Constraint<'a>| match **constraint {
        Constraint::Conflict(a, b) => a == path || b == path,
        Constraint::ExactlyOneOf(group) => group.contains(&path),
        Constraint::AtLeastOneOf(_) | Constraint::Requires(..) => false,
    };
    resource
        .constraints
        .iter()
        .filter(excludes)
        .flat_map(peers)
        .filter(|peer| peer.path != path)
        .collect()
}

/// Whether a value at `path` would break a constraint, given what is written around the element at
/// `nesting`.
pub(crate) fn is_ruled_out(resource: &Resource<'_>, path: &str, nesting: &[&Map]) -> bool {
    let needs = resource
        .constraints
        .iter()
        .filter(|each| matches!(each, Constraint::Requires(a, _) if *a == path));
    rivals(resource, path).iter().any(|rival| rival.is_set(resource, nesting))
        || needs
            .flat_map(peers)
            .any(|needed| needed.path != path && !needed.is_set(resource, nesting))
}

pub(crate) fn withholds_default(resource: &Resource<'_>, path: &str, nesting: &[&Map]) -> bool {
    is_ruled_out(resource, path, nesting)
        || rivals(resource, path).iter().any(|rival| rival.has_default(resource, nesting))
}

/// Judges `written`. `named` also holds the generated names, which can meet a constraint and never
/// break one.
pub(crate) fn check(
    resource: &Resource<'_>,
    authorship: Authorship,
    written: &Map,
    named: &Map,
    problems: &mut Vec<Problem>,
) {
    if matches!(authorship, Authorship::Recorded { .. }) {
        return;
    }
    for constraint in resource.constraints {
        let peers = peers(constraint);
        let Some(Peer { block, .. }) = peers.first() else { continue };
        let names = |peers: &[&Peer<'_>]| listed(peers.iter().map(|peer| block.rest(peer.path)));
        let all = || names(&peers.iter().collect::<Vec<_>>());
        for (element, with_names) in
            path::elements(written, block.path).iter().zip(path::elements(named, block.path))
        {
            let set: Vec<_> =
                peers.iter().filter(|peer| peer.is_written(resource, &element.nesting)).collect();
            let supplied = |peer: &Peer<'_>| peer.is_set(resource, &with_names.nesting);
            let none = || !peers.iter().any(supplied);
            let (code, message) = match *constraint {
                Constraint::Conflict(..) if set.len() > 1 => {
                    (Code::Conflict, format!("{} cannot both be set", all()))
                }
                Constraint::ExactlyOneOf(_) if set.len() > 1 => (
                    Code::ExactlyOneOf,
                    format!("only one of {} may be set, but {} are", all(), names(&set)),
                ),
                Constraint::ExactlyOneOf(_) if none() => {
                    (Code::ExactlyOneOf, format!("one of {} must be set", all()))
                }
                Constraint::AtLeastOneOf(_) if none() => {
                    (Code::AtLeastOneOf, format!("at least one of {} must be set", all()))
                }
                Constraint::Requires(a, b)
                    if set.iter().any(|peer| peer.path == a) && !supplied(&peers[1]) =>
                {
                    (
                        Code::RequiredWith,
                        format!("`{}` is set, so `{}` must be too", block.rest(a), block.rest(b)),
                    )
                }
                _ => continue,
            };
            let place = match (block.depth, element.secret) {
                (0, _) => String::new(),
                (_, true) => format!("in `{}`, ", block.path),
                (_, false) => format!("in `{}`, ", element.location),
            };
            let mut culprit = element.location.clone();
            if element.secret {
                culprit = culprit.outermost();
            } else if let Some(name) =
                set.first().and_then(|peer| path::field_names(block.rest(peer.path)).next())
            {
                culprit = culprit.field(name);
            }
            problems.push(Problem::error(code, place + &message).about(Topic::Input(culprit.0)));
        }
    }
}
