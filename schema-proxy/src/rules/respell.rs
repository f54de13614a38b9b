//! Shows the provider one spelling on both sides, wherever the runtime's diff says that two are equal.

use bytes::Bytes;
use rmpv::Value as Packed;
use schema_plugin::wire::messages::ChangeRequest;
use schema_plugin::wire::value::{member_mut, pack, read, unpack};
use schema_plugin::wire::{Fault, decode, edited};
use schema_runtime::table::{Block, Field, Presence, Type};
use schema_runtime::{Diff, Ignored, Occasion, Resource};

use super::verdicts::{is_providers_own, is_within, keeps_order};
use super::{Exchange, fit};

/// The values in a request to plan or apply.
#[derive(Clone, PartialEq)]
pub(super) struct Sides {
    pub(super) prior: Packed,
    pub(super) next: Packed,
    pub(super) config: Packed,
}

impl Sides {
    pub(super) fn of(request: &Bytes) -> Result<Sides, Fault> {
        let ChangeRequest { prior_state, next_state, config } = decode(request)?;
        let side = |value| unpack(value).map(|packed| packed.unwrap_or(Packed::Nil));
        Ok(Sides { prior: side(&prior_state)?, next: side(&next_state)?, config: side(&config)? })
    }

    /// `request`, whose own values are `original`, with these instead.
    pub(super) fn put_in(&self, request: &Bytes, original: &Sides) -> Bytes {
        let changed = |own: &Packed, other: &Packed| if own == other { None } else { pack(own) };
        let edit = ChangeRequest {
            prior_state: changed(&self.prior, &original.prior),
            next_state: changed(&self.next, &original.next),
            config: changed(&self.config, &original.config),
        };
        edited(request, &edit)
    }
}

pub(super) struct Respeller<'r> {
    table: &'r Resource<'static>,
    pub(super) diff: Diff,
    /// A value now stands where the engine's strict check would not have it.
    pub(super) is_irregular: bool,
    /// Where the stored spelling now stands.
    respelled: Vec<String>,
    /// Where the provider has planned a real change, such as to a default that the tables do not know.
    contested: Vec<String>,
}

/// One block on each side, with what the provider planned for it when it was shown the request as it is.
struct Level<'l> {
    prior: &'l mut Packed,
    next: &'l mut Packed,
    config: &'l mut Packed,
    planned: &'l Packed,
}

impl Exchange<'_> {
    /// `None` if the rules cannot compare the sides.
    pub(super) fn respeller(&self, sides: &Sides) -> Option<Respeller<'static>> {
        let (table, diff) = (&self.fitted.table, self.diff(&sides.prior, &sides.config)?);
        Some(Respeller { table, diff, is_irregular: false, respelled: Vec::new(), contested: Vec::new() })
    }

    /// Where the rules see a change in what the provider has planned. What it has yet to compute counts as unset.
    pub(super) fn changes_in(&self, prior: &Packed, planned: &Packed) -> Option<Vec<String>> {
        let mut known = planned.clone();
        without_unknowns(&mut known);
        Some(self.diff(prior, &known)?.changes.into_iter().map(|change| change.path).collect())
    }

    fn diff(&self, prior: &Packed, inputs: &Packed) -> Option<Diff> {
        let stored = self.stored(prior)?;
        self.fitted.table.compare(&stored, &self.prepared(inputs, "", Occasion::Update(&stored))).ok()
    }
}

