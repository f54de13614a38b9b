//! Writes packages. Each appears whole or not at all.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use schema_plugin::package::{PROGRAM_PREFIX, UPSTREAM, program_in};
use tempfile::TempDir;

use super::mirror::Package;
use crate::messages::{Failure, cannot, refused};

/// In a mirror that `wrap` made, whose packages it may therefore replace.
const MARK: &str = ".schema-proxy";
const FINISHED: &str = "finished";
/// Links are followed, and may run in a circle.
pub(super) const MOST_NESTED_FOLDERS: usize = 16;

/// The target's absolute path, once it is sure to lie apart from the source and to hold nobody
/// else's files.
pub(super) fn claim(source: &Path, target: &Path) -> Result<PathBuf, Failure> {
    let failed = || cannot(format!("write {}", target.display()));
    let absolute = std::path::absolute(target).map_err(failed())?;
    // The part that exists may be reached through a link.
    let resolved = absolute.ancestors().find_map(|outer| {
        Some(outer.canonicalize().ok()?.join(absolute.strip_prefix(outer).ok()?))
    });
    let resolved = resolved.unwrap_or(absolute).components().collect::<PathBuf>();
    let source = source.canonicalize().map_err(failed())?;
    if resolved.iter().any(|part| part == "..") {
        let target = target.display();
        return Err(refused(format!("{target} has `..` after a folder that does not exist")));
    }
    if resolved.starts_with(&source) || source.starts_with(&resolved) {
        return Err(refused(format!(
            "{} must lie apart from what it is made from",
            target.display()
        )));
    }
    if resolved.read_dir().is_ok_and(|mut entries| entries.next().is_some())
        && !resolved.join(MARK).exists()
    {
        return Err(refused(format!(
            "{} has files that `wrap` did not write; give a new folder",
            target.display()
        )));
    }
    fs::create_dir_all(&resolved)
        .and_then(|()| fs::write(resolved.join(MARK), ""))
        .map_err(failed())?;
    Ok(resolved)
}

/// A package that is ready beside its place.
pub(super) struct Staged {
    stage: TempDir,
    place: PathBuf,
}

impl Staged {
    pub(super) fn package(&self) -> PathBuf {
        self.stage.path().join(FINISHED)
    }

    /// Moves the provider aside, and gives `proxy` its place.
    pub(super) fn put_in_front(&self, proxy: &Path, package: &Package) -> Result<(), Failure> {
        let finished = self.package();
        let aside = self.stage.path().join(UPSTREAM);
        let front = finished.join(format!("{PROGRAM_PREFIX}{}_v{}", package.name, package.version));
        let swap = || {
            fs::rename(&finished, &aside)?;
            fs::create_dir(&finished)?;
            fs::rename(&aside, finished.join(UPSTREAM))?;
            fs::copy(proxy, &front)?;
            make_executable(&front)
        };
        swap().map_err(cannot(format!("put {} in {}", proxy.display(), self.place.display())))
    }

    pub(super) fn install(self) -> Result<(), Failure> {
        let swap = || {
            self.place.parent().map_or(Ok(()), fs::create_dir_all)?;
            if self.place.exists() {
                fs::rename(&self.place, self.stage.path().join("replaced"))?;
            }
            fs::rename(self.package(), &self.place)
        };
        swap().map_err(cannot(format!("make {}", self.place.display())))
    }
}

fn place_in(mirror: &Path, package: &Package) -> PathBuf {
    mirror.join(&package.address).join(&package.version).join(&package.platform)
}

pub(super) fn is_wrapped_in(mirror: &Path, package: &Package) -> bool {
    program_in(&place_in(mirror, package).join(UPSTREAM), &package.name).is_some()
}

/// A plain copy of the package.
pub(super) fn stage(package: &Package, mirror: &Path) -> Result<Staged, Failure> {
    let place = place_in(mirror, package);
    // The link may lead into the source, whose package would then be replaced.
    if let Some(link) = place
        .ancestors()
        .skip(1)
        .take_while(|outer| *outer != mirror)
        .find(|outer| outer.is_symlink())
    {
        return Err(refused(format!(
            "{} is a link, and `wrap` writes only inside the new mirror",
            link.display()
        )));
    }
    let failed = || cannot(format!("make {} from {}", place.display(), package.path.display()));
    Ok(Staged { stage: assemble(package, mirror).map_err(failed())?, place })
}

fn assemble(package: &Package, mirror: &Path) -> io::Result<TempDir> {
    let stage = tempfile::Builder::new().prefix(MARK).tempdir_in(mirror)?;
    let plain = stage.path().join(FINISHED);
    if package.path.is_dir() {
        copy(&package.path, &plain, MOST_NESTED_FOLDERS)?;
    } else {
        zip::ZipArchive::new(File::open(&package.path)?)?.extract(&plain)?;
    }
    // A package that is wrapped already gives the provider inside it.
    if program_in(&plain.join(UPSTREAM), &package.name).is_some() {
        let wrapped = stage.path().join("wrapped");
        fs::rename(&plain, &wrapped)?;
        fs::rename(wrapped.join(UPSTREAM), &plain)?;
    }
    let program = program_in(&plain, &package.name).ok_or_else(|| {
        io::Error::other(format!(
            "it has no provider's program that is called {PROGRAM_PREFIX}{}",
            package.name
        ))
    })?;
    make_executable(&program)?;
    Ok(stage)
}

pub(super) fn make_executable(program: &Path) -> io::Result<()> {
    fs::set_permissions(program, fs::Permissions::from_mode(0o755))
}

pub(super) fn copy(from: &Path, to: &Path, room: usize) -> io::Result<()> {
    if !from.is_dir() {
        return fs::copy(from, to).map(drop);
    }
    let room =
        room.checked_sub(1).ok_or_else(|| io::Error::other("its folders are nested too deeply"))?;
    fs::create_dir(to)?;
    from.read_dir()?.try_for_each(|entry| {
        entry.and_then(|entry| copy(&entry.path(), &to.join(entry.file_name()), room))
    })
}

pub(super) fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(MARK).permissions(fs::Permissions::from_mode(0o644));
    let mut file = builder.tempfile_in(path.parent().unwrap_or(path))?;
    write(file.as_file_mut())?;
    file.persist(path)?;
    Ok(())
}

/// Each file and folder in a package that has been copied, by its path from there, sorted.
pub(super) fn all_below(root: &Path) -> io::Result<BTreeMap<PathBuf, PathBuf>> {
    let mut found = BTreeMap::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir()? {
            let entry = entry?;
            let path = entry.path();
            folders.extend(entry.file_type()?.is_dir().then(|| path.clone()));
            found.insert(path.strip_prefix(root).unwrap_or(&path).to_owned(), path);
        }
    }
    Ok(found)
}
