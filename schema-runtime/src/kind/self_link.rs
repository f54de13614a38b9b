//! `self_link`: a URL of any Google API host and version, its relative path, and its bare name.

use crate::context::Context;

/// The fields or settings that say where a resource lives.
pub(super) const PLACE_NAMES: [&str; 4] = ["project", "region", "zone", "location"];

/// A region or zone may itself be stored as a link.
fn lives_in(context: Context<'_>, name: &str, expected: &str) -> Option<bool> {
    Some(last_segment(context.get(name)?.as_str()?) == expected)
}

pub(super) fn last_segment(text: &str) -> &str {
    text.rsplit('/').next().unwrap_or(text)
}

/// The relative path of a link. Any other URL has none.
pub(super) fn canonical(text: &str) -> Option<String> {
    let after_scheme =
        ["https://", "http://", "//"].iter().find_map(|scheme| text.strip_prefix(scheme));
    let (first, rest) = after_scheme.unwrap_or(text).split_once('/')?;
    match google_service(first) {
        Some(service) => path_after_version(&service, rest),
        None if after_scheme.is_none() => Some(text.to_owned()),
        None => None,
    }
}

/// What stands before Google's API domain in `host`.
fn google_service(host: &str) -> Option<String> {
    let host = host.to_ascii_lowercase();
    let service = host.strip_suffix(":443").unwrap_or(&host).strip_suffix(".googleapis.com")?;
    service
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '.')
        .then(|| service.to_owned())
}

/// `path` less the API's name and version, where it starts with those.
fn path_after_version(service: &str, path: &str) -> Option<String> {
    let segments: Vec<_> = path.split('/').collect();
    // On these hosts a path starts with a bucket or a folder, which may look like anything.
    let serves_files =
        service.split('.').any(|label| label == "storage" || label.starts_with("storage-"));
    let relative = match segments.as_slice() {
        ["storage", version, rest @ ..] if service == "storage" && is_version(version) => rest,
        ["projects", "_", "buckets", ..] if service == "storage" => &segments,
        _ if serves_files => return None,
        ["projects" | "organizations" | "folders" | "billingAccounts", ..] => &segments,
        [version, rest @ ..] if is_version(version) => rest,
        [api, version, rest @ ..]
            if is_version(version) && (serves_every_api(service) || service.starts_with(api)) =>
        {
            rest
        }
        _ => return None,
    };
    (relative.len() > 1).then(|| relative.join("/"))
}

/// As `www`, `www.mtls`, or the hosts of private access.
fn serves_every_api(service: &str) -> bool {
    matches!(service.split(['.', '-']).next(), Some("www" | "private" | "restricted"))
}

/// As `v1`, `v1beta4`, `v1p1beta1` or `beta`.
fn is_version(segment: &str) -> bool {
    let Some(number) = segment.strip_prefix('v') else {
        return matches!(segment, "alpha" | "beta");
    };
    number.starts_with(|c: char| c.is_ascii_digit())
        && number.chars().all(|c| c.is_ascii_alphanumeric())
}

/// Compares two canonical texts that are not identical.
///
/// A bare name does not say which collection it is in. It equals a link into any, so two links are
/// compared with each other and never through it: `images/a` is not `snapshots/a`.
pub(super) fn same(a: (&str, Context<'_>), b: (&str, Context<'_>)) -> Option<bool> {
    let ((short, context), (long, _)) = if a.0.len() <= b.0.len() { (a, b) } else { (b, a) };
    let link: Vec<_> = long.split('/').collect();
    let ["projects", project, within @ ..] = link.as_slice() else { return Some(false) };
    let in_project = || lives_in(context, "project", project);
    if short.contains('/') {
        let is_partial =
            matches!(within, ["global" | "regions" | "zones", ..]) && short == within.join("/");
        return if is_partial { in_project() } else { Some(false) };
    }
    let in_location = match within {
        [.., name] if *name != short || short.is_empty() => Some(false),
        ["global", _, _] | [_, _] => Some(true),
        ["regions", region, _, _] => lives_in(context, "region", region),
        ["zones", zone, _, _] => lives_in(context, "zone", zone),
        ["locations", location, _, _] => match context.get("location") {
            Some(_) => lives_in(context, "location", location),
            None => Some(false),
        },
        _ => Some(false),
    };
    match (in_project(), in_location) {
        (Some(false), _) | (_, Some(false)) => Some(false),
        (project, location) => project.and(location),
    }
}
