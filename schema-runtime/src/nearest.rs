//! The name that a mistyped one was meant to be.

/// Edit distance is quadratic, and no real name is longer.
const LONGEST: usize = 128;

fn folded(name: &str) -> String {
    name.chars().take(LONGEST).flat_map(char::to_lowercase).collect()
}

/// The candidate nearest to `name`, ignoring case.
pub fn nearest<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let name = folded(name);
    candidates.into_iter().min_by_key(|candidate| (strsim::osa_distance(&name, &folded(candidate)), *candidate))
}

/// A help line that offers the nearest candidate.
pub fn suggestion<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<String> {
    let best = nearest(name, candidates)?;
    Some(if is_close(name, best) { format!("did you mean `{best}`?") } else { format!("the nearest name is `{best}`") })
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
