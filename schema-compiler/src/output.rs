//! Brings an output folder up to date. It touches only what differs, and only what it generated
//! itself.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use schema_overlay::diagnostic::{Code, Diagnostic, Diagnostics};
use schema_overlay::resolved::Resolved;
use schema_runtime::table::FORMAT;
use tempfile::TempPath;

use crate::emit::{self, Files, MARK, MODULE_FILE};

const STAGED: &str = ".schema-compiler-";
/// A provider's folder, a Pulumi module's, and the file.
const MOST_NESTED_FOLDERS: usize = 3;

/// What `build` is asked for.
pub(crate) struct Job<'j> {
    pub(crate) providers: &'j [Resolved<'j>],
    pub(crate) out: &'j Path,
    /// Other providers' tables in the folder are not this build's to remove.
    pub(crate) is_partial: bool,
}

/// One file that is not as it should be.
pub(crate) struct Staleness {
    pub(crate) path: PathBuf,
    pub(crate) old: Option<String>,
    pub(crate) new: Option<String>,
}

pub(crate) fn failed(action: &str, path: &Path) -> impl FnOnce(io::Error) -> Diagnostic {
    move |error| Diagnostic::error(Code::Io, format!("cannot {action} it: {error}")).in_file(path)
}

impl Job<'_> {
    /// The changes that [`Job::write`] would make.
    pub(crate) fn compare(&self, sink: &mut Diagnostics) -> Vec<Staleness> {
        let mut present = Vec::new();
        if self.out.exists()
            && sink.keep(list_files(self.out, MOST_NESTED_FOLDERS, &mut present)).is_none()
        {
            return Vec::new();
        }
        let mut wanted = self.files(&present, sink);
        let own: BTreeSet<_> = self
            .providers
            .iter()
            .map(|each| self.out.join(emit::provider_module(each.table.name())))
            .collect();
        let mut stale = Vec::new();
        for path in present {
            let new = path.strip_prefix(self.out).ok().and_then(|relative| wanted.remove(relative));
            let is_candidate = new.is_some()
                || !self.is_partial
                || path.ancestors().any(|folder| own.contains(folder));
            if is_staged(&path) {
                stale.push(Staleness { path, old: None, new: None });
            } else if is_candidate && path.extension().is_some_and(|extension| extension == "rs") {
                stale.extend(sink.keep(staleness(path, new)).flatten());
            }
        }
        for (path, new) in wanted.into_iter().map(|(path, new)| (self.out.join(path), Some(new))) {
            // What lies behind a link was not listed, and may be somebody's own file.
            if path.exists() {
                stale.extend(sink.keep(staleness(path, new)).flatten());
            } else {
                stale.push(Staleness { path, old: None, new });
            }
        }
        stale.sort_by(|a, b| a.path.cmp(&b.path));
        stale
    }

    /// Every file is staged before any is replaced, so a failure leaves the folder as it was.
    pub(crate) fn write(&self, sink: &mut Diagnostics) -> Vec<Staleness> {
        if sink.keep(fs::create_dir_all(self.out).map_err(failed("create", self.out))).is_none() {
            return Vec::new();
        }
        // Where a folder cannot be locked, each file is still replaced whole.
        let _lock = File::open(self.out).and_then(|folder| folder.lock().map(|()| folder));
        let stale = self.compare(sink);
        if sink.error_count() == 0 {
            sink.keep(self.replace(&stale));
        }
        stale
    }

    fn replace(&self, stale: &[Staleness]) -> Result<(), Diagnostic> {
        let written = stale.iter().filter_map(|each| Some((&each.path, each.new.as_ref()?)));
        let mut staged = written
            .map(|(path, content)| Ok((path, stage(path, content)?)))
            .collect::<Result<Vec<_>, Diagnostic>>()?;
        // A module list goes last, so that it never names a file that is not there yet.
        staged.sort_by_key(|(path, _)| {
            (path.ends_with(MODULE_FILE), std::cmp::Reverse(path.components().count()))
        });
        staged.into_iter().try_for_each(|(path, staged)| commit(staged, path))?;
        for Staleness { path, .. } in stale.iter().filter(|each| each.new.is_none()) {
            fs::remove_file(path).map_err(failed("remove", path))?;
            _ = path
                .ancestors()
                .skip(1)
                .take_while(|folder| *folder != self.out)
                .try_for_each(fs::remove_dir);
        }
        Ok(())
    }

    fn files(&self, present: &[PathBuf], sink: &mut Diagnostics) -> Files {
        let mut files = Files::new();
        let mut names = BTreeMap::new();
        for resolved in self.providers {
            emit::provider(resolved, &mut files);
            let name = &resolved.folder.header.name;
            if let Some(other) = names.insert(emit::provider_module(&name.value), name) {
                let message = format!("`{}` and `{}` would be one module", other.value, name.value);
                sink.push(
                    Diagnostic::error(Code::AmbiguousRule, message)
                        .at(&name.span)
                        .also(&other.span, "the other"),
                );
            }
        }
        let is_provider = |path: &&PathBuf| {
            self.is_partial
                && path.ends_with(MODULE_FILE)
                && fs::read(path).is_ok_and(|bytes| bytes.starts_with(MARK.as_bytes()))
        };
        let folders = present
            .iter()
            .filter(is_provider)
            .filter_map(|path| path.parent())
            .filter(|folder| folder.parent() == Some(self.out));
        let others = folders
            .filter_map(|folder| folder.file_name()?.to_str())
            .filter(|name| emit::provider_module(name) == *name);
        let modules: BTreeSet<String> =
            names.keys().cloned().chain(others.map(str::to_owned)).collect();
        files.insert(MODULE_FILE.into(), emit::module_list(&self.features(modules, sink)));
        files
    }

    /// A crate that has a feature for one provider wants one for each.
    fn features(
        &self,
        modules: BTreeSet<String>,
        sink: &mut Diagnostics,
    ) -> BTreeMap<String, Option<String>> {
        let manifest = self
            .out
            .parent()
            .filter(|_| self.out.ends_with("src"))
            .map(|folder| folder.join("Cargo.toml"));
        let table = manifest
            .as_ref()
            .and_then(|path| fs::read_to_string(path).ok()?.parse::<toml::Table>().ok());
        let declared = table.as_ref().and_then(|table| table.get("features")?.as_table());
        let feature = |module: &String| {
            declared?.keys().find(|name| emit::provider_module(name) == *module).cloned()
        };
        let features: BTreeMap<_, _> =
            modules.iter().map(|module| (module.clone(), feature(module))).collect();
        if let Some(manifest) = manifest.filter(|_| {
            declared.is_some_and(|declared| declared.contains_key("default"))
                || features.values().any(Option::is_some)
        }) {
            for (module, _) in features.iter().filter(|(_, feature)| feature.is_none()) {
                let warning = Diagnostic::warning(
                    Code::MissingFeature,
                    format!("it has no feature `{module}`, so those tables are always compiled"),
                );
                sink.push(
                    warning
                        .in_file(&manifest)
                        .help(format!("add `{module} = []` under `[features]`, and to `default`")),
                );
            }
        }
        features
    }
}

