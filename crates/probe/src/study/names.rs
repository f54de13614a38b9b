//! Finds the lengths and characters that validation allows in a resource's own name.

use schema_engine::terraform::cty::CtyType;
use schema_overlay::probed::NameLimits;

use super::dialogue::Failure;
use super::draft::Draft;
use super::fields::{FieldId, Slot};
use super::{Study, candidates};

const LONGEST_TRIED: usize = 2048;
/// A character to try, and its class as a `charset` spells it. The hyphen comes last, where it is
/// no range.
const CLASSES: [(char, &str); 5] = [('A', "A-Z"), ('1', "0-9"), ('.', "."), ('_', "_"), ('-', "-")];

impl Study<'_, '_> {
    pub(super) fn find_name_limits(&mut self) {
        let noun = self.subject.name.rsplit('_').next().unwrap_or_default();
        for name in
            ["name".to_owned(), noun.to_owned(), format!("{noun}_id"), format!("{noun}_name")]
        {
            let is_word = |id: &FieldId| {
                let field = &self.fields[*id];
                field.member.plain_type() == Some(&CtyType::String)
                    && field.pair == candidates::first_guess(&CtyType::String)
            };
            if let Some(id) = self.fields.find(&name).filter(is_word) {
                self.fields[id].facts.name = self.limits_of(id).ok().flatten();
            }
        }
    }

    /// What a name must be like, unless the field takes anything, or not even a plain word.
    fn limits_of(&mut self, id: FieldId) -> Result<Option<NameLimits>, Failure> {
        let known = candidates::MARK.len();
        if self.takes(id, &format!("a !{}", "a".repeat(LONGEST_TRIED)))?
            || !self.takes(id, &"a".repeat(known))?
        {
            return Ok(None);
        }
        let min_length = self.last_valid_length(id, known, 0)?;
        let max_length = match self.takes(id, &"a".repeat(LONGEST_TRIED))? {
            true => None,
            false => Some(self.last_valid_length(id, known, LONGEST_TRIED)?),
        };
        let mut charset = "a-z".to_owned();
        for (character, class) in CLASSES {
            if self.takes(id, &format!("aa{character}aa"))? {
                charset += class;
            }
        }
        Ok(Some(NameLimits { min_length, max_length, charset }))
    }

    fn last_valid_length(
        &mut self,
        id: FieldId,
        mut valid: usize,
        mut invalid: usize,
    ) -> Result<usize, Failure> {
        while valid.abs_diff(invalid) > 1 {
            let middle = valid.midpoint(invalid);
            if self.takes(id, &"a".repeat(middle))? {
                valid = middle;
            } else {
                invalid = middle;
            }
        }
        Ok(valid)
    }

    fn takes(&mut self, id: FieldId, name: &str) -> Result<bool, Failure> {
        let mut draft = Draft::default();
        draft.set(&self.fields, id, Slot::Value(name.into()));
        Ok(!self.review(&self.with_needed(draft), &[id])?.refused.contains_key(&id))
    }
}
