//! What may be quoted of a file that is not TOML. Nothing says which of its values are secret, so
//! all are hidden.

use std::ops::Range;

/// Characters that show a line's structure, or are a common cause of the error.
const SHOWN: &[char] =
    &['[', ']', '{', '}', '=', ',', '#', ' ', '\t', '“', '”', '‘', '’', '\u{a0}'];
const QUOTES: [char; 2] = ['"', '\''];

/// The bytes of all that may be part of a value.
pub(super) fn possible_values(text: &str) -> Vec<Range<usize>> {
    let mut hidden = Vec::new();
    let mut line_start = 0;
    // Once a text may have run over a line's end, nothing says where it stops.
    let mut may_be_in_text = false;
    for line in text.split_inclusive('\n') {
        let header = length_of_header(line);
        let names = if may_be_in_text { header } else { header.or(length_of_key(line)) };
        let names = names.unwrap_or(0);
        let rest = &line[names..];
        let is_comment = rest.trim_start().starts_with('#');
        let leaves_text_open =
            !is_comment && QUOTES.iter().any(|quote| rest.matches(*quote).count() % 2 == 1);
        let start_of_text =
            if may_be_in_text { 0 } else { rest.find(QUOTES).unwrap_or(rest.len()) };
        may_be_in_text |= leaves_text_open;
        let end_of_text = if may_be_in_text { rest.len() } else { rest.rfind(QUOTES).unwrap_or(0) };
        for (offset, character) in rest.char_indices() {
            if !SHOWN.contains(&character)
                || (start_of_text..end_of_text).contains(&offset) && !character.is_whitespace()
            {
                let start = line_start + names + offset;
                hidden.push(start..start + character.len_utf8());
            }
        }
        line_start += line.len();
    }
    hidden
}

/// How many bytes at the start of `line` are surely a resource's header.
fn length_of_header(line: &str) -> Option<usize> {
    let content = line.trim_start();
    let is_header = content.starts_with('[')
        && content.trim_start_matches(['[', ' ']).starts_with("resources.");
    let end = line.find(['=', '#']).unwrap_or(line.len());
    is_header.then(|| line[..end].rfind(']').map_or(end, |bracket| bracket + 1))
}

/// The same for a key.
fn length_of_key(line: &str) -> Option<usize> {
    let content = line.trim_start();
    let indent = line.len() - content.len();
    let is_of_key =
        |character: char| character.is_ascii_alphanumeric() || matches!(character, '_' | '-' | '.');
    let key_length = content.find(|character| !is_of_key(character)).unwrap_or(content.len());
    // A token on a line of its own may end in `=` too.
    let value = content[key_length..].trim_start().strip_prefix('=').map(str::trim_start);
    let has_value = value.is_some_and(|value| !value.is_empty() && !value.starts_with('='));
    has_value.then_some(indent + key_length)
}
