//! The one predicate. An upgrade's guard, `identity_when` and `suffix_when` all come down to it.

use crate::pattern;
use crate::problem::Problem;
use crate::value::{NULL, Value};

/// What is asked of one value.
#[derive(Clone, Copy)]
pub(crate) enum Test<'a> {
    /// It equals this JSON.
    Equals(&'a str),
    /// It is not null.
    Present,
    /// Some text in it has a match of this regular expression.
    Contains(&'a str),
}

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
    (!value.holds_unknown() && !value.holds_encrypted()).then(|| value.same(literal))
}

impl Test<'_> {
    pub(crate) fn judge(
        self,
        quantifier: Quantifier,
        values: &[&Value],
        equality: Equality<'_>,
    ) -> Result<Truth, Problem> {
        let each = values.iter().map(|value| self.of(value, equality)).collect::<Result<Vec<_>, _>>()?;
        Ok(match quantifier {
            Quantifier::Any => each.into_iter().max().unwrap_or(Truth::Fails),
            Quantifier::Every => each.into_iter().min().unwrap_or(Truth::Fails),
            Quantifier::First if each.is_empty() => self.of(&NULL, equality)?,
            Quantifier::First => each[0],
        })
    }

    fn of(self, value: &Value, equality: Equality<'_>) -> Result<Truth, Problem> {
        Ok(Truth::from(match self {
            Test::Equals(json) => equality(value, &Value::from_literal_json(json)?),
            Test::Present => Some(!value.is_null()),
            Test::Contains(pattern) => {
                let regex = pattern::cached(pattern)?;
                let has_match = value.any(&|inner| inner.scalar_text().is_some_and(|text| regex.is_match(&text)));
                (has_match || !value.holds_unknown() && !value.holds_encrypted()).then_some(has_match)
            }
        }))
    }
}
