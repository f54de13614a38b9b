//! The keys whose rules are on the fields that a path matches.

mod autoname;
mod change;
mod computed;
mod defaults;
mod erasure;
mod ignore_change;
mod insensitive;
mod kinds;
mod refuse;
mod replace;
mod service_adds;
mod service_raises;
mod stands_for;
mod walk;

use std::collections::BTreeMap;
use std::rc::Rc;

pub(super) use kinds::suits as kind_suits;
use schema_runtime::table::{self, Field, Presence};

use super::probed::Finding;
use super::{Rule, Section, Subject, Vocabulary};
use crate::check::Checker;
use crate::check::coverage::Lookup;
use crate::check::fit::{Misfit, require};
use crate::check::rank::{Heading, Rank};
use crate::diagnostic::{Code, Diagnostic};
use crate::impact::Impact::{Disruptive, Masking};
use crate::impact::{Effect, FieldSide, RuleChange, Sides, is_within};
use crate::model::{Attribute, BlockId, Blocks};
use crate::resolved::{Fact, ResolvedResource, Standing, Stated};
use crate::source::Span;
use crate::spelling::{Speller, Spelling};
use crate::syntax::node::Node;
use crate::syntax::reader::{Path, Reader};
use crate::syntax::tokens::Names;

/// In the order in which they are applied to a field.
const KEYS: &[FieldKey] = &[
    replace::KEY,
    insensitive::KEY,
    defaults::KEY,
    autoname::KEY,
    computed::KEY,
    ignore_change::KEY,
    service_adds::KEY,
    service_raises::KEY,
    stands_for::KEY,
    refuse::KEY,
];

pub(super) const DEFAULT_KEYS: &[&str] = defaults::KEY.names;

/// What a rule says.
enum Meaning<'a> {
    Replace(replace::Replace<'a>),
    Insensitive(insensitive::Kinds<'a>),
    Default(defaults::Default<'a>),
    Autoname(autoname::Autoname<'a>),
    /// `false` for a `!path`.
    Computed(bool),
    Ignore(change::Change),
    Refuse(change::Change, &'a str),
    Adds(service_adds::Adds),
    Raises(service_raises::Raises),
    StandsFor(stands_for::StandsFor<'a>),
}

impl Meaning<'_> {
    fn fits(&self, field: &Attribute, within: Within, blocks: &Blocks) -> Result<(), Misfit> {
        match self {
            Meaning::Replace(replace) => replace.fits(field, within, blocks),
            Meaning::Insensitive(kinds) => kinds.fits(field, blocks),
            Meaning::Default(default) => default.fits(field, blocks),
            Meaning::Autoname(autoname) => autoname.fits(field, within),
            Meaning::Computed(is_on) => computed::fits(field, *is_on),
            Meaning::Ignore(change) => ignore_change::fits(change, field, within, blocks),
            Meaning::Refuse(change, _) => change.fits(field, within, blocks),
            Meaning::Adds(adds) => adds.fits(field, within, blocks),
            Meaning::Raises(raises) => raises.fits(field, within),
            Meaning::StandsFor(_) => stands_for::fits(field),
        }
    }

    /// Whether it matters to `fits` what lies around a field.
    fn minds_surroundings(&self) -> bool {
        match self {
            Meaning::Replace(replace) => matches!(replace, replace::Replace::On(_)),
            Meaning::Autoname(_)
            | Meaning::Ignore(_)
            | Meaning::Refuse(..)
            | Meaning::Adds(_)
            | Meaning::Raises(_) => true,
            Meaning::Insensitive(_)
            | Meaning::Default(_)
            | Meaning::Computed(_)
            | Meaning::StandsFor(_) => false,
        }
    }
}

pub(super) const RULE: Rule = Rule {
    keys,
    names,
    vocabulary,
    read,
    resolve: walk::resolve,
    compare: replace::compare_completeness,
};

/// Some keys, and all that is done with them.
struct FieldKey {
    names: &'static [&'static str],
    /// Where their values have paths.
    paths: Names,
    vocabulary: fn() -> Vec<Vocabulary>,
    read: for<'a> fn(&mut Reader<'_, 'a>, &Node<'_>) -> Vec<Statement<'a>>,
    apply: for<'a> fn(&mut Checker<'_, 'a>, &Site<'_, 'a>, &mut Row<'a>),
    /// The rule of these keys that asks least of a field.
    loosest: fn() -> Meaning<'static>,
    /// Runs once all of a resource's fields are in its table.
    finish: Option<Finish>,
    impact: fn(FieldSide<'_>, FieldSide<'_>) -> Option<Effect>,
}

type Finish = for<'a> fn(&mut Checker<'_, 'a>, &Subject<'_, 'a>, &mut ResolvedResource<'a>);

