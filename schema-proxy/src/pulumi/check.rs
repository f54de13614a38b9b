//! `Check`: what the user wrote is refused or named before the provider sees it, and its answer is what is stored.

use bytes::Bytes;
use schema_plugin::pulumi::Call;
use schema_plugin::pulumi::messages::{CheckFailure, CheckRequest, CheckResponse};
use schema_plugin::wire::{Fault, decode, edited, replaced};
use schema_runtime::internal::PULUMI_DEFAULTS;
use schema_runtime::{Code, Map, Occasion, Value};

use super::defaults;
use super::exchange::Exchange;
use super::past::Sent;
use crate::rules::locked;

impl Exchange<'_> {
    /// `asked` is the request as the engine made it.
    pub(super) async fn check(&self, asked: CheckRequest) -> Result<Bytes, Fault> {
        locked(&self.process.checked).insert(self.urn.clone());
        self.ledger().iter().for_each(|ledger| ledger.forget(&self.urn));
        let table = &self.rules.table;
        let has_say = !table.all_refusals().is_empty()
            || !table.all_upgrades().is_empty()
            || self.rules.autonames().next().is_some();
        let (request, names) = match has_say {
            true => match self.edited_check(&asked)? {
                Ok(edited) => edited,
                Err(failures) => return Ok(edited(&Bytes::new(), &CheckResponse { inputs: asked.inputs, failures })),
            },
            false => (self.request.clone(), Map::new()),
        };

        let response = self.process.call(Call::Check, request).await?;
        let checked = Sent::read(decode::<CheckResponse>(&response)?.inputs)?;
        let mut inputs = checked.members.clone();
        defaults::drop_from(&mut inputs, self.rules);
        // Else the bridge takes a name for one that the user wrote, and deletes first where it replaces.
        if let Some(Value::List(listed)) = inputs.get_mut(PULUMI_DEFAULTS).filter(|_| !names.is_empty()) {
            listed.extend(names.into_keys().map(Value::from));
            listed.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
            listed.dedup();
        }
        replaced(&response, &CheckResponse { inputs: checked.edit(&inputs)?, failures: Vec::new() })
    }

    /// The request for the provider, with the names that were added to it. The inner `Err` refuses the inputs.
    fn edited_check(&self, asked: &CheckRequest) -> Result<Result<(Bytes, Map), Vec<CheckFailure>>, Fault> {
        let written = Sent::read(asked.inputs.clone())?;
        let inputs = self.rules.for_table(&written.members);
        let problems = self.prepared(inputs.clone(), Occasion::Create).warnings;
        let refusals = problems.into_iter().filter(|problem| problem.code == Code::Refused);
        let failures: Vec<_> = refusals
            .map(|problem| CheckFailure {
                property: String::new(),
                reason: format!("schema-proxy: {}", problem.message),
            })
            .collect();
        if !failures.is_empty() {
            return Ok(Err(failures));
        }
        let past = self.past("", asked.old_outputs.clone(), asked.old_inputs.clone())?;
        let names = match self.names(&inputs, &past, asked) {
            Ok(names) => self.rules.for_pulumi(names),
            Err(failure) => return Ok(Err(vec![failure])),
        };
        let mut named = written.members.clone();
        named.extend(names.clone());
        let (old_outputs, old_inputs) = self.upgraded(&past)?;
        let edit = CheckRequest { inputs: written.edit(&named)?, old_outputs, old_inputs, ..CheckRequest::default() };
        Ok(Ok((replaced(&self.request, &edit)?, names)))
    }
}
