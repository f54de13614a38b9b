//! A table's fields as a tree, each with what serving says of its path.

use heck::ToLowerCamelCase;
use schema_runtime::path::field_names;
use schema_runtime::table::{Block, Field, Note, Presence, Type};
use schema_runtime::{Hop, Location, Map, Resource, Value};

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
    /// Its only values, or none if it takes any.
    pub(crate) values: &'static [&'static str],
    /// Why it is deprecated, if it is.
    pub(crate) deprecation: Option<&'static str>,
    /// The variables on which a setting falls back.
    pub(crate) environment: &'static [&'static str],
    pub(crate) is_always_set: bool,
    /// Terraform's programs write it as `name { … }`, unless it lies in an attribute.
    pub(crate) has_block_syntax: bool,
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

pub(crate) fn deprecation(table: &Resource<'static>, path: &str) -> Option<&'static str> {
    let reason = |note| if let Note::Deprecated(reason) = note { Some(reason) } else { None };
    table.notes_on(path).find_map(reason)
}

fn environment(table: &Resource<'static>, path: &str) -> &'static [&'static str] {
    let names = |note| if let Note::Environment(names) = note { Some(names) } else { None };
    table.notes_on(path).find_map(names).unwrap_or_default()
}

fn has_sensitive_key(table: &Resource<'static>) -> bool {
    table.id_keys().iter().any(|key| table.field(key).is_some_and(Field::is_sensitive))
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
            members.push(Member {
                field,
                camel_name: field.name().to_lower_camel_case(),
                description: description(table, &path),
                at_most: table.limits().iter().find(|(own, _)| *own == path).map(|(_, most)| *most),
                values: table.values_of(&path),
                deprecation: deprecation(table, &path),
                environment: environment(table, &path),
                is_always_set: table.is_always_set(&path),
                has_block_syntax: table.has_block_syntax(&path, field),
                is_supplied: table.supplies(&path, field),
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

    pub(crate) fn without_unset(&self, mut values: Map) -> Map {
        self.edit(&mut values, &mut |_, _| {});
        values.retain(|_, value| !value.is_null());
        values
    }

    /// Calls `visit` on each member's value, unset ones too, with its place. The keys of a map may
    /// be secret, so all that lies in one has the map's place.
    pub(crate) fn visit(&self, values: &Map, visit: &mut dyn FnMut(&Member, &Location, &Value)) {
        self.visit_within(values, &Location::default(), true, visit);
    }

    fn visit_within(
        &self,
        values: &Map,
        outer: &Location,
        goes_deeper: bool,
        visit: &mut dyn FnMut(&Member, &Location, &Value),
    ) {
        for member in &self.members {
            let value = get(values, member.name());
            let place = if goes_deeper { outer.field(member.name()) } else { outer.clone() };
            visit(member, &place, value);
            let Some(inner) = &member.inner else { continue };
            let mut enter = |block: &Value, place: &Location, goes_deeper: bool| {
                if let Some(block) = block.as_map() {
                    inner.visit_within(block, place, goes_deeper, visit);
                }
            };
            match (member.field.ty(), value.reveal()) {
                (Type::Block(_), block) => enter(block, &place, goes_deeper),
                (_, Value::Map(entries)) => {
                    entries.values().for_each(|it| enter(it, &place, false))
                }
                (_, Value::List(items)) => {
                    for (index, item) in items.iter().enumerate() {
                        let hop = goes_deeper.then_some(Hop::Index(index));
                        enter(
                            item,
                            &place.hops().iter().cloned().chain(hop).collect(),
                            goes_deeper,
                        );
                    }
                }
                _ => {}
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
        self.field.presence() == Presence::Required
            && !self.is_supplied
            && self.environment.is_empty()
    }

    /// Whether the service sets it where nothing else has.
    pub(crate) fn is_computed(&self) -> bool {
        matches!(self.field.presence(), Presence::Computed | Presence::Output)
    }

    /// Whether it, or a field inside it, is secret by the schema.
    pub(crate) fn holds_secret(&self) -> bool {
        let mut inside = self.inner.iter().flat_map(|inner| &inner.members);
        self.is_secret || self.field.is_write_only() || inside.any(Member::holds_secret)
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
