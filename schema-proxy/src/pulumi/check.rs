//! `Check`: what the user wrote is refused or named before the provider sees it, and its answer is
//! what is stored.

use std::collections::BTreeSet;

use bytes::Bytes;
use schema_engine::message::decode;
use schema_plugin::pulumi::Call;
use schema_plugin::pulumi::messages::{CheckFailure, CheckRequest, CheckResponse};
use schema_plugin::wire::{Fault, edited, replaced};
use schema_runtime::record::DEFAULTS as PULUMI_DEFAULTS;
use schema_runtime::{Code, Hop, Location, Map, Occasion, Value};

use super::defaults;
use super::exchange::Exchange;
use super::past::{Past, Sent};

impl Exchange<'_> {
    /// Answers a check. `asked` is the request as the engine made it.
    pub(super) async fn check(&self, asked: CheckRequest) -> Result<Bytes, Fault> {
        self.ledger().iter().for_each(|ledger| ledger.forget(&self.urn));
        if !self.rules.table.has_diff_rules() {
            return self.ask_to_check(self.request.clone(), |_| {}).await;
        }
        let written = Sent::read(asked.inputs.clone())?;
        let inputs = self.rules.for_table(&written.members);
        let past = self.past("", asked.old_outputs.clone(), asked.old_inputs.clone())?;
        let names = match self.refuse(&inputs).and_then(|()| self.names(&inputs, &past, &asked)) {
            Ok(names) => names,
            Err(failures) => {
                return Ok(edited(
                    &Bytes::new(),
                    &CheckResponse { inputs: asked.inputs, failures },
                ));
            }
        };
        let mut named = written.members.clone();
        for name in &names {
            self.rules.pulumi_location(&name.location).put(&mut named, name.value.clone());
        }
        let (old_outputs, old_inputs) = self.upgraded(&past)?;
        let edit = CheckRequest {
            inputs: written.edit(&named)?,
            old_outputs,
            old_inputs,
            ..CheckRequest::default()
        };

        let finish = |checked: &mut Map| {
            let mut carried_over = BTreeSet::new();
            for name in &names {
                if name.seems_public {
                    list_as_default(checked, &self.rules.pulumi_location(&name.location));
                } else {
                    carried_over.insert(name.location.top_field().to_owned());
                }
            }
            carried_over.extend(self.keep_old_inputs(checked, &past));
            self.conceal(checked, &carried_over);
        };
        self.ask_to_check(replaced(&self.request, &edit)?, finish).await
    }

    async fn ask_to_check(
        &self,
        request: Bytes,
        finish: impl FnOnce(&mut Map),
    ) -> Result<Bytes, Fault> {
        let response = self.process.call(Call::Check, request).await?;
        let checked = Sent::read(decode::<CheckResponse>(&response)?.inputs)?;
        let mut inputs = checked.members.clone();
        defaults::drop_from(&mut inputs, self.rules);
        finish(&mut inputs);
        replaced(&response, &CheckResponse { inputs: checked.edit(&inputs)?, failures: Vec::new() })
    }

    fn refuse(&self, inputs: &Map) -> Result<(), Vec<CheckFailure>> {
        if self.rules.table.all_refusals().is_empty() {
            return Ok(());
        }
        let mut failures = Vec::new();
        for problem in self
            .prepared(inputs.clone(), Occasion::Create)
            .warnings
            .iter()
            .filter(|each| each.code == Code::Refused)
        {
            failures.push(CheckFailure {
                property: String::new(),
                reason: format!("schema-proxy: {}", problem.message),
            });
        }
        if failures.is_empty() { Ok(()) } else { Err(failures) }
    }

    /// A bridged provider goes by the outputs, so it still finds an ignored change once no rule
    /// ignores it.
    fn keep_old_inputs(&self, checked: &mut Map, past: &Past) -> BTreeSet<String> {
        if self.rules.bridged.is_some() || past.inputs.members.is_empty() {
            return BTreeSet::new();
        }
        let mut inputs = checked.clone();
        let fields = self.hold_back(&past.upgraded, &mut inputs);
        *checked = self.merged(checked, checked, &inputs);
        fields
    }
}

/// Else the bridge takes a name for one that the user wrote, and deletes first where it replaces.
fn list_as_default(checked: &mut Map, name: &Location) {
    let place = name.around().field(PULUMI_DEFAULTS);
    let (Value::List(mut listed), Some(Hop::Field(field))) =
        (place.copy_from(checked), name.hops().last())
    else {
        return;
    };
    listed.push(field.as_str().into());
    listed.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
    listed.dedup();
    place.put(checked, Value::List(listed));
}
