//! `allow`: the warnings that a maintainer has looked at.

use super::{Outcome, Rule, Section, Subject, Vocabulary};
use crate::check::Checker;
use crate::diagnostic::Code;
use crate::impact::Impact::{Masking, Safe};
use crate::impact::{Comparison, Effects, RuleChange, unless_empty};
use crate::resolved::{Fact, Standing, Stated};
use crate::spelling::{self, later};
use crate::syntax::node::Node;
use crate::syntax::reader::Reader;
use crate::syntax::tokens::Names;

pub(super) const RULE: Rule =
    Rule { keys: || vec![KEY], names: |_| Names::Nowhere, vocabulary, read, resolve, compare };
const KEY: &str = "allow";

pub(super) type AllowedCodes = Vec<Code>;

fn vocabulary() -> Vec<Vocabulary> {
    vec![Vocabulary::Words(
        "section/properties/allow/items",
        Code::ALLOWABLE.iter().map(|code| code.as_str()).collect(),
    )]
}

fn read<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>, section: &mut Section<'a>) {
    let words: Vec<_> = Code::ALLOWABLE.iter().map(|code| (code.as_str(), *code)).collect();
    section.written.allow =
        reader.each(node, KEY, |_, item| item.word("warning that can be allowed", &words));
}

fn resolve<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    outcome: &mut Outcome<'a>,
) {
    let Some(narrowest) = subject.sections.iter().find(|section| !section.written.allow.is_empty())
    else {
        return;
    };
    let mut of_plans = Vec::new();
    for code in subject.sections.iter().flat_map(|section| &section.written.allow) {
        if let Code::Runtime(code) = code {
            of_plans.push(*code);
        }
    }
    let codes = checker.set(of_plans);
    outcome.resource.table = outcome.resource.table.allow(codes);
    let value = later(checker.arena, move |_, _| {
        spelling::array(codes.iter().map(|code| spelling::string(code.as_str())))
    });
    let origin = Some(narrowest.heading.origin(&narrowest.heading.span, None));
    outcome
        .resource
        .facts
        .push(Fact::new(KEY, Stated { value, origin }).with_standing(Standing::Aside));
}

fn compare(comparison: &Comparison<'_>) -> Vec<RuleChange> {
    let effects = Effects {
        added: (Masking, "plans no longer carry this warning"),
        changed: (Masking, "plans now leave out other warnings"),
        removed: (Safe, "plans carry this warning again"),
    };
    comparison.single(
        KEY,
        &effects,
        |table| unless_empty(table.allowed()),
        |side, _| comparison.as_stated(side, KEY),
    )
}
