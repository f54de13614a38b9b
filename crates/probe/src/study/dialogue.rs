//! The calls about one resource, within its limits on crashes and on work.

use bytes::Bytes;
use schema_engine::terraform::schema::Block;
use schema_engine::terraform::value::{DynamicValue, read, unpack};
use schema_overlay::probed::Reason;
use schema_plugin::wire::Fault;
use schema_plugin::wire::messages::{AttributePath, ChangeRequest, Diagnostic, PlanResponse};
use schema_runtime::Value;
use schema_runtime::table::Type;

use crate::encode::encode;
use crate::error::ProbeError;
use crate::process::{Process, errors, text_of};
use crate::service::SharedService;

/// Finding the one field that crashes a plan of many takes a crash for each halving.
const MOST_CRASHES_IN_A_ROW: usize = 10;
const MOST_CRASHES: usize = 40;
/// A call costs about as much as the resource has fields. The limit is on calls, since one on time
/// would not repeat.
const MOST_WORK: usize = 3_000_000;
const FEWEST_CALLS: usize = 120;
const FEWEST_CALLS_TO_RENEW: usize = 1_000;
const MOST_CALLS: usize = 5_000;

/// A process, which is started again once it has ended.
pub(crate) struct Connection<'c> {
    start: &'c dyn Fn() -> Result<Process, ProbeError>,
    process: Option<Process>,
}

impl<'c> Connection<'c> {
    pub(crate) fn new(start: &'c dyn Fn() -> Result<Process, ProbeError>) -> Self {
        Connection { start, process: None }
    }
}

pub(crate) struct Dialogue<'s, 'c> {
    connection: &'s mut Connection<'c>,
    name: &'s str,
    block: &'s Block,
    /// How many fields the resource has.
    size: usize,
    calls_left: usize,
    /// More calls, which only [`Dialogue::use_reserve`] makes available.
    reserve: usize,
    crashes: usize,
    crashes_in_a_row: usize,
    is_legacy: bool,
    first_crash: Option<String>,
    cannot_start: Option<ProbeError>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Failure {
    /// With the provider's errors.
    Refused(String),
    Crashed(String),
    /// The provider was not asked.
    GivenUp(Reason),
}

impl Failure {
    /// What the provider has said, or how it has ended.
    pub(super) fn into_words(self) -> Option<String> {
        match self {
            Failure::Refused(words) | Failure::Crashed(words) => Some(words),
            Failure::GivenUp(_) => None,
        }
    }

    pub(super) fn reason(&self) -> Reason {
        match self {
            Failure::Refused(_) => Reason::PlanFailed,
            Failure::Crashed(_) => Reason::Crashed,
            Failure::GivenUp(reason) => *reason,
        }
    }
}

/// An error of validation.
pub(crate) struct Objection {
    /// With no step to an element.
    pub(crate) path: String,
    pub(crate) text: String,
}

pub(crate) struct Planned {
    pub(crate) state: Value,
    /// The paths that the provider would replace the resource for, changed or not.
    pub(super) blamed: Vec<String>,
}

/// What an engine stores of a resource. The default is no resource.
#[derive(Clone, Default)]
pub(super) struct Record {
    pub(super) state: Value,
    private: Bytes,
}

impl Record {
    pub(super) fn with_state(&self, state: Value) -> Record {
        Record { state, private: self.private.clone() }
    }
}

/// A plan as the provider has sent it.
pub(super) struct PlanToApply {
    pub(super) state: Value,
    sent: Option<DynamicValue>,
    private: Bytes,
}

/// What is stored after a call, and its errors. A failed create may leave both.
pub(super) type Aftermath = (Option<Record>, Option<String>);

fn calls_for(block: &Block) -> usize {
    (MOST_WORK / block.size().max(1)).clamp(FEWEST_CALLS, MOST_CALLS)
}

fn value_of(sent: &Option<DynamicValue>) -> Value {
    unpack(sent).ok().flatten().map(|packed| read(&packed, Type::Any)).unwrap_or_default()
}

fn aftermath(
    state: &Option<DynamicValue>,
    private: Bytes,
    diagnostics: &[Diagnostic],
) -> Aftermath {
    let record = Record { state: value_of(state), private };
    (Some(record).filter(|record| !record.state.is_null()), errors(diagnostics))
}

fn dotted(path: &AttributePath) -> String {
    let names =
        path.steps.iter().map(|step| step.attribute_name.as_str()).filter(|name| !name.is_empty());
    names.collect::<Vec<_>>().join(".")
}

fn objections(diagnostics: &[Diagnostic]) -> Vec<Objection> {
    let mut objections = Vec::new();
    for error in diagnostics.iter().filter(|diagnostic| diagnostic.is_error()) {
        let path = error.attribute.as_ref().map(dotted).unwrap_or_default();
        objections.push(Objection { path, text: text_of(error) });
    }
    // A provider lists them in any order.
    objections.sort_by(|a, b| (&a.path, &a.text).cmp(&(&b.path, &b.text)));
    objections
}

impl<'s, 'c> Dialogue<'s, 'c> {
    pub(crate) fn new(connection: &'s mut Connection<'c>, name: &'s str, block: &'s Block) -> Self {
        let calls = calls_for(block);
        let calls_left = calls / 3;
        let reserve = calls - calls / 3;
        Dialogue {
            connection,
            name,
            block,
            size: block.size(),
            calls_left,
            reserve,
            crashes: 0,
            crashes_in_a_row: 0,
            is_legacy: false,
            first_crash: None,
            cannot_start: None,
        }
    }

