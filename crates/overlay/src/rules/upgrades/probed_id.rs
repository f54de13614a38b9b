//! The upgrade that the probe gives by itself: a stored `id` gets the case that the provider reads.

use std::rc::Rc;

use bumpalo::Bump;
use schema_runtime::table::{Guard, Step};

use crate::resolved::{Origin, ResolvedStep, ResolvedUpgrade};
use crate::rules::Subject;
use crate::spelling::{self, later};

const ID: &str = "id";

/// An ID of any other shape is left as it is.
pub(super) fn upgrade<'a>(
    arena: &'a Bump,
    subject: &Subject<'_, 'a>,
) -> Option<ResolvedUpgrade<'a>> {
    let probed = subject.probed.as_ref()?;
    let placed = probed.resource.object.id_like.as_ref()?;
    subject.blocks.field(subject.root(), ID)?;
    let like = placed.value.as_str();
    let span = probed.span(placed);
    let step = ResolvedStep {
        key: "recase",
        subject: ID,
        step: Step::RecaseLike(ID, like),
        span: span.clone(),
        details: later(arena, move |_, _| format!(" like {}", spelling::string(like))),
    };
    Some(ResolvedUpgrade {
        origin: Rc::new(Origin { span, wildcard: None }),
        from: None,
        guard: Guard::Miscased(ID, like),
        spelled_guard: &|_, _| "when only its case is wrong".into(),
        steps: vec![step],
    })
}
