//! Errors, which are only ever shown.

/// Any error. Its text and that of its sources are shown to the user, less the secrets that the
/// call was given.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// What an author's code gives.
pub type Result<T> = std::result::Result<T, Error>;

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
    tokio::spawn(work).await.map_err(|error| {
        let panic = error.try_into_panic().ok();
        let text = panic.as_ref().and_then(|panic| {
            panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or_else(|| panic.downcast_ref::<&str>().copied())
        });
        format!("the provider has panicked: {}", text.unwrap_or("no message")).into()
    })
}
