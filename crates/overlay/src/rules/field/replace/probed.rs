//! `replace_on_change` as the probe saw it, which holds where no rule speaks of a field.

use bumpalo::Bump;
use schema_runtime::table::{Condition, Motion, Test, Transition};
use serde_json::Value as Json;

use super::{NAME, Replace, moving};
use crate::check::rank::Rank;
use crate::check::{Checker, fit};
use crate::model::{Presence, Shape};
use crate::probed::{Move, ProbedField, Reason, Verdict, is_engine_id};
use crate::resolved::{Fact, Standing, Stated};
use crate::rules::field::{FieldRule, Meaning, Row, Site};
use crate::rules::probed::misfit;
use crate::source::{Layer, Span};
use crate::spelling::{self, FALSE, Speller, TRUE, later};

const UNSET: Test<'static> = Test::Not(&Test::Set);

/// The motions that the runtime can tell from a set's elements as a whole.
const NEED_NO_PAIRS: [Motion; 3] = [Motion::Added, Motion::Decreases, Motion::Removed];

/// Says whether the field now replaces. `is_replaced_around` says that of the block that it is in.
pub(super) fn apply<'a>(
    checker: &Checker<'_, 'a>,
    site: &Site<'_, 'a>,
    row: &mut Row<'a>,
    is_replaced_around: bool,
) -> bool {
    if site.subject.probed.is_none() || fit::compared(site.field).is_err() {
        return false;
    }
    let facts = site.probed.map(|finding| finding.facts);
    let verdict = facts.map_or(Verdict::Undecided, |facts| facts.change);
    let mut is_in_doubt = facts.is_none_or(ProbedField::is_in_doubt);
    let has_changed_in_place =
        facts.is_some_and(|facts| facts.reason == Some(Reason::DependsOnOthers));
    let standing = match verdict {
        Verdict::Replaces => {
            row.field = row.field.replaces();
            Standing::Holds
        }
        // What the block does is the best guess, and the louder one, unless the field was seen to
        // change in place.
        Verdict::Undecided if is_replaced_around && !has_changed_in_place => {
            row.field = row.field.replaces();
            row.facts
                .push(Fact::new(NAME, Stated::by_schema(TRUE)).with_standing(Standing::Inherited));
            return true;
        }
        Verdict::Conditional => {
            let mut conditions =
                facts.map(|facts| conditions(checker.arena, &facts.when, site)).unwrap_or_default();
            // Without keys, nothing says which old element a new one has changed from.
            if site.within.an_unkeyed_set {
                let count = conditions.len();
                conditions.retain(|each| NEED_NO_PAIRS.map(moving).contains(each));
                is_in_doubt |= conditions.len() < count;
            }
            row.field = row.field.replaces_when(checker.arena.alloc_slice_copy(&conditions));
            Standing::Holds
        }
        Verdict::InPlace => Standing::SwitchedOff,
        Verdict::ByMembers => Standing::Aside,
        Verdict::Undecided => Standing::Holds,
    };
    let is_id = site.block == site.subject.root()
        && is_engine_id(&site.field.name, site.field.presence == Presence::Computed);
    if is_in_doubt && !is_id {
        row.field = row.field.undecided();
    }
    row.facts.extend(
        stated(checker.arena, site).map(|stated| Fact::new(NAME, stated).with_standing(standing)),
    );
    verdict == Verdict::Replaces
}

pub(super) fn stated<'a>(arena: &'a Bump, site: &Site<'_, 'a>) -> Option<Stated<'a>> {
    let finding = site.probed?;
    let facts = finding.facts;
    Some(finding.stated(match facts.change {
        Verdict::Replaces => TRUE,
        Verdict::InPlace | Verdict::ByMembers => FALSE,
        Verdict::Conditional | Verdict::Undecided => {
            later(arena, move |speller, path| spell(facts, speller, path))
        }
    }))
}

fn spell(facts: &ProbedField, speller: Speller<'_>, path: &str) -> String {
    let literal = |value: &Json| speller.literal(path, spelling::json(&value.to_string()));
    let each = facts.when.iter().map(|step| match step {
        Move::Set => "{ from = { set = false } }".to_owned(),
        Move::Unset => "{ to = { set = false } }".to_owned(),
        Move::Edited => "{ from = { set = true }, to = { set = true } }".to_owned(),
        Move::Increases => r#"{ when = "increases" }"#.to_owned(),
        Move::Decreases => r#"{ when = "decreases" }"#.to_owned(),
        Move::Added => r#"{ when = "added" }"#.to_owned(),
        Move::Removed => r#"{ when = "removed" }"#.to_owned(),
        Move::Between(from, to) => spelling::table([("from", literal(from)), ("to", literal(to))]),
    });
    let doubt = facts.reason.map(|reason| format!("undecided: {}", reason.describe()));
    each.chain(doubt).collect::<Vec<_>>().join(", ")
}

