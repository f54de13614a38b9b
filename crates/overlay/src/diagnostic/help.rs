//! What a diagnostic advises.

use schema_runtime::wording::{is_close, nearest, suggestion};

#[derive(Clone, Debug)]
pub struct Help {
    pub(super) text: String,
    pub(super) slip: Option<Slip>,
}

/// A name that is not known, and the one that an editor may put in its place.
#[derive(Clone, Debug)]
pub struct Slip {
    pub written: String,
    pub nearest: String,
}

impl Slip {
    /// Whether the nearest name is likely the one that was meant.
    pub fn is_close(&self) -> bool {
        is_close(&self.written, &self.nearest)
    }
}

impl Help {
    /// Offers the candidate that is nearest to `written`.
    pub(crate) fn nearest<'c>(
        written: &str,
        candidates: impl IntoIterator<Item = &'c str>,
    ) -> Option<Help> {
        let nearest = nearest(written, candidates)?;
        let slip = Slip { written: written.to_owned(), nearest: nearest.to_owned() };
        Some(Help { text: suggestion(written, [nearest])?, slip: Some(slip) })
    }

    pub(crate) fn and(self, line: &str) -> Help {
        Help { text: format!("{}\n{line}", self.text), ..self }
    }
}

impl<T: Into<String>> From<T> for Help {
    fn from(text: T) -> Self {
        Help { text: text.into(), slip: None }
    }
}
