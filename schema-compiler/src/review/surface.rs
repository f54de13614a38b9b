//! Changes to a provider's settings and data sources, which have schemas and no rules.

use std::collections::HashSet;

use schema_overlay::model::{BlockId, Blocks, Engine, Presence, Surface};
use schema_overlay::resolved::Resolved;

use super::Impact::{Breaking, Safe};
use super::attributes::{Circumstances, DEPRECATED, Difference, differences, removal};
use super::{Change, Effect, Kind};

/// Up to this many entries, a block that has changed is listed on each of its paths.
const MOST_REPEATED: usize = 10_000;
const SETTING_ADDED: Effect = (Safe, "provider configurations can now set it");
const SETTING_REMOVED: Effect = (Breaking, "provider configurations that set it fail");

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Settings,
    DataSource,
}

struct Walk<'w> {
    subject: Subject,
    type_name: &'w str,
    blocks: [&'w Blocks; 2],
    known: Circumstances,
    /// Pairs of blocks that are being compared, or are not to be again.
    seen: HashSet<[BlockId; 2]>,
    changes: &'w mut Vec<Change>,
}

/// The provider's name stands for the type of its settings, and `data.NAME` for a data source.
pub(super) fn compare(old: &Resolved<'_>, new: &Resolved<'_>) -> Vec<Change> {
    let mut changes = Vec::new();
    let provider = new.table.name();
    let releases = [old, new].map(|side| side.folder.current());
    let surfaces = releases[0].surface.as_ref().zip(releases[1].surface.as_ref());
    let known = Circumstances {
        engine: Engine::Terraform,
        has_surface: surfaces.is_some(),
        is_required: true,
        has_default: false,
        is_outermost: true,
    };
    let walk = |subject, type_name: &str, roots, changes: &mut Vec<Change>| {
        let blocks = [old, new].map(|side| &side.folder.blocks);
        Walk { subject, type_name, blocks, known, seen: HashSet::new(), changes }.block(roots, "");
    };

    let typed = releases.map(|release| release.settings_block());
    if let [Some(was), Some(is)] = typed {
        walk(Subject::Settings, provider, [was, is], &mut changes);
    } else {
        changes.extend(settings_by_name(provider, releases.map(|release| &release.settings[..])));
    }

    let Some((Surface { data_sources: olds, .. }, Surface { data_sources: news, .. })) = surfaces
    else {
        return changes;
    };
    for name in olds.keys().filter(|name| !news.contains_key(*name)) {
        let effect = (Breaking, "programs that use it fail");
        changes.push(Change::new(&address(name), None, Kind::DataSourceRemoved, effect));
    }
    for (name, is) in news {
        let Some(was) = olds.get(name) else {
            let effect = (Safe, "programs can now use it");
            changes.push(Change::new(&address(name), None, Kind::DataSourceAdded, effect));
            continue;
        };
        if is.deprecated && !was.deprecated {
            changes.push(Change::new(&address(name), None, Kind::Deprecated, DEPRECATED));
        }
        walk(Subject::DataSource, &address(name), [was.block, is.block], &mut changes);
    }
    changes
}

fn address(data_source: &str) -> String {
    format!("data.{data_source}")
}

fn settings_by_name(provider: &str, [old, new]: [&[String]; 2]) -> Vec<Change> {
    let mut changes = Vec::new();
    for name in old.iter().filter(|name| !new.contains(name)) {
        changes.push(Change::new(provider, Some(name), Kind::SettingRemoved, SETTING_REMOVED));
    }
    for name in new.iter().filter(|name| !old.contains(name)) {
        changes.push(Change::new(provider, Some(name), Kind::SettingAdded, SETTING_ADDED));
    }
    changes
}

impl Walk<'_> {
    fn note(&mut self, path: &str, Difference { kind, effect, values: [old, new] }: Difference) {
        self.changes.push(Change {
            old,
            new,
            ..Change::new(self.type_name, Some(path), kind, effect)
        });
    }

    fn block(&mut self, pair: [BlockId; 2], prefix: &str) {
        let [old_blocks, new_blocks] = self.blocks;
        let [old, new] = pair;
        let before = self.changes.len();
        if !self.seen.insert(pair) {
            return;
        }
        for was in old_blocks.fields(old) {
            let path = format!("{prefix}{}", was.name);
            let Some(is) = new_blocks.field(new, &was.name) else {
                let (kind, effect) = match self.subject {
                    Subject::Settings => (Kind::SettingRemoved, SETTING_REMOVED),
                    Subject::DataSource => (Kind::FieldRemoved, removal(was)),
                };
                self.note(
                    &path,
                    Difference { kind, effect, values: [Some(was.shape.to_string()), None] },
                );
                continue;
            };
            let known = Circumstances { is_outermost: prefix.is_empty(), ..self.known };
            for difference in differences(was, is, known) {
                self.note_unless_about_state(&path, difference);
            }
            for ((was, _), (is, _)) in was.shape.blocks().into_iter().zip(is.shape.blocks()) {
                self.block([*was, *is], &format!("{path}."));
            }
        }
        for is in
            new_blocks.fields(new).iter().filter(|is| old_blocks.field(old, &is.name).is_none())
        {
            let (kind, mut effect) = match self.subject {
                Subject::Settings => (Kind::SettingAdded, SETTING_ADDED),
                Subject::DataSource => (Kind::FieldAdded, (Safe, "programs can now use it")),
            };
            if is.presence == Presence::Required {
                effect = (Breaking, "programs fail until they set it");
            }
            let values = [None, Some(is.shape.to_string())];
            self.note(&format!("{prefix}{}", is.name), Difference { kind, effect, values });
        }
        if self.changes.len() > before && self.changes.len() < MOST_REPEATED {
            self.seen.remove(&pair);
        }
    }

    /// Nothing is stored of these, so only what breaks a program counts.
    fn note_unless_about_state(&mut self, path: &str, mut difference: Difference) {
        let is_never_shown =
            self.subject == Subject::Settings && difference.kind == Kind::SensitivityChanged;
        difference.effect = match (difference.effect, difference.kind) {
            ((Breaking, _), Kind::TypeChanged) => {
                (Breaking, "programs that use the old type may fail")
            }
            (effect @ (Breaking | Safe, _), _) if !is_never_shown => effect,
            _ => (Safe, "programs still work, and nothing of it is stored"),
        };
        self.note(path, difference);
    }
}
