//! Where a name is declared, and where the rule that wins is written.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use bumpalo::Bump;
use schema_overlay::disk::{LARGEST_DOCUMENT, read_text};
use schema_overlay::glob::without_entries;
use schema_overlay::resolved::Resolved;
use schema_overlay::source::{Layer, Source, Span};
use schema_overlay::upstream::place_of;

use super::contest::{self, Contest};
use super::reach::{FIRST_FEW, Match, Reached};
use super::subject::{Subject, What};
use crate::SHIPPED;
use crate::explain::{self, Rule};

/// What one key should do: a name's place in the snapshot, and then any rule that wins over this
/// one.
pub(super) fn definition(subject: &Subject<'_>) -> Vec<Span> {
    let declared = declaration(subject);
    if subject.rule.is_none() {
        return declared;
    }
    let contest = contest(subject, &contest::resolve(&subject.reach, &Bump::new()));
    if declared.is_empty() { contest.winners } else { [declared, contest.rivals].concat() }
}

/// A resource's or a field's place in the snapshot. For a wildcard, those of the first few.
pub(super) fn declaration(subject: &Subject<'_>) -> Vec<Span> {
    let names: Vec<(Reached<'_>, String)> = match subject.what {
        What::Resource if !subject.has_wildcard => {
            Vec::from_iter(subject.reach.resources.first().map(|first| (*first, String::new())))
        }
        What::Resource => {
            subject.reach.resources.iter().map(|resource| (*resource, String::new())).collect()
        }
        What::Field => matches(subject)
            .into_iter()
            .map(|each| (each.resource, without_entries(&each.found.path)))
            .collect(),
        What::Term(_) | What::Other => Vec::new(),
    };
    let mut snapshots = BTreeMap::new();
    let mut places = Vec::new();
    for (resource, path) in names.into_iter().take(FIRST_FEW) {
        let segments: Vec<_> = path.split_terminator('.').collect();
        // What its own release lacks comes from a layer's snapshot, and those are listed last.
        let mut files: Vec<_> = subject.reach.folder.files.iter().rev().collect();
        files.sort_by_key(|(release, _)| resource.release != release);
        places.extend(files.into_iter().find_map(|(_, file)| {
            let snapshot = snapshots.entry(file).or_insert_with(|| read(file)).as_ref()?;
            Some(Span::new(snapshot, place_of(&snapshot.text, resource.name, &segments)?))
        }));
    }
    places
}

/// Whichever rule holds where this one applies. On a name that states no rule, all the rules on
/// what it names.
pub(super) fn winners(subject: &Subject<'_>) -> Vec<Span> {
    let arena = Bump::new();
    let resolved = contest::resolve(&subject.reach, &arena);
    let contested = contest(subject, &resolved).winners;
    if !contested.is_empty() || subject.has_wildcard {
        return contested;
    }
    let rules: Vec<Rule> = match subject.what {
        What::Resource => resolved.resources.iter().flat_map(explain::resource_rules).collect(),
        What::Field => {
            matches(subject).iter().flat_map(|field| contest::rules_on(&resolved, field)).collect()
        }
        What::Term(_) | What::Other => Vec::new(),
    };
    rules.into_iter().filter_map(|rule| rule.effective.span).collect()
}

fn contest(subject: &Subject<'_>, resolved: &Resolved<'_>) -> Contest {
    let Some(rule) = &subject.rule else { return Contest::default() };
    let on_resources = Contest::on_resources(resolved, rule);
    if on_resources.winners.is_empty() {
        Contest::on_fields(resolved, &matches(subject), rule)
    } else {
        on_resources
    }
}

fn matches<'t>(subject: &Subject<'t>) -> Vec<Match<'t>> {
    subject
        .path
        .as_ref()
        .and_then(|path| subject.reach.matching_fields(path).ok())
        .unwrap_or_default()
}

fn read(file: &Path) -> Option<Arc<Source>> {
    let text = match SHIPPED.file(file) {
        Some((_, text)) => text.to_owned(),
        None => read_text(file, LARGEST_DOCUMENT).ok()?,
    };
    Some(Source::new(file.to_owned(), &text, Layer::Schema))
}
