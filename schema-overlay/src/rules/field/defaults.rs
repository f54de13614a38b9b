//! `defaults` and `defaults_from`: what is sent where the user writes nothing.

use bumpalo::Bump;
use schema_runtime::internal::parse_literal;
use schema_runtime::table::Hook;

use super::{FieldKey, Meaning, Row, Site, Statement, autoname, is_required};
use crate::check::Checker;
use crate::check::fit::{self, Misfit};
use crate::diagnostic::{Code, Diagnostic};
use crate::impact::Impact::{Breaking, Disruptive, Safe};
use crate::impact::{Effect, FieldSide};
use crate::model::{Attribute, Blocks};
use crate::resolved::{Fact, Stated};
use crate::spelling::{self, Spelling, later};
use crate::syntax::node::Node;
use crate::syntax::reader::{Reader, Tables};

pub(super) const KEY: FieldKey = FieldKey { names: &[LITERAL, DERIVED], vocabulary: Vec::new, read, apply, impact };
const LITERAL: &str = "defaults";
const DERIVED: &str = "defaults_from";
const DERIVED_KEYS: &[&str] = &["rust"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Default<'a> {
    Json(&'a str),
    /// The path of a hook.
    Rust(&'a str),
}

fn read<'a>(reader: &mut Reader<'_, 'a>, section: &Node<'_>) -> Vec<Statement<'a>> {
    let literal = reader.by_path(section, LITERAL, Tables::Any, |reader, node| reader.json(node).map(Default::Json));
    let derived = reader.by_path(section, DERIVED, Tables::WithKeys(DERIVED_KEYS), read_derived);
    let mut statements = Vec::new();
    for (key, rules) in [(LITERAL, literal), (DERIVED, derived)] {
        for (path, default) in rules {
            statements.push(Statement {
                key,
                path,
                meaning: Meaning::Default(default),
                spelling: default.spelling(reader.arena),
            });
        }
    }
    statements
}

fn read_derived<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>) -> Result<Default<'a>, Diagnostic> {
    node.entries().map_err(|_| node.expected("`{ rust = \"crate::hooks::f\" }`"))?;
    node.only(DERIVED_KEYS, reader.sink);
    reader.hook(&node.require("rust")?).map(Default::Rust)
}

impl<'a> Default<'a> {
    fn spelling(self, arena: &'a Bump) -> Spelling<'a> {
        later(arena, move |speller, path| match self {
            Default::Json(json) => speller.literal(path, spelling::json(json)),
            Default::Rust(function) => spelling::hook(function),
        })
    }

    pub(super) fn fits(&self, field: &Attribute, blocks: &Blocks) -> Result<(), Misfit> {
        fit::input(field)?;
        match self {
            Default::Json(json) => fit::literal(&parse_literal(json).unwrap_or_default(), field, blocks),
            Default::Rust(_) => Ok(()),
        }
    }
}

fn apply<'a>(checker: &mut Checker<'_, 'a>, site: &Site<'_, 'a>, row: &mut Row<'a>) {
    let upstream = site.field.facts.default.as_deref().map(Default::Json);
    let by_schema = upstream.map(|default| Stated::by_schema(default.spelling(checker.arena)));
    let pick = |meaning: &Meaning<'a>| if let Meaning::Default(default) = meaning { Some(*default) } else { None };
    let written = site.strongest(checker, pick);
    if let Some(name) = autoname::rule_on(site) {
        // A generated name takes the place of a wider default. Any other default would silently do nothing.
        if let Some((default, ..)) = written.filter(|(default, ..)| default.rank >= name.rank) {
            let message = format!("`{}` gets a generated name, so this default is never used", site.field.name);
            let error = Diagnostic::error(Code::DeadRule, message).at(&default.path.span);
            let help = "remove one of the two, or switch a wider `autoname` off with `false`";
            checker.sink.push_once(error.also(&name.path.span, "the `autoname`").help(help));
        }
        return;
    }
    let (default, fact) = match (written, upstream.zip(by_schema.clone())) {
        (Some((_, default, fact)), _) => (default, fact.over(by_schema)),
        (None, Some((default, stated))) => (default, Fact::new(LITERAL, stated)),
        (None, None) => return,
    };
    row.field = match default {
        Default::Json(json) => row.field.default(json),
        Default::Rust(function) => row.field.default_from(Hook::unlinked(function)),
    };
    if site.field.facts.constant && Some(default) == upstream {
        row.field = row.field.constant();
    }
    row.make_optional();
    row.facts.push(fact);
}

fn impact(old: FieldSide<'_>, new: FieldSide<'_>) -> Option<Effect> {
    if old.row.default_value() == new.row.default_value() {
        None
    } else if is_required(new.row) {
        Some((Breaking, "programs that leave it out fail"))
    } else if is_required(old.row) {
        Some((Safe, "programs may leave it out"))
    } else if new.replaces {
        Some((Disruptive, "stored resources whose programs leave it out may now be replaced"))
    } else {
        Some((Disruptive, "stored resources whose programs leave it out may now be updated"))
    }
}
