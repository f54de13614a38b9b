//! A resource's inputs, level by level, with what is known of each so far.

use std::collections::{BTreeMap, HashMap};
use std::ops::{Index, IndexMut};

use schema_engine::terraform::schema::messages::Nesting;
use schema_engine::terraform::schema::{Block, Member};
use schema_overlay::probed::{Placed, ProbedField, Reason};
use schema_runtime::table::Presence;
use schema_runtime::{Map, Value};

use super::{candidates, outline};

/// Each level costs a few calls. The deepest real resource has 15.
const MOST_LEVELS: usize = 20;
/// Blocks do not count.
const MOST_FIELDS: usize = 4_000;
/// A resource with more fields is asked about many at once.
const LARGE: usize = 400;
/// In one with more, only a sample is studied of each block that repeats another.
const HUGE: usize = 1_500;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FieldId(usize);

impl FieldId {
    pub(super) fn position(self) -> usize {
        self.0
    }
}

/// A block, or else the resource itself.
pub(super) type Owner = Option<FieldId>;

/// What a draft says of a field.
#[derive(Clone, PartialEq)]
pub(super) enum Slot {
    Value(Value),
    /// So many blocks.
    Elements(usize),
}

pub(super) struct Field<'s> {
    pub(super) member: &'s Member,
    pub(super) path: String,
    pub(super) owner: Owner,
    pub(super) level: usize,
    /// Whether it is within the limits, and is stored.
    pub(super) is_studied: bool,
    /// Two values, or two elements of a collection, that are as valid as any that were found.
    pub(super) pair: [Value; 2],
    pub(super) facts: ProbedField,
    pub(super) inside: Inside,
    /// The earlier block that this one repeats.
    pub(super) twin: Option<FieldId>,
}

/// What belongs to a block, or to the resource itself. A plain field has only companions.
#[derive(Default)]
pub(super) struct Inside {
    pub(super) members: Vec<FieldId>,
    /// The state of one with nothing optional in it, less its blocks.
    pub(super) blank: Map,
    /// What the provider wants set before it plans anything with this.
    pub(super) companions: BTreeMap<FieldId, Slot>,
}

pub(super) struct Fields<'s> {
    all: Vec<Field<'s>>,
    root: Inside,
    pub(super) is_large: bool,
}

impl Field<'_> {
    pub(super) fn is_block(&self) -> bool {
        self.member.nested().is_some()
    }

    /// Whether it is in the SDKs' own block, which says how long to wait.
    pub(super) fn is_timeout(&self) -> bool {
        self.path.split('.').next() == Some("timeouts")
    }

    pub(super) fn is_required(&self) -> bool {
        self.member.presence == Presence::Required
    }

    pub(super) fn is_computed(&self) -> bool {
        self.member.presence == Presence::Computed || self.facts.computed
    }

    /// The whole value that holds these elements of its pair or enum.
    pub(super) fn holding(&self, elements: &[Value]) -> Value {
        self.member.plain_type().map_or(Value::Null, |ty| candidates::holding(ty, elements))
    }

    /// The least that makes it set.
    pub(super) fn usual(&self) -> Slot {
        match self.member.nested() {
            Some(nested) => Slot::Elements(nested.min_items.max(1) as usize),
            None => Slot::Value(self.holding(&self.pair[..1])),
        }
    }

    /// As [`Field::usual`], with the second value where that is valid too.
    pub(super) fn other(&self) -> Slot {
        if self.is_block() || self.facts.values.len() == 1 {
            self.usual()
        } else {
            Slot::Value(self.holding(&self.pair[1..]))
        }
    }

    pub(super) fn unset(&self) -> Slot {
        if self.is_block() { Slot::Elements(0) } else { Slot::Value(Value::Null) }
    }
}

impl<'s> Fields<'s> {
    pub(super) fn of(root: &'s Block) -> Self {
        let size = root.size();
        let mut fields =
            Fields { all: Vec::new(), root: Inside::default(), is_large: size > LARGE };
        let mut room = MOST_FIELDS;
        let mut first_with_outline = HashMap::new();
        fields.add_members(None, root, &mut room);
        let mut next = 0;
        while let Some(field) = fields.all.get(next) {
            let id = FieldId(next);
            next += 1;
            // A required block is in every configuration, and so are its own required members.
            let Some(nested) =
                field.member.nested().filter(|_| field.is_studied || field.is_required())
            else {
                continue;
            };
            if size > HUGE && field.is_studied {
                let first = *first_with_outline.entry(outline::of(&nested.block)).or_insert(id);
                fields[id].twin = (first != id).then_some(first);
            }
            fields.add_members(Some(id), &nested.block, &mut room);
        }
        fields
    }

