//! What may be quoted of a file that is not TOML. Nothing says which of its values are secret, so all are hidden.

use std::ops::Range;

/// Characters that show a line's structure, or are a common cause of the error.
const SHOWN: &[char] = &['[', ']', '{', '}', '=', ',', '#', ' ', '\t', '“', '”', '‘', '’', '\u{a0}'];
const LONG_QUOTES: [&str; 2] = ["\"\"\"", "'''"];

/// The bytes of all that may be part of a value.
pub(super) fn possible_values(text: &str) -> Vec<Range<usize>> {
    let mut hidden = Vec::new();
    let mut line_start = 0;
    let mut is_in_long_text = false;
    for line in text.split_inclusive('\n') {
        let shown = if is_in_long_text { 0 } else { length_of_names(line) };
        for (offset, character) in line.char_indices().filter(|(offset, _)| *offset >= shown) {
            if !SHOWN.contains(&character) {
                hidden.push(line_start + offset..line_start + offset + character.len_utf8());
            }
        }
        let quotes: usize = LONG_QUOTES.iter().map(|quotes| line.matches(quotes).count()).sum();
        is_in_long_text ^= quotes % 2 == 1;
        line_start += line.len();
    }
    hidden
}

/// How many bytes at the start of `line` are surely a header or a key.
fn length_of_names(line: &str) -> usize {
    let content = line.trim_start();
    let indent = line.len() - content.len();
    if content.starts_with('[') && content.trim_start_matches(['[', ' ']).starts_with("resources.") {
        return indent + content.find([']', '=', '#']).unwrap_or(content.len());
    }
    let is_of_key = |character: char| character.is_ascii_alphanumeric() || matches!(character, '_' | '-' | '.');
    let key_length = content.find(|character| !is_of_key(character)).unwrap_or(content.len());
    // A token on a line of its own may end in `=` too.
    let value = content[key_length..].trim_start().strip_prefix('=').map(str::trim_start);
    let has_value = value.is_some_and(|value| !value.is_empty() && !value.starts_with('='));
    if has_value { indent + key_length } else { 0 }
}
