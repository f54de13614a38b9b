//! Upgrades for the state that the probe saw replaced or refused, each with its guard and examples.

use std::collections::BTreeSet;

use schema_overlay::diagnostic::{Code, listed};
use schema_overlay::model::{Presence, Version};
use schema_overlay::probed::upgrade::{Casualty, Cure, Damage, ProbedUpgrade};
use schema_overlay::resolved::{Loss, Resolved, ResolvedResource};
use schema_overlay::spelling;
use serde_json::{Map, Value as Json};

use super::{Basis, Suggestion, is_nameable};

/// What an upgrade has around its steps.
#[derive(Default)]
pub(super) struct Frame {
    pub(super) guard: Option<String>,
    /// The lines of each.
    pub(super) examples: Vec<Vec<String>>,
}

/// How an upgrade knows old state, and the field that it looks at.
struct Guard<'g> {
    spelled: String,
    field: Option<&'g str>,
}

fn open_losses<'r, 'a>(resource: &'r ResolvedResource<'a>) -> impl Iterator<Item = &'r Loss<'a>> {
    resource.losses.iter().filter(|loss| !loss.is_allowed)
}

/// The older release of a finding, if the folder has its snapshot with this type.
fn release_of<'a>(
    resolved: &Resolved<'a>,
    name: &str,
    found: &ProbedUpgrade,
) -> Option<&'a Version> {
    let mut older = resolved.folder.older();
    let (version, release) = older.find(|(version, _)| version.as_str() == found.from)?;
    release.resources.contains_key(name).then_some(version)
}

/// Every step that the probe has for the losses from one release, less those that are written.
fn cures<'a>(resource: &ResolvedResource<'a>, from: &str) -> Vec<&'a Cure> {
    let written = Vec::from_iter(resource.upgrades.iter().flat_map(|upgrade| &upgrade.steps));
    let mut all: Vec<&Cure> = Vec::new();
    for loss in open_losses(resource).filter(|loss| loss.found.from == from) {
        for cure in &loss.found.steps {
            let path = cure.path();
            let is_needed =
                loss.paths.contains(&path) || written.iter().all(|step| step.subject != path);
            if is_needed
                && path.split('.').all(is_nameable)
                && all.iter().all(|each| each.path() != path)
            {
                all.push(cure);
            }
        }
    }
    all.sort_by_key(|cure| (needs_a_guard(cure), cure.path()));
    all
}

pub(super) fn suggestions<'a>(
    resolved: &Resolved<'a>,
    resource: &ResolvedResource<'a>,
) -> Vec<Suggestion<'a>> {
    let name = resource.table.name();
    let mut all = Vec::new();
    let releases = open_losses(resource).filter_map(|loss| release_of(resolved, name, loss.found));
    for from in BTreeSet::from_iter(releases) {
        let has_guard = guard(resolved, resource, from).is_some();
        for cure in cures(resource, from.as_str()) {
            let (toml, reason, mut basis) = step(cure, from);
            if needs_a_guard(cure) && !has_guard {
                basis = Basis::Hazard(
                    "which `when` only old state meets, since the step needs one".into(),
                );
            }
            let path = Some(cure.path().to_owned());
            all.push(Suggestion {
                r#type: name,
                path,
                rule: "upgrades",
                toml,
                reason,
                basis,
                from: Some(from),
            });
        }
    }
    all
}

/// A difference that no step explains is real. It is reported, and never repaired.
pub(super) fn unexplained<'a>(resource: &ResolvedResource<'a>) -> Option<Suggestion<'a>> {
    let is_open =
        |loss: &Loss<'_>, path: &str| loss.found.steps.iter().all(|step| step.path() != path);
    let first = open_losses(resource)
        .find(|loss| loss.paths.is_empty() || loss.paths.iter().any(|path| is_open(loss, path)))?;
    let mut paths = BTreeSet::<&str>::new();
    for loss in open_losses(resource).filter(|loss| loss.found.from == first.found.from) {
        paths.extend(loss.paths.iter().filter(|path| is_open(loss, path)));
    }
    let place = if paths.is_empty() { String::new() } else { format!(" for {}", listed(paths)) };
    let from = &first.found.from;
    Some(Suggestion {
        r#type: resource.table.name(),
        path: None,
        rule: "allow",
        toml: format!("allow = {}", spelling::strings(&[Code::UpgradeDamage.as_str()])),
        reason: format!(
            "after {from}, {}{place}, and no step explains that.",
            first.found.damage.describe()
        ),
        basis: Basis::Hazard("that this is meant, and that your users are told".into()),
        from: None,
    })
}

fn needs_a_guard(cure: &Cure) -> bool {
    matches!(cure, Cure::EmptyToNull { .. } | Cure::Hashed { .. })
}

fn literal(json: &Json) -> String {
    spelling::json(&json.to_string())
}

fn step(cure: &Cure, from: &Version) -> (String, String, Basis) {
    let path = spelling::string(cure.path());
    let (members, reason, basis) = match cure {
        Cure::Convert { .. } => (
            vec![("convert", path)],
            format!("this release cannot read the type that {from} stored."),
            Basis::Fact,
        ),
        Cure::EmptyToNull { .. } => (
            vec![("empty_to_null", path)],
            format!("{from} stored it empty where it was not written."),
            Basis::Evidence("that no program writes it empty, since that would now differ".into()),
        ),
        Cure::Fill { value, .. } => (
            vec![("fill", path), ("value", literal(value))],
            format!("{from} stored nothing, and a change to it replaces."),
            Basis::of_fill(from),
        ),
        Cure::Hashed { digest, trim, .. } => {
            let mut members =
                vec![("hashed", path), ("digest", literal(&serde_json::json!(digest)))];
            members.extend(trim.then(|| ("trim", "true".to_owned())));
            (members, format!("{from} stored this digest of the input."), Basis::Fact)
        }
    };
    (spelling::table(members), reason, basis)
}

