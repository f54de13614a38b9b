//! Turns a resource's blocks into table blocks, with the field rules on them.
//!
//! The walk is over pairs of a block and the rules that are part-way through their paths there. So
//! a block that thousands of paths reach is resolved once, and a rule on one path still never
//! reaches an equal block elsewhere.

use std::cmp::Reverse;

use foldhash::HashMap;
use schema_runtime::table::{Block, Field, Kind, Type};

use super::replace::Surroundings;
use super::{FieldRule, KEYS, Row, Site, Within};
use crate::check::Checker;
use crate::check::coverage::Lookup;
use crate::check::rank::Rank;
use crate::check::types::{as_in_schema, table_type};
use crate::diagnostic::{Code, Diagnostic};
use crate::glob::Progress;
use crate::model::{Attribute, BlockId, MOST_NESTED_BLOCKS, Shape};
use crate::resolved::ResolvedField;
use crate::rules::{Outcome, Section, Subject};
use crate::source::Located;

/// The most pairs in one resource. The largest real one has a few hundred.
const MOST_STATES: usize = 20_000;

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    block: BlockId,
    active: Vec<(usize, Progress)>,
    around: Surroundings,
    within: Within,
    /// What the paths of its fields start with, where the probe has entered the block.
    probed_prefix: Option<String>,
}

/// A block in a type, told apart without looking inside it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Link<'a> {
    Direct(*const Block<'a>),
    Recursive(&'a str),
}

/// What makes two table blocks equal: their schema, their rules, and the blocks inside them.
type Content<'a> = (BlockId, Vec<Field<'a>>, Vec<Link<'a>>);

/// A block in the table, and the position of its fields' facts.
#[derive(Clone, Copy)]
struct Finished<'a> {
    block: &'a Block<'a>,
    position: usize,
}

struct Open<'a> {
    state: State,
    field: &'a str,
    position: usize,
    /// Set once something inside the block refers to it.
    recursive_name: Option<&'a str>,
}

struct Walk<'r, 'c, 'a> {
    checker: &'r mut Checker<'c, 'a>,
    subject: &'r Subject<'r, 'a>,
    /// The narrowest first.
    rules: Vec<&'r FieldRule<'a>>,
    open: Vec<Open<'a>>,
    done: HashMap<State, Finished<'a>>,
    shared: HashMap<Content<'a>, &'a Block<'a>>,
    recursive: Vec<(&'a str, &'a Block<'a>)>,
    facts: Vec<Vec<ResolvedField<'a>>>,
}

pub(super) fn resolve<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    outcome: &mut Outcome<'a>,
) {
    let mut rules: Vec<_> = outcome.implied.iter().collect();
    for Section { heading, written, .. } in &subject.sections {
        for rule in &written.fields.rules {
            checker.coverage.attempt(&rule.path, Lookup::new(rule.key, heading, subject.root()));
            rules.push(rule);
        }
    }
    rules.sort_by_key(|rule| Reverse(rule.rank));
    let active = rules.iter().map(|rule| rule.path.value.start()).enumerate().collect();
    let around = Surroundings::default();
    let within = Within::default();
    let probed_prefix = Some(String::new());
    let start = State { block: subject.root(), active, around, within, probed_prefix };

    let (open, done, shared, recursive, facts) = Default::default();
    let mut walk = Walk { checker, subject, rules, open, done, shared, recursive, facts };
    let root = walk.block(start, "").block;
    let Walk { mut recursive, facts, .. } = walk;
    recursive.sort_by_key(|(name, _)| *name);
    let resource = &mut outcome.resource;
    resource.table =
        resource.table.with_block(root).recursive(checker.arena.alloc_slice_copy(&recursive));
    resource.blocks = facts;
    for finish in KEYS.iter().filter_map(|key| key.finish) {
        finish(checker, subject, resource);
    }
}

