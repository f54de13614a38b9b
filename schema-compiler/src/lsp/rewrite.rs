//! Puts a name into a word, with the quotes that it needs there.

use std::ops::Range;

use serde_json::Value as Json;

use super::outline::{Quotes, Role, Word};

pub(super) struct Rewrite {
    pub(super) bytes: Range<usize>,
    pub(super) text: String,
}

/// The edit that puts `name` in the place of `part` of a word, unless its quotes cannot hold that
/// name.
pub(super) fn rewrite(text: &str, word: &Word, part: &Range<usize>, name: &str) -> Option<Rewrite> {
    let in_place = |text: &str| Some(Rewrite { bytes: part.clone(), text: text.to_owned() });
    // JSON's escapes are TOML's too.
    let quoted = |content: &str| Json::from(content).to_string();
    match word.quotes {
        Quotes::None if word.role == Role::Key && is_bare(name) => in_place(name),
        Quotes::None => {
            let content =
                [&text[word.content.start..part.start], name, &text[part.end..word.content.end]]
                    .concat();
            Some(Rewrite { bytes: word.whole.clone(), text: quoted(&content) })
        }
        Quotes::Double => in_place(quoted(name).strip_prefix('"')?.strip_suffix('"')?),
        Quotes::Single if name.contains(|each: char| each == '\'' || each.is_control()) => None,
        Quotes::Single => in_place(name),
    }
}

fn is_bare(key: &str) -> bool {
    !key.is_empty()
        && key.chars().all(|each| each.is_ascii_alphanumeric() || matches!(each, '_' | '-'))
}
