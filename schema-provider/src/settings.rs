//! The provider's own settings, with their fallbacks on the environment and their defaults.

use std::env::VarError;

use schema_runtime::table::{Presence, Type};
use schema_runtime::wording::listed;
use schema_runtime::{Desired, Map, Number, Occasion, Resource, Seed, Value};

use crate::examine;
use crate::failure::{Remark, Result, refuse};
use crate::layout::{Layout, Member};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    /// The program is validated, perhaps on a machine that has none of the variables.
    Validating,
    Configuring,
}

/// Checks what was `written`, and gives all that is set, with the sensitive values marked.
pub(crate) fn complete(
    table: &Resource<'static>,
    layout: &Layout,
    mut written: Map,
    stage: Stage,
) -> Result<Map> {
    let mut errors = Vec::new();
    layout.edit(&mut written, &mut |member, value| {
        if value.is_null() && stage == Stage::Configuring && is_given_by_environment(member) {
            let block = Value::Map(Map::new());
            *value = if member.is_single() { Value::List(vec![block]) } else { block };
        }
        if !value.is_null() || member.environment.is_empty() {
            return;
        }
        match stage {
            Stage::Validating => *value = Value::Unknown,
            Stage::Configuring => match from_environment(member) {
                Ok(found) => *value = found,
                Err(cause) => errors.push(Remark::by_author(&member.path, &cause)),
            },
        }
    });
    refuse(errors)?;
    let desired = Desired::new(table.name(), "", written);
    let complete = table.prepare(&desired, Occasion::Create, &Seed::Random)?.inputs;
    refuse(examine::faults(layout, &complete))?;
    Ok(complete)
}

/// Whether it is a single block that needs nothing to be written, and of which a variable is set.
fn is_given_by_environment(member: &Member) -> bool {
    let is_one = member.is_single() || matches!(member.field.ty(), Type::Block(_));
    let Some(Layout { members }) = member.inner.as_ref().filter(|_| is_one) else { return false };
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|text| !text.is_empty());
    let has_variable =
        |inner: &Member| inner.environment.iter().any(is_set) || is_given_by_environment(inner);
    members.iter().any(has_variable) && !members.iter().any(Member::is_required)
}

/// A variable that is empty counts as unset. No message quotes a value.
fn from_environment(member: &Member) -> std::result::Result<Value, String> {
    for name in member.environment {
        let text = match std::env::var(name) {
            Ok(text) if !text.is_empty() => text,
            Ok(_) | Err(VarError::NotPresent) => continue,
            Err(VarError::NotUnicode(_)) => return Err(format!("the variable {name} is no UTF-8")),
        };
        let Some(value) = parse(&text, member.field.ty()) else {
            return Err(format!("the variable {name} holds no {}", member.field.ty()));
        };
        if !member.values.is_empty() && !examine::is_listed(&value, member.values) {
            return Err(format!("the variable {name} holds none of {}", listed(member.values)));
        }
        return Ok(value);
    }
    if member.field.presence() == Presence::Required {
        let names = listed(member.environment);
        return Err(format!(
            "it is required, and is set neither here nor in the environment ({names})"
        ));
    }
    Ok(Value::Null)
}

fn parse(text: &str, ty: Type<'_>) -> Option<Value> {
    let word = text.trim();
    match ty {
        Type::Bool => match word.to_ascii_lowercase().as_str() {
            "true" | "1" => Some(true.into()),
            "false" | "0" => Some(false.into()),
            _ => None,
        },
        Type::Integer => Number::parse(word).filter(Number::is_integer).map(Value::Number),
        Type::Number => Number::parse(word).map(Value::Number),
        _ => Some(text.into()),
    }
}
