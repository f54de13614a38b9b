//! The types of old state, part-way through its upgrade.

use schema_runtime::path::field_names;

use crate::model::{Attribute, BlockId, Blocks, Presence, Shape};

pub(super) struct Draft {
    pub(super) root: BlockId,
    /// A hook has run, which may have done anything.
    pub(super) is_opaque: bool,
    /// The current release's types, after which a step makes the blocks that old state lacks.
    goal: BlockId,
}

/// What a step does to the types at a path.
pub(super) enum TypeChange<'a> {
    None,
    /// Anything, anywhere.
    Unknown,
    Remove(&'a str),
    Move(&'a str, &'a str),
    /// A field that is not there gets this type.
    Add(&'a str, Option<Shape>),
    /// The field gets this type, whether it is there or not.
    Set(&'a str, Shape),
    /// A field that is there gets this type.
    Retype(&'a str, Shape),
}

/// Whether a change makes the blocks on its way that are missing.
#[derive(Clone, Copy)]
enum MissingBlocks {
    Stay,
    /// With the types that this block has for them, if any.
    AreMade(Option<BlockId>),
}

type Change<'c> = &'c mut dyn FnMut(&mut Option<Attribute>);

impl Draft {
    pub(super) fn new(root: BlockId, goal: BlockId) -> Self {
        Draft { root, is_opaque: false, goal }
    }

    pub(super) fn apply(&mut self, change: &TypeChange<'_>, blocks: &mut Blocks) {
        let fresh = |shape: &Shape| Attribute::new("", shape.clone(), Presence::Optional);
        match change {
            TypeChange::None => {}
            TypeChange::Unknown => self.is_opaque = true,
            TypeChange::Remove(path) => self.edit(path, blocks, &mut |field| *field = None),
            TypeChange::Move(from, to) => {
                let mut moved = None;
                self.edit(from, blocks, &mut |field| moved = field.take().or(moved.take()));
                if moved.is_some() {
                    let names = Vec::from_iter(field_names(to));
                    let missing = MissingBlocks::AreMade(Some(self.goal));
                    self.root = edited(self.root, missing, &names, blocks, &mut |field| {
                        field.clone_from(&moved)
                    });
                }
            }
            TypeChange::Add(path, shape) => self.edit(path, blocks, &mut |field| {
                *field = field.take().or(shape.as_ref().map(fresh))
            }),
            TypeChange::Set(path, shape) => {
                self.edit(path, blocks, &mut |field| *field = Some(fresh(shape)))
            }
            TypeChange::Retype(path, shape) => self.edit(path, blocks, &mut |field| {
                let Some(field) = field else { return };
                // A block keeps its own fields, whatever now holds it.
                let own = first_block(&field.shape);
                field.shape = shape.map(|block| own.unwrap_or(*block));
            }),
        }
    }

    fn edit(&mut self, path: &str, blocks: &mut Blocks, change: Change<'_>) {
        self.root = edited(
            self.root,
            MissingBlocks::Stay,
            &Vec::from_iter(field_names(path)),
            blocks,
            change,
        );
    }
}

fn first_block(shape: &Shape) -> Option<BlockId> {
    shape.blocks().first().map(|(block, _)| **block)
}

/// A copy of `block` with the field at `path` changed.
fn edited(
    block: BlockId,
    mut missing: MissingBlocks,
    path: &[&str],
    blocks: &mut Blocks,
    change: Change<'_>,
) -> BlockId {
    let [name, rest @ ..] = path else { return block };
    let mut fields = blocks.fields(block).to_vec();
    let mut field =
        fields.iter().position(|field| field.name == *name).map(|position| fields.remove(position));
    if rest.is_empty() {
        change(&mut field);
    } else {
        if let MissingBlocks::AreMade(goal) = missing {
            let model =
                goal.and_then(|goal| blocks.field(goal, name)).map(|field| field.shape.clone());
            missing = MissingBlocks::AreMade(model.as_ref().and_then(first_block));
            let empty = blocks.add(Vec::new());
            let shape = model.map_or(Shape::Block(empty), |shape| shape.map(|_| empty));
            field.get_or_insert(Attribute::new(name, shape, Presence::Optional));
        }
        if let Some(field) = &mut field {
            field.shape = field.shape.map(|inner| edited(*inner, missing, rest, blocks, change));
        }
    }
    fields.extend(field.map(|field| Attribute { name: name.to_string(), ..field }));
    blocks.add(fields)
}
