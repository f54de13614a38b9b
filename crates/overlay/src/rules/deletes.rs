//! `soft_delete` and `guard_deletes`: what a delete leaves behind, and when it hits another
//! resource's object.

use schema_runtime::table::Tests;

use super::identity::written_keys;
use super::{Outcome, Rule, Section, Subject, condition};
use crate::check::coverage::Lookup;
use crate::check::{Candidate, Checker, fit};
use crate::impact::Impact::{Breaking, Disruptive};
use crate::impact::{Comparison, Effects, RuleChange};
use crate::resolved::{ResolvedResource, Standing};
use crate::source::Located;
use crate::spelling::{FALSE, TRUE};
use crate::syntax::node::Node;
use crate::syntax::reader::Reader;
use crate::syntax::tokens::Names;

pub(super) const RULE: Rule = Rule {
    keys: || vec![SOFT_DELETE, GUARD_DELETES],
    names: |_| Names::InKeys,
    vocabulary: Vec::new,
    read,
    resolve,
    compare,
};
const SOFT_DELETE: &str = "soft_delete";
const GUARD_DELETES: &str = "guard_deletes";

pub(super) type WrittenDeletes = Vec<(&'static str, Located<Switch>)>;

pub(super) enum Switch {
    Off,
    On,
    /// For the stored objects that meet this condition.
    If(condition::WrittenCondition),
}

fn read<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>, section: &mut Section<'a>) {
    for key in [SOFT_DELETE, GUARD_DELETES] {
        let switch = reader.optional(node, key, |_, node| {
            Ok(node.locate(match node.as_flag() {
                Some(true) => Switch::On,
                Some(false) => Switch::Off,
                None if node.is_table() => Switch::If(condition::WrittenCondition::exact(node)?),
                None => return Err(node.expected("`true`, `false` or a condition")),
            }))
        });
        section.written.deletes.extend(switch.map(|switch| (key, switch)));
    }
}

fn resolve<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    outcome: &mut Outcome<'a>,
) {
    let resource = &mut outcome.resource;
    if let Some(condition) = settle(checker, subject, resource, SOFT_DELETE) {
        resource.table = resource.table.soft_delete_if(condition);
    }
    if let Some(condition) = settle(checker, subject, resource, GUARD_DELETES) {
        resource.table = resource.table.guard_deletes_if(condition);
    }
}

/// The condition under which `key` holds, which is empty where it always does.
fn settle<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    resource: &mut ResolvedResource<'a>,
    key: &'static str,
) -> Option<Tests<'a>> {
    let has_identity = !resource.table.identity_keys().is_empty();
    let mut candidates = Vec::new();
    for Section { heading, written, .. } in &subject.sections {
        for (_, Located { value: switch, span }) in
            written.deletes.iter().filter(|(own, _)| *own == key)
        {
            let (meaning, spelling) = match switch {
                Switch::Off => (None, FALSE),
                Switch::On => (Some(&[][..]), TRUE),
                Switch::If(condition) => {
                    let Some(tests) = condition.resolve(
                        checker,
                        Lookup::new(key, heading, subject.root()),
                        fit::stored,
                    ) else {
                        continue;
                    };
                    (Some(tests), condition.spelling(checker.arena))
                }
            };
            if meaning.is_some() {
                let cause = || format!("`{key}` does nothing without an `identity`");
                checker.coverage.whole(span, written_keys(subject), has_identity, cause);
            }
            candidates.push(Candidate { heading, span, meaning, spelling });
        }
    }
    let (condition, fact) = checker.settle(key, subject.name, candidates)?;
    resource.facts.push(if has_identity {
        fact.on_if(condition.is_some())
    } else {
        fact.with_standing(Standing::Aside)
    });
    condition.filter(|_| has_identity)
}

fn compare(comparison: &Comparison<'_>) -> Vec<RuleChange> {
    let soft = Effects {
        added: (
            Breaking,
            "a replacement under the same name is now refused before it deletes anything",
        ),
        changed: (Disruptive, "it now holds of other stored objects"),
        removed: (
            Disruptive,
            "a replacement under the same name now deletes the object, and may then fail to create it",
        ),
    };
    let guarded = Effects {
        added: (
            Breaking,
            "the proxy now stops at a delete that may hit another record's object, and skips one that does",
        ),
        changed: (Disruptive, "it now holds of other stored objects"),
        removed: (Disruptive, "the proxy no longer keeps a rename from deleting the object"),
    };
    let mut changes = comparison.single(
        SOFT_DELETE,
        &soft,
        |table| table.is_soft_deleted().then_some(table.soft_delete_tests()),
        |side, _| comparison.as_stated(side, SOFT_DELETE),
    );
    changes.extend(comparison.single(
        GUARD_DELETES,
        &guarded,
        |table| table.guards_deletes().then_some(table.guard_deletes_tests()),
        |side, _| comparison.as_stated(side, GUARD_DELETES),
    ));
    changes
}
