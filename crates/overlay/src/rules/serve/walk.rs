//! Goes down each path of one type, notes what the engines are told of it, and says what no engine
//! would take.

use std::collections::BTreeMap;

use bumpalo::Bump;
use foldhash::HashSet;
use heck::ToLowerCamelCase;
use schema_runtime::Resource;
use schema_runtime::table::{Note, Phase};

use super::notes;
use crate::model::{Attribute, BlockId, Blocks, Presence, ResourceSchema, Shape};

/// An engine is sent every path, however many share a block.
const MOST_PATHS: usize = 100_000;
const RESERVED_FIELDS: &[&str] = &[
    "connection",
    "count",
    "depends_on",
    "for_each",
    "lifecycle",
    "provider",
    "provisioner",
    "scope_digest",
    "urn",
];
const RESERVED_SETTINGS: &[&str] =
    &["alias", "count", "depends_on", "for_each", "source", "version"];

pub(super) fn is_plain(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_lowercase())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_')
}

/// What a block is the fields of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Resource,
    DataSource,
    Settings,
}

#[derive(Clone, Copy, Default)]
struct Around {
    a_set: bool,
    a_computed_block: bool,
    a_write_only_block: bool,
}

pub(super) struct Walk<'a> {
    pub(super) blocks: &'a Blocks,
    pub(super) arena: &'a Bump,
    role: Role,
    open: Vec<BlockId>,
    paths: usize,
    limits: Vec<(&'a str, u32)>,
    descriptions: Vec<(&'a str, &'a str)>,
    notes: Vec<(&'a str, Note<'a>)>,
    pub(super) faults: Vec<String>,
}

impl<'a> Walk<'a> {
    pub(super) fn new(blocks: &'a Blocks, arena: &'a Bump, role: Role) -> Self {
        let (open, limits, descriptions, notes, faults) = Default::default();
        Walk { blocks, arena, role, open, paths: 0, limits, descriptions, notes, faults }
    }

    pub(super) fn added_to(&self, table: Resource<'a>) -> Resource<'a> {
        table
            .at_most(self.arena.alloc_slice_copy(&self.limits))
            .described(self.arena.alloc_slice_copy(&self.descriptions))
            .noted(self.arena.alloc_slice_copy(&self.notes))
    }

    /// Goes through a type, and all its fields.
    pub(super) fn whole(&mut self, schema: &'a ResourceSchema) {
        self.descriptions.extend(schema.description.as_deref().map(|text| ("", text)));
        let phases = if self.role == Role::Resource { &Phase::ALL[..] } else { &[Phase::Read] };
        match notes::of_type(schema, phases) {
            Ok(notes) => self.notes.extend(notes.into_iter().map(|note| ("", note))),
            Err(cause) => self.faults.push(cause),
        }
        self.fields(schema.block);
    }

    pub(super) fn fields(&mut self, block: BlockId) {
        self.block(block, "", Around::default());
    }

    fn block(&mut self, block: BlockId, prefix: &str, around: Around) {
        self.open.push(block);
        let mut camel_names = BTreeMap::new();
        for field in self.blocks.fields(block) {
            self.paths += 1;
            if self.paths >= MOST_PATHS {
                self.faults.extend(
                    (self.paths == MOST_PATHS).then(|| format!("it has over {MOST_PATHS} paths")),
                );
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
            match notes::of_field(field, self.blocks, self.arena) {
                Ok(notes) => self.notes.extend(notes.into_iter().map(|note| (path, note))),
                Err(cause) => self.faults.push(format!("`{path}` {cause}")),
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
    pub(super) fn lost_field(&self, old: BlockId, new: BlockId) -> Option<&'a str> {
        let mut pending = vec![(old, new)];
        let mut seen = HashSet::default();
        while let Some((old, new)) = pending.pop() {
            for field in self.blocks.fields(old) {
                let Some(kept) = self.blocks.field(new, &field.name) else {
                    return Some(&field.name);
                };
                let inner = field.shape.blocks().into_iter().zip(kept.shape.blocks());
                pending.extend(
                    inner
                        .map(|((old, _), (new, _))| (*old, *new))
                        .filter(|pair| seen.insert(*pair)),
                );
            }
        }
        None
    }

    pub(super) fn name_fault(&self, name: &str, is_outermost: bool) -> Option<&'static str> {
        if !is_plain(name) {
            return Some("must be lower-case letters, digits and `_`, with a letter first");
        }
        let reserved =
            if self.role == Role::Settings { RESERVED_SETTINGS } else { RESERVED_FIELDS };
        (is_outermost && reserved.contains(&name))
            .then_some("is a name that an engine keeps for itself")
    }

    fn fault(&self, field: &Attribute, is_outermost: bool, around: Around) -> Option<&'static str> {
        let shape = &field.shape;
        let is_write_only = field.facts.write_only || around.a_write_only_block;
        let is_block = |shape: &Shape| matches!(shape, Shape::Block(_));
        let is_of_blocks = is_block(shape) || shape.parts().iter().any(is_block);
        let is_id = is_outermost && field.name == "id" && self.role == Role::Resource;
        let faults = [
            (
                shape.any(&|part| matches!(part, Shape::Any | Shape::OneOf(_) | Shape::Tuple(_))),
                "has `any`, `one_of` or `tuple` in its type: use a block, or a string of JSON",
            ),
            (
                !is_of_blocks && !shape.blocks().is_empty(),
                "has blocks in a collection of collections",
            ),
            (shape.blocks().iter().any(|(inner, _)| self.open.contains(inner)), "holds itself"),
            (
                is_write_only && (is_computed(field) || around.a_computed_block),
                "is write-only, so neither it nor a block around it can be `computed` or `output`",
            ),
            (
                is_write_only && (around.a_set || matches!(shape, Shape::Set(_))),
                "is write-only, which Terraform allows in no set",
            ),
            (
                field.facts.input_only,
                "is `input_only`, which Terraform has no word for: make it `write_only`",
            ),
            (
                self.role == Role::Settings && (is_computed(field) || is_write_only),
                "must be `required` or `optional`, and not write-only",
            ),
            (
                self.role == Role::DataSource && is_write_only,
                "is write-only, which Terraform allows in no data source",
            ),
            (
                self.role != Role::Settings && !field.facts.environment.is_empty(),
                "has an `environment`, which only a setting can",
            ),
            (
                self.role != Role::Resource
                    && field.facts.default.is_some()
                    && matches!(field.presence, Presence::Required | Presence::Output),
                "has a `default`, so it must be `optional`",
            ),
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
