//! `recase`: the spelling of an ID's fixed segments, or of listed values.

use super::edit::Refusal;
use crate::case::fold_case;
use crate::value::Value;

const ANY_SEGMENT: &str = "{}";

fn alike(a: &str, b: &str) -> bool {
    fold_case(a) == fold_case(b)
}

pub(super) fn like(id: &str, shape: &str) -> Result<Option<Value>, Refusal> {
    // Older SDKs store an unset ID so.
    if id.is_empty() {
        return Ok(None);
    }
    let respell = |(given, wanted)| match wanted {
        ANY_SEGMENT => Some(given).filter(|given: &&str| !given.is_empty()),
        fixed => alike(given, fixed).then_some(fixed),
    };
    let segments: Option<Vec<&str>> = id.split('/').zip(shape.split('/')).map(respell).collect();
    match segments.filter(|_| id.split('/').count() == shape.split('/').count()) {
        Some(segments) => Ok(Some(segments.join("/").into())),
        None => Err(Refusal::Because(format!("the stored ID is not shaped like `{shape}`"))),
    }
}

pub(super) fn among(text: &str, spellings: &[&str]) -> Option<Value> {
    spellings.iter().find(|spelling| alike(text, spelling)).map(|spelling| Value::from(*spelling))
}
