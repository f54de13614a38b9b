//! Which of two rules wins: the greater.

use std::rc::Rc;

use crate::glob::{Glob, Narrowness, PathGlob};
use crate::resolved::{Origin, Wildcard};
use crate::source::{Layer, Span};

/// The least is that of what the schema, an identity or a scope implies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SectionRank {
    pub(crate) layer: Layer,
    /// The heading's narrowness, unless the rule is on the whole provider.
    pub(crate) resource: Option<Narrowness>,
}

/// How strong a rule on fields is. A greater one wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Rank {
    /// The rule follows from an identity's key or a scope's field, and gives way to any that is
    /// written.
    Implied,
    Written {
        section: SectionRank,
        path: Narrowness,
    },
}

impl Rank {
    pub(crate) fn section(self) -> Option<SectionRank> {
        match self {
            Rank::Implied => None,
            Rank::Written { section, .. } => Some(section),
        }
    }
}

/// The `[resources.NAME]` under which a rule stands.
pub(crate) struct Heading {
    pub(crate) name: Glob,
    pub(crate) span: Span,
    pub(crate) rank: SectionRank,
}

impl Heading {
    pub(crate) fn new(name: &str, span: Span) -> Self {
        let name = Glob::new(name);
        Heading {
            rank: SectionRank { layer: span.source.layer, resource: Some(name.narrowness()) },
            name,
            span,
        }
    }

    /// For the rules that stand under no heading.
    pub(crate) fn of_provider(span: Span) -> Self {
        Heading {
            name: Glob::new("*"),
            rank: SectionRank { layer: span.source.layer, resource: None },
            span,
        }
    }

    pub(crate) fn origin(&self, span: &Span, path: Option<&PathGlob>) -> Rc<Origin> {
        let is_exact = self.name.is_exact() && path.is_none_or(PathGlob::is_exact);
        let wildcard = || Wildcard {
            resource: self.name.as_str().to_owned(),
            path: path.map(|path| path.as_str().to_owned()),
        };
        Rc::new(Origin { span: span.clone(), wildcard: (!is_exact).then(wildcard) })
    }
}
