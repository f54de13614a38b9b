//! Finds other spellings of a value for which the provider plans no change. One example proves no
//! general rule.

use schema_engine::terraform::cty::CtyType;
use schema_overlay::probed::{Reason, Respelling, Verdict};
use schema_runtime::Value;

use super::fields::{Field, FieldId, Slot};
use super::trial::{Outcome, Trial};
use super::{Study, candidates};

const MOST_LEVELS: usize = 2;
const ALL: [Respelling; 7] = [
    Respelling::Case,
    Respelling::Spaces,
    Respelling::Trim,
    Respelling::TrailingDot,
    Respelling::TrailingSlash,
    Respelling::Json,
    Respelling::Order,
];
const SUPPRESSED: Outcome = Outcome::Undecided(Reason::Suppressed);

/// One of a field's pair.
#[derive(Clone, Copy)]
enum Sample {
    First,
    Second,
}

impl Study<'_, '_> {
    pub(super) fn find_respellings(&mut self) {
        // A verdict shows that a value which really differs is planned as a change.
        for verdict in [Verdict::InPlace, Verdict::Replaces] {
            let mut ids = self
                .fields
                .studied(|field| field.facts.change == verdict && field.level <= MOST_LEVELS);
            // In a set, a plan cannot keep one member's spelling apart from the others'.
            ids.retain(|id| !self.fields.is_in_a_set(*id) && !self.fields[*id].is_timeout());
            for respelling in ALL {
                let mut trials = Vec::new();
                for &id in &ids {
                    trials.extend(self.respelled(id, Sample::First, Sample::First, respelling));
                }
                for (trial, answer) in trials.iter().zip(self.judge(&trials)) {
                    if answer.outcome == SUPPRESSED
                        && self.is_only_the_spelling(trial.id, respelling)
                    {
                        self.fields[trial.id].facts.ignores.push(respelling);
                    }
                }
            }
        }
    }

    /// A provider may compare a field with a sibling, which has the first sample too and was
    /// respelled in the same plan. Or it may ignore whatever it cannot parse. So each sample is
    /// respelled alone, and so is a real change.
    fn is_only_the_spelling(&mut self, id: FieldId, respelling: Respelling) -> bool {
        for sample in [Sample::First, Sample::Second] {
            let trial = self.respelled(id, sample, sample, respelling);
            if trial.is_some_and(|trial| self.judge_alone(&trial).outcome != SUPPRESSED) {
                return false;
            }
        }
        // Two elements in either order are the same two, and the verdict has shown that others are
        // a change.
        if respelling == Respelling::Order {
            return true;
        }
        let control = self.respelled(id, Sample::First, Sample::Second, respelling);
        control.is_none_or(|control| self.judge_alone(&control).outcome != SUPPRESSED)
    }

    /// From one sample as it is, to one in the other spelling.
    fn respelled(
        &self,
        id: FieldId,
        from: Sample,
        to: Sample,
        respelling: Respelling,
    ) -> Option<Trial> {
        let [before, _] = two_spellings(&self.fields[id], from, respelling)?;
        let [_, after] = two_spellings(&self.fields[id], to, respelling)?;
        Some(Trial { id, before: Slot::Value(before), after: Slot::Value(after) })
    }
}

fn two_spellings(field: &Field<'_>, sample: Sample, respelling: Respelling) -> Option<[Value; 2]> {
    let [own, other] = match (sample, field.pair.clone()) {
        (Sample::First, [first, second]) => [first, second],
        (Sample::Second, [first, second]) => [second, first],
    };
    let ty = field.member.plain_type()?;
    let text = own.as_str()?;
    // Any other format would be refused in most of these spellings.
    let is_word = field.pair == candidates::first_guess(ty);
    let is_json = text.starts_with('{');
    let respelled = match respelling {
        Respelling::Case if is_word || !field.facts.values.is_empty() || text.starts_with('/') => {
            Some(text.to_uppercase())
                .filter(|upper| upper != text)
                .unwrap_or_else(|| text.to_lowercase())
        }
        Respelling::Spaces if is_word => format!("{} {}", &text[..1], &text[1..]),
        Respelling::Trim if is_word && !field.facts.ignores.contains(&Respelling::Spaces) => {
            format!("{text}\n")
        }
        Respelling::TrailingDot if is_word => format!("{text}."),
        Respelling::TrailingSlash if is_word || text.contains("://") => format!("{text}/"),
        Respelling::Json if is_json => text.replacen(':', " : ", 1),
        Respelling::Order if matches!(ty, CtyType::List(_)) => {
            return Some([
                field.holding(&[own.clone(), other.clone()]),
                field.holding(&[other, own]),
            ]);
        }
        _ => return None,
    };
    let is_text = *candidates::element_type(ty) == CtyType::String;
    (is_text && respelled != text)
        .then(|| [text.into(), respelled.into()].map(|element| field.holding(&[element])))
}