    /// For calls about another resource.
    pub(super) fn connection(&mut self) -> &mut Connection<'c> {
        self.connection
    }

    pub(super) fn use_reserve(&mut self) {
        self.calls_left += std::mem::take(&mut self.reserve);
    }

    /// Makes sure of a quarter of the resource's calls, for a part of the study that the others must
    /// not starve. One whose every call takes a good part of a second gets none.
    pub(super) fn renew(&mut self) {
        let calls = calls_for(self.block);
        if calls >= FEWEST_CALLS_TO_RENEW {
            self.calls_left = self.calls_left.max(calls / 4);
        }
    }

    /// Whether a plan has said that the provider stores an unset value as its empty one.
    pub(super) fn is_legacy(&self) -> bool {
        self.is_legacy
    }

    /// Gives the first crash.
    pub(super) fn finish(self) -> Result<Option<String>, ProbeError> {
        self.cannot_start.map_or(Ok(self.first_crash), Err)
    }

    pub(crate) fn validate(&mut self, config: &Value) -> Result<Vec<Objection>, Failure> {
        let name = self.name;
        let block = self.block;
        let response = self.ask(|process| process.validate(name, encode(config, block)))?;
        Ok(objections(&response.diagnostics))
    }

    /// The errors in the plan of a create. Some types of value are checked there, and not by
    /// validation.
    pub(super) fn try_creating(
        &mut self,
        proposed: &Value,
        config: &Value,
    ) -> Result<Vec<Objection>, Failure> {
        Ok(objections(&self.ask_for_plan(&Value::Null, proposed, config)?.diagnostics))
    }

    fn ask_for_plan(
        &mut self,
        prior: &Value,
        proposed: &Value,
        config: &Value,
    ) -> Result<PlanResponse, Failure> {
        let name = self.name;
        let block = self.block;
        let response = self.ask(|process| {
            let [prior_state, next_state, config] =
                [prior, proposed, config].map(|value| encode(value, block));
            process.plan(name, &ChangeRequest { prior_state, next_state, config })
        })?;
        self.is_legacy |= response.legacy_type_system;
        Ok(response)
    }

    pub(crate) fn plan(
        &mut self,
        prior: &Value,
        proposed: &Value,
        config: &Value,
    ) -> Result<Planned, Failure> {
        let response = self.ask_for_plan(prior, proposed, config)?;
        if let Some(errors) = errors(&response.diagnostics) {
            return Err(Failure::Refused(errors));
        }
        match value_of(&response.planned_state) {
            state @ Value::Map(_) => Ok(Planned {
                state,
                blamed: response.requires_replace.iter().map(dotted).collect(),
            }),
            _ => Err(Failure::Refused("the plan has no state that can be read".into())),
        }
    }

    pub(super) fn crashes(&self) -> usize {
        self.crashes
    }

