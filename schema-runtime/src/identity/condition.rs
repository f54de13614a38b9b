//! `identity_when`: whether a resource owns the whole object that its keys name.

use crate::context::Context;
use crate::diff::equivalent;
use crate::predicate::{Quantifier, Test, Truth};
use crate::problem::Problem;
use crate::table::Resource;
use crate::value::{Map, Value};
use crate::{constraints, path};

impl Resource<'_> {
    /// Whether a side is sure to meet every condition. `read` gives its values at a path.
    pub(super) fn meets_key_conditions<'v>(
        &self,
        side: &Map,
        read: impl Fn(&str) -> Vec<&'v Value>,
    ) -> Result<bool, Problem> {
        let context = Context::of(side);
        for (path, json) in self.key_conditions {
            let mut values = read(path);
            let default = if values.is_empty() { self.implied_default(side, path) } else { None };
            values.extend(&default);
            if values.iter().any(|value| value.holds_encrypted()) {
                return Err(Problem::encrypted(path));
            }
            let field = self.part_field(path);
            let by_kinds =
                |value: &Value, literal: &Value| equivalent(self, &field, (value, context), (literal, context));
            if Test::Equals(json).judge(Quantifier::Every, &values, &by_kinds)? != Truth::Holds {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// State that is older than a field lacks it, and has not been through the create path.
    fn implied_default(&self, side: &Map, path: &str) -> Option<Value> {
        let default = self.field(path)?.literal_default()?;
        let elements = path::elements(side, path::split_last(path).0);
        let applies = !elements.is_empty()
            && elements.iter().all(|element| !constraints::withholds_default(self, path, &element.nesting));
        applies.then_some(default)
    }
}
