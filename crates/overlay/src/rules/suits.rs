//! Whether a field could stand in a rule that is not written yet, for an editor to offer it.

use super::{field, upgrades};
use crate::check::fit;
use crate::model::{Attribute, Blocks};

/// Where a path is written.
#[derive(Clone, Copy)]
pub struct Slot<'s> {
    /// The key in the section.
    pub rule: &'s str,
    /// The key inside that rule under which the path stands, such as `when`.
    pub option: Option<&'s str>,
}

/// A field, with what a rule may ask of its surroundings.
#[derive(Clone, Copy)]
pub struct Candidate<'c> {
    pub field: &'c Attribute,
    pub is_in_a_set: bool,
    pub blocks: &'c Blocks,
}

impl Slot<'_> {
    /// Whether some rule of this sort fits the field.
    pub fn takes(self, candidate: Candidate<'_>) -> bool {
        let needs = match (self.rule, self.option) {
            ("upgrades", Some(step)) => {
                return upgrades::suits(step, candidate.field, candidate.blocks);
            }
            ("examples", Some("inputs" | "name_matches"))
            | (_, Some("when" | "suffix_when" | "keys")) => fit::input,
            ("examples", Some("changes" | "ignored")) | ("identity_when", _) => fit::compared,
            ("examples", _) => return true,
            ("takeover", _) => fit::input,
            ("identity" | "soft_delete" | "guard_deletes" | "service_fills", _)
            | (_, Some("element")) => fit::stored,
            ("conflicts_with" | "required_with" | "exactly_one_of" | "at_least_one_of", _) => {
                fit::input
            }
            (key, _) => {
                return field::suits(key, candidate.field, candidate.is_in_a_set, candidate.blocks);
            }
        };
        needs(candidate.field).is_ok()
    }
}

/// Whether the `insensitive` kind of this name fits the field's type. So does a word that is no
/// kind.
pub fn kind_suits(name: &str, field: &Attribute) -> bool {
    field::kind_suits(name, &field.shape)
}
