//! `serve`: the tables also say what a plugin must tell an engine, and the schema is one that both
//! engines take.

mod notes;
mod unruled;
mod walk;

use std::collections::BTreeMap;

use bumpalo::Bump;
use heck::ToUpperCamelCase;
use schema_runtime::Resource;
use schema_runtime::table::{Block, DefaultValue, Type, optional};
use walk::{Role, Walk, is_plain};

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::folder::Folder;
use crate::glob::outwards;
use crate::model::{Engine, ResourceSchema};
use crate::resolved::ResolvedResource;
use crate::source::Span;
use crate::syntax::node::Node;
use crate::syntax::reader::Reader;

const KEY: &str = "serve";

pub(super) fn read(reader: &mut Reader<'_, '_>, root: &Node<'_>) -> Option<Span> {
    let key = reader.optional(root, KEY, |_, node| Ok(node.locate(node.flag()?)))?;
    (key.value && reader.release.is_some()).then_some(key.span)
}

/// The tables that only a served provider has.
pub(super) struct Served<'a> {
    pub(super) settings: &'a Resource<'a>,
    pub(super) data_sources: &'a [&'a Resource<'a>],
}

struct Server<'s, 'a> {
    folder: &'a Folder,
    arena: &'a Bump,
    key: &'s Span,
    sink: &'s mut Diagnostics,
    /// The types so far, by their names under Pulumi.
    tokens: BTreeMap<(Role, String), &'a str>,
}

/// Adds what the engines are told to each table, and gives the other tables.
pub(super) fn resolve<'a>(
    folder: &'a Folder,
    arena: &'a Bump,
    key: &Span,
    resources: &mut [ResolvedResource<'a>],
    sink: &mut Diagnostics,
) -> Served<'a> {
    let release = folder.current();
    let provider = folder.header.name.value.as_str();
    let mut server = Server { folder, arena, key, sink, tokens: BTreeMap::new() };
    if release.engine != Engine::Terraform {
        let cause = "its `engine` must be `terraform`, whose names give those under Pulumi";
        server.refuse("the schema", cause);
        let settings = arena.alloc(Resource::new(provider, const { &Block::new(&[]) }));
        return Served { settings, data_sources: &[] };
    }
    if !provider.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) {
        server.refuse("the provider", "its `name` must be lower-case letters and digits");
    }
    for resource in resources {
        resource.table = server.resource(resource.table);
    }
    let mut data_sources = Vec::new();
    for (name, schema) in release.data_sources() {
        data_sources.push(&*arena.alloc(server.data_source(name, schema)));
    }
    Served {
        settings: arena.alloc(server.settings()),
        data_sources: arena.alloc_slice_copy(&data_sources),
    }
}

impl<'a> Server<'_, 'a> {
    fn refuse(&mut self, subject: &str, cause: &str) {
        let message = format!("{subject} cannot be served: {cause}");
        self.sink.push(Diagnostic::error(Code::InvalidSchema, message).at(self.key));
    }

    fn finish(&mut self, subject: &str, table: Resource<'a>, walk: Walk<'a>) -> Resource<'a> {
        walk.faults.iter().for_each(|cause| self.refuse(subject, cause));
        walk.added_to(table)
    }

    fn walk(&mut self, role: Role, name: &'a str, schema: &'a ResourceSchema) -> Walk<'a> {
        let provider = &self.folder.header.name.value;
        let mut walk = Walk::new(&self.folder.blocks, self.arena, role);
        let rest = name.strip_prefix(provider).and_then(|rest| rest.strip_prefix('_'));
        match rest.filter(|rest| is_plain(rest)) {
            None => walk
                .faults
                .push(format!("its name must be `{provider}_` and then words in lower case")),
            Some("provider") if role == Role::Resource => {
                walk.faults.push("Pulumi keeps its name for the provider itself".into())
            }
            Some(rest) => {
                if let Some(twin) = self.tokens.insert((role, rest.to_upper_camel_case()), name) {
                    walk.faults.push(format!("under Pulumi it has the same name as `{twin}`"));
                }
            }
        }
        walk.whole(schema);
        walk
    }

    fn resource(&mut self, table: Resource<'a>) -> Resource<'a> {
        let name = table.name();
        let schema = &self.folder.current().resources[name];
        let mut walk = self.walk(Role::Resource, name, schema);
        for (version, older) in self.folder.older() {
            let old = older.resources.get(name).filter(|old| old.version >= schema.version);
            if let Some(field) = old.and_then(|old| walk.lost_field(old.block, schema.block)) {
                walk.faults.push(format!(
                    "it lacks `{field}`, which {version} has. Raise its `version`, or Terraform drops that field before any upgrade"
                ));
            }
        }
        walk.faults.extend(shown_secrets(self.folder, &table));
        self.finish(&format!("`{name}`"), table, walk)
    }

    fn data_source(&mut self, name: &'a str, schema: &'a ResourceSchema) -> Resource<'a> {
        let walk = self.walk(Role::DataSource, name, schema);
        let block = unruled::block(&walk, schema.block);
        self.finish(&format!("the data source `{name}`"), Resource::new(name, block), walk)
    }

    fn settings(&mut self) -> Resource<'a> {
        let release = self.folder.current();
        let mut walk = Walk::new(&self.folder.blocks, self.arena, Role::Settings);
        let block = match release.settings_block() {
            Some(block) => {
                walk.fields(block);
                unruled::block(&walk, block)
            }
            None => {
                let mut fields = Vec::new();
                for name in &release.settings {
                    let fault = walk.name_fault(name, true);
                    walk.faults.extend(fault.map(|cause| format!("`{name}` {cause}")));
                    fields.push(optional(name, Type::String));
                }
                self.arena.alloc(Block::new(self.arena.alloc_slice_copy(&fields)))
            }
        };
        self.finish("the settings", Resource::new(&self.folder.header.name.value, block), walk)
    }
}

/// Terraform hides a value by its field's schema alone, wherever the value has come from.
fn shown_secrets(folder: &Folder, table: &Resource<'_>) -> Vec<String> {
    let Some(settings) = folder.current().settings_block() else { return Vec::new() };
    let is_secret = |path: &&str| {
        let mut outer = outwards(path);
        outer
            .any(|path| folder.blocks.field_at(settings, path).is_some_and(|it| it.facts.sensitive))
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
