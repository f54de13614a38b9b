//! Changes to fields, on every path. A block that is added or removed is one change.

use foldhash::HashSet;
use schema_overlay::glob::without_entries;
use schema_overlay::impact::FieldSide;
use schema_overlay::model::BlockId;
use schema_overlay::rules::compare_field;
use schema_runtime::table::{Block, DefaultValue, Step};

use super::Impact::{Breaking, Disruptive, Safe};
use super::attributes::{Circumstances, Difference, differences, members_of_enum, removal};
use super::{Kind, MOST_SEGMENTS, Review, Side};

type Level<'r> = (BlockId, &'r Block<'r>, bool);

#[derive(Default)]
struct Walk<'r> {
    /// Pairs of blocks that are being compared, or in which nothing differs.
    settled: HashSet<[(*const Block<'r>, bool); 2]>,
    /// The steps that account for a field that is gone.
    renames: Vec<Step<'r>>,
}

fn members<'r>(side: Side<'r>, (upstream, table, replaces): Level<'r>) -> Vec<FieldSide<'r>> {
    let each = side.resolved.folder.blocks.fields(upstream).iter().zip(table.fields());
    let has_legacy_types = side.table.has_legacy_types();
    each.map(|(upstream, row)| FieldSide {
        upstream,
        row,
        replaces: row.replacement().unwrap_or(replaces),
        has_legacy_types,
    })
    .collect()
}

fn levels<'r>(side: Side<'r>, field: FieldSide<'r>) -> impl Iterator<Item = Level<'r>> {
    let blocks =
        field.upstream.shape.blocks().into_iter().zip(side.table.blocks_in(field.row.ty()));
    blocks.map(move |((upstream, _), table)| (*upstream, table, field.replaces))
}

fn root(side: Side<'_>) -> Level<'_> {
    (side.resolved.folder.root_of(side.table.name()), side.table.block(), false)
}

fn field_at<'r>(side: Side<'r>, path: &str) -> Option<FieldSide<'r>> {
    let mut within = vec![root(side)];
    let mut found = None;
    for name in path.split('.') {
        let field = within
            .iter()
            .flat_map(|level| members(side, *level))
            .find(|field| field.row.name() == name)?;
        within = levels(side, field).collect();
        found = Some(field);
    }
    found
}

