//! `defaults` and `defaults_from`: what is sent where the user writes nothing.

use bumpalo::Bump;
use schema_runtime::Value;
use schema_runtime::table::{DefaultValue, Field, Hook};

use super::{FieldKey, FieldRule, Meaning, Row, Site, Statement, autoname, is_required};
use crate::check::Checker;
use crate::check::fit::{self, Misfit};
use crate::diagnostic::{Code, Diagnostic};
use crate::glob::{PathGlob, outwards};
use crate::impact::Impact::{Breaking, Disruptive, Safe};
use crate::impact::{Effect, FieldSide};
use crate::model::{Attribute, Blocks, Found, Shape};
use crate::resolved::{Fact, ResolvedResource, Stated};
use crate::rules::{Subject, Vocabulary, probed};
use crate::source::{Located, Span};
use crate::spelling::{self, Spelling, later};
use crate::syntax::node::Node;
use crate::syntax::reader::{Reader, Tables, exact_path};
use crate::syntax::tokens::Names;

pub(super) const KEY: FieldKey = FieldKey {
    names: &[LITERAL, DERIVED],
    paths: Names::InKeys,
    vocabulary,
    read,
    apply,
    loosest,
    finish: Some(refuse_circles),
    impact,
};
const LITERAL: &str = "defaults";
const DERIVED: &str = "defaults_from";
const DERIVED_KEYS: &[&str] = &["field", "otherwise", "rust", "setting"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Default<'a> {
    Json(&'a str),
    /// The path of a hook.
    Rust(&'a str),
    /// Each with the JSON of `otherwise`.
    Field(&'a str, Option<&'a str>),
    Setting(&'a str, Option<&'a str>),
}

fn vocabulary() -> Vec<Vocabulary> {
    vec![Vocabulary::Keys("defaultSource", DERIVED_KEYS.to_vec())]
}

fn loosest() -> Meaning<'static> {
    Meaning::Default(Default::Setting("", None))
}

fn read<'a>(reader: &mut Reader<'_, 'a>, section: &Node<'_>) -> Vec<Statement<'a>> {
    let literal = reader.by_path(section, LITERAL, Tables::Any, |reader, node| {
        reader.json(node).map(Default::Json)
    });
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

fn read_derived<'a>(
    reader: &mut Reader<'_, 'a>,
    node: &Node<'_>,
) -> Result<Default<'a>, Diagnostic> {
    node.entries().map_err(|_| node.expected("a table with `field`, `setting` or `rust`"))?;
    node.only(DERIVED_KEYS, reader.sink);
    let otherwise = node.get("otherwise").map(|value| reader.json(&value)).transpose()?;
    match (node.get("field"), node.get("setting"), node.get("rust")) {
        (Some(field), None, None) => {
            exact_path(&field).and(reader.text(&field)).map(|path| Default::Field(path, otherwise))
        }
        (None, Some(setting), None) => {
            let name = reader.text(&setting)?;
            reader.check_setting(DERIVED, &setting.locate(name));
            Ok(Default::Setting(name, otherwise))
        }
        (None, None, Some(hook)) if otherwise.is_none() => reader.hook(&hook).map(Default::Rust),
        (None, None, Some(_)) => {
            Err(node.invalid("`otherwise` goes with `field` or `setting`, and not with `rust`"))
        }
        (None, None, None) => Err(Diagnostic::error(
            Code::MissingKey,
            "the key `field`, `setting` or `rust` is missing",
        )
        .at(&node.span())),
        _ => Err(node.invalid("`defaults_from` takes one of `field`, `setting` and `rust`")),
    }
}

