//! Where an overlay file gives a value for a secret field.
//!
//! It goes by names alone, so that it also finds the values of rules that are wrong, and of rules
//! added later.

use std::ops::Range;
use std::sync::Arc;

use schema_engine::pulumi::bridge::snake_case;
use schema_runtime::wording::is_one_slip_from;

use super::node::{self, Node};
use crate::diagnostic::Diagnostics;
use crate::glob::Glob;
use crate::source::Source;

/// Under these keys stand names and the language's own words, and no values.
const WORDS: &[&str] = &["conflicts_with", "digest", "keys", "path", "required_with", "rust"];

/// The bytes of each such value. `secret_names` gives the names of the secret fields of some types,
/// or `None` where that is not known, so that any may be one.
pub(crate) fn secret_literals<'n>(
    source: &Arc<Source>,
    secret_names: &dyn Fn(&[&str]) -> Option<Vec<&'n str>>,
) -> Vec<Range<usize>> {
    let Some(tree) = node::parse(source, &mut Diagnostics::default()) else { return Vec::new() };
    let sections = Node::root(source, &tree)
        .get("resources")
        .and_then(|all| all.entries().ok())
        .unwrap_or_default();
    let mut found = Vec::new();
    for section in sections {
        let previous =
            section.get("previous_types").and_then(|list| list.items().ok()).unwrap_or_default();
        let types: Vec<_> =
            previous.iter().filter_map(|name| name.text().ok()).chain([section.name]).collect();
        let mut search = Search { names: secret_names(&types), found: &mut found };
        for rule in
            section.entries().unwrap_or_default().iter().filter(|rule| !WORDS.contains(&rule.name))
        {
            search.visit(rule, false, rule.name == "insensitive");
        }
    }
    found
}

struct Search<'s> {
    names: Option<Vec<&'s str>>,
    found: &'s mut Vec<Range<usize>>,
}

impl Search<'_> {
    fn names_a_secret(&self, path: &str) -> bool {
        let Some(names) = &self.names else { return true };
        // A name that is one slip away was meant for the secret field.
        let means = |segment: &str, name: &str| {
            Glob::new(segment).matches(name) || is_one_slip_from(segment, name)
        };
        // A layer may have Pulumi's spelling of a Terraform field.
        let is_secret = |segment: &str| {
            let spellings = [segment.to_owned(), snake_case(segment)];
            segment != "**"
                && names.iter().any(|name| spellings.iter().any(|each| means(each, name)))
        };
        path == "$secret" || path.split('.').any(is_secret)
    }

    /// Among `kinds`, only the aliases and patterns say anything of a value.
    fn visit(&mut self, node: &Node<'_>, is_secret: bool, is_among_kinds: bool) {
        if let Ok(items) = node.items() {
            return items.iter().for_each(|item| self.visit(item, is_secret, is_among_kinds));
        }
        let Ok(entries) = node.entries() else {
            self.found.extend((is_secret && !is_among_kinds).then(|| node.value_span().range));
            return;
        };
        let is_word = |entry: &Node<'_>| {
            WORDS.contains(&entry.name) || entry.name == "to" && node.get("rename").is_some()
        };
        // A step or a change names its field in one value, and says the rest in those beside it.
        let subject =
            entries.iter().find(|entry| entry.text().is_ok_and(|text| self.names_a_secret(text)));
        for entry in entries.iter().filter(|entry| is_secret || !is_word(entry)) {
            let is_beside_subject = subject.is_some_and(|subject| subject.name != entry.name);
            let is_secret = is_secret || is_beside_subject || self.names_a_secret(entry.name);
            if is_secret && matches!(node.name, "aliases" | "values") {
                self.found.push(entry.span().range);
            }
            self.visit(
                entry,
                is_secret,
                is_among_kinds
                    && !matches!(
                        entry.name,
                        "aliases" | "case_in" | "ignore" | "json" | "short_for"
                    ),
            );
        }
    }
}
