//! A key that another field may stand for.

use super::Sameness;
use crate::context::Context;
use crate::diff::{Fingerprinter, StandIn, equivalent};
use crate::path;
use crate::table::Resource;
use crate::value::{Map, Value};

impl<'a> Resource<'a> {
    /// `a` and `b` are as [`both_fields`] gives them.
    pub(super) fn pair_sameness(
        &self,
        pair: StandIn<'a>,
        a: (&[Value], Context<'_>),
        b: (&[Value], Context<'_>),
    ) -> Sameness {
        if a.0.len() != b.0.len() {
            return Sameness::Different;
        }
        let mut worst = Sameness::Same;
        for ([a_long, a_short], [b_long, b_short]) in
            a.0.as_chunks().0.iter().zip(b.0.as_chunks().0)
        {
            let is_same = if a_long.is_set() && b_long.is_set() {
                equivalent(self, pair.long, (a_long, a.1), (b_long, b.1))
            } else if a_short.is_set() && b_short.is_set() {
                equivalent(self, pair.short, (a_short, a.1), (b_short, b.1))
            } else if a_long.is_set() {
                pair.agree(self, (a_long, a.1), (b_short, b.1))
            } else {
                pair.agree(self, (b_long, b.1), (a_short, a.1))
            };
            worst = worst.max(Sameness::of(is_same));
        }
        worst
    }
}

/// The long field and then the short one, of each block that sets either.
pub(super) fn both_fields<'v>(pair: StandIn<'_>, key: &str, side: &'v Map) -> Vec<&'v Value> {
    let mut values = Vec::new();
    for element in path::elements(side, path::split_last(key).0) {
        let both = [pair.long, pair.short]
            .map(|field| crate::value::member(element.members(), field.name));
        if both.iter().any(|value| value.is_set()) {
            values.extend(both);
        }
    }
    values
}

/// The fingerprints of the short field and of the long one, for `values` as [`both_fields`] gives
/// them.
///
/// They follow [`Resource::pair_sameness`]. Keys in several blocks all get the same.
pub(super) fn fingerprints<'a>(
    resource: &Resource<'a>,
    pair: StandIn<'a>,
    values: &[&Value],
) -> (u64, Option<u64>) {
    let [long, short] = values else { return (0, None) };
    let printer = Fingerprinter { resource, hashed: &[], inputs_kept: false };
    let of_long = long.is_set().then(|| printer.field(pair.long, long));
    let short = if short.is_set() { Some((*short).clone()) } else { pair.part_of(long) };
    (printer.field(pair.short, &short.unwrap_or_default()), of_long)
}