#[derive(Default)]
pub(super) struct FieldRules<'a> {
    rules: Vec<FieldRule<'a>>,
    replacements: replace::List,
}

/// A rule as its key's file reads it.
struct Statement<'a> {
    key: &'static str,
    path: Path,
    meaning: Meaning<'a>,
    spelling: Spelling<'a>,
}

pub(super) struct FieldRule<'a> {
    key: &'static str,
    path: Path,
    meaning: Meaning<'a>,
    heading: Rc<Heading>,
    rank: Rank,
    stated: Stated<'a>,
}

/// What lies around a field.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Within {
    a_set: bool,
    /// One that can hold several blocks, and has no `keys` to pair them by.
    an_unkeyed_set: bool,
    /// The field is a part of the identity, lies in one or holds one.
    a_key: bool,
}

impl Within {
    fn require_no_key(self) -> Result<(), Misfit> {
        require(!self.a_key, "it is part of the `identity`, so another value is another object")
    }
}

/// One field of one block, with the rules that match and fit it.
struct Site<'s, 'a> {
    subject: &'s Subject<'s, 'a>,
    block: BlockId,
    field: &'a Attribute,
    /// The narrowest first.
    rules: &'s [&'s FieldRule<'a>],
    within: Within,
    /// What the probe has on this field, if anything.
    probed: Option<Finding<'s, 'a>>,
}

/// What the keys so far have made of a field.
struct Row<'a> {
    field: Field<'a>,
    rules: Vec<table::Rule<'a>>,
    facts: Vec<Fact<'a>>,
    /// At first what the blocks around the field say, and then what holds inside it.
    surroundings: replace::Surroundings,
}

impl<'a> FieldRule<'a> {
    fn new(
        heading: &Rc<Heading>,
        Statement { key, path, meaning, spelling }: Statement<'a>,
    ) -> Self {
        let rank = Rank::Written { section: heading.rank, path: path.value.narrowness() };
        let stated =
            Stated { value: spelling, origin: Some(heading.origin(&path.span, Some(&path.value))) };
        FieldRule { key, path, meaning, heading: heading.clone(), rank, stated }
    }
}

/// A change to an identity's key or a scope's field replaces, unless any rule says otherwise.
pub(super) fn implied_replacement<'a>(heading: &Rc<Heading>, path: Path) -> FieldRule<'a> {
    FieldRule { rank: Rank::Implied, ..FieldRule::new(heading, replace::always(path)) }
}

impl<'s, 'a> Site<'s, 'a> {
    /// Where the other paths of `rule` are looked for.
    fn lookup<'r>(&self, rule: &'r FieldRule<'a>) -> Lookup<'r> {
        Lookup::new(rule.key, &rule.heading, self.subject.root())
    }

    /// Warns that the rule at `rule` says otherwise than the provider does.
    fn contradicts(&self, checker: &mut Checker<'_, 'a>, rule: &Span, provider_does: &str) {
        let Some(finding) = &self.probed else { return };
        let message = format!(
            "for `{}` of `{}`, the provider {provider_does}",
            finding.path, self.subject.name
        );
        let help =
            "remove the rule, or say why it is right beside `allow = [\"contradicts-provider\"]`";
        let warning = Diagnostic::warning(Code::ContradictsProvider, message).at(rule).help(help);
        self.subject.warn(checker.sink, warning.also(&finding.span(), "what the probe saw"));
    }

    /// The narrowest of the rules to which `pick` gives a meaning. Others of its rank must have the
    /// same.
    fn strongest<M: PartialEq>(
        &self,
        checker: &mut Checker<'_, 'a>,
        pick: impl Fn(&'s Meaning<'a>) -> Option<M>,
    ) -> Option<(&'s FieldRule<'a>, M, Fact<'a>)> {
        let mut competing =
            self.rules.iter().filter_map(|rule| Some((*rule, pick(&rule.meaning)?)));
        let (winner, meaning) = competing.next()?;
        let mut fact = Fact::new(winner.key, winner.stated.clone());
        for (rival, theirs) in competing {
            if rival.rank == winner.rank && theirs != meaning {
                checker.disagree(winner.key, &self.field.name, &winner.path.span, &rival.path.span);
            }
            fact.overridden.push(rival.stated.clone());
        }
        Some((winner, meaning, fact))
    }
}

