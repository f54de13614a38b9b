//! Holds an example's values against the schema. State carries unknown fields through and an unset
//! field may not differ, so an example with a typo could pass and prove nothing.

use schema_runtime::{Code as RuntimeCode, Map, Value};

use crate::check::{Checker, fit};
use crate::diagnostic::{Code, Diagnostic, Help};
use crate::model::{Attribute, BlockId, Blocks, Shape};
use crate::resolved::ResolvedExample;
use crate::rules::Subject;

/// Pulumi's own members of state, such as `__defaults`, start so.
const ENGINE_PREFIX: &str = "__";

struct Walk<'w> {
    blocks: &'w Blocks,
    example: &'w ResolvedExample<'w>,
    resource: &'w str,
    is_state: bool,
    /// Upgrades repair state that may be older than any release under `upstream/`.
    may_be_older: bool,
    /// The keys and positions that lead from the example to the value at hand.
    place: Vec<String>,
    found: Vec<Diagnostic>,
}

pub(super) fn check(
    checker: &mut Checker<'_, '_>,
    subject: &Subject<'_, '_>,
    example: &ResolvedExample<'_>,
) {
    let folder = checker.folder;
    let has_upgrades = subject.sections.iter().any(|section| !section.written.upgrades.is_empty());
    let mut stored_roots = Vec::new();
    for release in folder.releases.values() {
        stored_roots.extend(
            subject
                .type_names()
                .iter()
                .filter_map(|name| Some(release.resources.get(*name)?.block)),
        );
    }
    for (side, json, roots) in
        [("state", example.state, stored_roots), ("inputs", example.inputs, vec![subject.root()])]
    {
        let Some(Ok(Value::Map(members))) = json.map(Value::from_json) else { continue };
        let is_state = side == "state";
        // It may be state of a release that cannot be read.
        if is_state && !folder.unreadable.is_empty() {
            continue;
        }
        let mut walk = Walk {
            blocks: &folder.blocks,
            example,
            resource: subject.name,
            is_state,
            may_be_older: has_upgrades && is_state,
            place: vec![side.into()],
            found: Vec::new(),
        };
        walk.block(&roots, &members, "");
        for diagnostic in walk.found {
            let is_meant = !is_state && example.error.map(Code::Runtime) == Some(diagnostic.code);
            if !subject.allows(diagnostic.code) && !is_meant {
                checker.sink.push(diagnostic);
            }
        }
    }
}

fn alternatives(shape: &Shape) -> Vec<&Shape> {
    if let Shape::OneOf(parts) = shape {
        parts.iter().flat_map(alternatives).collect()
    } else {
        vec![shape]
    }
}

impl Walk<'_> {
    /// Checks `members` against the `roots` that they may be, in any release or alternative.
    fn block(&mut self, roots: &[BlockId], members: &Map, prefix: &str) {
        let blocks = self.blocks;
        let is_state = self.is_state;
        let is_usable = |field: &&Attribute| is_state || field.is_input();
        for (name, value) in
            members.iter().filter(|(name, _)| !(is_state && name.starts_with(ENGINE_PREFIX)))
        {
            let path = format!("{prefix}{name}");
            let fields: Vec<_> =
                roots.iter().filter_map(|root| blocks.field(*root, name)).collect();
            let shapes: Vec<_> =
                fields.iter().copied().filter(is_usable).map(|field| &field.shape).collect();
            self.place.push(name.clone());
            if !shapes.is_empty() {
                self.value(&shapes, value, &path);
            } else if fields.is_empty() {
                let known = roots.iter().flat_map(|root| blocks.fields(*root)).filter(is_usable);
                let nearest = Help::nearest(name, known.map(|field| field.name.as_str()));
                self.report(self.unknown(&path).maybe_help(nearest));
            } else {
                let message = format!("`inputs` sets `{path}`, which is an output");
                self.report(Diagnostic::error(Code::UNKNOWN_FIELD, message));
            }
            self.place.pop();
        }
    }

    fn value(&mut self, shapes: &[&Shape], value: &Value, path: &str) {
        let declared = shapes[shapes.len() - 1];
        let value = value.reveal();
        let shapes: Vec<_> = shapes.iter().flat_map(|shape| alternatives(shape)).collect();
        let is_map = |shape: &&Shape| matches!(shape, Shape::Map(_));
        let blocks: Vec<_> = shapes
            .iter()
            .filter_map(|shape| if let Shape::Block(block) = shape { Some(*block) } else { None })
            .collect();
        match value {
            _ if shapes.contains(&&Shape::Any) => {}
            Value::Null | Value::Unknown | Value::Encrypted(_) => {}
            // Nothing says which of the two it is.
            Value::Map(_) if shapes.iter().any(is_map) && !blocks.is_empty() => {}
            Value::Map(members) if !blocks.is_empty() => {
                self.block(&blocks, members, &format!("{path}."))
            }
            Value::Map(entries) if shapes.iter().any(is_map) => {
                let inner: Vec<_> =
                    shapes.iter().copied().filter(is_map).flat_map(Shape::parts).collect();
                entries
                    .iter()
                    .for_each(|(key, entry)| self.element(key.clone(), &inner, entry, path));
            }
            Value::List(items) if shapes.iter().any(|shape| holds(shape, items)) => {
                for (index, item) in items.iter().enumerate() {
                    let lists = shapes.iter().filter(|shape| holds(shape, items));
                    let inner: Vec<_> = lists
                        .map(|shape| &shape.parts()[if shape.is_sequence() { 0 } else { index }])
                        .collect();
                    self.element(index.to_string(), &inner, item, path);
                }
            }
            _ if self.may_be_older
                || shapes.iter().any(|shape| fit::typed(value, shape, self.blocks).is_ok()) => {}
            _ => {
                let side = &self.place[0];
                let sort = fit::sort(value);
                let message =
                    format!("`{side}` has {sort} in `{path}`, where the schema has {declared}");
                self.report(Diagnostic::error(Code::Runtime(RuntimeCode::WrongType), message));
            }
        }
    }

    fn element(&mut self, key: String, shapes: &[&Shape], value: &Value, path: &str) {
        self.place.push(key);
        self.value(shapes, value, path);
        self.place.pop();
    }

    fn unknown(&self, path: &str) -> Diagnostic {
        let side = &self.place[0];
        let resource = self.resource;
        if self.may_be_older {
            let message = format!(
                "no release under `upstream/` gives `{resource}` the field `{path}` of this `state`"
            );
            return Diagnostic::warning(Code::UncheckedName, message);
        }
        Diagnostic::error(
            Code::UNKNOWN_FIELD,
            format!("`{side}` sets `{path}`, but `{resource}` has no such field"),
        )
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.found.push(diagnostic.at(self.example.span_of(&self.place)));
    }
}

fn holds(shape: &Shape, items: &[Value]) -> bool {
    shape.is_sequence() || matches!(shape, Shape::Tuple(parts) if parts.len() == items.len())
}
