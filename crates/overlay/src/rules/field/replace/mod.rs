//! `replace_on_change`: the changes that make a new object.

mod probed;
mod unclassified;

use schema_runtime::Resource;
use schema_runtime::table::{Condition, Hook, Motion, Transition};

use super::change::{Change, MOTIONS};
use super::{FieldKey, Meaning, Row, Site, Statement, Within};
use crate::check::Checker;
use crate::check::fit::{self, Misfit};
use crate::check::rank::Rank;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::glob::outwards;
use crate::impact::Impact::{Disruptive, Masking, Safe};
use crate::impact::{Comparison, Effect, Effects, FieldSide, RuleChange, is_within};
use crate::model::{Attribute, Blocks, Engine};
use crate::resolved::{Fact, ResolvedResource, Standing, Stated};
use crate::rules::{Section, Subject, Vocabulary};
use crate::source::Span;
use crate::spelling::{self, FALSE, TRUE, fixed};
use crate::syntax::node::Node;
use crate::syntax::reader::{Path, Reader, path, path_at};
use crate::syntax::tokens::Names;

pub(super) const KEY: FieldKey = FieldKey {
    names: &[NAME],
    paths: Names::InItems,
    vocabulary,
    read,
    apply,
    loosest,
    finish: Some(resolve_completeness),
    impact,
};
const NAME: &str = "replace_on_change";
const CONDITION_KEYS: &[&str] = &["from", "path", "rust", "to", "when"];

pub(super) enum Replace<'a> {
    Always,
    Never,
    On(Change),
    /// The path of a hook.
    Rust(&'a str),
}

/// What the blocks around a field say about replacement.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Surroundings {
    /// The rule by which a change here replaces.
    forced: Option<Rank>,
    /// The `!path` that takes wider rules out, here and below.
    veto: Option<Rank>,
    /// No rule speaks, and the probe saw the block replace. What it saw of a field inside comes
    /// first.
    is_probed_to_replace: bool,
}

/// A section's list as a whole. Under an exact name it says that nothing else replaces.
#[derive(Default)]
pub(super) enum List {
    #[default]
    Absent,
    Empty(Span),
    Filled,
}

impl List {
    pub(super) fn of(section: &Node<'_>) -> List {
        match section.get(NAME) {
            None => List::Absent,
            Some(list) if list.items().is_ok_and(|items| items.is_empty()) => {
                List::Empty(list.span())
            }
            Some(_) => List::Filled,
        }
    }
}

fn vocabulary() -> Vec<Vocabulary> {
    let words = MOTIONS.iter().map(|(word, _)| *word).collect();
    vec![
        Vocabulary::Keys("replacingChange", CONDITION_KEYS.to_vec()),
        Vocabulary::Words("motion", words),
    ]
}

pub(super) fn always<'a>(path: Path) -> Statement<'a> {
    Statement { key: NAME, path, meaning: Meaning::Replace(Replace::Always), spelling: TRUE }
}

fn loosest() -> Meaning<'static> {
    Meaning::Replace(Replace::Always)
}

fn read<'a>(reader: &mut Reader<'_, 'a>, section: &Node<'_>) -> Vec<Statement<'a>> {
    reader.each(section, NAME, read_item)
}

fn read_item<'a>(
    reader: &mut Reader<'_, 'a>,
    item: &Node<'_>,
) -> Result<Statement<'a>, Diagnostic> {
    let statement = |path, replace, spelling| Statement {
        key: NAME,
        path,
        meaning: Meaning::Replace(replace),
        spelling,
    };
    if !item.is_table() {
        return Ok(match item.text()?.strip_prefix('!') {
            Some(rest) => statement(path_at(rest, item)?, Replace::Never, FALSE),
            None => always(path(item)?),
        });
    }
    item.only(CONDITION_KEYS, reader.sink);
    let change = Change::read(item)?;
    let (spelling, replace) = match item.get("rust") {
        None if !change.is_any() => (change.spelling(reader.arena, None), Replace::On(change)),
        Some(hook) if change.is_any() => {
            (fixed(reader.arena, &spelling::hook(hook.text()?)), Replace::Rust(reader.hook(&hook)?))
        }
        _ => {
            return Err(item.invalid(
                "a conditional replacement takes either `rust`, or any of `from`, `to` and `when`",
            ));
        }
    };
    Ok(statement(path(&item.require("path")?)?, replace, spelling))
}

