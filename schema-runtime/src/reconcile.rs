//! Turns a diff into the edits after which a provider sees only the real changes.
//!
//! Each front end applies them to its own form of the values, and decides nothing.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use crate::diff::{Change, Diff, Ignored, Remedy};
use crate::edit::{self, Action, Edit, Keeping};
use crate::location::{Hop, Location};
use crate::path;
use crate::table::{Field, Kind, Resource, Step, Type};
use crate::value::{Map, Value};

/// The lengths of SHA-1 and SHA-256 in hex.
const DIGEST_LENGTHS: [usize; 2] = [40, 64];

/// The two sides of a diff.
#[derive(Clone, Copy)]
pub struct Sides<'s> {
    pub stored: &'s Map,
    pub written: &'s Map,
}

struct Reconciler<'r> {
    table: &'r Resource<'r>,
    diff: &'r Diff,
    written: &'r Map,
    contested: &'r [Location],
    /// Every place that has a real change, in itself or inside.
    changed: HashSet<&'r [Hop]>,
    /// The places that a rule speaks of as a whole.
    ignored: HashSet<&'r [Hop]>,
}

/// A field whose whole stored value is kept.
struct Site {
    written: Location,
    stored: Location,
    keeping: Keeping,
}

#[doc(hidden)]
impl Resource<'_> {
    /// The edits for the `diff` of these `sides`, in the order in which to make them.
    ///
    /// At a `contested` place the caller knows of a real change that the diff has not found, so no
    /// value gives way.
    pub fn reconcile(&self, diff: &Diff, sides: Sides<'_>, contested: &[Location]) -> Vec<Edit> {
        Reconciler::new(self, diff, sides.written, contested).edits(sides.stored, &diff.kept)
    }

    /// The edits where an engine keeps the last inputs too, and the provider goes by the state.
    ///
    /// `plain` is the diff of the `sides` alone, as the provider sees them. `informed` is that of
    /// the whole record, whose stored inputs show which removal or lowering is the user's own.
    pub fn reconcile_informed(&self, plain: &Diff, informed: &Diff, sides: Sides<'_>) -> Vec<Edit> {
        let contested = informed.changed_locations();
        Reconciler::new(self, plain, sides.written, &contested).edits(sides.stored, &informed.kept)
    }

    /// The written values, in the stored spelling wherever the two are equal by their kinds.
    pub fn in_stored_spelling(&self, sides: Sides<'_>, settings: &Map) -> Map {
        let diff = self.compare_spellings(sides.stored, sides.written, settings);
        let mut respelled = sides.written.clone();
        for edit in self.reconcile(&diff, sides, &[]) {
            edit.keep_in(&mut respelled);
        }
        respelled
    }

    /// The stored values, in the written spelling wherever the two are equal by their kinds. A
    /// block that is respelled as a whole has no outputs.
    pub fn in_written_spelling(&self, sides: Sides<'_>, settings: &Map) -> Map {
        let mut written = sides.written.clone();
        self.keep_inputs(&mut written);
        let diff = self.compare_spellings(sides.stored, &written, settings);
        let edits = self.reconcile(&diff, Sides { written: &written, ..sides }, &[]);
        let mut respelled = sides.stored.clone();
        edit::restore_written(&edits, &mut respelled, &written);
        respelled
    }

    /// The changes that replace the resource although its provider would not see that: it cannot
    /// tell a digest of other text from a respelling, and would keep what it made from the old.
    pub fn unseen_replacements<'d>(&self, diff: &'d Diff) -> Vec<&'d Change> {
        let mut steps = self.upgrades.iter().flat_map(|upgrade| upgrade.steps);
        if !steps.any(Step::is_hashed) {
            return Vec::new();
        }
        diff.changes
            .iter()
            .filter(|change| change.replaces && change.old.as_str().is_some_and(is_digest))
            .collect()
    }

    /// How many steps of `location` lead to the same place in any values of the resource. Below a
    /// set, or a list whose order does not count, a position means something on one side alone.
    pub fn fixed_depth(&self, location: &Location) -> usize {
        for (depth, hop) in location.hops().iter().enumerate() {
            let is_by_position =
                || self.field(&location.first(depth).path()).is_some_and(pairs_by_position);
            if matches!(hop, Hop::Index(_)) && !is_by_position() {
                return depth;
            }
        }
        location.hops().len()
    }
}

impl<'r> Reconciler<'r> {
    fn new(
        table: &'r Resource<'r>,
        diff: &'r Diff,
        written: &'r Map,
        contested: &'r [Location],
    ) -> Self {
        let mut changed = HashSet::default();
        for change in &diff.changes {
            let hops = change.location.hops();
            changed.extend((1..=hops.len()).map(|depth| &hops[..depth]));
        }
        let by_rule =
            diff.ignored.iter().filter(|ignored| remedy(ignored) != Remedy::LeaveToProvider);
        let ignored = by_rule.map(|ignored| ignored.location.hops()).collect();
        Reconciler { table, diff, written, contested, changed, ignored }
    }

