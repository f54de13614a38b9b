//! Views of values that may be unset, unknown or secret.

use std::fmt;

use super::{Form, Mismatch, View};
use crate::value::Value;

/// A value that is never printed. A sensitive field must be one, and so must any that the engine
/// may mark secret.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Secret<T>(T);

impl<T> Secret<T> {
    /// Hides `value`.
    pub const fn new(value: T) -> Self {
        Secret(value)
    }

    /// The content.
    pub const fn expose(&self) -> &T {
        &self.0
    }

    /// The content, owned.
    pub fn into_exposed(self) -> T {
        self.0
    }
}

impl<T> From<T> for Secret<T> {
    fn from(value: T) -> Self {
        Secret(value)
    }
}

impl<T> fmt::Debug for Secret<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[secret]")
    }
}

/// The keys inside a secret are secret too.
fn without_path(mismatch: Mismatch) -> Mismatch {
    let cause = if mismatch.hops.is_empty() {
        mismatch.cause
    } else {
        format!("has a member that {}", mismatch.cause)
    };
    Mismatch { code: mismatch.code, hops: Vec::new(), cause }
}

impl<T: View> View for Secret<T> {
    const FORM: Form = Form::Secret(&T::FORM);

    fn read(value: &Value) -> Result<Self, Mismatch> {
        T::read(&value.without_marks()).map(Secret).map_err(without_path)
    }

    fn write(&self, stored: &mut Value) -> Result<(), Mismatch> {
        let old = stored.without_marks();
        let mut new = old.clone();
        self.0.write(&mut new).map_err(without_path)?;
        if new != old {
            *stored = new.into_secret();
        }
        Ok(())
    }
}

/// A value that may not be known until apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MaybeUnknown<T> {
    /// A value that is known.
    Known(T),
    /// A value that depends on something that is yet to be made.
    Unknown,
}

impl<T> MaybeUnknown<T> {
    /// The value, if it is known.
    pub fn known(&self) -> Option<&T> {
        if let MaybeUnknown::Known(value) = self { Some(value) } else { None }
    }
}

impl<T> From<T> for MaybeUnknown<T> {
    fn from(value: T) -> Self {
        MaybeUnknown::Known(value)
    }
}

impl<T: View> View for MaybeUnknown<T> {
    const FORM: Form = Form::MaybeUnknown(&T::FORM);

    fn read(value: &Value) -> Result<Self, Mismatch> {
        if *value.reveal() == Value::Unknown {
            Ok(MaybeUnknown::Unknown)
        } else {
            T::read(value).map(MaybeUnknown::Known)
        }
    }

    fn write(&self, stored: &mut Value) -> Result<(), Mismatch> {
        match self {
            MaybeUnknown::Known(value) => value.write(stored),
            MaybeUnknown::Unknown => super::scalars::replace(stored, Value::Unknown),
        }
    }
}

impl<T: View> View for Option<T> {
    const FORM: Form = Form::Optional(&T::FORM);

    fn read(value: &Value) -> Result<Self, Mismatch> {
        if value.is_null() { Ok(None) } else { T::read(value).map(Some) }
    }

    fn write(&self, stored: &mut Value) -> Result<(), Mismatch> {
        match self {
            Some(value) => value.write(stored),
            None => super::scalars::replace(stored, Value::Null),
        }
    }
}

impl<T: View> View for Box<T> {
    const FORM: Form = T::FORM;

    fn read(value: &Value) -> Result<Self, Mismatch> {
        T::read(value).map(Box::new)
    }

    fn write(&self, stored: &mut Value) -> Result<(), Mismatch> {
        T::write(self, stored)
    }
}