impl<'a> Row<'a> {
    /// A key's rules and their facts keep one order, by which a plan finds a rule's line.
    fn add(&mut self, rule: table::Rule<'a>, fact: Fact<'a>) {
        self.rules.push(rule);
        self.facts.push(fact);
    }

    /// For rules that accumulate. Equal ones count once, and the order of files leaves no trace.
    fn add_each(
        &mut self,
        site: &Site<'_, 'a>,
        mut lower: impl FnMut(&FieldRule<'a>) -> Option<table::Rule<'a>>,
    ) {
        let mut all = BTreeMap::new();
        for rule in site.rules {
            if let Some(lowered) = lower(rule) {
                all.entry(lowered).or_insert(Fact::new(rule.key, rule.stated.clone()));
            }
        }
        all.into_iter().for_each(|(rule, fact)| self.add(rule, fact));
    }

    /// For a field that gets a value where the user writes none.
    fn make_optional(&mut self) {
        if is_required(&self.field) {
            self.field = self.field.with_presence(Presence::Optional);
        }
    }
}

fn is_required(field: &Field<'_>) -> bool {
    field.presence() == Presence::Required
}

/// For the rules under `key`, which say that some differences are none.
fn impact_of_excuses(
    key: &str,
    old: FieldSide<'_>,
    new: FieldSide<'_>,
    masked: &'static str,
) -> Option<Effect> {
    let [was, is] = [old, new]
        .map(|side| Vec::from_iter(side.row.all_rules().iter().filter(|rule| rule.name() == key)));
    match (is_within(&was, &is), is_within(&is, &was)) {
        (true, true) => None,
        (true, false) => Some((Masking, masked)),
        (false, _) if new.replaces => {
            Some((Disruptive, "stored resources in which it was ignored may now be replaced"))
        }
        (false, _) => {
            Some((Disruptive, "stored resources in which it was ignored may now be updated"))
        }
    }
}

/// Whether some rule under `key` fits the field.
pub(super) fn suits(key: &str, field: &Attribute, is_in_a_set: bool, blocks: &Blocks) -> bool {
    let within = Within { a_set: is_in_a_set, ..Within::default() };
    let known = KEYS.iter().find(|known| known.names.contains(&key));
    known.is_some_and(|known| (known.loosest)().fits(field, within, blocks).is_ok())
}

fn keys() -> Vec<&'static str> {
    KEYS.iter().flat_map(|key| key.names).copied().collect()
}

fn names(key: &str) -> Names {
    KEYS.iter().find(|known| known.names.contains(&key)).map_or(Names::Nowhere, |known| known.paths)
}

fn vocabulary() -> Vec<Vocabulary> {
    KEYS.iter().flat_map(|key| (key.vocabulary)()).collect()
}

fn read<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>, section: &mut Section<'a>) {
    section.written.fields.replacements = replace::List::of(node);
    for key in KEYS {
        for statement in (key.read)(reader, node) {
            section.written.fields.rules.push(FieldRule::new(&section.heading, statement));
        }
    }
}

/// The changes to the rules on the field at `path`.
pub fn compare_field(
    resources: Sides<&ResolvedResource<'_>>,
    [old, new]: Sides<FieldSide<'_>>,
    path: &str,
) -> Vec<RuleChange> {
    let speller = Speller::of_both(&resources[0].table, &resources[1].table);
    let mut changes = Vec::new();
    for key in KEYS.iter().filter(|_| old.upstream.is_input() && new.upstream.is_input()) {
        let Some(effect) = (key.impact)(old, new) else { continue };
        let mut values = [None, None];
        let mut origins = [None, None];
        for (side, resource) in resources.iter().enumerate() {
            let facts = resource.facts_on(path).iter().filter(|fact| key.names.contains(&fact.key));
            let holding = facts.clone().filter(|fact| fact.standing != Standing::SwitchedOff);
            let spelled: Vec<_> = holding.map(|fact| (fact.stated.value)(speller, path)).collect();
            values[side] = (!spelled.is_empty()).then(|| spelled.join(", "));
            origins[side] = facts.into_iter().find_map(|fact| fact.stated.origin.clone());
        }
        changes.push(RuleChange {
            path: Some(path.to_owned()),
            key: key.names[0],
            effect,
            values,
            origins,
        });
    }
    changes
}