impl Replace<'_> {
    pub(super) fn fits(
        &self,
        field: &Attribute,
        within: Within,
        blocks: &Blocks,
    ) -> Result<(), Misfit> {
        match self {
            Replace::On(change) => change.fits(field, within, blocks),
            Replace::Always | Replace::Never | Replace::Rust(_) => fit::compared(field),
        }
    }
}

/// Replacements add up, less those that a narrower `!path` takes out.
fn apply<'a>(checker: &mut Checker<'_, 'a>, site: &Site<'_, 'a>, row: &mut Row<'a>) {
    let always =
        site.rules.iter().find(|rule| matches!(rule.meaning, Meaning::Replace(Replace::Always)));
    let never =
        site.rules.iter().find(|rule| matches!(rule.meaning, Meaning::Replace(Replace::Never)));
    let around = row.surroundings;
    probed::check_fit(checker, site);
    if let Some((always, never)) =
        always.zip(never).filter(|(always, never)| always.rank == never.rank)
    {
        checker.disagree(NAME, &site.field.name, &always.path.span, &never.path.span);
    }
    let veto = never.map(|rule| rule.rank).max(around.veto);
    let by_schema = site.field.facts.replaces;
    let own = always
        .map(|rule| rule.rank)
        .or(by_schema.then_some(Rank::Implied))
        .filter(|rank| Some(*rank) > veto);
    // A path below a block is narrower than the block's, however the two are spelled.
    let inherited = around
        .forced
        .filter(|forced| never.is_none_or(|never| never.rank.section() < forced.section()));
    let is_probed_around = around.is_probed_to_replace;
    row.surroundings =
        Surroundings { forced: own.max(inherited), veto, is_probed_to_replace: false };

    let deciding = if own.is_some() { always } else { never.filter(|_| inherited.is_none()) };
    if let Some(rule) = deciding {
        probed::check_against(checker, site, rule);
    }
    let always = always.map(|rule| rule.stated.clone());
    let never = never.map(|rule| rule.stated.clone());
    let probed = || probed::stated(checker.arena, site);
    if own.is_some() {
        row.field = row.field.replaces();
        row.facts.push(
            Fact::new(NAME, always.unwrap_or(Stated::by_schema(TRUE))).over(never).over(probed()),
        );
    } else if inherited.is_some() {
        let fact = Fact::new(NAME, Stated::by_schema(TRUE)).over(never).over(probed());
        row.facts.push(fact.with_standing(Standing::Inherited));
    } else {
        if around.forced.is_some() || is_probed_around {
            row.field = row.field.in_place();
        }
        let losers =
            always.into_iter().chain(probed()).chain(by_schema.then(|| Stated::by_schema(TRUE)));
        row.facts.extend(never.map(|never| Fact::new(NAME, never).over(losers).on_if(false)));
        apply_conditions(checker, site, row);
        if veto.is_none() && row.field.conditions().is_empty() {
            row.surroundings.is_probed_to_replace =
                probed::apply(checker, site, row, is_probed_around);
        }
    }
}

fn apply_conditions<'a>(checker: &mut Checker<'_, 'a>, site: &Site<'_, 'a>, row: &mut Row<'a>) {
    let mut conditions = Vec::new();
    for rule in site.rules.iter().filter(|rule| Some(rule.rank) >= row.surroundings.veto) {
        let Meaning::Replace(replace) = &rule.meaning else { continue };
        let condition = match replace {
            Replace::Always | Replace::Never => None,
            Replace::Rust(function) => Some(Condition::Rust(Hook::unlinked(function))),
            Replace::On(change) => match change.only_motion() {
                Some(motion) => Some(moving(motion)),
                None => change.lower(checker, site, rule).map(Condition::On),
            },
        };
        if condition.is_some() {
            probed::check_against(checker, site, rule);
        }
        conditions.extend(condition.map(|condition| (condition, &rule.stated)));
    }
    // Any fixed order will do, so that the order of files leaves no trace.
    conditions.sort_by_cached_key(|(condition, _)| format!("{condition:?}"));
    conditions.dedup_by_key(|(condition, _)| *condition);
    let mut loser = probed::stated(checker.arena, site);
    row.facts.extend(
        conditions.iter().map(|(_, stated)| Fact::new(NAME, (*stated).clone()).over(loser.take())),
    );
    row.field = row
        .field
        .replaces_when(checker.arena.alloc_slice_fill_iter(conditions.iter().map(|each| each.0)));
    if let Some(span) = conditions.first().and_then(|(_, stated)| stated.span()) {
        probed::check_conditions(checker, site, row.field.conditions(), span);
    }
}

