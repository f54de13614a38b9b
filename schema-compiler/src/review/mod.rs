//! What the difference between two sets of tables means for the people who use the provider.

mod attributes;
pub(crate) mod base;
mod damage;
mod fields;
pub(crate) mod findings;
pub(crate) mod markdown;
pub(crate) mod replay;
mod surface;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use schema_overlay::diagnostic::{Code, Diagnostic};
pub(crate) use schema_overlay::impact::Impact;
use schema_overlay::impact::{Comparison, Effect, RuleChange};
use schema_overlay::resolved::{Origin, Resolved, ResolvedResource};
use schema_overlay::rules;
use schema_overlay::source::Layer;
use schema_overlay::spelling::Speller;
use schema_runtime::Resource;
use serde::Serialize;

/// Shared blocks can repeat one change on any number of paths. This is the most segments in all the
/// paths that are compared; a `**` rule on the whole of the largest provider takes under half of
/// it.
const MOST_SEGMENTS: usize = 8_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    ResourceAdded,
    ResourceRemoved,
    ResourceRenamed,
    SchemaVersionChanged,
    UpgradeDamage,
    ValueRefused,
    Deprecated,
    DataSourceAdded,
    DataSourceRemoved,
    SettingAdded,
    SettingRemoved,
    FieldAdded,
    FieldRemoved,
    FieldRenamed,
    TypeChanged,
    SyntaxChanged,
    NowRequired,
    PresenceChanged,
    SensitivityChanged,
    LimitChanged,
    RuleAdded,
    RuleRemoved,
    RuleChanged,
}

#[derive(Clone, Serialize)]
pub(crate) struct Change {
    pub(crate) r#type: String,
    /// Given only where another provider has a type of the same name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) provider: Option<String>,
    pub(crate) path: Option<String>,
    pub(crate) kind: Kind,
    pub(crate) impact: Impact,
    pub(crate) reason: &'static str,
    pub(crate) rule: Option<&'static str>,
    pub(crate) old: Option<String>,
    pub(crate) new: Option<String>,
    /// How many fields or resources a wildcard's entry stands for.
    pub(crate) count: usize,
    /// Whether it replaces what an unchanged program has made.
    pub(crate) replaces: bool,
    /// The rule that made it, where that can have made many.
    #[serde(skip)]
    wildcard: Option<Rc<Origin>>,
    /// Whether it is between two probed facts, and so the provider's own doing.
    #[serde(skip)]
    is_probed: bool,
}

/// One resource on one side.
#[derive(Clone, Copy)]
struct Side<'s> {
    resolved: &'s Resolved<'s>,
    resource: &'s ResolvedResource<'s>,
    table: &'s Resource<'s>,
}

struct Review<'r> {
    old: Side<'r>,
    new: Side<'r>,
    changes: &'r mut Vec<Change>,
    segments: &'r mut usize,
}

impl Change {
    fn new(type_name: &str, path: Option<&str>, kind: Kind, (impact, reason): Effect) -> Self {
        let r#type = type_name.to_owned();
        let path = path.map(str::to_owned);
        Change {
            r#type,
            provider: None,
            path,
            kind,
            impact,
            reason,
            rule: None,
            old: None,
            new: None,
            count: 1,
            replaces: false,
            wildcard: None,
            is_probed: false,
        }
    }
}

impl<'r> Review<'r> {
    fn speller(&self) -> Speller<'r> {
        Speller::of_both(self.old.table, self.new.table)
    }

    fn note(
        &mut self,
        path: Option<&str>,
        kind: Kind,
        effect: Effect,
        values: [Option<String>; 2],
    ) -> &mut Change {
        let [old, new] = values;
        self.changes.push_mut(Change {
            old,
            new,
            ..Change::new(self.new.table.name(), path, kind, effect)
        })
    }

    fn note_rule(
        &mut self,
        RuleChange { path, key, effect, values, origins: [old, new] }: RuleChange,
    ) -> &mut Change {
        let kind = match values {
            [None, _] => Kind::RuleAdded,
            [_, None] => Kind::RuleRemoved,
            _ => Kind::RuleChanged,
        };
        // An exact rule that starts or stops overriding a wildcard is an edit of its own.
        let is_exact = old.iter().chain(&new).any(|origin| origin.wildcard.is_none());
        let mut layers = old.iter().chain(&new).map(|origin| origin.span.source.layer).peekable();
        let is_probed = layers.peek().is_some() && layers.all(|layer| layer == Layer::Probed);
        let change = self.note(path.as_deref(), kind, effect, values);
        change.is_probed = is_probed;
        change.rule = Some(key);
        change.wildcard = new.or(old).filter(|_| !is_exact);
        change
    }

    fn has_surface(&self) -> bool {
        [self.old, self.new].iter().all(|side| side.resolved.folder.current().surface.is_some())
    }

    fn resource(&mut self) {
        let start = self.changes.len();
        let [was_deprecated, is_deprecated] = [self.old, self.new]
            .map(|side| side.resolved.folder.current().resources[side.table.name()].deprecated);
        if is_deprecated && !was_deprecated && self.has_surface() {
            self.note(None, Kind::Deprecated, attributes::DEPRECATED, [None, None]);
        }
        let [old, new] = [self.old, self.new].map(|side| side.table.version());
        if old != new && self.old.table.name() == self.new.table.name() {
            let effect = if old > new {
                (Impact::Breaking, "stored state is newer than the provider")
            } else if self.was_seen_to_upgrade() {
                (Impact::Safe, "stored state is upgraded, after which older releases refuse it")
            } else {
                (
                    Impact::Disruptive,
                    "stored state is rewritten, and `probe --from` has not seen that work",
                )
            };
            self.note(
                None,
                Kind::SchemaVersionChanged,
                effect,
                [old, new].map(|version| Some(version.to_string())),
            );
        }
        let before = self.changes.len();
        let renames = &self.fields();
        let of_fields = self.changes.split_off(before);
        let exact = of_fields.iter().filter(|change| change.wildcard.is_none());
        let changed_field_keys = &Vec::from_iter(exact.filter_map(|change| change.rule));
        let comparison = Comparison {
            old: self.old.resource,
            new: self.new.resource,
            renames,
            changed_field_keys,
        };
        for change in rules::compare(&comparison) {
            self.note_rule(change);
        }
        self.changes.extend(of_fields);
        self.damage(start);
    }
}

