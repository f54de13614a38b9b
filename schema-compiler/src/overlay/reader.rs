//! Reads a file's sections, and the values that several rules share.

use bumpalo::Bump;
use schema_runtime::Value;
use schema_runtime::internal::{compile_regex, suggestion};

use super::node::Node;
use super::{Located, Names, Overlay, PROVIDER_FILE, Path, Section};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::glob::{Glob, PathGlob};
use crate::model::{BlockId, Blocks, Release};

pub(super) const FILE_KEYS: &[&str] = &["format", "name", "release", "resources", "scope"];
pub(super) const SECTION_KEYS: &[&str] = &[
    "allow",
    "at_least_one_of",
    "autoname",
    "computed",
    "conflicts_with",
    "defaults",
    "defaults_from",
    "exactly_one_of",
    "examples",
    "guard_deletes",
    "identity",
    "identity_when",
    "insensitive",
    "previous_types",
    "replace_on_change",
    "required_with",
    "scope",
    "soft_delete",
    "structs",
    "upgrades",
];

pub(super) struct Reader<'r, 'a> {
    pub(super) arena: &'a Bump,
    pub(super) release: &'a Release,
    pub(super) blocks: &'r Blocks,
    pub(super) sink: &'r mut Diagnostics,
    /// The resources of the section being read.
    pub(super) roots: Vec<BlockId>,
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn file(&mut self, root: &Node<'_>, overlay: &mut Overlay<'a>) {
        root.only(FILE_KEYS, self.sink);
        if root.span().source.path.ends_with(PROVIDER_FILE) {
            overlay.scope = self.optional(root, "scope", Self::names);
        } else {
            for node in FILE_KEYS.iter().filter(|key| **key != "resources").filter_map(|key| root.get(key)) {
                let message = format!("`{}` belongs in `{PROVIDER_FILE}`", node.name);
                self.sink.push(Diagnostic::error(Code::UnknownKey, message).at(&node.span()));
            }
        }
        for node in self.optional(root, "resources", |_, node| node.entries()).unwrap_or_default() {
            overlay.sections.push(self.section(&node));
        }
    }

    fn section(&mut self, node: &Node<'_>) -> Section<'a> {
        node.only(SECTION_KEYS, self.sink);
        let name = Located { value: Glob::new(node.name), span: node.span() };
        let resources = self.resources(&name);
        self.roots = resources.iter().map(|name| self.release.resources[*name].block).collect();
        let switch = |_: &mut Self, node: &Node<'_>| Ok(node.locate(node.flag()?));
        let allowable: Vec<_> = Code::ALLOWABLE.iter().map(|code| (code.as_str(), *code)).collect();
        Section {
            fields: self.field_rules(node, &name.value),
            lists_replacements: node.get("replace_on_change").is_some(),
            empty_replacements: node
                .get("replace_on_change")
                .filter(|list| list.items().is_ok_and(|items| items.is_empty()))
                .map(|list| list.span()),
            identity: self.optional(node, "identity", Self::identity),
            identity_when: self.optional(node, "identity_when", |_, node| identity_when(node)),
            scope: self.optional(node, "scope", Self::names),
            soft_delete: self.optional(node, "soft_delete", switch),
            guard_deletes: self.optional(node, "guard_deletes", switch),
            structs: self.optional(node, "structs", switch),
            constraints: self.constraints(node),
            previous_types: self.each(node, "previous_types", |this, item| Ok(item.locate(this.text(item)?))),
            allow: self.each(node, "allow", |_, item| item.word("warning that can be allowed", &allowable)),
            upgrades: self.each(node, "upgrades", Self::upgrade).into_iter().flatten().collect(),
            examples: self
                .each(node, "examples", |this, item| this.example(item, &name.value))
                .into_iter()
                .flatten()
                .collect(),
            name,
            resources,
        }
    }

    fn resources(&mut self, name: &Located<Glob>) -> Vec<&'a str> {
        let (all, glob) = (&self.release.resources, &name.value);
        let matched: Vec<_> = match all.get_key_value(glob.as_str()) {
            Some((name, _)) => vec![name.as_str()],
            None if glob.is_exact() => Vec::new(),
            None => all.keys().map(String::as_str).filter(|name| glob.matches(name)).collect(),
        };
        if matched.is_empty() && !self.sink.is_full() {
            let nearest = suggestion(glob.as_str(), all.keys().map(String::as_str));
            let cut = (!self.release.only.is_empty())
                .then(|| "the snapshot holds only what `import --only` chose".to_owned());
            let help: Vec<_> = nearest.into_iter().chain(cut).collect();
            let diagnostic =
                Diagnostic::error(Code::UNKNOWN_RESOURCE, format!("no resource matches `{}`", glob.as_str()));
            self.sink.push(diagnostic.at(&name.span).maybe_help(Some(help.join("\n")).filter(|help| !help.is_empty())));
        }
        matched
    }

    fn identity(&mut self, node: &Node<'_>) -> Result<Located<Vec<Path>>, Diagnostic> {
        if node.as_flag() == Some(false) {
            return Ok(node.locate(Vec::new()));
        }
        if node.items().map_err(|_| node.expected("an array of paths, or `false`"))?.is_empty() {
            return Err(node.invalid("an identity needs a key").help("`identity = false` switches off a wider rule"));
        }
        Ok(node.locate(self.paths(node)?))
    }

