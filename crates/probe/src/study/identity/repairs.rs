//! Other values for an input that the provider cannot parse, in the form that its error shows.

use std::sync::LazyLock;

use regex::Regex;
use schema_runtime::Value;

use super::Learner;
use super::coaxing::Change;
use crate::study::candidates::{self, WORDS};
use crate::study::draft::Draft;
use crate::study::fields::{FieldId, Slot};
use crate::study::messages::{example_id, listed_values, mention};

const MOST_STEPS_OF_MENDING: usize = 8;
const MOST_GUESSES: usize = 3;

impl Learner<'_, '_> {
    /// Applies the overlay's `forms` to each value that validation still refuses.
    pub(super) fn mend_invalid_values(&mut self) {
        let forms = &self.study.subject.setup.forms;
        let mut ids = self.study.fields.studied(|field| !field.is_block());
        ids.retain(|id| self.study.holds_text(*id) && self.study.unsettled.contains(id));
        for _ in 0..MOST_STEPS_OF_MENDING {
            if ids.is_empty() || forms.is_empty() {
                return;
            }
            let draft = self.study.with_needed(Draft::of(&self.study.fields, &ids));
            let Ok(review) = self.study.review(&draft, &ids) else { return };
            ids.retain(|id| {
                let complaint = review.refused.get(id);
                let mended = complaint
                    .and_then(|complaint| self.given_forms(*id, complaint).into_iter().next());
                let Some(pair) = mended else { return false };
                self.study.fields[*id].pair = pair;
                true
            });
        }
    }

    /// What the overlay's `forms` make of a field's values.
    fn given_forms(&self, id: FieldId, complaint: &str) -> Vec<[Value; 2]> {
        let own = &self.study.fields[id].pair;
        let word = self.marker(id, &self.study.fields[id].usual()).unwrap_or(WORDS[0].to_owned());
        let refused =
            own[0].as_str().unwrap_or_default().replace(&word, "{}").replace(WORDS[0], "{}");
        let mut pairs = Vec::new();
        for form in &self.study.subject.setup.forms {
            pairs.extend(form.mend(complaint, &refused).map(|template| filled(&template)));
        }
        pairs.retain(|pair| pair != own);
        pairs
    }

    /// The text inputs that `complaint` quotes or names. If it points to none, those that are set.
    fn culprits(&self, complaint: &str, subject: Option<FieldId>) -> (Vec<FieldId>, bool) {
        let least = self.draft_with(&[]);
        let mut all =
            self.study.fields.studied(|field| !field.is_block() && field.facts.values.is_empty());
        all.retain(|id| self.study.holds_text(*id));
        all.retain(|id| subject.map_or(self.slot_in(&least, *id).is_some(), |only| only == *id));
        let is_quoted = |id: &FieldId| {
            let mut texts = self.study.fields[*id].pair.iter().filter_map(Value::as_str);
            texts.any(|text| mention(complaint, text).is_some())
        };
        let is_named =
            |id: &FieldId| mention(complaint, &self.study.fields[*id].member.name).is_some();
        // An error mostly starts with the object's name, and ends with the cause.
        let mut blamed: Vec<_> =
            all.iter().copied().filter(|id| is_quoted(id) || is_named(id)).collect();
        blamed.sort_by_key(|id| {
            let text = self.study.fields[*id].pair[0].as_str().unwrap_or_default();
            (!is_named(id) || !is_quoted(id), std::cmp::Reverse(complaint.rfind(text)))
        });
        if blamed.is_empty() { (all, false) } else { (blamed, true) }
    }

    /// Values in a form that the error spells out.
    pub(super) fn shown_forms(&self, complaint: &str, subject: Option<FieldId>) -> Vec<Change> {
        let mut changes = Vec::new();
        for id in self.culprits(complaint, subject).0 {
            let mut pairs = self.given_forms(id, complaint);
            pairs.extend(example_id(complaint).map(|id| [id.into(), format!("{id}b").into()]));
            if let [first, second, ..] = &listed_values(complaint)[..] {
                pairs.push(candidates::texts(&[first, second]));
            }
            pairs.extend(templates(complaint).iter().map(|template| filled(template)));
            changes.extend(self.new_values(id, pairs).map(|pair| Change::Values(id, pair)));
        }
        changes
    }

    /// Values in a common format that the error or the field's name speaks of.
    pub(super) fn guessed_forms(&self, complaint: &str, subject: Option<FieldId>) -> Vec<Change> {
        let (culprits, are_blamed) = self.culprits(complaint, subject);
        let mut changes = Vec::new();
        for id in culprits {
            let name = &self.study.fields[id].member.name;
            let samples = if are_blamed { &self.study.subject.setup.samples[..] } else { &[] };
            let pairs = candidates::formats(name, complaint, samples);
            let guesses = self.new_values(id, pairs).take(MOST_GUESSES);
            changes.extend(guesses.map(|pair| Change::Guess(id, pair)));
        }
        changes
    }

    fn new_values(&self, id: FieldId, pairs: Vec<[Value; 2]>) -> impl Iterator<Item = [Value; 2]> {
        let marked = pairs.into_iter().map(move |pair| self.marked(id, pair));
        marked.filter(move |pair| *pair != self.study.fields[id].pair)
    }

    /// Optional inputs that the create may need: those that the error names in the service's
    /// spelling, and those that a plan would try.
    pub(super) fn companions_for(&self, complaint: &str) -> Vec<Vec<(FieldId, Slot)>> {
        let letters = |text: &str| text.replace(['_', ' '], "").to_lowercase();
        let words: Vec<_> = complaint.split(|c: char| !c.is_alphanumeric()).map(letters).collect();
        let mut ideas = Vec::new();
        for id in self.study.fields.studied(|field| field.owner.is_none() && !field.is_required()) {
            let field = &self.study.fields[id];
            if words.contains(&letters(&field.member.name)) && !field.is_timeout() {
                ideas.push(vec![(id, field.usual())]);
            }
        }
        ideas.extend(self.study.ideas(None, complaint));
        ideas
    }
}

/// The two values of a template, in which `{}` is the word that tells them apart.
fn filled(template: &str) -> [Value; 2] {
    WORDS.map(|word| template.replace("{}", word).into())
}

/// The paths with placeholders that an error shows, such as `projects/{project}/keys/{key}`, or
/// `projects/([^/]+)/keys/(?P<key>.+)`. Each placeholder becomes `{}`.
fn templates(complaint: &str) -> Vec<String> {
    const PLACEHOLDER: &str =
        r"\{\{?[\w-]+\}?\}|<[\w-]+>|\((?:\?P<\w+>)?(?:\[\^/\]|\.)[+*]\)|\[\^/\]\+";
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        let step = format!(r"(?:{PLACEHOLDER}|[\w.-]+)");
        Regex::new(&format!("/?{step}(?:/{step})+")).expect("the pattern is valid")
    });
    static ONE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(PLACEHOLDER).expect("the pattern is valid"));
    let paths = PATH.find_iter(complaint).map(|found| found.as_str());
    paths
        .filter(|path| ONE.is_match(path))
        .map(|path| ONE.replace_all(path, "{}").into_owned())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::templates;

    #[test]
    fn a_form_is_read_from_a_template_or_a_regular_expression() {
        for complaint in [
            "expected `sites/{{site}}/keys/{key_id}`, got a/b",
            "it does not match [^sites/(?P<site>[^/]+)/keys/(.+)$]",
            "use sites/<site>/keys/[^/]+ here",
        ] {
            assert_eq!(templates(complaint), ["sites/{}/keys/{}"], "{complaint}");
        }
    }
}
