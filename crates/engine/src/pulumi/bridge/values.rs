//! Values from one engine's names and shapes to the other's. Secrets stay secret, and what is not
//! known passes through.

use schema_runtime::document::pulumi::decode;
use schema_runtime::record::DEFAULTS as PULUMI_DEFAULTS;
use schema_runtime::value::tagged::TAG as PULUMI_TAG;
use schema_runtime::{Map, Number, Value};

use super::names::{camel_case, snake_case};
use super::{Fields, Form};

/// A double holds every number with this many digits.
const SAFE_DIGITS: usize = 15;

#[derive(Clone, Copy, PartialEq)]
enum Towards {
    Terraform,
    Pulumi,
}

impl Fields {
    pub fn to_terraform(&self, members: &Map) -> Map {
        self.translate(members, Towards::Terraform)
    }

    pub fn to_pulumi(&self, members: &Map) -> Map {
        self.translate(members, Towards::Pulumi)
    }

    /// A provider's settings, of which an SDK writes those that are no text as JSON.
    pub fn settings_to_terraform(&self, settings: &Map) -> Map {
        let mut parsed = settings.clone();
        for (name, value) in &mut parsed {
            let is_text =
                self.by_pulumi(name).is_none_or(|field| matches!(field.form, Form::String));
            let json = value.as_str().filter(|_| !is_text);
            if let Some(content) =
                json.and_then(|json| decode(Value::from_literal_json(json).ok()?).ok())
            {
                *value = if value.is_secret() { content.into_secret() } else { content };
            }
        }
        self.to_terraform(&parsed)
    }

    /// The other name, and the form unless the field is not known.
    fn counterpart(&self, name: &str, towards: Towards) -> (String, Option<&Form>) {
        let field =
            if towards == Towards::Pulumi { self.by_terraform(name) } else { self.by_pulumi(name) };
        match (field, towards) {
            (Some(field), Towards::Terraform) => (field.terraform.clone(), Some(&field.form)),
            (Some(field), Towards::Pulumi) => (field.pulumi.clone(), Some(&field.form)),
            // The bridge's own members, such as `__meta`.
            (None, _) if name.starts_with("__") => (name.to_owned(), None),
            (None, Towards::Terraform) => (reversibly(name, snake_case, camel_case), None),
            (None, Towards::Pulumi) => (reversibly(name, camel_case, snake_case), None),
        }
    }

    fn translate(&self, members: &Map, towards: Towards) -> Map {
        let mut result = Map::new();
        for (name, value) in members {
            match (self.counterpart(name, towards), value) {
                ((other, Some(form)), _) => {
                    _ = result.insert(other, form.translate(value, towards))
                }
                (_, Value::List(listed)) if name == PULUMI_DEFAULTS => {
                    let names = listed
                        .iter()
                        .filter_map(Value::as_str)
                        .map(|name| self.counterpart(name, towards).0);
                    result.insert(name.clone(), Value::List(names.map(Value::from).collect()));
                }
                ((other, None), _) => _ = result.entry(other).or_insert_with(|| value.clone()),
            }
        }
        result
    }
}

impl Form {
    pub fn to_pulumi(&self, value: &Value) -> Value {
        self.translate(value, Towards::Pulumi)
    }

    fn translate(&self, value: &Value, towards: Towards) -> Value {
        let each = |form: &Form, items: &[Value]| {
            items.iter().map(|item| form.translate(item, towards)).collect()
        };
        match (self, value) {
            (_, Value::Secret(content)) => self.translate(content, towards).into_secret(),
            (_, Value::Null | Value::Unknown | Value::Encrypted(_)) => value.clone(),
            // A number that no double holds is stored as text.
            (Form::Number, Value::String(text))
                if towards == Towards::Terraform && text.len() > SAFE_DIGITS =>
            {
                Number::parse(text).map_or_else(|| value.clone(), Value::Number)
            }
            (Form::Sequence { item, is_flat: true, .. }, Value::List(items))
                if towards == Towards::Pulumi =>
            {
                match &items[..] {
                    [] => Value::Null,
                    [only] => item.translate(only, towards),
                    several => Value::List(each(item, several)),
                }
            }
            (Form::Sequence { item, is_flat, .. }, Value::List(items))
                if !(*is_flat && matches!(**item, Form::Sequence { is_flat: false, .. })) =>
            {
                Value::List(each(item, items))
            }
            (Form::Sequence { item, is_flat, .. }, _)
                if towards == Towards::Terraform && (*is_flat || value.as_map().is_some()) =>
            {
                Value::List(vec![item.translate(value, towards)])
            }
            (_, Value::Map(members)) if members.contains_key(PULUMI_TAG) => value.clone(),
            (Form::Block(fields), Value::Map(members)) => {
                Value::Map(fields.translate(members, towards))
            }
            (Form::Map(item), Value::Map(entries)) => Value::Map(
                entries
                    .iter()
                    .map(|(key, entry)| (key.clone(), item.translate(entry, towards)))
                    .collect(),
            ),
            // An older release had a list here. An upgrade may convert it.
            (Form::Block(_), Value::List(items)) => Value::List(each(self, items)),
            _ => value.clone(),
        }
    }
}

/// The other spelling of a name that no field has. One that would not come back as it is stays, so
/// none is lost.
fn reversibly(name: &str, there: fn(&str) -> String, back: fn(&str) -> String) -> String {
    let other = there(name);
    if back(&other) == name { other } else { name.to_owned() }
}
