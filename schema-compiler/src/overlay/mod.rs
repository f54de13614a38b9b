//! Overlay files as rules, each with the place where it is written. Whether they fit the schema is for `check`.

mod autoname;
mod constraints;
#[cfg(test)]
mod editor_schema;
mod example;
mod fields;
mod header;
mod kinds;
mod literals;
mod node;
mod reader;
mod upgrade;

use std::sync::Arc;

pub(crate) use autoname::option_key;
use bumpalo::Bump;
pub(crate) use constraints::{ConstraintRule, Form};
pub(crate) use example::{ExampleRule, Outcome};
pub(crate) use header::{Header, PROVIDER_FILE};
pub(crate) use literals::secret_literals;
use node::Node;
use reader::Reader;
use schema_runtime::Value;
use schema_runtime::table::{Condition, Kind, Naming};
pub(crate) use upgrade::{Edit, StepRule, UpgradeRule};

use crate::diagnostic::{Code, Diagnostics};
use crate::glob::{Glob, Narrowness, PathGlob};
use crate::model::{Blocks, Release};
use crate::source::{Source, Span};

#[derive(Clone, Debug)]
pub(crate) struct Located<T> {
    pub(crate) value: T,
    pub(crate) span: Span,
}

pub(crate) type Path = Located<PathGlob>;
pub(crate) type Names<'a> = Located<Vec<Located<&'a str>>>;

/// Every rule of one provider.
#[derive(Default)]
pub(crate) struct Overlay<'a> {
    pub(crate) scope: Option<Names<'a>>,
    pub(crate) sections: Vec<Section<'a>>,
}

/// One `[resources.NAME]` table of one file.
pub(crate) struct Section<'a> {
    pub(crate) name: Located<Glob>,
    /// The names of the resources that it matches.
    pub(crate) resources: Vec<&'a str>,
    pub(crate) fields: Vec<FieldRule<'a>>,
    pub(crate) lists_replacements: bool,
    /// Where it says `replace_on_change = []`.
    pub(crate) empty_replacements: Option<Span>,
    /// Empty for `false`.
    pub(crate) identity: Option<Located<Vec<Path>>>,
    /// Empty for `false`.
    pub(crate) identity_when: Option<Located<Vec<(Path, Value)>>>,
    pub(crate) scope: Option<Names<'a>>,
    pub(crate) soft_delete: Option<Located<bool>>,
    pub(crate) guard_deletes: Option<Located<bool>>,
    pub(crate) structs: Option<Located<bool>>,
    pub(crate) constraints: Vec<ConstraintRule>,
    pub(crate) previous_types: Vec<Located<&'a str>>,
    pub(crate) allow: Vec<Code>,
    pub(crate) upgrades: Vec<UpgradeRule<'a>>,
    pub(crate) examples: Vec<ExampleRule<'a>>,
}

/// Which of two rules on one field wins: the greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Rank {
    /// `None` for what upstream, an identity or a scope implies.
    pub(crate) resource: Option<Narrowness>,
    pub(crate) path: Narrowness,
}

/// A rule on the fields that a path matches.
pub(crate) struct FieldRule<'a> {
    pub(crate) path: Path,
    pub(crate) effect: Effect<'a>,
    pub(crate) rank: Rank,
}

pub(crate) enum Effect<'a> {
    Replace(Replace<'a>),
    /// In their one order. Empty for `false`.
    Insensitive(&'a [Kind<'a>]),
    Default(Value),
    /// The path of a hook.
    DefaultFrom(&'a str),
    /// `None` for `false`.
    Autoname(Option<Vec<Located<NameOption<'a>>>>),
    Computed,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Replace<'a> {
    Always,
    Never,
    When(Condition<'a>),
}

/// One key of an autoname. A narrower rule can set `case` and `too_long` back to their defaults.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum NameOption<'a> {
    Set(Naming<'a>),
    Unset(Naming<'a>),
}

impl Effect<'_> {
    /// The key under which it is written.
    pub(crate) fn key(&self) -> &'static str {
        match self {
            Effect::Replace(_) => "replace_on_change",
            Effect::Insensitive(_) => "insensitive",
            Effect::Default(_) => "defaults",
            Effect::DefaultFrom(_) => "defaults_from",
            Effect::Autoname(_) => "autoname",
            Effect::Computed => "computed",
        }
    }
}

impl<'a> Overlay<'a> {
    /// The schema tells where a table is more path, and where it is a rule's value.
    pub(crate) fn read(
        sources: &[Arc<Source>],
        release: &'a Release,
        blocks: &Blocks,
        arena: &'a Bump,
        sink: &mut Diagnostics,
    ) -> Self {
        let mut overlay = Overlay::default();
        for source in sources {
            if let Some(tree) = node::parse(source, sink) {
                Reader { arena, release, blocks, sink, roots: Vec::new() }
                    .file(&Node::root(source, &tree), &mut overlay);
            }
        }
        overlay
    }
}
