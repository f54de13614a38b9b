//! `serve`: the tables also say what a plugin must tell an engine, and the schema is one that both
//! engines take.

mod walk;

use std::collections::BTreeMap;

use bumpalo::Bump;
use heck::ToUpperCamelCase;
use schema_runtime::Resource;
use schema_runtime::path::field_names;
use schema_runtime::table::{Block, DefaultValue, Type, optional};
use walk::{Around, RESERVED_FIELDS, RESERVED_SETTINGS, Walk, is_plain};

use crate::check::types::{as_in_schema, table_type};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::folder::Folder;
use crate::model::{Engine, Presence};
use crate::resolved::ResolvedResource;
use crate::source::Span;
use crate::syntax::node::Node;
use crate::syntax::reader::Reader;

const KEY: &str = "serve";

pub(super) fn read(reader: &mut Reader<'_, '_>, root: &Node<'_>) -> Option<Span> {
    let key = reader.optional(root, KEY, |_, node| Ok(node.locate(node.flag()?)))?;
    (key.value && reader.release.is_some()).then_some(key.span)
}

/// Adds limits and descriptions to each table, and gives that of the settings.
pub(super) fn resolve<'a>(
    folder: &'a Folder,
    arena: &'a Bump,
    key: &Span,
    resources: &mut [ResolvedResource<'a>],
    sink: &mut Diagnostics,
) -> &'a Resource<'a> {
    let release = folder.current();
    let provider = folder.header.name.value.as_str();
    let mut refuse = |subject: &str, cause: String| {
        sink.push(
            Diagnostic::error(Code::InvalidSchema, format!("{subject} cannot be served: {cause}"))
                .at(key),
        );
    };
    if release.engine != Engine::Terraform {
        refuse(
            "the schema",
            "its `engine` must be `terraform`, whose names give those under Pulumi".into(),
        );
        return arena.alloc(Resource::new(provider, const { &Block::new(&[]) }));
    }
    if !provider.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) {
        refuse("the provider", "its `name` must be lower-case letters and digits".into());
    }
    let mut tokens = BTreeMap::new();
    for resource in resources {
        let name = resource.table.name();
        let mut walk = Walk::new(&folder.blocks, arena, RESERVED_FIELDS);
        match name
            .strip_prefix(provider)
            .and_then(|rest| rest.strip_prefix('_'))
            .filter(|rest| is_plain(rest))
        {
            None => walk
                .faults
                .push(format!("its name must be `{provider}_` and then words in lower case")),
            Some("provider") => {
                walk.faults.push("Pulumi keeps its name for the provider itself".into())
            }
            Some(rest) => {
                let twin = tokens.insert(rest.to_upper_camel_case(), name);
                walk.faults.extend(
                    twin.map(|twin| format!("under Pulumi it has the same name as `{twin}`")),
                );
            }
        }
        let schema = &release.resources[name];
        walk.descriptions.extend(schema.description.as_deref().map(|text| ("", text)));
        walk.block(schema.block, "", Around::default());
        for (version, older) in folder.older() {
            let old = older.resources.get(name).filter(|old| old.version >= schema.version);
            walk.faults.extend(old.and_then(|old| walk.lost_field(old.block, schema.block)).map(|field| {
                format!("it lacks `{field}`, which {version} has. Raise its `version`, or Terraform drops that field before any upgrade")
            }));
        }
        walk.faults.extend(shown_secrets(folder, &resource.table));
        resource.table = walk.added_to(resource.table);
        walk.faults.into_iter().for_each(|cause| refuse(&format!("`{name}`"), cause));
    }

    let mut walk = Walk::new(&folder.blocks, arena, RESERVED_SETTINGS);
    let mut fields = Vec::new();
    if let Some(block) = release.typed_settings {
        walk.block(block, "", Around::default());
        for setting in folder.blocks.fields(block) {
            fields.push(as_in_schema(setting).with_type(table_type(
                arena,
                &setting.shape,
                &mut |_| Type::Any,
            )));
            if !matches!(setting.presence, Presence::Required | Presence::Optional)
                || setting.facts.write_only
            {
                walk.faults.push(format!(
                    "`{}` must be `required` or `optional`, and not write-only",
                    setting.name
                ));
            }
        }
    } else {
        for name in &release.settings {
            walk.faults
                .extend(walk.name_fault(name, true).map(|cause| format!("`{name}` {cause}")));
            fields.push(optional(name, Type::String));
        }
        fields.dedup();
    }
    let block = arena.alloc(Block::new(arena.alloc_slice_copy(&fields)));
    let settings = walk.added_to(Resource::new(provider, block));
    walk.faults.into_iter().for_each(|cause| refuse("the settings", cause));
    arena.alloc(settings)
}

/// Terraform hides a value by its field's schema alone, wherever the value has come from.
fn shown_secrets(folder: &Folder, table: &Resource<'_>) -> Vec<String> {
    let Some(settings) = folder.current().typed_settings else { return Vec::new() };
    let is_secret = |name: &&str| {
        field_names(name)
            .next()
            .and_then(|name| folder.blocks.field(settings, name))
            .is_some_and(|it| it.facts.sensitive)
    };
    let mut faults = Vec::new();
    for outer in table
        .block()
        .fields()
        .iter()
        .filter(|outer| !outer.is_sensitive() && !outer.is_write_only())
    {
        let in_scope =
            table.scope_settings().iter().copied().find(|setting| *setting == outer.name());
        for field in table
            .fields_within(outer)
            .into_iter()
            .filter(|field| !field.is_sensitive() && !field.is_write_only())
        {
            let default = if let Some(DefaultValue::Setting(name, _)) = field.default_value() {
                Some(name)
            } else {
                None
            };
            let setting = default.into_iter().chain(in_scope).find(is_secret);
            faults.extend(setting.map(|setting| {
                format!(
                    "`{}` takes the secret setting `{setting}`, so it must be `sensitive`",
                    field.name()
                )
            }));
        }
    }
    faults
}
