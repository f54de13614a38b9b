//! How alike two values of a setting are, where a plan may show less than a value.

use schema_engine::plan::Setting;
use schema_runtime::{Sameness, Value};

/// Whether two things are one, and how firmly that is known.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Likeness {
    pub(crate) sameness: Sameness,
    /// Whether it rests on taking a variable for a whole setting.
    pub(crate) is_presumed: bool,
}

impl From<Sameness> for Likeness {
    fn from(sameness: Sameness) -> Self {
        Likeness { sameness, is_presumed: false }
    }
}

impl Likeness {
    /// The same, for a setting whose other value may still reach the same objects.
    pub(super) fn at_worst_unknown(self) -> Likeness {
        Likeness { sameness: self.sameness.min(Sameness::Unknown), ..self }
    }

    pub(crate) fn and(self, other: Likeness) -> Likeness {
        Likeness {
            sameness: self.sameness.max(other.sameness),
            is_presumed: self.is_presumed || other.is_presumed,
        }
    }
}

pub(super) fn compare_settings([a, b]: [&[Setting]; 2]) -> Likeness {
    // What one leaves unset may come from the environment.
    if a.len() != b.len() {
        return Sameness::Unknown.into();
    }
    let each = a.iter().zip(b).map(|pair| match pair {
        (Setting::Known(a), Setting::Known(b)) => {
            if a == b { Sameness::Same } else { Sameness::Different }.into()
        }
        (Setting::Known(a) | Setting::Presumed(a), Setting::Known(b) | Setting::Presumed(b)) => {
            let may_be_made_from = |part: &Value, whole: &Value| {
                whole.as_str().zip(part.as_str()).is_none_or(|(whole, part)| whole.contains(part))
            };
            let sameness = match a == b {
                true => Sameness::Same,
                false if may_be_made_from(a, b) || may_be_made_from(b, a) => Sameness::Unknown,
                false => Sameness::Different,
            };
            Likeness { sameness, is_presumed: true }
        }
        (
            Setting::Written { module, text },
            Setting::Written { module: other_module, text: other_text },
        ) if module == other_module && text == other_text => Sameness::Same.into(),
        _ => Sameness::Unknown.into(),
    });
    each.fold(Sameness::Same.into(), Likeness::and)
}
