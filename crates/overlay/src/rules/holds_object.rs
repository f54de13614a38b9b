//! `holds_object`: whether a record stands for something that its delete could lose.

use super::{Outcome, Rule, Section, Subject};
use crate::check::{Candidate, Checker};
use crate::impact::Impact::{Masking, Safe};
use crate::impact::{Comparison, Effects, RuleChange};
use crate::source::Located;
use crate::spelling::{FALSE, TRUE};
use crate::syntax::node::Node;
use crate::syntax::reader::Reader;
use crate::syntax::tokens::Names;

pub(super) const RULE: Rule = Rule {
    keys: || vec![KEY],
    names: |_| Names::Nowhere,
    vocabulary: Vec::new,
    read,
    resolve,
    compare,
};
const KEY: &str = "holds_object";

pub(super) type HoldsObject = Option<Located<bool>>;

fn read<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>, section: &mut Section<'a>) {
    section.written.holds_object =
        reader.optional(node, KEY, |_, node| Ok(node.locate(node.flag()?)));
}

fn resolve<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    outcome: &mut Outcome<'a>,
) {
    let mut candidates = Vec::new();
    for Section { heading, written, .. } in &subject.sections {
        let Some(Located { value: holds, span }) = &written.holds_object else { continue };
        let spelling = if *holds { TRUE } else { FALSE };
        candidates.push(Candidate { heading, span, meaning: *holds, spelling });
    }
    let Some((holds, fact)) = checker.settle(KEY, subject.name, candidates) else { return };
    let resource = &mut outcome.resource;
    if !holds {
        resource.table = resource.table.without_object();
    }
    resource.facts.push(fact.on_if(!holds));
}

fn compare(comparison: &Comparison<'_>) -> Vec<RuleChange> {
    let added = (Masking, "a delete of it is no longer taken for a likely rename");
    let removed = (Safe, "`run` now stops at a likely rename of it");
    comparison.single(
        KEY,
        &Effects { added, changed: added, removed },
        |table| (!table.holds_object()).then_some(()),
        |side, _| comparison.as_stated(side, KEY),
    )
}