impl Respeller<'_> {
    /// A digest gives way to the text that it is of. Any other spelling gives way to the stored one, if the
    /// provider has `planned` to change it.
    pub(super) fn apply(&mut self, sides: &mut Sides, planned: &Packed) {
        let Sides { prior, next, config } = sides;
        (self.is_irregular, self.respelled) = (false, Vec::new());
        self.block(self.table.block(), Level { prior, next, config, planned }, "");
    }

    /// Leaves these `changes` to the provider from now on, and after a refusal all that was respelled. Says whether
    /// that takes a respelling back.
    pub(super) fn note_changes(&mut self, changes: Option<Vec<String>>) -> bool {
        self.contested.extend(changes.unwrap_or_else(|| self.respelled.clone()));
        self.respelled.iter().any(|path| self.is_contested(path))
    }

    fn is_contested(&self, path: &str) -> bool {
        self.contested.iter().any(|contested| is_within(contested, path))
    }

    fn block(&mut self, block: &Block<'static>, level: Level<'_>, prefix: &str) {
        for field in block.fields() {
            let (name, planned) = (field.name(), &level.planned[field.name()]);
            let members = [&mut *level.prior, &mut *level.next, &mut *level.config].map(|side| member_mut(side, name));
            if let [Some(prior), Some(next), Some(config)] = members {
                self.field(field, Level { prior, next, config, planned }, &format!("{prefix}{name}"));
            }
        }
    }

    fn field(&mut self, field: &Field<'static>, level: Level<'_>, path: &str) {
        let is_by_rule = |ignored: &&Ignored| is_within(&ignored.path, path) && !is_providers_own(self.table, ignored);
        let ignored: Vec<_> = self.diff.ignored.iter().filter(is_by_rule).collect();
        if ignored.iter().any(|ignored| ignored.path == path && ignored.rules == ["hashed"]) {
            self.is_irregular |= path != field.name();
            return level.prior.clone_from(level.config);
        }
        let is_whole = ignored.iter().any(|ignored| ignored.path == path);
        if ignored.is_empty() {
            return;
        }
        match (field.ty(), &mut *level.prior, &mut *level.next, &mut *level.config) {
            (Type::Block(block), ..) if !is_whole => return self.block(block, level, &format!("{path}.")),
            (Type::List(Type::Block(block)), Packed::Array(prior), Packed::Array(next), Packed::Array(config))
                if keeps_order(field) && !is_whole =>
            {
                for (index, ((prior, next), config)) in prior.iter_mut().zip(next).zip(config).enumerate() {
                    self.block(
                        block,
                        Level { prior, next, config, planned: &level.planned[index] },
                        &format!("{path}[{index}]."),
                    );
                }
                return;
            }
            _ => {}
        }
        // Any other real change beside an ignored one sends the user's spelling for both.
        let has_changed =
            self.is_contested(path) || self.diff.changes.iter().any(|change| is_within(&change.path, path));
        let is_kept_already = read(level.planned, field.ty()) == read(level.prior, field.ty());
        if !has_changed && !is_kept_already && !fit::holds(self.table, field.ty(), |field| field.is_write_only()) {
            self.is_irregular |=
                path != field.name() || field.ty().holds_block() || level.prior.is_nil() || level.config.is_nil();
            self.respelled.push(path.to_owned());
            level.next.clone_from(level.prior);
            level.config.clone_from(level.prior);
            without_outputs(level.config, field.ty());
        } else if has_changed {
            self.keep_additions(field, level, path);
        }
    }

    /// A real change to a collection must not take away what the service has added to it.
    fn keep_additions(&mut self, field: &Field<'static>, level: Level<'_>, path: &str) {
        let (keys, positions) = self.diff.additions_at(path);
        let added = match &*level.prior {
            _ if keys.is_empty() && positions.is_empty() => return,
            Packed::Map(entries) => {
                let is_added = |(key, _): &&(Packed, Packed)| key.as_str().is_some_and(|key| keys.contains(&key));
                Packed::Map(entries.iter().filter(is_added).cloned().collect())
            }
            Packed::Array(items) => {
                Packed::Array(positions.iter().filter_map(|position| items.get(*position)).cloned().collect())
            }
            _ => return,
        };
        let mut written = added.clone();
        without_outputs(&mut written, field.ty());
        // At apply, what was planned has them already.
        if read(level.planned, field.ty()) != read(level.prior, field.ty()) {
            add_to(level.next, added);
        }
        add_to(level.config, written);
        self.is_irregular = true;
    }
}

fn add_to(collection: &mut Packed, added: Packed) {
    match (collection, added) {
        (Packed::Map(entries), Packed::Map(added)) => entries.extend(added),
        (Packed::Array(items), Packed::Array(added)) => items.extend(added),
        (unset @ Packed::Nil, added) => *unset = added,
        _ => {}
    }
}

fn without_unknowns(value: &mut Packed) {
    match value {
        Packed::Ext(..) => *value = Packed::Nil,
        Packed::Array(items) => items.iter_mut().for_each(without_unknowns),
        Packed::Map(entries) => entries.iter_mut().for_each(|(_, entry)| without_unknowns(entry)),
        _ => {}
    }
}

fn without_outputs(value: &mut Packed, ty: Type<'static>) {
    match (ty, value) {
        (Type::List(inner) | Type::Set(inner), Packed::Array(items)) => {
            items.iter_mut().for_each(|item| without_outputs(item, *inner))
        }
        (Type::Map(inner), Packed::Map(entries)) => {
            entries.iter_mut().for_each(|(_, entry)| without_outputs(entry, *inner))
        }
        (Type::Block(block), Packed::Map(members)) => {
            for (field, value) in
                members.iter_mut().filter_map(|(name, value)| Some((block.field(name.as_str()?)?, value)))
            {
                if field.presence() == Presence::Output {
                    *value = Packed::Nil
                } else {
                    without_outputs(value, field.ty())
                }
            }
        }
        _ => {}
    }
}
