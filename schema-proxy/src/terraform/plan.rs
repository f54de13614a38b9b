//! `PlanResourceChange`. The provider is asked as the engine asked, and again only if it plans a
//! change that a rule says is none.

use bytes::Bytes;
use rmpv::Value as Packed;
use schema_engine::message::decode;
use schema_engine::terraform::value::{pack, unpack};
use schema_plugin::wire::messages::{AttributePath, Diagnostic, PathStep, PlanResponse};
use schema_plugin::wire::{Call, Fault, edited};
use schema_runtime::{Change, Code, Occasion, Problem};

use super::Exchange;
use super::autoname::leave_unknown;
use super::respell::Contest;
use super::sides::Sides;

impl Exchange<'_> {
    pub(super) async fn plan(&self) -> Result<Bytes, Fault> {
        let original = Sides::of(&self.request)?;
        if original.next.is_map() && !self.fitted.table.all_refusals().is_empty() {
            let refusals =
                refusals(&self.prepared(&original.config, "", Occasion::Create).warnings);
            if !refusals.is_empty() {
                return Ok(refused(refusals));
            }
        }
        match (original.prior.is_map(), original.next.is_map()) {
            (false, true) => self.plan_create(&original).await,
            (true, true) => {
                let mut named = original.clone();
                let new_names = self.keep_names(&mut named);
                leave_unknown(&new_names, &mut named.next);
                leave_unknown(&new_names, &mut named.config);
                let response = self.plan_update(&named, &original).await?;
                self.carrying_recollection(self.announcing(&new_names, &response))
            }
            (_, false) => self.upstream.call(Call::Plan, self.request.clone()).await,
        }
    }

    /// The response, and the planned state unless the provider has refused.
    async fn ask(&self, sides: &Sides, original: &Sides) -> Result<(Bytes, Option<Packed>), Fault> {
        let response =
            self.upstream.call(Call::Plan, sides.put_in(&self.request, original)).await?;
        let PlanResponse { planned_state, diagnostics, .. } = decode(&response)?;
        let planned =
            unpack(&planned_state)?.filter(|_| !diagnostics.iter().any(Diagnostic::is_error));
        Ok((response, planned))
    }

    async fn plan_create(&self, original: &Sides) -> Result<Bytes, Fault> {
        let names = match self.draw_names(&original.config) {
            Ok(names) => names,
            Err(refusal) => return Ok(refused(vec![refusal])),
        };
        let mut sides = original.clone();
        leave_unknown(&names, &mut sides.next);
        leave_unknown(&names, &mut sides.config);
        let (response, planned) = self.ask(&sides, original).await?;
        let Some(mut planned) = planned.filter(|_| !names.is_empty()) else { return Ok(response) };
        leave_unknown(&names, &mut planned);
        let edit = PlanResponse { planned_state: pack(&planned), ..PlanResponse::default() };
        Ok(self.announcing(&names, &edited(&response, &edit)))
    }

    async fn plan_update(&self, named: &Sides, original: &Sides) -> Result<Bytes, Fault> {
        let (response, planned) = self.ask(named, original).await?;
        let is_same = |a: &Packed, b: &Packed| a == b || self.members(a) == self.members(b);
        let Some(planned) = planned.filter(|planned| !is_same(planned, &original.prior)) else {
            return Ok(response);
        };
        let Some(mut respeller) = self.respeller(named) else { return Ok(response) };

        respeller.contest(self.changes_in(&named.prior, &planned));
        let (sides, response, planned) = loop {
            let mut sides = named.clone();
            respeller.for_plan(&mut sides, &planned);
            if sides == *named {
                break (sides, response, Some(planned));
            }
            let (response, planned) = self.ask(&sides, original).await?;
            let changes =
                planned.as_ref().and_then(|planned| self.changes_in(&named.prior, planned));
            if respeller.contest(changes) == Contest::Settled {
                break (sides, response, planned);
            }
        };

        let unseen = self.fitted.table.unseen_replacements(&respeller.diff);
        let requires_replace: Vec<_> = unseen.into_iter().map(top_attribute).collect();
        // A replacement is a new object, which no rule on a change speaks of.
        let is_update = requires_replace.is_empty()
            && decode::<PlanResponse>(&response)?.requires_replace.is_empty();
        if is_update && planned.is_some() && !respeller.diff.refusals.is_empty() {
            return Ok(refused(refusals(&respeller.diff.refusals)));
        }
        let has_stand_ins = sides.prior != original.prior;
        // With the digests and placeholders back in place, the engine sees no change at all.
        let is_unchanged = has_stand_ins
            && requires_replace.is_empty()
            && planned.is_some_and(|planned| is_same(&planned, &sides.prior));
        let doubts =
            respeller.diff.warnings.iter().filter(|each| each.code == Code::IgnoredInDoubt);
        let warning =
            |doubt: &Problem| Diagnostic::warning("ignores a difference", doubt.to_string());
        let edit = PlanResponse {
            diagnostics: doubts.filter(|_| is_update).map(warning).collect(),
            planned_state: pack(&original.prior).filter(|_| is_unchanged),
            requires_replace,
            legacy_type_system: respeller.is_irregular,
        };
        Ok(edited(&response, &edit))
    }
}

fn refusals(problems: &[Problem]) -> Vec<Diagnostic> {
    let refusals = problems.iter().filter(|problem| problem.code == Code::Refused);
    refusals.map(|problem| Diagnostic::error("refuses the plan", problem.message.clone())).collect()
}

fn refused(diagnostics: Vec<Diagnostic>) -> Bytes {
    edited(&Bytes::new(), &PlanResponse { diagnostics, ..PlanResponse::default() })
}

fn top_attribute(change: &Change) -> AttributePath {
    AttributePath { steps: vec![PathStep::to_attribute(change.location.top_field())] }
}
