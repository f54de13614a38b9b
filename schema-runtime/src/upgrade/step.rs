//! What each step does. One that takes more than a few lines has a file of its own.

use super::edit::{Subject, Target};
use super::{convert, hook, recase, rename, template};
use crate::pattern;
use crate::problem::{Code, Problem};
use crate::table::Step;
use crate::value::Value;

fn literal(json: &str) -> Result<Value, Problem> {
    Value::from_literal_json(json)
        .map_err(|problem| Problem { code: Code::InvalidTable, ..problem })
}

pub(super) fn apply(step: &Step<'_>, target: &mut Target<'_>) -> Result<(), Problem> {
    match *step {
        Step::Rename(from, to) => rename::apply(target, from, to),
        Step::Drop(path) => target.each_block(path, |members, name| drop(members.remove(name))),
        Step::Fill(_, _) if target.subject == Subject::Inputs => Ok(()),
        Step::Fill(path, json) => {
            let value = literal(json)?;
            // Terraform stores a block that is absent as `[]`.
            let is_repeated_block =
                target.resource.field(path).is_some_and(|field| field.ty.is_repeated_block());
            let is_unset = |stored: &Value| {
                stored.is_null() || is_repeated_block && stored.is_empty_collection()
            };
            target.each_block(path, |members, name| {
                if members.get(name).is_none_or(is_unset) {
                    members.insert(name.to_owned(), value.clone());
                }
            })
        }
        Step::EmptyToNull(path) => target.each_value("empty_to_null", path, |value| {
            if value.is_blank() {
                *value = Value::Null;
            }
            Ok(())
        }),
        Step::Convert(path, ty) => {
            target.each_value("convert", path, |value| convert::apply(value, ty))
        }
        Step::MapValues(path, pairs) => {
            let pairs = pairs
                .iter()
                .map(|(old, json)| Ok((*old, literal(json)?)))
                .collect::<Result<Vec<_>, Problem>>()?;
            target.each_scalar("map_values", path, |text| {
                Ok(pairs.iter().find(|(old, _)| *old == text).map(|(_, new)| new.clone()))
            })
        }
        Step::RecaseLike(path, like) => {
            target.each_scalar("recase", path, |text| recase::like(text, like))
        }
        Step::RecaseValues(path, values) => {
            target.each_scalar("recase", path, |text| Ok(recase::among(text, values)))
        }
        Step::RegexReplace(path, pattern, with) => {
            let regex = pattern::cached(pattern)?;
            target.each_scalar("regex_replace", path, |text| {
                Ok(regex.is_match(text).then(|| regex.replace_all(text, with).into_owned().into()))
            })
        }
        Step::Template(path, text) => template::apply(target, path, text),
        Step::Split(path, separator) => target.each_value("split", path, |value| {
            if let Value::String(text) = value {
                let parts = text.split(separator).filter(|_| !text.trim().is_empty());
                *value = Value::List(parts.map(|part| part.trim().into()).collect());
            }
            Ok(())
        }),
        Step::Hashed(..) | Step::HashedTrimmed(..) => Ok(()),
        Step::Rust(function) => hook::apply(target, function),
    }
}
