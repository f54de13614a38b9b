//! One call about one resource, in no engine's terms. Values have the table's names.

mod asking;
mod checking;
mod guard;
mod importing;
mod naming;
mod planning;
mod scope;
mod writing;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use schema_plugin::pulumi::peers::Peers;
use schema_runtime::recollection::Recollection;
use schema_runtime::reconcile::Sides;
use schema_runtime::secrecy::Witness;
use schema_runtime::table::Phase;
use schema_runtime::{Code, Map, Problem, Provider, Resource, Stored, Upgraded};
pub(crate) use writing::{Id, Object, WriteOutcome};

use crate::failure::{Error, Remark, Result, remarks_in, with_sources};
use crate::host::{Host, Served};
use crate::layout::Layout;
use crate::outputs::Carrier;
use crate::session::Session;

pub(crate) struct Operation<'h> {
    pub(crate) table: &'static Resource<'static>,
    pub(crate) layout: &'h Layout,
    /// The engine takes a secret mark on any one value, and not only on a field of the schema.
    pub(crate) can_mark_values: bool,
    /// What Pulumi knows the record by, and its object. Terraform tells a provider neither.
    pub(crate) urn: Option<String>,
    pub(crate) id: Option<String>,
    /// What the user last wrote, under an engine that stores no inputs.
    pub(crate) recalled: Option<Recollection>,
    /// The time limits of the calls: the schema's, unless the program has its own.
    pub(crate) limits: BTreeMap<Phase, Duration>,
    /// What the record says of the settings under which it was stored.
    pub(crate) stored_scope: Option<String>,
    peers: Option<Peers>,
    provider: &'static Provider<'static>,
    settings: &'static Resource<'static>,
    served: &'h Served,
    session: Arc<Session>,
    witness: Witness,
    warnings: Vec<Remark>,
}

impl<'h> Operation<'h> {
    pub(crate) fn new(host: &Host, served: &'h Served) -> Operation<'h> {
        let session = host.session();
        let mut witness = Witness::default();
        witness.note_settings(&session.values);
        Operation {
            table: served.table,
            layout: &served.layout,
            can_mark_values: false,
            urn: None,
            id: None,
            recalled: None,
            limits: asking::default_limits(served.table),
            stored_scope: None,
            peers: host.peers.get().cloned(),
            provider: host.tables,
            settings: host.settings,
            served,
            session,
            witness,
            warnings: Vec::new(),
        }
    }

    /// The values with no secret mark. What this call later shows or stores hides what was secret
    /// in them.
    pub(crate) fn reveal(&mut self, values: &Map) -> Map {
        self.witness.reveal(self.table, values)
    }

    /// Whether the provider is configured, with no setting unknown.
    pub(crate) fn has_settings(&self) -> bool {
        self.session.is_known()
    }

    pub(crate) fn marked(&mut self, mut values: Map) -> Map {
        self.witness.mark(self.table, &mut values);
        values
    }

    pub(crate) fn explain(&self, error: &Error) -> String {
        self.witness.hide(&with_sources(error))
    }

    /// The same as [`Operation::explain`], in its parts.
    pub(crate) fn errors_in(&self, error: &Error) -> Vec<Remark> {
        self.without_secrets(remarks_in(error))
    }

    pub(crate) fn take_warnings(&mut self) -> Vec<Remark> {
        let mut warnings = std::mem::take(&mut self.warnings);
        warnings.dedup();
        self.without_secrets(warnings)
    }

    fn without_secrets(&self, mut remarks: Vec<Remark>) -> Vec<Remark> {
        remarks.iter_mut().for_each(|remark| remark.text = self.witness.hide(&remark.text));
        remarks
    }

    pub(crate) fn warn(&mut self, warning: String) {
        self.warnings.push(warning.into());
    }

    fn note(&mut self, problems: &[Problem]) {
        let shown = problems.iter().filter(|problem| !self.table.allowed().contains(&problem.code));
        self.warnings.extend(shown.map(Remark::from));
    }

    /// A record as this release would have written it.
    pub(crate) fn upgrade(&mut self, mut stored: Stored) -> Result<Upgraded> {
        stored.scope = self.session.values.clone();
        let upgraded = self.table.upgrade(&stored)?.read_in_full();
        // Writing it back would lose what the later release has added.
        if upgraded.warnings.iter().any(|problem| problem.code == Code::NewerState) {
            let theirs = stored.schema_version;
            let ours = self.table.version();
            return Err(format!(
                "a later release has stored it, at schema version {theirs}; this one knows {ours}"
            )
            .into());
        }
        self.note(&upgraded.warnings);
        [&upgraded.state]
            .into_iter()
            .chain(&upgraded.inputs)
            .for_each(|side| _ = self.reveal(side));
        Ok(upgraded)
    }

    /// A record that is in this release's form already.
    pub(crate) fn current(&self, state: Map, inputs: Option<Map>) -> Result<Upgraded> {
        let mut stored = Stored::new(self.table.name(), "", state);
        stored.schema_version = self.table.version();
        stored.scope = self.session.values.clone();
        stored.inputs = inputs;
        Ok(self.table.upgrades(&[]).upgrade(&stored)?.with_digests_of(self.table).read_in_full())
    }

    /// What the service has `found`, in the spelling that was `sent` wherever the two are equal by
    /// their kinds.
    fn respelled(&self, sent: &Map, found: &Map) -> Map {
        let spelled = self
            .table
            .in_written_spelling(Sides { stored: found, written: sent }, &self.session.values);
        self.carry_outputs(found, &spelled)
    }

    /// `inputs`, with what the service has computed in `state`.
    fn carry_outputs(&self, state: &Map, inputs: &Map) -> Map {
        Carrier::new(self.table, &self.session.values, state, inputs).carry(self.layout)
    }

    pub(crate) fn without_write_only(&self, mut values: Map) -> Map {
        self.layout.edit(&mut values, &mut |member, value| {
            if member.field.is_write_only() {
                *value = schema_runtime::Value::Null;
            }
        });
        values
    }
}
