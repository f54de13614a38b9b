//! Hands a request to the author, with its settings and its time limit.

use std::collections::BTreeMap;
use std::time::Duration;

use schema_runtime::kind::time_limit;
use schema_runtime::table::{Note, Phase};
use schema_runtime::{Map, Resource};

use super::Operation;
use super::naming::keep_names;
use crate::author::Request;
use crate::calling::Call;
use crate::logging::{self, Subject};
use crate::progress::Report;

pub(super) fn default_limits(table: &Resource<'_>) -> BTreeMap<Phase, Duration> {
    let mut limits = BTreeMap::new();
    for note in table.notes_on("") {
        if let Note::Timeout(phase, text) = note {
            limits.extend(time_limit(text).map(|limit| (phase, limit)));
        }
    }
    limits
}

fn phase_of(request: &Request) -> Option<Phase> {
    match request {
        Request::Create => Some(Phase::Create),
        Request::Read => Some(Phase::Read),
        Request::Update { .. } => Some(Phase::Update),
        Request::Delete => Some(Phase::Delete),
        Request::Configure | Request::Check | Request::Validate(_) | Request::Identify(_) => None,
    }
}

impl Operation<'_> {
    pub(super) async fn ask(&mut self, request: Request, values: Map) -> Report {
        logging::hide_secrets_of(&self.witness);
        let phase = phase_of(&request);
        let own_scope = self.own_scope(&values);
        // Only a call to the service answers with an object.
        let names = if phase.is_some() { self.names_in(&values, &own_scope) } else { Vec::new() };
        let call = Call {
            request,
            session: self.session.with(own_scope),
            values,
            limit: phase.and_then(|phase| self.limits.get(&phase).copied()),
            subject: Subject { type_name: self.table.name(), urn: self.urn.clone() },
        };
        let mut report = call.to(&*self.served.author).await;
        self.warnings.append(&mut report.warnings);
        if let Some(found) = &mut report.state {
            keep_names(names, found);
        }
        report
    }
}
