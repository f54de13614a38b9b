//! `ignore_change`, `service_raises` and `refuse`: verdicts on a field that differs.

use std::cmp::Ordering;

use super::kept::Part;
use super::{At, Differ, Sides, Start};
use crate::predicate::Truth;
use crate::problem::{Code, Problem};
use crate::record::without_default_lists;
use crate::table::{Field, Rule};
use crate::value::{Number, Value};

impl<'d> Differ<'d> {
    /// Takes back what was found in `field` since `start` if a rule ignores it, and else notes what refuses it.
    pub(super) fn give_verdicts(&mut self, field: &Field<'d>, sides: Sides<'_>, start: Start, at: At<'_>) {
        let Some(position) = self.excusing_rule(field, sides, at) else { return self.note_refusals(field, sides, at) };
        self.forget_since(start);
        if matches!(field.rules[position], Rule::IgnoreChange(change) if change.is_only_from()) {
            // The stored value says nothing, so it is not kept, and what was last written takes its place.
            if let Some(written) = sides.written.filter(|written| !written.is_null()) {
                let sides = Sides { old: &without_default_lists(written), ..sides };
                self.set_field(field, sides, at);
                if self.has_changed_since(start) {
                    return self.note_refusals(field, sides, at);
                }
            }
        } else {
            self.keep(Part::Whole(self.inputs_of(field.ty, sides.old)), sides, at);
        }
        self.ignore_by(field, position, at);
    }

    /// The position of the first rule that says that the difference is none.
    pub(super) fn excusing_rule(&mut self, field: &Field<'d>, sides: Sides<'_>, at: At<'_>) -> Option<usize> {
        if sides.new.holds_unknown() {
            return None;
        }
        field.rules.iter().position(|rule| match rule {
            Rule::IgnoreChange(change) => {
                self.is_transition(change, field, sides, at) == Truth::Holds
                    && self.state_meets(change.when, at) == Truth::Holds
            }
            Rule::ServiceRaises(when, keep) => is_raised(sides, *keep) && self.inputs_meet(when, at) == Truth::Holds,
            Rule::Refuse(..) | Rule::ServiceAdds(_) | Rule::StandsFor(..) => false,
        })
    }

    pub(super) fn note_refusals(&mut self, field: &Field<'d>, sides: Sides<'_>, at: At<'_>) {
        // An unknown may yet turn out to be no change.
        for rule in field.rules.iter().filter(|_| !matches!(sides.new.reveal(), Value::Unknown)) {
            if let Rule::Refuse(change, message) = rule
                && self.is_transition(change, field, sides, at) == Truth::Holds
            {
                let message = format!("the change to `{}` is refused: {message}", at.location().path());
                self.found.refusals.push(Problem::error(Code::Refused, message));
            }
        }
    }
}

/// Whether the stored value is at or above the wanted one, and the user has not lowered that.
fn is_raised(sides: Sides<'_>, keep: u32) -> bool {
    let Some((stored, wanted)) = parts(sides.old).zip(parts(sides.new)) else { return false };
    let is_not_lowered = match sides.written.filter(|written| !written.is_null()) {
        Some(written) => parts(written).is_some_and(|written| order(&wanted, &written, usize::MAX).is_ge()),
        None => true,
    };
    is_not_lowered && order(&stored, &wanted, keep as usize).is_eq() && order(&stored, &wanted, usize::MAX).is_ge()
}

/// A number is one part, and a version has one between each two dots.
fn parts(value: &Value) -> Option<Vec<Number>> {
    let of_digits = |part: &str| Number::parse(part).filter(|_| part.bytes().all(|byte| byte.is_ascii_digit()));
    match value.reveal() {
        Value::Number(number) => Some(vec![number.clone()]),
        Value::String(version) => version.split('.').map(of_digits).collect(),
        _ => None,
    }
}

/// By at most this many parts. A missing one is 0.
fn order(a: &[Number], b: &[Number], most: usize) -> Ordering {
    let zero = Number::from(0);
    let each = (0..a.len().max(b.len()).min(most)).map(|at| a.get(at).unwrap_or(&zero).cmp(b.get(at).unwrap_or(&zero)));
    each.fold(Ordering::Equal, Ordering::then)
}
