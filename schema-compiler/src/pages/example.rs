//! The least that a program writes.

use std::fmt::Write;

use schema_overlay::model::Shape;
use schema_runtime::Value;
use schema_runtime::table::About;

use super::subject::{Row, Sort, Subject};

/// A block that holds itself ends here.
const MOST_LEVELS: usize = 8;

pub(super) fn of(subject: &Subject<'_>) -> String {
    let name = quoted(subject.name);
    let heading = match subject.sort {
        Sort::Provider => format!("{}provider {name}", requirement(subject)),
        Sort::Resource => format!("resource {name} \"example\""),
        Sort::DataSource => format!("data {name} \"example\""),
    };
    format!("{heading} {}\n", body(subject, None, 0))
}

fn requirement(subject: &Subject<'_>) -> String {
    let provider = subject.resolved.table;
    let Some(source) = provider.about(About::Source) else { return String::new() };
    format!(
        "terraform {{\n  required_providers {{\n    {} = {{\n      source  = {}\n      version = {}\n    }}\n  }}\n}}\n\n",
        provider.name(),
        quoted(source),
        quoted(provider.release()),
    )
}

/// A string that starts no template.
pub(super) fn quoted(text: &str) -> String {
    Value::from(text).to_json().replace("${", "$${").replace("%{", "%%{")
}

fn body<'s>(subject: &Subject<'s>, outer: Option<&Row<'s>>, level: usize) -> String {
    let mut rows = subject.rows(outer);
    rows.retain(|row| level < MOST_LEVELS && (row.is_required || is_first_choice(subject, row)));
    if rows.is_empty() {
        return "{}".into();
    }
    rows.sort_by_key(|row| row.has_block_syntax);
    let attributes = rows.iter().filter(|row| !row.has_block_syntax);
    let width = attributes.map(|row| row.attribute.name.len()).max().unwrap_or(0);
    let indent = "  ".repeat(level);
    let mut text = String::from("{\n");
    for row in &rows {
        let name = &row.attribute.name;
        let block = || body(subject, Some(row), level + 1);
        if row.has_block_syntax {
            _ = writeln!(text, "{indent}  {name} {}", block());
        } else {
            let value = placeholder(row, &row.attribute.shape, &block);
            _ = writeln!(text, "{indent}  {name:width$} = {value}");
        }
    }
    text + &indent + "}"
}

/// Whether it is the first of some fields of which one must be set.
fn is_first_choice(subject: &Subject<'_>, row: &Row<'_>) -> bool {
    use schema_runtime::table::Constraint::{AtLeastOneOf, ExactlyOneOf};

    let mut constraints = subject.table.iter().flat_map(|table| table.all_constraints());
    constraints.any(|each| matches!(each, ExactlyOneOf([first, ..]) | AtLeastOneOf([first, ..]) if *first == row.path))
}

fn placeholder(row: &Row<'_>, shape: &Shape, block: &dyn Fn() -> String) -> String {
    let listed = row.attribute.facts.values.first().filter(|_| !row.is_secret);
    let listed = listed.and_then(|json| Value::from_literal_json(json).ok());
    match (shape, listed) {
        (Shape::List(inner) | Shape::Set(inner), _) => {
            format!("[{}]", placeholder(row, inner, block))
        }
        (Shape::Map(inner), _) => format!("{{ key = {} }}", placeholder(row, inner, block)),
        (Shape::Block(_), _) => block(),
        (_, Some(Value::String(text))) => quoted(&text),
        (_, Some(Value::Number(number))) => number.to_string(),
        (Shape::Number | Shape::Integer, _) => "1".into(),
        (Shape::Bool, _) => "true".into(),
        _ => quoted("example"),
    }
}
