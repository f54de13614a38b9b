//! For code that must work on plain values: remembers what was secret, and marks or hides it
//! afterwards.

use super::copies::spellings;
use super::{Secrets, conceal_sensitive};
use crate::table::Resource;
use crate::value::{Map, Value};

/// A shorter line of a secret, such as a brace, says nothing of it.
const SHORTEST_LINE: usize = 8;

/// The secrets that one call about one resource has seen.
#[derive(Default)]
pub struct Witness(Secrets);

impl Witness {
    /// Learns the texts of secret settings.
    pub fn note_settings(&mut self, settings: &Map) {
        self.0.note_texts_in(settings);
    }

    /// Learns the texts that `other` has seen.
    pub fn hear_from(&mut self, other: &Witness) {
        self.0.texts.extend(other.0.texts.iter().cloned());
    }

    /// Learns what is secret in `values`, and gives them with no mark.
    pub fn reveal(&mut self, resource: &Resource<'_>, values: &Map) -> Map {
        let mut values = values.clone();
        conceal_sensitive(resource, &mut values);
        self.0.note(&values);
        values.into_iter().map(|(name, value)| (name, value.without_marks())).collect()
    }

    /// Marks each place that was secret, and each text that quotes a secret.
    pub fn mark(&mut self, resource: &Resource<'_>, values: &mut Map) {
        conceal_sensitive(resource, values);
        self.0.spread([&mut *values]);
        let secrets = self.sought();
        values.values_mut().for_each(|value| mark_quotes(value, &secrets));
    }

    /// `text`, with `[secret]` in the place of each secret.
    pub fn hide(&self, text: &str) -> String {
        let mut text = text.to_owned();
        // A key may be printed line by line.
        let lines = self.0.texts.iter().flat_map(|secret| secret.lines()).map(str::trim);
        let long_lines = lines.filter(|line| line.len() >= SHORTEST_LINE).map(str::to_owned);
        for secret in self.sought().into_iter().chain(long_lines) {
            text = text.replace(&secret, "[secret]");
        }
        text
    }

    /// Each spelling of each secret, that of `{:?}` too. The longest come first, since one may hold
    /// another.
    fn sought(&self) -> Vec<String> {
        let mut all = Vec::new();
        for secret in &self.0.texts {
            all.extend(spellings(secret));
            all.push(secret.escape_debug().to_string());
            let quoted = format!("{secret:?}");
            all.push(quoted[1..quoted.len() - 1].to_owned());
        }
        all.sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
        all
    }
}

fn mark_quotes(value: &mut Value, secrets: &[String]) {
    match value {
        Value::String(text) if secrets.iter().any(|secret| text.contains(secret)) => {
            value.conceal()
        }
        Value::List(items) => items.iter_mut().for_each(|item| mark_quotes(item, secrets)),
        Value::Map(members) => members.values_mut().for_each(|member| mark_quotes(member, secrets)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Block;

    #[test]
    fn a_secret_is_hidden_as_rust_quotes_it_and_line_by_line() {
        let secret = "it's\u{a0}the first line\nand this is the second";
        let mut witness = Witness::default();
        witness.note_settings(&Map::from([("key".into(), Value::from(secret).into_secret())]));
        assert_eq!(witness.hide(&format!("{secret:?}")), "\"[secret]\"");
        assert_eq!(witness.hide("2: and this is the second"), "2: [secret]");
    }

    #[test]
    fn a_secret_is_found_however_it_is_escaped() {
        let table = Resource::new("t", const { &Block::new(&[]) });
        let mut witness = Witness::default();
        witness
            .reveal(&table, &Map::from([("password".into(), Value::from("p@\"<w").into_secret())]));
        for quote in ["p@\"<w", r#"p@\"<w"#, r#"p@\"\u003cw"#, "p%40%22%3Cw"] {
            let text = format!("at {quote}!");
            assert_eq!(witness.hide(&text), "at [secret]!");
            let mut values =
                Map::from([("url".into(), text.into()), ("other".into(), "plain".into())]);
            witness.mark(&table, &mut values);
            assert!(values["url"].is_secret() && !values["other"].is_secret(), "{quote}");
        }
    }
}
