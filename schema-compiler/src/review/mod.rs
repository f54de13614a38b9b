//! What the difference between two sets of tables means for the people who use the provider.

mod fields;
mod resource;
mod rules;

use std::collections::{BTreeMap, HashMap, HashSet};

use schema_runtime::Resource;
use serde::Serialize;

use crate::check::Checked;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Span, SpanKey};
use crate::spelling::Speller;

/// Shared blocks can repeat one change on any number of paths. This is the most segments in all the paths that are
/// compared; a `**` rule on the whole of the largest provider takes under half of it.
const MOST_SEGMENTS: usize = 8_000_000;

/// From the mildest to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Impact {
    /// Nothing that works changes
    Safe,
    /// A difference that showed no longer does
    Masking,
    /// An unchanged program may update or replace something
    Disruptive,
    /// A working program stops working
    Breaking,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    ResourceAdded,
    ResourceRemoved,
    ResourceRenamed,
    SchemaVersionChanged,
    SettingAdded,
    SettingRemoved,
    FieldAdded,
    FieldRemoved,
    FieldRenamed,
    TypeChanged,
    NowRequired,
    PresenceChanged,
    SensitivityChanged,
    LimitChanged,
    RuleAdded,
    RuleRemoved,
    RuleChanged,
}

/// What a change does to users. The reason holds no text from a schema or an overlay.
pub(crate) type Effect = (Impact, &'static str);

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
    #[serde(skip)]
    wildcard: Option<Wildcard>,
}

/// The rule that made a change, where it can have made many.
#[derive(Clone)]
struct Wildcard {
    place: SpanKey,
    resource: String,
    path: Option<String>,
}

/// One resource on one side.
#[derive(Clone, Copy)]
struct Side<'s> {
    checked: &'s Checked<'s>,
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
        let (r#type, path) = (type_name.to_owned(), path.map(str::to_owned));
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
            wildcard: None,
        }
    }
}

impl<'r> Review<'r> {
    fn speller(&self) -> Speller<'r> {
        Speller::of_both(self.old.table, self.new.table)
    }

    fn note(&mut self, path: Option<&str>, kind: Kind, effect: Effect, values: [Option<String>; 2]) -> &mut Change {
        let [old, new] = values;
        self.changes.push_mut(Change { old, new, ..Change::new(self.new.table.name(), path, kind, effect) })
    }

    /// `origins` are the places of the old rule and the new one.
    fn note_rule(
        &mut self,
        path: Option<&str>,
        key: &'static str,
        effect: Effect,
        values: [Option<String>; 2],
        origins: [Option<&Span>; 2],
    ) {
        let kind = match values {
            [None, _] => Kind::RuleAdded,
            [_, None] => Kind::RuleRemoved,
            _ => Kind::RuleChanged,
        };
        let wildcard = |side: Side<'_>, span: Option<&Span>| {
            let (resource, path) = side.checked.pattern_of(side.table.name(), span?)?;
            Some(Wildcard { place: span?.key(), resource: resource.to_owned(), path: path.map(str::to_owned) })
        };
        let [old, new] = [wildcard(self.old, origins[0]), wildcard(self.new, origins[1])];
        // An exact rule that starts or stops overriding a wildcard is an edit of its own.
        let is_exact = origins[0].is_some() && old.is_none() || origins[1].is_some() && new.is_none();
        let wildcard = new.or(old).filter(|_| !is_exact);
        let change = self.note(path, kind, effect, values);
        (change.rule, change.wildcard) = (Some(key), wildcard);
    }
}

type Sides<'s> = BTreeMap<&'s str, Side<'s>>;

