//! The provider's own configuration, from `[probe.settings]` and the live schema.

use schema_engine::terraform::cty::CtyType;
use schema_engine::terraform::schema::messages::Nesting;
use schema_engine::terraform::schema::{Block, Form};
use schema_overlay::glob::Glob;
use schema_runtime::wording::suggestion;
use schema_runtime::{Map, Value};

use crate::sandbox::Sandbox;

/// What is wrong with `[probe.settings]`.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum BadSetting {
    #[error("a block of settings takes a table")]
    NoTable,
    #[error("a map of blocks cannot be set here")]
    MapOfBlocks,
    #[error("the value is not of the type that the provider's schema has")]
    WrongType,
    #[error("`{0}` matches no setting that takes such a value")]
    NoMatch(String),
    #[error("the provider has no setting `{name}`{}", .help.as_ref().map(|help| format!("; {help}")).unwrap_or_default())]
    Unknown { name: String, help: Option<String> },
    #[error("`{0}`: {1}")]
    In(String, Box<BadSetting>),
}

/// The values for a `block` of settings. An exact name beats a wildcard, which skips the settings
/// whose type does not suit it.
pub(crate) fn configuration(
    written: &Value,
    block: &Block,
    sandbox: &Sandbox,
) -> Result<Value, BadSetting> {
    let entries = written.as_map().ok_or(BadSetting::NoTable)?;
    let mut patterns: Vec<_> =
        entries.iter().map(|(name, value)| (Glob::new(name), value)).collect();
    patterns.sort_by_key(|(pattern, _)| pattern.narrowness());

    let mut settings = Map::new();
    for (pattern, value) in patterns {
        let mut is_used = false;
        for member in block.members.iter().filter(|member| pattern.matches(&member.name)) {
            match setting(value, &member.form, sandbox) {
                Ok(value) => _ = settings.insert(member.name.clone(), value),
                Err(cause) if pattern.is_exact() => {
                    return Err(BadSetting::In(member.name.clone(), cause.into()));
                }
                Err(_) => continue,
            }
            is_used = true;
        }
        if !is_used && !pattern.is_exact() {
            return Err(BadSetting::NoMatch(pattern.as_str().to_owned()));
        } else if !is_used {
            let help = suggestion(
                pattern.as_str(),
                block.members.iter().map(|member| member.name.as_str()),
            );
            return Err(BadSetting::Unknown { name: pattern.as_str().to_owned(), help });
        }
    }
    Ok(Value::Map(settings))
}

fn setting(written: &Value, form: &Form, sandbox: &Sandbox) -> Result<Value, BadSetting> {
    match form {
        Form::Plain(ty, _) => plain(written, ty, sandbox),
        Form::Nested(nested) if matches!(nested.nesting, Nesting::List | Nesting::Set) => {
            let blocks = written.as_list().unwrap_or(std::slice::from_ref(written));
            let each = blocks.iter().map(|block| configuration(block, &nested.block, sandbox));
            each.collect::<Result<_, _>>().map(Value::List)
        }
        Form::Nested(nested) if nested.is_single() => {
            configuration(written, &nested.block, sandbox)
        }
        Form::Nested(_) => Err(BadSetting::MapOfBlocks),
    }
}

fn plain(written: &Value, ty: &CtyType, sandbox: &Sandbox) -> Result<Value, BadSetting> {
    match (ty, written) {
        (CtyType::String | CtyType::Dynamic, Value::String(text)) => {
            Ok(sandbox.fill_in(text).into())
        }
        (CtyType::Bool, Value::Bool(_)) | (CtyType::Number, Value::Number(_)) => {
            Ok(written.clone())
        }
        (CtyType::List(inner) | CtyType::Set(inner), Value::List(items)) => items
            .iter()
            .map(|item| plain(item, inner, sandbox))
            .collect::<Result<_, _>>()
            .map(Value::List),
        (CtyType::Map(inner), Value::Map(entries)) => {
            let entry =
                |(key, value): (&String, &Value)| Ok((key.clone(), plain(value, inner, sandbox)?));
            entries.iter().map(entry).collect::<Result<_, _>>().map(Value::Map)
        }
        _ => Err(BadSetting::WrongType),
    }
}

/// Every text in a configuration. A planned value that holds one comes from there, and is no
/// constant.
pub(crate) fn texts(value: &Value, found: &mut Vec<String>) {
    match value {
        Value::String(text) if !text.is_empty() => found.push(text.clone()),
        Value::List(items) => items.iter().for_each(|item| texts(item, found)),
        Value::Map(entries) => entries.values().for_each(|entry| texts(entry, found)),
        _ => {}
    }
}
