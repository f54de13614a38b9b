//! Plain structs as views of runtime values. `schema-macros` derives the traits here.
//!
//! A view never stands in for stored state: it is read from it and written back over it, so what it
//! lacks is kept.

mod collections;
#[doc(hidden)]
pub mod derive;
mod pairing;
mod resource;
mod scalars;
mod wrappers;

use std::fmt;

pub use resource::{Inputs, State, TypedResource};
pub use wrappers::{MaybeUnknown, Secret};

use crate::path::{Hop, Location};
use crate::problem::{Code, Error, Problem, Topic};
use crate::value::Value;

/// A Rust type that a field's value can be read into. `schema-macros` derives it for structs and
/// plain enums. Implement it for any other type of your own.
///
/// ```
/// use schema_runtime::Value;
/// use schema_runtime::typed::{Form, Mismatch, View};
///
/// #[derive(Debug, PartialEq)]
/// enum Tier { Hot, Cold }
///
/// impl View for Tier {
///     const FORM: Form = Form::String;
///
///     // Going through `String` refuses unknowns and secrets, and keeps a stored secret mark.
///     fn read(value: &Value) -> Result<Self, Mismatch> {
///         match String::read(value)?.as_str() {
///             "hot" => Ok(Tier::Hot),
///             "cold" => Ok(Tier::Cold),
///             _ => Err(Mismatch::new("is no known tier")),
///         }
///     }
///
///     fn write(&self, stored: &mut Value) -> Result<(), Mismatch> {
///         String::from(if *self == Tier::Hot { "hot" } else { "cold" }).write(stored)
///     }
/// }
///
/// assert_eq!(Tier::read(&"hot".into()).unwrap(), Tier::Hot);
/// assert!(Tier::read(&Value::Unknown).is_err());
/// ```
pub trait View: Sized {
    /// What it can hold, which the derives check against the table.
    const FORM: Form;

    /// Refuses a value that the type cannot hold exactly.
    fn read(value: &Value) -> Result<Self, Mismatch>;

    /// Writes itself over `stored`, and keeps whatever is there that it knows nothing of.
    fn write(&self, stored: &mut Value) -> Result<(), Mismatch>;
}

/// The shape of a [`View`], as far as it can be checked at compile time.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Form {
    /// Text.
    String,
    /// Text that is one of these.
    Enum(&'static [&'static str]),
    /// A number that may have a fraction.
    Fraction,
    /// A number of any kind, or one that refuses a fraction.
    Number,
    /// True or false.
    Bool,
    /// Any value, unset too.
    Any,
    /// Elements in order.
    List(&'static Form),
    /// Elements in an order of its own.
    Set(&'static Form),
    /// Elements by string key.
    Map(&'static Form),
    /// A value that may be unset.
    Optional(&'static Form),
    /// A value that may be unknown.
    MaybeUnknown(&'static Form),
    /// A value that `Debug` does not print.
    Secret(&'static Form),
    /// A derived struct.
    #[doc(hidden)]
    Block(&'static derive::Place),
}

/// Why a value and a [`View`] do not go together. It never quotes the value.
#[derive(Clone, Debug)]
pub struct Mismatch {
    code: Code,
    /// From the inside out.
    hops: Vec<Hop>,
    cause: String,
}

impl Mismatch {
    /// `cause` follows the field's name in the message, as in "is no known colour".
    pub fn new(cause: impl Into<String>) -> Self {
        Mismatch { code: Code::WrongType, hops: Vec::new(), cause: cause.into() }
    }

    fn expected(wanted: &str, given: &Value) -> Self {
        let (code, cause) = match given {
            Value::Null => {
                (Code::MissingRequired, "is unset, and needs a value: it is no `Option`".into())
            }
            Value::Unknown => {
                (Code::WrongType, "is unknown, and its type is no `MaybeUnknown`".into())
            }
            Value::Secret(_) => (Code::WrongType, "is secret, and its type is no `Secret`".into()),
            Value::Encrypted(_) => {
                (Code::SecretEncrypted, "is an encrypted secret, and its content is needed".into())
            }
            other => (Code::WrongType, format!("is {}, and its type needs {wanted}", other.sort())),
        };
        Mismatch { code, ..Mismatch::new(cause) }
    }

    fn within(mut self, hop: Hop) -> Self {
        self.hops.push(hop);
        self
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.hops.as_slice() {
            [] => write!(f, "the value {}", self.cause),
            hops => {
                write!(f, "`{}` {}", Location(hops.iter().rev().cloned().collect()), self.cause)
            }
        }
    }
}

impl std::error::Error for Mismatch {}

impl From<Mismatch> for Error {
    fn from(mismatch: Mismatch) -> Self {
        let problem = Problem::error(mismatch.code, mismatch.to_string());
        let place = mismatch.hops.into_iter().rev().collect();
        problem.about(Topic::Input(place)).into()
    }
}

/// The view's value by itself.
fn fresh(view: &impl View) -> Result<Value, Mismatch> {
    let mut value = Value::Null;
    view.write(&mut value).map(|()| value)
}
