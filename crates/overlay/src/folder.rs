//! One provider's overlay files and releases.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use schema_engine::pulumi::bridge::Mapping;

use crate::diagnostic::{Code, Diagnostic, Diagnostics, listed};
use crate::glob::Glob;
use crate::model::{BlockId, Blocks, Engine, Release, Version};
use crate::probed::{Probed, ProbedResource};
use crate::source::{Located, Source, Span};
pub use crate::syntax::header::{Header, Nameplate, NoProviderName, PROVIDER_FILE};
use crate::syntax::header::{NewerFormat, PartialHeader};
use crate::syntax::literals::secret_literals;
use crate::upstream::{self, Wanted};

pub const UPSTREAM: &str = "upstream";
pub(crate) const HOW_TO_IMPORT: &str =
    "add one with `schema-compiler import SCHEMA --into DIR --release V`";

#[derive(Clone)]
pub struct Folder {
    pub header: Header,
    pub sources: Vec<Arc<Source>>,
    pub blocks: Blocks,
    pub releases: BTreeMap<Version, Release>,
    /// The files that they were read from, a layer's after the others.
    pub files: Vec<(Version, PathBuf)>,
    /// What running the provider has shown. A layer's file comes after the others, and wins for
    /// the types that it has.
    pub probed: Vec<Rc<Probed>>,
    /// The releases whose files have an error of their own.
    pub unreadable: Vec<Version>,
    /// The provider's own file is missing or broken, and with it the `scope` that other files may
    /// rely on.
    pub lacks_header: bool,
    /// By which rules in Pulumi's names reach a schema in Terraform's.
    pub mapping: Option<Arc<Mapping>>,
    pub footing: Footing,
    /// A rule that has one of these places is left out.
    pub misfits: Vec<Span>,
    /// Whether its releases have only some of their resources, so that a rule that applies to none
    /// is no mistake.
    pub is_excerpt: bool,
}

/// What a folder's rules are held against.
#[derive(Clone, Copy, PartialEq)]
pub enum Footing {
    Snapshot,
    /// It has no snapshot, and the plugin or a file has given the schema.
    Live,
    /// It has no snapshot, so only the form of its rules is known.
    None,
}

/// One provider's folder under `--overlays`.
#[derive(Clone)]
pub struct UserFolder {
    pub name: Located<String>,
    pub sources: Vec<Arc<Source>>,
    /// All of it, if it has a snapshot of its own.
    pub whole: Option<Folder>,
}

impl From<Folder> for UserFolder {
    fn from(whole: Folder) -> Self {
        UserFolder {
            name: whole.header.name.clone(),
            sources: whole.sources.clone(),
            whole: Some(whole).filter(|whole| whole.footing != Footing::None),
        }
    }
}

