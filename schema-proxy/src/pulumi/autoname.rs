//! Generated names. The engine stores what `Check` answers, and checks a replacement again with no
//! past.

use schema_engine::pulumi::autonaming::{Choice, Refusal};
use schema_plugin::pulumi::messages::{CheckFailure, CheckRequest};
use schema_runtime::create::{NamePlace, NameRule};
use schema_runtime::document::pulumi::Urn;
use schema_runtime::record::DEFAULTS as PULUMI_DEFAULTS;
use schema_runtime::{Location, Map, Occasion, Problem, Topic, Value};

use super::exchange::Exchange;
use super::past::Past;

/// Why a field gets no name.
#[derive(Debug, PartialEq, thiserror::Error)]
enum NoName {
    #[error("{}{}", .0.message, .0.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default())]
    ByRule(Problem),
    #[error(transparent)]
    BySettings(#[from] Refusal),
}

/// A name that a rule has supplied.
pub(super) struct Name {
    /// In the table's names.
    pub(super) location: Location,
    pub(super) value: Value,
    /// It was generated, or shows in the ID. Any other that the user once wrote may be a secret.
    pub(super) seems_public: bool,
}

/// One check, and what it says of the resource in the table's names.
struct Asked<'a> {
    inputs: &'a Map,
    past: &'a Past,
    request: &'a CheckRequest,
}

impl Exchange<'_> {
    /// A name for each field that `inputs` leave to a rule.
    pub(super) fn names(
        &self,
        inputs: &Map,
        past: &Past,
        request: &CheckRequest,
    ) -> Result<Vec<Name>, Vec<CheckFailure>> {
        let asked = Asked { inputs, past, request };
        let mut names = Vec::new();
        for place in self.rules.table.vacant_names(inputs) {
            let value = if is_new(&place.location, past) {
                self.new_name(&place, &asked)
            } else {
                Ok(self.kept_name(&place.location, &asked))
            };
            let failure = |cause| {
                let property = self.rules.pulumi_location(&place.location).to_string();
                vec![CheckFailure { property, reason: format!("schema-proxy: {cause}") }]
            };
            if let Some(value) = value.map_err(failure)? {
                names.push(Name {
                    value: self.as_accepted(&value),
                    seems_public: self.seems_public(&place, &asked),
                    location: place.location,
                });
            }
        }
        Ok(names)
    }

    fn seems_public(&self, place: &NamePlace<'_>, asked: &Asked<'_>) -> bool {
        let Some(stored) = &asked.past.upgraded.inputs else { return true };
        let old = place.location.copy_from(stored);
        let Some(old) = old.as_str() else { return true };
        let listed = place.location.around().field(PULUMI_DEFAULTS).copy_from(stored);
        let is_listed =
            listed.as_list().is_some_and(|all| all.contains(&place.field.name().into()));
        let id = asked.past.upgraded.state.get("id").and_then(Value::as_str);
        let is_in_id = id.is_some_and(|id| id.contains(old));
        let wish = asked.request.autonaming.as_ref();
        let is_proposed = wish.is_some_and(|wish| wish.proposed_name == old);
        let logical_name = Urn::parse(&self.urn).map_or("", |urn| urn.name);
        is_listed
            || is_in_id
            || is_proposed
            || looks_bridged(old, logical_name)
            || self.looks_drawn(old, place, asked) == Some(true)
    }

    fn looks_drawn(&self, name: &str, place: &NamePlace<'_>, asked: &Asked<'_>) -> Option<bool> {
        let rule = NameRule::new(place.field.naming()?).ok()?;
        let drawn = self.draw(&place.location, None, asked).ok()??;
        let drawn = drawn.as_str()?;
        let is_alike = |(a, b): (char, char)| {
            a == b || rule.random_charset.contains(a) && rule.random_charset.contains(b)
        };
        Some(drawn.len() == name.len() && drawn.chars().zip(name.chars()).all(is_alike))
    }

    /// The stored name, unless the service chose it, or a field that is written now rules it out.
    fn kept_name(&self, location: &Location, asked: &Asked<'_>) -> Option<Value> {
        let stored = &asked.past.upgraded;
        let name = location.copy_from(stored.inputs.as_ref()?);
        let prepared = self.prepared(asked.inputs.clone(), Occasion::Update(stored));
        let is_ruled_out = location.copy_from(&prepared.raw_inputs).is_null();
        (!name.is_null() && !name.is_blank() && !is_ruled_out).then_some(name)
    }

    fn new_name(&self, place: &NamePlace<'_>, asked: &Asked<'_>) -> Result<Option<Value>, NoName> {
        let NamePlace { location, field } = place;
        let drawn = self.draw(location, None, asked);
        let Some(settings) = asked.request.autonaming.as_ref().filter(|_| drawn != Ok(None)) else {
            return drawn;
        };
        let sample = self.draw(location, Some(""), asked).ok().flatten();
        let shown_as = self.rules.pulumi_location(location).to_string();
        match settings.wish().choose(field, &shown_as, sample.as_ref().and_then(Value::as_str))? {
            Choice::Exactly(name) => Ok(Some(name.into())),
            Choice::FromStem(stem) => self.draw(location, Some(stem), asked),
        }
    }

    /// Draws a name, unless a written field rules it out. The stem is the resource's name, unless
    /// another is given.
    fn draw(
        &self,
        location: &Location,
        stem: Option<&str>,
        asked: &Asked<'_>,
    ) -> Result<Option<Value>, NoName> {
        let mut desired = self.desired(asked.inputs.clone());
        stem.iter().for_each(|stem| desired.name = (*stem).to_owned());
        let seed = asked.request.seed();
        let prepared = self.rules.table.prepare_recorded_with(desired, Occasion::Create, &seed);
        let topic = Some(Topic::Name(location.path()));
        if let Some(problem) = prepared.warnings.iter().find(|problem| problem.topic == topic) {
            return Err(NoName::ByRule(problem.clone()));
        }
        Ok(Some(location.copy_from(&prepared.raw_inputs)).filter(|name| !name.is_null()))
    }
}

/// Whether the resource, or the block that the name is in, is yet to be made.
fn is_new(location: &Location, past: &Past) -> bool {
    let block = location.around();
    if block.hops().is_empty() {
        return past.inputs.members.is_empty() && past.outputs.members.is_empty();
    }
    let mut sides = [&past.upgraded.state].into_iter().chain(&past.upgraded.inputs);
    sides.all(|side| block.copy_from(side).is_null())
}

/// Whether Pulumi's bridge may have made `name`: the logical one, and a few hex digits.
fn looks_bridged(name: &str, logical_name: &str) -> bool {
    let name = name.to_lowercase();
    let Some(rest) = name.strip_prefix(&logical_name.to_lowercase()) else { return false };
    let random = rest.strip_prefix(['-', '_']).unwrap_or(rest);
    (7..=8).contains(&random.len()) && random.bytes().all(|byte| byte.is_ascii_hexdigit())
}
