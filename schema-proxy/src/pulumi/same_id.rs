//! The guard for a type with no identity. A delete may hit another record's object if the two have
//! one ID, and the provider would make one into the other with no replacement.

use bytes::Bytes;
use schema_engine::message::{decode, encoded};
use schema_judge::{Recourse, in_shell};
use schema_plugin::locked;
use schema_plugin::pulumi::Call;
use schema_plugin::pulumi::messages::{
    CreateRequest, CreateResponse, DeleteRequest, DiffRequest, DiffResponse,
};
use schema_plugin::wire::Fault;
use schema_runtime::document::pulumi::Urn;
use schema_runtime::{Code, Problem, Resource};

use super::exchange::Process;
use super::guard::waiting;
use super::holders::{Holder, ObjectKey};

/// How many records of one ID the provider is asked about. Some types have one ID for all.
const MOST_ASKED: usize = 16;

/// Whether nothing but its ID tells the objects of a type apart.
pub(super) fn concerns(table: Option<&Resource<'_>>) -> bool {
    table.is_none_or(|table| {
        table.identity_keys().is_empty()
            && table.holds_object()
            && !table.allowed().contains(&Code::IdentityUnknown)
    })
}

impl Process {
    /// Notes the record that a call has found to stay, or has created.
    pub(super) fn note_holder(&self, call: Call, urn: &str, request: &Bytes, response: &Bytes) {
        let held = match call {
            Call::Diff => decode::<DiffRequest>(request).ok().and_then(|asked| {
                let stays = !decode::<DiffResponse>(response).ok()?.is_replacement();
                stays.then_some((asked.id, asked.inputs))
            }),
            _ => decode::<CreateRequest>(request).ok().and_then(|asked| {
                let id = decode::<CreateResponse>(response).ok()?.id;
                (!asked.preview).then_some((id, asked.inputs))
            }),
        };
        if let Some((id, inputs)) = held {
            let holder = Holder { inputs, settings: locked(&self.settings).clone() };
            self.session.holders.note(self.key(urn, id), urn, holder);
        }
    }

    /// Fails unless the delete is sure to hit no other record's object.
    pub(super) async fn guard_id(&self, urn: &str, request: &Bytes) -> Result<(), Fault> {
        let allowed = &self.session.allowed;
        let is_allowed = |urn| allowed.iter().any(|allow| allow.covers(Code::IdentityUnknown, urn));
        if self.session.was_allowed(urn) || is_allowed(urn) {
            return Ok(());
        }
        let DeleteRequest { id, old_outputs, old_inputs, .. } = decode(request)?;
        let settings = locked(&self.settings).clone();
        let mut holders = self.session.holders.of(&self.key(urn, id.clone()));
        holders.retain(|(_, holder)| holder.settings == settings);
        for (other, Holder { inputs, .. }) in holders.iter().take(MOST_ASKED) {
            let question = DiffRequest {
                id: id.clone(),
                urn: urn.to_owned(),
                old_outputs: old_outputs.clone(),
                old_inputs: old_inputs.clone(),
                inputs: inputs.clone(),
            };
            let answer: DiffResponse = decode(&self.call(Call::Diff, encoded(&question)).await?)?;
            if !answer.is_replacement() && !is_allowed(other) {
                return Err(waiting(finding(urn, other, self.session.recourse())));
            }
        }
        Ok(())
    }

    fn key(&self, urn: &str, id: String) -> ObjectKey {
        let token = Urn::parse(urn).map_or("", |urn| urn.type_name).to_owned();
        ObjectKey { update: self.update.clone(), token, id }
    }
}

fn finding(doomed: &str, other: &str, recourse: Recourse<'_>) -> Problem {
    let way_on = match recourse {
        Recourse::Allow(_) => {
            let flag = in_shell(&format!("{}:{doomed}", Code::IdentityUnknown));
            format!(", give `run` the flag --allow {flag}")
        }
        Recourse::DeleteAlone => format!(":\npulumi destroy --target {}", in_shell(doomed)),
    };
    let (holder, cure) = if other == doomed {
        let cure = "take its entry with `\"delete\": true` out of the exported state";
        ("its replacement".to_owned(), cure.to_owned())
    } else {
        let cure =
            format!("let go of it without a delete:\npulumi state delete {}", in_shell(doomed));
        (format!("`{other}`"), cure)
    };
    let message = format!("`{doomed}` is deleted, and {holder} has the same ID");
    let help = format!("if they are one object, {cure}\nTo let the delete run{way_on}");
    Problem::error(Code::IdentityUnknown, message).help(help)
}
