//! Where a written rule holds, and where another one wins over it.

use bumpalo::Bump;
use foldhash::HashSet;
use schema_overlay::diagnostic::Diagnostics;
use schema_overlay::project;
use schema_overlay::resolved::Resolved;
use schema_overlay::source::Span;

use super::reach::{Match, Reach};
use super::subject::WrittenRule;
use crate::explain::{self, Rule};

#[derive(Default)]
pub(super) struct Contest {
    pub(super) won: usize,
    pub(super) lost: usize,
    /// Each once.
    pub(super) winners: Vec<Span>,
    /// Those of them that it has lost to.
    pub(super) rivals: Vec<Span>,
}

/// The resources in reach alone, which for most headings is one.
pub(super) fn resolve<'a>(reach: &Reach<'a>, arena: &'a Bump) -> Resolved<'a> {
    let names: HashSet<_> = reach.resources.iter().map(|resource| resource.name).collect();
    project::resolve(reach.folder, arena, &|name| names.contains(name), &mut Diagnostics::default())
}

/// The effective rules on a field. One that only an older release has, has none.
pub(super) fn rules_on(resolved: &Resolved<'_>, field: &Match<'_>) -> Vec<Rule> {
    let resource = resolved.resource(field.resource.name);
    resource.map(|resource| explain::field_rules(resource, &field.found.path)).unwrap_or_default()
}

impl Contest {
    pub(super) fn on_fields(
        resolved: &Resolved<'_>,
        fields: &[Match<'_>],
        written: &WrittenRule<'_>,
    ) -> Contest {
        let mut contest = Contest::default();
        for field in fields {
            contest.count(&rules_on(resolved, field), |span| written.states_for_field(span));
        }
        contest
    }

    pub(super) fn on_resources(resolved: &Resolved<'_>, written: &WrittenRule<'_>) -> Contest {
        let mut contest = Contest::default();
        for resource in &resolved.resources {
            contest.count(&explain::resource_rules(resource), |span| written.states(span));
        }
        contest
    }

    /// Counts the wins and losses among the `rules` on one field or resource.
    fn count(&mut self, rules: &[Rule], is_ours: impl Fn(&Span) -> bool) {
        let is_ours = |stated: &explain::Stated| stated.span.as_ref().is_some_and(&is_ours);
        if let Some(rule) = rules.iter().find(|rule| is_ours(&rule.effective)) {
            self.won += 1;
            add_once(&mut self.winners, rule);
        } else if let Some(rule) = rules.iter().find(|rule| rule.overrides.iter().any(is_ours)) {
            self.lost += 1;
            add_once(&mut self.winners, rule);
            add_once(&mut self.rivals, rule);
        }
    }
}

fn add_once(places: &mut Vec<Span>, rule: &Rule) {
    let is_new = |span: &Span| places.iter().all(|known| known.key() != span.key());
    places.extend(rule.effective.span.clone().filter(is_new));
}
