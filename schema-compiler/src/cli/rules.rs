//! Which overlays a command works with.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use schema_overlay::diagnostic::{Code, Diagnostic};
use schema_overlay::disk::Loader;
use schema_overlay::folder::{Folder, UserFolder};
use schema_overlay::layers::{self, Base, Demand};
use schema_overlay::project::Project;
use schema_overlay::resolved::Resolved;

use super::report::{Report, YELLOW};
use crate::mappings::{Packages, Sources};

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
    /// The provider's schema, for an overlay that has no snapshot [default: the installed plugin is
    /// asked, where the command is about its types]
    #[arg(long = "schema", value_name = "FILE")]
    schemas: Vec<PathBuf>,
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
    pub(super) purpose: Purpose,
}

/// What a command does with the rules.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Purpose {
    /// It makes something of every table.
    #[default]
    Compile,
    /// It judges the rules, or at least their form.
    Check,
    /// It applies them to some resources, of any release.
    Apply,
}

impl Wanted<'_> {
    pub(super) fn checked() -> Self {
        Wanted { purpose: Purpose::Check, ..Wanted::default() }
    }
}

impl Layered {
    /// The folder of overlays, unless the shipped ones are meant.
    pub(super) fn folder(&self) -> Option<&Path> {
        self.dir.as_deref().or(self.layers.is_empty().then_some(Path::new(USUAL_FOLDER)))
    }
}

impl Layers {
    pub(super) const NONE: Layers =
        Layers { roots: Vec::new(), mappings: Vec::new(), schemas: Vec::new() };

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
        let sink = &mut report.sink;
        let mut sources = Sources::open(&self.mappings, &self.schemas, &wanted.packages, sink)
            .forgiving(wanted.purpose == Purpose::Apply);
        let loader = &mut Loader::default();
        let project = layers::project(loader, base, &self.roots, demand, &mut sources, sink);
        sources.warn_of_unused(sink);
        match wanted.purpose {
            Purpose::Compile => sink.extend(project.lack_of_tables()),
            Purpose::Check => {}
            Purpose::Apply => {
                sink.extend(
                    project.unbound.iter().filter_map(|own| unapplied(own, &wanted.packages)),
                );
            }
        }
        if let Some(providers) = project.check(&mut report.sink) {
            work(&project, &providers, report);
        }
    }
}

/// What to say of an overlay that has found no schema, unless the command is not about it.
fn unapplied(folder: &Folder, packages: &Packages) -> Option<Diagnostic> {
    let rules = UserFolder::from(folder.clone());
    let name = &rules.name;
    if rules.suits_native() && !packages.contains_key(&name.value) {
        return None;
    }
    let message =
        format!("the rules for `{}` have no snapshot, and no schema was found", name.value);
    let help = if rules.suits_native() {
        "install the plugin of the version in use, or give `--schema FILE` what `pulumi package get-schema` prints"
    } else {
        "give `--schema FILE` what `tofu providers schema -json` prints, or `import` that into the folder"
    };
    let error = Diagnostic::error(Code::UnknownRelease, message).at(&name.span).help(help);
    // A user's own rules are what the command was asked to apply.
    let is_users = rules.sources.iter().any(|source| source.layer.is_users());
    Some(if is_users { error } else { error.into_warning() })
}

/// Names the overlays of which only the form was checked.
pub(super) fn tell_of_unbound(project: &Project, consequence: &str, report: &mut Report) {
    let names = Vec::from_iter(project.unbound.iter().map(|own| &own.header.name.value));
    report.member("without_schema", &names);
    for name in names {
        let line = format!(
            "`{name}` has no snapshot, so {consequence}. `--schema FILE` gives it a schema."
        );
        report.line(YELLOW, line);
    }
}

/// Whether `text` may have a type of this provider's, in either engine's spelling.
fn mentions(text: &str, provider: &str) -> bool {
    text.match_indices(provider)
        .any(|(start, _)| text[start + provider.len()..].starts_with(['_', ':']))
}
