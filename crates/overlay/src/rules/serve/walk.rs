//! Goes down each path of one resource, notes its limit and description, and says what no engine
//! would take.

use std::collections::BTreeMap;

use bumpalo::Bump;
use foldhash::HashSet;
use heck::ToLowerCamelCase;
use schema_runtime::Resource;

use crate::model::{Attribute, BlockId, Blocks, Presence, Shape};

/// An engine is sent every path, however many share a block.
const MOST_PATHS: usize = 100_000;
pub(super) const RESERVED_FIELDS: &[&str] = &[
    "connection",
    "count",
    "depends_on",
    "for_each",
    "lifecycle",
    "provider",
    "provisioner",
    "urn",
];
pub(super) const RESERVED_SETTINGS: &[&str] =
    &["alias", "count", "depends_on", "for_each", "source", "version"];

pub(super) fn is_plain(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_lowercase())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_')
}

#[derive(Clone, Copy, Default)]
pub(super) struct Around {
    a_set: bool,
    a_computed_block: bool,
    a_write_only_block: bool,
}

pub(super) struct Walk<'a> {
    blocks: &'a Blocks,
    arena: &'a Bump,
    reserved: &'static [&'static str],
    open: Vec<BlockId>,
    paths: usize,
    limits: Vec<(&'a str, u32)>,
    pub(super) descriptions: Vec<(&'a str, &'a str)>,
    pub(super) faults: Vec<String>,
}

impl<'a> Walk<'a> {
    pub(super) fn new(
        blocks: &'a Blocks,
        arena: &'a Bump,
        reserved: &'static [&'static str],
    ) -> Self {
        let (open, limits, descriptions, faults) = Default::default();
        Walk { blocks, arena, reserved, open, paths: 0, limits, descriptions, faults }
    }

    pub(super) fn added_to(&self, table: Resource<'a>) -> Resource<'a> {
        let descriptions = self.arena.alloc_slice_copy(&self.descriptions);
        table.at_most(self.arena.alloc_slice_copy(&self.limits)).described(descriptions)
    }

    pub(super) fn block(&mut self, block: BlockId, prefix: &str, around: Around) {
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
        (is_outermost && self.reserved.contains(&name))
            .then_some("is a name that an engine keeps for itself")
    }

    fn fault(&self, field: &Attribute, is_outermost: bool, around: Around) -> Option<&'static str> {
        let shape = &field.shape;
        let is_write_only = field.facts.write_only || around.a_write_only_block;
        let is_block = |shape: &Shape| matches!(shape, Shape::Block(_));
        let is_of_blocks = is_block(shape) || shape.parts().iter().any(is_block);
        let is_id = is_outermost && field.name == "id" && self.reserved == RESERVED_FIELDS;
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
