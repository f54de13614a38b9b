//! Where the rules on a whole resource are written, and which of them are wildcards.

use schema_runtime::table::Upgrade;

use crate::check::Checked;
use crate::glob::PathGlob;
use crate::overlay::{StepRule, UpgradeRule};
use crate::source::Span;
use crate::spelling;

impl Checked<'_> {
    pub(crate) fn has_path(&self, resource: &str, path: &PathGlob) -> bool {
        self.folder.blocks.has_match(&[self.folder.root_of(resource)], path, |_| true)
    }

    /// The rule under `key` that stands for a constraint on `paths`.
    pub(crate) fn constraint_origin(&self, resource: &str, key: &str, paths: &[&str]) -> Option<&Span> {
        let mut rules =
            self.sections(resource).flat_map(|section| &section.constraints).filter(|rule| rule.form.key() == key);
        let found = rules.find(|rule| {
            paths.iter().all(|path| rule.paths.iter().any(|own| own.value.matches(path)))
                && rule.paths.iter().all(|own| paths.iter().any(|path| own.value.matches(path)))
        });
        found.map(|rule| &rule.span)
    }

    pub(crate) fn upgrade_origin(&self, resource: &str, upgrade: &Upgrade<'_>) -> Option<&Span> {
        let gives = |rule: &UpgradeRule<'_>, (key, path): (&str, &str)| {
            rule.steps.iter().any(|step| match step {
                StepRule::Field { key: own, path: glob, .. } => *own == key && glob.value.matches(path),
                StepRule::Rust(hook) => hook.value == path,
            })
        };
        let rules = self.sections(resource).flat_map(|section| &section.upgrades);
        let fitting = rules.filter(|rule| upgrade.steps().iter().all(|step| gives(rule, spelling::step(step))));
        fitting
            .min_by_key(|rule| rule.guard.as_ref().is_some_and(|guard| guard.value != upgrade.guard()))
            .map(|rule| &rule.span)
    }

    /// The resource name and path of the rule at `span`, if either has a wildcard.
    pub(crate) fn pattern_of(&self, resource: &str, span: &Span) -> Option<(&str, Option<&str>)> {
        let is_it = |other: &Span| other.key() == span.key();
        if self
            .provider_scope()
            .is_some_and(|scope| is_it(&scope.span) || scope.value.iter().any(|name| is_it(&name.span)))
        {
            return Some(("*", None));
        }
        let (section, path) = self.sections(resource).find_map(|section| {
            let keys = section.identity.iter().flat_map(|keys| &keys.value);
            let path = section.fields.iter().map(|rule| &rule.path).chain(keys).find(|path| is_it(&path.span));
            let switches =
                [&section.soft_delete, &section.guard_deletes].into_iter().flatten().map(|switch| &switch.span);
            let lists = [
                section.identity.as_ref().map(|rule| &rule.span),
                section.identity_when.as_ref().map(|rule| &rule.span),
            ];
            let scope =
                section.scope.iter().flat_map(|scope| scope.value.iter().map(|name| &name.span).chain([&scope.span]));
            let upgrades = section.upgrades.iter().map(|rule| &rule.span);
            let others = section.constraints.iter().map(|rule| &rule.span).chain(upgrades).chain([&section.name.span]);
            (path.is_some() || switches.chain(lists.into_iter().flatten()).chain(scope).chain(others).any(is_it))
                .then_some((section, path))
        })?;
        let is_exact = section.name.value.is_exact() && path.is_none_or(|path| path.value.is_exact());
        (!is_exact).then(|| (section.name.value.as_str(), path.map(|path| path.value.as_str())))
    }
}
