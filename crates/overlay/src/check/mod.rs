//! What every rule needs to be held against a schema: where it fits, whether it applies anywhere,
//! and which rule wins.

pub(crate) mod coverage;
pub(crate) mod fit;
pub(crate) mod rank;
pub(crate) mod types;

use std::collections::BTreeSet;

use bumpalo::Bump;
use coverage::Coverage;
use foldhash::HashSet;
use rank::Heading;

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::folder::Folder;
use crate::model::{Blocks, MOST_FIELDS};
use crate::resolved::{Fact, Stated};
use crate::source::{Span, SpanKey};
use crate::spelling::Spelling;

/// What lasts from one resource of a provider to the next.
pub(crate) struct Checker<'c, 'a> {
    pub(crate) folder: &'a Folder,
    pub(crate) arena: &'a Bump,
    pub(crate) sink: &'c mut Diagnostics,
    pub(crate) coverage: Coverage,
    /// The folder's blocks, and those that upgrade steps make of them.
    pub(crate) drafts: Blocks,
    /// How many more fields may be resolved. `None` once a limit has stopped the check.
    pub(crate) room: Option<usize>,
    /// The provider is written in Rust, on these tables.
    pub(crate) is_served: bool,
    judged: HashSet<SpanKey>,
}

/// A rule of which only one can hold for a resource.
pub(crate) struct Candidate<'c, 'a, T> {
    pub(crate) heading: &'c Heading,
    pub(crate) span: &'c Span,
    pub(crate) meaning: T,
    pub(crate) spelling: Spelling<'a>,
}

impl<'c, 'a> Checker<'c, 'a> {
    pub(crate) fn new(folder: &'a Folder, arena: &'a Bump, sink: &'c mut Diagnostics) -> Self {
        let coverage = Coverage::default();
        let judged = HashSet::default();
        Checker {
            folder,
            arena,
            sink,
            coverage,
            drafts: folder.blocks.clone(),
            room: Some(MOST_FIELDS),
            is_served: false,
            judged,
        }
    }

    /// Sorted and without repeats, so that the order of files and keys leaves no trace.
    pub(crate) fn set<T: Copy + Ord>(&self, items: impl IntoIterator<Item = T>) -> &'a [T] {
        self.arena.alloc_slice_fill_iter(items.into_iter().collect::<BTreeSet<_>>())
    }

    pub(crate) fn text(&self, text: &str) -> &'a str {
        self.arena.alloc_str(text)
    }

    /// For a costly check that gives the same answer wherever a wildcard rule applies.
    pub(crate) fn is_first_look_at(&mut self, rule: &Span) -> bool {
        self.judged.insert(rule.key())
    }

    pub(crate) fn disagree(&mut self, key: &str, what: &str, a: &Span, b: &Span) {
        let message = format!("two `{key}` rules of equal rank disagree on `{what}`");
        let help = "make one of them narrower, or add an exact rule that settles it";
        self.sink.push_once(
            Diagnostic::error(Code::AmbiguousRule, message)
                .at(b)
                .also(a, "the other rule")
                .help(help),
        );
    }

    /// The first of `candidates`, which come narrowest first. Others of its rank must mean the
    /// same.
    pub(crate) fn settle<T: PartialEq>(
        &mut self,
        key: &'static str,
        resource: &str,
        candidates: Vec<Candidate<'_, 'a, T>>,
    ) -> Option<(T, Fact<'a>)> {
        let stated = |each: &Candidate<'_, 'a, T>| Stated {
            value: each.spelling,
            origin: Some(each.heading.origin(each.span, None)),
        };
        let mut candidates = candidates.into_iter();
        let winner = candidates.next()?;
        let mut fact = Fact::new(key, stated(&winner));
        for rival in candidates {
            if rival.heading.rank == winner.heading.rank && rival.meaning != winner.meaning {
                self.disagree(key, resource, winner.span, rival.span);
            }
            fact.overridden.push(stated(&rival));
        }
        Some((winner.meaning, fact))
    }
}
