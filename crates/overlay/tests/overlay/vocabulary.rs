//! The list of all keys.

use schema_overlay::rules::misplaced::describe;
use schema_overlay::rules::{Vocabulary, vocabulary};

#[test]
fn each_place_for_keys_can_be_described() {
    for entry in vocabulary() {
        if let Vocabulary::Keys(place, _) | Vocabulary::Forms(place, _) = entry {
            assert!(describe(place).is_some(), "{place}");
        }
    }
}
