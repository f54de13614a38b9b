//! Turns a resource's blocks into table blocks, with the field rules on them.
//!
//! The walk is over pairs of a block and the rules that are part-way through their paths there. So a block that
//! thousands of paths reach is resolved once, and a rule on one path still never reaches an equal block elsewhere.

use foldhash::HashMap;
use schema_runtime::Resource;
use schema_runtime::table::{self, Block, DefaultValue, Field, Hook, Kind, Type};

use super::coverage::Lookup;
use super::erasure::erases_whole_values;
use super::precedence::Surroundings;
use super::{Checker, Subject, fit};
use crate::diagnostic::{Code, Diagnostic};
use crate::glob::Progress;
use crate::model::{Attribute, BlockId, DEEPEST, Presence, Shape};
use crate::overlay::{Effect, FieldRule};

/// The most pairs in one resource. The largest real one has a few hundred.
const MOST_STATES: usize = 20_000;

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    block: BlockId,
    active: Vec<(usize, Progress)>,
    around: Surroundings,
    in_set: bool,
}

/// A block in a type, told apart without looking inside it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Link<'a> {
    Direct(*const Block<'a>),
    Recursive(&'a str),
}

/// What makes two table blocks equal: their schema, their rules, and the blocks inside them.
type Content<'a> = (BlockId, Vec<Field<'a>>, Vec<Link<'a>>);

type Mark<'a> = fn(Field<'a>) -> Field<'a>;

struct Open<'a> {
    state: State,
    field: &'a str,
    /// Set once something inside the block refers to it.
    recursive_name: Option<&'a str>,
}

