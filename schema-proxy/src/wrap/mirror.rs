//! The packages in a filesystem mirror: `HOST/NAMESPACE/NAME/VERSION/PLATFORM/`, or a zip file in
//! `NAME/`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schema_plugin::package::PROGRAM_PREFIX;

use crate::messages::{Failure, cannot, refused};

pub(super) struct Package {
    /// `HOST/NAMESPACE/NAME`.
    pub(super) address: String,
    pub(super) name: String,
    pub(super) version: String,
    pub(super) platform: String,
    /// A folder, or a zip file.
    pub(super) path: PathBuf,
}

/// The visible entries of `folder`, with their names.
fn entries(folder: &Path) -> Result<Vec<(String, PathBuf)>, Failure> {
    let listed = folder.read_dir().and_then(|entries| entries.collect::<Result<Vec<_>, _>>());
    let listed = listed.map_err(cannot(format!("read {}", folder.display())))?;
    let named = listed
        .into_iter()
        .filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.path())));
    Ok(named.filter(|(name, _)| !name.starts_with('.')).collect())
}

fn folders(folder: &Path) -> Result<Vec<(String, PathBuf)>, Failure> {
    Ok(entries(folder)?.into_iter().filter(|(_, path)| path.is_dir()).collect())
}

/// Sorted. A package that is there in both forms is taken once.
pub(super) fn packages(mirror: &Path) -> Result<Vec<Package>, Failure> {
    let mut found = BTreeMap::new();
    for (host, folder) in folders(mirror)? {
        for (namespace, folder) in folders(&folder)? {
            for (name, folder) in folders(&folder)? {
                // The engine reads addresses and the names of zip files in any case.
                let name = name.to_lowercase();
                for (version, platform, path) in releases(&name, &folder)? {
                    let address = format!("{host}/{namespace}/{name}").to_lowercase();
                    found.insert(
                        (address.clone(), version.clone(), platform.clone()),
                        Package { address, name: name.clone(), version, platform, path },
                    );
                }
            }
        }
    }
    if found.is_empty() {
        return Err(refused(format!(
            "{} has no provider in it; `tofu providers mirror FOLDER` makes a mirror",
            mirror.display()
        )));
    }
    Ok(found.into_values().collect())
}

/// A release's version and platform, and its folder or zip file.
type Release = (String, String, PathBuf);

fn is_version(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
}

/// The folders come last, and so take the place of their zip files.
fn releases(name: &str, folder: &Path) -> Result<Vec<Release>, Failure> {
    let mut releases =
        archives_in(name, folder).map_err(cannot(format!("read {}", folder.display())))?;
    for (version, path) in folders(folder)?.into_iter().filter(|(entry, _)| is_version(entry)) {
        for (platform, path) in folders(&path)? {
            releases.push((version.clone(), platform, path));
        }
    }
    Ok(releases)
}

/// Sorted.
pub(super) fn archives_in(name: &str, folder: &Path) -> std::io::Result<Vec<Release>> {
    let start = format!("{PROGRAM_PREFIX}{name}_");
    let mut found = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        let lower_case = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let middle = lower_case.strip_prefix(&start).and_then(|rest| rest.strip_suffix(".zip"));
        if let Some((version, platform)) = middle.and_then(|middle| middle.split_once('_'))
            && is_version(version)
            && platform.contains('_')
        {
            found.push((version.to_owned(), platform.to_owned(), path));
        }
    }
    found.sort();
    Ok(found)
}
