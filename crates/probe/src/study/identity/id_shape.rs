//! The shape of an `id` that is the object's path, in the style of API that takes a path's fixed
//! segments in any case. Providers have stored them as the service replied, and now insist on one.

use super::life::Life;
use crate::service::{Exchange, Source};
use crate::study::candidates::MARK;

const ANY_SEGMENT: &str = "{}";
/// The one key whose value is fixed too.
const NAMESPACE_KEY: &str = "providers";

pub(super) fn of(life: &Life) -> Option<String> {
    if !life.create.exchanges.iter().any(Exchange::is_versioned) {
        return None;
    }
    match &life.create.record {
        Some(record) => shape(record.state.get("id").as_str()?),
        None => shape(&life.create.claim()?.location),
    }
}

/// Such a path has keys and values in turn.
fn shape(id: &str) -> Option<String> {
    let segments: Vec<_> = id.strip_prefix('/')?.split('/').collect();
    let (pairs, []) = segments.as_chunks() else { return None };
    let mut shape = String::new();
    for [key, value] in pairs {
        if !is_fixed(key) || value.is_empty() {
            return None;
        }
        let is_namespace = *key == NAMESPACE_KEY && is_fixed(value);
        shape += &format!("/{key}/{}", if is_namespace { value } else { ANY_SEGMENT });
    }
    Some(shape)
}

fn is_fixed(segment: &str) -> bool {
    let is_word = segment.starts_with(|first: char| first.is_ascii_alphabetic())
        && segment.chars().all(|each| each.is_ascii_alphanumeric() || each == '.');
    let lower = segment.to_lowercase();
    // `probes` is a real collection.
    let is_made_up = lower.contains(MARK) && !lower.ends_with("probes")
        || Source::Assigned.shows_in(segment)
        || Source::Found.shows_in(segment);
    is_word && !is_made_up
}

#[cfg(test)]
mod tests {
    use super::shape;

    #[test]
    fn only_keys_and_namespaces_are_fixed() {
        let id = "/groups/probeaba/providers/Acme.Disks/disks/probeaca|/groups/g";
        assert_eq!(shape(id).unwrap(), "/groups/{}/providers/Acme.Disks/disks/{}/groups/{}");
        for other in ["probeaba/disks/a", "/groups/g/disks", "/probeaba/g", "/groups//disks/a"] {
            assert_eq!(shape(other), None, "{other}");
        }
    }
}
