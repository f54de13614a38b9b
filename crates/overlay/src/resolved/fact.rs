//! One thing that holds, with where it is stated and what lost to it.

use std::rc::Rc;

use crate::source::Span;
use crate::spelling::Spelling;

/// Where a rule is written. Its layer is its file's.
#[derive(Debug)]
pub struct Origin {
    pub span: Span,
    /// The wildcard by which it applies, unless the rule is about one resource and one field.
    pub wildcard: Option<Wildcard>,
}

#[derive(Clone, Debug)]
pub struct Wildcard {
    pub resource: String,
    pub path: Option<String>,
}

#[derive(Clone)]
pub struct Stated<'a> {
    pub value: Spelling<'a>,
    /// Where it is written, unless the schema says it.
    pub origin: Option<Rc<Origin>>,
}

impl<'a> Stated<'a> {
    pub(crate) fn by_schema(value: Spelling<'a>) -> Self {
        Stated { value, origin: None }
    }

    pub fn span(&self) -> Option<&Span> {
        self.origin.as_ref().map(|origin| &origin.span)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Holds,
    /// A `false`, which cancels a wider rule.
    SwitchedOff,
    /// A fact that holds because it holds of a block around the field.
    Inherited,
    /// A fact that holds, and is about the tools' output or the overlay itself.
    Aside,
}

#[derive(Clone)]
pub struct Fact<'a> {
    /// The overlay key that states it.
    pub key: &'static str,
    pub stated: Stated<'a>,
    pub standing: Standing,
    /// The wider rules that lost to it, the narrowest first.
    pub overridden: Vec<Stated<'a>>,
    /// The words besides `key` under which a diff lists what it ignores.
    pub words: Vec<&'static str>,
    /// The fields that a rule on a whole resource is about.
    pub paths: &'a [&'a str],
}

impl<'a> Fact<'a> {
    pub(crate) fn new(key: &'static str, stated: Stated<'a>) -> Self {
        Fact {
            key,
            stated,
            standing: Standing::Holds,
            overridden: Vec::new(),
            words: Vec::new(),
            paths: &[],
        }
    }

    pub(crate) fn over(self, losers: impl IntoIterator<Item = Stated<'a>>) -> Self {
        Fact { overridden: self.overridden.into_iter().chain(losers).collect(), ..self }
    }

    pub(crate) fn with_standing(self, standing: Standing) -> Self {
        Fact { standing, ..self }
    }

    pub(crate) fn on_if(self, is_on: bool) -> Self {
        self.with_standing(if is_on { Standing::Holds } else { Standing::SwitchedOff })
    }
}
