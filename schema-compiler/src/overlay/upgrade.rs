//! Upgrades: their guards and steps.

use schema_runtime::Value;
use schema_runtime::internal::{TemplatePart, compile_regex, parse_template};
use schema_runtime::table::{Digest, Guard};

use super::node::Node;
use super::reader::{Reader, path};
use super::{Located, Path};
use crate::diagnostic::{Diagnostic, listed};
use crate::glob::PathGlob;
use crate::source::Span;

pub(super) const KEYS: &[&str] = &["from", "steps", "when"];
/// Each guard's keys, its own first.
pub(super) const GUARDS: &[&[&str]] =
    &[&["matches", "pattern"], &["missing"], &["present"], &["schema_version_at_most"]];
/// Each step's keys, its own first.
pub(super) const STEPS: &[&[&str]] = &[
    &["convert"],
    &["drop"],
    &["empty_to_null"],
    &["fill", "value"],
    &["hashed", "digest", "trim"],
    &["map_values", "values"],
    &["recase", "like", "values"],
    &["regex_replace", "pattern", "with"],
    &["rename", "to"],
    &["rust"],
    &["template", "value"],
];
pub(super) const DIGESTS: &[(&str, Digest)] = &[("sha1", Digest::Sha1), ("sha256", Digest::Sha256)];

pub(crate) struct UpgradeRule<'a> {
    pub(crate) span: Span,
    pub(crate) from: Option<Located<&'a str>>,
    pub(crate) guard: Option<Located<Guard<'a>>>,
    pub(crate) steps: Vec<StepRule<'a>>,
}

impl UpgradeRule<'_> {
    /// The paths at which it expects old state to hold something.
    pub(crate) fn stored_paths(&self) -> impl Iterator<Item = PathGlob> {
        let mut texts = Vec::new();
        if let Some(Located { value: Guard::Present(path) | Guard::Matches(path, _), .. }) = self.guard {
            texts.push(path);
        }
        for step in &self.steps {
            match step {
                StepRule::Rust(_) | StepRule::Field { edit: Edit::Fill(_), .. } => {}
                StepRule::Field { edit: Edit::Template(template), .. } => {
                    for part in parse_template(template).unwrap_or_default() {
                        texts.extend(if let TemplatePart::Field(path) = part { Some(path) } else { None });
                    }
                }
                StepRule::Field { path, .. } => texts.push(path.value.as_str()),
            }
        }
        texts.into_iter().filter_map(|text| PathGlob::parse(text).ok())
    }
}

pub(crate) enum StepRule<'a> {
    Field { key: &'static str, path: Path, edit: Edit<'a> },
    Rust(Located<&'a str>),
}

