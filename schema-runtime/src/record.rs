//! What a plan starts from: stored records and desired resources.

use std::fmt;

use crate::options::{Options, Segment};
use crate::secrecy::Secrets;
use crate::value::{Map, Value, member};

/// The member of Pulumi's stored inputs that lists what the user did not write.
pub const DEFAULTS: &str = "__defaults";

/// A resource as an engine has stored it.
#[derive(Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Stored {
    /// Upstream's name for the type.
    pub type_name: String,
    /// The logical name.
    pub name: String,
    /// Tells apart resources of one type and name, which Pulumi allows under different parent
    /// types.
    pub parent: String,
    /// The state.
    pub values: Map,
    /// The last inputs, where the engine keeps them. A `__defaults` member lists what the user did
    /// not write.
    pub inputs: Option<Map>,
    /// The provider's settings, as far as they are known.
    pub scope: Map,
    /// The provider configuration that it belongs to, unless that is the default one.
    pub alias: Option<String>,
    /// The reference to that configuration, as its engine has stored it.
    #[doc(hidden)]
    pub provider: Option<String>,
    /// The schema version that it was written under.
    pub schema_version: u64,
    /// Whether it must be replaced.
    pub tainted: bool,
    /// Whether it waits for its delete, and pairs with nothing.
    pub deposed: bool,
    /// Whether it is forgotten, and never deleted.
    pub retained: bool,
    /// A value of no fixed type is held as `{"value": V, "type": T}`, as in Terraform's state, and
    /// compares as `V`.
    pub wraps_dynamic: bool,
    /// Only a record of Pulumi's has them.
    pub(crate) options: Option<Box<Options>>,
    /// What its document marks secret beside the values that are here.
    pub(crate) secrets: Secrets,
}

impl Stored {
    /// A record at schema version 0, with no stored inputs and no known settings.
    pub fn new(type_name: impl Into<String>, name: impl Into<String>, values: Map) -> Self {
        Stored { type_name: type_name.into(), name: name.into(), values, ..Stored::default() }
    }

    /// For a record whose fields have been given other names: each pair in `names` has the old and
    /// the new one.
    #[doc(hidden)]
    pub fn rename_in_options<'n>(
        &mut self,
        names: impl Iterator<Item = (&'n str, &'n str)>,
        translate: impl Fn(&[Segment]) -> Vec<Segment>,
    ) {
        names.for_each(|(old, new)| self.secrets.copy_place(old, new));
        for path in self.options.iter_mut().flat_map(|options| &mut options.replace_on_changes) {
            path.0 = translate(&path.0);
        }
    }

    pub(crate) fn is_protected(&self) -> bool {
        self.options.as_ref().is_some_and(|options| options.protect)
    }

    /// All that the record itself says is secret.
    pub(crate) fn all_secrets(&self) -> Secrets {
        let mut secrets = self.secrets.clone();
        [&self.values].into_iter().chain(&self.inputs).for_each(|side| secrets.note(side));
        secrets.note_texts_in(&self.scope);
        secrets
    }
}

/// How far a desired resource's values are what a user wrote.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Authorship {
    #[default]
    Written,
    /// An example, which may leave out what it is not about.
    Excerpt,
    /// Stored state that stands in for inputs, so it holds outputs and zero values too.
    Recorded { schema_version: u64, wraps_dynamic: bool },
}

/// A resource as a program asks for it.
#[derive(Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Desired {
    /// Upstream's name for the type.
    pub type_name: String,
    /// The logical name.
    pub name: String,
    /// See [`Stored::parent`].
    pub parent: String,
    /// What the user wrote.
    pub values: Map,
    /// The provider's settings, as far as they are known.
    pub scope: Map,
    /// The provider configuration that it belongs to, unless that is the default one.
    pub alias: Option<String>,
    pub(crate) authorship: Authorship,
    /// The program only reads the object, so it is no second owner.
    pub(crate) only_read: bool,
    /// Without any, it keeps those of its record.
    pub(crate) options: Option<Box<Options>>,
    /// See [`Stored::secrets`].
    pub(crate) secrets: Secrets,
}

impl Desired {
    /// A resource with no known settings.
    pub fn new(type_name: impl Into<String>, name: impl Into<String>, values: Map) -> Self {
        Desired { type_name: type_name.into(), name: name.into(), values, ..Desired::default() }
    }

    /// All that the resource itself says is secret.
    pub(crate) fn all_secrets(&self) -> Secrets {
        let mut secrets = self.secrets.clone();
        secrets.note(&self.values);
        secrets.note_texts_in(&self.scope);
        secrets
    }
}

// Values are left out: until a table has seen them, nothing says which are sensitive.
impl fmt::Debug for Stored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stored")
            .field("type_name", &self.type_name)
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Desired {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Desired")
            .field("type_name", &self.type_name)
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

/// Whether the user wrote `name` in this block of stored inputs.
pub(crate) fn user_wrote(inputs: &Map, name: &str) -> bool {
    let defaults = member(inputs, DEFAULTS).as_list().unwrap_or_default();
    !member(inputs, name).is_null() && !defaults.iter().any(|listed| listed.as_str() == Some(name))
}

/// A stored input as the service was sent it: Pulumi adds a `__defaults` list to maps as well as to
/// blocks.
pub fn without_default_lists(input: &Value) -> Value {
    fn strip(value: &mut Value) {
        match value.reveal_mut() {
            Value::Map(members) => {
                members.retain(|name, value| name != DEFAULTS || value.as_list().is_none());
                members.values_mut().for_each(strip);
            }
            Value::List(items) => items.iter_mut().for_each(strip),
            _ => {}
        }
    }
    let mut value = input.clone();
    strip(&mut value);
    value
}

/// Reduces stored inputs to what the user wrote.
pub fn drop_defaults(inputs: &mut Map) {
    fn descend(value: &mut Value) {
        match value.reveal_mut() {
            Value::Map(members) => drop_defaults(members),
            Value::List(items) => items.iter_mut().for_each(descend),
            _ => {}
        }
    }
    let defaults = inputs.remove(DEFAULTS).unwrap_or_default();
    for name in defaults.as_list().unwrap_or_default().iter().filter_map(Value::as_str) {
        inputs.remove(name);
    }
    inputs.values_mut().for_each(descend);
}