impl<'r, 'a> Walk<'r, '_, 'a> {
    fn block(&mut self, state: State, field: &'a str) -> Finished<'a> {
        if let Some(finished) = self.done.get(&state) {
            return *finished;
        }
        let attributes = self.checker.folder.blocks.fields(state.block);
        let position = self.facts.len();
        self.facts.push(Vec::new());
        let is_tangled = self.done.len() > MOST_STATES || self.open.len() > 2 * MOST_NESTED_BLOCKS;
        self.checker.room = self
            .checker
            .room
            .and_then(|room| room.checked_sub(attributes.len()))
            .filter(|_| !is_tangled);
        if self.checker.room.is_none() {
            return Finished { block: self.give_up(&state), position };
        }
        self.open.push(Open { state: state.clone(), field, position, recursive_name: None });
        let mut fields = Vec::with_capacity(attributes.len());
        let mut links = Vec::new();
        for attribute in attributes {
            let (field, resolved) = self.field(attribute, &state, &mut links);
            fields.push(field);
            if !resolved.facts.is_empty() || !resolved.blocks.is_empty() {
                self.facts[position].push(resolved);
            }
        }
        let arena = self.checker.arena;
        let content =
            (state.block, fields.iter().map(|field| field.with_type(Type::Any)).collect(), links);
        let block = *self
            .shared
            .entry(content)
            .or_insert_with(|| arena.alloc(Block::new(arena.alloc_slice_copy(&fields))));
        if let Some(Open { recursive_name: Some(name), .. }) = self.open.pop() {
            self.recursive.push((name, block));
        }
        self.done.insert(state, Finished { block, position });
        Finished { block, position }
    }

    fn give_up(&mut self, state: &State) -> &'a Block<'a> {
        let message =
            format!("the rules split the blocks of `{}` in too many ways", self.subject.name);
        let culprit = state
            .active
            .first()
            .map_or(&self.checker.folder.header.release.span, |(at, _)| &self.rules[*at].path.span);
        let refusal = Diagnostic::error(Code::TooLarge, message)
            .at(culprit)
            .help("use fewer `*` segments after `**`");
        self.checker.sink.push_once_at(refusal, &self.checker.folder.header.release.span);
        self.checker.arena.alloc(Block::new(&[]))
    }

    /// The type of a block inside `field`, and the position of its facts.
    fn link(
        &mut self,
        state: State,
        field: &'a str,
        links: &mut Vec<Link<'a>>,
    ) -> (Type<'a>, usize) {
        let Some(depth) = self.open.iter().position(|open| open.state == state) else {
            let Finished { block, position } = self.block(state, field);
            links.push(Link::Direct(block));
            return (Type::Block(block), position);
        };
        let name = self.open[depth]
            .recursive_name
            .unwrap_or_else(|| self.free_name(self.open[depth].field));
        self.open[depth].recursive_name = Some(name);
        links.push(Link::Recursive(name));
        (Type::Recursive(name), self.open[depth].position)
    }

    /// A name for the recursive block in `field` that no other has.
    fn free_name(&self, field: &'a str) -> &'a str {
        let finished = self.recursive.iter().map(|(name, _)| *name);
        let taken = finished.chain(self.open.iter().filter_map(|open| open.recursive_name));
        match taken.filter(|name| name.split('#').next() == field.split('#').next()).count() {
            0 => field,
            namesakes => self.checker.text(&format!("{field}#{}", namesakes + 1)),
        }
    }

    /// Whether an identity's key, or a field of its scope, ends at `attribute` or may lie below it.
    fn is_on_way_to_key(&self, attribute: &Attribute, state: &State) -> bool {
        state.active.iter().any(|&(rule, progress)| {
            let FieldRule { rank, path: Located { value: glob, .. }, .. } = self.rules[rule];
            let next =
                if *rank == Rank::Implied { glob.step(progress, &attribute.name) } else { None };
            next.is_some_and(|next| glob.is_complete(next) || !attribute.shape.blocks().is_empty())
        })
    }

    /// Steps the active rules through `attribute`. Gives those that end there and fit it, and those
    /// that go on.
    fn step(
        &mut self,
        attribute: &Attribute,
        state: &State,
    ) -> (Vec<&'r FieldRule<'a>>, Vec<(usize, Progress)>) {
        let mut here = Vec::new();
        let mut below = Vec::new();
        let within = Within {
            a_key: state.within.a_key || self.is_on_way_to_key(attribute, state),
            ..state.within
        };
        for &(at, progress) in &state.active {
            let rule = self.rules[at];
            let Some(progress) = rule.path.value.step(progress, &attribute.name) else { continue };
            below.extend(rule.path.value.goes_on(progress).then_some((at, progress)));
            if !rule.path.value.is_complete(progress) {
                continue;
            }
            match rule.meaning.fits(attribute, within, &self.checker.folder.blocks) {
                Ok(()) => {
                    self.checker.coverage.applied(&rule.path.span);
                    here.push(rule);
                }
                Err(misfit) => {
                    let outer = self.open.iter().skip(1).map(|open| open.field);
                    let path =
                        || outer.chain([attribute.name.as_str()]).collect::<Vec<_>>().join(".");
                    self.checker.coverage.misfit(&rule.path, path, &attribute.shape, misfit);
                }
            }
        }
        (here, below)
    }

    fn field(
        &mut self,
        attribute: &'a Attribute,
        state: &State,
        links: &mut Vec<Link<'a>>,
    ) -> (Field<'a>, ResolvedField<'a>) {
        let (rules, active) = self.step(attribute, state);
        let mut row = Row {
            field: as_in_schema(attribute),
            rules: Vec::new(),
            facts: Vec::new(),
            surroundings: state.around,
        };
        let evidence = self.subject.probed.as_ref().zip(state.probed_prefix.as_ref());
        let probed = evidence
            .and_then(|(evidence, prefix)| evidence.on(&format!("{prefix}{}", attribute.name)));
        let probed_prefix = probed.and_then(|finding| finding.prefix_of_members());
        let site = Site {
            subject: self.subject,
            block: state.block,
            field: attribute,
            rules: &rules,
            within: state.within,
            probed,
        };
        for key in KEYS {
            (key.apply)(self.checker, &site, &mut row);
        }

        if !row.rules.is_empty() {
            row.field = row.field.rules(self.checker.arena.alloc_slice_copy(&row.rules));
        }

        // Where no rule below minds what is around it, equal blocks are resolved once.
        let is_minded =
            active.iter().any(|(rule, _)| self.rules[*rule].meaning.minds_surroundings());
        let within = if is_minded || probed_prefix.is_some() {
            within_field(&site, &row, state.within)
        } else {
            Within::default()
        };
        let mut blocks = Vec::new();
        let ty = table_type(self.checker.arena, &attribute.shape, &mut |block| {
            let inside = State {
                block,
                active: active.clone(),
                around: row.surroundings,
                within,
                probed_prefix: probed_prefix.clone(),
            };
            let (ty, position) = self.link(inside, &attribute.name, links);
            blocks.push(position);
            ty
        });
        (row.field.with_type(ty), ResolvedField { name: &attribute.name, facts: row.facts, blocks })
    }
}

/// What lies around the fields inside this one.
fn within_field(site: &Site<'_, '_>, row: &Row<'_>, around: Within) -> Within {
    let is_set = site.field.shape.any(&|shape| matches!(shape, Shape::Set(_)));
    let pairs_up = site.field.facts.max_items == Some(1)
        || row.field.kinds().iter().any(|kind| matches!(kind, Kind::Keys(_)));
    Within {
        a_set: around.a_set || is_set,
        an_unkeyed_set: around.an_unkeyed_set || is_set && !pairs_up,
        a_key: around.a_key || site.rules.iter().any(|rule| rule.rank == Rank::Implied),
    }
}
