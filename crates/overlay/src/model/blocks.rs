//! The graph of blocks. Equal blocks are one node, in every release, and a recursive type is a
//! cycle.

use std::hash::Hash;
use std::rc::Rc;

use foldhash::HashMap;

use super::{Attribute, SchemaFault};

/// The most blocks on one path. Real schemas stay under 20, and the limit keeps every walk within
/// the stack.
pub const MOST_NESTED_BLOCKS: usize = 128;

/// The most fields in a release, where a block counts once for each resource that has it. The
/// largest real Terraform provider has 38,000.
pub const MOST_FIELDS: usize = 1_500_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockId(usize);

#[derive(Clone, Default)]
pub struct Blocks {
    fields: Vec<Rc<[Attribute]>>,
    ids: HashMap<Rc<[Attribute]>, BlockId>,
    /// For each block, the most blocks on a path from it that closes no cycle.
    heights: Vec<usize>,
    /// How many fields of the release being read have been linked.
    linked: usize,
}

impl Blocks {
    /// Sorted by name.
    pub fn fields(&self, block: BlockId) -> &[Attribute] {
        &self.fields[block.0]
    }

    pub fn field(&self, block: BlockId, name: &str) -> Option<&Attribute> {
        let fields = self.fields(block);
        fields.binary_search_by(|field| field.name.as_str().cmp(name)).ok().map(|at| &fields[at])
    }

    pub fn start_release(&mut self) {
        self.linked = 0;
    }

    pub fn add(&mut self, fields: Vec<Attribute>) -> BlockId {
        let fields = sorted(fields);
        if let Some(id) = self.ids.get(&fields) {
            return *id;
        }
        let id = self.reserve();
        self.ids.insert(fields.clone(), id);
        self.fill(id, fields);
        id
    }

    fn reserve(&mut self) -> BlockId {
        self.fields.push(Rc::new([]));
        self.heights.push(0);
        BlockId(self.fields.len() - 1)
    }

    fn fill(&mut self, id: BlockId, fields: Rc<[Attribute]>) {
        let below = fields
            .iter()
            .flat_map(|field| field.shape.blocks())
            .map(|(block, _)| self.heights[block.0]);
        self.heights[id.0] = below.max().unwrap_or(0) + 1;
        self.fields[id.0] = fields;
    }
}

fn sorted(mut fields: Vec<Attribute>) -> Rc<[Attribute]> {
    fields.sort_by(|a, b| a.name.cmp(&b.name));
    fields.into()
}

/// Adds the blocks of one resource from a format in which they refer to each other by a `K`.
pub struct Linker<'b, K> {
    pub blocks: &'b mut Blocks,
    done: HashMap<K, BlockId>,
    /// The blocks being read, each with an index once something inside it has referred to it.
    open: Vec<(K, Option<BlockId>)>,
}

impl<'b, K: Clone + Eq + Hash> Linker<'b, K> {
    pub fn new(blocks: &'b mut Blocks) -> Self {
        Linker { blocks, done: HashMap::default(), open: Vec::new() }
    }

    /// The block called `key`, whose fields `read` gives the first time.
    pub fn link(
        &mut self,
        key: K,
        read: impl FnOnce(&mut Self) -> Result<Vec<Attribute>, SchemaFault>,
    ) -> Result<BlockId, SchemaFault> {
        if let Some(id) = self.done.get(&key) {
            return Ok(*id);
        }
        if let Some((_, id)) = self.open.iter_mut().find(|(open, _)| *open == key) {
            return Ok(*id.get_or_insert_with(|| self.blocks.reserve()));
        }
        let too_deep = || Err(SchemaFault::TooDeep);
        if self.open.len() == MOST_NESTED_BLOCKS {
            return too_deep();
        }
        self.open.push((key.clone(), None));
        let fields = read(self)?;
        self.blocks.linked += fields.len();
        if self.blocks.linked > MOST_FIELDS {
            return Err(SchemaFault::TooManyFields);
        }
        let id = match self.open.pop().and_then(|(_, reserved)| reserved) {
            Some(id) => {
                self.blocks.fill(id, sorted(fields));
                id
            }
            None => self.blocks.add(fields),
        };
        self.done.insert(key, id);
        if self.blocks.heights[id.0] > MOST_NESTED_BLOCKS { too_deep() } else { Ok(id) }
    }
}
