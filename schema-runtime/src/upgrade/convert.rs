//! `convert`: a value to its field's new type.

use super::edit::{Refusal, through_secret};
use crate::table::Type;
use crate::value::{Number, Value};

pub(super) fn apply(value: &mut Value, ty: Type<'_>) -> Result<(), Refusal> {
    let refuse =
        |value: &Value| Refusal::Because(format!("{} that is stored is no {ty}", value.sort()));
    let each = |item: &mut Value| through_secret(item, &mut |plain| apply(plain, ty.element(0)));
    match (ty, &mut *value) {
        (Type::Any, _) | (Type::String, Value::String(_)) | (Type::Bool, Value::Bool(_)) => {}
        (Type::Number, Value::Number(_)) | (Type::Block(_) | Type::Recursive(_), Value::Map(_)) => {
        }
        (Type::Integer, Value::Number(number)) if number.is_integer() => {}
        (Type::List(_) | Type::Set(_), Value::List(items)) => {
            items.iter_mut().try_for_each(each)?
        }
        (Type::Map(_), Value::Map(entries)) => entries.values_mut().try_for_each(each)?,
        (Type::Tuple(parts), Value::List(items)) if parts.len() == items.len() => {
            for (item, part) in items.iter_mut().zip(parts) {
                through_secret(item, &mut |plain| apply(plain, *part))?;
            }
        }
        (Type::Tuple(_), Value::List(_)) => return Err(refuse(value)),
        (Type::OneOf(alternatives), stored) => {
            let converted = alternatives.iter().filter_map(|alternative| {
                let mut copy = stored.clone();
                apply(&mut copy, *alternative).ok().map(|()| copy)
            });
            // An alternative that the value has already wins.
            *stored = converted.min_by_key(|copy| copy != stored).ok_or_else(|| refuse(stored))?;
        }
        (_, Value::String(text)) if text.is_empty() => *value = Value::Null,
        (Type::List(inner) | Type::Set(inner), item) => {
            apply(item, *inner)?;
            *value = Value::List(vec![std::mem::take(item)]);
        }
        (_, Value::List(items)) => {
            if items.len() > 1 {
                return Err(Refusal::Because(format!(
                    "{} items do not fit in one {ty}",
                    items.len()
                )));
            }
            *value = items.pop().unwrap_or_default();
            through_secret(value, &mut |plain| apply(plain, ty))?;
        }
        (Type::String, scalar) => {
            *value = scalar.scalar_text().ok_or_else(|| refuse(scalar))?.into()
        }
        (Type::Bool, Value::String(text)) => {
            *value = Value::Bool(text.parse().map_err(|_| refuse(value))?)
        }
        (Type::Number | Type::Integer, Value::String(text)) => {
            let number =
                Number::parse(text).filter(|number| ty == Type::Number || number.is_integer());
            *value = Value::Number(number.ok_or_else(|| refuse(value))?);
        }
        _ => return Err(refuse(value)),
    }
    Ok(())
}
