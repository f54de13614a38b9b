//! `serve`: the tables also say what a plugin must tell an engine, and the schema is one that both engines take.

use std::collections::BTreeMap;

use bumpalo::Bump;
use foldhash::HashSet;
use heck::{ToLowerCamelCase, ToUpperCamelCase};
use schema_runtime::Resource;
use schema_runtime::internal::field_names;
use schema_runtime::table::{Block, DefaultValue, Type, optional};

use crate::check::types::{as_in_schema, table_type};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::folder::Folder;
use crate::model::{Attribute, BlockId, Blocks, Engine, Presence, Shape};
use crate::resolved::ResolvedResource;
use crate::source::Span;
use crate::syntax::node::Node;
use crate::syntax::reader::Reader;

const KEY: &str = "serve";
/// An engine is sent every path, however many share a block.
const MOST_PATHS: usize = 100_000;
const RESERVED_FIELDS: &[&str] =
    &["connection", "count", "depends_on", "for_each", "lifecycle", "provider", "provisioner", "urn"];
const RESERVED_SETTINGS: &[&str] = &["alias", "count", "depends_on", "for_each", "source", "version"];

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
    let (release, provider) = (folder.current(), folder.header.name.value.as_str());
    let mut refuse = |subject: &str, cause: String| {
        sink.push(Diagnostic::error(Code::InvalidSchema, format!("{subject} cannot be served: {cause}")).at(key));
    };
    if release.engine != Engine::Terraform {
        refuse("the schema", "its `engine` must be `terraform`, whose names give those under Pulumi".into());
        return arena.alloc(Resource::new(provider, const { &Block::new(&[]) }));
    }
    if !provider.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) {
        refuse("the provider", "its `name` must be lower-case letters and digits".into());
    }
    let mut tokens = BTreeMap::new();
    for resource in resources {
        let (name, mut walk) = (resource.table.name(), Walk::new(&folder.blocks, arena, RESERVED_FIELDS));
        match name.strip_prefix(provider).and_then(|rest| rest.strip_prefix('_')).filter(|rest| is_plain(rest)) {
            None => walk.faults.push(format!("its name must be `{provider}_` and then words in lower case")),
            Some("provider") => walk.faults.push("Pulumi keeps its name for the provider itself".into()),
            Some(rest) => {
                let twin = tokens.insert(rest.to_upper_camel_case(), name);
                walk.faults.extend(twin.map(|twin| format!("under Pulumi it has the same name as `{twin}`")));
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
            fields.push(as_in_schema(setting).with_type(table_type(arena, &setting.shape, &mut |_| Type::Any)));
            if !matches!(setting.presence, Presence::Required | Presence::Optional) || setting.facts.write_only {
                walk.faults.push(format!("`{}` must be `required` or `optional`, and not write-only", setting.name));
            }
        }
    } else {
        for name in &release.settings {
            walk.faults.extend(walk.name_fault(name, true).map(|cause| format!("`{name}` {cause}")));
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
    for outer in table.block().fields().iter().filter(|outer| !outer.is_sensitive() && !outer.is_write_only()) {
        let in_scope = table.scope_settings().iter().copied().find(|setting| *setting == outer.name());
        for field in
            table.fields_within(outer).into_iter().filter(|field| !field.is_sensitive() && !field.is_write_only())
        {
            let default =
                if let Some(DefaultValue::Setting(name, _)) = field.default_value() { Some(name) } else { None };
            let setting = default.into_iter().chain(in_scope).find(is_secret);
            faults.extend(setting.map(|setting| {
                format!("`{}` takes the secret setting `{setting}`, so it must be `sensitive`", field.name())
            }));
        }
    }
    faults
}

fn is_plain(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_')
}

#[derive(Clone, Copy, Default)]
struct Around {
    a_set: bool,
    a_computed_block: bool,
    a_write_only_block: bool,
}

struct Walk<'a> {
    blocks: &'a Blocks,
    arena: &'a Bump,
    reserved: &'static [&'static str],
    open: Vec<BlockId>,
    paths: usize,
    limits: Vec<(&'a str, u32)>,
    descriptions: Vec<(&'a str, &'a str)>,
    faults: Vec<String>,
}

impl<'a> Walk<'a> {
    fn new(blocks: &'a Blocks, arena: &'a Bump, reserved: &'static [&'static str]) -> Self {
        let (open, limits, descriptions, faults) = Default::default();
        Walk { blocks, arena, reserved, open, paths: 0, limits, descriptions, faults }
    }

    fn added_to(&self, table: Resource<'a>) -> Resource<'a> {
        let descriptions = self.arena.alloc_slice_copy(&self.descriptions);
        table.at_most(self.arena.alloc_slice_copy(&self.limits)).described(descriptions)
    }

    fn block(&mut self, block: BlockId, prefix: &str, around: Around) {
        self.open.push(block);
        let mut camel_names = BTreeMap::new();
        for field in self.blocks.fields(block) {
            self.paths += 1;
            if self.paths >= MOST_PATHS {
                self.faults.extend((self.paths == MOST_PATHS).then(|| format!("it has over {MOST_PATHS} paths")));
                break;
            }
            let path = &*self.arena.alloc_str(&format!("{prefix}{}", field.name));
            if let Some(twin) = camel_names.insert(field.name.to_lower_camel_case(), path) {
                self.faults.push(format!("under Pulumi `{path}` has the same name as `{twin}`"));
            }
            self.limits.extend(field.facts.max_items.map(|most| (path, most)));
            self.descriptions.extend(field.facts.description.as_deref().map(|text| (path, text)));
            if let Some(cause) = self.fault(field, prefix.is_empty(), around) {
                self.faults.push(format!("`{path}` {cause}"));
                continue;
            }
            let inside = Around {
                a_set: around.a_set || matches!(field.shape, Shape::Set(_)),
                a_computed_block: around.a_computed_block || is_computed(field),
                a_write_only_block: around.a_write_only_block || field.facts.write_only,
            };
            for (inner, _) in field.shape.blocks() {
                self.block(*inner, &format!("{path}."), inside);
            }
        }
        self.open.pop();
    }

    /// The name of a field, at any depth, that `old` has and `new` lacks.
    fn lost_field(&self, old: BlockId, new: BlockId) -> Option<&'a str> {
        let (mut pending, mut seen) = (vec![(old, new)], HashSet::default());
        while let Some((old, new)) = pending.pop() {
            for field in self.blocks.fields(old) {
                let Some(kept) = self.blocks.field(new, &field.name) else { return Some(&field.name) };
                let inner = field.shape.blocks().into_iter().zip(kept.shape.blocks());
                pending.extend(inner.map(|((old, _), (new, _))| (*old, *new)).filter(|pair| seen.insert(*pair)));
            }
        }
        None
    }

    fn name_fault(&self, name: &str, is_outermost: bool) -> Option<&'static str> {
        if !is_plain(name) {
            return Some("must be lower-case letters, digits and `_`, with a letter first");
        }
        (is_outermost && self.reserved.contains(&name)).then_some("is a name that an engine keeps for itself")
    }

    fn fault(&self, field: &Attribute, is_outermost: bool, around: Around) -> Option<&'static str> {
        let (shape, is_write_only) = (&field.shape, field.facts.write_only || around.a_write_only_block);
        let is_block = |shape: &Shape| matches!(shape, Shape::Block(_));
        let is_of_blocks = is_block(shape) || shape.parts().iter().any(is_block);
        let is_id = is_outermost && field.name == "id" && self.reserved == RESERVED_FIELDS;
        let faults = [
            (
                shape.any(&|part| matches!(part, Shape::Any | Shape::OneOf(_) | Shape::Tuple(_))),
                "has `any`, `one_of` or `tuple` in its type: use a block, or a string of JSON",
            ),
            (!is_of_blocks && !shape.blocks().is_empty(), "has blocks in a collection of collections"),
            (shape.blocks().iter().any(|(inner, _)| self.open.contains(inner)), "holds itself"),
            (
                is_write_only && (is_computed(field) || around.a_computed_block),
                "is write-only, so neither it nor a block around it can be `computed` or `output`",
            ),
            (
                is_write_only && (around.a_set || matches!(shape, Shape::Set(_))),
                "is write-only, which Terraform allows in no set",
            ),
            (field.facts.input_only, "is `input_only`, which Terraform has no word for: make it `write_only`"),
            (
                is_id && (field.presence != Presence::Output || *shape != Shape::String),
                "is the object's ID under Pulumi, so it must be an `output` string",
            ),
        ];
        let first = faults.into_iter().find_map(|(holds, cause)| holds.then_some(cause));
        self.name_fault(&field.name, is_outermost).or(first)
    }
}

fn is_computed(field: &Attribute) -> bool {
    matches!(field.presence, Presence::Computed | Presence::Output)
}
