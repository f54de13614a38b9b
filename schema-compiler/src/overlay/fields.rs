//! The rules on single fields.

use schema_runtime::table::{Condition, Hook};

use super::node::Node;
use super::reader::{Reader, path, path_at};
use super::{Effect, FieldRule, Located, Path, Rank, Replace, autoname, kinds};
use crate::diagnostic::Diagnostic;
use crate::glob::{Glob, PathGlob};

pub(super) const CONDITION_KEYS: &[&str] = &["path", "rust", "when"];
pub(super) const CONDITIONS: &[(&str, Condition<'_>)] =
    &[("added", Condition::Added), ("decreases", Condition::Decreases), ("removed", Condition::Removed)];

/// Which tables under a rule's key are values.
#[derive(Clone, Copy)]
pub(super) enum Tables {
    WithKeys(&'static [&'static str]),
    Any,
    None,
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn field_rules(&mut self, section: &Node<'_>, resource: &Glob) -> Vec<FieldRule<'a>> {
        let mut rules = self.each(section, "replace_on_change", Self::replacement);
        rules.extend(self.each(section, "computed", |_, item| Ok((path(item)?, Effect::Computed))));
        rules.extend(self.by_path(section, "insensitive", Tables::WithKeys(kinds::TABLE_KEYS), Self::insensitive));
        rules.extend(self.by_path(section, "autoname", Tables::WithKeys(autoname::KEYS), Self::autoname));
        rules.extend(self.by_path(section, "defaults", Tables::Any, |_, node| node.literal().map(Effect::Default)));
        rules.extend(self.by_path(section, "defaults_from", Tables::WithKeys(&["rust"]), |this, node| {
            node.entries().map_err(|_| node.expected("`{ rust = \"crate::hooks::f\" }`"))?;
            node.only(&["rust"], this.sink);
            this.hook(&node.require("rust")?).map(Effect::DefaultFrom)
        }));
        let ranked = |(path, effect): (Path, _)| FieldRule {
            rank: Rank { resource: Some(resource.narrowness()), path: path.value.narrowness() },
            path,
            effect,
        };
        rules.into_iter().map(ranked).collect()
    }

    fn replacement(&mut self, item: &Node<'_>) -> Result<(Path, Effect<'a>), Diagnostic> {
        if !item.is_table() {
            return Ok(match item.text()?.strip_prefix('!') {
                Some(rest) => (path_at(rest, item)?, Effect::Replace(Replace::Never)),
                None => (path(item)?, Effect::Replace(Replace::Always)),
            });
        }
        item.only(CONDITION_KEYS, self.sink);
        let condition = match (item.get("when"), item.get("rust")) {
            (Some(when), None) => when.word("condition", CONDITIONS)?,
            (None, Some(hook)) => Condition::Rust(Hook::unlinked(self.hook(&hook)?)),
            _ => return Err(item.invalid("a conditional replacement takes either `when` or `rust`")),
        };
        Ok((path(&item.require("path")?)?, Effect::Replace(Replace::When(condition))))
    }

    /// The values in the table at `key`, each under its whole path.
    pub(super) fn by_path<T>(
        &mut self,
        section: &Node<'_>,
        key: &str,
        tables: Tables,
        read: impl Fn(&mut Self, &Node<'_>) -> Result<T, Diagnostic>,
    ) -> Vec<(Path, T)> {
        let entries = self.optional(section, key, |_, node| node.entries()).unwrap_or_default();
        let mut pending: Vec<_> = entries.into_iter().rev().map(|node| (node.name.to_owned(), node)).collect();
        let mut found = Vec::new();
        while let Some((text, node)) = pending.pop() {
            let Some(Located { value: glob, .. }) = self.sink.keep(path_at(&text, &node)) else { continue };
            let inner = if node.is_table() { node.entries().unwrap_or_default() } else { Vec::new() };
            if !inner.is_empty() && self.is_more_path(&glob, &inner, tables) {
                pending.extend(inner.into_iter().rev().map(|entry| (format!("{text}.{}", entry.name), entry)));
                continue;
            }
            let outcome = read(self, &node);
            found.extend(self.sink.keep(outcome).map(|value| (Located { value: glob, span: node.span() }, value)));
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
            self.blocks
                .has_match(&self.roots, path, |field| field.shape.blocks().iter().any(|(_, maps)| *maps == 0) == wanted)
        };
        match () {
            () if matches!(tables, Tables::None) => true,
            // `**` leads to a field of nearly any name.
            () if path.as_str().contains('*') && entries.iter().all(is_option) => false,
            () if entries.iter().any(names_a_field) => true,
            () if entries.iter().any(|entry| is_option(entry) || is_singular(entry)) => false,
            // What is left is a typo, which is best reported as one in a path unless the field has none below it.
            () => !holds_fields(false),
        }
    }
}
