//! Single questions to a provider, by which what was learned can be checked.

use schema_engine::terraform::schema::Block;
use schema_runtime::Value;

use crate::study::{Connection, Dialogue};

/// Asks one process about one resource type. Each answer is `None` if it gave none.
pub struct Interview<'s, 'c> {
    dialogue: Dialogue<'s, 'c>,
}

impl<'s, 'c> Interview<'s, 'c> {
    pub(crate) fn new(connection: &'s mut Connection<'c>, name: &'s str, block: &'s Block) -> Self {
        Interview { dialogue: Dialogue::new(connection, name, block) }
    }

    /// The errors of validation.
    pub fn objections(&mut self, config: &Value) -> Option<Vec<String>> {
        let objections = self.dialogue.validate(config).ok()?;
        Some(objections.into_iter().map(|each| format!("{}: {}", each.path, each.text)).collect())
    }

    /// The state that the provider plans where `stored` is to become `wanted`.
    pub fn planned(&mut self, stored: &Value, wanted: &Value, config: &Value) -> Option<Value> {
        self.dialogue.plan(stored, wanted, config).ok().map(|plan| plan.state)
    }
}
