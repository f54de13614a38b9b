//! What a file's sections say that can be read with no schema.

use std::sync::Arc;

use crate::diagnostic::Diagnostics;
use crate::glob::Glob;
use crate::source::Source;
use crate::syntax::node::{self, Node};

/// One `[resources.NAME]` table.
#[derive(Clone)]
pub struct Headed {
    pub heading: Glob,
    pub has_autoname: bool,
    /// Whether it has nothing but `holds_object`, which no proxy acts on.
    pub is_for_judge_alone: bool,
    pub previous_types: Vec<String>,
}

/// The sections of one file. What is wrong with it is left for the check to report.
pub fn sections_of(source: &Arc<Source>) -> Vec<Headed> {
    let Some(tree) = node::parse(source, &mut Diagnostics::default()) else { return Vec::new() };
    let tables = Node::root(source, &tree).get("resources").and_then(|table| table.entries().ok());
    let mut sections = Vec::new();
    for table in tables.unwrap_or_default() {
        let listed =
            table.get("previous_types").and_then(|list| list.items().ok()).unwrap_or_default();
        let keys = table.entries().unwrap_or_default();
        sections.push(Headed {
            is_for_judge_alone: keys.iter().all(|key| key.name == "holds_object"),
            heading: Glob::new(table.name),
            has_autoname: table.get("autoname").is_some(),
            previous_types: listed
                .iter()
                .filter_map(|item| item.text().ok())
                .map(str::to_owned)
                .collect(),
        });
    }
    sections
}
