//! Changes to the rules on a resource as a whole.

use schema_runtime::Resource;
use schema_runtime::table::{Step, Upgrade};

use super::Impact::{Breaking, Disruptive, Masking, Safe};
use super::{Effect, Kind, Review, Side};
use crate::overlay::Section;
use crate::source::Span;
use crate::spelling::{self, Speller};

/// A rule that a resource has at most one of.
struct Single {
    key: &'static str,
    value: fn(&Resource<'_>, Speller<'_>) -> Option<String>,
    origin: for<'s> fn(&'s Section<'_>) -> Option<&'s Span>,
    /// When it is added, changed and removed.
    effects: [Effect; 3],
}

fn list(items: &[&str]) -> Option<String> {
    (!items.is_empty()).then(|| spelling::strings(items))
}

const OTHER_OBJECTS: Effect = (Disruptive, "other resources now count as one object");
const REORDERED: Effect = (Disruptive, "old state is repaired in another order");
const SINGLES: &[Single] = &[
    Single {
        key: "identity",
        value: |table, _| list(table.identity_keys()),
        origin: |section| Some(&section.identity.as_ref()?.span),
        effects: [
            (Safe, "a rename now keeps the object, and two resources that are one object are refused"),
            OTHER_OBJECTS,
            (Disruptive, "a rename now creates the object again and then deletes it"),
        ],
    },
    Single {
        key: "identity_when",
        value: |table, speller| {
            Some(table.identity_conditions())
                .filter(|pairs| !pairs.is_empty())
                .map(|pairs| speller.values_by_path(pairs))
        },
        origin: |section| Some(&section.identity_when.as_ref()?.span),
        effects: [(Disruptive, "a rename keeps the object only where this holds"), OTHER_OBJECTS, OTHER_OBJECTS],
    },
    Single {
        key: "scope",
        value: |table, _| list(table.scope_settings()),
        origin: |section| Some(&section.scope.as_ref()?.span),
        effects: [
            (Disruptive, "a resource stored under other provider settings is now replaced or refused"),
            (Disruptive, "other provider settings now tell objects apart"),
            (Masking, "a changed provider setting no longer shows"),
        ],
    },
    Single {
        key: "soft_delete",
        value: |table, _| table.is_soft_deleted().then(|| "true".into()),
        origin: |section| Some(&section.soft_delete.as_ref()?.span),
        effects: [
            (Safe, "a replacement under the same name is now refused before it deletes anything"),
            OTHER_OBJECTS,
            (Disruptive, "a replacement under the same name now deletes the object, and may then fail to create it"),
        ],
    },
    Single {
        key: "guard_deletes",
        value: |table, _| table.guards_deletes().then(|| "true".into()),
        origin: |section| Some(&section.guard_deletes.as_ref()?.span),
        effects: [
            (Masking, "the proxy now skips the delete of an object that the same run has written"),
            OTHER_OBJECTS,
            (Disruptive, "the proxy no longer keeps a rename from deleting the object"),
        ],
    },
    Single {
        key: "allow",
        value: |table, _| list(&table.allowed().iter().map(|code| code.as_str()).collect::<Vec<_>>()),
        origin: |section| (!section.allow.is_empty()).then_some(&section.name.span),
        effects: [
            (Masking, "plans no longer carry this warning"),
            (Masking, "plans now leave out other warnings"),
            (Safe, "plans carry this warning again"),
        ],
    },
];

/// That the list of what replaces is complete.
const COMPLETE_LIST: Single = Single {
    key: "replace_on_change",
    value: |table, _| table.is_replacement_known().then(|| "[]".into()),
    origin: |section| section.lists_replacements.then_some(&section.name.span),
    effects: [
        (Masking, "an update no longer warns that it may be a replacement"),
        OTHER_OBJECTS,
        (Safe, "an update now warns that it may be a replacement"),
    ],
};

impl<'r> Review<'r> {
    pub(super) fn resource(&mut self) {
        let sides = [self.old, self.new];
        let [old, new] = sides.map(|side| side.table.version());
        if old != new && self.old.table.name() == self.new.table.name() {
            let effect = if old < new {
                (Safe, "stored state is upgraded, after which older releases refuse it")
            } else {
                (Breaking, "stored state is newer than the provider")
            };
            self.note(None, Kind::SchemaVersionChanged, effect, [old, new].map(|version| Some(version.to_string())));
        }
        SINGLES.iter().for_each(|single| self.single(single));
        self.constraints();
        self.previous_types();
        let before = self.changes.len();
        let renames = self.fields();
        // The entries for its fields show that a list has come or gone, unless it names none.
        if !self.changes[before..]
            .iter()
            .any(|change| change.rule == Some(COMPLETE_LIST.key) && change.wildcard.is_none())
        {
            self.single(&COMPLETE_LIST);
        }
        self.upgrades(&renames);
    }

    fn single(&mut self, Single { key, value, origin, effects }: &Single) {
        let sides = [self.old, self.new];
        let values = sides.map(|side| value(side.table, self.speller()));
        // Two secrets are spelled alike.
        let has_other_secret =
            *key == "identity_when" && self.old.table.identity_conditions() != self.new.table.identity_conditions();
        let effect = match &values {
            [old, new] if old == new && !has_other_secret => return,
            [None, _] => effects[0],
            [_, None] => effects[2],
            _ => effects[1],
        };
        let provider =
            |side: Side<'r>| side.checked.provider_scope().filter(|_| *key == "scope").map(|scope| &scope.span);
        let origins =
            sides.map(|side| side.checked.sections(side.table.name()).find_map(origin).or_else(|| provider(side)));
        self.note_rule(None, key, effect, values, origins);
    }

