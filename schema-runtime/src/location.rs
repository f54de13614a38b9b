//! One place in a resource's values.

use std::fmt;

pub use crate::hop::Hop;
use crate::value::{Map, Value};

/// The segment of a table's path that stands for every entry of a map.
pub(crate) const EACH_ENTRY: &str = "*";

impl Hop {
    fn follow<'v>(&self, value: &'v Value) -> Option<&'v Value> {
        match self {
            Hop::Field(name) | Hop::Entry(name) => value.as_map()?.get(name),
            Hop::Index(index) => value.as_list()?.get(*index),
        }
    }

    fn follow_mut<'v>(&self, value: &'v mut Value) -> Option<&'v mut Value> {
        match (self, value.reveal_mut()) {
            (Hop::Field(name) | Hop::Entry(name), Value::Map(members)) => members.get_mut(name),
            (Hop::Index(index), Value::List(items)) => items.get_mut(*index),
            _ => None,
        }
    }
}

/// One place in a value, printed as `subject[0].country`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location(pub(crate) Vec<Hop>);

impl FromIterator<Hop> for Location {
    fn from_iter<I: IntoIterator<Item = Hop>>(hops: I) -> Self {
        Location(hops.into_iter().collect())
    }
}

impl Location {
    /// The steps from the resource to this place.
    pub fn hops(&self) -> &[Hop] {
        &self.0
    }

    /// The name of the resource's own field that this place lies in.
    pub fn top_field(&self) -> &str {
        if let Some(Hop::Field(name)) = self.0.first() { name } else { "" }
    }

    /// Whether this place is `outer`, or lies inside it.
    pub fn is_within(&self, outer: &Location) -> bool {
        self.0.starts_with(&outer.0)
    }

    /// The place that the first `depth` steps lead to.
    pub fn first(&self, depth: usize) -> Location {
        self.0.iter().take(depth).cloned().collect()
    }

    /// The block or collection that this place is a member of.
    #[doc(hidden)]
    pub fn around(&self) -> Location {
        self.first(self.0.len().saturating_sub(1))
    }

    /// The field `name` of the block here.
    #[doc(hidden)]
    pub fn field(&self, name: &str) -> Location {
        self.then(Hop::Field(name.to_owned()))
    }

    pub(crate) fn then(&self, hop: Hop) -> Location {
        Location(self.0.iter().cloned().chain([hop]).collect())
    }

    /// The resource's own field that this place lies in.
    pub(crate) fn outermost(&self) -> Location {
        self.first(1)
    }

    /// The element around this place whose table path has this many segments.
    pub(crate) fn enclosing(&self, depth: usize) -> Location {
        let mut segments = 0;
        let within = self.0.iter().take_while(|hop| {
            segments += usize::from(!matches!(hop, Hop::Index(_)));
            segments <= depth
        });
        Location(within.cloned().collect())
    }

    /// This place, or else the first map on the way whose key meets `test`.
    pub(crate) fn before_key(&self, test: impl Fn(&str) -> bool) -> Location {
        Location(
            self.0
                .iter()
                .take_while(|hop| !matches!(hop, Hop::Entry(key) if test(key)))
                .cloned()
                .collect(),
        )
    }

    /// The table path that leads here.
    pub fn path(&self) -> String {
        let segments = self.0.iter().filter_map(|hop| match hop {
            Hop::Field(name) => Some(name.as_str()),
            Hop::Entry(_) => Some(EACH_ENTRY),
            Hop::Index(_) => None,
        });
        segments.collect::<Vec<_>>().join(".")
    }

    pub(crate) fn block_in<'v>(&self, root: &'v Map) -> Option<&'v Map> {
        let Some((Hop::Field(first), rest)) = self.0.split_first() else { return Some(root) };
        rest.iter().try_fold(root.get(first)?, |value, hop| hop.follow(value))?.as_map()
    }

    /// Whether the value here, or one around it, is secret.
    pub(crate) fn is_secret_in(&self, root: &Map) -> bool {
        let Some((Hop::Field(first), rest)) = self.0.split_first() else { return false };
        let mut hops = rest.iter();
        std::iter::successors(root.get(first), |value| hops.next()?.follow(value))
            .any(Value::is_secret)
    }

    pub(crate) fn block_in_mut<'v>(&self, root: &'v mut Map) -> Option<&'v mut Map> {
        if self.0.is_empty() {
            return Some(root);
        }
        if let Value::Map(members) = self.value_in_mut(root)?.reveal_mut() {
            Some(members)
        } else {
            None
        }
    }

    pub(crate) fn value_in_mut<'v>(&self, root: &'v mut Map) -> Option<&'v mut Value> {
        let mut value = root.get_mut(self.top_field())?;
        for hop in &self.0[1..] {
            value = hop.follow_mut(value)?;
        }
        Some(value)
    }

    /// A copy of the value here, which is secret if one around it is. It is null if there is none.
    #[doc(hidden)]
    pub fn copy_from(&self, root: &Map) -> Value {
        let mut found = root.get(self.top_field());
        for hop in self.0.iter().skip(1) {
            found = found.and_then(|value| hop.follow(value));
        }
        let copy = found.cloned().unwrap_or_default();
        if self.is_secret_in(root) { copy.into_secret() } else { copy }
    }

    /// Puts `wanted` here. A secret stays one, and values that lack what is around this place stay
    /// as they are.
    #[doc(hidden)]
    pub fn put(&self, root: &mut Map, mut wanted: Value) {
        if self.value_in_mut(root).is_some_and(|old| old.is_secret()) {
            wanted.conceal();
        }
        let Some((last, outer)) = self.0.split_last() else { return };
        let (Hop::Field(name) | Hop::Entry(name)) = last else {
            if let Some(element) = self.value_in_mut(root) {
                *element = wanted;
            }
            return;
        };
        let Some(members) = Location(outer.to_vec()).block_in_mut(root) else { return };
        if wanted.is_null() {
            members.remove(name);
        } else {
            members.insert(name.clone(), wanted);
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_word = |key: &str| {
            !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
        };
        for (position, hop) in self.0.iter().enumerate() {
            match hop {
                Hop::Index(index) => write!(f, "[{index}]")?,
                Hop::Entry(key) if !is_word(key) => write!(f, "[{}]", Value::from(key.as_str()))?,
                Hop::Field(name) | Hop::Entry(name) => {
                    write!(f, "{}{name}", if position == 0 { "" } else { "." })?
                }
            }
        }
        Ok(())
    }
}
