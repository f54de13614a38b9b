//! `structs`: whether Rust types are generated beside the table. No user of the provider sees that.

use super::{Outcome, Rule, Section, Subject};
use crate::check::{Candidate, Checker};
use crate::resolved::Standing;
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
    compare: |_| Vec::new(),
};
const KEY: &str = "structs";

pub(super) type WantsStructs = Option<Located<bool>>;

/// The key at the top of a provider's own file, which speaks for all that has none of its own.
pub(super) fn of_provider(reader: &mut Reader<'_, '_>, root: &Node<'_>) -> Option<bool> {
    reader.optional(root, KEY, |_, node| node.flag())
}

fn read<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>, section: &mut Section<'a>) {
    section.written.structs = reader.optional(node, KEY, |_, node| Ok(node.locate(node.flag()?)));
}

fn resolve<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    outcome: &mut Outcome<'a>,
) {
    let mut candidates = Vec::new();
    for Section { heading, written, .. } in &subject.sections {
        let Some(Located { value: is_on, span }) = &written.structs else { continue };
        candidates.push(Candidate {
            heading,
            span,
            meaning: *is_on,
            spelling: if *is_on { TRUE } else { FALSE },
        });
    }
    if let Some((is_on, fact)) = checker.settle(KEY, subject.name, candidates) {
        outcome.resource.has_structs = is_on;
        outcome.resource.facts.push(fact.with_standing(Standing::Aside));
    }
}
