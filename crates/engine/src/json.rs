//! The first steps in reading a JSON document, whatever its kind.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

/// The members of a document's outer object, each still as text.
pub type Outline<'t> = BTreeMap<String, &'t RawValue>;

/// Reads the outer object, whose members tell what kind of document it is.
///
/// `invalid` makes the error for broken JSON, and `wrong` that for a document of the kind that it
/// is given.
pub fn top_level<E>(
    text: &str,
    invalid: impl Fn(String) -> E,
    wrong: impl Fn(&str) -> E,
) -> Result<Outline<'_>, E> {
    match text.trim_start().chars().next() {
        None => return Err(wrong("empty")),
        Some('{') => {}
        Some(_) => return Err(wrong("text other than a JSON object")),
    }
    serde_json::from_str(text).map_err(|error| {
        let cause = if error.is_eof() { "it is cut off" } else { "it is not valid JSON" };
        invalid(format!("{cause}: {error}"))
    })
}

/// Reads a whole document. A failure has the path to its place. Tracking that is slow, so it is
/// done on a second pass.
pub fn deserialize<'t, T: Deserialize<'t>>(
    text: &'t str,
) -> Result<T, (String, serde_json::Error)> {
    serde_json::from_str(text).map_err(|error| {
        let traced =
            serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(text));
        let mut path = traced.err().map(|error| error.path().to_string()).unwrap_or_default();
        path.truncate(path.floor_char_boundary(300));
        (path, error)
    })
}
