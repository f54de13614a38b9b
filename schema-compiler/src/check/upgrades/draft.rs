//! The types of old state, part-way through its upgrade.

use schema_runtime::internal::field_names;
use schema_runtime::table::Step;

use super::Planned;
use crate::model::{Attribute, BlockId, Blocks, Presence, Shape};

pub(super) struct Draft {
    pub(super) root: BlockId,
    /// A hook has run, which may have done anything.
    pub(super) is_opaque: bool,
    /// The current release's types, after which a step makes the blocks that old state lacks.
    goal: BlockId,
}

type Change<'c> = &'c mut dyn FnMut(&mut Option<Attribute>);

impl Draft {
    pub(super) fn new(root: BlockId, goal: BlockId) -> Self {
        Draft { root, is_opaque: false, goal }
    }

    pub(super) fn apply(&mut self, planned: &Planned<'_>, blocks: &mut Blocks) {
        let fresh = || planned.outcome.clone().map(|shape| Attribute::new("", shape, Presence::Optional));
        match planned.step {
            Step::Rust(_) => self.is_opaque = true,
            Step::Drop(path) => self.edit(path, false, blocks, &mut |field| *field = None),
            Step::Rename(from, to) => {
                let mut moved = None;
                self.edit(from, false, blocks, &mut |field| moved = field.take().or(moved.take()));
                if moved.is_some() {
                    self.edit(to, true, blocks, &mut |field| field.clone_from(&moved));
                }
            }
            Step::Fill(path, _) => self.edit(path, false, blocks, &mut |field| *field = field.take().or_else(fresh)),
            Step::Template(path, _) => self.edit(path, false, blocks, &mut |field| *field = fresh()),
            Step::Convert(path, _) | Step::MapValues(path, _) => self.edit(path, false, blocks, &mut |field| {
                if let Some((field, outcome)) = field.as_mut().zip(planned.outcome.as_ref()) {
                    // A block keeps its own fields, whatever now holds it.
                    let own = field.shape.blocks().first().map(|(block, _)| **block);
                    field.shape = outcome.map(|block| own.unwrap_or(*block));
                }
            }),
            _ => {}
        }
    }

    fn edit(&mut self, path: &str, makes_blocks: bool, blocks: &mut Blocks, change: Change<'_>) {
        let names: Vec<_> = field_names(path).collect();
        self.root = edited(self.root, makes_blocks.then_some(Some(self.goal)), &names, blocks, change);
    }
}

/// A copy of `block` with the field at `path` changed. With a `goal`, missing blocks on the way are made.
fn edited(
    block: BlockId,
    goal: Option<Option<BlockId>>,
    path: &[&str],
    blocks: &mut Blocks,
    change: Change<'_>,
) -> BlockId {
    let [name, rest @ ..] = path else { return block };
    let mut fields = blocks.fields(block).to_vec();
    let mut field = fields.iter().position(|field| field.name == *name).map(|at| fields.remove(at));
    if rest.is_empty() {
        change(&mut field);
    } else {
        let model = goal.flatten().and_then(|goal| blocks.field(goal, name)).map(|field| field.shape.clone());
        let inner_goal =
            goal.map(|_| model.as_ref().and_then(|shape| shape.blocks().first().map(|(block, _)| **block)));
        if field.is_none() && goal.is_some() {
            let empty = blocks.add(Vec::new());
            field = Some(Attribute::new(
                name,
                model.map_or(Shape::Block(empty), |shape| shape.map(|_| empty)),
                Presence::Optional,
            ));
        }
        if let Some(field) = &mut field {
            field.shape = field.shape.map(|inner| edited(*inner, inner_goal, rest, blocks, change));
        }
    }
    fields.extend(field.map(|field| Attribute { name: name.to_string(), ..field }));
    blocks.add(fields)
}