struct Resolver<'r, 'c, 'a> {
    checker: &'r mut Checker<'c, 'a>,
    subject: &'r Subject<'r, 'a>,
    /// The narrowest first.
    rules: Vec<&'r FieldRule<'a>>,
    open: Vec<Open<'a>>,
    done: HashMap<State, &'a Block<'a>>,
    shared: HashMap<Content<'a>, &'a Block<'a>>,
    recursive: Vec<(&'a str, &'a Block<'a>)>,
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn resolve(&mut self, subject: &Subject<'_, 'a>, implied: &[FieldRule<'a>]) -> Resource<'a> {
        let mut rules: Vec<_> = implied.iter().collect();
        for section in &subject.sections {
            for rule in &section.fields {
                self.coverage.attempt(
                    &rule.path,
                    Lookup { key: rule.effect.key(), section, root: subject.root(), release: None },
                );
                rules.push(rule);
            }
        }
        rules.sort_by_key(|rule| std::cmp::Reverse(rule.rank));
        let active = rules.iter().map(|rule| rule.path.value.start()).enumerate().collect();
        let (done, shared) = Default::default();
        let mut resolver =
            Resolver { checker: self, subject, rules, open: Vec::new(), done, shared, recursive: Vec::new() };
        let root =
            resolver.block(State { block: subject.root(), active, around: Surroundings::default(), in_set: false }, "");
        let mut recursive = resolver.recursive;
        recursive.sort_by_key(|(name, _)| *name);
        Resource::new(subject.name, root).recursive(self.arena.alloc_slice_copy(&recursive))
    }

    /// `shape` as a table's type, in which `block` gives each block's.
    pub(super) fn table_type(
        arena: &'a bumpalo::Bump,
        shape: &Shape,
        block: &mut impl FnMut(BlockId) -> Type<'a>,
    ) -> Type<'a> {
        let mut parts = || {
            &*arena.alloc_slice_copy(
                &shape.parts().iter().map(|part| Self::table_type(arena, part, block)).collect::<Vec<_>>(),
            )
        };
        match shape {
            Shape::String => Type::String,
            Shape::Number => Type::Number,
            Shape::Integer => Type::Integer,
            Shape::Bool => Type::Bool,
            Shape::Any => Type::Any,
            Shape::List(_) => Type::List(&parts()[0]),
            Shape::Set(_) => Type::Set(&parts()[0]),
            Shape::Map(_) => Type::Map(&parts()[0]),
            Shape::Tuple(_) => Type::Tuple(parts()),
            Shape::OneOf(_) => Type::OneOf(parts()),
            Shape::Block(id) => block(*id),
        }
    }
}

impl<'r, 'a> Resolver<'r, '_, 'a> {
    fn block(&mut self, state: State, field: &'a str) -> &'a Block<'a> {
        if let Some(block) = self.done.get(&state) {
            return block;
        }
        let size = self.checker.folder.blocks.fields(state.block).len();
        let is_tangled = self.done.len() > MOST_STATES || self.open.len() > 2 * DEEPEST;
        self.checker.room = self.checker.room.and_then(|room| room.checked_sub(size)).filter(|_| !is_tangled);
        if self.checker.room.is_none() {
            return self.give_up(&state);
        }
        self.open.push(Open { state: state.clone(), field, recursive_name: None });
        let (mut fields, mut content) = (Vec::new(), (state.block, Vec::new(), Vec::new()));
        for attribute in self.checker.folder.blocks.fields(state.block) {
            let (field, rules_alone) = self.field(attribute, &state, &mut content.2);
            fields.push(field);
            content.1.push(rules_alone);
        }
        let arena = self.checker.arena;
        let block =
            *self.shared.entry(content).or_insert_with(|| arena.alloc(Block::new(arena.alloc_slice_copy(&fields))));
        self.recursive.extend(self.open.pop().and_then(|open| Some((open.recursive_name?, block))));
        self.done.insert(state, block);
        block
    }

    fn give_up(&mut self, state: &State) -> &'a Block<'a> {
        let message = format!("the rules split the blocks of `{}` in too many ways", self.subject.name);
        let culprit =
            state.active.first().map_or(&self.checker.folder.header.release.span, |(at, _)| &self.rules[*at].path.span);
        let refusal = Diagnostic::error(Code::TooLarge, message).at(culprit).help("use fewer `*` segments after `**`");
        self.checker.sink.push_once_at(refusal, &self.checker.folder.header.release.span);
        self.checker.arena.alloc(Block::new(&[]))
    }

    fn link(&mut self, state: State, field: &'a str, links: &mut Vec<Link<'a>>) -> Type<'a> {
        let Some(at) = self.open.iter().position(|open| open.state == state) else {
            let block = self.block(state, field);
            links.push(Link::Direct(block));
            return Type::Block(block);
        };
        let name = self.open[at].recursive_name.unwrap_or_else(|| {
            let taken = self
                .recursive
                .iter()
                .map(|(name, _)| *name)
                .chain(self.open.iter().filter_map(|open| open.recursive_name));
            let namesakes =
                taken.filter(|name| name.split('#').next() == self.open[at].field.split('#').next()).count();
            if namesakes == 0 {
                self.open[at].field
            } else {
                self.checker.arena.alloc_str(&format!("{}#{}", self.open[at].field, namesakes + 1))
            }
        });
        self.open[at].recursive_name = Some(name);
        links.push(Link::Recursive(name));
        Type::Recursive(name)
    }

    /// Steps the active rules through `attribute`. Gives those that end there and fit it, and those that go on.
    fn step(&mut self, attribute: &Attribute, state: &State) -> (Vec<&'r FieldRule<'a>>, Vec<(usize, Progress)>) {
        let (mut here, mut below) = (Vec::new(), Vec::new());
        for &(at, progress) in &state.active {
            let rule = self.rules[at];
            let Some(progress) = rule.path.value.step(progress, &attribute.name) else { continue };
            below.extend(rule.path.value.goes_on(progress).then_some((at, progress)));
            if !rule.path.value.is_complete(progress) {
                continue;
            }
            let is_nameable = !(state.in_set && matches!(rule.effect, Effect::Autoname(Some(_))));
            let fits = fit::require(is_nameable, "nothing says which element of a set a stored name belongs to");
            match fits.and_then(|()| fit::effect(&rule.effect, attribute, &self.checker.folder.blocks)) {
                Ok(()) => {
                    self.checker.coverage.applied(&rule.path.span);
                    here.push(rule);
                }
                Err(misfit) => {
                    let outer = self.open.iter().skip(1).map(|open| open.field);
                    let path = || outer.chain([attribute.name.as_str()]).collect::<Vec<_>>().join(".");
                    self.checker.coverage.misfit(&rule.path, path, &attribute.shape, misfit);
                }
            }
        }
        (here, below)
    }

    /// The table's field, and the same without its type.
    fn field(&mut self, attribute: &'a Attribute, state: &State, links: &mut Vec<Link<'a>>) -> (Field<'a>, Field<'a>) {
        let (rules, active) = self.step(attribute, state);
        let (arena, facts) = (self.checker.arena, &attribute.facts);
        let replacement = self.checker.replacement(attribute, &rules, state.around);
        let conditions = &*arena.alloc_slice_copy(&replacement.conditions);
        let kinds = self.kinds(attribute, &rules);
        let naming = self.checker.autoname(self.subject, attribute, &rules);
        let default = self.default(attribute, &rules).filter(|_| naming.is_none());
        if naming.is_some() {
            self.refuse_default_of_name(attribute, &rules);
        }

        let in_set = state.in_set || attribute.shape.any(&|shape| matches!(shape, Shape::Set(_)));
        let in_set = in_set && active.iter().any(|(at, _)| matches!(self.rules[*at].effect, Effect::Autoname(_)));
        let inside = |block| State { block, active: active.clone(), around: replacement.inside, in_set };
        let ty =
            Checker::table_type(arena, &attribute.shape, &mut |block| self.link(inside(block), &attribute.name, links));

        let start = match attribute.presence {
            Presence::Output => table::output,
            Presence::Required if default.is_none() && naming.is_none() => table::required,
            Presence::Computed => table::computed,
            _ if rules.iter().any(|rule| matches!(rule.effect, Effect::Computed)) => table::computed,
            _ => table::optional,
        };
        let marks: [(bool, Mark<'a>); 6] = [
            (facts.constant && default == facts.default.as_deref().map(DefaultValue::Json), Field::constant),
            (facts.sensitive, Field::sensitive),
            (facts.write_only, Field::write_only),
            (facts.input_only, Field::input_only),
            (replacement.replaces == Some(true), Field::replaces),
            (replacement.replaces == Some(false), Field::in_place),
        ];
        let build = |ty| {
            let field =
                marks.iter().filter(|(on, _)| *on).fold(start(&attribute.name, ty), |field, (_, mark)| mark(field));
            let field = naming.into_iter().fold(field.replaces_when(conditions).insensitive(kinds), Field::autoname);
            match default {
                Some(DefaultValue::Json(json)) => field.default(json),
                Some(DefaultValue::Rust(hook)) => field.default_from(hook),
                _ => field,
            }
        };
        (build(ty), build(Type::Any))
    }

    fn kinds(&mut self, attribute: &Attribute, rules: &[&FieldRule<'a>]) -> &'a [Kind<'a>] {
        let written =
            |rule: &FieldRule<'a>| if let Effect::Insensitive(kinds) = rule.effect { Some(kinds) } else { None };
        let Some((rule, kinds)) = self.checker.strongest(&attribute.name, rules, written) else {
            return if attribute.facts.always_present { &[Kind::EmptyBlock] } else { &[] };
        };
        let erases = |kind: &Kind<'_>| matches!(kind, Kind::Ignore(pattern) if erases_whole_values(pattern));
        if self.checker.judged_patterns.insert((rule.path.span.key(), self.subject.allows(Code::ErasesValue)))
            && kinds.iter().any(erases)
        {
            let message =
                format!("this `ignore` can match all of `{}`, and any two such values are then equal", attribute.name);
            let help = "each match is removed whole, with its groups: match only the part that is to be ignored";
            self.checker
                .warn(self.subject, Diagnostic::warning(Code::ErasesValue, message).at(&rule.path.span).help(help));
        }
        // An empty block can be a choice, such as `allow {}`, so only a rule that names it may equate it with none.
        let blocks_too =
            attribute.facts.always_present || rule.path.value.is_exact() && !attribute.shape.blocks().is_empty();
        let widen = |kind: &Kind<'a>| if *kind == Kind::Empty { Kind::EmptyBlock } else { *kind };
        if blocks_too { self.checker.arena.alloc_slice_fill_iter(kinds.iter().map(widen)) } else { kinds }
    }

    /// A generated name takes the place of a wider default. Any other default would silently do nothing.
    fn refuse_default_of_name(&mut self, attribute: &Attribute, rules: &[&FieldRule<'a>]) {
        let name = rules.iter().find(|rule| matches!(rule.effect, Effect::Autoname(_)));
        let default = rules.iter().find(|rule| matches!(rule.effect, Effect::Default(_) | Effect::DefaultFrom(_)));
        if let Some((name, default)) = name.zip(default).filter(|(name, default)| default.rank >= name.rank) {
            let message = format!("`{}` gets a generated name, so this default is never used", attribute.name);
            let diagnostic = Diagnostic::error(Code::DeadRule, message).at(&default.path.span);
            let help = "remove one of the two, or switch a wider `autoname` off with `false`";
            self.checker.sink.push_once(diagnostic.also(&name.path.span, "the `autoname`").help(help));
        }
    }

    fn default(&mut self, attribute: &'a Attribute, rules: &[&FieldRule<'a>]) -> Option<DefaultValue<'a>> {
        let arena = self.checker.arena;
        let written = |rule: &FieldRule<'a>| match &rule.effect {
            Effect::Default(value) => Some(DefaultValue::Json(arena.alloc_str(&value.to_json()))),
            Effect::DefaultFrom(path) => Some(DefaultValue::Rust(Hook::unlinked(path))),
            _ => None,
        };
        let upstream = attribute.facts.default.as_deref().map(DefaultValue::Json);
        self.checker.strongest(&attribute.name, rules, written).map(|(_, default)| default).or(upstream)
    }
}
