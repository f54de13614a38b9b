//! Takes a document apart. Unlike serde's, its errors never quote a value, which may be a secret.

use crate::problem::{Code, Problem};
use crate::value::{Map, Value};
use crate::wording::suggestion;

pub(super) struct Node {
    value: Value,
    place: String,
}

impl Node {
    pub(super) fn root(value: Value) -> Self {
        Node { value, place: String::new() }
    }

    pub(super) fn invalid(&self, fault: &str) -> Problem {
        Problem::error(
            Code::InvalidDocument,
            format!("`{}` {fault}", self.place.trim_start_matches('.')),
        )
    }

    fn expected(&self, wanted: &str) -> Problem {
        self.invalid(&match self.value {
            Value::Null => format!("is missing: it must be {wanted}"),
            _ => format!("must be {wanted}, but is {}", self.value.sort()),
        })
    }

    /// Removes a member. One that is absent is null.
    pub(super) fn take(&mut self, name: &str) -> Node {
        let value =
            if let Value::Map(members) = &mut self.value { members.remove(name) } else { None };
        Node { value: value.unwrap_or_default(), place: format!("{}.{name}", self.place) }
    }

    pub(super) fn if_set(self) -> Option<Node> {
        Some(self).filter(|node| !node.value.is_null())
    }

    pub(super) fn value(self) -> Value {
        self.value
    }

    pub(super) fn text(self) -> Result<String, Problem> {
        if let Value::String(text) = self.value { Ok(text) } else { Err(self.expected("a string")) }
    }

    pub(super) fn text_if_set(self) -> Result<Option<String>, Problem> {
        Ok(self.if_set().map(Node::text).transpose()?.filter(|text| !text.is_empty()))
    }

    /// Refuses anything else, whose members would all read as absent.
    pub(super) fn object(self) -> Result<Node, Problem> {
        if self.value.as_map().is_some() { Ok(self) } else { Err(self.expected("an object")) }
    }

    /// False if unset.
    pub(super) fn flag(self) -> Result<bool, Problem> {
        match self.value {
            Value::Null => Ok(false),
            Value::Bool(flag) => Ok(flag),
            _ => Err(self.expected("true or false")),
        }
    }

    /// Zero if unset.
    pub(super) fn count(self) -> Result<u64, Problem> {
        match &self.value {
            Value::Null => Some(0),
            Value::Number(number) => number.to_i64().and_then(|number| u64::try_from(number).ok()),
            _ => None,
        }
        .ok_or_else(|| self.expected("a whole number"))
    }

    /// Empty if unset.
    pub(super) fn items(self) -> Result<Vec<Node>, Problem> {
        let item = |(index, value)| Node { value, place: format!("{}[{index}]", self.place) };
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::List(items) => Ok(items.into_iter().enumerate().map(item).collect()),
            _ => Err(self.expected("a list")),
        }
    }

    /// The members, each through `decode`. Empty if unset.
    pub(super) fn members(
        self,
        decode: fn(Value) -> Result<Value, &'static str>,
    ) -> Result<Map, Problem> {
        match self.value {
            Value::Null => Ok(Map::new()),
            Value::Map(members) => {
                let at = |name: &str| Node {
                    value: Value::Null,
                    place: format!("{}.{name}", self.place),
                };
                let each = |(name, value): (String, Value)| match decode(value) {
                    Ok(value) => Ok((name, value)),
                    Err(fault) => Err(at(&name).invalid(fault)),
                };
                members.into_iter().map(each).collect()
            }
            _ => Err(self.expected("an object")),
        }
    }

    /// Refuses a member that is not in `known`: a typo there would read as an empty resource.
    pub(super) fn only(&self, known: &[&str]) -> Result<(), Problem> {
        let members = self.value.as_map().ok_or_else(|| self.expected("an object"))?;
        match members.keys().find(|name| !known.contains(&name.as_str())) {
            Some(name) => Err(self
                .invalid(&format!("has the unknown member `{name}`"))
                .help(suggestion(name, known.iter().copied()))),
            None => Ok(()),
        }
    }
}
