//! Tests and conditions, which several keys take. What a table or an array means depends on the
//! field.

use bumpalo::Bump;
use schema_runtime::pattern::compile_regex;
use schema_runtime::table::{Test, Tests};
use schema_runtime::{Map, Value};

use crate::check::Checker;
use crate::check::coverage::Lookup;
use crate::check::fit::{self, Misfit, misfit, require};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Help};
use crate::glob::PathGlob;
use crate::model::{Attribute, BlockId, Blocks, Found, Shape};
use crate::source::{Located, Span};
use crate::spelling::{Spelling, later};
use crate::syntax::node::Node;
use crate::syntax::reader::Path;

pub(super) const TEST_KEYS: &[&str] = &["matches", "not", "set"];

/// A condition, or a part of one, as it is written.
#[derive(Clone)]
pub(super) struct WrittenCondition {
    name: String,
    pub(super) span: Span,
    pub(super) value: Value,
    entries: Vec<WrittenCondition>,
}

/// A path and its test.
pub(super) type Clause<'w> = (Path, &'w Value);

impl WrittenCondition {
    /// A condition: a table of paths and tests.
    pub(super) fn condition(node: &Node<'_>) -> Result<WrittenCondition, Diagnostic> {
        if node.entries().map_err(|_| node.expected("a table of paths and tests"))?.is_empty() {
            return Err(node.invalid("a condition needs a field"));
        }
        WrittenCondition::any(node)
    }

    /// As [`WrittenCondition::condition`], with no wildcard.
    pub(super) fn exact(node: &Node<'_>) -> Result<WrittenCondition, Diagnostic> {
        let written = WrittenCondition::condition(node)?;
        match written.find_wildcard() {
            Some(span) => Err(Diagnostic::error(
                Code::InvalidValue,
                format!("`{}` takes paths with no wildcard", node.name),
            )
            .at(span)),
            None => Ok(written),
        }
    }

    /// A test or a condition.
    pub(super) fn any(node: &Node<'_>) -> Result<WrittenCondition, Diagnostic> {
        let entries = node
            .entries()
            .unwrap_or_default()
            .iter()
            .map(WrittenCondition::any)
            .collect::<Result<_, _>>()?;
        Ok(WrittenCondition {
            name: node.name.to_owned(),
            span: node.value_span(),
            value: node.literal()?,
            entries,
        })
    }

    fn find_wildcard(&self) -> Option<&Span> {
        self.entries.iter().find_map(|entry| {
            if entry.name.contains('*') { Some(&entry.span) } else { entry.find_wildcard() }
        })
    }

    /// The paths from `root`, each with its test. One that is no path is reported.
    pub(super) fn clauses(
        &self,
        root: BlockId,
        blocks: &Blocks,
        sink: &mut Diagnostics,
    ) -> Vec<Clause<'_>> {
        let exists = |path: &str, test: fn(&Attribute) -> bool| {
            PathGlob::parse(path).is_ok_and(|glob| blocks.has_match(&[root], &glob, test))
        };
        // A key that names a field is more path, so that quoted and unquoted dotted keys mean the
        // same.
        let is_more_path = |path: &str, table: &WrittenCondition| {
            let names_a_field = table
                .entries
                .iter()
                .any(|entry| exists(&format!("{path}.{}", entry.name), |_| true));
            names_a_field
                || !table.looks_like_a_test()
                    && !exists(path, |field| field.shape.blocks().is_empty())
        };
        let mut clauses = Vec::new();
        for (path, written) in self.flattened(&is_more_path) {
            let glob = PathGlob::parse(&path).map_err(|cause| {
                Diagnostic::error(Code::InvalidValue, cause.to_string()).at(&written.span)
            });
            clauses.extend(
                sink.keep(glob)
                    .map(|value| (Located { value, span: written.span.clone() }, &written.value)),
            );
        }
        clauses
    }

    fn looks_like_a_test(&self) -> bool {
        self.entries.iter().any(|entry| TEST_KEYS.contains(&entry.name.as_str()))
    }

    /// Sorted by path.
    fn flattened(
        &self,
        is_more_path: &dyn Fn(&str, &WrittenCondition) -> bool,
    ) -> Vec<(String, &WrittenCondition)> {
        let mut pending: Vec<_> =
            self.entries.iter().map(|entry| (entry.name.clone(), entry)).collect();
        let mut found = Vec::new();
        while let Some((path, written)) = pending.pop() {
            if written.entries.is_empty() || !is_more_path(&path, written) {
                found.push((path, written));
            } else {
                pending.extend(
                    written.entries.iter().map(|entry| (format!("{path}.{}", entry.name), entry)),
                );
            }
        }
        found.sort_by(|a, b| a.0.cmp(&b.0));
        found
    }

    /// Each path of a condition, with the JSON of its test.
    pub(super) fn pairs<'a>(&self, arena: &'a Bump) -> &'a [(&'a str, &'a str)] {
        let flat = self.flattened(&|_, table| !table.looks_like_a_test());
        arena.alloc_slice_fill_iter(flat.iter().map(|(path, test)| {
            (&*arena.alloc_str(path), &*arena.alloc_str(&test.value.to_json()))
        }))
    }

    pub(super) fn spelling<'a>(&self, arena: &'a Bump) -> Spelling<'a> {
        let pairs = self.pairs(arena);
        later(arena, move |speller, _| speller.values_by_path(pairs))
    }

    /// The condition in a table. `None` unless the block that `lookup` starts from has all its
    /// fields.
    pub(super) fn resolve<'a>(
        &self,
        checker: &mut Checker<'_, 'a>,
        lookup: Lookup<'_>,
        fits: fn(&Attribute) -> Result<(), Misfit>,
    ) -> Option<Tests<'a>> {
        let blocks = &checker.folder.blocks;
        let clauses = self.clauses(lookup.root, blocks, checker.sink);
        let mut tests = Vec::new();
        let mut applies = !clauses.is_empty();
        for (path, test) in &clauses {
            let fits = |found: &Found<'_>| {
                fits(found.field).and_then(|()| check_test(test, found.field, blocks))
            };
            let found = checker.coverage.find(blocks, path, lookup, checker.sink, fits);
            applies &= !found.is_empty();
            tests.extend(found.iter().map(|found| {
                (checker.text(&found.path), lower_test(checker.arena, test, &found.field.shape))
            }));
        }
        let paths: Vec<_> = clauses.into_iter().map(|(path, _)| path).collect();
        // The rule around it may be a whole too, at the same key.
        let first = paths.first().map_or(&self.span, |path| &path.span);
        checker.coverage.whole(first, &paths, applies, || {
            "no one resource has all the fields of this condition".into()
        });
        applies.then(|| checker.set(tests))
    }
}

