//! `recase`: the spelling of an ID's fixed segments, or of listed values.

use super::edit::Refusal;
use crate::case::fold_case;
use crate::value::Value;

const ANY_SEGMENT: &str = "{}";

fn alike(a: &str, b: &str) -> bool {
    fold_case(a) == fold_case(b)
}

/// `id` with the fixed segments of `shape`, unless it has another.
fn respelled(id: &str, shape: &str) -> Option<String> {
    if id.split('/').count() != shape.split('/').count() {
        return None;
    }
    let respell = |(given, wanted)| match wanted {
        ANY_SEGMENT => Some(given).filter(|given: &&str| !given.is_empty()),
        fixed => (given == fixed || alike(given, fixed)).then_some(fixed),
    };
    let segments: Option<Vec<&str>> = id.split('/').zip(shape.split('/')).map(respell).collect();
    Some(segments?.join("/"))
}

pub(super) fn is_miscased(id: &str, shape: &str) -> bool {
    respelled(id, shape).is_some_and(|proper| proper != id)
}

pub(super) fn like(id: &str, shape: &str) -> Result<Option<Value>, Refusal> {
    // Older SDKs store an unset ID so.
    if id.is_empty() {
        return Ok(None);
    }
    match respelled(id, shape) {
        Some(proper) => Ok(Some(proper.into())),
        None => Err(Refusal::Because(format!("the stored ID is not shaped like `{shape}`"))),
    }
}

pub(super) fn among(text: &str, spellings: &[&str]) -> Option<Value> {
    spellings.iter().find(|spelling| alike(text, spelling)).map(|spelling| Value::from(*spelling))
}
