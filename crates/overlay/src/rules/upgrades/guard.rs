//! An upgrade's guard must name real fields, and must not be met by all current state.

use schema_runtime::table::Guard;

use super::draft::Draft;
use super::{Placed, form, note_unchecked};
use crate::check::coverage::Lookup;
use crate::check::{Checker, fit};
use crate::diagnostic::{Code, Diagnostic};
use crate::glob::PathGlob;
use crate::model::{Engine, Found, Presence, Shape};
use crate::rules::Subject;
use crate::source::Located;
use crate::spelling::{self, Speller, Spelling, later};
use crate::syntax::node::Node;
use crate::syntax::reader::{Reader, exact_path};

/// Each guard's keys, its own first.
pub(super) const FORMS: &[&[&str]] =
    &[&["matches", "pattern"], &["missing"], &["present"], &["schema_version_at_most"]];

#[derive(Clone, Copy)]
pub(super) enum When<'a> {
    Matches(&'a str, &'a str),
    Missing(&'a str),
    Present(&'a str),
    SchemaVersionAtMost(u64),
}

pub(super) fn read<'a>(
    reader: &mut Reader<'_, 'a>,
    node: &Node<'_>,
) -> Result<Option<Located<When<'a>>>, Diagnostic> {
    let Some((key, own)) = form(reader, node, "guard", FORMS)? else { return Ok(None) };
    let field = || exact_path(&own).and_then(|_| reader.text(&own));
    Ok(Some(own.locate(match key {
        "matches" => When::Matches(field()?, reader.regex(&node.require("pattern")?)?),
        "missing" => When::Missing(field()?),
        "present" => When::Present(field()?),
        "schema_version_at_most" => When::SchemaVersionAtMost(own.count(u32::MAX)?.into()),
        other => return Err(own.invalid(format!("`{other}` is no guard"))),
    })))
}

impl<'a> When<'a> {
    /// The path at which it expects old state to hold something.
    pub(super) fn stored_path(self) -> Option<&'a str> {
        match self {
            When::Matches(path, _) | When::Present(path) => Some(path),
            When::Missing(_) | When::SchemaVersionAtMost(_) => None,
        }
    }

    fn on_path(self, path: &'a str) -> Self {
        match self {
            When::Matches(_, pattern) => When::Matches(path, pattern),
            When::Missing(_) => When::Missing(path),
            When::Present(_) => When::Present(path),
            When::SchemaVersionAtMost(_) => self,
        }
    }

    fn lower(self) -> Guard<'a> {
        match self {
            When::Matches(path, pattern) => Guard::Matches(path, pattern),
            When::Missing(path) => Guard::Missing(path),
            When::Present(path) => Guard::Present(path),
            When::SchemaVersionAtMost(version) => Guard::SchemaVersionAtMost(version),
        }
    }

    fn spell(self, speller: Speller<'_>) -> String {
        spelling::table(match self {
            When::Matches(path, pattern) => {
                vec![
                    ("matches", spelling::string(path)),
                    ("pattern", speller.literal(path, spelling::string(pattern))),
                ]
            }
            When::Missing(path) => vec![("missing", spelling::string(path))],
            When::Present(path) => vec![("present", spelling::string(path))],
            When::SchemaVersionAtMost(version) => {
                vec![("schema_version_at_most", version.to_string())]
            }
        })
    }
}

/// The guard as a table has it, unless it does not apply to this resource.
pub(super) fn check<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    upgrade: &Placed<'_, 'a>,
    draft: &Draft,
) -> Option<(Guard<'a>, Spelling<'a>)> {
    let Some(written) = &upgrade.rule.guard else {
        return Some((Guard::Always, &|_, _| "always".into()));
    };
    let when = with_table_path(checker, subject, upgrade, written, draft)?;
    Some((
        when.lower(),
        later(checker.arena, move |speller, _| format!("when {}", when.spell(speller))),
    ))
}

fn with_table_path<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    upgrade: &Placed<'_, 'a>,
    Located { value: guard, span }: &Located<When<'a>>,
    draft: &Draft,
) -> Option<When<'a>> {
    let weak =
        |cause: String, help: &str| Diagnostic::error(Code::WeakGuard, cause).at(span).help(help);
    let name = subject.name;
    let current = subject.schema.version;
    let text = match *guard {
        When::Missing(text) | When::Present(text) | When::Matches(text, _) => text,
        // A bridged provider stores a version that its Pulumi schema does not state.
        When::SchemaVersionAtMost(_)
            if current == 0 && checker.folder.current().engine == Engine::Pulumi =>
        {
            return Some(*guard);
        }
        When::SchemaVersionAtMost(most) if most >= current => {
            let cause =
                format!("current state meets this guard: `{name}` has schema version {current}");
            checker.sink.push_once(weak(
                cause,
                "recognise old state with `missing`, `present` or `matches`",
            ));
            return None;
        }
        When::SchemaVersionAtMost(most) if most < upgrade.old.version && upgrade.from.is_some() => {
            let cause = format!(
                "the old state never meets this guard: it has schema version {}",
                upgrade.old.version
            );
            checker.sink.push_once(Diagnostic::error(Code::DeadRule, cause).at(span));
            return None;
        }
        When::SchemaVersionAtMost(_) => return Some(*guard),
    };

    let now = checker.drafts.field_at(subject.root(), text);
    let is_new = checker.drafts.field_at(draft.root, text).is_none() && now.is_some();
    let is_missing = matches!(guard, When::Missing(_));
    let is_old = checker.drafts.field_at(draft.root, text).is_some();
    let is_unstored = now.map_or(is_old && !checker.drafts.may_hold(subject.root(), text), |now| {
        now.facts.write_only
    });
    let is_required =
        now.is_some_and(|field| field.presence == Presence::Required) && !text.contains('.');
    let fault = match guard {
        When::Present(_) if is_required && !is_unstored => Some((
            format!("current state meets this guard: `{text}` is required"),
            "only old state has",
        )),
        When::Missing(_) if is_unstored => Some((
            format!("current state meets this guard: it never holds `{text}`"),
            "only current state has",
        )),
        When::Present(_) | When::Matches(..) if is_new && !draft.is_opaque => {
            upgrade.from.map(|from| {
                (
                    format!("only current state can meet this guard: {from} has no `{text}`"),
                    "old state has",
                )
            })
        }
        _ => None,
    };
    if let Some((cause, cure)) = fault {
        checker.sink.push_once(weak(cause, &format!("name a field that {cure}")));
    }
    if upgrade.from.is_none() && now.is_none() && !is_missing {
        note_unchecked(checker, subject, text, span);
        return Some(
            guard.on_path(checker.arena.alloc_str(&checker.drafts.spell(draft.root, text))),
        );
    }
    let path = Located { value: PathGlob::parse(text).ok()?, span: span.clone() };
    let root = if is_new { subject.root() } else { draft.root };
    let lookup = Lookup { key: "when", heading: upgrade.heading, root, release: upgrade.from };
    let fits = |found: &Found<'_>| {
        let holds_scalar = found
            .field
            .shape
            .any(&|shape| shape.parts().is_empty() && !matches!(shape, Shape::Block(_)));
        fit::require(holds_scalar || !matches!(guard, When::Matches(..)), "`matches` needs text")
    };
    let found = checker.coverage.find(&checker.drafts, &path, lookup, checker.sink, fits);
    Some(guard.on_path(checker.arena.alloc_str(&found.first()?.path)))
}
