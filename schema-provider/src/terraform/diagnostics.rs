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
    pub(super) fn failure(error: &Error) -> Reply {
        let mut reply = Reply::default();
        reply.fail("Provider error", &Layout::default(), remarks_in(error));
        reply
    }

    /// An engine shows only the first of the warnings that share a title, so each has its field's.
    pub(super) fn warn(&mut self, subject: &str, layout: &Layout, warnings: Vec<Remark>) {
        for Remark { place, text } in warnings {
            let title = match layout.member(place.top_field()) {
                Some(member) => format!("About `{}` of {subject}", member.name()),
                None => format!("About {subject}"),
            };
            self.add(Diagnostic::warning("", text).titled(title), &place, layout);
        }
    }

    pub(super) fn fail(&mut self, title: &str, layout: &Layout, errors: Vec<Remark>) {
        for Remark { place, text } in errors {
            self.add(Diagnostic::error("", text).titled(title.to_owned()), &place, layout);
        }
    }

    fn add(&mut self, mut diagnostic: Diagnostic, place: &Location, layout: &Layout) {
        let steps = steps_to(place, layout);
        diagnostic.attribute = (!steps.is_empty()).then_some(AttributePath { steps });
        self.diagnostics.push(diagnostic);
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
