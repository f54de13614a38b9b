//! Errors, which are only ever shown.

use std::fmt;

use schema_runtime::{Hop, Location, Problem, Topic};
use tokio::task::JoinError;

/// Any error. Its text and that of its sources are shown to the user, less the secrets that the
/// call was given.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// What an author's code gives.
pub type Result<T> = std::result::Result<T, Error>;

/// An error about the field at `path`, such as `rule[0].port`, at which the engine then points.
pub fn at(path: &str, cause: impl Into<Error>) -> Error {
    Refusal(vec![Remark::by_author(path, &with_sources(&cause.into()))]).into()
}

/// One error or warning, with the place that it is about. That is empty for the whole.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Remark {
    pub(crate) place: Location,
    pub(crate) text: String,
}

impl Remark {
    /// `clause` follows the place's name.
    pub(crate) fn on(place: &Location, clause: &str) -> Remark {
        Remark { place: place.clone(), text: format!("`{place}` {clause}") }
    }

    /// Each word of `path` is taken for a field. The layout later tells which are keys of a map.
    pub(crate) fn by_author(path: &str, message: &str) -> Remark {
        if path.is_empty() {
            return message.to_owned().into();
        }
        let words = path.split(['.', '[', ']', '"']).filter(|word| !word.is_empty());
        let hop = |word: &str| word.parse().map_or_else(|_| Hop::Field(word.into()), Hop::Index);
        Remark { place: words.map(hop).collect(), text: format!("`{path}`: {message}") }
    }
}

impl From<String> for Remark {
    fn from(text: String) -> Self {
        Remark { place: Location::default(), text }
    }
}

impl From<&Problem> for Remark {
    fn from(problem: &Problem) -> Self {
        match &problem.topic {
            Some(Topic::Input(hops)) => {
                Remark { place: hops.iter().cloned().collect(), text: problem.to_string() }
            }
            _ => problem.to_string().into(),
        }
    }
}

/// Several errors at once.
#[derive(Debug)]
struct Refusal(Vec<Remark>);

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.0.iter().map(|remark| remark.text.as_str())).join("\n"))
    }
}

impl std::error::Error for Refusal {}

/// Fails with `errors`, if there are any.
pub(crate) fn refuse(errors: Vec<Remark>) -> Result<()> {
    if errors.is_empty() { Ok(()) } else { Err(Refusal(errors).into()) }
}

/// Each of the things that `error` says.
pub(crate) fn remarks_in(error: &Error) -> Vec<Remark> {
    if let Some(Refusal(remarks)) = error.downcast_ref() {
        return remarks.clone();
    }
    match error.downcast_ref::<schema_runtime::Error>() {
        Some(all) => all.problems.iter().map(Remark::from).collect(),
        None => vec![with_sources(error).into()],
    }
}

pub(crate) fn with_sources(error: &Error) -> String {
    let mut text = error.to_string();
    for source in
        std::iter::successors(error.source(), |source| source.source()).map(ToString::to_string)
    {
        if !text.contains(&source) {
            text = format!("{text}: {source}");
        }
    }
    text
}

/// Runs `work` to its end even if the caller goes away, and makes an error of its panic.
pub(crate) async fn apart<T: Send + 'static>(
    work: impl Future<Output = T> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work).await.map_err(panic_in)
}

pub(crate) fn panic_in(error: JoinError) -> Error {
    let panic = error.try_into_panic().ok();
    let text = panic.as_ref().and_then(|panic| {
        panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| panic.downcast_ref::<&str>().copied())
    });
    format!("the provider has panicked: {}", text.unwrap_or("no message")).into()
}
