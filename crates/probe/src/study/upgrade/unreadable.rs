//! State that the new release refuses. Most refusals come from made-up values, so each needs a proof.

use schema_overlay::probed::upgrade::{Cure, Damage, ProbedUpgrade};
use schema_runtime::Value;

use super::Pair;
use super::casualty::Excerpt;
use super::donors::Pool;
use super::meeting::{Meeting, paths_of};
use super::trees::{Difference, put, retyped};
use crate::service::Source;
use crate::study::dialogue::Failure;

const ID: &str = "id";

impl Pair<'_, '_> {
    pub(super) fn refusal_to_upgrade(
        &mut self,
        meeting: &Meeting<'_>,
        failure: Failure,
        pool: &Pool,
    ) -> Option<ProbedUpgrade> {
        let words = failure.into_words()?;
        let specimen = meeting.specimen;
        let mut excerpt = Excerpt::new(meeting, self.old_version, pool);
        let mut converted = specimen.record.state.clone();
        let retyped = retyped(&converted, self.old_block(), self.new_block());
        for Difference { path, planned, .. } in &retyped {
            put(&mut converted, self.old_block(), path, planned);
        }
        let is_cured = !retyped.is_empty()
            && self.new.study().dialogue.upgrade(&converted, self.old_version).is_ok();
        // An upgrader parses what the service has replied, and the stub's replies have no form.
        let is_real =
            specimen.is_least && specimen.created.is_whole() && !specimen.created.has_asked;
        if !is_cured && !is_real {
            self.complaint.get_or_insert(words);
            return None;
        }
        self.complaint = Some(words);
        let cause = if is_cured { &retyped[..] } else { &[] };
        let paths = paths_of(cause);
        excerpt.trust(cause.iter().map(|each| &each.stored));
        Some(ProbedUpgrade {
            damage: Damage::Unreadable,
            steps: paths.iter().map(|path| Cure::Convert { convert: path.clone() }).collect(),
            paths,
            record: Some(excerpt.record(cause)),
            ..ProbedUpgrade::default()
        })
    }

    /// The read has failed before any request. That is damage if it goes on with the ID that the
    /// new release makes of the same inputs.
    pub(super) fn refusal_to_read(
        &mut self,
        meeting: &Meeting<'_>,
        state: &Value,
        complaint: String,
        excerpt: &Excerpt,
    ) -> Option<ProbedUpgrade> {
        let specimen = meeting.specimen;
        let stored = specimen.created.record.as_ref()?.state.get(ID).as_str()?;
        let is_from_the_stub = Source::Assigned.shows_in(stored) || Source::Found.shows_in(stored);
        let is_valid = self.new.study().dialogue.validate(&meeting.config).ok()?.is_empty();
        if is_from_the_stub || !is_valid || !self.old.read_alone(&specimen.record).has_asked {
            return None;
        }
        let repeat = self.old.create(&[]).record?;
        self.take_values_from(&meeting.config);
        let own = self.new.coax().record?.state.get(ID).clone();
        let mut with_own_id = state.clone();
        put(&mut with_own_id, self.new_block(), ID, &own);
        if repeat.state.get(ID).as_str() != Some(stored)
            || !self.new.read_alone(&specimen.record.with_state(with_own_id)).has_asked
        {
            return None;
        }
        self.complaint = Some(complaint);
        let cause = Difference { path: ID.to_owned(), stored: state.get(ID).clone(), planned: own };
        let mut excerpt = excerpt.clone();
        excerpt.trust([&cause.stored]);
        Some(ProbedUpgrade {
            damage: Damage::Unreadable,
            paths: vec![ID.to_owned()],
            unexplained: vec![ID.to_owned()],
            record: Some(excerpt.record(&[cause])),
            ..ProbedUpgrade::default()
        })
    }

    fn take_values_from(&mut self, config: &Value) {
        let fields = &mut self.new.study().fields;
        for id in fields.studied(|field| field.owner.is_none()) {
            if let written @ Value::String(_) = config.get(&fields[id].path) {
                fields[id].pair[0] = written.clone();
            }
        }
    }
}
