//! A table for the release that is really there: its own fields and types, with those of the rules
//! that fit them.
//!
//! Each table is taken apart member by member, with no `..`, so that a new member does not compile
//! until it is fitted. What is made here lives as long as the process.

use std::collections::BTreeSet;

use crate::predicate::Tests;
use crate::table::upgrade::Reliance;
use crate::table::{
    Block, Field, Guard, Kind, Naming, Presence, Resource, Step, Type, Upgrade, optional,
};

const MOST_NAMED: usize = 10;

/// A table whose rules all fit the running release.
pub struct Fitted {
    pub table: Resource<'static>,
    /// A sentence that says which rules were left out.
    pub warning: Option<String>,
}

/// What a generated name is made from.
#[derive(Clone, Copy, PartialEq)]
pub enum Stem {
    /// No user can shorten it, so it is cut to fit.
    TypeName,
    LogicalName,
}

/// The release that is running, beside the one that the rules were written for.
#[derive(Clone, Copy, PartialEq)]
pub enum Age {
    /// A release of an earlier series, whose current state the upgrades would take for old.
    Older,
    SameOrNewer,
}

struct Fitter {
    written: &'static Resource<'static>,
    /// The release that is really there, with no rules.
    live: Resource<'static>,
    age: Age,
    stem: Stem,
    skipped: BTreeSet<String>,
}

pub fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// A block of these fields, in any order.
pub fn block_of(mut fields: Vec<Field<'static>>) -> &'static Block<'static> {
    fields.sort_by_key(Field::name);
    fields.dedup_by_key(|field| field.name());
    leak(Block::new(fields.leak()))
}

#[doc(hidden)]
impl<'a> Resource<'a> {
    /// Whether a rule can make a difference to what a provider plans.
    pub fn has_diff_rules(&self) -> bool {
        !self.upgrades.is_empty()
            || !self.refusals.is_empty()
            || self.holds_rules(Type::Block(self.block))
    }

    fn holds_rules(&self, ty: Type<'a>) -> bool {
        self.fields_within(&optional("", ty)).into_iter().any(has_rules)
    }
}

impl Fitted {
    /// The rules of `written`, on the fields of `live`.
    pub fn new(
        written: &'static Resource<'static>,
        live: Resource<'static>,
        age: Age,
        stem: Stem,
    ) -> Fitted {
        let mut fitter = Fitter { written, live, age, stem, skipped: BTreeSet::new() };
        let table = fitter.table();
        Fitted { table, warning: fitter.warning() }
    }
}

impl Fitter {
    fn table(&mut self) -> Resource<'static> {
        let Resource {
            name,
            block,
            version: _,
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
            recursive: _,
            limits,
            descriptions,
            notes,
        } = *self.written;
        let block = self.block(self.live.block, block, "");
        let refusals = self.refusals(refusals);
        let upgrades = self.upgrades(upgrades);

