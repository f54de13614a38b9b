//! An overlay's examples.

use std::collections::BTreeMap;

use schema_runtime::{Action, Code, Example};

use super::node::Node;
use super::reader::Reader;
use crate::diagnostic::Diagnostic;
use crate::glob::Glob;
use crate::source::Span;

pub(super) const KEYS: &[&str] =
    &["about", "action", "error", "inputs", "renamed", "schema_version", "state", "upgraded"];

#[derive(Clone, Copy, Debug)]
pub(crate) enum Outcome {
    Action(Action),
    Error(Code),
}

/// Values are JSON in the plain form.
#[derive(Clone)]
pub(crate) struct ExampleRule<'a> {
    pub(crate) span: Span,
    pub(crate) about: Option<&'a str>,
    pub(crate) outcome: Outcome,
    pub(crate) state: Option<&'a str>,
    pub(crate) inputs: Option<&'a str>,
    pub(crate) upgraded: Option<&'a str>,
    pub(crate) schema_version: Option<u64>,
    pub(crate) renamed: bool,
    /// Where each value is written, by the keys and positions that lead to it.
    places: BTreeMap<Vec<String>, Span>,
}

impl<'a> ExampleRule<'a> {
    pub(crate) fn span_of(&self, place: &[String]) -> &Span {
        self.places.get(place).unwrap_or(&self.span)
    }

    pub(crate) fn example(&self) -> Example<'a> {
        let mut example = match self.outcome {
            Outcome::Action(action) => Example::action(action),
            Outcome::Error(code) => Example::error(code),
        };
        example = self.state.into_iter().fold(example, Example::state);
        example = self.inputs.into_iter().fold(example, Example::inputs);
        example = self.upgraded.into_iter().fold(example, Example::upgraded);
        example = self.schema_version.into_iter().fold(example, Example::schema_version);
        if self.renamed { example.renamed() } else { example }
    }
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn example(&mut self, node: &Node<'_>, resource: &Glob) -> Result<Option<ExampleRule<'a>>, Diagnostic> {
        if !resource.is_exact() {
            return Err(
                node.invalid(format!("an example is of one resource, and `{}` has a wildcard", resource.as_str()))
            );
        }
        if !node.only(KEYS, self.sink) {
            return Ok(None);
        }
        let outcome = match (node.get("action"), node.get("error")) {
            (Some(word), None) => Outcome::Action(
                word.word("action", &Action::ALL.iter().map(|each| (each.as_str(), *each)).collect::<Vec<_>>())?,
            ),
            (None, Some(word)) => Outcome::Error(
                word.word("error", &Code::ALL.iter().map(|each| (each.as_str(), *each)).collect::<Vec<_>>())?,
            ),
            _ => return Err(node.invalid("an example takes either `action` or `error`")),
        };
        if node.get("state").or(node.get("inputs")).is_none() {
            return Err(node.invalid("an example needs `state`, `inputs` or both"));
        }
        let values = |this: &mut Self, node: &Node<'_>| node.entries().and_then(|_| this.json(node));
        let mut places = BTreeMap::new();
        note_places(node, &[], &mut places);
        Ok(Some(ExampleRule {
            span: node.span(),
            about: self.optional(node, "about", |this, node| this.text(node)),
            outcome,
            state: self.optional(node, "state", values),
            inputs: self.optional(node, "inputs", values),
            upgraded: self.optional(node, "upgraded", values),
            schema_version: self.optional(node, "schema_version", |_, node| node.count(u32::MAX)).map(u64::from),
            renamed: self.optional(node, "renamed", |_, node| node.flag()).unwrap_or(false),
            places,
        }))
    }
}

fn note_places(node: &Node<'_>, place: &[String], places: &mut BTreeMap<Vec<String>, Span>) {
    let items = node.items().unwrap_or_default().into_iter().enumerate().map(|(index, item)| (index.to_string(), item));
    let entries = node.entries().unwrap_or_default().into_iter().map(|entry| (entry.name.to_owned(), entry));
    for (key, inner) in items.chain(entries) {
        // A secret's marker is no part of the value.
        let place: Vec<_> = place.iter().cloned().chain((key != "$secret").then_some(key)).collect();
        note_places(&inner, &place, places);
        places.insert(place, inner.span());
    }
}
