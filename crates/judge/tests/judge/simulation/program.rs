//! Random programs, and the edits that a commit makes to one.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sort {
    /// It has a name, and a second create of that is refused.
    Bucket,
    /// It has a name, and a create overwrites.
    Setting,
    /// It has a name within a bucket, to whose drawn ID it refers.
    Child,
    /// Each create makes a new one.
    Key,
}

impl Sort {
    pub(crate) fn type_name(self) -> &'static str {
        ["bucket", "setting", "child", "key"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Block {
    pub(crate) sort: Sort,
    pub(crate) name: String,
    /// It changes in place.
    pub(crate) value: String,
    /// A change replaces.
    pub(crate) zone: String,
    pub(crate) parent: Option<String>,
    pub(crate) creates_first: bool,
}

pub(crate) type Program = BTreeMap<String, Block>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Edit {
    Add,
    Remove,
    Update,
    Rename,
    RenameAndUpdate,
    RenameWithChildren,
    OtherName,
    OtherZone,
    // The rest may stop a run.
    RenameKey,
    OtherZoneCreatingFirst,
    SwapNames,
    ShiftOntoNeighbour,
    HandNameOver,
    SecondRecord,
}

pub(crate) const ORDINARY: &[Edit] = &[
    Edit::Add,
    Edit::Remove,
    Edit::Update,
    Edit::Rename,
    Edit::RenameAndUpdate,
    Edit::RenameWithChildren,
    Edit::OtherName,
    Edit::OtherZone,
];
pub(crate) const RISKY: &[Edit] = &[
    Edit::RenameKey,
    Edit::OtherZoneCreatingFirst,
    Edit::SwapNames,
    Edit::ShiftOntoNeighbour,
    Edit::HandNameOver,
    Edit::SecondRecord,
];

/// One commit in the making. Each edit takes blocks that no other has touched.
pub(crate) struct Commit<'r> {
    random: &'r mut Rng,
    pub(crate) program: Program,
    touched: BTreeSet<String>,
    /// The names whose replacement the commit asks for.
    pub(crate) replaced: BTreeSet<String>,
}

impl<'r> Commit<'r> {
    pub(crate) fn on(program: &Program, random: &'r mut Rng) -> Self {
        Commit {
            random,
            program: program.clone(),
            touched: BTreeSet::new(),
            replaced: BTreeSet::new(),
        }
    }

    pub(crate) fn make(&mut self, edit: Edit) -> Option<()> {
        use Sort::{Bucket, Child, Key, Setting};
        match edit {
            Edit::Add => self.add(),
            Edit::Remove => {
                let address = self.pick(&[Bucket, Setting, Child, Key], true)?;
                self.program.retain(|own, block| {
                    *own != address && block.parent.as_ref() != Some(&address)
                });
            }
            Edit::Update => {
                let address = self.pick(&[Bucket, Setting, Child, Key], false)?;
                self.program.get_mut(&address)?.value = self.word();
            }
            Edit::Rename | Edit::RenameKey => {
                let sorts =
                    if edit == Edit::Rename { &[Bucket, Setting, Child][..] } else { &[Key] };
                let address = self.pick(sorts, false)?;
                self.rename(&address);
            }
            Edit::RenameAndUpdate => {
                let address = self.pick(&[Bucket, Setting, Child], false)?;
                self.program.get_mut(&address)?.value = self.word();
                self.rename(&address);
            }
            Edit::RenameWithChildren => {
                let address = self.pick(&[Bucket], false)?;
                self.children_of(&address).iter().for_each(|child| self.rename(child));
                self.rename(&address);
            }
            Edit::OtherName => {
                let address = self.pick(&[Bucket, Setting, Child], true)?;
                let name = self.word();
                let block = self.program.get_mut(&address)?;
                block.name = name;
                block.creates_first = self.random.bool() && block.sort != Bucket;
            }
            Edit::OtherZone | Edit::OtherZoneCreatingFirst => {
                let address = self.pick(&[Bucket, Setting, Child, Key], false)?;
                let zone = self.word();
                let block = self.program.get_mut(&address)?;
                block.zone = zone;
                block.creates_first = edit == Edit::OtherZoneCreatingFirst;
                self.replaced.insert(block.name.clone());
            }
            Edit::SwapNames | Edit::ShiftOntoNeighbour => {
                let sort = [Bucket, Setting][self.random.usize(..2)];
                let first = self.pick(&[sort], true)?;
                let second = self.pick(&[sort], true)?;
                let taken = self.program[&second].name.clone();
                let given = std::mem::replace(&mut self.program.get_mut(&first)?.name, taken);
                self.program.get_mut(&second)?.name = given;
                if edit == Edit::ShiftOntoNeighbour {
                    self.program.retain(|own, block| {
                        *own != second && block.parent.as_ref() != Some(&second)
                    });
                }
                self.unify_values();
            }
            Edit::HandNameOver => {
                let address = self.pick(&[Bucket, Setting], false)?;
                self.insert(self.program[&address].clone());
                self.program.get_mut(&address)?.name = self.word();
            }
            Edit::SecondRecord => {
                let address = self.pick(&[Setting], true)?;
                self.insert(self.program[&address].clone());
            }
        }
        Some(())
    }

    fn add(&mut self) {
        let sort = [Sort::Bucket, Sort::Setting, Sort::Child, Sort::Key][self.random.usize(..4)];
        let parent = if sort == Sort::Child { self.pick(&[Sort::Bucket], false) } else { None };
        let sort = if sort == Sort::Child && parent.is_none() { Sort::Bucket } else { sort };
        let [name, value, zone] = [(); 3].map(|()| self.word());
        self.insert(Block { sort, name, value, zone, parent, creates_first: false });
    }

    /// Two records of one object must want the same of it.
    fn unify_values(&mut self) {
        let mut values = BTreeMap::new();
        for block in self.program.values_mut() {
            block.value = values.entry(block.name.clone()).or_insert(block.value.clone()).clone();
        }
    }

    fn word(&mut self) -> String {
        (0..8).map(|_| self.random.lowercase()).collect()
    }

    fn insert(&mut self, block: Block) -> String {
        let address = format!("{}.{}", block.sort.type_name(), self.word());
        self.touched.insert(block.parent.clone().unwrap_or(address.clone()));
        self.program.insert(address.clone(), block);
        address
    }

    fn rename(&mut self, address: &str) {
        let block = self.program.remove(address).unwrap();
        let new = self.insert(block);
        for child in self.children_of(address) {
            self.program.get_mut(&child).unwrap().parent = Some(new.clone());
        }
    }

    fn children_of(&self, address: &str) -> Vec<String> {
        let children =
            self.program.iter().filter(|(_, block)| block.parent.as_deref() == Some(address));
        children.map(|(own, _)| own.clone()).collect()
    }

    /// A block of a family that is untouched, and that is then touched.
    fn pick(&mut self, sorts: &[Sort], may_have_twin: bool) -> Option<String> {
        let mut candidates = Vec::new();
        for (address, block) in &self.program {
            let family = block.parent.as_ref().unwrap_or(address);
            let records = self.program.values().filter(|other| other.name == block.name).count();
            if sorts.contains(&block.sort)
                && !self.touched.contains(family)
                && (may_have_twin || records == 1)
            {
                candidates.push((address.clone(), family.clone()));
            }
        }
        let (address, family) = self.random.choice(candidates)?;
        // What is left of two records is not edited in the same commit.
        let name = &self.program[&address].name;
        let twins = self.program.iter().filter(|(_, block)| block.name == *name);
        self.touched.extend(twins.map(|(own, _)| own.clone()).chain([family]));
        Some(address)
    }
}
