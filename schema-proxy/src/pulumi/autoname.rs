//! Generated names. The engine stores what `Check` answers, and checks a replacement again with no
//! past.

use schema_engine::pulumi::autonaming::{Choice, Refusal};
use schema_plugin::pulumi::messages::{CheckFailure, CheckRequest};
use schema_runtime::create::NameRule;
use schema_runtime::record::DEFAULTS as PULUMI_DEFAULTS;
use schema_runtime::table::Field;
use schema_runtime::{Map, Occasion, Problem, Topic, Value};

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

impl Exchange<'_> {
    /// A name for each field that `inputs` leave to a rule. Both have the table's names.
    pub(super) fn names(
        &self,
        inputs: &Map,
        past: &Past,
        asked: &CheckRequest,
    ) -> Result<Map, Vec<CheckFailure>> {
        let is_new = past.inputs.members.is_empty() && past.outputs.members.is_empty();
        let mut names = Map::new();
        for field in self
            .rules
            .table
            .autonames()
            .filter(|field| inputs.get(field.name()).is_none_or(Value::is_null))
        {
            let name = if is_new {
                self.new_name(field, inputs, asked)
            } else {
                Ok(self.kept_name(field, inputs, past))
            };
            let failure = |cause| {
                vec![CheckFailure {
                    property: self.rules.pulumi_path(field.name()),
                    reason: format!("schema-proxy: {cause}"),
                }]
            };
            names.extend(
                name.map_err(failure)?
                    .map(|name| (field.name().to_owned(), self.as_accepted(&name))),
            );
        }
        Ok(names)
    }

    /// Whether the name that this field gets was no secret. One that the user once wrote may have
    /// been.
    pub(super) fn is_surely_public(
        &self,
        name: &str,
        inputs: &Map,
        past: &Past,
        asked: &CheckRequest,
    ) -> bool {
        let stored = past.upgraded.inputs.as_ref();
        let (Some(field), Some(old)) =
            (self.rules.table.field(name), stored.and_then(|all| all.get(name)?.as_str()))
        else {
            return true;
        };
        let is_listed = stored
            .and_then(|all| all.get(PULUMI_DEFAULTS)?.as_list())
            .is_some_and(|listed| listed.contains(&name.into()));
        let is_in_id = past
            .upgraded
            .state
            .get("id")
            .and_then(Value::as_str)
            .is_some_and(|id| id.contains(old));
        let is_proposed = asked.autonaming.as_ref().is_some_and(|wish| wish.proposed_name == old);
        let looks_drawn = || {
            let rule = NameRule::new(field.naming()?).ok()?;
            let drawn = self.draw(field, inputs, None, asked).ok()??;
            let is_alike = |(a, b): (char, char)| {
                a == b || rule.random_charset.contains(a) && rule.random_charset.contains(b)
            };
            drawn.as_str().map(|drawn| {
                drawn.len() == old.len() && drawn.chars().zip(old.chars()).all(is_alike)
            })
        };
        is_listed || is_in_id || is_proposed || looks_drawn() == Some(true)
    }

    /// The stored name, unless the service chose it, or a field that is written now rules it out.
    fn kept_name(&self, field: &Field<'_>, inputs: &Map, past: &Past) -> Option<Value> {
        let name = past
            .upgraded
            .inputs
            .as_ref()?
            .get(field.name())
            .filter(|name| !name.is_null() && !name.is_blank())?;
        let prepared = self.prepared(inputs.clone(), Occasion::Update(&past.upgraded));
        prepared.raw_inputs.contains_key(field.name()).then(|| name.clone())
    }

    fn new_name(
        &self,
        field: &Field<'_>,
        inputs: &Map,
        asked: &CheckRequest,
    ) -> Result<Option<Value>, NoName> {
        let drawn = self.draw(field, inputs, None, asked);
        let Some(settings) = asked.autonaming.as_ref().filter(|_| drawn != Ok(None)) else {
            return drawn;
        };
        let sample = self.draw(field, inputs, Some(""), asked).ok().flatten();
        let shown_as = self.rules.pulumi_path(field.name());
        match settings.wish().choose(field, &shown_as, sample.as_ref().and_then(Value::as_str))? {
            Choice::Exactly(name) => Ok(Some(name.into())),
            Choice::FromStem(stem) => self.draw(field, inputs, Some(stem), asked),
        }
    }

    /// Draws a name, unless a written field rules it out. The stem is the resource's name, unless
    /// another is given.
    fn draw(
        &self,
        field: &Field<'_>,
        inputs: &Map,
        stem: Option<&str>,
        asked: &CheckRequest,
    ) -> Result<Option<Value>, NoName> {
        let mut desired = self.desired(inputs.clone());
        stem.iter().for_each(|stem| desired.name = (*stem).to_owned());
        let seed = asked.seed();
        let mut prepared = self.rules.table.prepare_recorded_with(desired, Occasion::Create, &seed);
        let topic = Some(Topic::Name(field.name().to_owned()));
        if let Some(problem) = prepared.warnings.iter().find(|problem| problem.topic == topic) {
            return Err(NoName::ByRule(problem.clone()));
        }
        Ok(prepared.raw_inputs.remove(field.name()))
    }
}
