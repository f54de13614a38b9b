//! What `pulumi preview --json` prints.

use std::collections::BTreeMap;

use schema_runtime::document::pulumi::{PROVIDER_TYPES, Urn, decode as decode_pulumi};
use schema_runtime::{Map, Value};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::ReadError;
use crate::plan::source::value;

/// What a preview prints in place of each secret.
const BLINDED: &str = "[secret]";
const STACK_TYPE: &str = "pulumi:pulumi:Stack";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Preview<'t> {
    #[serde(borrow)]
    pub(super) steps: Option<Vec<Step<'t>>>,
    pub(super) change_summary: Option<BTreeMap<String, usize>>,
    pub(super) diagnostics: Option<Vec<Remark>>,
}

#[derive(Deserialize)]
pub(super) struct Remark {
    pub(super) severity: Option<String>,
    pub(super) message: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Step<'t> {
    pub(super) op: Op,
    pub(super) urn: String,
    pub(super) provider: Option<String>,
    #[serde(borrow)]
    pub(super) old_state: Option<State<'t>>,
    pub(super) new_state: Option<State<'t>>,
    pub(super) replace_reasons: Option<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Op {
    Same,
    Create,
    Update,
    Delete,
    Replace,
    CreateReplacement,
    DeleteReplaced,
    Import,
    ImportReplacement,
    Read,
    ReadReplacement,
    /// Refreshes and discards, which neither own nor delete an object.
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct State<'t> {
    pub(super) urn: Option<String>,
    pub(super) id: Option<String>,
    #[serde(rename = "importID")]
    pub(super) import_id: Option<String>,
    pub(super) ignore_changes: Option<Vec<String>>,
    pub(super) custom: bool,
    pub(super) delete: bool,
    pub(super) external: bool,
    pub(super) retain_on_delete: bool,
    pub(super) pending_replacement: bool,
    pub(super) deleted_with: Option<String>,
    pub(super) parent: Option<String>,
    pub(super) dependencies: Option<Vec<String>>,
    pub(super) provider: Option<String>,
    #[serde(borrow)]
    pub(super) inputs: Option<&'t RawValue>,
    pub(super) outputs: Option<&'t RawValue>,
}

impl Step<'_> {
    pub(super) fn type_name(&self) -> &str {
        Urn::parse(&self.urn).map_or("", |urn| urn.type_name)
    }

    pub(super) fn is_of_provider(&self) -> bool {
        self.type_name().starts_with(PROVIDER_TYPES)
    }

    /// Whether a provider manages an object for it.
    pub(super) fn is_of_object(&self) -> bool {
        self.old_state.iter().chain(&self.new_state).any(|state| state.custom)
            && !self.is_of_provider()
    }

    /// Whether it only groups other resources, and is not the stack itself.
    pub(super) fn is_of_component(&self) -> bool {
        !self.is_of_object() && !self.is_of_provider() && self.type_name() != STACK_TYPE
    }

    /// The URN that the state has, which an alias may be changing.
    pub(super) fn stored_urn(&self) -> &str {
        self.old_state.as_ref().and_then(|old| old.urn.as_deref()).unwrap_or(&self.urn)
    }

    /// As `URN::ID`.
    pub(super) fn provider_of<'s>(&'s self, state: Option<&'s State<'_>>) -> &'s str {
        state
            .and_then(|state| state.provider.as_deref())
            .or(self.provider.as_deref())
            .unwrap_or_default()
    }
}

impl State<'_> {
    pub(super) fn id(&self) -> Option<&str> {
        self.id.as_deref().filter(|id| !id.is_empty())
    }

    /// The URNs that it comes after.
    pub(super) fn prerequisites(&self) -> impl Iterator<Item = &str> {
        self.dependencies.iter().flatten().chain(&self.parent).map(String::as_str)
    }
}

/// A secret is as good as unknown.
pub(super) fn members(raw: Option<&RawValue>) -> Result<Map, ReadError> {
    fn blind(value: &mut Value) {
        match value {
            Value::String(text) if text == BLINDED => *value = Value::Unknown,
            Value::Encrypted(_) => *value = Value::Unknown,
            Value::List(items) => items.iter_mut().for_each(blind),
            Value::Map(members) => members.values_mut().for_each(blind),
            _ => {}
        }
    }
    let mut decoded = decode_pulumi(value(raw)?)
        .map_err(|fault| ReadError::InvalidPlan(format!("a step's state {fault}")))?;
    blind(&mut decoded);
    Ok(decoded.as_map().cloned().unwrap_or_default())
}