fn is_staged(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(STAGED))
}

/// Whether `folder` is the `--out` of another build.
fn is_output(folder: &Path) -> bool {
    let list = fs::read_to_string(folder.join(MODULE_FILE));
    list.is_ok_and(|list| list.starts_with(MARK) && list.contains("\npub static PROVIDERS:"))
}

/// Follows no link, so nothing outside the folder is ever removed.
fn list_files(folder: &Path, depth: usize, found: &mut Vec<PathBuf>) -> Result<(), Diagnostic> {
    for entry in folder.read_dir().map_err(failed("read", folder))? {
        let entry = entry.map_err(failed("read", folder))?;
        if !entry.file_type().map_err(failed("read", folder))?.is_dir() {
            found.push(entry.path());
        } else if depth > 1
            && !entry.file_name().to_string_lossy().starts_with('.')
            && !is_output(&entry.path())
        {
            list_files(&entry.path(), depth - 1, found)?;
        }
    }
    Ok(())
}

fn staleness(path: PathBuf, new: Option<String>) -> Result<Option<Staleness>, Diagnostic> {
    // A checkout may have changed the line ends.
    let old = String::from_utf8_lossy(&fs::read(&path).map_err(failed("read", &path))?)
        .replace("\r\n", "\n");
    let format =
        old.strip_prefix(MARK).and_then(|rest| rest.split('.').next()?.parse::<u32>().ok());
    match format {
        None if new.is_none() => Ok(None),
        None if !old.is_empty() => {
            let refusal = Diagnostic::error(
                Code::NotGenerated,
                "`build` did not write it, and will not overwrite it",
            );
            Err(refusal.in_file(&path).help("move it, or choose another `--out`"))
        }
        Some(newer) if newer > FORMAT => {
            let message =
                format!("it has table format {newer}, and this schema-compiler writes {FORMAT}");
            Err(Diagnostic::error(Code::NewerFormat, message)
                .in_file(&path)
                .help("update schema-compiler"))
        }
        _ => Ok((new.as_ref() != Some(&old)).then_some(Staleness { path, old: Some(old), new })),
    }
}

/// Writes `content` to a hidden file beside `path`, which is removed unless it is committed.
pub(crate) fn stage(path: &Path, content: &str) -> Result<TempPath, Diagnostic> {
    let folder = path.parent().unwrap_or(path);
    let create = |staged: &Path| File::create_new(staged);
    let staged = fs::create_dir_all(folder)
        .and_then(|()| tempfile::Builder::new().prefix(STAGED).make_in(folder, create));
    let written = staged.and_then(|mut file| {
        file.as_file_mut().write_all(content.as_bytes()).map(|()| file.into_temp_path())
    });
    written.map_err(failed("write", path))
}

pub(crate) fn commit(staged: TempPath, path: &Path) -> Result<(), Diagnostic> {
    staged.persist(path).map_err(|error| failed("write", path)(error.error))
}
