//! An upgrade's guard must name real fields, and must not be met by all current state.

use schema_runtime::table::Guard;

use super::{Draft, Written};
use crate::check::coverage::Lookup;
use crate::check::{Checker, Subject, fit};
use crate::diagnostic::{Code, Diagnostic};
use crate::glob::PathGlob;
use crate::model::{Found, Presence, Shape};
use crate::overlay::Located;

impl<'a> Checker<'_, 'a> {
    /// `None` if the guard does not apply to this resource.
    pub(super) fn guard(
        &mut self,
        subject: &Subject<'_, 'a>,
        upgrade: &Written<'_, 'a>,
        draft: &Draft,
    ) -> Option<Guard<'a>> {
        let Some(Located { value: guard, span }) = &upgrade.rule.guard else { return Some(Guard::Always) };
        let weak = |cause: String, help: &str| Diagnostic::error(Code::WeakGuard, cause).at(span).help(help);
        let (name, current) = (subject.name, subject.schema.version);
        let text = match *guard {
            Guard::Missing(text) | Guard::Present(text) | Guard::Matches(text, _) => text,
            Guard::SchemaVersionAtMost(most) if most >= current => {
                let cause = format!("current state meets this guard: `{name}` has schema version {current}");
                self.sink.push_once(weak(cause, "recognise old state with `missing`, `present` or `matches`"));
                return None;
            }
            Guard::SchemaVersionAtMost(most) if most < upgrade.old.version && upgrade.from.is_some() => {
                let cause =
                    format!("the old state never meets this guard: it has schema version {}", upgrade.old.version);
                self.sink.push_once(Diagnostic::error(Code::DeadRule, cause).at(span));
                return None;
            }
            other => return Some(other),
        };

        let now = self.drafts.field_at(subject.root(), text);
        let is_new = self.drafts.field_at(draft.root, text).is_none() && now.is_some();
        if matches!(guard, Guard::Present(_))
            && !text.contains('.')
            && now.is_some_and(|field| field.presence == Presence::Required && !field.facts.write_only)
        {
            self.sink.push_once(weak(
                format!("current state meets this guard: `{text}` is required"),
                "name a field that only old state has",
            ));
        }
        if upgrade.from.is_none() && now.is_none() && !matches!(guard, Guard::Missing(_)) {
            self.note_unchecked(subject, text, span);
            return Some(*guard);
        }
        let path = Located { value: PathGlob::parse(text).ok()?, span: span.clone() };
        let root = if is_new { subject.root() } else { draft.root };
        let lookup = Lookup { key: "when", section: upgrade.section, root, release: upgrade.from };
        let fits = |found: &Found<'_>| {
            let holds_scalar =
                found.field.shape.any(&|shape| shape.parts().is_empty() && !matches!(shape, Shape::Block(_)));
            fit::require(holds_scalar || !matches!(guard, Guard::Matches(..)), "`matches` needs text")
        };
        let found = self.coverage.find(&self.drafts, &path, lookup, self.sink, fits);
        let path = &*self.arena.alloc_str(&found.first()?.path);
        Some(match *guard {
            Guard::Matches(_, pattern) => Guard::Matches(path, pattern),
            Guard::Present(_) => Guard::Present(path),
            _ => Guard::Missing(path),
        })
    }
}
