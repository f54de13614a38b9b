//! `dns_text`: the strings of a text record, each a bare word or in quotes.

use crate::value::Value;

pub(super) fn canonical(text: &str) -> Option<String> {
    let mut strings = Vec::new();
    let mut rest = text.trim_ascii_start();
    while !rest.is_empty() {
        let (string, after) = match rest.strip_prefix('"') {
            Some(quoted) => {
                let end = find_unescaped(quoted, |character| character == '"')?;
                (&quoted[..end], &quoted[end + 1..])
            }
            None => {
                let end = find_unescaped(rest, |character| {
                    character == '"' || character.is_ascii_whitespace()
                });
                // Servers differ on what a quote inside a word means.
                Some(rest.split_at(end.unwrap_or(rest.len())))
                    .filter(|(_, after)| !after.starts_with('"'))?
            }
        };
        strings.push(Value::from(string));
        rest = after.trim_ascii_start();
    }
    (!strings.is_empty()).then(|| Value::List(strings).to_json())
}

fn find_unescaped(text: &str, is_end: impl Fn(char) -> bool) -> Option<usize> {
    let mut characters = text.char_indices();
    while let Some((position, character)) = characters.next() {
        if character == '\\' {
            characters.next();
        } else if is_end(character) {
            return Some(position);
        }
    }
    None
}
