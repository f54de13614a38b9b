//! `identity_when`: whether a resource owns the whole object that its keys name.

use crate::create::constraints;
use crate::diff::equivalent;
use crate::kind::Home;
use crate::path;
use crate::problem::Problem;
use crate::table::{DefaultValue, Resource};
use crate::value::{Map, NO_MEMBERS, Value};

impl Resource<'_> {
    /// Whether a side is sure to meet every condition. `read` gives its values at a path.
    pub(super) fn meets_key_conditions<'v>(
        &self,
        side: &Map,
        read: impl Fn(&str) -> Vec<&'v Value>,
    ) -> Result<bool, Problem> {
        let home = Home([side, &NO_MEMBERS, &NO_MEMBERS]);
        for (path, json) in self.key_conditions {
            let (field, wanted) = (self.part_field(path), Value::from_literal_json(json)?);
            let mut values = read(path);
            let default = if values.is_empty() { self.implied_default(side, path) } else { None };
            values.extend(&default);
            if values.iter().any(|value| value.holds_encrypted()) {
                return Err(Problem::encrypted(path));
            }
            let holds = |value: &&Value| equivalent(self, &field, (value, home), (&wanted, home)) == Some(true);
            if values.is_empty() || !values.iter().all(holds) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// State that is older than a field lacks it, and has not been through the create path.
    fn implied_default(&self, side: &Map, path: &str) -> Option<Value> {
        let DefaultValue::Json(json) = self.field(path)?.default? else { return None };
        let elements = path::elements(side, path::split_last(path).0);
        let applies = !elements.is_empty()
            && elements.iter().all(|element| !constraints::withholds_default(self, path, &element.nesting));
        Value::from_literal_json(json).ok().filter(|_| applies)
    }
}