    fn add_members(&mut self, owner: Owner, block: &'s Block, room: &mut usize) {
        let level = owner.map_or(1, |owner| self[owner].level + 1);
        let sample = owner.and_then(|owner| self[owner].twin).map(|_| outline::sample(block));
        for member in block.members.iter().filter(|member| member.presence != Presence::Output) {
            if owner.is_none()
                && schema_overlay::probed::is_engine_id(
                    &member.name,
                    member.presence == Presence::Computed,
                )
            {
                continue;
            }
            let limit = if level > MOST_LEVELS {
                Some(Reason::TooDeep)
            } else {
                let is_passed_over =
                    sample.as_ref().is_some_and(|names| !names.contains(&member.name.as_str()));
                (*room == 0 || is_passed_over).then_some(Reason::TooLarge)
            };
            let is_studied = limit.is_none() && !member.write_only;
            *room -= usize::from(is_studied && member.nested().is_none());
            let id = FieldId(self.all.len());
            self.all.push(Field {
                member,
                path: owner.map_or(member.name.clone(), |owner| {
                    format!("{}.{}", self[owner].path, member.name)
                }),
                owner,
                level,
                is_studied,
                pair: member.plain_type().map(candidates::first_guess).unwrap_or_default(),
                facts: ProbedField { reason: limit, ..ProbedField::default() },
                inside: Inside::default(),
                twin: None,
            });
            self.inside_mut(owner).members.push(id);
        }
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = FieldId> + use<> {
        (0..self.all.len()).map(FieldId)
    }

    /// Those within the limits that meet `test`, the outermost first.
    pub(super) fn studied(&self, test: impl Fn(&Field<'s>) -> bool) -> Vec<FieldId> {
        self.ids().filter(|id| self[*id].is_studied && test(&self[*id])).collect()
    }

    /// The blocks within the limits, one level at a time. None in a level lies inside another.
    pub(super) fn levels_of_blocks(&self) -> Vec<Vec<FieldId>> {
        let blocks = self.studied(Field::is_block);
        blocks.chunk_by(|a, b| self[*a].level == self[*b].level).map(<[FieldId]>::to_vec).collect()
    }

    pub(super) fn find(&self, path: &str) -> Option<FieldId> {
        self.ids().find(|id| self[*id].path == path)
    }

    /// The field, and then each block around it.
    pub(super) fn outwards(&self, id: FieldId) -> impl Iterator<Item = FieldId> {
        std::iter::successors(Some(id), |id| self[*id].owner)
    }

    pub(super) fn is_in_a_set(&self, id: FieldId) -> bool {
        let is_set =
            |id| self[id].member.nested().is_some_and(|nested| nested.nesting == Nesting::Set);
        self.outwards(id).skip(1).any(is_set)
    }

    pub(super) fn inside(&self, owner: Owner) -> &Inside {
        owner.map_or(&self.root, |id| &self[id].inside)
    }

    pub(super) fn inside_mut(&mut self, owner: Owner) -> &mut Inside {
        match owner {
            Some(id) => &mut self[id].inside,
            None => &mut self.root,
        }
    }

    pub(super) fn into_facts(self) -> BTreeMap<String, Placed<ProbedField>> {
        let mut facts = BTreeMap::new();
        for id in self.ids() {
            let is_spoken_for =
                self.outwards(id).skip(1).any(|outer| self[outer].facts.like.is_some());
            if !is_spoken_for && !self[id].member.write_only {
                facts.insert(self[id].path.clone(), self[id].facts.clone().into());
            }
        }
        facts
    }
}

impl<'s> Index<FieldId> for Fields<'s> {
    type Output = Field<'s>;

    fn index(&self, id: FieldId) -> &Field<'s> {
        &self.all[id.0]
    }
}

impl IndexMut<FieldId> for Fields<'_> {
    fn index_mut(&mut self, id: FieldId) -> &mut Self::Output {
        &mut self.all[id.0]
    }
}
