//! Finds the fields that exclude or need each other. A wrong constraint refuses a valid program, so
//! doubt drops one.

use std::collections::BTreeSet;

use schema_overlay::probed::{Placed, ProbedConstraint};

use super::Study;
use super::draft::Draft;
use super::fields::{FieldId, Fields};
use super::messages::Relation;

#[derive(Default)]
pub(super) struct Known {
    /// Each in both orders.
    conflicts: BTreeSet<(FieldId, FieldId)>,
    pub(super) needs: BTreeSet<(FieldId, FieldId)>,
    /// Each has members of one block, sorted.
    exactly_one: BTreeSet<Vec<FieldId>>,
    at_least_one: BTreeSet<Vec<FieldId>>,
    /// The groups that say what to write, although no rule can state them.
    other_groups: BTreeSet<(FieldId, Vec<FieldId>)>,
}

impl Known {
    pub(super) fn note(
        &mut self,
        fields: &Fields<'_>,
        relation: Relation,
        reporter: Option<FieldId>,
        others: &[String],
        draft: &Draft,
    ) {
        let found: Vec<_> = others.iter().filter_map(|path| fields.find(path)).collect();
        let is_whole = found.len() == others.len();
        let group: Vec<_> =
            found.iter().copied().chain(reporter).collect::<BTreeSet<_>>().into_iter().collect();
        let subjects = match relation {
            Relation::Excludes | Relation::Needs => Vec::from_iter(reporter),
            Relation::AtMostOne | Relation::AllOrNone => group.clone(),
            // Said of a group that has a member, it is about the values, as where one flag must be
            // true.
            Relation::AtLeastOne if group.iter().any(|id| draft.has(fields, Some(*id))) => return,
            Relation::ExactlyOne | Relation::AtLeastOne => {
                return self.note_group(fields, relation, reporter, group, is_whole);
            }
        };
        for first in subjects {
            for &second in group.iter().filter(|second| **second != first) {
                if matches!(relation, Relation::Needs | Relation::AllOrNone) {
                    self.needs.insert((first, second));
                } else {
                    self.conflicts.extend([(first, second), (second, first)]);
                }
            }
        }
    }

    /// A provider checks a group only where its reporter's block is, and a rule would check it
    /// where all members' is.
    fn note_group(
        &mut self,
        fields: &Fields<'_>,
        relation: Relation,
        reporter: Option<FieldId>,
        group: Vec<FieldId>,
        is_whole: bool,
    ) {
        let owner = reporter.and_then(|id| fields[id].owner);
        if !is_whole || group.iter().any(|id| fields[*id].owner != owner) {
            self.other_groups.extend(reporter.map(|reporter| (reporter, group)));
        } else if relation == Relation::ExactlyOne {
            self.at_least_one.remove(&group);
            self.exactly_one.insert(group);
        } else if !self.exactly_one.contains(&group) {
            self.at_least_one.insert(group);
        }
    }

    /// Each group of which a member must be set, after a field in the block that asks for it.
    pub(super) fn groups(&self) -> impl Iterator<Item = (FieldId, &[FieldId])> {
        let stated = self
            .exactly_one
            .iter()
            .chain(&self.at_least_one)
            .filter_map(|group| Some((*group.first()?, &group[..])));
        stated.chain(self.other_groups.iter().map(|(reporter, group)| (*reporter, &group[..])))
    }

    fn are_rivals(&self, a: FieldId, b: FieldId) -> bool {
        self.conflicts.contains(&(a, b)) || self.are_alternatives(a, b)
    }

    fn are_alternatives(&self, a: FieldId, b: FieldId) -> bool {
        a != b && self.exactly_one.iter().any(|group| group.contains(&a) && group.contains(&b))
    }

