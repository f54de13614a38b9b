//! Elements of one name, whose order counts even where that of the others does not: the last one
//! often wins.

use std::collections::BTreeMap;

use crate::case::fold_case;
use crate::value::Value;

/// What a member that names an element is called, or ends in. The first that is there counts.
const NAMING_WORDS: [&str; 2] = ["name", "key"];

/// Names in two cases may be one, by a rule or by the service.
fn spelled(name: &Value) -> String {
    fold_case(&name.reveal().to_json())
}

/// The JSON of the member that names `element`, if it has one.
pub(crate) fn name_of(element: &Value) -> Option<String> {
    let mut members = Vec::new();
    for (name, value) in element.as_map()? {
        if value.is_set() {
            members.push((name.to_ascii_lowercase(), value));
        }
    }
    for word in NAMING_WORDS {
        if let Some((_, value)) = members.iter().find(|(name, _)| name == word) {
            return Some(spelled(value));
        }
    }
    for word in NAMING_WORDS {
        if let Some((_, value)) = members.iter().find(|(name, _)| name.ends_with(word)) {
            return Some(spelled(value));
        }
    }
    None
}

/// The positions of the elements that have each name, in order. Where there are `keys`, those are
/// the name.
pub(crate) fn by_name(elements: &[Value], keys: Option<&[&str]>) -> BTreeMap<String, Vec<usize>> {
    let mut positions: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (position, element) in elements.iter().enumerate() {
        let name = match keys {
            Some(keys) => Some(keys.iter().map(|key| spelled(element.get(key))).collect()),
            None => name_of(element),
        };
        if let Some(name) = name {
            positions.entry(name).or_default().push(position);
        }
    }
    positions
}
