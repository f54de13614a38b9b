//! Answers the loader's questions about providers, from files and from installed plugins.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use schema_engine::pulumi::bridge::Mapping;
use schema_overlay::diagnostic::{Code, Diagnostic, Diagnostics};
use schema_overlay::disk::{LARGEST_DOCUMENT, read_text};
use schema_overlay::layers::{Forgiven, Plugins};
use schema_overlay::model::Engine;
use schema_overlay::upstream;

use super::Packages;

pub(crate) struct Sources<'s> {
    mapping_files: &'s [PathBuf],
    schemas: Vec<(&'s PathBuf, String)>,
    taken: BTreeSet<&'s PathBuf>,
    packages: &'s Packages,
    forgives_misfits: bool,
}

impl<'s> Sources<'s> {
    pub(crate) fn open(
        mapping_files: &'s [PathBuf],
        schema_files: &'s [PathBuf],
        packages: &'s Packages,
        sink: &mut Diagnostics,
    ) -> Sources<'s> {
        let mut schemas = Vec::new();
        for path in schema_files {
            schemas.extend(sink.keep(read_text(path, LARGEST_DOCUMENT)).map(|text| (path, text)));
        }
        Sources {
            mapping_files,
            schemas,
            taken: BTreeSet::new(),
            packages,
            forgives_misfits: false,
        }
    }

    /// For a command that uses rules, and does not check them.
    pub(crate) fn forgiving(self, forgives_misfits: bool) -> Self {
        Sources { forgives_misfits, ..self }
    }

    pub(crate) fn warn_of_unused(&self, sink: &mut Diagnostics) {
        for (path, _) in self.schemas.iter().filter(|(path, _)| !self.taken.contains(path)) {
            let code = Code::Runtime(schema_runtime::Code::Skipped);
            let warning =
                Diagnostic::warning(code, "no overlay without a snapshot is for this schema");
            sink.push(warning.in_file(path));
        }
    }
}

impl Plugins for Sources<'_> {
    fn mappings(
        &mut self,
        is_of_use: &dyn Fn(&str) -> bool,
        sink: &mut Diagnostics,
    ) -> Vec<Arc<Mapping>> {
        super::find(self.mapping_files, self.packages, is_of_use, sink)
    }

    fn schema(&mut self, name: &str, engine: Engine, sink: &mut Diagnostics) -> Option<String> {
        for (path, text) in &self.schemas {
            let is_about =
                upstream::is_about(text, name, engine).map_err(|error| error.in_file(path));
            // One that cannot be read needs no second message.
            if !matches!(is_about, Ok(false)) {
                self.taken.insert(path);
            }
            if sink.keep(is_about)? {
                return Some(text.clone());
            }
        }
        let versions = self.packages.get(name).filter(|_| engine == Engine::Pulumi)?;
        super::installed_schema(name, versions, sink)
    }

    fn forgiven(&self) -> Forgiven {
        if self.forgives_misfits { Forgiven::All } else { Forgiven::Shipped }
    }
}
