//! `examples`: a state and inputs, and what the rules must make of them.

mod values;

use std::collections::BTreeMap;

use schema_runtime::{Action, Code as RuntimeCode, Example};

use super::{Outcome, Rule, Section, Subject, Vocabulary};
use crate::check::Checker;
use crate::diagnostic::{Code, Diagnostic, Help};
use crate::resolved::ResolvedExample;
use crate::source::Span;
use crate::syntax::node::Node;
use crate::syntax::reader::{Reader, Tables};
use crate::syntax::tokens::Names;

pub(super) const RULE: Rule = Rule {
    keys: || vec![KEY],
    names: |_| Names::Untranslatable,
    vocabulary,
    read,
    resolve,
    compare: |_| Vec::new(),
};
const KEY: &str = "examples";
const KEYS: &[&str] = &[
    "about",
    "action",
    "changes",
    "error",
    "ignored",
    "inputs",
    "name_matches",
    "renamed",
    "schema_version",
    "state",
    "state_type",
    "upgraded",
];

pub(super) type WrittenExamples<'a> = Vec<ResolvedExample<'a>>;

fn vocabulary() -> Vec<Vocabulary> {
    vec![
        Vocabulary::Keys("example", KEYS.to_vec()),
        Vocabulary::Words(
            "example/properties/action",
            Action::ALL.iter().map(|action| action.as_str()).collect(),
        ),
        Vocabulary::Words(
            "example/properties/error",
            error_codes().map(|code| code.as_str()).collect(),
        ),
    ]
}

fn read<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>, section: &mut Section<'a>) {
    let name = &section.heading.name;
    let examples = reader.each(node, KEY, |reader, item| {
        if !name.is_exact() {
            return Err(item.invalid(format!(
                "an example is of one resource, and `{}` has a wildcard",
                name.as_str()
            )));
        }
        if item.only(KEYS, reader.sink) { read_example(reader, item).map(Some) } else { Ok(None) }
    });
    section.written.examples.extend(examples.into_iter().flatten());
}

fn read_example<'a>(
    reader: &mut Reader<'_, 'a>,
    node: &Node<'_>,
) -> Result<ResolvedExample<'a>, Diagnostic> {
    let (mut example, error) = match (node.get("action"), node.get("error")) {
        (Some(word), None) => {
            let actions: Vec<_> = Action::ALL.iter().map(|each| (each.as_str(), *each)).collect();
            (Example::action(word.word("action", &actions)?), None)
        }
        (None, Some(word)) => {
            let codes: Vec<_> = error_codes().map(|each| (each.as_str(), *each)).collect();
            let code = word.word("error", &codes)?;
            (Example::error(code), Some(code))
        }
        _ => return Err(node.invalid("an example takes either `action` or `error`")),
    };
    if node.get("state").or(node.get("inputs")).is_none() {
        return Err(node.invalid("an example needs `state`, `inputs` or both"));
    }
    let about = reader.optional(node, "about", |reader, node| reader.text(node));
    let [state, inputs, upgraded] = ["state", "inputs", "upgraded"].map(|key| {
        reader.optional(node, key, |reader, node| node.entries().and_then(|_| reader.json(node)))
    });
    example = state.map_or(example, |json| example.state(json));
    example = inputs.map_or(example, |json| example.inputs(json));
    example = upgraded.map_or(example, |json| example.upgraded(json));
    if let Some(version) = reader.optional(node, "schema_version", |_, node| node.count(u32::MAX)) {
        example = example.schema_version(version.into());
    }
    if reader.optional(node, "renamed", |_, node| node.flag()) == Some(true) {
        example = example.renamed();
    }
    let state_type = reader.optional(node, "state_type", |reader, node| reader.text(node));
    example = state_type.map_or(example, |name| example.state_type(name));
    example = reader
        .optional(node, "changes", Reader::texts)
        .map_or(example, |paths| example.changes(paths));
    example = reader
        .optional(node, "ignored", Reader::texts)
        .map_or(example, |paths| example.ignored(paths));
    let mut patterns = Vec::new();
    for (path, pattern) in
        reader.by_path(node, "name_matches", Tables::None, |reader, node| reader.regex(node))
    {
        patterns.push((&*reader.arena.alloc_str(path.value.as_str()), pattern));
    }
    example = example.name_matches(reader.arena.alloc_slice_copy(&patterns));
    if let Some(of_step) = ["changes", "ignored", "name_matches"]
        .iter()
        .find_map(|key| node.get(key))
        .filter(|_| error.is_some())
    {
        return Err(of_step.invalid(format!(
            "a plan that fails has no step, so `{}` would check nothing",
            of_step.name
        )));
    }
    let mut places = BTreeMap::new();
    note_places(node, &[], &mut places);
    Ok(ResolvedExample {
        span: node.span(),
        about,
        example,
        error,
        state_type,
        state,
        inputs,
        places,
    })
}

fn note_places(node: &Node<'_>, place: &[String], places: &mut BTreeMap<Vec<String>, Span>) {
    let items = node
        .items()
        .unwrap_or_default()
        .into_iter()
        .enumerate()
        .map(|(index, item)| (index.to_string(), item));
    let entries =
        node.entries().unwrap_or_default().into_iter().map(|entry| (entry.name.to_owned(), entry));
    for (key, inner) in items.chain(entries) {
        // A secret's marker is no part of the value.
        let place: Vec<_> =
            place.iter().cloned().chain((key != "$secret").then_some(key)).collect();
        note_places(&inner, &place, places);
        places.insert(place, inner.span());
    }
}

fn resolve<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    outcome: &mut Outcome<'a>,
) {
    for example in subject.sections.iter().flat_map(|section| &section.written.examples) {
        if let Some(name) = example.state_type.filter(|name| !subject.type_names().contains(name)) {
            let message = format!(
                "`state_type` names `{name}`, which is not in the `previous_types` of `{}`",
                subject.name
            );
            let error = Diagnostic::error(Code::UNKNOWN_RESOURCE, message)
                .at(example.span_of(&["state_type".into()]));
            checker.sink.push(error.maybe_help(Help::nearest(name, subject.previous_types())));
        }
        values::check(checker, subject, example);
        outcome.resource.examples.push(example.clone());
    }
}

/// The codes that an example can expect.
fn error_codes() -> impl Iterator<Item = &'static RuntimeCode> {
    RuntimeCode::ALL.iter().filter(|code| !code.is_about_engines_plan())
}
