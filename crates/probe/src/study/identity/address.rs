//! Where a provider looks for an object. Each of its three sources alone would miss keys.

use crate::service::{Exchange, Parts, Source};
use crate::study::messages::mention;

const ID: &str = "id";
const SEPARATORS: [char; 4] = ['/', ',', '|', ':'];

#[derive(Clone, Debug, Default)]
pub(super) struct Address {
    /// The stored `id`, and the first request of a read.
    pub(super) naming: Parts,
    /// The first write of a delete. It also has options, which name nothing.
    pub(super) deleting: Parts,
}

impl Address {
    pub(super) fn new(
        id: Option<&str>,
        read: Option<&Exchange>,
        delete: Option<&Exchange>,
    ) -> Self {
        let mut naming = Parts::new();
        naming.extend(id.map(|id| (ID.to_owned(), id.to_owned())));
        for (name, text) in read.map(Exchange::parts).unwrap_or_default() {
            naming.insert(format!("read {name}"), text);
        }
        Address { naming, deleting: delete.map(Exchange::parts).unwrap_or_default() }
    }

    pub(super) fn has_id(&self) -> bool {
        self.naming.contains_key(ID)
    }

    pub(super) fn has_the_id_and_path_of(&self, other: &Address) -> bool {
        let parts = [ID, "read action", "read location"];
        self.has_id() && parts.iter().all(|part| self.naming.get(*part) == other.naming.get(*part))
    }

    /// This address, in which each part of the delete that differs in `other` is blank.
    pub(super) fn shared_with(&self, other: &Address) -> Address {
        let mut shared = self.clone();
        for (name, text) in &mut shared.deleting {
            if other.deleting.get(name) != Some(text) {
                text.clear();
            }
        }
        shared
    }

    /// Whether `other` deletes elsewhere, by the parts that are not blank here.
    pub(super) fn deletes_apart_from(&self, other: &Address) -> bool {
        let is_same = |(name, text): (&String, &String)| {
            self.deleting.get(name).is_some_and(|own| own.is_empty() || own == text)
        };
        // A flag such as a protection may keep either from deleting at all.
        let both_delete = !self.deleting.is_empty() && !other.deleting.is_empty();
        both_delete
            && (self.deleting.len() != other.deleting.len() || !other.deleting.iter().all(is_same))
    }

    pub(super) fn is_named_with(&self, text: &str) -> bool {
        !text.is_empty() && holds(&self.naming, text)
    }

    pub(super) fn is_deleted_with(&self, text: &str) -> bool {
        holds(&self.deleting, text)
    }

    pub(super) fn is_named_by(&self, source: Source) -> bool {
        self.naming.values().any(|text| source.shows_in(text))
    }

    pub(super) fn is_deleted_by(&self, source: Source) -> bool {
        self.deleting.values().any(|text| source.shows_in(text))
    }

    /// Whether `text` stands alone in it, and not as a part of a longer word.
    pub(super) fn has_word(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        let values = self.naming.iter().filter(|(name, _)| !name.ends_with(" action"));
        values.into_iter().any(|(_, part)| mention(&part.to_lowercase(), &text).is_some())
    }

    /// Whether something is missing from it, such as a name that the stub's reply has not had.
    pub(super) fn has_hole(&self) -> bool {
        let is_holed = |(name, text): (&String, &String)| {
            let text = text.replace("://", "");
            // A path that is joined from another may start with two slashes.
            let text = text.strip_prefix("//").unwrap_or(&text);
            let is_cut =
                name == ID && (text.ends_with(SEPARATORS) || text.starts_with([',', '|', ':']));
            // An ARN may have empty parts.
            let has_gap = text.contains("::")
                && name == ID
                && !text.contains("arn:")
                && !text.contains("::/");
            let signs = ["//", ",,", "||", "<nil>", "%!"];
            // A client takes a number that the reply has not had for zero.
            let has_zero = text.split(SEPARATORS).any(|step| step == "0");
            let is_unset = (text.is_empty() || has_zero) && !name.contains('?');
            is_cut || has_gap || is_unset || signs.iter().any(|sign| text.contains(sign))
        };
        self.naming.iter().any(is_holed)
    }
}

/// Whether some part has `text` in it, in any case.
pub(super) fn holds(parts: &Parts, text: &str) -> bool {
    let text = text.to_lowercase();
    parts.values().any(|part| part.to_lowercase().contains(&text))
}
