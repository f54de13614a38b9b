//! A resource type's table.

use super::compare;
use super::constraint::Constraint;
use super::note::Note;
use super::types::{Block, Field, Type};
use super::upgrade::Upgrade;
use crate::predicate::Tests;
use crate::problem::Code;
use crate::source::{Builders, Source, ToSource, source};

/// One resource type: its fields, and the rules that span them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resource<'a> {
    pub(crate) name: &'a str,
    pub(crate) block: &'a Block<'a>,
    pub(crate) version: u64,
    pub(crate) replacement_known: bool,
    pub(crate) legacy_types: bool,
    pub(crate) keys: &'a [&'a str],
    pub(crate) identity_when: Tests<'a>,
    pub(crate) settings: &'a [&'a str],
    pub(crate) soft_delete: bool,
    pub(crate) soft_delete_when: Tests<'a>,
    pub(crate) guard_deletes: bool,
    pub(crate) guard_deletes_when: Tests<'a>,
    pub(crate) takeover: Takeover<'a>,
    pub(crate) service_fills: Tests<'a>,
    pub(crate) holds_object: bool,
    pub(crate) refusals: &'a [(Tests<'a>, &'a str)],
    pub(crate) constraints: &'a [Constraint<'a>],
    pub(crate) upgrades: &'a [Upgrade<'a>],
    pub(crate) previous_types: &'a [&'a str],
    pub(crate) other_secrets: &'a [&'a str],
    pub(crate) allowed: &'a [Code],
    pub(crate) recursive: &'a [(&'a str, &'a Block<'a>)],
    pub(crate) limits: &'a [(&'a str, u32)],
    pub(crate) descriptions: &'a [(&'a str, &'a str)],
    pub(crate) notes: &'a [(&'a str, Note<'a>)],
}

/// When the create of a guarded type succeeds on an object that is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Takeover<'a> {
    /// Whatever it asks for.
    Always,
    /// Where it asks for what the object has.
    Unchanged,
    /// Where its inputs meet this condition.
    If(Tests<'a>),
}

/// Builders.
impl<'a> Resource<'a> {
    /// The type `name`, whose fields are `block`.
    pub const fn new(name: &'a str, block: &'a Block<'a>) -> Self {
        Resource {
            name,
            block,
            version: 0,
            replacement_known: false,
            legacy_types: false,
            keys: &[],
            identity_when: &[],
            settings: &[],
            soft_delete: false,
            soft_delete_when: &[],
            guard_deletes: false,
            guard_deletes_when: &[],
            takeover: Takeover::Always,
            service_fills: &[],
            holds_object: true,
            refusals: &[],
            constraints: &[],
            upgrades: &[],
            previous_types: &[],
            other_secrets: &[],
            allowed: &[],
            recursive: &[],
            limits: &[],
            descriptions: &[],
            notes: &[],
        }
    }

    /// Upstream's schema version.
    pub const fn schema_version(self, version: u64) -> Self {
        Resource { version, ..self }
    }

    /// The table says which fields force a replacement, so a planned update is no guess.
    pub const fn replacement_known(self) -> Self {
        Resource { replacement_known: true, ..self }
    }

    /// The provider stores an unset value as its empty or zero one, as Terraform's older SDK does.
    /// So each field has the kind `empty`, and each optional one `zero`, unless it is
    /// [`Field::exact`].
    pub const fn legacy_types(self) -> Self {
        Resource { legacy_types: true, ..self }
    }