    fn constraints(&mut self) {
        for (is_added, own, other) in [(false, self.old, self.new), (true, self.new, self.old)] {
            for constraint in own
                .table
                .all_constraints()
                .iter()
                .filter(|each| other.table.all_constraints().binary_search(each).is_err())
            {
                let (key, value, paths) = spelling::constraint(constraint);
                let has_default = paths
                    .iter()
                    .any(|path| self.new.table.field(path).is_some_and(|field| field.default_value().is_some()));
                let effect = match is_added {
                    true => (Breaking, "programs that do not meet it are now refused"),
                    false if has_default => (Disruptive, "a default that was withheld is now sent"),
                    false => (Safe, "programs that did not meet it are now accepted"),
                };
                let origin = own.checked.constraint_origin(own.table.name(), key, &paths);
                self.note_rule(
                    paths.first().copied(),
                    key,
                    effect,
                    on_side(is_added, Some(value)),
                    on_side(is_added, origin),
                );
            }
        }
    }

    fn previous_types(&mut self) {
        let added = (Safe, "stored resources of that type are now kept as this one");
        let removed = (Disruptive, "stored resources of that type are now deleted and created anew");
        for (is_added, own, other, effect) in [(false, self.old, self.new, removed), (true, self.new, self.old, added)]
        {
            let is_news =
                |name: &&&str| !other.table.previous_type_names().contains(name) && **name != other.table.name();
            for name in own.table.previous_type_names().iter().filter(is_news) {
                self.note_rule(
                    None,
                    "previous_types",
                    effect,
                    on_side(is_added, Some(spelling::string(name))),
                    [None, None],
                );
            }
        }
    }

    /// `renames` have been reported already, as such.
    fn upgrades(&mut self, renames: &[Step<'r>]) {
        let speller = self.speller();
        let only_in = |own: Side<'r>, other: Side<'r>| -> Vec<&Upgrade<'r>> {
            own.table.all_upgrades().iter().filter(|upgrade| !other.table.all_upgrades().contains(upgrade)).collect()
        };
        let (mut gone, come) = (only_in(self.old, self.new), only_in(self.new, self.old));
        let [was, is] = [(self.old, self.new), (self.new, self.old)].map(|(own, other)| {
            let kept = own.table.all_upgrades().iter().filter(|upgrade| other.table.all_upgrades().contains(upgrade));
            kept.collect::<Vec<_>>()
        });
        if was != is {
            let values = [was, is].map(|all| {
                Some(all.into_iter().map(|upgrade| speller.upgrade(upgrade)).collect::<Vec<_>>().join("; "))
            });
            self.note_rule(None, "upgrades", REORDERED, values, [None, None]);
        }
        let mut pairs = Vec::new();
        for new in come {
            let twin = gone.iter().position(|old| old.guard() == new.guard());
            pairs.push((twin.map(|at| gone.remove(at)), Some(new)));
        }
        for (old, new) in pairs.into_iter().chain(gone.into_iter().map(|old| (Some(old), None))) {
            let lacking = |own: Option<&Upgrade<'r>>, other: Option<&Upgrade<'r>>| -> Vec<Step<'r>> {
                let is_news = |step: &&Step<'r>| {
                    !renames.contains(step) && other.is_none_or(|other| !other.steps().contains(step))
                };
                own.iter().flat_map(|own| own.steps()).filter(is_news).copied().collect()
            };
            let (lost, gained) = (lacking(old, new), lacking(new, old));
            let is_reordered = old.zip(new).is_some_and(|(old, new)| old.steps().len() == new.steps().len());
            let effect = match () {
                () if lost.iter().any(|step| self.replaces_at(spelling::step(step).1)) => {
                    (Disruptive, "resources stored by an older release are now replaced")
                }
                () if !lost.is_empty() => (Disruptive, "resources stored by an older release may now be updated"),
                () if gained.iter().any(|step| matches!(step, Step::Drop(_))) => {
                    (Masking, "old state is rewritten, and a stored value is dropped")
                }
                () if !gained.is_empty() => (Masking, "old state is repaired, so it no longer differs"),
                () if is_reordered => REORDERED,
                () => continue,
            };
            let values = [(old, lost), (new, gained)].map(|(upgrade, steps)| {
                upgrade.map(|upgrade| {
                    if steps.is_empty() {
                        speller.upgrade(upgrade)
                    } else {
                        speller.upgrade(&Upgrade::new(upgrade.guard(), &steps))
                    }
                })
            });
            let origins = [(self.old, old), (self.new, new)]
                .map(|(side, upgrade)| side.checked.upgrade_origin(side.table.name(), upgrade?));
            self.note_rule(None, "upgrades", effect, values, origins);
        }
    }

    fn replaces_at(&self, path: &str) -> bool {
        let mut outwards = crate::glob::outwards(path);
        outwards.find_map(|path| self.new.table.field(path)?.replacement()).unwrap_or(false)
    }
}

fn on_side<T>(is_new: bool, value: Option<T>) -> [Option<T>; 2] {
    if is_new { [None, value] } else { [value, None] }
}
