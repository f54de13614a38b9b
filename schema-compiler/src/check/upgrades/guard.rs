//! An upgrade's guard must name real fields, and must not be met by all current state.

use schema_runtime::table::Guard;

use super::{Draft, Written};
use crate::check::coverage::Lookup;
use crate::check::{Checker, Subject, fit};
use crate::diagnostic::{Code, Diagnostic};
use crate::glob::PathGlob;
use crate::model::{Engine, Found, Presence, Shape};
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
            // A bridged provider stores a version that its Pulumi schema does not state.
            Guard::SchemaVersionAtMost(_) if current == 0 && self.folder.current().engine == Engine::Pulumi => {
                return Some(*guard);
            }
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
        let is_missing = matches!(guard, Guard::Missing(_));
        let is_old = self.drafts.field_at(draft.root, text).is_some();
        let is_unstored = now.map_or(is_old && !self.drafts.may_hold(subject.root(), text), |now| now.facts.write_only);
        let is_required = now.is_some_and(|field| field.presence == Presence::Required) && !text.contains('.');
        let fault = match guard {
            Guard::Present(_) if is_required && !is_unstored => {
                Some((format!("current state meets this guard: `{text}` is required"), "only old state has"))
            }
            Guard::Missing(_) if is_unstored => {
                Some((format!("current state meets this guard: it never holds `{text}`"), "only current state has"))
            }
            Guard::Present(_) | Guard::Matches(..) if is_new && !draft.is_opaque => upgrade.from.map(|from| {
                (format!("only current state can meet this guard: {from} has no `{text}`"), "old state has")
            }),
            _ => None,
        };
        if let Some((cause, cure)) = fault {
            self.sink.push_once(weak(cause, &format!("name a field that {cure}")));
        }
        if upgrade.from.is_none() && now.is_none() && !is_missing {
            self.note_unchecked(subject, text, span);
            return Some(on_path(*guard, self.arena.alloc_str(&self.drafts.spell(draft.root, text))));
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
        Some(on_path(*guard, self.arena.alloc_str(&found.first()?.path)))
    }
}

fn on_path<'a>(guard: Guard<'a>, path: &'a str) -> Guard<'a> {
    match guard {
        Guard::Matches(_, pattern) => Guard::Matches(path, pattern),
        Guard::Present(_) => Guard::Present(path),
        _ => Guard::Missing(path),
    }
}