    fn edits(&self, stored: &Map, kept: &[Edit]) -> Vec<Edit> {
        let sites = self.sites();
        let mut edits = self.sent_as_written();

        // A kept collection must not bring a digest or a placeholder along.
        let mut stored = Cow::Borrowed(stored);
        for edit in &edits {
            edit.give_way(stored.to_mut(), self.written);
        }
        edits.extend(self.kept_outside(&sites, kept));
        for site in sites {
            let ty = self.table.field(&site.written.path()).map_or(Type::Any, Field::ty);
            let action = Action::KeepStored(
                self.table.inputs_of(ty, &site.stored.copy_from(&stored)),
                site.keeping,
            );
            edits.push(Edit { written: site.written, stored: site.stored, action });
        }
        edits
    }

    fn sites(&self) -> Vec<Site> {
        let mut sites: Vec<Site> = Vec::new();
        let mut positions: HashMap<&[Hop], Option<usize>> = HashMap::default();
        for ignored in &self.diff.ignored {
            let keeping = match remedy(ignored) {
                Remedy::Keep(keeping) => keeping,
                Remedy::LeaveToProvider | Remedy::SendWritten => continue,
            };
            let hops = ignored.location.hops();
            // The outermost field that can be kept is, which also keeps the order of its elements.
            for depth in (1..=hops.len()).filter(|depth| matches!(hops[depth - 1], Hop::Field(_))) {
                let position = *positions.entry(&hops[..depth]).or_insert_with(|| {
                    let written = ignored.location.first(depth);
                    if !self.is_kept_whole(&written) {
                        return None;
                    }
                    sites.push(Site { written, stored: ignored.stored.first(depth), keeping });
                    Some(sites.len() - 1)
                });
                if let Some(position) = position {
                    sites[position].keeping = keeping.max(sites[position].keeping);
                    break;
                }
            }
        }
        sites
    }

    fn is_kept_whole(&self, place: &Location) -> bool {
        let Some(field) = self.table.field(&place.path()) else { return false };
        if pairs_by_position(field) && !self.ignored.contains(place.hops()) {
            return false;
        }
        !self.changed.contains(place.hops())
            && !self.is_contested(place)
            && !self.sets_unstored_field(field.ty, &place.copy_from(self.written))
    }

    /// Whether the written `value` sets a field that the table or the state lacks, so that no
    /// stored value can stand in.
    fn sets_unstored_field(&self, ty: Type<'r>, value: &Value) -> bool {
        match (self.table.narrow(ty, value), value.reveal()) {
            (Type::Block(block), Value::Map(members)) => members.iter().any(|(name, member)| {
                let is_unstored = |field: &Field<'r>| {
                    field.write_only
                        || field.input_only
                        || self.sets_unstored_field(field.ty, member)
                };
                !member.is_null() && block.field(name).is_none_or(is_unstored)
            }),
            (ty, Value::List(items)) => {
                items.iter().any(|item| self.sets_unstored_field(ty.element(0), item))
            }
            (Type::Map(inner), Value::Map(entries)) => {
                entries.values().any(|entry| self.sets_unstored_field(*inner, entry))
            }
            _ => false,
        }
    }

    fn is_contested(&self, place: &Location) -> bool {
        if self.contested.is_empty() {
            return false;
        }
        let fixed = place.first(self.table.fixed_depth(place));
        let mut nearby = self.contested.iter().filter(|contested| contested.is_within(&fixed));
        if fixed == *place {
            return nearby.next().is_some();
        }
        // The positions cannot be compared here, so only the names tell a new change from one that
        // the diff has.
        nearby.map(Location::path).any(|contested| {
            let is_same =
                |change: &Change| change.location.is_within(&fixed) && change.field() == contested;
            path::below(&contested, &place.path()).is_some()
                && !self.diff.changes.iter().any(is_same)
        })
    }

    /// What the rules keep in the collections that have a real change too.
    fn kept_outside(&self, sites: &[Site], kept: &[Edit]) -> Vec<Edit> {
        let whole: HashSet<_> = sites.iter().map(|site| site.written.hops()).collect();
        let mut edits = Vec::new();
        for edit in kept {
            let hops = edit.written.hops();
            let is_covered = (1..=hops.len()).any(|depth| whole.contains(&hops[..depth]));
            if !is_covered && (edit.is_addition() || !self.is_contested(&edit.written)) {
                edits.push(edit.clone());
            }
        }
        edits
    }

    fn sent_as_written(&self) -> Vec<Edit> {
        let mut edits = Vec::new();
        for ignored in &self.diff.ignored {
            if remedy(ignored) == Remedy::SendWritten && !self.is_contested(&ignored.location) {
                let written = ignored.location.clone();
                edits.push(Edit {
                    written,
                    stored: ignored.stored.clone(),
                    action: Action::SendWritten,
                });
            }
        }
        edits
    }
}

fn remedy(ignored: &Ignored) -> Remedy {
    ignored.reasons.iter().map(|reason| reason.remedy()).max().unwrap_or(Remedy::LeaveToProvider)
}

/// Whether `field` is one block, or a list of blocks whose order counts.
fn pairs_by_position(field: &Field<'_>) -> bool {
    let ignores_order = field.kinds.iter().any(|kind| matches!(kind, Kind::Order | Kind::Keys(_)));
    field.ty.is_block()
        || matches!(field.ty, Type::List(inner) if inner.is_block() && !ignores_order)
}

fn is_digest(text: &str) -> bool {
    DIGEST_LENGTHS.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