    /// Two resources with equal values at these paths are one real object.
    pub const fn identity(self, keys: &'a [&'a str]) -> Self {
        Resource { keys, ..self }
    }

    /// Equal keys prove one object only where both sides pass these tests.
    pub const fn identity_when(self, identity_when: Tests<'a>) -> Self {
        Resource { identity_when, ..self }
    }

    /// These provider settings also separate objects.
    pub const fn scope(self, settings: &'a [&'a str]) -> Self {
        Resource { settings, ..self }
    }

    /// An identity stays taken after a delete.
    pub const fn soft_delete(self) -> Self {
        Resource { soft_delete: true, ..self }
    }

    /// A create overwrites an existing object, so the delete of one that the same run has written
    /// may be skipped.
    pub const fn guard_deletes(self) -> Self {
        Resource { guard_deletes: true, ..self }
    }

    /// As [`Resource::soft_delete`], for the stored objects that meet this condition, or may.
    pub const fn soft_delete_if(self, soft_delete_when: Tests<'a>) -> Self {
        Resource { soft_delete: true, soft_delete_when, ..self }
    }

    /// As [`Resource::guard_deletes`], for the stored objects that meet this condition, or may.
    pub const fn guard_deletes_if(self, guard_deletes_when: Tests<'a>) -> Self {
        Resource { guard_deletes: true, guard_deletes_when, ..self }
    }

    /// A create takes an object over only if it asks for what the object has.
    pub const fn takes_over_unchanged(self) -> Self {
        Resource { takeover: Takeover::Unchanged, ..self }
    }

    /// A create takes an object over only if its inputs meet this condition.
    pub const fn takes_over_if(self, condition: Tests<'a>) -> Self {
        Resource { takeover: Takeover::If(condition), ..self }
    }

    /// What the service puts in these fields while they are unset. Any other value was written,
    /// and stays when the field is unset again.
    pub const fn service_fills(self, service_fills: Tests<'a>) -> Self {
        Resource { service_fills, ..self }
    }

    /// A record of this type stands for nothing that its delete could lose.
    pub const fn without_object(self) -> Self {
        Resource { holds_object: false, ..self }
    }

    /// Inputs that meet one of these conditions fail with its message.
    pub const fn refuse(self, refusals: &'a [(Tests<'a>, &'a str)]) -> Self {
        Resource { refusals, ..self }
    }

    /// Conditions on which fields the user writes.
    pub const fn constraints(self, constraints: &'a [Constraint<'a>]) -> Self {
        Resource { constraints, ..self }
    }

    /// Repairs to old state, oldest first.
    pub const fn upgrades(self, upgrades: &'a [Upgrade<'a>]) -> Self {
        Resource { upgrades, ..self }
    }

    /// Stored resources of these types are read as this one.
    pub const fn previous_types(self, previous_types: &'a [&'a str]) -> Self {
        Resource { previous_types, ..self }
    }

    /// Paths that only another release marks sensitive.
    pub const fn also_secret(self, other_secrets: &'a [&'a str]) -> Self {
        Resource { other_secrets, ..self }
    }

    /// A plan leaves out these warnings.
    pub const fn allow(self, allowed: &'a [Code]) -> Self {
        Resource { allowed, ..self }
    }

    /// The blocks that [`Type::Recursive`] names.
    pub const fn recursive(self, recursive: &'a [(&'a str, &'a Block<'a>)]) -> Self {
        Resource { recursive, ..self }
    }

    /// For serving: the most elements that the collection at each path may have.
    pub const fn at_most(self, limits: &'a [(&'a str, u32)]) -> Self {
        Resource { limits, ..self }
    }

    /// For serving: what the field at each path is for. The empty path is the resource itself.
    pub const fn described(self, descriptions: &'a [(&'a str, &'a str)]) -> Self {
        Resource { descriptions, ..self }
    }

    /// For serving: what else the schema says of each path.
    pub const fn noted(self, notes: &'a [(&'a str, Note<'a>)]) -> Self {
        Resource { notes, ..self }
    }

    #[doc(hidden)]
    pub const fn with_block(self, block: &'a Block<'a>) -> Self {
        Resource { block, ..self }
    }
}

