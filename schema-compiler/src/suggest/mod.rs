//! Rules worth adding, as TOML that passes `check` in a file of its own.

mod conduct;
mod damage;
mod draft;
mod evidence;
mod from_plan;
mod guesses;
mod upgrades;

pub(crate) use draft::{toml, toml_from_plan};
pub(crate) use from_plan::{Unexplained, from_plan};
use schema_overlay::model::{Attribute, Version};
use schema_overlay::probed::object::NamedBy;
use schema_overlay::resolved::Resolved;
use schema_overlay::spelling;
use schema_runtime::Resource;
use serde::Serialize;

/// Parts of an identity that the credentials decide, although no setting has their name.
const ACCOUNT_KEYS: &[&str] = &["account", "account_id"];

#[derive(Serialize)]
pub(crate) struct Suggestion<'a> {
    r#type: &'a str,
    path: Option<String>,
    rule: &'static str,
    /// A key and its value, or one step.
    toml: String,
    reason: String,
    #[serde(flatten)]
    basis: Basis,
    /// The release that a step starts from.
    #[serde(skip)]
    from: Option<&'a Version>,
}

/// What a suggestion rests on. Where that is no proof, it says what a maintainer must verify.
enum Basis {
    /// The schemas show it, or the provider has proved it.
    Fact,
    /// The provider or the service has done so for one value.
    Evidence(String),
    Guess(String),
    /// A guess that corrupts stored values, or refuses valid plans, if it is wrong.
    Hazard(String),
}

impl Basis {
    /// Neither a schema nor a stub shows that old objects have the default.
    fn of_fill(from: &Version) -> Basis {
        Basis::Evidence(format!(
            "in the provider's source or guide that what {from} made has this value"
        ))
    }

    fn is_guess(&self) -> bool {
        matches!(self, Basis::Guess(_) | Basis::Hazard(_))
    }

    fn word(&self) -> &'static str {
        match self {
            Basis::Fact => "Fact",
            Basis::Evidence(_) => "Evidence",
            Basis::Guess(_) | Basis::Hazard(_) => "Guess",
        }
    }

    fn to_verify(&self) -> Option<&str> {
        match self {
            Basis::Fact => None,
            Basis::Evidence(text) | Basis::Guess(text) | Basis::Hazard(text) => Some(text),
        }
    }
}

impl Serialize for Basis {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let basis = self.word().to_lowercase();
        serde_json::json!({ "basis": basis, "guess": self.is_guess(), "verify": self.to_verify() })
            .serialize(serializer)
    }
}

impl<'a> Suggestion<'a> {
    fn on_field(
        table: &Resource<'a>,
        path: &str,
        rule: &'static str,
        value: &str,
        reason: &str,
        basis: Basis,
    ) -> Self {
        let toml = format!("{rule}.{} = {value}", spelling::key(path));
        Suggestion {
            r#type: table.name(),
            path: Some(path.to_owned()),
            rule,
            toml,
            reason: reason.to_owned(),
            basis,
            from: None,
        }
    }
}

/// A field whose name can be a path's segment.
fn is_nameable(name: &str) -> bool {
    !name.is_empty() && !name.contains(['*', '.']) && !name.ends_with(']')
}