        let tested = identity_when.iter().chain(guard_deletes_when).map(|(path, _)| path);
        let has_identity =
            tested.chain(keys).all(|path| self.has(path) || self.can_do_without(path));
        if guard_deletes && !has_identity {
            self.skipped.insert("guard_deletes".into());
        }
        Resource {
            name,
            block,
            version: self.live.version,
            replacement_known,
            legacy_types,
            keys: if has_identity { keys } else { &[] },
            identity_when,
            settings,
            soft_delete,
            soft_delete_when,
            guard_deletes: guard_deletes && has_identity,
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
            recursive: self.live.recursive,
            limits,
            descriptions,
            notes,
        }
    }

    fn warning(&self) -> Option<String> {
        if self.skipped.is_empty() {
            return None;
        }
        let mut named =
            self.skipped.iter().take(MOST_NAMED).cloned().collect::<Vec<_>>().join(", ");
        if self.skipped.len() > MOST_NAMED {
            named += &format!(", and {} more", self.skipped.len() - MOST_NAMED);
        }
        let name = self.written.name;
        Some(format!(
            "These rules for {name} were written for another release of the provider, and are not applied: {named}."
        ))
    }

    /// Whether the live release has the field as the rules know it, or neither has it.
    fn has(&self, path: &str) -> bool {
        match (self.live.field(path), self.written.field(path)) {
            (Some(live), Some(written)) => is_alike(live.ty, written.ty),
            (live, written) => live.is_none() && written.is_none(),
        }
    }

    /// Whether an identity holds although the live release lacks the field at `path`: a setting of
    /// the scope stands in for it, or it is an option that came later, and so is unset
    /// everywhere.
    fn can_do_without(&self, path: &str) -> bool {
        let is_optional =
            self.written.field(path).is_some_and(|field| field.presence == Presence::Optional);
        let is_later_option = self.age == Age::Older && is_optional;
        self.live.field(path).is_none()
            && (self.written.settings.contains(&path) || is_later_option)
    }

    fn refusals(
        &mut self,
        written: &[(Tests<'static>, &'static str)],
    ) -> &'static [(Tests<'static>, &'static str)] {
        let mut refusals = written.to_vec();
        refusals.retain(|(condition, _)| condition.iter().all(|(path, _)| self.has(path)));
        if refusals.len() < written.len() {
            self.skipped.insert("a refusal".into());
        }
        refusals.leak()
    }

    fn block(
        &mut self,
        live: &'static Block<'static>,
        written: &'static Block<'static>,
        prefix: &str,
    ) -> &'static Block<'static> {
        let mut fields = live.fields().to_vec();
        for rules in written.fields() {
            let twin = fields.iter_mut().find(|field| field.name == rules.name);
            let is_there = twin.is_some();
            match twin
                .filter(|field| is_alike(field.ty, rules.ty) && field.presence != Presence::Output)
            {
                Some(field) => *field = self.field(field, rules, prefix),
                // Kinds reach most fields of a cloud, and one that is not there has no spelling.
                None if !is_there && !self.does_more_than_spell(rules) => {}
                None if has_rules(rules) || self.written.holds_rules(rules.ty) => {
                    self.skipped.insert(format!("those on {prefix}{}", rules.name));
                }
                None => {}
            }
        }
        block_of(fields)
    }

    /// Whether the field, or one inside it, has a rule that is no kind.
    fn does_more_than_spell(&self, field: &Field<'static>) -> bool {
        let within = self.written.fields_within(field);
        within.iter().any(|each| each.naming.is_some() || !each.rules.is_empty())
    }

    fn ty(&mut self, live: Type<'static>, written: Type<'static>, prefix: &str) -> Type<'static> {
        match (live, written) {
            (Type::Block(live), Type::Block(written)) => {
                Type::Block(self.block(live, written, prefix))
            }
            (Type::List(live), Type::List(written)) => {
                Type::List(leak(self.ty(*live, *written, prefix)))
            }
            (Type::Set(live), Type::Set(written)) => {
                Type::Set(leak(self.ty(*live, *written, prefix)))
            }
            (Type::Map(live), Type::Map(written)) => {
                Type::Map(leak(self.ty(*live, *written, prefix)))
            }
            _ => live,
        }
    }

    fn field(
        &mut self,
        live: &Field<'static>,
        written: &Field<'static>,
        prefix: &str,
    ) -> Field<'static> {
        let Field {
            name,
            ty,
            presence,
            sensitive,
            write_only,
            input_only,
            replacement,
            is_undecided,
            // The provider decides whether such a change replaces.
            conditions: _,
            kinds,
            is_exact,
            default,
            is_constant,
            naming,
            rules,
        } = *written;
        let path = format!("{prefix}{name}");
        let ty = self.ty(live.ty, ty, &format!("{path}."));

        // A release that asks for no name has a way of its own, with which only a rule for this very
        // field may interfere.
        let naming = naming.filter(|options| {
            live.presence == Presence::Required || !options.contains(&Naming::OwnName)
        });
        let fitting_naming = naming.filter(|_| !live.write_only);
        let fitting_kinds = if self.has_keys_of(kinds, ty) { kinds } else { &[] };
        let mut fitting_rules = rules.to_vec();
        fitting_rules.retain(|rule| rule.other_paths(&path).iter().all(|other| self.has(other)));
        if fitting_naming != naming || fitting_kinds != kinds || fitting_rules != rules {
            self.skipped.insert(format!("those on {path}"));
        }

        let presence = match live.presence {
            Presence::Required if fitting_naming.is_none() => Presence::Required,
            Presence::Computed | Presence::Output => live.presence,
            // A schema cannot say of a block that it is computed.
            _ if presence == Presence::Computed && ty.holds_block() => Presence::Computed,
            Presence::Required | Presence::Optional => Presence::Optional,
        };
        Field {
            name,
            ty,
            presence,
            sensitive: sensitive || live.sensitive,
            write_only: write_only || live.write_only,
            input_only,
            replacement,
            is_undecided,
            conditions: &[],
            kinds: fitting_kinds,
            is_exact,
            default,
            is_constant,
            naming: fitting_naming.map(|options| self.naming(options)),
            rules: fitting_rules.leak(),
        }
    }

    /// Whether the blocks of `ty` have the fields by which `keys` pairs them.
    fn has_keys_of(&self, kinds: &[Kind<'_>], ty: Type<'static>) -> bool {
        let block = self.written.block_of(ty);
        kinds.iter().all(|kind| match kind {
            Kind::Keys(keys) => {
                keys.iter().all(|key| block.is_some_and(|block| block.field(key).is_some()))
            }
            _ => true,
        })
    }

    fn naming(&self, options: &'static [Naming<'static>]) -> &'static [Naming<'static>] {
        match self.stem {
            Stem::TypeName => [options, &[Naming::Truncate]].concat().leak(),
            Stem::LogicalName => options,
        }
    }

    fn upgrades(&mut self, written: &[Upgrade<'static>]) -> &'static [Upgrade<'static>] {
        let fitting: Vec<_> = written.iter().filter_map(|upgrade| self.upgrade(upgrade)).collect();
        fitting.leak()
    }

    /// The steps that fit. One that only tidies a field is left out alone, and any other may be
    /// what the rest rely on.
    fn upgrade(&mut self, upgrade: &Upgrade<'static>) -> Option<Upgrade<'static>> {
        // It gives old state the later series' defaults, which an earlier one does not miss.
        let only_fills = upgrade.steps.iter().all(|step| matches!(step, Step::Fill(..)));
        if self.age == Age::Older && only_fills && upgrade.guard == Guard::Always {
            return None;
        }
        let mut is_sound = self.age == Age::SameOrNewer && self.can_rely(upgrade.guard.reliance());
        let mut steps = Vec::new();
        for step in upgrade.steps {
            match step.reliance() {
                Reliance::Tidies(path) if !self.has(path) => {
                    self.skipped.insert(format!("the upgrade of {path}"));
                }
                reliance => {
                    is_sound &= self.can_rely(reliance);
                    steps.push(*step);
                }
            }
        }
        if !is_sound {
            self.skipped.insert("an upgrade".into());
            return None;
        }
        Some(Upgrade::new(upgrade.guard, steps.leak()))
    }

    fn can_rely(&self, reliance: Reliance<'_>) -> bool {
        match reliance {
            Reliance::Nothing => true,
            Reliance::VersionAbove(version) => version < self.live.version,
            Reliance::Fields(first, second) => {
                self.has(first) && second.is_none_or(|path| self.has(path))
            }
            Reliance::Tidies(path) => self.has(path),
        }
    }
}

/// Whether a proxy has anything to do about the field itself.
fn has_rules(field: &Field<'_>) -> bool {
    field.naming.is_some() || !field.kinds.is_empty() || !field.rules.is_empty()
}

/// Whether two types are equal, short of the fields of blocks.
fn is_alike(a: Type<'_>, b: Type<'_>) -> bool {
    match (a, b) {
        // Terraform's protocol has one kind of number.
        (Type::Integer | Type::Number, Type::Integer | Type::Number) => true,
        (Type::List(a), Type::List(b))
        | (Type::Set(a), Type::Set(b))
        | (Type::Map(a), Type::Map(b)) => is_alike(*a, *b),
        (Type::Tuple(a), Type::Tuple(b)) | (Type::OneOf(a), Type::OneOf(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_alike(*a, *b))
        }
        (Type::Block(_) | Type::Recursive(_), Type::Block(_) | Type::Recursive(_)) => true,
        _ => a == b,
    }
}
