//! Where the diff is, kept on the stack so that an unchanged resource allocates nothing.

use crate::path::{Hop, Location};
use crate::value::Map;

#[derive(Clone, Copy)]
enum Turn<'t> {
    Field(&'t str),
    Entry { stored: &'t str, written: &'t str },
    Index { stored: usize, written: usize },
}

pub(super) struct Trail<'t> {
    outer: Option<&'t Trail<'t>>,
    turn: Turn<'t>,
    /// The old and new maps of which this is a member.
    owners: Option<(&'t Map, &'t Map)>,
}

impl<'t> Trail<'t> {
    pub(super) fn field(owners: Option<(&'t Map, &'t Map)>, name: &'t str) -> Self {
        Trail { outer: None, turn: Turn::Field(name), owners }
    }
}

#[derive(Clone, Copy)]
pub(super) struct At<'t> {
    trail: Option<&'t Trail<'t>>,
    /// A change here replaces the resource.
    pub(super) replaces: bool,
    /// The positions, in ascending order, of the stored elements that the comparison here does not
    /// see.
    left_out: &'t [usize],
}

impl<'t> At<'t> {
    pub(super) const ROOT: At<'static> = At { trail: None, replaces: false, left_out: &[] };

    pub(super) fn field(self, owners: (&'t Map, &'t Map), name: &'t str) -> Trail<'t> {
        Trail { outer: self.trail, ..Trail::field(Some(owners), name) }
    }

    pub(super) fn entry(self, owners: (&'t Map, &'t Map), key: &'t str) -> Trail<'t> {
        self.paired_entry(owners, key, key)
    }

    pub(super) fn paired_entry(
        self,
        owners: (&'t Map, &'t Map),
        stored: &'t str,
        written: &'t str,
    ) -> Trail<'t> {
        Trail { outer: self.trail, turn: Turn::Entry { stored, written }, owners: Some(owners) }
    }

    pub(super) fn index(self, index: usize) -> Trail<'t> {
        self.paired_index(index, index)
    }

    pub(super) fn paired_index(self, mut stored: usize, written: usize) -> Trail<'t> {
        for position in self.left_out {
            stored += usize::from(*position <= stored);
        }
        Trail { outer: self.trail, turn: Turn::Index { stored, written }, owners: None }
    }

    pub(super) fn leaving_out(self, left_out: &'t [usize]) -> Self {
        At { left_out, ..self }
    }

    pub(super) fn step<'u>(self, trail: &'u Trail<'u>) -> At<'u> {
        At { trail: Some(trail), replaces: self.replaces, left_out: &[] }
    }

    pub(super) fn replacing(self, replaces: bool) -> Self {
        At { replaces, ..self }
    }

    fn downwards(self) -> impl Iterator<Item = &'t Trail<'t>> {
        std::iter::successors(self.trail, |trail| trail.outer).collect::<Vec<_>>().into_iter().rev()
    }

    /// This place among the inputs.
    pub(super) fn location(self) -> Location {
        let hop = |trail: &Trail<'_>| match trail.turn {
            Turn::Field(name) => Hop::Field(name.to_owned()),
            Turn::Entry { written, .. } => Hop::Entry(written.to_owned()),
            Turn::Index { written, .. } => Hop::Index(written),
        };
        self.downwards().map(hop).collect()
    }

    /// This place in the state.
    pub(super) fn stored_location(self) -> Location {
        let hop = |trail: &Trail<'_>| match trail.turn {
            Turn::Field(name) => Hop::Field(name.to_owned()),
            Turn::Entry { stored, .. } => Hop::Entry(stored.to_owned()),
            Turn::Index { stored, .. } => Hop::Index(stored),
        };
        self.downwards().map(hop).collect()
    }

    /// The old and the new blocks around this place, from the resource down.
    pub(super) fn nesting(self) -> (Vec<&'t Map>, Vec<&'t Map>) {
        self.downwards().filter_map(|trail| trail.owners).unzip()
    }
}