/// What a written test is, for a field of this shape.
enum Form<'v> {
    Literal,
    AnyOf(&'v [Value]),
    Table(&'v Map),
}

fn form<'v>(test: &'v Value, shape: &Shape) -> Form<'v> {
    let holds_members = shape.can_be(&|shape| matches!(shape, Shape::Map(_) | Shape::Block(_)));
    match test {
        Value::List(_)
            if shape.can_be(&|shape| shape.is_sequence() || matches!(shape, Shape::Tuple(_))) =>
        {
            Form::Literal
        }
        Value::List(tests) => Form::AnyOf(tests),
        Value::Map(keys)
            if !holds_members || keys.keys().any(|key| TEST_KEYS.contains(&key.as_str())) =>
        {
            Form::Table(keys)
        }
        _ => Form::Literal,
    }
}

/// The cause never quotes a value.
pub(super) fn check_test(test: &Value, field: &Attribute, blocks: &Blocks) -> Result<(), Misfit> {
    let keys = match form(test, &field.shape) {
        Form::Literal => return fit::literal(test, field, blocks),
        Form::AnyOf(tests) => {
            require(!tests.is_empty(), "an array of tests cannot be empty")?;
            return tests.iter().try_for_each(|test| check_test(test, field, blocks));
        }
        Form::Table(keys) => keys,
    };
    require(!keys.is_empty(), "a test in braces needs `set`, `matches` or `not`")?;
    for (key, value) in keys {
        match key.as_str() {
            "not" => check_test(value, field, blocks)?,
            "set" => require(matches!(value, Value::Bool(_)), "`set` takes `true` or `false`")?,
            "matches" => {
                require(
                    field.shape.can_be(&|shape| *shape == Shape::String),
                    "`matches` needs a string",
                )?;
                let is_usable =
                    value.as_str().is_some_and(|pattern| compile_regex(pattern).is_ok());
                require(is_usable, "`matches` takes a usable regular expression")?;
            }
            other => {
                let help = Help::nearest(other, TEST_KEYS.iter().copied());
                return Err(Misfit { help, ..misfit(format!("`{other}` is no key of a test")) });
            }
        }
    }
    Ok(())
}

/// For a test that [`check_test`] has passed.
pub(super) fn lower_test<'a>(arena: &'a Bump, test: &Value, shape: &Shape) -> Test<'a> {
    let (mut parts, combine): (Vec<_>, fn(_) -> _) = match form(test, shape) {
        Form::Literal => return Test::Equals(arena.alloc_str(&test.to_json())),
        Form::AnyOf(tests) => {
            (tests.iter().map(|test| lower_test(arena, test, shape)).collect(), Test::AnyOf)
        }
        Form::Table(keys) => {
            let matches = keys
                .get("matches")
                .and_then(Value::as_str)
                .map(|text| Test::Matches(arena.alloc_str(text)));
            let not =
                keys.get("not").map(|test| Test::Not(arena.alloc(lower_test(arena, test, shape))));
            let set = keys.get("set").map(|is_set| {
                if *is_set == Value::Bool(true) { Test::Set } else { Test::Not(&Test::Set) }
            });
            ([set, matches, not].into_iter().flatten().collect(), Test::AllOf)
        }
    };
    // The order in the overlay leaves no trace.
    parts.sort();
    parts.dedup();
    if let [only] = parts[..] { only } else { combine(&*arena.alloc_slice_copy(&parts)) }
}
