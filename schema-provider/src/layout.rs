//! A table's fields as a tree, each with what serving says of its path.

use heck::ToLowerCamelCase;
use schema_runtime::path::field_names;
use schema_runtime::table::{Block, Field, Presence, Type};
use schema_runtime::{Map, Resource, Value};

use crate::id;

#[derive(Default)]
pub(crate) struct Layout {
    pub(crate) members: Vec<Member>,
}

pub(crate) struct Member {
    pub(crate) field: &'static Field<'static>,
    pub(crate) path: String,
    pub(crate) camel_name: String,
    pub(crate) description: &'static str,
    pub(crate) at_most: Option<u32>,
    /// A default, a generated name or a setting stands in where the user writes none.
    pub(crate) is_supplied: bool,
    /// No update changes what the service has put here.
    pub(crate) is_lasting: bool,
    /// The schema says so, or it is the `id` that is made of such a key.
    pub(crate) is_secret: bool,
    /// The fields of its block, or of each of its blocks.
    pub(crate) inner: Option<Layout>,
}

pub(crate) fn description(table: &Resource<'static>, path: &str) -> &'static str {
    table.descriptions().iter().find(|(own, _)| *own == path).map_or("", |(_, text)| text)
}

fn has_sensitive_key(table: &Resource<'static>) -> bool {
    id::keys(table).iter().any(|key| table.field(key).is_some_and(Field::is_sensitive))
}

/// Whether `path` is `outer` or lies below it. Either may have a `*` for the entries of a map.
pub(crate) fn is_within(path: &str, outer: &str) -> bool {
    let mut names = field_names(path);
    field_names(outer).all(|name| names.next() == Some(name))
}

impl Layout {
    pub(crate) fn of(table: &Resource<'static>, lasting: &[&str]) -> Layout {
        Layout::of_block(
            table,
            table.block(),
            "",
            &[lasting, table.identity_keys(), &[id::FIELD]].concat(),
        )
    }

    fn of_block(
        table: &Resource<'static>,
        block: &'static Block<'static>,
        prefix: &str,
        lasting: &[&str],
    ) -> Layout {
        let mut members = Vec::new();
        for field in block.fields() {
            let path = format!("{prefix}{}", field.name());
            let inner = table.block_of(field.ty());
            let has_rule = field.default_value().is_some() || field.naming().is_some();
            members.push(Member {
                field,
                camel_name: field.name().to_lower_camel_case(),
                description: description(table, &path),
                at_most: table.limits().iter().find(|(own, _)| *own == path).map(|(_, most)| *most),
                is_supplied: has_rule || table.scope_settings().contains(&path.as_str()),
                is_lasting: field.replacement() == Some(true)
                    || lasting.iter().any(|outer| is_within(&path, outer)),
                is_secret: field.is_sensitive() || path == id::FIELD && has_sensitive_key(table),
                inner: inner
                    .map(|inner| Layout::of_block(table, inner, &format!("{path}."), lasting)),
                path,
            });
        }
        Layout { members }
    }

    pub(crate) fn member(&self, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.name() == name)
    }

    /// Calls `visit` on each member's value, unset ones too, and then goes into the blocks that it
    /// has left there.
    pub(crate) fn edit(&self, values: &mut Map, visit: &mut impl FnMut(&Member, &mut Value)) {
        for member in &self.members {
            let mut value = values.remove(member.name()).unwrap_or_default();
            visit(member, &mut value);
            if let Some(inner) = &member.inner {
                member
                    .blocks_mut(&mut value)
                    .into_iter()
                    .for_each(|block| inner.edit(block, visit));
            }
            if !value.is_null() {
                values.insert(member.name().to_owned(), value);
            }
        }
    }
}

impl Member {
    pub(crate) fn name(&self) -> &'static str {
        self.field.name()
    }

    pub(crate) fn is_output(&self) -> bool {
        self.field.presence() == Presence::Output
    }

    pub(crate) fn is_required(&self) -> bool {
        self.field.presence() == Presence::Required && !self.is_supplied
    }

    /// Whether the service sets it where nothing else has.
    pub(crate) fn is_computed(&self) -> bool {
        matches!(self.field.presence(), Presence::Computed | Presence::Output)
    }

    /// Whether it is a list or a set of at most one block.
    pub(crate) fn is_single(&self) -> bool {
        self.inner.is_some()
            && self.at_most == Some(1)
            && matches!(self.field.ty(), Type::List(_) | Type::Set(_))
    }

    /// The known blocks in its `value`, which has no secret mark.
    pub(crate) fn blocks_mut<'v>(&self, value: &'v mut Value) -> Vec<&'v mut Map> {
        let block = |value: &'v mut Value| {
            if let Value::Map(members) = value { Some(members) } else { None }
        };
        match (self.field.ty(), value) {
            (Type::Block(_), one) => Vec::from_iter(block(one)),
            (_, Value::List(items)) => items.iter_mut().filter_map(block).collect(),
            (_, Value::Map(entries)) => entries.values_mut().filter_map(block).collect(),
            _ => Vec::new(),
        }
    }
}

/// The member `name`, or null.
pub(crate) fn get<'v>(values: &'v Map, name: &str) -> &'v Value {
    values.get(name).unwrap_or(&Value::Null)
}
