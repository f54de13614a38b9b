//! Changes to fields, on every path. A block that is added or removed is one change.

use foldhash::HashSet;
use schema_overlay::glob::without_entries;
use schema_overlay::impact::FieldSide;
use schema_overlay::model::{Attribute, BlockId, Engine, Presence, Shape};
use schema_overlay::rules::compare_field;
use schema_runtime::table::{Block, DefaultValue, Step};

use super::Impact::{Breaking, Disruptive, Masking, Safe};
use super::{Effect, Kind, MOST_SEGMENTS, Review, Side};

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
            let reason = if old.upstream.is_input() {
                "programs that set it fail"
            } else {
                "programs that read it fail"
            };
            self.note(
                Some(path),
                Kind::FieldRemoved,
                (Breaking, reason),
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
        self.note(
            Some(path),
            Kind::FieldAdded,
            effect,
            [None, Some(new.upstream.shape.to_string())],
        );
    }

    fn field(&mut self, old: FieldSide<'r>, new: FieldSide<'r>, path: &str, walk: &mut Walk<'r>) {
        let was = old.upstream;
        let is = new.upstream;
        let mut note = |kind, effect: Option<Effect>, spell: fn(&Attribute) -> Option<String>| {
            if let Some(effect) = effect {
                self.note(Some(path), kind, effect, [was, is].map(spell));
            }
        };
        note(Kind::TypeChanged, retyped(&was.shape, &is.shape), |field| {
            Some(field.shape.to_string())
        });
        let is_now_required = is.presence == Presence::Required
            && new.row.presence() == schema_runtime::table::Presence::Required;
        let kind = if is_now_required { Kind::NowRequired } else { Kind::PresenceChanged };
        note(
            kind,
            presence(was.presence, is.presence, is_now_required, has_default(new)),
            |field| Some(format!("{:?}", field.presence).to_lowercase()),
        );
        note(Kind::LimitChanged, limit(was, is), |field| {
            field.facts.max_items.map(|most| format!("max_items {most}"))
        });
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
        if let Some(effect) = sensitivity(was, is, self.new.resolved.folder.current().engine) {
            self.note(Some(path), Kind::SensitivityChanged, effect, [None, None]);
        }
        for change in compare_field([self.old.resource, self.new.resource], [old, new], path) {
            self.note_rule(change);
        }
        for (old, new) in levels(self.old, old).zip(levels(self.new, new)) {
            self.block(old, new, &format!("{path}."), walk);
        }
    }
}

fn retyped(old: &Shape, new: &Shape) -> Option<Effect> {
    let own = match (old, new) {
        (Shape::Block(_), Shape::Block(_)) => return None,
        _ if std::mem::discriminant(old) == std::mem::discriminant(new)
            && old.parts().len() == new.parts().len() =>
        {
            None
        }
        (Shape::List(_), Shape::Set(_)) => {
            Some((Breaking, "its order no longer counts, and programs that index it fail"))
        }
        (Shape::Set(_), Shape::List(_)) => {
            Some((Disruptive, "its order now counts, so what is stored may differ"))
        }
        (Shape::Integer, Shape::Number) | (_, Shape::Any) => {
            return Some((Safe, "it takes all that it took before"));
        }
        (_, Shape::OneOf(parts)) if parts.iter().any(|part| retyped(old, part).is_none()) => {
            return Some((Safe, "it takes all that it took before"));
        }
        _ => {
            return Some((
                Breaking,
                "programs that use the old type may fail, and stored values need converting",
            ));
        }
    };
    old.parts().iter().zip(new.parts()).map(|(old, new)| retyped(old, new)).fold(own, Option::max)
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

fn presence(
    old: Presence,
    new: Presence,
    is_now_required: bool,
    has_default: bool,
) -> Option<Effect> {
    Some(match (old, new) {
        _ if old == new => return None,
        _ if is_now_required => (Breaking, "programs that leave it out fail"),
        (_, Presence::Output) => (Breaking, "programs that set it fail"),
        (Presence::Computed | Presence::Output, Presence::Optional | Presence::Required) => (
            Disruptive,
            "where programs leave it out, the value that the service chose now counts as a change",
        ),
        (Presence::Optional, Presence::Computed) if has_default => {
            (Safe, "taking it out of a program still goes back to its default")
        }
        (Presence::Optional, Presence::Computed) => {
            (Masking, "taking it out of a program no longer shows")
        }
        (Presence::Output, _) => (Safe, "programs can now set it"),
        _ => (Safe, "programs may leave it out"),
    })
}

fn limit(old: &Attribute, new: &Attribute) -> Option<Effect> {
    let [was, is] = [old, new].map(|field| field.facts.max_items.unwrap_or(u32::MAX));
    let effect = if is < was {
        (Breaking, "programs with more elements fail")
    } else {
        (Safe, "it takes more elements")
    };
    (was != is && old.shape.is_sequence() && new.shape.is_sequence() && new.is_input())
        .then_some(effect)
}

fn members_of_enum(old: &Attribute, new: &Attribute) -> Option<Effect> {
    let takes_all = |wide: &Attribute, narrow: &Attribute| {
        let wide = &wide.facts.values;
        let narrow = &narrow.facts.values;
        wide.is_empty() || !narrow.is_empty() && narrow.iter().all(|value| wide.contains(value))
    };
    match (takes_all(new, old), takes_all(old, new)) {
        (true, true) => None,
        (true, false) => Some((Safe, "it takes more values")),
        (false, _) => Some((Breaking, "programs with a value that is no longer listed fail")),
    }
}

fn sensitivity(old: &Attribute, new: &Attribute, engine: Engine) -> Option<Effect> {
    Some(match [old, new].map(|field| (field.facts.write_only, field.facts.sensitive)) {
        [(false, _), (true, _)] => {
            (Masking, "it is now write-only, so a change to it no longer shows")
        }
        [(true, _), (false, _)] => {
            (Disruptive, "it is no longer write-only, and stored resources lack it")
        }
        [(_, false), (_, true)] if engine == Engine::Terraform => {
            (Breaking, "it is now sensitive, so an output that shows it fails unless it is too")
        }
        [(_, false), (_, true)] => (Safe, "it is now secret"),
        [(_, true), (_, false)] => (Safe, "it is no longer sensitive, so engines now print it"),
        _ => return None,
    })
}