type Sides<'s> = BTreeMap<&'s str, Side<'s>>;

/// The resources of both sides, in groups within which a type's name means one thing.
///
/// Providers such as a cloud's beta release share their types' names, so each of those is a group
/// of its own. The rest are one group, in which a type may move from one provider to another.
fn groups<'s>(
    old: &'s [Resolved<'s>],
    new: &'s [Resolved<'s>],
) -> BTreeMap<Option<&'s str>, [Sides<'s>; 2]> {
    let mut sharing = HashSet::new();
    for providers in [old, new] {
        let mut first_with = HashMap::new();
        for resolved in providers {
            for table in resolved.table.resources() {
                if let Some(other) = first_with.insert(table.name(), resolved.table.name()) {
                    sharing.extend([other, resolved.table.name()]);
                }
            }
        }
    }
    let mut groups: BTreeMap<_, [Sides<'s>; 2]> = BTreeMap::new();
    for (side, providers) in [old, new].into_iter().enumerate() {
        for resolved in providers {
            let group = groups.entry(sharing.get(resolved.table.name()).copied()).or_default();
            for resource in &resolved.resources {
                group[side].insert(
                    resource.table.name(),
                    Side { resolved, resource, table: &resource.table },
                );
            }
        }
    }
    groups
}

/// The worst first.
pub(crate) fn compare<'c>(
    old: &'c [Resolved<'c>],
    new: &'c [Resolved<'c>],
) -> Result<Vec<Change>, Diagnostic> {
    let mut changes = Vec::new();
    for is in new {
        let was = old.iter().find(|was| was.table.name() == is.table.name());
        changes.extend(was.into_iter().flat_map(|was| surface::compare(was, is)));
    }
    for (provider, [olds, news]) in groups(old, new) {
        let mut found = fold_wildcards(compare_group(&olds, &news)?);
        damage::fold_common_updates(&mut found);
        changes.extend(
            found
                .into_iter()
                .map(|change| Change { provider: provider.map(str::to_owned), ..change }),
        );
    }
    changes.sort_by(|a, b| {
        b.impact.cmp(&a.impact).then_with(|| (&a.r#type, &a.path).cmp(&(&b.r#type, &b.path)))
    });
    Ok(changes)
}

fn compare_group<'c>(olds: &Sides<'c>, news: &Sides<'c>) -> Result<Vec<Change>, Diagnostic> {
    let mut changes = Vec::new();
    let mut segments = 0;
    let mut gone = olds.clone();
    gone.retain(|name, _| !news.contains_key(name));
    for (name, new) in news {
        if let Some(old) = olds.get(name) {
            Review { old: *old, new: *new, changes: &mut changes, segments: &mut segments }
                .resource();
        }
        let predecessors: Vec<_> = new
            .table
            .previous_type_names()
            .iter()
            .filter_map(|previous| gone.remove(previous))
            .collect();
        for old in &predecessors {
            let mut review =
                Review { old: *old, new: *new, changes: &mut changes, segments: &mut segments };
            let effect = (
                Impact::Breaking,
                "programs must use the new type; stored resources are carried over",
            );
            review.note(
                None,
                Kind::ResourceRenamed,
                effect,
                [old, new].map(|side| Some(side.table.name().to_owned())),
            );
            review.resource();
        }
        if predecessors.is_empty() && !olds.contains_key(name) {
            changes.push(Change::new(
                name,
                None,
                Kind::ResourceAdded,
                (Impact::Safe, "programs can now use it"),
            ));
        }
        if segments > MOST_SEGMENTS {
            return Err(Diagnostic::error(
                Code::TooLarge,
                format!("`{name}` changes on more paths than can be listed"),
            ));
        }
    }
    let effect = (
        Impact::Breaking,
        "programs that use it fail, and what they stored can no longer be managed",
    );
    changes.extend(
        gone.into_keys().map(|name| Change::new(name, None, Kind::ResourceRemoved, effect)),
    );
    Ok(changes)
}

/// Makes one entry of the changes that one wildcard rule has made for one reason.
fn fold_wildcards(changes: Vec<Change>) -> Vec<Change> {
    let mut folded = Vec::<Change>::new();
    let mut firsts = HashMap::new();
    for change in changes {
        let Some(Origin { span, wildcard: Some(wildcard) }) = change.wildcard.as_deref() else {
            folded.push(change);
            continue;
        };
        let position = *firsts
            .entry((span.key(), change.kind, change.rule, change.reason))
            .or_insert(folded.len());
        let Some(first) = folded.get_mut(position) else {
            folded.push(change);
            continue;
        };
        first.r#type.clone_from(&wildcard.resource);
        first.count += 1;
        first.path = wildcard.path.clone().or(if first.path == change.path {
            first.path.take()
        } else {
            None
        });
        if first.old != change.old {
            first.old = None;
        }
        if first.new != change.new {
            first.new = None;
        }
    }
    folded
}
