//! The flags of `run`.

use std::ffi::OsString;
use std::path::PathBuf;

use schema_judge::{Allow, Caution};

use super::ruling::Policy;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Rules of your own, as a layer over the shipped ones. A later DIR is higher
    #[arg(long, value_name = "DIR")]
    pub(super) overlays: Vec<PathBuf>,
    /// Let the delete run that has this finding. ADDRESS may be a whole resource or module, or a
    /// URN, and may have `*`
    #[arg(long, value_name = "CODE:ADDRESS")]
    pub(super) allow: Vec<Allow>,
    /// Stop also at a warning about a delete, and at a delete that no rule tells from a create
    #[arg(long)]
    pub(super) strict: bool,
    /// The engine that COMMAND starts by itself, as a program on Pulumi's Automation API does
    #[arg(long)]
    pub(super) engine: Option<HiddenEngine>,
    /// `tofu`, `terraform` or `pulumi`, and its arguments
    #[arg(last = true, required = true)]
    pub(super) command: Vec<OsString>,
}

impl Options {
    pub(super) fn policy(&self) -> Policy<'_> {
        let caution = if self.strict { Caution::Strict } else { Caution::Usual };
        Policy { allowed: &self.allow, caution }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum HiddenEngine {
    Pulumi,
}
