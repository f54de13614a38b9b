//! What operations are held against.

use schema_runtime::Provider;

use crate::allow::Allow;

/// The tables, and what the user expects.
#[derive(Clone, Copy)]
pub struct Rules<'r> {
    pub providers: &'r [&'r Provider<'r>],
    /// The findings that the user expects.
    pub allowed: &'r [Allow],
}

/// How little it takes to stop a run.
#[derive(Clone, Copy, PartialEq)]
pub enum Caution {
    Usual,
    /// A warning about a delete or a duplicate stops it too.
    Strict,
}
