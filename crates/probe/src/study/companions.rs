//! The other fields that must be set before the provider will plan something.

use schema_engine::terraform::cty::CtyType;
use schema_runtime::Value;

use super::dialogue::Failure;
use super::draft::Draft;
use super::fields::{FieldId, Slot};
use super::{Study, messages};

const MOST_ATTEMPTS_FOR_THE_RESOURCE: usize = 40;
const MOST_ATTEMPTS: usize = 10;
const MOST_VALUES_OF_A_COMPANION: usize = 4;

impl Study<'_, '_> {
    /// A block such as `fixed_response` counts only where an enum beside it says `fixed-response`.
    pub(super) fn find_selectors(&mut self) {
        let letters = |name: &str| name.replace(['_', '-'], "").to_lowercase();
        for block in self.fields.studied(|field| field.is_block() && !field.is_required()) {
            let name = letters(&self.fields[block].member.name);
            let mut fitting = Vec::new();
            for &id in &self.fields.inside(self.fields[block].owner).members {
                let values = self.fields[id]
                    .facts
                    .values
                    .iter()
                    .filter(|value| name.starts_with(&letters(value)));
                fitting.extend(values.map(|value| {
                    (value.len(), id, self.fields[id].holding(&[value.as_str().into()]))
                }));
            }
            if let Some((_, selector, value)) =
                fitting.into_iter().max_by_key(|(length, ..)| *length)
            {
                self.fields[block].inside.companions.insert(selector, Slot::Value(value));
            }
        }
    }

    /// Adds the fields that those in `draft` are known to need.
    pub(super) fn with_needed(&self, mut draft: Draft) -> Draft {
        for &(first, second) in &self.constraints.needs {
            if draft.mentions(first) && !draft.mentions(second) {
                draft.set(&self.fields, second, self.fields[second].usual());
            }
        }
        draft
    }

    /// Makes a draft as valid as is known. It goes by the fields that are mentioned and not by
    /// their values, so that both sides of a change get the same.
    pub(super) fn completed(&self, mut draft: Draft) -> Draft {
        let fields = &self.fields;
        // The innermost come first, and keep what they have set.
        let owners: Vec<_> = [None].into_iter().chain(fields.ids().map(Some)).collect();
        for &owner in owners.iter().rev() {
            let is_there = match owner {
                Some(id) if !fields[id].is_block() => draft.mentions(id),
                _ => draft.has(fields, owner),
            };
            for (id, slot) in fields.inside(owner).companions.iter().filter(|_| is_there) {
                if !draft.mentions(*id) {
                    draft.set(fields, *id, slot.clone());
                }
            }
        }
        for (reporter, group) in self.constraints.groups() {
            if draft.has(fields, fields[reporter].owner)
                && !group.iter().any(|id| draft.has(fields, Some(*id)))
                && let Some(&first) = group.iter().find(|id| fields[**id].is_studied)
            {
                draft.set(fields, first, fields[first].usual());
            }
        }
        self.with_needed(draft)
    }

    /// Calls `attempt`, and while the provider refuses, tries companions for `subject`. Those that
    /// help are kept.
    pub(super) fn insist<T>(
        &mut self,
        subject: Option<FieldId>,
        attempt: impl Fn(&mut Self) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let first = attempt(self);
        let Err(Failure::Refused(complaint)) = &first else { return first };
        let original = self.fields.inside(subject).companions.clone();
        let most = if subject.is_none() { MOST_ATTEMPTS_FOR_THE_RESOURCE } else { MOST_ATTEMPTS };
        let mut heard = vec![complaint.clone()];
        let mut tried = Vec::new();
        while tried.len() < most && (subject.is_none() || !self.fields.is_large) {
            let ideas = self.ideas(subject, heard.last().unwrap_or(complaint));
            let Some(idea) = ideas.into_iter().find(|idea| !tried.contains(idea)) else { break };
            tried.push(idea.clone());
            let before = self.fields.inside(subject).companions.clone();
            self.fields.inside_mut(subject).companions.extend(idea);
            match attempt(self) {
                Ok(success) => return Ok(success),
                // Another complaint may be the next check's.
                Err(Failure::Refused(next)) if !heard.contains(&next) => heard.push(next),
                Err(Failure::Refused(_)) => self.fields.inside_mut(subject).companions = before,
                Err(Failure::Crashed(_) | Failure::GivenUp(_)) => break,
            }
        }
        self.fields.inside_mut(subject).companions = original;
        first
    }

    /// First the fields that `complaint` names or that can take a value which it names, and then
    /// any required enum.
    pub(super) fn ideas(
        &self,
        subject: Option<FieldId>,
        complaint: &str,
    ) -> Vec<Vec<(FieldId, Slot)>> {
        let mut best = Vec::new();
        let mut likely = Vec::new();
        let mut blind = Vec::new();
        let mut together = Vec::new();
        let around: Vec<_> = subject.into_iter().flat_map(|id| self.fields.outwards(id)).collect();
        for id in self.fields.studied(|_| true).into_iter().filter(|id| !around.contains(id)) {
            let field = &self.fields[id];
            let is_named =
                |id: FieldId| messages::mention(complaint, &self.fields[id].member.name).is_some();
            let mut outer = self.fields.outwards(id).skip(1);
            let is_at_hand = outer.all(|block| {
                around.contains(&block) || self.fields[block].is_required() || is_named(block)
            });
            if !is_at_hand {
                continue;
            }
            let slot = |value: &String| (id, Slot::Value(field.holding(&[value.as_str().into()])));
            let (quoted, others): (Vec<_>, Vec<_>) = field
                .facts
                .values
                .iter()
                .partition(|value| messages::mention(complaint, value).is_some());
            let others = others.into_iter().take(MOST_VALUES_OF_A_COMPANION).map(slot);
            let quoted = quoted.into_iter().take(MOST_VALUES_OF_A_COMPANION).map(slot);
            if is_named(id) {
                together.extend((!field.is_required()).then(|| (id, field.usual())));
                best.extend(quoted);
                likely.extend(others);
                likely.extend(self.plain_ideas(id).into_iter().map(|slot| (id, slot)));
            } else {
                likely.extend(quoted);
                blind.extend(others.filter(|_| field.is_required()));
            }
        }
        let alone = |ideas: Vec<_>| ideas.into_iter().map(|idea| vec![idea]);
        let together = (together.len() > 1).then_some(together);
        alone(best).chain(alone(likely)).chain(together).chain(alone(blind)).collect()
    }

    fn plain_ideas(&self, id: FieldId) -> Vec<Slot> {
        let field = &self.fields[id];
        match field.member.plain_type() {
            Some(CtyType::Bool) => [true, false].map(|flag| Slot::Value(Value::Bool(flag))).into(),
            _ if field.is_required() => Vec::new(),
            _ => vec![field.usual()],
        }
    }
}
