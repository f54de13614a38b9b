//! Some resources of a snapshot or a probed file, found without reading the others.
//!
//! Both are written with `resources` last and sorted, and only a resource's name opens a line at
//! its depth.

use std::collections::BTreeSet;

use memchr::memmem::{self, Finder};

const OPENING: &str = "\n  \"resources\": {";
const DATA_SOURCES: &str = "\n  \"data_sources\": {";
const CLOSING: &str = "\n  }";
const ENTRY: &str = "\n    \"";

/// The text before the resources, and that of the resources. `None` for a file in another layout.
fn split(text: &str) -> Option<(&str, &str)> {
    let is_own = ["\"snapshot_format\"", "\"probed_format\""]
        .iter()
        .any(|key| text.trim_start_matches(['{', '\r', '\n', ' ']).starts_with(key));
    let start = is_own.then(|| text.find(OPENING))?? + OPENING.len();
    Some((&text[..start], text.get(start..text.rfind(CLOSING)?)?))
}

pub(super) fn can_cut(text: &str) -> bool {
    split(text).is_some()
}

/// The same document with only these `types`, and no data source. One in another layout stays whole.
pub(super) fn cut(text: &str, types: &BTreeSet<String>) -> String {
    let Some((head, resources)) = split(text) else { return text.to_owned() };
    let entries: Vec<_> = types.iter().filter_map(|name| find(resources, name)).collect();
    let head = &head[..head.find(DATA_SOURCES).unwrap_or(head.len() - OPENING.len())];
    format!("{head}{OPENING}{}{CLOSING}\n}}\n", entries.join(","))
}

pub(super) fn names(text: &str) -> Vec<&str> {
    let resources = split(text).map_or("", |(_, resources)| resources);
    let starts = memmem::find_iter(resources.as_bytes(), ENTRY);
    starts.map(|start| name_of(&resources[start..])).collect()
}

fn name_of(entry: &str) -> &str {
    entry[ENTRY.len()..].split('"').next().unwrap_or_default()
}

/// The entry of one resource, by a binary search among the bytes.
fn find<'t>(resources: &'t str, name: &str) -> Option<&'t str> {
    let finder = Finder::new(ENTRY);
    let entry_from = |offset: usize| {
        finder.find(&resources.as_bytes()[offset..]).map(|distance| offset + distance)
    };
    let mut low = 0;
    let mut high = resources.len();
    while low < high {
        let middle = low + (high - low) / 2;
        match entry_from(middle) {
            Some(start) if name_of(&resources[start..]) < name => low = start + 1,
            _ => high = middle,
        }
    }
    let start = entry_from(low).filter(|start| name_of(&resources[*start..]) == name)?;
    let end = entry_from(start + 1).unwrap_or(resources.len());
    Some(resources[start..end].trim_end_matches([',', '\r']))
}
