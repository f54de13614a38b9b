//! The choices that the stub has where a request does not say what the reply should be.

use std::collections::BTreeMap;

/// How the stub answers, for one resource type. The study changes it until a create succeeds.
#[derive(Clone, Default)]
pub(crate) struct Script {
    pub(crate) answers: BTreeMap<Cue, Answer>,
    /// `None` leaves it to the style of the API.
    pub(crate) later_reads: Option<LaterReads>,
    /// Whether a document's `id` is a number, and not a text of digits.
    pub(crate) has_numeric_ids: bool,
}

/// A sort of request, whatever the inputs in it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cue {
    pub(super) follows_a_write: bool,
    pub(super) outline: String,
}

/// What becomes of the reads that follow a write.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LaterReads {
    Served,
    /// The provider then gives up early, with the state that it has so far.
    Refused,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Answer {
    Refused,
    /// There is no such thing.
    Missing,
    Object,
    /// A list of what has been written there.
    List,
    /// A list with an object for each input.
    ListOfInputs,
    /// The written object, which is also an operation that has finished.
    Done,
    /// Only that operation, with the object inside.
    Operation,
    /// The written object, with this status.
    Status(u16),
    /// No more of the object than its name and ID.
    Stump,
}
