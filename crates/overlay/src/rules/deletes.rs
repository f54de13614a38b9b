//! `soft_delete`, `guard_deletes`, `takeover` and `service_fills`: what a delete leaves behind, and
//! what it takes for an object to pass from one record to another.

use schema_runtime::table::{Takeover, Tests};

use super::identity::written_keys;
use super::{Outcome, Rule, Section, Subject, condition};
use crate::check::coverage::Lookup;
use crate::check::{Candidate, Checker, fit};
use crate::diagnostic::Diagnostic;
use crate::impact::Impact::{Breaking, Disruptive, Masking, Safe};
use crate::impact::{Comparison, Effects, RuleChange, unless_empty};
use crate::resolved::{ResolvedResource, Standing};
use crate::source::Located;
use crate::spelling::{self, FALSE, TRUE, later};
use crate::syntax::node::Node;
use crate::syntax::reader::Reader;
use crate::syntax::tokens::Names;

pub(super) const RULE: Rule = Rule {
    keys: || KEYS.to_vec(),
    names: |_| Names::InKeys,
    vocabulary: Vec::new,
    read,
    resolve,
    compare,
};
const SOFT_DELETE: &str = "soft_delete";
const GUARD_DELETES: &str = "guard_deletes";
const TAKEOVER: &str = "takeover";
const SERVICE_FILLS: &str = "service_fills";
const KEYS: [&str; 4] = [SOFT_DELETE, GUARD_DELETES, TAKEOVER, SERVICE_FILLS];
/// The word that switches `takeover` on with no condition.
const UNCHANGED: &str = "unchanged";

pub(super) type WrittenDeletes = Vec<(&'static str, Located<Switch>)>;

pub(super) enum Switch {
    Off,
    On,
    If(condition::WrittenCondition),
}

fn read<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>, section: &mut Section<'a>) {
    for key in KEYS {
        let switch = reader.optional(node, key, |_, node| Ok(node.locate(switch(key, node)?)));
        section.written.deletes.extend(switch.map(|switch| (key, switch)));
    }
}

fn switch(key: &str, node: &Node<'_>) -> Result<Switch, Diagnostic> {
    if node.is_table() {
        return Ok(Switch::If(condition::WrittenCondition::exact(node)?));
    }
    match (key, node.as_flag()) {
        (_, Some(false)) => Ok(Switch::Off),
        (TAKEOVER, _) if node.text().is_ok_and(|word| word == UNCHANGED) => Ok(Switch::On),
        (TAKEOVER, _) => Err(node.expected("`\"unchanged\"`, a condition or `false`")),
        (SERVICE_FILLS, _) => Err(node.expected("a table of paths and tests, or `false`")),
        (_, Some(true)) => Ok(Switch::On),
        (_, None) => Err(node.expected("`true`, `false` or a condition")),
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
    match settle(checker, subject, resource, TAKEOVER) {
        Some([]) => resource.table = resource.table.takes_over_unchanged(),
        Some(condition) => resource.table = resource.table.takes_over_if(condition),
        None => {}
    }
    if let Some(tests) = settle(checker, subject, resource, SERVICE_FILLS) {
        resource.table = resource.table.service_fills(tests);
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
                Switch::On if key == TAKEOVER => {
                    (Some(&[][..]), later(checker.arena, |_, _| spelling::string(UNCHANGED)))
                }
                Switch::On => (Some(&[][..]), TRUE),
                Switch::If(condition) => {
                    let lookup = Lookup::new(key, heading, subject.root());
                    let fits = if key == TAKEOVER { fit::input } else { fit::stored };
                    let Some(tests) = condition.resolve(checker, lookup, fits) else { continue };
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
    let takeover = Effects {
        added: (Safe, "`run` now stops where it skipped a delete whose create would be refused"),
        changed: (Disruptive, "`run` now skips other deletes"),
        removed: (Disruptive, "`run` now skips a delete whatever the create asks for"),
    };
    let fills = Effects {
        added: (Safe, "`run` now tells these fields' written values from the service's"),
        changed: (Masking, "other stored values now count as the service's"),
        removed: (Masking, "a rename may now keep a value that the program has dropped"),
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
    changes.extend(comparison.single(
        TAKEOVER,
        &takeover,
        |table| Some(table.takeover()).filter(|takeover| *takeover != Takeover::Always),
        |side, _| comparison.as_stated(side, TAKEOVER),
    ));
    changes.extend(comparison.single(
        SERVICE_FILLS,
        &fills,
        |table| unless_empty(table.service_fills_tests()),
        |side, _| comparison.as_stated(side, SERVICE_FILLS),
    ));
    changes
}
