//! The provider's settings that are a part of the address.

use schema_overlay::probed::object::NamedBy;
use schema_runtime::Value;
use schema_runtime::table::Presence;

use super::address::Address;
use super::keys::Varied;
use super::{Doubt, Learner, Reference};
use crate::study::fields::FieldId;

impl Learner<'_, '_> {
    pub(super) fn find_scope(
        &self,
        reference: &Reference,
        varied: &[Varied],
    ) -> Result<Vec<String>, Doubt> {
        let mut scope = Vec::new();
        for (name, value) in self.settings_in(&reference.address) {
            let gives_way = varied.iter().any(|each| {
                !self.settings_in(&each.life.address).iter().any(|(other, _)| *other == name)
            });
            let counts = match self.study.fields.find(name) {
                Some(id) if self.keys.contains(&id) => self.follows_setting(reference, id, value),
                // A scope would let that field take the setting's place.
                Some(_) => return Err(NamedBy::Hole.into()),
                // A key that falls back on it, and stores what it took, says all by itself.
                None => !gives_way || self.keys.iter().any(|id| self.is_unstored_when_unset(*id)),
            };
            scope.extend(counts.then(|| name.to_owned()));
        }
        scope.sort();
        Ok(scope)
    }

    /// The settings whose values the address has. One value may lie within another.
    fn settings_in(&self, address: &Address) -> Vec<(&str, &str)> {
        let subject = self.study.subject;
        let mut settings = Vec::new();
        for member in subject.settings.members.iter().filter(|member| !member.sensitive) {
            let text = subject.configuration.get(&member.name).as_str();
            let text = text.filter(|text| !["", "true", "false"].contains(text));
            settings.extend(text.map(|text| (member.name.as_str(), text)));
        }
        settings.sort_by_key(|(_, text)| std::cmp::Reverse(text.len()));

        let mut rest = address.clone();
        settings.retain(|(_, text)| {
            let is_there = rest.has_word(text);
            rest.naming.values_mut().for_each(|part| *part = part.replace(*text, " "));
            is_there
        });
        settings
    }

    /// Whether the field, while it is unset, is whatever the setting is now. Otherwise it keeps what
    /// it was created with, and a scope would replace an object that the provider leaves alone.
    fn follows_setting(&self, reference: &Reference, id: FieldId, setting: &str) -> bool {
        let planned = reference.life.create.planned.get(&self.study.fields[id].member.name);
        *planned == Value::from(setting) || self.is_unstored_when_unset(id)
    }

    fn is_unstored_when_unset(&self, id: FieldId) -> bool {
        self.study.fields[id].owner.is_none()
            && self.study.fields[id].member.presence == Presence::Optional
            && self.study.holds_text(id)
            && self.facts_of(id).is_none_or(|facts| facts.default.is_none() && !facts.computed)
    }
}