/// Accessors.
impl<'a> Resource<'a> {
    /// Upstream's name for the type.
    pub const fn name(&self) -> &'a str {
        self.name
    }

    /// Its fields.
    pub const fn block(&self) -> &'a Block<'a> {
        self.block
    }

    /// See [`Resource::schema_version`].
    pub const fn version(&self) -> u64 {
        self.version
    }

    /// See [`Resource::replacement_known`].
    pub const fn is_replacement_known(&self) -> bool {
        self.replacement_known
    }

    /// See [`Resource::legacy_types`].
    pub const fn has_legacy_types(&self) -> bool {
        self.legacy_types
    }

    /// See [`Resource::identity`].
    pub const fn identity_keys(&self) -> &'a [&'a str] {
        self.keys
    }

    /// See [`Resource::identity_when`].
    pub const fn identity_tests(&self) -> Tests<'a> {
        self.identity_when
    }

    /// See [`Resource::soft_delete_if`].
    pub const fn soft_delete_tests(&self) -> Tests<'a> {
        self.soft_delete_when
    }

    /// See [`Resource::guard_deletes_if`].
    pub const fn guard_deletes_tests(&self) -> Tests<'a> {
        self.guard_deletes_when
    }

    /// See [`Resource::takes_over_unchanged`] and [`Resource::takes_over_if`].
    pub const fn takeover(&self) -> Takeover<'a> {
        self.takeover
    }

    /// See [`Resource::service_fills`].
    pub const fn service_fills_tests(&self) -> Tests<'a> {
        self.service_fills
    }

    /// See [`Resource::without_object`].
    pub const fn holds_object(&self) -> bool {
        self.holds_object
    }

    /// See [`Resource::refuse`].
    pub const fn all_refusals(&self) -> &'a [(Tests<'a>, &'a str)] {
        self.refusals
    }

    /// See [`Resource::scope`].
    pub const fn scope_settings(&self) -> &'a [&'a str] {
        self.settings
    }

    /// See [`Resource::soft_delete`].
    pub const fn is_soft_deleted(&self) -> bool {
        self.soft_delete
    }

    /// See [`Resource::guard_deletes`].
    pub const fn guards_deletes(&self) -> bool {
        self.guard_deletes
    }

    /// See [`Resource::constraints`].
    pub const fn all_constraints(&self) -> &'a [Constraint<'a>] {
        self.constraints
    }

    /// See [`Resource::upgrades`].
    pub const fn all_upgrades(&self) -> &'a [Upgrade<'a>] {
        self.upgrades
    }

    /// See [`Resource::previous_types`].
    pub const fn previous_type_names(&self) -> &'a [&'a str] {
        self.previous_types
    }

    /// See [`Resource::also_secret`].
    pub const fn other_secrets(&self) -> &'a [&'a str] {
        self.other_secrets
    }

    /// See [`Resource::allow`].
    pub const fn allowed(&self) -> &'a [Code] {
        self.allowed
    }

    /// See [`Resource::recursive`].
    pub const fn recursive_blocks(&self) -> &'a [(&'a str, &'a Block<'a>)] {
        self.recursive
    }

    /// See [`Resource::at_most`].
    pub const fn limits(&self) -> &'a [(&'a str, u32)] {
        self.limits
    }

    /// See [`Resource::described`].
    pub const fn descriptions(&self) -> &'a [(&'a str, &'a str)] {
        self.descriptions
    }

    /// The block that `ty` is, or that each of its elements is.
    pub const fn block_of(&self, ty: Type<'a>) -> Option<&'a Block<'a>> {
        match ty {
            Type::Block(block) => Some(block),
            Type::List(inner) | Type::Set(inner) | Type::Map(inner) => self.block_of(*inner),
            Type::Recursive(name) => {
                let mut rest = self.recursive;
                while let [(candidate, block), tail @ ..] = rest {
                    if compare(candidate, name).is_eq() {
                        return Some(block);
                    }
                    rest = tail;
                }
                None
            }
            _ => None,
        }
    }

    /// The field at a dotted `path`.
    pub fn field(&self, path: &str) -> Option<&'a Field<'a>> {
        let mut names = crate::path::field_names(path);
        let first = self.block.field(names.next()?)?;
        names.try_fold(first, |outer, name| {
            self.blocks_in(outer.ty).into_iter().find_map(|block| block.field(name))
        })
    }

    /// `field` and every field below it, those of a shared block once.
    #[doc(hidden)]
    pub fn fields_within<'f>(&self, field: &'f Field<'a>) -> Vec<&'f Field<'a>> {
        let mut found = vec![field];
        let mut seen = foldhash::HashSet::default();
        let mut next = 0;
        while let Some(field) = found.get(next) {
            for block in self.blocks_in(field.ty) {
                if seen.insert(std::ptr::from_ref(block)) {
                    found.extend(block.fields());
                }
            }
            next += 1;
        }
        found
    }

    /// Every block that a value of `ty` can hold, short of those inside blocks.
    pub fn blocks_in(&self, ty: Type<'a>) -> Vec<&'a Block<'a>> {
        match ty {
            Type::List(inner) | Type::Set(inner) | Type::Map(inner) => self.blocks_in(*inner),
            Type::Tuple(parts) | Type::OneOf(parts) => {
                parts.iter().flat_map(|part| self.blocks_in(*part)).collect()
            }
            _ => self.block_of(ty).into_iter().collect(),
        }
    }
}

impl<'a> ToSource<'a> for Resource<'a> {
    fn to_source(&self) -> Source<'a> {
        let Resource {
            name,
            block,
            version,
            replacement_known,
            legacy_types,
            keys,
            identity_when,
            settings,
            soft_delete,
            soft_delete_when,
            guard_deletes,
            guard_deletes_when,
            takeover,
            service_fills,
            holds_object,
            refusals,
            constraints,
            upgrades,
            previous_types,
            other_secrets,
            allowed,
            recursive,
            limits,
            descriptions,
            notes,
        } = *self;
        let mut builders = Builders::default();
        builders.value("schema_version", Some(version).filter(|version| *version > 0));
        builders.flag("replacement_known", replacement_known);
        builders.flag("legacy_types", legacy_types);
        builders.slice("identity", keys);
        builders.slice("identity_when", identity_when);
        builders.slice("scope", settings);
        builders.flag("soft_delete", soft_delete && soft_delete_when.is_empty());
        builders.flag("guard_deletes", guard_deletes && guard_deletes_when.is_empty());
        builders.slice("soft_delete_if", soft_delete_when);
        builders.slice("guard_deletes_if", guard_deletes_when);
        match takeover {
            Takeover::Always => {}
            Takeover::Unchanged => builders.flag("takes_over_unchanged", true),
            Takeover::If(condition) => builders.slice("takes_over_if", condition),
        }
        builders.slice("service_fills", service_fills);
        builders.flag("without_object", !holds_object);
        builders.rows("refuse", refusals);
        builders.rows("constraints", constraints);
        builders.rows("upgrades", upgrades);
        builders.slice("previous_types", previous_types);
        builders.slice("also_secret", other_secrets);
        builders.slice("allow", allowed);
        builders.rows("recursive", recursive);
        builders.slice("at_most", limits);
        builders.rows("described", descriptions);
        builders.rows("noted", notes);
        builders.after(source!(Resource::new(name, block)))
    }
}
