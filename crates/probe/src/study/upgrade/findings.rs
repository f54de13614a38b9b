//! Gives the new release one specimen, as an engine would, and names the damage.

use schema_overlay::probed::upgrade::{Cure, Damage, ProbedUpgrade};
use schema_runtime::Value;
use schema_runtime::table::Presence;

use super::Pair;
use super::casualty::Excerpt;
use super::cures::Treatment;
use super::donors::Pool;
use super::meeting::{Meeting, paths_of};
use super::specimen::Specimen;
use super::trees::{Difference, Keeping, put, translated};
use crate::study::dialogue::Failure;

impl Pair<'_, '_> {
    /// There is nothing where the new release gives no answer.
    pub(super) fn meet(&mut self, specimen: &Specimen, pool: &Pool) -> Vec<ProbedUpgrade> {
        let config = &specimen.created.config;
        let config = translated(config, self.old_block(), self.new_block(), Keeping::Inputs);
        let mut meeting = Meeting { specimen, config, edit: None };
        let stored = &specimen.record.state;
        let upgraded = match self.new.study().dialogue.upgrade(stored, self.old_version) {
            Ok(upgraded) => upgraded,
            Err(failure) => {
                return Vec::from_iter(self.refusal_to_upgrade(&meeting, failure, pool));
            }
        };
        self.write_what_is_now_required(&mut meeting.config, &upgraded);
        let mut excerpt = Excerpt::new(&meeting, self.old_version, pool);
        if self.old_version < self.new_version {
            excerpt.overlay(&upgraded);
        }

        let mut state = upgraded;
        if specimen.is_least || !specimen.created.has_asked {
            let reading = self.new.read_alone(&specimen.record.with_state(state.clone()));
            if !reading.has_asked
                && let Some(complaint) = reading.complaint
                && let Some(finding) = self.refusal_to_read(&meeting, &state, complaint, &excerpt)
            {
                return vec![finding];
            }
            // What a service would reply is not known, but a resource that needs none is refreshed.
            state = reading.state.filter(|_| !reading.has_asked).unwrap_or(state);
        }
        self.findings(&mut meeting, state, &excerpt).unwrap_or_else(|failure| {
            self.note(failure);
            Vec::new()
        })
    }

    /// A user must, and would write what the state has.
    fn write_what_is_now_required(&mut self, config: &mut Value, upgraded: &Value) {
        let new = self.new_block();
        for member in new.members.iter().filter(|member| member.presence == Presence::Required) {
            if config.get(&member.name).is_null() {
                put(config, new, &member.name, upgraded.get(&member.name));
            }
        }
    }

    fn findings(
        &mut self,
        meeting: &mut Meeting<'_>,
        mut state: Value,
        excerpt: &Excerpt,
    ) -> Result<Vec<ProbedUpgrade>, Failure> {
        self.excuse_made_up_values(meeting, &mut state)?;
        meeting.edit = self.harmless_edit(meeting, &state);
        let treatment = self.treat(meeting, state)?;

        let Treatment { replacing, updated, steps, unexplained } = treatment;
        let finding = |damage: Damage, causes: &[Difference]| ProbedUpgrade {
            damage,
            paths: paths_of(causes),
            steps: steps.clone(),
            record: damage.is_loss().then(|| excerpt.record(causes)),
            ..ProbedUpgrade::default()
        };
        let mut digests = updated.clone();
        digests.retain(|change| {
            let is_its_digest =
                |step: &Cure| matches!(step, Cure::Hashed { hashed, .. } if *hashed == change.path);
            steps.iter().any(is_its_digest)
                && replacing.iter().all(|cause| cause.path != change.path)
        });

        let mut findings = Vec::new();
        if !replacing.is_empty() {
            let unexplained = paths_of(&unexplained);
            findings.push(ProbedUpgrade { unexplained, ..finding(Damage::Replaces, &replacing) });
        }
        if !digests.is_empty() {
            findings.push(finding(Damage::Misread, &digests));
        }
        if findings.is_empty() && !updated.is_empty() {
            findings.push(finding(Damage::Updates, &updated));
        }
        // State that is made from a plan can show damage, but not that there is none.
        if findings.is_empty() && meeting.specimen.created.record.is_some() {
            findings.push(finding(Damage::None, &[]));
        }
        Ok(findings)
    }
}
