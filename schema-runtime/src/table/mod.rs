//! The types that generated tables are made of.
//!
//! Tables are data. They are `Copy`, and generic over a lifetime: generated code gives `'static`
//! ones, and the compiler builds the same types in an arena. Each is made with const builders, so a
//! row states only what differs from the default.

mod alternatives;
mod constraint;
mod default;
mod dynamic;
mod naming;
mod note;
mod place;
mod provider;
mod replacement;
mod resource;
mod rule;
mod serving;
mod transition;
mod types;
#[doc(hidden)]
pub mod upgrade;

pub use constraint::Constraint;
pub use default::DefaultValue;
pub use naming::Naming;
pub use note::{About, Note, Phase};
pub use place::Place;
pub use provider::Provider;
pub use replacement::Condition;
pub use resource::{Resource, Takeover};
pub use rule::{Addition, Rule};
pub use transition::{Motion, Transition};
pub use types::{Block, Field, Presence, Type, computed, optional, output, required};
pub use upgrade::{Digest, Guard, Step, Upgrade};

pub use crate::hook::{DefaultHook, Hook, NormaliseHook, ReplaceHook, UpgradeHook};
pub use crate::kind::Kind;
pub use crate::predicate::{Test, Tests};
pub use crate::problem::Code;

/// The format of the tables that this runtime reads.
#[doc(hidden)]
pub const FORMAT: u32 = 5;

/// Stops the compilation of tables that another release of `schema-compiler` wrote.
#[doc(hidden)]
pub const fn require_format(format: u32) {
    assert!(
        format == FORMAT,
        "another release wrote these tables: run `schema-compiler build`, of the same release as schema-runtime"
    );
}

/// Binary search by name, which derives also run at compile time.
macro_rules! find_by_name {
    ($sorted:expr, $name:expr) => {{
        let mut low = 0;
        let mut high = $sorted.len();
        loop {
            if low == high {
                break None;
            }
            let middle = low + (high - low) / 2;
            match $crate::table::compare($sorted[middle].name(), $name) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Greater => high = middle,
                std::cmp::Ordering::Equal => break Some(&$sorted[middle]),
            }
        }
    }};
}
use find_by_name;

/// `str::cmp`, which is not const.
pub(crate) const fn compare(a: &str, b: &str) -> std::cmp::Ordering {
    use std::cmp::Ordering::{Equal, Greater, Less};
    let mut a = a.as_bytes();
    let mut b = b.as_bytes();
    loop {
        match (a, b) {
            ([], []) => return Equal,
            ([], _) => return Less,
            (_, []) => return Greater,
            ([x, ..], [y, ..]) if *x != *y => return if *x < *y { Less } else { Greater },
            ([_, rest_a @ ..], [_, rest_b @ ..]) => (a, b) = (rest_a, rest_b),
        }
    }
}
