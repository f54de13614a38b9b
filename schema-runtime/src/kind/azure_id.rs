//! `azure_id`: case in a resource ID.

pub(super) fn canonical(text: &str) -> Option<String> {
    Some(text.to_lowercase()).filter(|id| id.starts_with("/subscriptions/"))
}
