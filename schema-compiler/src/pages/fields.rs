//! What the schema and the rules say of one field, in words.

use schema_overlay::model::{Presence, Shape};
use schema_runtime::Value;
use schema_runtime::table::{DefaultValue, Field, Kind};

use super::subject::{Row, Sort, Subject};
use crate::markdown::{code, prose};

/// An item of a list, which has no link yet.
pub(super) fn item(subject: &Subject<'_>, row: &Row<'_>) -> String {
    let facts = &row.attribute.facts;
    let mut traits = vec![type_name(row)];
    traits.extend(facts.max_items.map(|most| format!("Max: {most}")));
    for (holds, word) in [
        (facts.sensitive, "Sensitive"),
        (facts.write_only, "Write-only"),
        (facts.deprecated, "Deprecated"),
    ] {
        traits.extend(holds.then(|| word.to_owned()));
    }

    let mut parts = vec![format!("- {} ({})", code(&row.attribute.name), traits.join(", "))];
    parts.extend(facts.description.as_deref().map(sentence));
    parts.extend(
        facts.deprecation.as_deref().map(|why| format!("**Deprecated:** {}", sentence(why))),
    );
    if !facts.values.is_empty() && !row.is_secret {
        let lead = if row.attribute.shape.parts().is_empty() { "One of" } else { "Each is one of" };
        parts.push(format!("{lead} {}.", joined(facts.values.iter().map(|json| literal(json)))));
    }
    if !row.is_output {
        parts.extend(while_unset(subject, row));
        parts.extend(
            row.field.filter(|_| subject.sort == Sort::Resource).map(on_change).unwrap_or_default(),
        );
    }
    parts.join(" ")
}

pub(super) fn sentence(text: &str) -> String {
    let has_end = text.trim_end().ends_with(['.', '!', '?', ':']) || text.trim().is_empty();
    prose(text) + if has_end { "" } else { "." }
}

pub(super) fn joined(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

/// A string is shown without its quotes.
fn literal(json: &str) -> String {
    match Value::from_literal_json(json) {
        Ok(Value::String(text)) if !text.trim().is_empty() => code(&text),
        _ => code(json),
    }
}

fn type_name(row: &Row<'_>) -> String {
    let sort = if row.has_block_syntax { "Block" } else { "Attributes" };
    match &row.attribute.shape {
        Shape::Block(_) => sort.into(),
        Shape::List(inner) if matches!(**inner, Shape::Block(_)) => format!("{sort} List"),
        Shape::Set(inner) if matches!(**inner, Shape::Block(_)) => format!("{sort} Set"),
        Shape::Map(inner) if matches!(**inner, Shape::Block(_)) => format!("{sort} Map"),
        other => shape_name(other),
    }
}

fn shape_name(shape: &Shape) -> String {
    match shape {
        Shape::String => "String".into(),
        Shape::Number | Shape::Integer => "Number".into(),
        Shape::Bool => "Boolean".into(),
        Shape::List(inner) => format!("List of {}", shape_name(inner)),
        Shape::Set(inner) => format!("Set of {}", shape_name(inner)),
        Shape::Map(inner) => format!("Map of {}", shape_name(inner)),
        Shape::Block(_) => "Object".into(),
        Shape::Any | Shape::Tuple(_) | Shape::OneOf(_) => "Dynamic".into(),
    }
}

/// What stands in where a program leaves the field out.
fn while_unset(subject: &Subject<'_>, row: &Row<'_>) -> Option<String> {
    let facts = &row.attribute.facts;
    let of_schema = facts.default.as_deref().map(DefaultValue::Json);
    let default = row.field.map_or(of_schema, Field::default_value);
    let holds_secret = subject.table.zip(row.field).is_some_and(|(table, field)| {
        table.fields_within(field).iter().any(|each| each.is_sensitive() || each.is_write_only())
    });
    let value =
        |json| if row.is_secret || holds_secret { "a secret value".into() } else { literal(json) };

    let mut sources = Vec::new();
    sources.extend(
        facts.environment.iter().map(|name| format!("the environment variable {}", code(name))),
    );
    if subject.table.is_some_and(|table| table.scope_settings().contains(&row.path.as_str())) {
        sources.push(format!("the provider's {}", code(&row.path)));
    }
    if row.field.is_some_and(|field| field.naming().is_some()) {
        sources.push("a generated name".into());
    }
    match default {
        Some(DefaultValue::Json(json)) => sources.push(value(json)),
        Some(DefaultValue::Field(path, otherwise)) => {
            sources.push(format!("the value of {}", code(path)));
            sources.extend(otherwise.map(value));
        }
        Some(DefaultValue::Setting(name, otherwise)) => {
            sources.push(format!("the provider's {}", code(name)));
            sources.extend(otherwise.map(value));
        }
        Some(_) => sources.push("a value that the provider works out".into()),
        None if sources.is_empty() && row.attribute.presence == Presence::Computed => {
            sources.push("what the service chooses".into())
        }
        None => {}
    }
    if !facts.environment.is_empty() && row.attribute.presence == Presence::Required {
        return Some(format!("Required, unless it comes from {}.", sources.join(", or else ")));
    }
    (!sources.is_empty()).then(|| format!("Defaults to {}.", sources.join(", or else ")))
}

fn on_change(field: &Field<'_>) -> Vec<String> {
    let mut sentences = Vec::new();
    if field.replacement() == Some(true) {
        sentences.push("Changing it replaces the object.".into());
    } else if !field.conditions().is_empty() {
        sentences.push("Some changes to it replace the object.".into());
    }
    let mut forms = Vec::new();
    for kind in field.kinds() {
        match kind {
            Kind::Empty | Kind::EmptyBlock | Kind::Zero => {}
            Kind::Case => sentences.push("Its case does not matter.".into()),
            Kind::Spaces => sentences.push("Spaces in it do not matter.".into()),
            Kind::Order | Kind::Keys(_) => sentences.push("Its order does not matter.".into()),
            other => forms.push(code(other.name())),
        }
    }
    if !forms.is_empty() {
        sentences
            .push(format!("Another spelling of the same value ({}) is no change.", joined(forms)));
    }
    sentences.dedup();
    sentences
}
