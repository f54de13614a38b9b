//! Terraform's state holds a value of no fixed type as `{"value": V, "type": T}`.
//!
//! The wrapper stays in the state, since the type cannot be told from `V`. Comparisons read a copy
//! without it.

use super::Value;

const CONTENT: &str = "value";
const TYPE: &str = "type";

impl Value {
    /// Whether it has the wrapper's shape. Only the schema and the document's form can tell that it
    /// is one.
    pub(crate) fn looks_wrapped(&self) -> bool {
        let is_type = |ty: &Value| match ty.as_list() {
            Some([kind, _, ..]) => {
                matches!(kind.as_str(), Some("list" | "set" | "map" | "tuple" | "object"))
            }
            _ => matches!(ty.as_str(), Some("string" | "number" | "bool")),
        };
        self.as_map().is_some_and(|members| members.len() == 2 && members.contains_key(CONTENT))
            && is_type(self.get(TYPE))
    }

    /// What it holds, if it has the wrapper's shape.
    pub(crate) fn wrapped_mut(&mut self) -> Option<&mut Value> {
        match (self.looks_wrapped(), self.reveal_mut()) {
            (true, Value::Map(members)) => members.get_mut(CONTENT),
            _ => None,
        }
    }

    /// Whether it has the shape of a wrapper around a collection or an object.
    pub(crate) fn wraps_parts(&self) -> bool {
        self.looks_wrapped() && self.get(TYPE).as_list().is_some()
    }
}
