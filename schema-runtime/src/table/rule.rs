//! The rules that give a verdict on a field's difference.

use super::transition::Transition;
use crate::predicate::{Test, Tests};
use crate::source::{Source, ToSource, source};

/// A rule that ignores some differences in a field, or refuses them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Rule<'a> {
    /// This change is none.
    IgnoreChange(Transition<'a>),
    /// An update that makes this change fails with this message.
    Refuse(Transition<'a>, &'a str),
    /// The service adds these keys or elements by itself.
    ServiceAdds(Addition<'a>),
    /// Under this condition, the service raises the number or version, but for this many leading
    /// parts.
    ServiceRaises(Tests<'a>, u32),
    /// The field holds the value of this other field of its block, as the one group of this regular
    /// expression.
    StandsFor(&'a str, &'a str),
}

/// What a service adds to a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Addition<'a> {
    /// Any key or element.
    Any,
    /// The entries whose key passes.
    Key(Test<'a>),
    /// The plain elements that pass.
    Element(Test<'a>),
    /// The blocks that meet this condition, whose paths start in the block.
    Block(Tests<'a>),
    /// The same in a list of at most one, where any wanted block is the stored one's counterpart.
    SoleBlock(Tests<'a>),
}

impl<'a> Rule<'a> {
    /// Its key in an overlay.
    pub const fn name(&self) -> &'static str {
        match self {
            Rule::IgnoreChange(_) => "ignore_change",
            Rule::Refuse(..) => "refuse",
            Rule::ServiceAdds(_) => "service_adds",
            Rule::ServiceRaises(..) => "service_raises",
            Rule::StandsFor(..) => "stands_for",
        }
    }

    /// The other fields that it reads, for a rule on the field at `path`.
    #[doc(hidden)]
    pub fn other_paths(&self, path: &str) -> Vec<String> {
        let paths = |tests: Tests<'_>, prefix: &str| {
            tests.iter().map(|(path, _)| format!("{prefix}{path}")).collect()
        };
        match *self {
            Rule::IgnoreChange(change) | Rule::Refuse(change, _) => paths(change.when, ""),
            Rule::ServiceRaises(when, _) => paths(when, ""),
            Rule::ServiceAdds(Addition::Block(tests) | Addition::SoleBlock(tests)) => {
                paths(tests, &format!("{path}."))
            }
            Rule::ServiceAdds(Addition::Any | Addition::Key(_) | Addition::Element(_)) => {
                Vec::new()
            }
            Rule::StandsFor(name, _) => vec![crate::path::beside(path, name)],
        }
    }

    /// Whether two values that differ may be no change.
    pub(crate) fn excuses(&self) -> bool {
        match self {
            Rule::IgnoreChange(_)
            | Rule::ServiceAdds(_)
            | Rule::ServiceRaises(..)
            | Rule::StandsFor(..) => true,
            Rule::Refuse(..) => false,
        }
    }
}

impl<'a> ToSource<'a> for Rule<'a> {
    fn to_source(&self) -> Source<'a> {
        match *self {
            Rule::IgnoreChange(change) => source!(Rule::IgnoreChange(change)),
            Rule::Refuse(change, message) => source!(Rule::Refuse(change, message)),
            Rule::ServiceAdds(addition) => source!(Rule::ServiceAdds(addition)),
            Rule::ServiceRaises(when, keep) => source!(Rule::ServiceRaises(when, keep)),
            Rule::StandsFor(name, pattern) => source!(Rule::StandsFor(name, pattern)),
        }
    }
}

impl<'a> ToSource<'a> for Addition<'a> {
    fn to_source(&self) -> Source<'a> {
        match *self {
            Addition::Any => source!(Addition::Any),
            Addition::Key(test) => source!(Addition::Key(test)),
            Addition::Element(test) => source!(Addition::Element(test)),
            Addition::Block(tests) => source!(Addition::Block(tests)),
            Addition::SoleBlock(tests) => source!(Addition::SoleBlock(tests)),
        }
    }
}