/// The resources of both sides, in groups within which a type's name means one thing.
///
/// Providers such as a cloud's beta release share their types' names, so each of those is a group of its own. The rest
/// are one group, in which a type may move from one provider to another.
fn groups<'s>(old: &'s [Checked<'s>], new: &'s [Checked<'s>]) -> BTreeMap<Option<&'s str>, [Sides<'s>; 2]> {
    let mut sharing = HashSet::new();
    for providers in [old, new] {
        let mut first_with = HashMap::new();
        for checked in providers {
            for table in checked.table.resources() {
                if let Some(other) = first_with.insert(table.name(), checked.table.name()) {
                    sharing.extend([other, checked.table.name()]);
                }
            }
        }
    }
    let mut groups: BTreeMap<_, [Sides<'s>; 2]> = BTreeMap::new();
    for (side, providers) in [old, new].into_iter().enumerate() {
        for checked in providers {
            let group = groups.entry(sharing.get(checked.table.name()).copied()).or_default();
            group[side].extend(checked.table.resources().iter().map(|table| (table.name(), Side { checked, table })));
        }
    }
    groups
}

/// The worst first.
pub(crate) fn compare<'c>(old: &'c [Checked<'c>], new: &'c [Checked<'c>]) -> Result<Vec<Change>, Diagnostic> {
    let mut changes = settings(old, new);
    for (provider, [olds, news]) in groups(old, new) {
        let found = fold_wildcards(compare_group(&olds, &news)?);
        changes.extend(found.into_iter().map(|change| Change { provider: provider.map(str::to_owned), ..change }));
    }
    changes.sort_by(|a, b| b.impact.cmp(&a.impact).then_with(|| (&a.r#type, &a.path).cmp(&(&b.r#type, &b.path))));
    Ok(changes)
}

fn compare_group<'c>(olds: &Sides<'c>, news: &Sides<'c>) -> Result<Vec<Change>, Diagnostic> {
    let mut changes = Vec::new();
    let mut segments = 0;
    let mut gone = olds.clone();
    gone.retain(|name, _| !news.contains_key(name));
    for (name, new) in news {
        if let Some(old) = olds.get(name) {
            Review { old: *old, new: *new, changes: &mut changes, segments: &mut segments }.resource();
        }
        let predecessors: Vec<_> =
            new.table.previous_type_names().iter().filter_map(|previous| gone.remove(previous)).collect();
        for old in &predecessors {
            let mut review = Review { old: *old, new: *new, changes: &mut changes, segments: &mut segments };
            let effect = (Impact::Breaking, "programs must use the new type; stored resources are carried over");
            review.note(None, Kind::ResourceRenamed, effect, [old, new].map(|side| Some(side.table.name().to_owned())));
            review.resource();
        }
        if predecessors.is_empty() && !olds.contains_key(name) {
            changes.push(Change::new(name, None, Kind::ResourceAdded, (Impact::Safe, "programs can now use it")));
        }
        if segments > MOST_SEGMENTS {
            return Err(Diagnostic::error(
                Code::TooLarge,
                format!("`{name}` changes on more paths than can be listed"),
            ));
        }
    }
    let effect = (Impact::Breaking, "programs that use it fail, and what they stored can no longer be managed");
    changes.extend(gone.into_keys().map(|name| Change::new(name, None, Kind::ResourceRemoved, effect)));
    Ok(changes)
}

/// The provider's name stands for the type.
fn settings(old: &[Checked<'_>], new: &[Checked<'_>]) -> Vec<Change> {
    let removed = (Kind::SettingRemoved, (Impact::Breaking, "provider configurations that set it fail"));
    let added = (Kind::SettingAdded, (Impact::Safe, "provider configurations can now set it"));
    let mut changes = Vec::new();
    for (providers, others, (kind, effect)) in [(old, new, removed), (new, old, added)] {
        for own in providers {
            let Some(other) = others.iter().find(|other| other.table.name() == own.table.name()) else { continue };
            let [all, shared] = [own, other].map(|side| &side.folder.current().settings);
            let names = all.iter().filter(|name| !shared.contains(name));
            changes.extend(names.map(|name| Change::new(own.table.name(), Some(name), kind, effect)));
        }
    }
    changes
}

fn fold_wildcards(changes: Vec<Change>) -> Vec<Change> {
    let (mut folded, mut firsts) = (Vec::<Change>::new(), HashMap::new());
    for change in changes {
        let key = change.wildcard.as_ref().map(|wildcard| (wildcard.place, change.kind, change.rule, change.reason));
        match key
            .map(|key| *firsts.entry(key).or_insert(folded.len()))
            .and_then(|first| folded.get_mut(first))
            .zip(change.wildcard.clone())
        {
            None => folded.push(change),
            Some((first, Wildcard { resource, path, .. })) => {
                (first.r#type, first.count) = (resource, first.count + 1);
                first.path = path.or(first.path.take().filter(|own| Some(own) == change.path.as_ref()));
                first.old.take_if(|own| Some(&*own) != change.old.as_ref());
                first.new.take_if(|own| Some(&*own) != change.new.as_ref());
            }
        }
    }
    folded
}
