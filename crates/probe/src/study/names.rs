//! Finds what validation asks of a resource's own name, and proves it on drawn names.

use bumpalo::Bump;
use schema_engine::terraform::cty::CtyType;
use schema_overlay::probed::name::{Drawn, NameLimits, in_place_of_defaults};
use schema_runtime::create::NameRule;
use schema_runtime::identity::is_own_name;
use schema_runtime::table::Naming;

use super::Study;
use super::dialogue::Failure;
use super::draft::Draft;
use super::fields::{Field, FieldId, Slot};

const LONGEST_TRIED: usize = 2048;
/// The lengths at which a plain word is looked for.
const LIKELY_LENGTHS: [usize; 4] = [6, 4, 16, 40];
/// A character to try, and its class as a `charset` spells it. The hyphen comes last, where it is
/// no range.
const CLASSES: [(char, &str); 5] = [('A', "A-Z"), ('1', "0-9"), ('.', "."), ('_', "_"), ('-', "-")];
const ODD_TEXT: &str = r#"-9A é!"$%&'()*+,./:;<=>?@[\]^_`{|}~#"#;
const SHORT_AND_ODD_STEMS: [&str; 7] =
    ["a", "7", "-", "Web_DB.Main", r#"module.db["eu west/é"]"#, "_a--b..c__d-.e._", "9lives."];
const DRAWS_FOR_A_STEM: usize = 2;
/// Where an API in the style of Kubernetes has an object's name.
const NESTED_NAME: &str = "metadata.name";

/// The name that is being studied, with a length at which it may be all `a`.
#[derive(Clone, Copy)]
struct Name {
    id: FieldId,
    length: usize,
}

impl Name {
    /// A valid word, with `text` in place of its letters from `position` on.
    fn with(self, position: usize, text: &str) -> String {
        let rest = self.length.saturating_sub(position + text.len());
        format!("{}{text}{}", "a".repeat(position), "a".repeat(rest))
    }
}

impl Study<'_, '_> {
    pub(super) fn find_name_limits(&mut self) {
        let type_name = self.subject.name;
        let noun = type_name.rsplit('_').next().unwrap_or_default();
        let may_name_object = |field: &Field<'_>| {
            let is_called_so = field.path == noun || is_own_name(type_name, &field.path);
            field.member.plain_type() == Some(&CtyType::String)
                && (field.owner.is_none() && is_called_so || field.path == NESTED_NAME)
        };
        for id in self.fields.studied(may_name_object) {
            self.dialogue.renew();
            if let Ok((drawn, limits)) = self.study_name(id) {
                self.fields[id].facts.drawn = Some(drawn);
                self.fields[id].facts.name = limits;
            }
        }
    }

    /// There are no limits where the field takes anything, or not even a plain word.
    fn study_name(&mut self, id: FieldId) -> Result<(Drawn, Option<NameLimits>), Failure> {
        let Some(name) = self.plain_word(id)? else { return Ok((Drawn::FixedForm, None)) };
        let anything = format!("{ODD_TEXT}{}", "a".repeat(LONGEST_TRIED));
        if self.takes(id, &anything)? && self.takes_drawn_names(id, None)? {
            return Ok((Drawn::Valid, None));
        }
        let limits = self.limits_of(name)?;
        // A pattern may ask for more than was learned, and still take mere letters and digits.
        let plainest = NameLimits {
            charset: if limits.charset.contains("0-9") { "a-z0-9" } else { "a-z" }.to_owned(),
            first_charset: Some("a-z".to_owned()),
            last_charset: limits.last_charset.as_ref().map(|_| "a-z".to_owned()),
            forbidden: Vec::new(),
            ..limits.clone()
        };
        for candidate in [&limits, &plainest] {
            if self.takes_drawn_names(id, Some(candidate))? {
                return Ok((Drawn::Valid, Some(candidate.clone())));
            }
        }
        Ok((Drawn::Refused, Some(limits)))
    }

    fn plain_word(&mut self, id: FieldId) -> Result<Option<Name>, Failure> {
        for length in LIKELY_LENGTHS {
            if self.takes(id, &"a".repeat(length))? {
                return Ok(Some(Name { id, length }));
            }
        }
        Ok(None)
    }

    fn limits_of(&mut self, name: Name) -> Result<NameLimits, Failure> {
        let min_length = self.last_valid_length(name, 0)?;
        let max_length = match self.takes(name.id, &"a".repeat(LONGEST_TRIED))? {
            true => None,
            false => Some(self.last_valid_length(name, LONGEST_TRIED)?),
        };
        let inner = self.classes_at(name, name.length / 2, &CLASSES)?;
        let first = self.classes_at(name, 0, &inner)?;
        let last = self.classes_at(name, name.length - 1, &inner)?;
        let mut marks: Vec<_> = inner.iter().map(|(character, _)| *character).collect();
        marks.retain(|character| !character.is_alphanumeric());
        Ok(NameLimits {
            min_length,
            max_length,
            charset: charset(&inner),
            first_charset: (first != inner).then(|| charset(&first)),
            last_charset: (last != inner).then(|| charset(&last)),
            forbidden: self.forbidden_runs(name, &marks)?,
            reserved_prefixes: self.reserved_prefixes(name, &marks, max_length)?,
        })
    }

    fn last_valid_length(&mut self, name: Name, mut invalid: usize) -> Result<usize, Failure> {
        let mut valid = name.length;
        while valid.abs_diff(invalid) > 1 {
            let middle = valid.midpoint(invalid);
            if self.takes(name.id, &"a".repeat(middle))? {
                valid = middle;
            } else {
                invalid = middle;
            }
        }
        Ok(valid)
    }

    /// Those of the `classes` that a name may have at `position`.
    fn classes_at(
        &mut self,
        name: Name,
        position: usize,
        classes: &[(char, &'static str)],
    ) -> Result<Vec<(char, &'static str)>, Failure> {
        let mut taken = Vec::new();
        for class in classes {
            if self.takes(name.id, &name.with(position, &class.0.to_string()))? {
                taken.push(*class);
            }
        }
        Ok(taken)
    }

    fn forbidden_runs(&mut self, name: Name, marks: &[char]) -> Result<Vec<String>, Failure> {
        let mut forbidden = Vec::new();
        for first in marks {
            for second in marks {
                let run = format!("{first}{second}");
                if !self.takes(name.id, &name.with(name.length / 2 - 1, &run))? {
                    forbidden.push(run);
                }
            }
        }
        Ok(forbidden)
    }

    /// A cloud keeps its own name for itself, and each of its types starts with that.
    fn reserved_prefixes(
        &mut self,
        name: Name,
        marks: &[char],
        max_length: Option<usize>,
    ) -> Result<Vec<String>, Failure> {
        let word = self.subject.name.split('_').next().unwrap_or_default();
        let mut candidates = vec![word.to_owned()];
        candidates.extend(marks.iter().map(|mark| format!("{word}{mark}")));
        let mut reserved: Vec<String> = Vec::new();
        for prefix in candidates {
            let sample = name.with(0, &format!("{prefix}aa"));
            let is_open = max_length.is_none_or(|most| sample.len() <= most)
                && !reserved.iter().any(|shorter| prefix.starts_with(shorter));
            if is_open && !self.takes(name.id, &sample)? {
                reserved.push(prefix);
            }
        }
        Ok(reserved)
    }

    /// Whether validation takes the names that a bare `autoname` would give within `limits`.
    fn takes_drawn_names(
        &mut self,
        id: FieldId,
        limits: Option<&NameLimits>,
    ) -> Result<bool, Failure> {
        let arena = Bump::new();
        let mut namings = limits.map(|limits| limits.namings(&arena)).unwrap_or_default();
        namings.extend(in_place_of_defaults(&namings));
        namings.push(Naming::Truncate);
        let Ok(rule) = NameRule::new(&namings) else { return Ok(false) };

        let long_stem = "Very-long_stem.".repeat(LONGEST_TRIED / 16);
        let mut numbers = fixed_numbers();
        for stem in [self.subject.name, &long_stem].into_iter().chain(SHORT_AND_ODD_STEMS) {
            for _ in 0..DRAWS_FOR_A_STEM {
                let Ok(drawn) = rule.generate(stem, "", None, &mut numbers) else {
                    return Ok(false);
                };
                if !self.takes(id, &drawn)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn takes(&mut self, id: FieldId, name: &str) -> Result<bool, Failure> {
        let mut draft = Draft::default();
        draft.set(&self.fields, id, Slot::Value(name.into()));
        Ok(!self.review(&self.with_needed(draft), &[id])?.refused.contains_key(&id))
    }
}

fn charset(classes: &[(char, &str)]) -> String {
    ["a-z"].into_iter().chain(classes.iter().map(|(_, class)| *class)).collect()
}

/// Numbers that are spread like random ones, and are the same in every run.
fn fixed_numbers() -> impl FnMut() -> u64 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    let mut count = 0u64;
    move || {
        count += 1;
        (count * count).wrapping_mul(GOLDEN_RATIO) >> 32
    }
}
