//! Reads the values that several rules share.

use bumpalo::Bump;
use schema_runtime::pattern::compile_regex;

use super::node::Node;
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Help};
use crate::glob::PathGlob;
use crate::model::{BlockId, Blocks, Release};
use crate::source::Located;

pub(crate) type Path = Located<PathGlob>;

/// No function is called so, unless its name starts with `r#`.
const KEYWORDS: &str = "_ abstract as async await become box break const continue do dyn else enum extern false final \
    fn for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try \
    type typeof unsafe unsized use virtual where while yield";

/// Options that overlays older than them may have as the end of a path, even behind a wildcard.
const FIELDS_FIRST: &[&str] = &["case_in", "field", "json", "otherwise", "setting", "short_for"];

/// Which tables under a rule's key are values.
#[derive(Clone, Copy)]
pub(crate) enum Tables {
    WithKeys(&'static [&'static str]),
    Any,
    None,
}

pub(crate) struct Reader<'r, 'a> {
    /// Those that the section being read has named so far.
    pub(crate) hooks: Vec<Located<String>>,
    pub(crate) arena: &'a Bump,
    /// The current release, unless it cannot be read, so that no name can be judged.
    pub(crate) release: Option<&'a Release>,
    /// The schema tells where a table is more path, and where it is a rule's value.
    pub(crate) blocks: &'r Blocks,
    pub(crate) sink: &'r mut Diagnostics,
    /// The resources of the section being read.
    pub(crate) roots: Vec<BlockId>,
}

