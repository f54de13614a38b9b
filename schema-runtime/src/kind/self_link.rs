//! `self_link`: a Google URL with any host and API version, its relative path, and its bare name.

use crate::value::{Map, Value, member};

pub(crate) const HOME_FIELDS: [&str; 3] = ["project", "region", "zone"];

/// Where a resource lives: the first of these maps that sets `project`, `region` or `zone` gives it.
#[derive(Clone, Copy)]
pub(crate) struct Home<'v>(pub(crate) [&'v Map; 3]);

impl<'v> Home<'v> {
    pub(crate) fn get(&self, name: &str) -> Option<&'v Value> {
        self.0.iter().map(|source| member(source, name)).find(|value| !value.is_null() && !value.is_blank())
    }

    /// A region or zone may itself be stored as a link.
    fn is(&self, name: &str, expected: &str) -> Option<bool> {
        Some(last_segment(self.get(name)?.as_str()?) == expected)
    }
}

pub(super) fn last_segment(text: &str) -> &str {
    text.rsplit('/').next().unwrap_or(text)
}

/// The relative path of a link.
pub(super) fn canonical(text: &str) -> Option<String> {
    let Some(url) = ["https://", "http://", "//"].iter().find_map(|scheme| text.strip_prefix(scheme)) else {
        return text.contains('/').then(|| text.to_owned());
    };
    let segments: Vec<_> = url.split('/').skip(1).collect();
    let is_version = |segment: &&str| {
        let numbered = segment.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        numbered || matches!(*segment, "alpha" | "beta")
    };
    let project = segments.iter().take(3).position(|segment| *segment == "projects");
    let start = project.or_else(|| Some(segments.iter().take(2).position(is_version)? + 1))?;
    Some(segments[start..].join("/")).filter(|path| path.contains('/'))
}

/// Compares two canonical texts that are not identical.
///
/// A bare name does not say which collection it is in. It equals a link into any, so two links are compared with
/// each other and never through it: `images/a` is not `snapshots/a`.
pub(super) fn same(a: (&str, Home<'_>), b: (&str, Home<'_>)) -> Option<bool> {
    let ((short, home), (long, _)) = if a.0.len() <= b.0.len() { (a, b) } else { (b, a) };
    let link: Vec<_> = long.split('/').collect();
    let ["projects", project, within @ ..] = link.as_slice() else { return Some(false) };
    let in_project = || home.is("project", project);
    if short.contains('/') {
        let is_partial = matches!(within, ["global" | "regions" | "zones", ..]) && short == within.join("/");
        return if is_partial { in_project() } else { Some(false) };
    }
    let in_location = match within {
        [.., name] if *name != short || short.is_empty() => Some(false),
        ["global", _, _] | [_, _] => Some(true),
        ["regions", region, _, _] => home.is("region", region),
        ["zones", zone, _, _] => home.is("zone", zone),
        _ => Some(false),
    };
    match (in_project(), in_location) {
        (Some(false), _) | (_, Some(false)) => Some(false),
        (project, location) => project.and(location),
    }
}
