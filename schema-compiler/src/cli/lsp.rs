//! `lsp`

use std::path::PathBuf;

use super::report::Report;
use crate::lsp;

#[derive(clap::Args)]
pub(super) struct Options {
    /// What layers lie on: one provider's folder, or a folder of them [default: the shipped
    /// overlays]
    dir: Option<PathBuf>,
    /// Layers that are checked together, the later the higher [default: each folder with no
    /// snapshot is one]
    #[arg(long = "overlays", value_name = "LAYER")]
    layers: Vec<PathBuf>,
    /// Some editors pass it. There is no other way to talk
    #[arg(long, hide = true)]
    stdio: bool,
}

pub(super) fn run(options: &Options, report: &mut Report) {
    // Standard output is the protocol's.
    report.is_json = false;
    report.sink.keep(lsp::serve(options.dir.as_deref(), &options.layers));
}
