//! For code that must work on plain values: remembers what was secret, and marks or hides it afterwards.

use super::{Secrets, conceal_sensitive, without_marks};
use crate::table::Resource;
use crate::value::{Map, Value};

/// The secrets that one call about one resource has seen.
#[derive(Default)]
pub struct Witness(Secrets);

impl Witness {
    /// Learns the texts of secret settings.
    pub fn note_settings(&mut self, settings: &Map) {
        self.0.note_texts_in(settings);
    }

    /// Learns what is secret in `values`, and gives them with no mark.
    pub fn reveal(&mut self, resource: &Resource<'_>, values: &Map) -> Map {
        let mut values = values.clone();
        conceal_sensitive(resource, &mut values);
        self.0.note(&values);
        values.into_iter().map(|(name, value)| (name, without_marks(&value))).collect()
    }

    /// Marks each place that was secret, and each text that quotes a secret.
    pub fn mark(&mut self, resource: &Resource<'_>, values: &mut Map) {
        conceal_sensitive(resource, values);
        self.0.spread([&mut *values]);
        values.values_mut().for_each(|value| self.mark_quotes(value));
    }

    /// `text`, with `[secret]` in the place of each secret.
    pub fn hide(&self, text: &str) -> String {
        let mut secrets: Vec<_> = self.0.texts.iter().collect();
        // One secret may hold another.
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        let mut text = text.to_owned();
        for secret in secrets {
            text = text.replace(secret, "[secret]").replace(&secret.escape_debug().to_string(), "[secret]");
        }
        text
    }

    fn mark_quotes(&self, value: &mut Value) {
        match value {
            Value::String(text) if self.0.texts.iter().any(|secret| text.contains(secret)) => value.conceal(),
            Value::List(items) => items.iter_mut().for_each(|item| self.mark_quotes(item)),
            Value::Map(members) => members.values_mut().for_each(|member| self.mark_quotes(member)),
            _ => {}
        }
    }
}
