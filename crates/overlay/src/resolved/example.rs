//! An example, with the place of each of its values.

use std::collections::BTreeMap;

use schema_runtime::{Code, Example};

use crate::source::Span;

#[derive(Clone)]
pub struct ResolvedExample<'a> {
    pub span: Span,
    pub about: Option<&'a str>,
    pub example: Example<'a>,
    /// The error that it expects.
    pub(crate) error: Option<Code>,
    pub(crate) state_type: Option<&'a str>,
    /// As JSON in the plain form.
    pub(crate) state: Option<&'a str>,
    pub(crate) inputs: Option<&'a str>,
    /// Where each value is written, by the keys and positions that lead to it.
    pub(crate) places: BTreeMap<Vec<String>, Span>,
}

impl ResolvedExample<'_> {
    pub(crate) fn span_of(&self, place: &[String]) -> &Span {
        self.places.get(place).unwrap_or(&self.span)
    }
}
