//! Which overlays a command works with.

use std::path::{Path, PathBuf};

use schema_overlay::layers::{self, Base};
use schema_overlay::project::Project;
use schema_overlay::resolved::Resolved;
use schema_overlay::shipped::Shipped;

use super::report::Report;

pub(super) const USUAL_FOLDER: &str = "overlays";

#[derive(clap::Args)]
pub(super) struct Layers {
    /// Rules of your own, as `schema-proxy run` takes them: a layer over DIR, or else over the shipped overlays
    #[arg(long = "overlays", value_name = "LAYER")]
    roots: Vec<PathBuf>,
}

/// A folder, and the layers over it.
#[derive(clap::Args)]
pub(super) struct Layered {
    /// One provider's folder, or a folder of them [default: overlays; with --overlays, the shipped ones]
    dir: Option<PathBuf>,
    #[command(flatten)]
    pub(super) layers: Layers,
}

impl Layered {
    /// `None` for the shipped overlays.
    pub(super) fn folder(&self) -> Option<&Path> {
        self.dir.as_deref().or(self.layers.is_empty().then_some(Path::new(USUAL_FOLDER)))
    }
}

impl Layers {
    pub(super) const NONE: Layers = Layers { roots: Vec::new() };

    pub(super) fn is_empty(&self) -> bool {
        self.roots.is_empty()
    }

    /// Calls `work` if the overlays have no error. With no `folder`, a shipped provider that has no layer is read only
    /// if its name `is_wanted`.
    pub(super) fn with_tables(
        &self,
        folder: Option<&Path>,
        is_wanted: impl Fn(&str) -> bool,
        report: &mut Report,
        work: impl FnOnce(&Project, &[Resolved<'_>], &mut Report),
    ) {
        let base = folder.map_or(Base::Shipped(Shipped(schema_shipped::FILES)), Base::Folder);
        let project = layers::project(base, &self.roots, &[], is_wanted, &mut report.sink);
        if let Some(providers) = project.check(&mut report.sink) {
            work(&project, &providers, report);
        }
    }
}

/// Whether `text` may have a type of this provider's, in either engine's spelling.
pub(super) fn mentions(text: &str, provider: &str) -> bool {
    text.match_indices(provider).any(|(start, _)| text[start + provider.len()..].starts_with(['_', ':']))
}