    /// The stub's service, if the process is confined. One that cannot go on is started again.
    pub(super) fn service(&mut self) -> Option<SharedService> {
        self.ask(|process| Ok(process.service())).ok()?.or_else(|| {
            self.connection.process = None;
            self.ask(|process| Ok(process.service())).ok()?
        })
    }

    /// It fails on a replacement, which is no single apply.
    pub(super) fn plan_to_apply(
        &mut self,
        prior: &Record,
        proposed: &Value,
        config: &Value,
    ) -> Result<PlanToApply, Failure> {
        // An engine need not ask for the plan of a delete.
        if config.is_null() {
            let sent = encode(config, self.block);
            return Ok(PlanToApply { state: Value::Null, sent, private: prior.private.clone() });
        }
        let name = self.name;
        let [prior_state, next_state, config] =
            [&prior.state, proposed, config].map(|value| encode(value, self.block));
        let change = ChangeRequest { prior_state, next_state, config };
        let (response, private) =
            self.ask(|process| process.plan_to_apply(name, &change, prior.private.clone()))?;
        self.is_legacy |= response.legacy_type_system;
        let state = value_of(&response.planned_state);
        let is_changed = |path: &AttributePath| {
            let name = path.steps.first().map_or("", |step| &step.attribute_name);
            state.get(name) != prior.state.get(name)
        };
        if let Some(errors) = errors(&response.diagnostics) {
            Err(Failure::Refused(errors))
        } else if !prior.state.is_null() && response.requires_replace.iter().any(is_changed) {
            Err(Failure::Refused("the provider would replace it".to_owned()))
        } else {
            Ok(PlanToApply { state, sent: response.planned_state, private })
        }
    }

    pub(super) fn apply(
        &mut self,
        prior: &Record,
        config: &Value,
        plan: PlanToApply,
    ) -> Result<Aftermath, Failure> {
        let name = self.name;
        let [prior_state, config] = [&prior.state, config].map(|value| encode(value, self.block));
        let change = ChangeRequest { prior_state, next_state: plan.sent, config };
        let (response, private) = self.ask(|process| process.apply(name, &change, plan.private))?;
        Ok(aftermath(&response.new_state, private, &response.diagnostics))
    }

    /// What the provider makes of `state`, which has the schema version `version`.
    pub(super) fn upgrade(&mut self, state: &Value, version: u64) -> Result<Value, Failure> {
        let name = self.name;
        let response = self.ask(|process| process.upgrade(name, state.to_json(), version))?;
        match errors(&response.diagnostics) {
            Some(errors) => Err(Failure::Refused(errors)),
            None => Ok(value_of(&response.upgraded_state)),
        }
    }

    pub(super) fn read(&mut self, record: &Record) -> Result<Aftermath, Failure> {
        let name = self.name;
        let state = encode(&record.state, self.block);
        let response = self.ask(|process| process.read(name, state, record.private.clone()))?;
        Ok(aftermath(&response.new_state, record.private.clone(), &response.diagnostics))
    }

    fn ask<T>(&mut self, call: impl FnOnce(&Process) -> Result<T, Fault>) -> Result<T, Failure> {
        if self.crashes == MOST_CRASHES
            || self.crashes_in_a_row == MOST_CRASHES_IN_A_ROW
            || self.cannot_start.is_some()
        {
            return Err(Failure::GivenUp(Reason::Crashed));
        }
        self.calls_left =
            self.calls_left.checked_sub(1).ok_or(Failure::GivenUp(Reason::TooLarge))?;
        let process =
            self.connection.process.take().map_or_else(self.connection.start, Ok).map_err(
                |cause| {
                    self.cannot_start = Some(cause);
                    Failure::GivenUp(Reason::Crashed)
                },
            )?;
        process.expect_size(self.size);
        let outcome = call(&process);
        if let Err(Fault::Proxy(cause)) = outcome {
            self.crashes += 1;
            self.crashes_in_a_row += 1;
            self.first_crash.get_or_insert_with(|| cause.clone());
            return Err(Failure::Crashed(cause));
        }
        self.connection.process = Some(process);
        self.crashes_in_a_row = 0;
        outcome.map_err(|fault| Failure::Refused(fault.to_string()))
    }
}
