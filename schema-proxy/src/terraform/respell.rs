//! Makes the runtime's edits in a request, after which the provider sees only the real changes.

use rmpv::Value as Packed;
use schema_engine::terraform::value::read;
use schema_runtime::edit::{Action, Edit};
use schema_runtime::table::{Field, Type};
use schema_runtime::{Diff, Hop, Location, Map, Occasion, Resource, reconcile};

use super::Exchange;
use super::sides::Sides;
use super::splice::{additions_in, at, join, put, way_in, without_outputs, without_unknowns};

pub(super) struct Respeller {
    table: &'static Resource<'static>,
    stored: Map,
    written: Map,
    pub(super) diff: Diff,
    edits: Vec<Edit>,
    /// Where the provider has planned a real change, such as to a default that the tables do not
    /// know.
    contested: Vec<Location>,
    /// A value now stands where the engine's strict check would not have it.
    pub(super) is_irregular: bool,
}

/// What has become of the edits, once the provider has had its say.
#[derive(PartialEq)]
pub(super) enum Contest {
    Settled,
    /// An edit is taken back, so the provider must be asked again.
    Reopened,
}

impl Exchange<'_> {
    /// The edits for these sides, unless the rules cannot compare them.
    pub(super) fn respeller(&self, sides: &Sides) -> Option<Respeller> {
        let mut respeller = Respeller {
            table: &self.fitted.table,
            stored: self.members(&sides.prior),
            written: self.members(&sides.config),
            diff: self.diff(&sides.prior, &sides.config)?,
            edits: Vec::new(),
            contested: Vec::new(),
            is_irregular: false,
        };
        respeller.edits = respeller.reconcile();
        Some(respeller)
    }

    /// Where the rules see a change in what the provider has planned. What it has yet to compute
    /// counts as unset.
    pub(super) fn changes_in(&self, prior: &Packed, planned: &Packed) -> Option<Vec<Location>> {
        let mut known = planned.clone();
        without_unknowns(&mut known);
        Some(self.diff(prior, &known)?.changed_locations())
    }

    fn diff(&self, prior: &Packed, inputs: &Packed) -> Option<Diff> {
        let stored = self.stored(prior)?;
        let prepared = self.prepared(inputs, "", Occasion::Update(&stored));
        self.fitted.table.compare_recalling(&stored, &prepared, &self.recalled()).ok()
    }
}

impl Respeller {
    fn reconcile(&self) -> Vec<Edit> {
        let sides = reconcile::Sides { stored: &self.stored, written: &self.written };
        self.table.reconcile(&self.diff, sides, &self.contested)
    }

    /// Leaves these `changes` to the provider from now on. With none, it has refused, and no stored
    /// value is kept.
    pub(super) fn contest(&mut self, changes: Option<Vec<Location>>) -> Contest {
        let kept = self.edits.iter().filter(|edit| matches!(edit.action, Action::KeepStored(..)));
        let changes = changes.unwrap_or_else(|| kept.map(|edit| edit.written.clone()).collect());
        self.contested.extend(changes);
        let edits = self.reconcile();
        if edits == self.edits {
            return Contest::Settled;
        }
        self.edits = edits;
        Contest::Reopened
    }

    /// Makes the edits for a plan. `planned` is the provider's answer to the request as it came.
    pub(super) fn for_plan(&mut self, sides: &mut Sides, planned: &Packed) {
        let prior = sides.prior.clone();
        self.is_irregular = false;
        for edit in &self.edits {
            let is_nested = edit.written.hops().len() > 1;
            let is_kept_already = self.has_kept(planned, &prior, &edit.written);
            let ty = self.type_at(&edit.written);
            match &edit.action {
                Action::SendWritten => {
                    send_written(edit, sides);
                    self.is_irregular |= is_nested;
                }
                Action::KeepStored(..) if is_kept_already => {}
                Action::KeepStored(..) => {
                    let stored = at(&sides.prior, edit.stored.hops()).clone();
                    let is_unset =
                        stored.is_nil() || at(&sides.config, edit.written.hops()).is_nil();
                    self.is_irregular |= is_nested || is_unset || ty.holds_block();
                    if let Some(way) = self.way_in_next(sides, &edit.written) {
                        put(&mut sides.next, &way, stored.clone());
                    }
                    put(&mut sides.config, edit.written.hops(), as_written(stored, ty));
                }
                Action::KeepAdded { added, .. } => {
                    let added = additions_in(at(&sides.prior, edit.stored.hops()), added);
                    self.is_irregular = true;
                    if let Some(way) =
                        self.way_in_next(sides, &edit.written).filter(|_| !is_kept_already)
                    {
                        join(&mut sides.next, &way, added.clone());
                    }
                    join(&mut sides.config, edit.written.hops(), as_written(added, ty));
                }
            }
        }
    }

    /// Makes the edits for an apply. What was planned is settled, and has all that is kept.
    pub(super) fn for_apply(&self, sides: &mut Sides) {
        for edit in &self.edits {
            match &edit.action {
                Action::SendWritten => send_written(edit, sides),
                Action::KeepStored(..) => {}
                Action::KeepAdded { added, .. } => {
                    let added = additions_in(at(&sides.prior, edit.stored.hops()), added);
                    join(
                        &mut sides.config,
                        edit.written.hops(),
                        as_written(added, self.type_at(&edit.written)),
                    );
                }
            }
        }
    }

    /// Whether the provider by itself leaves the place as it is.
    fn has_kept(&self, planned: &Packed, prior: &Packed, place: &Location) -> bool {
        let fixed = place.first(self.table.fixed_depth(place));
        let ty = self.type_at(&fixed);
        read(at(planned, fixed.hops()), ty) == read(at(prior, fixed.hops()), ty)
    }

    fn way_in_next(&self, sides: &Sides, place: &Location) -> Option<Vec<Hop>> {
        if self.table.fixed_depth(place) == place.hops().len() {
            return Some(place.hops().to_vec());
        }
        way_in(&sides.next, &sides.config, place.hops())
    }

    fn type_at(&self, place: &Location) -> Type<'static> {
        self.table.field(&place.path()).map_or(Type::Any, Field::ty)
    }
}

fn send_written(edit: &Edit, sides: &mut Sides) {
    put(&mut sides.prior, edit.stored.hops(), at(&sides.config, edit.written.hops()).clone());
}

fn as_written(mut stored: Packed, ty: Type<'static>) -> Packed {
    without_outputs(&mut stored, ty);
    stored
}
