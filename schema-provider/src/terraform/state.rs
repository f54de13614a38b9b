//! Upgrades, moves, refreshes, imports and data sources.

use bytes::Bytes;
use schema_engine::message::encoded;
use schema_plugin::wire::edited;
use schema_plugin::wire::messages::{CarriedPrivate, RawState, UpgradeRequest};
use schema_runtime::table::Type;
use schema_runtime::wording::listed;
use schema_runtime::{Map, Number, Stored, Value};

use super::messages::{ImportRequest, ImportResponse, MoveRequest, OneValue, TypedState};
use super::{Exchange, Record, value};
use crate::failure::Result;
use crate::layout::Layout;

impl Exchange<'_> {
    pub(super) fn upgrade(&mut self) -> Result<Bytes> {
        let UpgradeRequest { version, raw_state } = self.decoded()?;
        self.upgraded(self.operation.table.name(), version.unwrap_or(0), raw_state)
    }

    pub(super) fn move_state(&mut self) -> Result<Bytes> {
        let MoveRequest { source_type, source_version, source_state, .. } = self.decoded()?;
        let table = self.operation.table;
        if source_type != table.name()
            && !table.previous_type_names().contains(&source_type.as_str())
        {
            return Err(format!("`{source_type}` is none of its `previous_types`").into());
        }
        self.upgraded(&source_type, source_version, source_state)
    }

    fn upgraded(&mut self, type_name: &str, version: u64, raw: Option<RawState>) -> Result<Bytes> {
        let json = raw.map(|raw| raw.json).unwrap_or_default();
        let Ok(Value::Map(values)) = Value::from_literal_json(str::from_utf8(&json)?) else {
            return Err("the state is no JSON object".into());
        };
        let mut stored = Stored::new(type_name, "", values);
        stored.schema_version = version;
        let upgraded = self.operation.upgrade(stored)?;
        let mut state = self.operation.reveal(&upgraded.state);
        let mut extras = self.extras.take_from(&mut state);
        extras.retain(|name, _| self.extras.layout.member(name).is_some());
        let mut misfits = Vec::new();
        find_misfits(&self.extras.layout, &mut extras, "", &mut misfits);
        find_misfits(self.operation.layout, &mut state, "", &mut misfits);
        if !misfits.is_empty() {
            return Err(format!(
                "this release has no place for what is stored in {}, which would be lost. \
                 The provider's overlay needs an upgrade step that renames, converts or drops it",
                listed(misfits)
            )
            .into());
        }
        Ok(encoded(&OneValue {
            value: self.packed(&self.operation.without_write_only(state), &extras),
        }))
    }

    pub(super) async fn read(&mut self) -> Result<Bytes> {
        let TypedState { state, .. } = self.decoded()?;
        let mut value = value::nothing();
        if let Some(Record { values, mut extras }) = self.stored_record(&state)? {
            self.heed_timeouts(&extras)?;
            if let Some(found) = self.operation.read(&values).await? {
                if self.operation.has_settings() {
                    extras = self.in_this_scope(&found.state, extras);
                }
                value = self.packed(&found.state, &extras);
            }
        }
        Ok(edited(&encoded(&OneValue { value }), &self.decoded::<CarriedPrivate>()?))
    }

    pub(super) async fn query(&mut self) -> Result<Bytes> {
        let TypedState { state: config, .. } = self.decoded()?;
        let Record { values, extras } = self.record(&config)?.unwrap_or_default();
        self.heed_timeouts(&extras)?;
        let found = self.operation.query(&values).await?;
        Ok(encoded(&OneValue { value: self.packed(&found, &extras) }))
    }

    pub(super) async fn import(&mut self) -> Result<Bytes> {
        let ImportRequest { id } = self.decoded()?;
        let found = self
            .operation
            .import(&id, Map::new())
            .await?
            .ok_or("there is no object with this ID")?;
        let imported = TypedState {
            type_name: self.operation.table.name().into(),
            state: self.packed(&found.state, &self.in_this_scope(&found.state, Map::new())),
        };
        Ok(encoded(&ImportResponse { resources: vec![imported] }))
    }
}

fn find_misfits(layout: &Layout, values: &mut Map, prefix: &str, found: &mut Vec<String>) {
    for (name, value) in values {
        let path = format!("{prefix}{name}");
        match layout.member(name) {
            Some(member) if fits(value, member.field.ty()) => {
                let Some(inner) = &member.inner else { continue };
                member
                    .blocks_mut(value)
                    .into_iter()
                    .for_each(|block| find_misfits(inner, block, &format!("{path}."), found));
            }
            None if value.is_null() || value.is_blank() => {}
            _ if found.contains(&path) => {}
            _ => found.push(path),
        }
    }
}

fn fits(value: &Value, ty: Type<'_>) -> bool {
    match (ty, value) {
        (_, Value::Null) | (Type::String, Value::String(_)) | (Type::Bool, Value::Bool(_)) => true,
        (Type::Number | Type::Integer, Value::Number(_)) | (Type::Block(_), Value::Map(_)) => true,
        // The engine converts it.
        (Type::Number | Type::Integer, Value::String(text)) => Number::parse(text).is_some(),
        (Type::List(inner) | Type::Set(inner), Value::List(items)) => {
            items.iter().all(|item| fits(item, *inner))
        }
        (Type::Map(inner), Value::Map(entries)) => {
            entries.values().all(|entry| fits(entry, *inner))
        }
        _ => false,
    }
}