/// The schema of a provider that is running.
#[derive(Clone, Copy)]
pub enum Schema<'s> {
    /// As an engine prints it.
    Printed(&'s str),
    Mapped(&'s Mapping),
}

/// Gives a schema's text. Each is asked for in its turn, since one may take a hundred megabytes.
pub type ReadSchema<'r> = &'r dyn Fn(&Path) -> Result<String, Diagnostic>;

/// What the files under one `upstream/` hold.
#[derive(Clone, Default)]
pub struct Schemas {
    blocks: Blocks,
    releases: BTreeMap<Version, Release>,
    errors: Vec<(Version, Diagnostic)>,
}

impl Schemas {
    pub fn read(
        files: &BTreeMap<Version, PathBuf>,
        provider: &str,
        read_schema: ReadSchema<'_>,
    ) -> Schemas {
        let mut all = Schemas::default();
        for (version, path) in files {
            let release = read_schema(path).and_then(|text| {
                upstream::read(&text, Wanted::Likely(provider), &mut all.blocks)
                    .map_err(|error| error.in_file(path))
            });
            match release {
                Ok(release) => _ = all.releases.insert(version.clone(), release),
                Err(error) => all.errors.push((version.clone(), error)),
            }
        }
        all
    }
}

impl Folder {
    /// Whether `source` is a shipped file that is for every release of a native package.
    pub(crate) fn may_lack_names_in(&self, source: &Source) -> bool {
        self.footing == Footing::Live && self.mapping.is_none() && source.is_shipped()
    }

    /// What cannot be read is reported and left out, so that the rest is still checked.
    ///
    /// `schemas` is `None` if they cannot be listed. `read_schemas` is given them, and the
    /// provider's name.
    pub fn read(
        sources: Vec<Arc<Source>>,
        schemas: Option<&BTreeMap<Version, PathBuf>>,
        read_schemas: impl FnOnce(&BTreeMap<Version, PathBuf>, &str) -> Schemas,
        sink: &mut Diagnostics,
    ) -> Option<Folder> {
        let has_snapshots = schemas.is_none_or(|files| !files.is_empty());
        let written = match sources.iter().find(|source| source.path.ends_with(PROVIDER_FILE)) {
            Some(own) => match PartialHeader::read(own, has_snapshots, sink) {
                Ok(written) => written,
                Err(NewerFormat) => return None,
            },
            None => PartialHeader::default(),
        };
        if let Some((release, schemas)) = written.release.as_ref().zip(schemas)
            && !schemas.contains_key(&release.value)
        {
            sink.push(unknown_release(release.value.as_str(), schemas.keys()).at(&release.span));
        }
        let lacks_header = written.name.is_none() && written.release.is_none();
        let is_unbound = !has_snapshots && written.name.is_some() && written.release.is_none();
        let header = with_guesses(written, schemas, Span::new(sources.first()?, 0..0))?;

        let Schemas { blocks, mut releases, errors } =
            schemas.map(|files| read_schemas(files, &header.name.value)).unwrap_or_default();
        let (mut unreadable, errors): (Vec<_>, Vec<_>) = errors.into_iter().unzip();
        sink.extend(errors);
        if !releases.contains_key(&header.release.value) {
            unreadable.push(header.release.value.clone());
            releases.insert(header.release.value.clone(), empty_release());
        }
        Some(Folder {
            header,
            sources,
            blocks,
            releases,
            files: schemas.cloned().into_iter().flatten().collect(),
            probed: Vec::new(),
            unreadable,
            lacks_header,
            footing: if is_unbound { Footing::None } else { Footing::Snapshot },
            mapping: None,
            misfits: Vec::new(),
            is_excerpt: false,
        })
    }

    /// Rules that no schema is known for.
    pub(crate) fn unbound(name: Located<String>, sources: Vec<Arc<Source>>) -> Folder {
        let release = Located { value: Version::unknown(), span: name.span.clone() };
        let folder =
            Folder::of_release(Header { name, release }, empty_release(), Blocks::default());
        Folder { sources, unreadable: vec![Version::unknown()], footing: Footing::None, ..folder }
    }

    /// One release, and no rules.
    pub(crate) fn of_schema(header: Header, schema: Schema<'_>) -> Result<Folder, Diagnostic> {
        let mut blocks = Blocks::default();
        let release = match schema {
            Schema::Printed(text) => {
                upstream::read(text, Wanted::Likely(&header.name.value), &mut blocks)?
            }
            Schema::Mapped(mapping) => upstream::mapped::read(mapping, &mut blocks),
        };
        Ok(Folder::of_release(header, release, blocks))
    }

    fn of_release(header: Header, release: Release, blocks: Blocks) -> Folder {
        let sources = Vec::new();
        let releases = BTreeMap::from([(header.release.value.clone(), release)]);
        Folder {
            header,
            sources,
            blocks,
            releases,
            files: Vec::new(),
            probed: Vec::new(),
            unreadable: Vec::new(),
            lacks_header: false,
            footing: Footing::Live,
            mapping: None,
            misfits: Vec::new(),
            is_excerpt: false,
        }
    }

    /// The current release, which has no resource where its file cannot be read.
    pub fn current(&self) -> &Release {
        &self.releases[&self.header.release.value]
    }

    /// What the probe saw of a resource, and the file that says so.
    pub fn probed_resource(&self, name: &str) -> Option<(&Probed, &ProbedResource)> {
        self.probed.iter().rev().find_map(|file| Some((&**file, file.resources.get(name)?)))
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.header.name.value == name
    }

    pub fn is_for(&self, engine: Engine) -> bool {
        self.current().engine == engine
    }

    pub fn has_schema(&self) -> bool {
        !self.unreadable.contains(&self.header.release.value)
    }

    /// The fields of a resource that the current release has.
    pub fn root_of(&self, resource: &str) -> BlockId {
        self.current().resources[resource].block
    }

    pub fn older(&self) -> impl DoubleEndedIterator<Item = (&Version, &Release)> {
        self.releases.range(..&self.header.release.value)
    }

    /// Keeps the values that rules give for secret fields out of the lines that diagnostics quote.
    pub fn mask_literals(&self) {
        for source in &self.sources {
            source.mask(&secret_literals(source, &|types| self.secret_names(types)));
        }
    }

    /// The secret fields of these types. A type that matches nothing is mistyped, and may mean any.
    fn secret_names(&self, types: &[&str]) -> Option<Vec<&str>> {
        if !self.unreadable.is_empty() {
            return None;
        }
        let mut roots = Vec::new();
        for glob in types.iter().map(|name| Glob::new(name)) {
            for resources in self.releases.values().map(|release| &release.resources) {
                if glob.is_exact() {
                    roots.extend(resources.get(glob.as_str()).map(|schema| schema.block));
                } else {
                    roots.extend(
                        resources
                            .iter()
                            .filter(|(name, _)| glob.matches(name))
                            .map(|(_, schema)| schema.block),
                    );
                }
            }
        }
        if roots.is_empty() {
            roots.extend(self.current().resources.values().map(|schema| schema.block));
        }
        let secret = self
            .blocks
            .reachable_fields(&roots)
            .filter(|field| field.facts.sensitive || field.facts.write_only);
        let mut names: Vec<_> = secret.map(|field| field.name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        Some(names)
    }
}

/// A folder with one release can mean no other, and a layer means its newest. Else there is no
/// schema, and the rules' form alone is checked.
fn with_guesses(
    written: PartialHeader,
    schemas: Option<&BTreeMap<Version, PathBuf>>,
    span: Span,
) -> Option<Header> {
    let is_clear = |schemas: &&BTreeMap<_, _>| schemas.len() == 1 || span.source.layer.is_users();
    let newest = schemas.filter(is_clear).and_then(|schemas| schemas.keys().next_back());
    let guess = newest.cloned().unwrap_or_else(Version::unknown);
    Some(Header {
        name: written.name.unwrap_or(Located { value: String::new(), span: span.clone() }),
        release: written.release.unwrap_or(Located { value: guess, span }),
    })
}

fn empty_release() -> Release {
    Release {
        engine: Engine::Terraform,
        provider: String::new(),
        only: Vec::new(),
        settings: Vec::new(),
        typed_settings: None,
        surface: None,
        resources: BTreeMap::new(),
    }
}

pub(crate) fn unknown_release<'v>(
    wanted: &str,
    known: impl Iterator<Item = &'v Version>,
) -> Diagnostic {
    let names = listed(known);
    let others = if names.is_empty() { names } else { format!(", only {names}") };
    Diagnostic::error(
        Code::UnknownRelease,
        format!("there is no `{UPSTREAM}/{wanted}.json`{others}"),
    )
    .help(format!("add it with `schema-compiler import SCHEMA --into DIR --release {wanted}`"))
}
