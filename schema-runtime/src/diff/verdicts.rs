//! `ignore_change`, `service_raises` and `refuse`: verdicts on a field that differs.

use std::cmp::Ordering;

use super::collection::pair_entries;
use super::unordered::Elements;
use super::{At, Differ, Reason, Remedy, Sides, Start};
use crate::edit::Action;
use crate::predicate::Truth;
use crate::problem::{Code, Problem};
use crate::record::without_default_lists;
use crate::table::{Field, Motion, Rule};
use crate::value::{Map, Number, Value};

impl<'d> Differ<'d> {
    /// Takes back what was found in `field` since `start` if a rule ignores it, and else notes what
    /// refuses it.
    pub(super) fn give_verdicts(
        &mut self,
        field: &Field<'d>,
        sides: Sides<'_>,
        start: Start,
        at: At<'_>,
    ) {
        let Some(position) = self.excusing_rule(field, sides, at) else {
            return self.note_refusals(field, sides, at);
        };
        self.forget_since(start);
        let reason = Reason::of_rule(field, position);
        if let Some(Remedy::Keep(keeping)) = reason.map(Reason::remedy) {
            self.keep(
                Action::KeepStored(self.resource.inputs_of(field.ty, sides.old), keeping),
                sides,
                at,
            );
        } else if let Some(written) = sides.written.filter(|written| !written.is_null()) {
            // The stored value says nothing, so it is not kept, and what was last written takes its
            // place.
            let sides = Sides { old: &without_default_lists(written), ..sides };
            self.set_field(field, sides, at);
            if self.has_changed_since(start) {
                return self.note_refusals(field, sides, at);
            }
        }
        self.ignore(at, reason);
    }

    /// The position of the first rule that says that the difference is none.
    pub(super) fn excusing_rule(
        &mut self,
        field: &Field<'d>,
        sides: Sides<'_>,
        at: At<'_>,
    ) -> Option<usize> {
        if sides.new.holds_unknown() {
            return None;
        }
        field.rules.iter().position(|rule| match rule {
            // `check` lets a test through a set without `keys` only if that has one block, which is
            // its own partner.
            Rule::IgnoreChange(change) if self.is_pairing_loose && !change.has_tests() => false,
            Rule::ServiceRaises(..) if self.is_pairing_loose => false,
            Rule::IgnoreChange(change) => {
                self.is_transition(change, field, sides, at) == Truth::Holds
                    && self.state_meets(change.when, at) == Truth::Holds
                    && change
                        .motion
                        .is_none_or(|motion| self.is_all_that_differs(motion, field, sides, at))
            }
            Rule::ServiceRaises(when, keep) => {
                is_raised(sides, *keep) && self.inputs_meet(when, at) == Truth::Holds
            }
            Rule::Refuse(..) | Rule::ServiceAdds(_) | Rule::StandsFor(..) => false,
        })
    }

    /// One element that comes or goes is enough to replace or refuse. To ignore, there must be
    /// nothing else.
    fn is_all_that_differs(
        &mut self,
        motion: Motion,
        field: &Field<'d>,
        sides: Sides<'_>,
        at: At<'_>,
    ) -> bool {
        let [keeps_all_old, keeps_all_new] = match motion {
            Motion::Added => [true, false],
            Motion::Removed => [false, true],
            Motion::Decreases | Motion::Increases => return true,
        };
        let [old, new] = match (
            self.resource.narrow(field.ty, sides.new),
            sides.old.reveal(),
            sides.new.reveal(),
        ) {
            (ty, Value::List(old), Value::List(new)) => {
                let elements = Elements::new(ty.element(0), field.kinds, old, new);
                let matching = self.match_elements(elements, at);
                [(old, matching.new_of, keeps_all_old), (new, matching.old_of, keeps_all_new)].map(
                    |(items, partners, keeps_all)| {
                        let staying = items
                            .iter()
                            .zip(partners)
                            .filter(|(_, partner)| keeps_all || partner.is_some());
                        Value::List(staying.map(|(item, _)| item.clone()).collect())
                    },
                )
            }
            (_, Value::Map(old), Value::Map(new)) => {
                let mut staying = [Map::new(), Map::new()];
                for pair @ [old, new] in pair_entries(field.kinds, old, new) {
                    if old.is_some() && (new.is_some() || keeps_all_old)
                        || new.is_some() && keeps_all_new
                    {
                        for (side, entry) in staying.iter_mut().zip(pair) {
                            side.extend(entry.map(|(key, value)| (key.to_owned(), value.clone())));
                        }
                    }
                }
                staying.map(Value::Map)
            }
            _ => return true,
        };
        self.agrees(|this| {
            this.set_field(field, Sides { old: &old, new: &new, written: sides.written }, at)
        })
    }

    pub(super) fn note_refusals(&mut self, field: &Field<'d>, sides: Sides<'_>, at: At<'_>) {
        // An unknown may yet turn out to be no change.
        for rule in field.rules.iter().filter(|_| !sides.new.holds_unknown()) {
            if let Rule::Refuse(change, message) = rule
                && self.is_transition(change, field, sides, at) == Truth::Holds
            {
                let message =
                    format!("the change to `{}` is refused: {message}", at.location().path());
                self.found.refusals.push(Problem::error(Code::Refused, message));
            }
        }
    }
}

/// Whether the stored value is at or above the wanted one, and the user has not lowered that.
fn is_raised(sides: Sides<'_>, keep: u32) -> bool {
    let Some((stored, wanted)) = parts(sides.old).zip(parts(sides.new)) else { return false };
    let is_not_lowered = match sides.written.filter(|written| !written.is_null()) {
        Some(written) => {
            parts(written).is_some_and(|written| order(&wanted, &written, usize::MAX).is_ge())
        }
        None => true,
    };
    is_not_lowered
        && order(&stored, &wanted, keep as usize).is_eq()
        && order(&stored, &wanted, usize::MAX).is_ge()
}

/// A number is one part, and a version has one between each two dots.
fn parts(value: &Value) -> Option<Vec<Number>> {
    let of_digits =
        |part: &str| Number::parse(part).filter(|_| part.bytes().all(|byte| byte.is_ascii_digit()));
    match value.reveal() {
        Value::Number(number) => Some(vec![number.clone()]),
        Value::String(version) => version.split('.').map(of_digits).collect(),
        _ => None,
    }
}

/// By at most this many parts. A missing one is 0.
fn order(a: &[Number], b: &[Number], most: usize) -> Ordering {
    let zero = Number::from(0);
    let each = (0..a.len().max(b.len()).min(most))
        .map(|at| a.get(at).unwrap_or(&zero).cmp(b.get(at).unwrap_or(&zero)));
    each.fold(Ordering::Equal, Ordering::then)
}