impl<'r> Review<'r> {
    /// Gives the `rename` steps that were reported as renames.
    pub(super) fn fields(&mut self) -> Vec<Step<'r>> {
        let mut walk = Walk::default();
        let before = self.changes.len();
        self.block(root(self.old), root(self.new), "", &mut walk);
        let is_target = |path: &str| {
            walk.renames
                .iter()
                .any(|step| matches!(step, Step::Rename(_, to) if without_entries(to) == path))
        };
        let covered = |change: &mut super::Change| {
            change.kind == Kind::FieldAdded && change.path.as_deref().is_some_and(is_target)
        };
        self.changes.extract_if(before.., covered).for_each(drop);
        walk.renames
    }

    fn block(&mut self, old: Level<'r>, new: Level<'r>, prefix: &str, walk: &mut Walk<'r>) {
        let key = [old, new].map(|(_, table, replaces)| (std::ptr::from_ref(table), replaces));
        let before = self.changes.len();
        if *self.segments > MOST_SEGMENTS || !walk.settled.insert(key) {
            return;
        }
        *self.segments += new.1.fields().len() * prefix.split('.').count();
        let olds = members(self.old, old);
        let news = members(self.new, new);
        let find = |all: &[FieldSide<'r>], name: &str| {
            all.binary_search_by(|each| each.row.name().cmp(name)).ok().map(|at| all[at])
        };
        for old in &olds {
            let path = format!("{prefix}{}", old.row.name());
            match find(&news, old.row.name()) {
                Some(new) => self.field(*old, new, &path, walk),
                None => self.removed(*old, &path, walk),
            }
        }
        for new in news.iter().filter(|new| find(&olds, new.row.name()).is_none()) {
            self.added(*new, &format!("{prefix}{}", new.row.name()));
        }
        if self.changes.len() > before {
            walk.settled.remove(&key);
        }
    }

    fn steps(&self) -> impl Iterator<Item = Step<'r>> + use<'r> {
        self.new.table.all_upgrades().iter().flat_map(|upgrade| upgrade.steps()).copied()
    }

    fn removed(&mut self, old: FieldSide<'r>, path: &str, walk: &mut Walk<'r>) {
        let mut destination = path.to_owned();
        let mut steps = Vec::new();
        for step in self.steps() {
            if let Step::Rename(from, to) = step
                && without_entries(from) == destination
            {
                destination = without_entries(to);
                steps.push(step);
            }
        }
        if let Some(new) = field_at(self.new, &destination).filter(|_| destination != path) {
            let effect =
                (Breaking, "programs must use the new name; stored values are carried over");
            self.note(
                Some(path),
                Kind::FieldRenamed,
                effect,
                [Some(path.to_owned()), Some(destination.clone())],
            );
            walk.renames.extend(steps);
            // The step covers the name alone.
            self.field(old, new, &destination, walk);
        } else {
            self.note(
                Some(path),
                Kind::FieldRemoved,
                removal(old.upstream),
                [Some(old.upstream.shape.to_string()), None],
            );
        }
    }

    fn added(&mut self, new: FieldSide<'r>, path: &str) {
        let is_filled = self
            .steps()
            .any(|step| matches!(step, Step::Fill(own, _) if without_entries(own) == path));
        let gets_a_value =
            (new.row.default_value().is_some() || new.row.naming().is_some()) && !is_filled;
        let effect = if new.row.presence() == schema_runtime::table::Presence::Required {
            (Breaking, "programs fail until they set it")
        } else if gets_a_value && new.replaces {
            (Disruptive, "stored resources lack its default, and are now replaced")
        } else if gets_a_value {
            (Disruptive, "stored resources lack its default, and are now updated")
        } else {
            (Safe, "programs can now use it")
        };
        let values = [None, Some(new.upstream.shape.to_string())];
        let change = self.note(Some(path), Kind::FieldAdded, effect, values);
        change.replaces = change.impact == Disruptive && new.replaces;
    }

    fn field(&mut self, old: FieldSide<'r>, new: FieldSide<'r>, path: &str, walk: &mut Walk<'r>) {
        let was = old.upstream;
        let is = new.upstream;
        let known = Circumstances {
            engine: self.new.resolved.folder.current().engine,
            has_surface: self.has_surface(),
            is_required: new.row.presence() == schema_runtime::table::Presence::Required,
            has_default: has_default(new),
            is_outermost: !path.contains('.'),
        };
        for Difference { kind, effect, values } in differences(was, is, known) {
            self.note(Some(path), kind, effect, values);
        }
        if let Some(effect) = members_of_enum(was, is) {
            let lists = [was, is]
                .map(|field| Some(field.facts.values.join(", ")).filter(|all| !all.is_empty()));
            self.note(
                Some(path),
                Kind::LimitChanged,
                effect,
                lists.map(|list| Some(self.speller().literal(path, list?))),
            );
        }
        for change in compare_field([self.old.resource, self.new.resource], [old, new], path) {
            let change = self.note_rule(change);
            change.replaces = change.impact == Disruptive && old.replaces && new.replaces;
        }
        for (old, new) in levels(self.old, old).zip(levels(self.new, new)) {
            self.block(old, new, &format!("{path}."), walk);
        }
    }
}

/// Whether it is sure to get a value where a program leaves it out.
fn has_default(field: FieldSide<'_>) -> bool {
    match field.row.default_value() {
        Some(DefaultValue::Field(_, otherwise) | DefaultValue::Setting(_, otherwise)) => {
            otherwise.is_some()
        }
        other => other.is_some(),
    }
}
