//! Whether values meet a condition, and a change is of a sort.

use std::collections::BTreeMap;

use super::{At, Differ, Sides, equivalent};
use crate::context::Context;
use crate::path::{self, EACH_ENTRY};
use crate::predicate::{Test, Tests, Truth};
use crate::table::{Field, Motion, Resource, Transition, Type, optional};
use crate::value::{Map, NO_MEMBERS, Value, member};

/// Judges conditions on one side of a resource.
#[derive(Clone, Copy)]
pub(crate) struct Judge<'j> {
    pub(crate) resource: &'j Resource<'j>,
    pub(crate) context: Context<'j>,
    /// State has not been through the create path, so a default stands in for what it lacks.
    pub(crate) is_state: bool,
}

/// A test, with its whole path and what is left of that to follow.
#[derive(Clone, Copy)]
struct Clause<'c> {
    path: &'c str,
    rest: &'c str,
    test: Test<'c>,
}

impl<'j> Judge<'j> {
    pub(crate) fn condition(self, tests: Tests<'_>, values: &Map) -> Truth {
        self.condition_at(tests, "", &[values])
    }

    /// For a rule on the field at `own_path`, which lies in these blocks. A path through one of
    /// them stays in it.
    fn condition_at(self, tests: Tests<'_>, own_path: &str, nesting: &[&Map]) -> Truth {
        let Some((root, inner)) = nesting.split_first() else { return Truth::Undecided };
        let clauses = tests.iter().map(|&(path, test)| Clause { path, rest: path, test }).collect();
        let own: Vec<_> =
            path::split_last(own_path).0.split('.').zip(inner.iter().copied()).collect();
        self.block(clauses, root, &own)
    }

    fn block(self, clauses: Vec<Clause<'_>>, members: &Map, own: &[(&str, &Map)]) -> Truth {
        let mut truth = Truth::Holds;
        let mut by_block = BTreeMap::<_, Vec<_>>::new();
        for clause in clauses {
            match clause.rest.split_once('.') {
                Some((name, rest)) => {
                    by_block.entry(name).or_default().push(Clause { rest, ..clause })
                }
                None => truth = truth.min(self.member(clause, members)),
            }
        }
        for (name, clauses) in by_block {
            truth = truth.min(match own.split_first() {
                Some(((own_name, element), inner)) if *own_name == name => {
                    self.block(clauses, element, inner)
                }
                _ if name == EACH_ENTRY => self.any_element(&clauses, members.values()),
                _ => self.any_element(&clauses, [member(members, name)]),
            });
        }
        truth
    }

    /// One element must pass all the tests. With no element, they are of unset values.
    fn any_element<'v>(
        self,
        clauses: &[Clause<'_>],
        values: impl IntoIterator<Item = &'v Value>,
    ) -> Truth {
        let mut pending = Vec::from_iter(values);
        let mut best = None;
        while let Some(value) = pending.pop() {
            match value.reveal() {
                Value::List(items) => pending.extend(items),
                Value::Map(members) => {
                    best = best.max(Some(self.block(clauses.to_vec(), members, &[])))
                }
                Value::Unknown | Value::Encrypted(_) => best = best.max(Some(Truth::Undecided)),
                _ => {}
            }
        }
        best.unwrap_or_else(|| {
            Judge { is_state: false, ..self }.block(clauses.to_vec(), &NO_MEMBERS, &[])
        })
    }

    fn member(self, clause: Clause<'_>, members: &Map) -> Truth {
        let field = self.resource.field(clause.path).copied().unwrap_or(optional("", Type::Any));
        let value = member(members, clause.rest);
        let default = if self.is_state && value.is_null() { field.literal_default() } else { None };
        self.test(clause.test, &field, default.as_ref().unwrap_or(value))
    }

    /// A test that a table spells wrongly decides nothing.
    pub(super) fn test(self, test: Test<'_>, field: &Field<'j>, value: &Value) -> Truth {
        let by_kinds = |value: &Value, literal: &Value| {
            equivalent(self.resource, field, (value, self.context), (literal, self.context))
        };
        test.of(value, &by_kinds).unwrap_or(Truth::Undecided)
    }
}

impl<'d> Differ<'d> {
    pub(super) fn state_judge(&self) -> Judge<'d> {
        Judge { resource: self.resource, context: self.old_context, is_state: true }
    }

    fn inputs_judge(&self) -> Judge<'d> {
        Judge { resource: self.resource, context: self.new_context, is_state: false }
    }

    pub(super) fn inputs_meet(&self, tests: Tests<'_>, at: At<'_>) -> Truth {
        self.inputs_judge().condition_at(tests, &at.location().path(), &at.nesting().1)
    }

    pub(super) fn state_meets(&self, tests: Tests<'_>, at: At<'_>) -> Truth {
        self.state_judge().condition_at(tests, &at.location().path(), &at.nesting().0)
    }

    /// Whether the difference in `field` is of this sort.
    pub(super) fn is_transition(
        &mut self,
        change: &Transition<'d>,
        field: &Field<'d>,
        sides: Sides<'_>,
        at: At<'_>,
    ) -> Truth {
        let parts = [
            change.from.map(|test| self.state_judge().test(test, field, sides.old)),
            change.to.map(|test| self.inputs_judge().test(test, field, sides.new)),
            change.motion.map(|motion| self.moves(motion, field, sides, at)),
            (!change.when.is_empty()).then(|| self.inputs_meet(change.when, at)),
        ];
        parts.into_iter().flatten().min().unwrap_or(Truth::Holds)
    }

    fn moves(&mut self, motion: Motion, field: &Field<'d>, sides: Sides<'_>, at: At<'_>) -> Truth {
        // An element that is partly unknown matches no stored one, so it counts as coming.
        if sides.old.holds_unreadable() || sides.new.is_unreadable() || sides.new.holds_encrypted()
        {
            return Truth::Undecided;
        }
        Truth::from(Some(match (motion, sides.old.reveal(), sides.new.reveal()) {
            (Motion::Decreases, Value::Number(old), Value::Number(new)) => new < old,
            (Motion::Increases, Value::Number(old), Value::Number(new)) => new > old,
            (Motion::Decreases | Motion::Increases, ..) => false,
            (Motion::Added, ..) => self.comings_and_goings(field, sides, at).0,
            (Motion::Removed, ..) => self.comings_and_goings(field, sides, at).1,
        }))
    }
}