impl<'a> Default<'a> {
    fn spelling(self, arena: &'a Bump) -> Spelling<'a> {
        later(arena, move |speller, path| match self {
            Default::Json(json) => speller.literal(path, spelling::json(json)),
            Default::Rust(function) => spelling::hook(function),
            Default::Field(source, otherwise) | Default::Setting(source, otherwise) => {
                let key = if matches!(self, Default::Field(..)) { "field" } else { "setting" };
                let otherwise = otherwise
                    .map(|json| ("otherwise", speller.literal(path, spelling::json(json))));
                spelling::table([(key, spelling::string(source))].into_iter().chain(otherwise))
            }
        })
    }

    pub(super) fn fits(&self, field: &Attribute, blocks: &Blocks) -> Result<(), Misfit> {
        fit::input(field)?;
        match self {
            Default::Json(json)
            | Default::Field(_, Some(json))
            | Default::Setting(_, Some(json)) => {
                fit::literal(&Value::from_literal_json(json).unwrap_or_default(), field, blocks)
            }
            Default::Rust(_) | Default::Field(_, None) | Default::Setting(_, None) => Ok(()),
        }
    }
}

fn apply<'a>(checker: &mut Checker<'_, 'a>, site: &Site<'_, 'a>, row: &mut Row<'a>) {
    let upstream = site.field.facts.default.as_deref().map(Default::Json);
    let by_schema =
        upstream.map(|default| (default, Stated::by_schema(default.spelling(checker.arena))));
    let probed = probed_default(checker, site);
    let pick = |meaning: &Meaning<'a>| {
        if let Meaning::Default(default) = meaning { Some(*default) } else { None }
    };
    let written = site.strongest(checker, pick);
    if let Some(name) = autoname::rule_on(site, &checker.folder.blocks) {
        // A generated name takes the place of a wider default. Any other default would silently do
        // nothing.
        if let Some((default, ..)) = written.filter(|(default, ..)| default.rank >= name.rank) {
            let message = format!(
                "`{}` gets a generated name, so this default is never used",
                site.field.name
            );
            let error = Diagnostic::error(Code::DeadRule, message).at(&default.path.span);
            let help = "remove one of the two, or switch a wider `autoname` off with `false`";
            checker.sink.push_once(error.also(&name.path.span, "the `autoname`").help(help));
        }
        return;
    }
    let written = written.and_then(|(rule, default, fact)| {
        Some((rule, with_source(checker, site, rule, default)?, fact))
    });
    if let Some(((rule, Default::Json(own), _), (Default::Json(seen), _))) =
        written.as_ref().zip(probed.as_ref())
        && own != seen
    {
        site.contradicts(checker, &rule.path.span, "plans another default");
    }
    let last_resort = probed.as_ref().and_then(|(default, _)| {
        if let Default::Json(json) = *default { Some(json) } else { None }
    });
    let mut lower = probed.into_iter().chain(by_schema);
    let of_lower = || lower.next().map(|(default, stated)| (default, Fact::new(LITERAL, stated)));
    let Some((default, fact)) = written.map(|(_, default, fact)| (default, fact)).or_else(of_lower)
    else {
        return;
    };
    let fact = fact.over(lower.map(|(_, stated)| stated));
    row.field = match default {
        Default::Json(json) => row.field.default(json),
        Default::Rust(function) => {
            row.field.default_by(DefaultValue::Rust(Hook::unlinked(function)))
        }
        Default::Field(source, otherwise) => {
            // A copy of a secret is one, also when the two have since come apart.
            let mut on_the_way = outwards(source)
                .filter_map(|path| checker.folder.blocks.field_at(site.subject.root(), path));
            let field = if on_the_way.any(|field| field.facts.sensitive) {
                row.field.sensitive()
            } else {
                row.field
            };
            field.default_by(DefaultValue::Field(source, otherwise.or(last_resort)))
        }
        Default::Setting(name, otherwise) => {
            row.field.default_by(DefaultValue::Setting(name, otherwise.or(last_resort)))
        }
    };
    if site.field.facts.constant && Some(default) == upstream {
        row.field = row.field.constant();
    }
    row.make_optional();
    row.facts.push(fact);
}

fn probed_default<'a>(
    checker: &mut Checker<'_, 'a>,
    site: &Site<'_, 'a>,
) -> Option<(Default<'a>, Stated<'a>)> {
    let finding = site.probed?;
    // As an overlay's would be spelled, so that equal defaults are equal texts.
    let value =
        Value::from_literal_json(&finding.facts.default.as_ref()?.to_string()).unwrap_or_default();
    let default = Default::Json(checker.text(&value.to_json()));
    if default.fits(site.field, &checker.folder.blocks).is_err() {
        checker.sink.push_once(probed::misfit(&finding.span()));
        return None;
    }
    Some((default, finding.stated(default.spelling(checker.arena))))
}

/// The default, with the field that it reads spelled as tables do. `None` if this resource has no
/// such field.
fn with_source<'a>(
    checker: &mut Checker<'_, 'a>,
    site: &Site<'_, 'a>,
    rule: &FieldRule<'a>,
    default: Default<'a>,
) -> Option<Default<'a>> {
    let Default::Field(source, otherwise) = default else { return Some(default) };
    // Coverage tells paths apart by their places, and the rule's own has that of its key.
    let span =
        Span::new(&rule.path.span.source, rule.path.span.range.start..rule.path.span.range.start);
    let path = Located { value: PathGlob::parse(source).ok()?, span };
    let fits = |found: &Found<'_>| {
        fit::compared(found.field)?;
        let source = &found.field.shape;
        let own = &site.field.shape;
        let is_alike = source == own
            || *own == Shape::Any
            || (source, own) == (&Shape::Integer, &Shape::Number);
        if is_alike { Ok(()) } else { Err(fit::misfit(format!("`{}` is {own}", site.field.name))) }
    };
    let found =
        checker.coverage.find(&checker.folder.blocks, &path, site.lookup(rule), checker.sink, fits);
    Some(Default::Field(checker.text(&found.first()?.path), otherwise))
}

fn refuse_circles<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    resource: &mut ResolvedResource<'a>,
) {
    for rule in subject.sections.iter().flat_map(|section| &section.written.fields.rules) {
        let Meaning::Default(Default::Field(start, _)) = rule.meaning else { continue };
        let mut passed = vec![start];
        while let Some(DefaultValue::Field(next, _)) =
            resource.table.field(passed[passed.len() - 1]).and_then(Field::default_value)
        {
            if passed.contains(&next) {
                let message = format!("the defaults go in a circle, from `{next}` back to itself");
                checker
                    .sink
                    .push_once(Diagnostic::error(Code::InvalidValue, message).at(&rule.path.span));
                break;
            }
            passed.push(next);
        }
    }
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