/// What a step does to the fields at its path.
pub(crate) enum Edit<'a> {
    Rename(Path),
    Drop,
    Fill(Value),
    EmptyToNull,
    Convert,
    MapValues(&'a [(&'a str, &'a str)]),
    RecaseLike(&'a str),
    RecaseValues(&'a [&'a str]),
    RegexReplace(&'a str, &'a str),
    Template(&'a str),
    Hashed { digest: Digest, trim: bool },
}

impl<'a> Reader<'_, 'a> {
    /// `None` if a part of it is wrong, since the steps that are left would be held against the wrong types.
    pub(super) fn upgrade(&mut self, node: &Node<'_>) -> Result<Option<UpgradeRule<'a>>, Diagnostic> {
        node.entries()?;
        let errors = self.sink.error_count();
        if node.only(KEYS, self.sink) && node.require("steps")?.items()?.is_empty() {
            return Err(node.require("steps")?.invalid("an upgrade needs a step"));
        }
        let from = self.optional(node, "from", |this, node| Ok(node.locate(this.text(node)?)));
        let guard = self.optional(node, "when", Self::guard).flatten();
        let is_sound = self.sink.error_count() == errors;
        let steps = self.each(node, "steps", Self::step).into_iter().flatten().collect();
        Ok(is_sound.then(|| UpgradeRule { span: node.span(), from, guard, steps }))
    }

    /// The one key of `node` that names a guard or step.
    fn variant<'t>(
        &mut self,
        node: &Node<'t>,
        what: &str,
        variants: &[&'static [&'static str]],
    ) -> Result<Option<(&'static str, Node<'t>)>, Diagnostic> {
        node.entries()?;
        let given: Vec<_> = variants.iter().filter_map(|keys| Some((*keys, node.get(keys[0])?))).collect();
        match given.as_slice() {
            [(keys, own)] => Ok(node.only(keys, self.sink).then(|| (keys[0], own.clone()))),
            [] if !node.only(&variants.concat(), self.sink) => Ok(None),
            _ => Err(node.invalid(format!(
                "a {what} has exactly one of the keys {}",
                listed(variants.iter().map(|keys| keys[0]))
            ))),
        }
    }

    fn guard(&mut self, node: &Node<'_>) -> Result<Option<Located<Guard<'a>>>, Diagnostic> {
        let Some((key, own)) = self.variant(node, "guard", GUARDS)? else { return Ok(None) };
        let field = || exact(&own).and_then(|_| self.text(&own));
        Ok(Some(own.locate(match key {
            "matches" => Guard::Matches(field()?, self.regex(&node.require("pattern")?)?),
            "missing" => Guard::Missing(field()?),
            "present" => Guard::Present(field()?),
            _ => Guard::SchemaVersionAtMost(own.count(u32::MAX)?.into()),
        })))
    }

    fn step(&mut self, node: &Node<'_>) -> Result<Option<StepRule<'a>>, Diagnostic> {
        let Some((key, own)) = self.variant(node, "step", STEPS)? else { return Ok(None) };
        let edit = match key {
            "rust" => return Ok(Some(StepRule::Rust(own.locate(self.hook(&own)?)))),
            "convert" => Edit::Convert,
            "drop" => Edit::Drop,
            "empty_to_null" => Edit::EmptyToNull,
            "fill" => Edit::Fill(node.require("value")?.literal()?),
            "hashed" => Edit::Hashed {
                digest: node.require("digest")?.word("digest", DIGESTS)?,
                trim: node.get("trim").map_or(Ok(false), |trim| trim.flag())?,
            },
            "map_values" => Edit::MapValues(self.json_by_key(&node.require("values")?)?),
            "recase" => match (node.get("like"), node.get("values")) {
                (Some(like), None) => Edit::RecaseLike(self.text(&like)?),
                (None, Some(values)) => Edit::RecaseValues(self.texts(&values)?),
                _ => return Err(node.invalid("`recase` takes either `like` or `values`")),
            },
            "regex_replace" => {
                let (pattern, with) = (self.regex(&node.require("pattern")?)?, node.require("with")?);
                check_groups(pattern, &with)?;
                Edit::RegexReplace(pattern, self.text(&with)?)
            }
            "rename" => Edit::Rename(exact(&own).and_then(|_| exact(&node.require("to")?))?),
            _ => {
                let value = exact(&own).and_then(|_| node.require("value"))?;
                parse_template(value.text()?).map_err(|cause| value.invalid(cause))?;
                Edit::Template(self.text(&value)?)
            }
        };
        Ok(Some(StepRule::Field { key, path: path(&own)?, edit }))
    }
}

fn exact(node: &Node<'_>) -> Result<Path, Diagnostic> {
    Some(path(node)?)
        .filter(|path| path.value.is_exact())
        .ok_or_else(|| node.invalid(format!("`{}` takes a path with no wildcard", node.name)))
}

/// A reference to a group that the pattern lacks would silently erase the match.
fn check_groups(pattern: &str, with: &Node<'_>) -> Result<(), Diagnostic> {
    let Ok(regex) = compile_regex(pattern) else { return Ok(()) };
    let mut unknown = None;
    let by_number = std::cell::Cell::new(None);
    regex_automata::util::interpolate::string(
        with.text()?,
        |number, _| by_number.set(by_number.take().or((number >= regex.captures_len()).then(|| number.to_string()))),
        |name| {
            if !regex.capture_names().any(|group| group == Some(name)) {
                unknown = Some(name.to_owned());
            }
            None
        },
        &mut String::new(),
    );
    match unknown.or(by_number.take()) {
        Some(group) => Err(with
            .invalid(format!("the pattern has no group `{group}`"))
            .help("write `${1}` before a letter or digit, and `$$` for a dollar sign")),
        None => Ok(()),
    }
}
