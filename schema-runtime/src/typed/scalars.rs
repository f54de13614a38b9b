//! Views of text, numbers and flags.

use super::{Form, Mismatch, View};
use crate::value::{Number, Value};

/// A mark that the stored value has is kept, though the type would have refused to read it.
pub(super) fn replace(stored: &mut Value, value: Value) -> Result<(), Mismatch> {
    *stored = if stored.is_secret() { value.into_secret() } else { value };
    Ok(())
}

macro_rules! plain {
    ($($ty:ty: $variant:ident, $wanted:literal;)*) => {$(
        impl View for $ty {
            const FORM: Form = Form::$variant;

            fn read(value: &Value) -> Result<Self, Mismatch> {
                if let Value::$variant(inner) = value { Ok(inner.clone()) } else { Err(Mismatch::expected($wanted, value)) }
            }

            fn write(&self, stored: &mut Value) -> Result<(), Mismatch> {
                replace(stored, Value::$variant(self.clone()))
            }
        }
    )*};
}

plain! {
    String: String, "a string";
    bool: Bool, "a bool";
    Number: Number, "a number";
}

macro_rules! numeric {
    ($form:ident, $is_in_range:expr; $($ty:ty),*) => {$(
        impl View for $ty {
            const FORM: Form = Form::$form;

            fn read(value: &Value) -> Result<Self, Mismatch> {
                let parsed = Number::read(value)?.to_string().parse::<$ty>().ok().filter($is_in_range);
                parsed.ok_or_else(|| Mismatch::new(concat!("is a number that `", stringify!($ty), "` cannot hold")))
            }

            fn write(&self, stored: &mut Value) -> Result<(), Mismatch> {
                // A float that was only rounded on the way in must not round what is stored.
                if Self::read(stored).is_ok_and(|old| old == *self) {
                    return Ok(());
                }
                Number::parse(&self.to_string()).ok_or_else(|| Mismatch::new("is no finite number"))?.write(stored)
            }
        }
    )*};
}

numeric!(Number, |_| true; i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);
// A float that is too large parses as infinity.
numeric!(Fraction, |float| float.is_finite(); f32, f64);

impl View for Value {
    const FORM: Form = Form::Any;

    fn read(value: &Value) -> Result<Self, Mismatch> {
        Ok(value.clone())
    }

    fn write(&self, stored: &mut Value) -> Result<(), Mismatch> {
        if stored.same(self) && !self.holds(Value::is_secret) {
            Ok(())
        } else {
            replace(stored, self.clone())
        }
    }
}