impl<'a> Reader<'_, 'a> {
    /// The value at `key`, if it is there and sound.
    pub(crate) fn optional<'t, T>(
        &mut self,
        table: &Node<'t>,
        key: &str,
        read: impl FnOnce(&mut Self, &Node<'t>) -> Result<T, Diagnostic>,
    ) -> Option<T> {
        let outcome = read(self, &table.get(key)?);
        self.sink.keep(outcome)
    }

    /// The sound items of the array at `key`.
    pub(crate) fn each<'t, T>(
        &mut self,
        table: &Node<'t>,
        key: &str,
        read: impl FnMut(&mut Self, &Node<'t>) -> Result<T, Diagnostic>,
    ) -> Vec<T> {
        self.optional(table, key, |this, node| this.items(node, read)).unwrap_or_default()
    }

    pub(crate) fn items<'t, T>(
        &mut self,
        array: &Node<'t>,
        mut read: impl FnMut(&mut Self, &Node<'t>) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        let outcomes: Vec<_> = array.items()?.iter().map(|item| read(self, item)).collect();
        Ok(outcomes.into_iter().filter_map(|outcome| self.sink.keep(outcome)).collect())
    }

    pub(crate) fn text(&self, node: &Node<'_>) -> Result<&'a str, Diagnostic> {
        Ok(self.arena.alloc_str(node.text()?))
    }

    pub(crate) fn json(&self, node: &Node<'_>) -> Result<&'a str, Diagnostic> {
        Ok(self.arena.alloc_str(&node.literal()?.to_json()))
    }

    /// Sorted, so that their order in the overlay leaves no trace in the tables.
    pub(crate) fn texts(&mut self, node: &Node<'_>) -> Result<&'a [&'a str], Diagnostic> {
        let mut texts = self.items(node, |this, item| this.text(item))?;
        texts.sort_unstable();
        texts.dedup();
        Ok(self.arena.alloc_slice_copy(&texts))
    }

    /// A table of literals, as keys and JSON.
    pub(crate) fn json_by_key(
        &self,
        node: &Node<'_>,
    ) -> Result<&'a [(&'a str, &'a str)], Diagnostic> {
        let pairs = node
            .entries()?
            .into_iter()
            .map(|entry| Ok((&*self.arena.alloc_str(entry.name), self.json(&entry)?)));
        Ok(self.arena.alloc_slice_copy(&pairs.collect::<Result<Vec<_>, Diagnostic>>()?))
    }

    /// Reports a setting that the provider lacks. A snapshot has only their names, so a path into
    /// one is not checked further.
    pub(crate) fn check_setting(&mut self, key: &str, name: &Located<&str>) {
        let Some(settings) = self.release.map(|release| &release.settings) else { return };
        let outer = name.value.split('.').next().unwrap_or_default();
        if !settings.iter().any(|known| known == name.value || known == outer) {
            let message =
                format!("`{key}` names `{}`, but the provider has no such setting", name.value);
            let nearest = Help::nearest(outer, settings.iter().map(String::as_str));
            self.sink.push(
                Diagnostic::error(Code::UNKNOWN_FIELD, message).at(&name.span).maybe_help(nearest),
            );
        }
    }

    pub(crate) fn paths(&mut self, node: &Node<'_>) -> Result<Vec<Path>, Diagnostic> {
        self.items(node, |_, item| path(item))
    }

    pub(crate) fn regex(&self, node: &Node<'_>) -> Result<&'a str, Diagnostic> {
        self.check_regex(node, node.text()?)?;
        self.text(node)
    }

    /// Checks `pattern`, which is what the text of `node` stands for.
    pub(crate) fn check_regex(&self, node: &Node<'_>, pattern: &str) -> Result<(), Diagnostic> {
        let Err(cause) = compile_regex(pattern).map_err(|error| error.to_string()) else {
            return Ok(());
        };
        let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Err(node.invalid(format!("`{}` is no usable regular expression: {cause}", node.name)))
    }

    /// The path of a Rust function. It becomes code, so it may be nothing more.
    pub(crate) fn hook(&mut self, node: &Node<'_>) -> Result<&'a str, Diagnostic> {
        let text = node.text()?;
        let segments: Vec<_> = text.strip_prefix("::").unwrap_or(text).split("::").collect();
        if text.len() <= 512 && segments.len() > 1 && segments.into_iter().all(is_path_segment) {
            self.hooks.push(node.locate(text.to_owned()));
            return self.text(node);
        }
        Err(node
            .invalid(format!("`{text}` is no full path of a function"))
            .help("write one such as `crate::hooks::f`"))
    }

    /// The values in the table at `key`, each under its whole path.
    pub(crate) fn by_path<T>(
        &mut self,
        section: &Node<'_>,
        key: &str,
        tables: Tables,
        read: impl Fn(&mut Self, &Node<'_>) -> Result<T, Diagnostic>,
    ) -> Vec<(Path, T)> {
        let entries = self.optional(section, key, |_, node| node.entries()).unwrap_or_default();
        let mut pending: Vec<_> =
            entries.into_iter().rev().map(|node| (node.name.to_owned(), node)).collect();
        let mut found = Vec::new();
        while let Some((text, node)) = pending.pop() {
            let Some(Located { value: glob, .. }) = self.sink.keep(path_at(&text, &node)) else {
                continue;
            };
            let inner =
                if node.is_table() { node.entries().unwrap_or_default() } else { Vec::new() };
            if !inner.is_empty() && self.is_more_path(&glob, &inner, tables) {
                pending.extend(
                    inner.into_iter().rev().map(|entry| (format!("{text}.{}", entry.name), entry)),
                );
                continue;
            }
            let outcome = read(self, &node);
            found.extend(
                self.sink
                    .keep(outcome)
                    .map(|value| (Located { value: glob, span: node.span() }, value)),
            );
        }
        found
    }

    fn is_more_path(&self, path: &PathGlob, entries: &[Node<'_>], tables: Tables) -> bool {
        let names_a_field = |entry: &Node<'_>| {
            let longer = PathGlob::parse(&format!("{path}.{}", entry.name));
            longer.is_ok_and(|longer| self.blocks.has_match(&self.roots, &longer, |_| true))
        };
        let is_option = |entry: &Node<'_>| matches!(tables, Tables::WithKeys(keys) if keys.contains(&entry.name));
        // `key` for `keys`, or `alias` for `aliases`.
        let is_singular = |entry: &Node<'_>| {
            let is_plural = |key: &&str| matches!(key.strip_prefix(entry.name), Some("s" | "es"));
            matches!(tables, Tables::WithKeys(keys) if keys.iter().any(is_plural))
        };
        let holds_fields = |wanted: bool| {
            self.blocks.has_match(&self.roots, path, |field| {
                field.shape.blocks().iter().any(|(_, maps)| *maps == 0) == wanted
            })
        };
        if matches!(tables, Tables::None) {
            return true;
        }
        // `**` leads to a field of nearly any name.
        if path.as_str().contains('*')
            && entries.iter().all(|entry| is_option(entry) && !FIELDS_FIRST.contains(&entry.name))
        {
            return false;
        }
        if entries.iter().any(names_a_field) {
            return true;
        }
        // What is left is a typo, which is best reported as one in a path unless the field has none
        // below it.
        !entries.iter().any(|entry| is_option(entry) || is_singular(entry)) && !holds_fields(false)
    }
}

fn is_path_segment(segment: &str) -> bool {
    let (name, is_allowed) = match segment.strip_prefix("r#") {
        Some(name) => (name, !matches!(name, "_" | "crate" | "self" | "Self" | "super")),
        None => (segment, KEYWORDS.split_whitespace().all(|keyword| keyword != segment)),
    };
    let starts_well = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    is_allowed
        && starts_well
        && name.chars().all(|each| each.is_ascii_alphanumeric() || each == '_')
}

pub(crate) fn path(node: &Node<'_>) -> Result<Path, Diagnostic> {
    path_at(node.text()?, node)
}

pub(crate) fn path_at(text: &str, node: &Node<'_>) -> Result<Path, Diagnostic> {
    PathGlob::parse(text)
        .map(|glob| node.locate(glob))
        .map_err(|cause| node.invalid(cause.to_string()))
}

pub(crate) fn exact_path(node: &Node<'_>) -> Result<Path, Diagnostic> {
    Some(path(node)?)
        .filter(|path| path.value.is_exact())
        .ok_or_else(|| node.invalid(format!("`{}` takes a path with no wildcard", node.name)))
}
