//! Errors and warnings, each with the attribute at which the engine is to point.

use bytes::Bytes;
use schema_plugin::wire::failure::ErrorField;
use schema_plugin::wire::messages::{AttributePath, Diagnostic, PathStep};
use schema_runtime::table::Type;
use schema_runtime::{Hop, Location};

use crate::failure::{Error, Remark, remarks_in};
use crate::layout::Layout;

#[derive(Default)]
pub(super) struct Reply {
    pub(super) response: Bytes,
    diagnostics: Vec<Diagnostic>,
}

impl Reply {
    pub(super) fn failure(error: &Error, layout: &Layout) -> Reply {
        let mut reply = Reply::default();
        reply.fail("Provider error", layout, remarks_in(error));
        reply
    }

    pub(super) fn warn(&mut self, title: &str, layout: &Layout, warnings: Vec<Remark>) {
        self.add(Diagnostic::warning, title, layout, warnings);
    }

    pub(super) fn fail(&mut self, title: &str, layout: &Layout, errors: Vec<Remark>) {
        self.add(Diagnostic::error, title, layout, errors);
    }

    fn add(
        &mut self,
        new: fn(&str, String) -> Diagnostic,
        title: &str,
        layout: &Layout,
        remarks: Vec<Remark>,
    ) {
        for Remark { place, text } in remarks {
            let mut diagnostic = new("", text).titled(title.to_owned());
            let steps = steps_to(&place, layout);
            diagnostic.attribute = (!steps.is_empty()).then_some(AttributePath { steps });
            self.diagnostics.push(diagnostic);
        }
    }

    /// The response, with the diagnostics in its field for `errors`.
    pub(super) fn into_response(self, errors: Option<ErrorField>) -> Bytes {
        let mut parts = vec![self.response];
        if let Some(field) = errors {
            parts.extend(self.diagnostics.iter().map(|diagnostic| field.holding(diagnostic)));
        }
        parts.concat().into()
    }
}

/// No path leads into a set, whose elements have no position.
fn steps_to(place: &Location, layout: &Layout) -> Vec<PathStep> {
    let mut steps = Vec::new();
    let mut layout = Some(layout);
    let mut ty = Type::Any;
    for hop in place.hops() {
        match (ty, hop) {
            (Type::Set(_), _) => break,
            (Type::List(inner), Hop::Index(index)) => {
                steps.push(PathStep { index: Some(*index as u64), ..PathStep::default() });
                ty = *inner;
            }
            (Type::Map(inner), Hop::Field(key) | Hop::Entry(key)) => {
                steps.push(PathStep { key: Some(key.clone()), ..PathStep::default() });
                ty = *inner;
            }
            (Type::Any | Type::Block(_), Hop::Field(name)) => {
                steps.push(PathStep::to_attribute(name));
                let member = layout.and_then(|layout| layout.member(name));
                ty = member.map_or(Type::Any, |member| member.field.ty());
                layout = member.and_then(|member| member.inner.as_ref());
            }
            _ => break,
        }
    }
    steps
}
