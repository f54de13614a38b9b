//! Why an engine's document cannot be read.

/// What is wrong with a document. Each message speaks of it as "it", and quotes no value.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read it: {0}")]
    Io(#[from] std::io::Error),
    /// The document is sound, and of another kind than the wanted one.
    #[error("{message}")]
    WrongFile { message: String, help: &'static str },
    #[error("this is plan format {0}, and this program reads up to 1.x")]
    NewerFormat(String),
    #[error("{0}")]
    InvalidPlan(String),
    #[error("{0}")]
    InvalidMapping(String),
}