fn conditions<'a>(arena: &'a Bump, moves: &[Move], site: &Site<'_, 'a>) -> Vec<Condition<'a>> {
    // A single value comes and goes as an element does, and by that test a stored zero can count as
    // unset.
    let is_single =
        matches!(site.field.shape, Shape::String | Shape::Number | Shape::Integer | Shape::Bool);
    let equals = |value: &Json| Test::Equals(&*arena.alloc_str(&value.to_string()));
    let mut all = Vec::new();
    for step in moves {
        all.push(match step {
            Move::Set if is_single => moving(Motion::Added),
            Move::Unset if is_single => moving(Motion::Removed),
            Move::Set if moves.contains(&Move::Added) => continue,
            Move::Unset if moves.contains(&Move::Removed) => continue,
            Move::Edited if moves.contains(&Move::Added) || moves.contains(&Move::Removed) => {
                continue;
            }
            Move::Set => Condition::On(Transition::new().from(UNSET)),
            Move::Unset => Condition::On(Transition::new().to(UNSET)),
            Move::Edited => Condition::On(Transition::new().from(Test::Set).to(Test::Set)),
            Move::Increases => moving(Motion::Increases),
            Move::Decreases => moving(Motion::Decreases),
            Move::Added => moving(Motion::Added),
            Move::Removed => moving(Motion::Removed),
            Move::Between(from, to) => {
                Condition::On(Transition::new().from(equals(from)).to(equals(to)))
            }
        });
    }
    all
}

/// Reports a verdict that the probe could not have given for such a field.
pub(super) fn check_fit(checker: &mut Checker<'_, '_>, site: &Site<'_, '_>) {
    let Some(finding) = site.probed else { return };
    let fits = match finding.facts.change {
        Verdict::Conditional => !finding.facts.when.is_empty(),
        Verdict::ByMembers => {
            finding.facts.when.is_empty() && !site.field.shape.blocks().is_empty()
        }
        Verdict::Replaces | Verdict::InPlace | Verdict::Undecided => finding.facts.when.is_empty(),
    };
    if !fits {
        checker.sink.push_once(misfit(&finding.span()));
    }
}

/// Warns if the conditions that are `written` take the place of the probe's, and lack one of its
/// directions.
pub(super) fn check_conditions<'a>(
    checker: &mut Checker<'_, 'a>,
    site: &Site<'_, 'a>,
    written: &[Condition<'a>],
    rule: &Span,
) {
    let directions = [
        (Move::Increases, Motion::Increases, "plans a replacement where it increases"),
        (Move::Decreases, Motion::Decreases, "plans a replacement where it decreases"),
        (Move::Added, Motion::Added, "plans a replacement where an element is added"),
        (Move::Removed, Motion::Removed, "plans a replacement where an element is removed"),
    ];
    // A hook or a test of values may cover any of them.
    if !written
        .iter()
        .all(|condition| directions.iter().any(|(_, motion, _)| moving(*motion) == *condition))
    {
        return;
    }
    for (step, motion, provider_does) in directions {
        if site.probed.is_some_and(|finding| finding.facts.when.contains(&step))
            && !written.contains(&moving(motion))
        {
            site.contradicts(checker, rule, provider_does);
        }
    }
}

/// Warns if a `rule` that holds for the field says otherwise than the provider did.
///
/// A condition on values may be one that the probe's own did not meet, or always met. And a scope's
/// field names another object whatever the provider plans.
pub(super) fn check_against<'a>(
    checker: &mut Checker<'_, 'a>,
    site: &Site<'_, 'a>,
    rule: &FieldRule<'a>,
) {
    let (Some(finding), Meaning::Replace(replace)) = (site.probed, &rule.meaning) else { return };
    let is_of_scope = || rule.rank == Rank::Implied && site.subject.has_in_scope(finding.path);
    // The probe has seen that such a key's update leaves the old object behind.
    let is_probed = rule.path.span.source.layer == Layer::Probed;
    let provider_does = match (replace, finding.facts.change) {
        (Replace::Always, Verdict::InPlace) if !is_of_scope() && !is_probed => {
            "plans a change in place"
        }
        (Replace::Never, Verdict::Replaces) => "plans a replacement",
        (Replace::Never, Verdict::Conditional) => "plans a replacement for some changes",
        (Replace::On(change), Verdict::Replaces) if change.only_motion().is_some() => {
            "plans a replacement for any change"
        }
        _ => return,
    };
    site.contradicts(checker, &rule.path.span, provider_does);
}
