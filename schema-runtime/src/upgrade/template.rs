//! `template`: text built from other fields.

use super::edit::{Refusal, Subject, Target};
use crate::path::{self, Element, SharedBlock};
use crate::problem::{Code, Problem};
use crate::value::{Value, member};

/// A piece of a template.
#[derive(Debug, PartialEq)]
pub enum TemplatePart<'t> {
    /// Text to copy.
    Text(&'t str),
    /// The dotted path of a field.
    Field(&'t str),
}

/// Splits `"{realm_id}/{name}"` into its parts. `{{` and `}}` are plain braces.
pub fn parse_template(mut template: &str) -> Result<Vec<TemplatePart<'_>>, Problem> {
    let mut parts = Vec::new();
    while let Some(brace) = template.find(['{', '}']) {
        let (text, rest) = template.split_at(brace);
        parts.push(TemplatePart::Text(text));
        if rest.starts_with("{{") || rest.starts_with("}}") {
            parts.push(TemplatePart::Text(&rest[..1]));
            template = &rest[2..];
            continue;
        }
        let field = rest.strip_prefix('{').and_then(|rest| rest.split_once('}'));
        let Some((path, rest)) = field.filter(|(path, _)| !path.is_empty() && !path.contains('{'))
        else {
            return Err(Problem::error(
                Code::InvalidTable,
                "a brace encloses no field; write `{{` or `}}` for a plain one",
            ));
        };
        parts.push(TemplatePart::Field(path));
        template = rest;
    }
    parts.push(TemplatePart::Text(template));
    Ok(parts)
}

pub(super) fn apply(target: &mut Target<'_>, path: &str, template: &str) -> Result<(), Problem> {
    let parts = parse_template(template)?;
    let (block, name) = path::split_last(path);
    target.locate(block)?;
    let mut built = Vec::new();
    for element in path::elements(target.values, block) {
        let old = member(element.members(), name);
        match (target.subject, build(target.values, &element, path, &parts)) {
            // Stored inputs lack the outputs that a template may be built from.
            (Subject::Inputs, outcome) if old.is_null() || outcome.is_err() => {}
            (_, outcome) => {
                let value = outcome.map_err(|refusal| refusal.problem("template", path))?;
                built.push((
                    element.location,
                    if old.is_secret() { value.into_secret() } else { value },
                ));
            }
        }
    }
    for (location, value) in built {
        location
            .block_in_mut(target.values)
            .and_then(|members| members.insert(name.to_owned(), value));
    }
    Ok(())
}

fn build(
    root: &crate::Map,
    element: &Element<'_>,
    path: &str,
    parts: &[TemplatePart<'_>],
) -> Result<Value, Refusal> {
    let mut text = String::new();
    let mut secret = false;
    for part in parts {
        let source = match part {
            TemplatePart::Text(literal) => {
                text.push_str(literal);
                continue;
            }
            TemplatePart::Field(source) => *source,
        };
        let shared = SharedBlock::of(&[path, source]);
        let values = path::values(element.nesting[shared.depth], shared.rest(source));
        let piece = match values.as_slice() {
            [value] if value.holds_encrypted() => return Err(Refusal::Encrypted),
            [value] => value.scalar_text(),
            _ => None,
        };
        text += &piece.ok_or_else(|| {
            Refusal::Because(format!("its part `{source}` is not set to one value"))
        })?;
        secret |= values[0].is_secret()
            || path::elements(root, path::split_last(source).0).iter().any(|block| block.secret);
    }
    Ok(if secret { Value::from(text).into_secret() } else { text.into() })
}
