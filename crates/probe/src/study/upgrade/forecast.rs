//! What a release plans for a state and a program, field by field.

use schema_overlay::probed::is_engine_id;
use schema_runtime::Value;

use super::trees::{Difference, differences, proposed};
use crate::study::Study;
use crate::study::dialogue::Failure;
use crate::study::trial::is_within;

#[derive(Default)]
pub(super) struct Forecast {
    pub(super) changes: Vec<Difference>,
    /// The changes that the provider blames for a replacement, or whose block it blames.
    pub(super) replacing: Vec<Difference>,
    pub(super) blamed: Vec<String>,
}

impl Study<'_, '_> {
    pub(super) fn forecast(&mut self, state: &Value, config: &Value) -> Result<Forecast, Failure> {
        let block = self.subject.block;
        let plan = self.dialogue.plan(state, &proposed(state, config, block), config)?;
        let mut changes = differences(state, &plan.state, block);
        changes.retain(|change| !is_engine_id(&change.path, true));
        // For the older SDK an empty value is an unset one, which it only plans beside a real change.
        if self.dialogue.is_legacy() {
            changes.retain(|change| {
                !(change.stored.is_nothing()
                    && !change.stored.is_null()
                    && change.planned.is_nothing())
            });
        }
        let is_blamed = |change: &&Difference| {
            let mut paths = plan.blamed.iter();
            paths.any(|path| is_within(&change.path, path) || is_within(path, &change.path))
        };
        let replacing = changes.iter().filter(is_blamed).cloned().collect();
        Ok(Forecast { changes, replacing, blamed: plan.blamed })
    }
}
