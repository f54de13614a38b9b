//! The conditions of `identity_when`, `soft_delete`, `guard_deletes`, `takeover` and
//! `service_fills`.

use crate::context::Context;
use crate::diff::{Judge, equivalent};
use crate::predicate::{Quantifier, Test, Tests, Truth};
use crate::prepared::Prepared;
use crate::problem::Problem;
use crate::table::{Resource, Takeover};
use crate::upgrade::Upgraded;
use crate::value::{Map, NO_MEMBERS, NULL, Value};
use crate::{constraints, path};

impl Resource<'_> {
    /// Whether a side is sure to meet every condition. `read` gives its values at a path.
    pub(super) fn meets_key_conditions<'v>(
        &self,
        side: &Map,
        read: impl Fn(&str) -> Vec<&'v Value>,
    ) -> Result<bool, Problem> {
        let context = Context::of(side);
        for &(path, test) in self.identity_when {
            let mut values = read(path);
            let default = if values.is_empty() { self.implied_default(side, path) } else { None };
            values.extend(&default);
            // Any test but equality can hold of an element that leaves the field unset.
            let elements = path::elements(side, path::split_last(path).0).len();
            if !matches!(test, Test::Equals(_))
                && default.is_none()
                && values.len() < elements.max(1)
            {
                values.push(&NULL);
            }
            if values.iter().any(|value| value.holds_encrypted()) {
                return Err(Problem::encrypted(path));
            }
            let field = self.part_field(path);
            let by_kinds = |value: &Value, literal: &Value| {
                equivalent(self, &field, (value, context), (literal, context))
            };
            if test.judge(Quantifier::Every, &values, &by_kinds)? != Truth::Holds {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the identity of this stored object stays taken after its delete, or may.
    #[doc(hidden)]
    pub fn soft_deletes(&self, stored: &Upgraded) -> bool {
        self.soft_delete && self.may_meet(self.soft_delete_when, stored)
    }

    /// Whether the delete of this stored object is guarded.
    #[doc(hidden)]
    pub fn guards_delete_of(&self, stored: &Upgraded) -> bool {
        self.guard_deletes && self.may_meet(self.guard_deletes_when, stored)
    }

    /// Whether a create of a guarded type with these inputs is sure to succeed on the stored
    /// object.
    #[doc(hidden)]
    pub fn takes_over(&self, stored: &Upgraded, created: &Prepared) -> bool {
        match self.takeover {
            Takeover::Always => true,
            Takeover::Unchanged => {
                self.compare(stored, created).is_ok_and(|diff| diff.changes.is_empty())
            }
            Takeover::If(condition) => {
                let context = Context::of(&created.inputs);
                let judge = Judge { resource: self, context, is_state: false };
                judge.condition(condition, &created.inputs) == Truth::Holds
            }
        }
    }

    /// Whether the stored value of a top-level field is the one that the service fills in. `None`
    /// where `service_fills` does not speak of the field.
    #[doc(hidden)]
    pub fn is_filled_in(&self, name: &str, stored: &Upgraded) -> Option<bool> {
        let mut tests = self.service_fills.to_vec();
        tests.retain(|(path, _)| path::field_names(path).next() == Some(name));
        (!tests.is_empty()).then(|| self.judge_stored(&tests, stored) == Truth::Holds)
    }

    fn may_meet(&self, condition: Tests<'_>, stored: &Upgraded) -> bool {
        condition.is_empty() || self.judge_stored(condition, stored) != Truth::Fails
    }

    fn judge_stored(&self, condition: Tests<'_>, stored: &Upgraded) -> Truth {
        // An input that is no output is stored with the inputs alone.
        let mut object = stored.inputs.clone().unwrap_or_default();
        object.extend(
            stored
                .state
                .iter()
                .filter(|(_, value)| !value.is_null())
                .map(|(name, value)| (name.clone(), value.clone())),
        );
        let context = Context([&object, &stored.scope.0, &NO_MEMBERS]);
        Judge { resource: self, context, is_state: true }.condition(condition, &object)
    }

    /// State that is older than a field lacks it, and has not been through the create path.
    fn implied_default(&self, side: &Map, path: &str) -> Option<Value> {
        let default = self.field(path)?.literal_default()?;
        let elements = path::elements(side, path::split_last(path).0);
        let applies = !elements.is_empty()
            && elements
                .iter()
                .all(|element| !constraints::withholds_default(self, path, &element.nesting));
        applies.then_some(default)
    }
}
