//! `soft_delete` and `guard_deletes`: what a delete leaves behind, and when it hits another resource's object.

use super::identity::{OTHER_OBJECTS, written_keys};
use super::{Outcome, Rule, Section, Subject};
use crate::check::{Candidate, Checker};
use crate::impact::Impact::{Disruptive, Masking, Safe};
use crate::impact::{Comparison, Effects, RuleChange};
use crate::resolved::ResolvedResource;
use crate::source::Located;
use crate::spelling::{FALSE, TRUE};
use crate::syntax::node::Node;
use crate::syntax::reader::Reader;

pub(super) const RULE: Rule =
    Rule { keys: || vec![SOFT_DELETE, GUARD_DELETES], vocabulary: Vec::new, read, resolve, compare };
const SOFT_DELETE: &str = "soft_delete";
const GUARD_DELETES: &str = "guard_deletes";

pub(super) type Written = Vec<(&'static str, Located<bool>)>;

fn read<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>, section: &mut Section<'a>) {
    for key in [SOFT_DELETE, GUARD_DELETES] {
        let switch = reader.optional(node, key, |_, node| Ok(node.locate(node.flag()?)));
        section.written.deletes.extend(switch.map(|switch| (key, switch)));
    }
}

fn resolve<'a>(checker: &mut Checker<'_, 'a>, subject: &Subject<'_, 'a>, outcome: &mut Outcome<'a>) {
    let resource = &mut outcome.resource;
    if is_on(checker, subject, resource, SOFT_DELETE) {
        resource.table = resource.table.soft_delete();
    }
    if is_on(checker, subject, resource, GUARD_DELETES) {
        resource.table = resource.table.guard_deletes();
    }
}

fn is_on<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    resource: &mut ResolvedResource<'a>,
    key: &'static str,
) -> bool {
    let has_identity = !resource.table.identity_keys().is_empty();
    let mut candidates = Vec::new();
    for Section { heading, written, .. } in &subject.sections {
        for (_, Located { value: is_on, span }) in written.deletes.iter().filter(|(own, _)| *own == key) {
            if *is_on {
                let cause = || format!("`{key}` does nothing without an `identity`");
                checker.coverage.whole(span, written_keys(subject), has_identity, cause);
            }
            candidates.push(Candidate { heading, span, meaning: *is_on, spelling: if *is_on { TRUE } else { FALSE } });
        }
    }
    let Some((is_on, fact)) = checker.settle(key, subject.name, candidates).filter(|_| has_identity) else {
        return false;
    };
    resource.facts.push(fact.on_if(is_on));
    is_on
}

fn compare(comparison: &Comparison<'_>) -> Vec<RuleChange> {
    let soft = Effects {
        added: (Safe, "a replacement under the same name is now refused before it deletes anything"),
        changed: OTHER_OBJECTS,
        removed: (
            Disruptive,
            "a replacement under the same name now deletes the object, and may then fail to create it",
        ),
    };
    let guarded = Effects {
        added: (Masking, "the proxy now skips the delete of an object that the same run has written"),
        changed: OTHER_OBJECTS,
        removed: (Disruptive, "the proxy no longer keeps a rename from deleting the object"),
    };
    let mut changes = comparison.single(
        SOFT_DELETE,
        &soft,
        |table| table.is_soft_deleted().then_some(()),
        |side, _| comparison.as_stated(side, SOFT_DELETE),
    );
    changes.extend(comparison.single(
        GUARD_DELETES,
        &guarded,
        |table| table.guards_deletes().then_some(()),
        |side, _| comparison.as_stated(side, GUARD_DELETES),
    ));
    changes
}
