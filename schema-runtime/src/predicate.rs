//! The one predicate. Guards, conditions, and the `from` and `to` of a change all come down to it.

use crate::pattern;
use crate::problem::Problem;
use crate::source::{Source, ToSource, source};
use crate::value::{NULL, Value};

/// What is asked of one value. Of an unknown or encrypted one it is undecided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Test<'a> {
    /// The value equals this JSON, under its field's kinds.
    Equals(&'a str),
    /// The value is not null, `""` or an empty collection.
    Set,
    /// The value is text with a match of this regular expression.
    Matches(&'a str),
    /// The value fails this test.
    Not(&'a Test<'a>),
    /// The value passes one of these tests.
    AnyOf(&'a [Test<'a>]),
    /// The value passes all of these tests.
    AllOf(&'a [Test<'a>]),
    /// As a guard asks: it is not null.
    #[doc(hidden)]
    Present,
    /// As a guard asks: some text in it has a match of this regular expression.
    #[doc(hidden)]
    Contains(&'a str),
}

/// A condition: paths from the resource down, each with a test. All must hold.
pub type Tests<'a> = &'a [(&'a str, Test<'a>)];

/// Which values must pass, where a path leads through a list to several.
#[derive(Clone, Copy)]
pub(crate) enum Quantifier {
    Any,
    /// And there must be one.
    Every,
    /// Where there is none, it is null.
    First,
}

/// Ordered so that the least of several is their conjunction, and the greatest their disjunction.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Truth {
    Fails,
    /// A value is unknown or encrypted.
    Undecided,
    Holds,
}

impl Truth {
    fn negated(self) -> Truth {
        match self {
            Truth::Fails => Truth::Holds,
            Truth::Undecided => Truth::Undecided,
            Truth::Holds => Truth::Fails,
        }
    }
}

impl From<Option<bool>> for Truth {
    fn from(verdict: Option<bool>) -> Self {
        match verdict {
            Some(true) => Truth::Holds,
            Some(false) => Truth::Fails,
            None => Truth::Undecided,
        }
    }
}

/// Whether a value equals a literal. `None` if that cannot be said.
pub(crate) type Equality<'e> = &'e dyn Fn(&Value, &Value) -> Option<bool>;

/// Equality under no kind.
pub(crate) fn exactly(value: &Value, literal: &Value) -> Option<bool> {
    (!value.holds_unreadable()).then(|| value.same(literal))
}

impl Test<'_> {
    pub(crate) fn judge(
        self,
        quantifier: Quantifier,
        values: &[&Value],
        equality: Equality<'_>,
    ) -> Result<Truth, Problem> {
        let each =
            values.iter().map(|value| self.of(value, equality)).collect::<Result<Vec<_>, _>>()?;
        Ok(match quantifier {
            Quantifier::Any => each.into_iter().max().unwrap_or(Truth::Fails),
            Quantifier::Every => each.into_iter().min().unwrap_or(Truth::Fails),
            Quantifier::First if each.is_empty() => self.of(&NULL, equality)?,
            Quantifier::First => each[0],
        })
    }

    pub(crate) fn of(self, value: &Value, equality: Equality<'_>) -> Result<Truth, Problem> {
        let is_readable = !value.is_unreadable();
        let each = |tests: &[Test<'_>]| {
            tests.iter().map(|test| test.of(value, equality)).collect::<Result<Vec<_>, _>>()
        };
        Ok(Truth::from(match self {
            Test::Not(test) => return Ok(test.of(value, equality)?.negated()),
            Test::AnyOf(tests) => {
                return Ok(each(tests)?.into_iter().max().unwrap_or(Truth::Fails));
            }
            Test::AllOf(tests) => {
                return Ok(each(tests)?.into_iter().min().unwrap_or(Truth::Holds));
            }
            Test::Set => is_readable.then(|| value.is_set()),
            Test::Matches(pattern) => {
                let regex = pattern::cached(pattern)?;
                is_readable.then(|| value.as_str().is_some_and(|text| regex.is_match(text)))
            }
            Test::Equals(json) => equality(value, &Value::from_literal_json(json)?),
            Test::Present => Some(!value.is_null()),
            Test::Contains(pattern) => {
                let regex = pattern::cached(pattern)?;
                let has_match = value
                    .holds(|inner| inner.scalar_text().is_some_and(|text| regex.is_match(&text)));
                (has_match || !value.holds_unreadable()).then_some(has_match)
            }
        }))
    }
}

impl<'a> ToSource<'a> for Test<'a> {
    fn to_source(&self) -> Source<'a> {
        match *self {
            Test::Equals(json) => source!(Test::Equals(json)),
            Test::Set => source!(Test::Set),
            Test::Matches(pattern) => source!(Test::Matches(pattern)),
            Test::Not(test) => {
                Source::Call("Test::Not", vec![Source::Reference(Box::new(test.to_source()))])
            }
            Test::AnyOf(tests) => source!(Test::AnyOf(tests)),
            Test::AllOf(tests) => source!(Test::AllOf(tests)),
            Test::Present => source!(Test::Present),
            Test::Contains(pattern) => source!(Test::Contains(pattern)),
        }
    }
}
