//! How steps reach the values that they edit.

use crate::path::{self, Location};
use crate::problem::{Code, Problem};
use crate::table::Resource;
use crate::value::{Map, Value};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    State,
    /// Stored inputs, where a step touches only the fields that are there.
    Inputs,
}

pub(super) struct Target<'t> {
    pub(super) resource: &'t Resource<'t>,
    pub(super) values: &'t mut Map,
    pub(super) subject: Subject,
}

/// Why a step cannot edit a value. It never quotes the value.
pub(super) enum Refusal {
    Because(String),
    Encrypted,
}

impl Refusal {
    pub(super) fn problem(self, step: &str, path: &str) -> Problem {
        match self {
            Refusal::Because(cause) => Problem::error(
                Code::UpgradeFailed,
                format!("the step `{step}` refuses `{path}`: {cause}"),
            ),
            Refusal::Encrypted => Problem::encrypted(path),
        }
    }
}

impl Target<'_> {
    /// The elements of the block at `block`.
    pub(super) fn locate(&self, block: &str) -> Result<Vec<Location>, Problem> {
        refuse_encrypted_block(self.values, block)?;
        Ok(path::elements(self.values, block).into_iter().map(|element| element.location).collect())
    }

    /// Calls `edit` with each block that may hold the field at `path`, and the field's name.
    pub(super) fn each_block(
        &mut self,
        path: &str,
        mut edit: impl FnMut(&mut Map, &str),
    ) -> Result<(), Problem> {
        let (block, name) = path::split_last(path);
        for location in self.locate(block)? {
            location.block_in_mut(self.values).into_iter().for_each(|members| edit(members, name));
        }
        Ok(())
    }

    /// Calls `edit` with each value that is set at `path`. A secret stays one.
    pub(super) fn each_value(
        &mut self,
        step: &str,
        path: &str,
        mut edit: impl FnMut(&mut Value) -> Result<(), Refusal>,
    ) -> Result<(), Problem> {
        let mut refusal = None;
        self.each_block(path, |members, name| {
            if let Some(value) = members.get_mut(name) {
                refusal = refusal.take().or_else(|| through_secret(value, &mut edit).err());
            }
        })?;
        refusal.map_or(Ok(()), |refusal| Err(refusal.problem(step, path)))
    }

    /// Calls `edit` with the text of each scalar at `path` or in a collection there, and stores
    /// what it gives.
    pub(super) fn each_scalar(
        &mut self,
        step: &str,
        path: &str,
        edit: impl Fn(&str) -> Result<Option<Value>, Refusal>,
    ) -> Result<(), Problem> {
        fn descend(
            value: &mut Value,
            edit: &dyn Fn(&str) -> Result<Option<Value>, Refusal>,
        ) -> Result<(), Refusal> {
            let each = |inner: &mut Value| through_secret(inner, &mut |plain| descend(plain, edit));
            match value {
                Value::List(items) => items.iter_mut().try_for_each(each),
                Value::Map(entries) => entries.values_mut().try_for_each(each),
                _ => {
                    if let Some(edited) =
                        value.scalar_text().map(|text| edit(&text)).transpose()?.flatten()
                    {
                        *value = edited;
                    }
                    Ok(())
                }
            }
        }
        self.each_value(step, path, |value| descend(value, &edit))
    }
}

/// Fails if an element of the block at `block` cannot be looked into.
pub(super) fn refuse_encrypted_block(values: &Map, block: &str) -> Result<(), Problem> {
    let is_sealed = |value: &&Value| {
        value
            .as_list()
            .unwrap_or(std::slice::from_ref(*value))
            .iter()
            .any(|v| matches!(v, Value::Encrypted(_)))
    };
    if path::values(values, block).iter().any(is_sealed) {
        Err(Problem::encrypted(block))
    } else {
        Ok(())
    }
}

/// Edits the content of a value that is set and known.
pub(super) fn through_secret(
    value: &mut Value,
    edit: &mut dyn FnMut(&mut Value) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    match value.reveal_mut() {
        Value::Null | Value::Unknown => {}
        Value::Encrypted(_) => return Err(Refusal::Encrypted),
        plain => edit(plain)?,
    }
    if value.is_null() {
        *value = Value::Null;
    }
    Ok(())
}
