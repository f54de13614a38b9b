//! Which overlays a command works with.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use schema_overlay::disk::Loader;
use schema_overlay::layers::{self, Base, Demand};
use schema_overlay::project::Project;
use schema_overlay::resolved::Resolved;

use super::report::Report;
use crate::mappings::{self, Packages};

pub(super) const USUAL_FOLDER: &str = "overlays";

#[derive(clap::Args)]
pub(super) struct Layers {
    /// Rules of your own, as `schema-proxy run` takes them: a layer over DIR, or else over the
    /// shipped overlays
    #[arg(long = "overlays", value_name = "LAYER")]
    roots: Vec<PathBuf>,
    /// What `pulumi package get-mapping terraform NAME` prints, by which Pulumi's names reach a
    /// Terraform overlay [default: the installed plugin is asked]
    #[arg(long = "mapping", value_name = "FILE")]
    mappings: Vec<PathBuf>,
}

/// A folder, and the layers over it.
#[derive(clap::Args)]
pub(super) struct Layered {
    /// One provider's folder, or a folder of them [default: overlays; with --overlays, the shipped
    /// ones]
    dir: Option<PathBuf>,
    #[command(flatten)]
    pub(super) layers: Layers,
}

/// What a command is about. With no folder, a shipped provider that has no layer is read only if it
/// is named here.
#[derive(Default)]
pub(super) struct Wanted<'w> {
    /// Texts that hold the names of resource types.
    pub(super) texts: Vec<&'w str>,
    pub(super) packages: Packages,
    /// The only types whose tables are needed, for a command that shows no rule's line.
    pub(super) only_types: Option<&'w BTreeSet<String>>,
}

impl Layered {
    /// The folder of overlays, unless the shipped ones are meant.
    pub(super) fn folder(&self) -> Option<&Path> {
        self.dir.as_deref().or(self.layers.is_empty().then_some(Path::new(USUAL_FOLDER)))
    }
}

impl Layers {
    pub(super) const NONE: Layers = Layers { roots: Vec::new(), mappings: Vec::new() };

    pub(super) fn is_empty(&self) -> bool {
        self.roots.is_empty()
    }

    /// Calls `work` if the overlays have no error.
    pub(super) fn with_tables(
        &self,
        folder: Option<&Path>,
        wanted: &Wanted<'_>,
        report: &mut Report,
        work: impl FnOnce(&Project, &[Resolved<'_>], &mut Report),
    ) {
        let base = folder.map_or(Base::Shipped(crate::SHIPPED), Base::Folder);
        let is_wanted = |name: &str| wanted.texts.iter().any(|text| mentions(text, name));
        let demand = wanted.only_types.map_or(Demand::Providers(&is_wanted), Demand::Types);
        let mut find_mappings = |is_of_use: &dyn Fn(&str) -> bool, sink: &mut _| {
            mappings::find(&self.mappings, &wanted.packages, is_of_use, sink)
        };
        let project = layers::project(
            &mut Loader::default(),
            base,
            &self.roots,
            demand,
            &mut find_mappings,
            &mut report.sink,
        );
        if let Some(providers) = project.check(&mut report.sink) {
            work(&project, &providers, report);
        }
    }
}

/// Whether `text` may have a type of this provider's, in either engine's spelling.
fn mentions(text: &str, provider: &str) -> bool {
    text.match_indices(provider)
        .any(|(start, _)| text[start + provider.len()..].starts_with(['_', ':']))
}
