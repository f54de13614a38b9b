//! Constraints, with their wildcards spelled out.

use schema_runtime::table::Constraint;

use super::coverage::Lookup;
use super::{Checker, Subject, fit};
use crate::diagnostic::{Code, Diagnostic};
use crate::overlay::{ConstraintRule, Form, Section};

const MOST_PAIRS: usize = 10_000;

impl<'a> Checker<'_, 'a> {
    pub(super) fn constraints(&mut self, subject: &Subject<'_, 'a>) -> &'a [Constraint<'a>] {
        let mut all = Vec::new();
        for section in &subject.sections {
            for rule in &section.constraints {
                let spelled = self.spell_out(subject, section, rule);
                let cause = || format!("`{}` does not name two different fields of one resource", rule.form.key());
                self.coverage.whole(&rule.span, &rule.paths, !spelled.is_empty(), cause);
                all.extend(spelled);
            }
        }
        self.set(all)
    }

    fn spell_out(
        &mut self,
        subject: &Subject<'_, 'a>,
        section: &Section<'a>,
        rule: &ConstraintRule,
    ) -> Vec<Constraint<'a>> {
        let lookup = Lookup { key: rule.form.key(), section, root: subject.root(), release: None };
        let mut members: Vec<Vec<&'a str>> = Vec::new();
        for path in &rule.paths {
            let found =
                self.coverage.find(&self.folder.blocks, path, lookup, self.sink, |found| fit::input(found.field));
            members.push(found.iter().map(|found| &*self.arena.alloc_str(&found.path)).collect());
        }
        let pair: fn(&'a str, &'a str) -> Constraint<'a> = match rule.form {
            _ if members.iter().any(Vec::is_empty) => return Vec::new(),
            Form::ExactlyOneOf => return vec![Constraint::ExactlyOneOf(self.set(members.concat()))],
            Form::AtLeastOneOf => return vec![Constraint::AtLeastOneOf(self.set(members.concat()))],
            Form::ConflictsWith => |a, b| Constraint::Conflict(a.min(b), a.max(b)),
            Form::RequiredWith => Constraint::Requires,
        };
        if members[0].len() * members[1].len() > MOST_PAIRS {
            let message = format!("this `{}` stands for more than {MOST_PAIRS} pairs of fields", rule.form.key());
            self.sink.push_once(Diagnostic::error(Code::TooLarge, message).at(&rule.span).help("narrow its wildcards"));
            return Vec::new();
        }
        members[0].iter().flat_map(|a| members[1].iter().filter(move |b| a != *b).map(move |b| pair(a, b))).collect()
    }
}