pub(crate) fn suggestions<'a>(resolved: &Resolved<'a>) -> Vec<Suggestion<'a>> {
    let mut steps = upgrades::from_drift(resolved);
    let mut all = Vec::new();
    for resource in
        resolved.resources.iter().filter(|resource| !resource.table.name().contains('*'))
    {
        let table = &resource.table;
        let fields = resolved.folder.blocks.fields(resolved.folder.root_of(table.name()));
        let probed = resolved.folder.probed_resource(table.name()).map(|(_, probed)| probed);
        let is_refuted =
            probed.and_then(|probed| probed.object.verdict()).is_some_and(NamedBy::refutes_keys);
        if resource.fact("identity").is_none() && !is_refuted {
            all.extend(identity(resolved, table));
        }
        all.extend(probed.map(|probed| conduct::of(resource, &probed.object)).unwrap_or_default());
        let is_ruled = |path: &str, key| resource.facts_on(path).iter().any(|fact| fact.key == key);
        for field in fields
            .iter()
            .filter(|field| is_nameable(&field.name) && field.is_input() && !field.facts.write_only)
        {
            let seen =
                probed.and_then(|probed| probed.fields.get(&field.name)).map(|facts| &facts.value);
            all.extend(
                guesses::autoname(table, field, seen)
                    .filter(|_| !is_ruled(&field.name, "autoname")),
            );
            let has_evidence = seen.is_some_and(|facts| !facts.ignores.is_empty());
            all.extend(
                guesses::insensitive(table, field)
                    .filter(|_| !has_evidence && !is_ruled(&field.name, "insensitive")),
            );
        }
        for (path, facts) in probed.into_iter().flat_map(|probed| &probed.fields) {
            let is_open = path.split('.').all(is_nameable)
                && table.field(path).is_some()
                && !is_ruled(path, "insensitive");
            all.extend(evidence::insensitive(table, path, &facts.value).filter(|_| is_open));
        }
        all.extend(damage::unexplained(resource));
        all.extend(upgrades::renames(resolved, table));
        let mut seen = damage::suggestions(resolved, resource);
        let mut inferred = steps.remove(table.name()).unwrap_or_default();
        // What the schemas leave in doubt, one made-up value has not settled.
        for step in seen.iter_mut().filter(|step| matches!(step.basis, Basis::Fact)) {
            let twin = inferred.iter().find(|other| other.path == step.path);
            if let Some(doubt) = twin.and_then(|twin| twin.basis.to_verify()) {
                step.basis = Basis::Evidence(doubt.to_owned());
            }
        }
        inferred.retain(|step| seen.iter().all(|other| other.path != step.path));
        all.extend(inferred);
        all.extend(seen);
    }
    all
}

/// Upstream's identity also lists the account, region and such, which are settings here.
fn identity<'a>(resolved: &Resolved<'a>, table: &Resource<'a>) -> Option<Suggestion<'a>> {
    let release = resolved.folder.current();
    let blocks = &resolved.folder.blocks;
    let schema = &release.resources[table.name()];
    let (keys, rest): (Vec<_>, Vec<_>) = schema
        .identity
        .iter()
        .map(|name| (name, blocks.field(schema.block, name)))
        .partition(|(_, field)| field.is_some());
    let is_key = |field: &Attribute| {
        field.is_input()
            && field.name != "id"
            && !field.facts.write_only
            && is_nameable(&field.name)
    };
    let has_own_key = keys.iter().any(|(name, _)| !release.settings.contains(name));
    // Any other part that no field holds names a parent, without which two objects would count as
    // one.
    let is_setting =
        |name: &String| release.settings.contains(name) || ACCOUNT_KEYS.contains(&name.as_str());
    if !has_own_key
        || !rest.iter().all(|(name, _)| is_setting(name))
        || !keys.iter().all(|(_, field)| field.is_some_and(is_key))
    {
        return None;
    }
    let unscoped: Vec<_> = rest
        .iter()
        .map(|(name, _)| name.as_str())
        .filter(|name| !table.scope_settings().contains(name))
        .collect();
    let basis = match unscoped.join(", ") {
        parts if parts.is_empty() => Basis::Fact,
        parts => Basis::Guess(format!(
            "that `scope` covers {parts}, or that every stack holds that fixed"
        )),
    };
    Some(Suggestion {
        r#type: table.name(),
        path: None,
        rule: "identity",
        toml: format!(
            "identity = {}",
            spelling::array(keys.iter().map(|(name, _)| spelling::string(name)))
        ),
        reason: "upstream's identity schema has these keys.".to_owned(),
        basis,
        from: None,
    })
}
