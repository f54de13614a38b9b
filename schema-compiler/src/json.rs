//! The first steps in reading a JSON document, whatever its kind.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::diagnostic::{Code, Diagnostic};

/// The members of the outer object, which tell what kind of document it is. `wrong` says that it is of another.
pub(crate) fn top_level(
    text: &str,
    invalid: Code,
    wrong: impl Fn(&str) -> Diagnostic,
) -> Result<BTreeMap<String, &RawValue>, Diagnostic> {
    match text.trim_start().chars().next() {
        None => return Err(wrong("empty")),
        Some('{') => {}
        Some(_) => return Err(wrong("text other than a JSON object")),
    }
    serde_json::from_str(text).map_err(|error| {
        let cause = if error.is_eof() { "it is cut off" } else { "it is not valid JSON" };
        Diagnostic::error(invalid, format!("{cause}: {error}"))
    })
}

/// A failure has the path to its place. Tracking that is slow, so it is done on a second pass.
pub(crate) fn deserialize<'t, T: Deserialize<'t>>(text: &'t str) -> Result<T, (String, serde_json::Error)> {
    serde_json::from_str(text).map_err(|error| {
        let traced = serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(text));
        let mut path = traced.err().map(|error| error.path().to_string()).unwrap_or_default();
        path.truncate(path.floor_char_boundary(300));
        (path, error)
    })
}
