//! The parts that messages are made of: lists, counts, nearest names, and text that is safe to
//! show.

use std::fmt;

/// Edit distance is quadratic, and no real name is longer.
const LONGEST: usize = 128;

fn folded(name: &str) -> String {
    name.chars().take(LONGEST).flat_map(char::to_lowercase).collect()
}

/// The candidate nearest to `name`, ignoring case.
pub fn nearest<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let name = folded(name);
    candidates
        .into_iter()
        .min_by_key(|candidate| (strsim::osa_distance(&name, &folded(candidate)), *candidate))
}

/// A help line that offers the nearest candidate.
pub fn suggestion<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<String> {
    let best = nearest(name, candidates)?;
    Some(if is_close(name, best) {
        format!("did you mean `{best}`?")
    } else {
        format!("the nearest name is `{best}`")
    })
}

/// Whether at most a third of the letters differ, so that one was likely meant for the other.
pub fn is_close(name: &str, other: &str) -> bool {
    strsim::osa_distance(&folded(name), &folded(other)) * 3 <= other.len().max(name.len())
}

/// Whether `name` is at most two keystrokes from `other`, ignoring case.
pub(crate) fn is_slip_for(name: &str, other: &str) -> bool {
    strsim::osa_distance(&folded(name), &folded(other)) <= 2
}

/// Whether one letter added, lost, changed or swapped turns one name into the other.
pub fn is_one_slip_from(a: &str, b: &str) -> bool {
    a.len().abs_diff(b.len()) <= 1 && strsim::osa_distance(a, b) <= 1
}

/// Names for a message: `` `a`, `b` ``.
pub fn listed<T: fmt::Display>(names: impl IntoIterator<Item = T>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

/// As [`listed`], with a long list cut short.
pub(crate) fn sampled<T: fmt::Display>(names: &[T]) -> String {
    const MOST_NAMED: usize = 5;
    match names.len().saturating_sub(MOST_NAMED) {
        0 => listed(names),
        more => format!("{} and {more} more", listed(&names[..MOST_NAMED])),
    }
}

/// A count with its noun: `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Text from an input, with nothing in it that a terminal or a browser would act on.
pub fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for character in text.chars() {
        if is_invisible(character) {
            printable.extend(character.escape_default())
        } else {
            printable.push(character)
        }
    }
    printable
}

/// Control characters, and those that break a line, take no room, or turn the text after them
/// around.
pub fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
}