fn moving<'a>(motion: Motion) -> Condition<'a> {
    Condition::On(Transition::new().moving(motion))
}

fn impact(old: FieldSide<'_>, new: FieldSide<'_>) -> Option<Effect> {
    // What a field takes from the block around it is reported on that block.
    let is_own = old.row.replacement() != new.row.replacement();
    let was = old.row.conditions();
    let is = new.row.conditions();
    match (old.replaces, new.replaces) {
        (false, true) if is_own => Some((Disruptive, "a change to it now replaces the resource")),
        (true, false) if is_own => {
            Some((Masking, "a change to it no longer always replaces the resource"))
        }
        (false, false) if !is_within(is, was) => {
            Some((Disruptive, "some changes to it now replace the resource"))
        }
        (false, false) if !is_within(was, is) => {
            Some((Masking, "some changes to it no longer replace the resource"))
        }
        (false, false) if new.row.is_undecided() && !old.row.is_undecided() => {
            Some((Safe, "a change to it now warns that it may be a replacement"))
        }
        (false, false) if old.row.is_undecided() && !new.row.is_undecided() => {
            Some((Masking, "a change to it no longer warns that it may be a replacement"))
        }
        _ => None,
    }
}

/// Whether the table says of every field if it replaces.
fn resolve_completeness<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    resource: &mut ResolvedResource<'a>,
) {
    let mut listing = subject
        .sections
        .iter()
        .filter(|section| !matches!(section.written.fields.replacements, List::Absent));
    let exact = listing.clone().filter(|section| section.heading.name.is_exact());
    // Only some Pulumi schemas say what replaces, and some for a part of their resources alone.
    let schema_knows = checker.folder.current().engine == Engine::Pulumi
        && checker
            .folder
            .blocks
            .reachable_fields(&[subject.root()])
            .any(|field| field.facts.replaces);
    if schema_knows || subject.probed.is_some() || exact.clone().next().is_some() {
        resource.table = resource.table.replacement_known();
    }
    if !schema_knows {
        unclassified::warn(checker, subject, resource);
    }
    for section in exact {
        if let List::Empty(span) = &section.written.fields.replacements {
            warn_of_keys_that_replace(checker, subject, &resource.table, span);
            break;
        }
    }
    if let Some(Section { heading, .. }) = listing.next() {
        let stated = Stated { value: TRUE, origin: Some(heading.origin(&heading.span, None)) };
        resource.facts.push(Fact::new(NAME, stated).with_standing(Standing::Aside));
    }
}

/// `replace_on_change = []` reads as "nothing replaces", and an identity's keys still do.
fn warn_of_keys_that_replace(
    checker: &mut Checker<'_, '_>,
    subject: &Subject<'_, '_>,
    table: &Resource<'_>,
    span: &Span,
) {
    let mut keys = Vec::new();
    for &key in table.identity_keys() {
        let mut rules = subject.sections.iter().flat_map(|section| &section.written.fields.rules);
        let is_listed = rules.any(|rule| {
            rule.key == NAME && outwards(key).any(|path| rule.path.value.matches(path))
        });
        let upstream = checker.folder.blocks.field_at(subject.root(), key);
        let is_listed =
            is_listed || subject.probed.as_ref().is_some_and(|probed| probed.has_decided(key));
        if !is_listed && upstream.is_some_and(|field| field.is_input() && !field.facts.replaces) {
            keys.push(key);
        }
    }
    if keys.is_empty() {
        return;
    }
    let name = subject.name;
    let message = format!(
        "this list is empty, but a change to {} still replaces `{name}`, by its `identity`",
        listed(&keys)
    );
    let in_place = spelling::array(keys.iter().map(|key| spelling::string(&format!("!{key}"))));
    let help = format!(
        "write `{NAME} = {in_place}`, and take the `!` off each key whose change does replace"
    );
    subject.warn(
        checker.sink,
        Diagnostic::warning(Code::IdentityReplaces, message).at(span).help(help),
    );
}

pub(super) fn compare_completeness(comparison: &Comparison<'_>) -> Vec<RuleChange> {
    // The entries for its fields show that a list has come or gone, unless it names none.
    if comparison.changed_field_keys.contains(&NAME) {
        return Vec::new();
    }
    let added = (Masking, "an update no longer warns that it may be a replacement");
    let effects = Effects {
        added,
        changed: added,
        removed: (Safe, "an update now warns that it may be a replacement"),
    };
    comparison.single(
        NAME,
        &effects,
        |table| table.is_replacement_known().then_some(()),
        |_, ()| "[]".into(),
    )
}