    /// The value at `key`, if it is there and sound.
    pub(super) fn optional<'t, T>(
        &mut self,
        table: &Node<'t>,
        key: &str,
        read: impl FnOnce(&mut Self, &Node<'t>) -> Result<T, Diagnostic>,
    ) -> Option<T> {
        let outcome = read(self, &table.get(key)?);
        self.sink.keep(outcome)
    }

    /// The sound items of the array at `key`.
    pub(super) fn each<'t, T>(
        &mut self,
        table: &Node<'t>,
        key: &str,
        read: impl FnMut(&mut Self, &Node<'t>) -> Result<T, Diagnostic>,
    ) -> Vec<T> {
        self.optional(table, key, |this, node| this.items(node, read)).unwrap_or_default()
    }

    pub(super) fn items<'t, T>(
        &mut self,
        array: &Node<'t>,
        mut read: impl FnMut(&mut Self, &Node<'t>) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        let outcomes: Vec<_> = array.items()?.iter().map(|item| read(self, item)).collect();
        Ok(outcomes.into_iter().filter_map(|outcome| self.sink.keep(outcome)).collect())
    }

    pub(super) fn text(&self, node: &Node<'_>) -> Result<&'a str, Diagnostic> {
        Ok(self.arena.alloc_str(node.text()?))
    }

    pub(super) fn json(&self, node: &Node<'_>) -> Result<&'a str, Diagnostic> {
        Ok(self.arena.alloc_str(&node.literal()?.to_json()))
    }

    /// Sorted, so that their order in the overlay leaves no trace in the tables.
    pub(super) fn texts(&mut self, node: &Node<'_>) -> Result<&'a [&'a str], Diagnostic> {
        let mut texts = self.items(node, |this, item| this.text(item))?;
        texts.sort_unstable();
        texts.dedup();
        Ok(self.arena.alloc_slice_copy(&texts))
    }

    /// A table of literals, as keys and JSON.
    pub(super) fn json_by_key(&self, node: &Node<'_>) -> Result<&'a [(&'a str, &'a str)], Diagnostic> {
        let pairs =
            node.entries()?.into_iter().map(|entry| Ok((&*self.arena.alloc_str(entry.name), self.json(&entry)?)));
        Ok(self.arena.alloc_slice_copy(&pairs.collect::<Result<Vec<_>, Diagnostic>>()?))
    }

    fn names(&mut self, node: &Node<'_>) -> Result<Names<'a>, Diagnostic> {
        Ok(node.locate(self.items(node, |this, item| Ok(item.locate(this.text(item)?)))?))
    }

    pub(super) fn paths(&mut self, node: &Node<'_>) -> Result<Vec<Path>, Diagnostic> {
        self.items(node, |_, item| path(item))
    }

    pub(super) fn regex(&self, node: &Node<'_>) -> Result<&'a str, Diagnostic> {
        let cause = match compile_regex(node.text()?) {
            Ok(_) => return self.text(node),
            Err(error) => error.to_string(),
        };
        let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Err(node.invalid(format!("`{}` is no usable regular expression: {cause}", node.name)))
    }

    /// The path of a Rust function. It becomes code, so it may be nothing more.
    pub(super) fn hook(&self, node: &Node<'_>) -> Result<&'a str, Diagnostic> {
        let text = node.text()?;
        let is_plain =
            text.len() <= 512 && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | ':' | '#'));
        match is_plain.then(|| syn::parse_str::<syn::Path>(text)) {
            Some(Ok(path)) if path.segments.len() > 1 => self.text(node),
            _ => Err(node
                .invalid(format!("`{text}` is no full path of a function"))
                .help("write one such as `crate::hooks::f`")),
        }
    }
}

fn identity_when(node: &Node<'_>) -> Result<Located<Vec<(Path, Value)>>, Diagnostic> {
    /// A table is more path, so that quoted and unquoted dotted keys mean the same.
    fn collect(node: &Node<'_>, path: &str, found: &mut Vec<(Path, Value)>) -> Result<(), Diagnostic> {
        match node.entries() {
            Ok(entries) if !entries.is_empty() => {
                entries.iter().try_for_each(|entry| collect(entry, &format!("{path}.{}", entry.name), found))
            }
            _ => {
                found.push((path_at(path, node)?, node.literal()?));
                Ok(())
            }
        }
    }
    let mut conditions = Vec::new();
    if node.as_flag() != Some(false) {
        let entries = node.entries().map_err(|_| node.expected("a table of paths and values, or `false`"))?;
        if entries.is_empty() {
            return Err(node
                .invalid("a condition needs a field")
                .help("`identity_when = false` switches off a wider rule"));
        }
        entries.iter().try_for_each(|entry| collect(entry, entry.name, &mut conditions))?;
    }
    Ok(node.locate(conditions))
}

pub(super) fn path(node: &Node<'_>) -> Result<Path, Diagnostic> {
    path_at(node.text()?, node)
}

pub(super) fn path_at(text: &str, node: &Node<'_>) -> Result<Path, Diagnostic> {
    PathGlob::parse(text).map(|glob| node.locate(glob)).map_err(|cause| node.invalid(cause))
}
