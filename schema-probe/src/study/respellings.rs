//! Finds other spellings of a value for which the provider plans no change. One example proves no general rule.

use schema_overlay::probed::{Reason, Respelling, Verdict};
use schema_runtime::Value;
use schema_runtime::internal::CtyType;

use super::fields::{Field, Slot};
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

impl Study<'_, '_> {
    pub(super) fn find_respellings(&mut self) {
        // A verdict shows that a value which really differs is planned as a change.
        for verdict in [Verdict::InPlace, Verdict::Replaces] {
            let mut ids = self.fields.studied(|field| field.facts.change == verdict && field.level <= MOST_LEVELS);
            // In a set, a plan cannot keep one member's spelling apart from the others'.
            ids.retain(|id| !self.fields.is_in_a_set(*id) && !self.fields[*id].is_timeout());
            for respelling in ALL {
                let mut trials = Vec::new();
                for &id in &ids {
                    let sides = two_spellings(&self.fields[id], respelling).map(|sides| sides.map(Slot::Value));
                    trials.extend(sides.map(|[before, after]| Trial { id, before, after }));
                }
                for (trial, answer) in trials.iter().zip(self.judge(&trials)) {
                    if answer.outcome == Outcome::Undecided(Reason::Suppressed) {
                        self.fields[trial.id].facts.ignores.push(respelling);
                    }
                }
            }
        }
    }
}

fn two_spellings(field: &Field<'_>, respelling: Respelling) -> Option<[Value; 2]> {
    let (ty, text) = (field.member.plain_type()?, field.pair[0].as_str()?);
    // Any other format would be refused in most of these spellings.
    let is_word = field.pair == candidates::first_guess(ty);
    let is_json = text.starts_with('{');
    let respelled = match respelling {
        Respelling::Case if is_word || !field.facts.values.is_empty() || text.starts_with('/') => {
            Some(text.to_uppercase()).filter(|upper| upper != text).unwrap_or_else(|| text.to_lowercase())
        }
        Respelling::Spaces if is_word => format!("{} {}", &text[..1], &text[1..]),
        Respelling::Trim if is_word && !field.facts.ignores.contains(&Respelling::Spaces) => format!("{text}\n"),
        Respelling::TrailingDot if is_word => format!("{text}."),
        Respelling::TrailingSlash if is_word || text.contains("://") => format!("{text}/"),
        Respelling::Json if is_json => text.replacen(':', " : ", 1),
        Respelling::Order if matches!(ty, CtyType::List(_)) => {
            let [first, second] = field.pair.clone();
            return Some([field.holding(&field.pair), field.holding(&[second, first])]);
        }
        _ => return None,
    };
    let is_text = *candidates::element_type(ty) == CtyType::String;
    (is_text && respelled != text).then(|| [text.into(), respelled.into()].map(|element| field.holding(&[element])))
}