/// A test that all state of `from` meets, and none of the current release.
fn guard<'a>(
    resolved: &Resolved<'a>,
    resource: &ResolvedResource<'a>,
    from: &Version,
) -> Option<Guard<'a>> {
    let folder = resolved.folder;
    let table = &resource.table;
    let old = folder.releases.get(from)?.resources.get(table.name())?;
    let on_field = |key, name: &'a str, more: Option<(&str, String)>| Guard {
        spelled: spelling::table([(key, spelling::string(name))].into_iter().chain(more)),
        field: Some(name),
    };
    if old.version < table.version() {
        let spelled = spelling::table([("schema_version_at_most", old.version.to_string())]);
        return Some(Guard { spelled, field: None });
    }
    let is_required = |name| {
        folder
            .blocks
            .field(old.block, name)
            .is_some_and(|field| field.presence == Presence::Required)
    };
    for cure in cures(resource, from.as_str()) {
        if let Cure::Hashed { hashed, digest, .. } = cure
            && is_required(hashed)
        {
            let pattern = format!("^[0-9a-f]{{{}}}$", digest.of("", false).len());
            return Some(on_field(
                "matches",
                hashed,
                Some(("pattern", spelling::string(&pattern))),
            ));
        }
    }
    for field in table.block().fields().iter().filter(|field| is_nameable(field.name())) {
        if field.default_value().is_some() && folder.blocks.field(old.block, field.name()).is_none()
        {
            return Some(on_field("missing", field.name(), None));
        }
    }
    let mut olds = folder.blocks.fields(old.block).iter().map(|field| field.name.as_str());
    let gone =
        olds.find(|name| is_nameable(name) && is_required(name) && table.field(name).is_none())?;
    Some(on_field("present", gone, None))
}

pub(super) fn frame<'a>(
    resolved: &Resolved<'a>,
    resource: &ResolvedResource<'a>,
    from: &Version,
) -> Frame {
    let cures = cures(resource, from.as_str());
    let guard =
        guard(resolved, resource, from).filter(|_| cures.iter().any(|cure| needs_a_guard(cure)));
    if guard.is_none() && cures.iter().any(|cure| needs_a_guard(cure)) {
        return Frame::default();
    }
    // The one with the most steps shows the most.
    let losses = open_losses(resource).filter(|loss| loss.found.from == from.as_str());
    let richest = losses.map(|loss| loss.found).max_by_key(|found| found.steps.len());
    let guarded_field = guard.as_ref().and_then(|guard| guard.field);
    let examples =
        richest.filter(|_| !cures.is_empty()).map(|found| examples(resource, found, guarded_field));
    Frame { guard: guard.map(|guard| guard.spelled), examples: examples.unwrap_or_default() }
}

fn top_name(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}

/// The recorded resource, cut to the fields that the steps repair and those that do not differ.
fn examples(
    resource: &ResolvedResource<'_>,
    found: &ProbedUpgrade,
    guarded_field: Option<&str>,
) -> Vec<Vec<String>> {
    let Some(Casualty { schema_version, state, inputs, .. }) = &found.record else {
        return Vec::new();
    };
    let mut names = BTreeSet::from_iter(found.steps.iter().map(|step| top_name(step.path())));
    names.retain(|name| found.unexplained.iter().all(|path| top_name(path) != *name));
    if names.is_empty() {
        return Vec::new();
    }
    let mut upgraded = Map::new();
    for step in &found.steps {
        if let Cure::Fill { fill, value } = step
            && names.contains(fill.as_str())
        {
            upgraded.insert(fill.clone(), value.clone());
        }
    }
    names.extend(guarded_field);
    // Without these, a name might be generated or a constraint broken.
    let written = inputs.as_object().into_iter().flatten();
    names.extend(written.filter(|(name, value)| state[name] == **value).map(|(name, _)| &**name));
    let cut = |side: &Json| {
        let mut members = side.as_object().cloned().unwrap_or_default();
        members.retain(|name, _| names.contains(name.as_str()));
        Json::Object(members)
    };
    let example = |about: &str, inputs: &Json, action: &str| {
        let mut lines = vec![format!("about = {}", spelling::string(about))];
        lines.extend((*schema_version > 0).then(|| format!("schema_version = {schema_version}")));
        lines.push(format!("state = {}", literal(&cut(state))));
        lines.push(format!("inputs = {}", literal(inputs)));
        lines.push(format!("action = {}", spelling::string(action)));
        lines
    };

    let verb = if found.damage == Damage::Unreadable { "read" } else { "kept" };
    let mut kept =
        example(&format!("What {} has stored is {verb}.", found.from), &cut(inputs), "same");
    kept.extend(
        (!upgraded.is_empty()).then(|| format!("upgraded = {}", literal(&upgraded.into()))),
    );
    let mut all = vec![kept];
    let digests = found.steps.iter().filter(|step| matches!(step, Cure::Hashed { .. }));
    if let Some(name) = digests.map(Cure::path).find(|path| names.contains(path)) {
        let mut other = cut(inputs);
        other[name] = "another".into();
        let replaces =
            resource.table.field(name).and_then(|field| field.replacement()) == Some(true);
        let action = if replaces { "replace" } else { "update" };
        all.push(example("A text with another digest is a change.", &other, action));
    }
    all
}