    pub(super) fn into_facts(self, fields: &Fields<'_>) -> Vec<Placed<ProbedConstraint>> {
        let path = |id: &FieldId| fields[*id].path.clone();
        // A block is there whenever a field in it is.
        let is_nested = |a: FieldId, b: FieldId| {
            fields.outwards(a).any(|id| id == b) || fields.outwards(b).any(|id| id == a)
        };
        let mut facts = BTreeSet::new();
        for (a, b) in self
            .conflicts
            .iter()
            .filter(|(a, b)| !is_nested(*a, *b) && !self.are_alternatives(*a, *b))
        {
            facts.extend(
                (path(a) < path(b)).then(|| ProbedConstraint::ConflictsWith([a, b].map(path))),
            );
        }
        for (a, b) in self.needs.iter().filter(|(a, b)| !is_nested(*a, *b)) {
            facts.insert(ProbedConstraint::RequiredWith([a, b].map(path)));
        }
        let paths = |group: &Vec<FieldId>| group.iter().map(path).collect();
        facts.extend(self.exactly_one.iter().map(paths).map(ProbedConstraint::ExactlyOneOf));
        facts.extend(self.at_least_one.iter().map(paths).map(ProbedConstraint::AtLeastOneOf));
        facts.into_iter().map(Placed::from).collect()
    }
}

impl Study<'_, '_> {
    /// An empty block is told which of its members it must have.
    pub(super) fn find_groups(&mut self) {
        _ = self.review(&Draft::default(), &[]);
        for blocks in self.fields.levels_of_blocks() {
            self.look_into(&blocks);
        }
    }

    fn look_into(&mut self, blocks: &[FieldId]) {
        let Ok(review) = self.review(&self.with_needed(Draft::of(&self.fields, blocks)), &[])
        else {
            return;
        };
        let hidden: Vec<_> =
            blocks.iter().copied().filter(|id| self.is_hidden(&review, *id)).collect();
        if blocks.len() > 1 && !hidden.is_empty() {
            hidden.chunks(hidden.len().div_ceil(2)).for_each(|half| self.look_into(half));
        }
    }

    pub(super) fn find_pairs(&mut self) {
        let optional: Vec<_> =
            self.fields.ids().filter(|id| self.is_optional_and_in_reach(*id)).collect();
        // Any two fields differ in some bit of their position, so each is once written without the
        // other.
        for bit in 0..usize::BITS - optional.len().saturating_sub(1).leading_zeros() {
            for wanted in [0, 1] {
                let positions = (0..optional.len()).filter(|at| at >> bit & 1 == wanted);
                let half: Vec<_> = positions.map(|at| optional[at]).collect();
                _ = self.review(&Draft::of(&self.fields, &half), &[]);
            }
        }
        _ = self.review(&Draft::of(&self.fields, &optional), &[]);

        // The older SDK reports one conflict of each field, so a field is asked again without those
        // that it has named.
        let involved: BTreeSet<_> =
            self.constraints.conflicts.iter().map(|(first, _)| *first).collect();
        for &id in involved.iter().filter(|_| involved.len() > 2) {
            let mut asked_with = usize::MAX;
            loop {
                let company: Vec<_> = involved
                    .iter()
                    .copied()
                    .filter(|other| self.may_accompany(*other, id))
                    .collect();
                if company.len() < 2 || company.len() == asked_with {
                    break;
                }
                asked_with = company.len();
                _ = self.review(&Draft::of(&self.fields, &company), &[]);
            }
        }
    }

    /// A provider's own validator may give a stock message for one value alone, so each pair must
    /// hold for another.
    pub(super) fn confirm_pairs(&mut self) {
        // The older SDK does not look at values.
        if self.dialogue.is_legacy() {
            return;
        }
        let mut known = std::mem::take(&mut self.constraints);
        let mut reported_for_other_values = |ids: &[FieldId]| {
            let mut draft = Draft::default();
            ids.iter().for_each(|id| draft.set(&self.fields, *id, self.fields[*id].other()));
            _ = self.review(&draft, &[]);
            std::mem::take(&mut self.constraints)
        };
        known.needs.retain(|pair| reported_for_other_values(&[pair.0]).needs.contains(pair));
        known
            .conflicts
            .retain(|pair| reported_for_other_values(&[pair.0, pair.1]).conflicts.contains(pair));
        self.constraints = known;
    }

    fn is_optional_and_in_reach(&self, id: FieldId) -> bool {
        let field = &self.fields[id];
        !field.is_required() && (field.is_studied || field.member.write_only && !field.is_block())
    }

    fn may_accompany(&self, other: FieldId, id: FieldId) -> bool {
        let mut others = self.fields.outwards(other);
        !others.any(|theirs| {
            self.fields.outwards(id).any(|own| self.constraints.are_rivals(own, theirs))
        })
    }
}
