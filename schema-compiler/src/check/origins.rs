//! Which line a table's rule came from. Tables hold no places, so the path is matched again.

use super::{Checked, fit};
use crate::model::Blocks;
use crate::overlay::{Edit, Effect, ExampleRule, FieldRule, Names, Section, StepRule};
use crate::source::Span;

/// Those of `rules` that fit the field at `path`, the narrowest first.
pub(super) fn rules_on<'r, 'a>(
    rules: impl Iterator<Item = &'r FieldRule<'a>>,
    blocks: &Blocks,
    root: crate::model::BlockId,
    path: &str,
) -> Vec<&'r FieldRule<'a>> {
    let Some(field) = blocks.field_at(root, path) else { return Vec::new() };
    let mut rules: Vec<_> = rules
        .filter(|rule| rule.path.value.matches(path) && fit::effect(&rule.effect, field, blocks).is_ok())
        .collect();
    rules.sort_by_key(|rule| std::cmp::Reverse(rule.rank));
    rules
}

impl<'a> Checked<'a> {
    /// The sections that match a resource, the narrowest first.
    pub(crate) fn sections(&self, resource: &str) -> impl Iterator<Item = &Section<'a>> {
        self.notes.get(resource).into_iter().flat_map(|notes| &notes.sections).map(|at| &self.overlay.sections[*at])
    }

    pub(crate) fn provider_scope(&self) -> Option<&Names<'a>> {
        self.overlay.scope.as_ref()
    }

    pub(crate) fn examples(&self, resource: &str) -> impl Iterator<Item = &ExampleRule<'a>> {
        self.sections(resource).flat_map(|section| &section.examples)
    }

    pub(crate) fn identity_when_origin(&self, resource: &str) -> Option<&Span> {
        self.notes.get(resource)?.identity_when.as_ref()
    }

    /// To be called before a diagnostic of any later stage quotes a line.
    pub(crate) fn mask_literals(&self) {
        super::secrets::mask_literals(self.folder, &self.overlay);
    }

    pub(crate) fn has_structs(&self, resource: &str) -> bool {
        self.notes.get(resource).is_some_and(|notes| notes.has_structs)
    }

    /// The rules on the field at a table's `path`, the narrowest first.
    pub(crate) fn rules_on(&self, resource: &str, path: &str) -> Vec<&FieldRule<'a>> {
        let Some((notes, schema)) = self.notes.get(resource).zip(self.folder.current().resources.get(resource)) else {
            return Vec::new();
        };
        let rules = self.sections(resource).flat_map(|section| &section.fields).chain(&notes.implied);
        rules_on(rules, &self.folder.blocks, schema.block, path)
    }

    /// The rule behind a difference at `path` that the diff ignored under the name `word`.
    pub(crate) fn origin(&self, resource: &str, path: &str, word: &str) -> Option<&Span> {
        if word == "hashed" {
            let steps =
                self.sections(resource).flat_map(|section| &section.upgrades).flat_map(|upgrade| &upgrade.steps);
            let hashed = steps.filter_map(|step| {
                if let StepRule::Field { path, edit: Edit::Hashed { .. }, .. } = step { Some(path) } else { None }
            });
            // A later step may have renamed the field.
            return hashed.min_by_key(|own| !own.value.matches(path)).map(|own| &own.span);
        }
        let is_it = |rule: &&FieldRule<'_>| match &rule.effect {
            Effect::Insensitive(kinds) => kinds.iter().any(|kind| kind.name() == word),
            effect => effect.key() == word,
        };
        self.nearest_rule(resource, path, is_it)
    }

    /// The narrowest rule that meets `test` on the field at `path`, or on the nearest block around it.
    fn nearest_rule(&self, resource: &str, path: &str, test: impl Fn(&&FieldRule<'_>) -> bool) -> Option<&Span> {
        let mut outwards = crate::glob::outwards(path);
        outwards.find_map(|path| self.rules_on(resource, path).into_iter().find(&test)).map(|rule| &rule.path.span)
    }
}
