//! All that a review has found, and the words for it.

use super::replay::Altered;
use super::{Change, Impact};

pub(crate) struct Findings {
    pub(crate) changes: Vec<Change>,
    /// The steps that differ, if a stack was replayed.
    pub(crate) steps: Option<Vec<Altered>>,
}

impl Findings {
    pub(crate) fn bump(&self) -> &'static str {
        match self.changes.first().map(|worst| worst.impact) {
            None => "none",
            Some(Impact::Breaking | Impact::Disruptive) => "major",
            Some(_) => "minor",
        }
    }

    pub(crate) fn by_impact(&self) -> impl Iterator<Item = &[Change]> {
        self.changes.chunk_by(|a, b| a.impact == b.impact)
    }

    pub(crate) fn summary(&self) -> String {
        let counts: Vec<_> = self
            .by_impact()
            .map(|group| format!("{} {}", group.len(), word(&group[0].impact)))
            .collect();
        if counts.is_empty() {
            "No changes.".into()
        } else {
            format!("Changes: {}. Version bump: {}.", counts.join(", "), self.bump())
        }
    }
}

/// The word that `--json` has for a kind or an impact.
pub(crate) fn word(value: &impl serde::Serialize) -> String {
    serde_json::to_value(value)
        .ok()
        .and_then(|json| json.as_str().map(str::to_owned))
        .unwrap_or_default()
}

/// One change as a sentence, in which `quote` is given all that comes from a schema or an overlay.
pub(crate) fn sentence(change: &Change, quote: impl Fn(&str) -> String) -> (String, String) {
    let place = [Some(&change.r#type), change.path.as_ref()]
        .into_iter()
        .flatten()
        .map(|name| quote(name))
        .collect::<Vec<_>>()
        .join(" ");
    let place = change
        .provider
        .as_ref()
        .map_or(place.clone(), |provider| format!("{place} in {}", quote(provider)));
    let matches =
        if change.count > 1 { format!(" ({} matches)", change.count) } else { String::new() };
    let kind = word(&change.kind).replace('-', " ");
    let kind = change.rule.map_or(kind.clone(), |key| kind.replace("rule", &quote(key)));
    let values = [&change.old, &change.new]
        .into_iter()
        .flatten()
        .map(|value| quote(value))
        .collect::<Vec<_>>()
        .join(" -> ");
    (
        format!("{place}{matches}: {kind}{}{values}", if values.is_empty() { "" } else { ", " }),
        change.reason.to_owned(),
    )
}
