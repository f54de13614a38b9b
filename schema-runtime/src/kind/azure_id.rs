//! `azure_id`: case in a resource ID.

use crate::case::fold_case;

/// Services that hand the names below a server to a database, which tells cases apart.
const DATABASES: [&str; 3] =
    ["microsoft.documentdb", "microsoft.dbforpostgresql", "microsoft.dbformysql"];
/// After a namespace come a type and a name, and then those of a child.
const FIRST_CHILD_NAME: usize = 4;

pub(super) fn canonical(text: &str) -> Option<String> {
    let id = fold_case(text);
    let mut parts: Vec<_> = id.split('/').collect();
    let is_id = match parts[..] {
        ["", "subscriptions", _, ..] => true,
        // What lies above any subscription, such as a management group.
        ["", "providers", namespace, _, ..] => namespace.contains('.'),
        _ => false,
    };
    if !is_id {
        return None;
    }
    let written: Vec<_> = text.split('/').collect();
    if let Some(namespace) = parts.iter().position(|part| DATABASES.contains(part)) {
        for name in (namespace + FIRST_CHILD_NAME..parts.len()).step_by(2) {
            parts[name] = written[name];
        }
    }
    Some(parts.join("/"))
}
