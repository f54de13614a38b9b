//! `azure_id`: case in a resource ID.

use crate::case::fold_case;

pub(super) fn canonical(text: &str) -> Option<String> {
    let id = fold_case(text);
    let is_id = match id.splitn(4, '/').collect::<Vec<_>>()[..] {
        ["", "subscriptions", _, ..] => true,
        // What lies above any subscription, such as a management group.
        ["", "providers", namespace, _] => namespace.contains('.'),
        _ => false,
    };
    is_id.then_some(id)
}
