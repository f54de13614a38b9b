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

fn releases(name: &str, folder: &Path) -> Result<Vec<(String, String, PathBuf)>, Failure> {
    let mut releases = Vec::new();
    for (entry, path) in entries(folder)? {
        let lower_case = entry.to_lowercase();
        let packed = lower_case
            .strip_prefix(&format!("{PROGRAM_PREFIX}{name}_"))
            .and_then(|rest| rest.strip_suffix(".zip")?.split_once('_'));
        let is_version = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
        match packed {
            Some((version, platform)) if is_version(version) && platform.contains('_') => {
                releases.push((version.to_owned(), platform.to_owned(), path))
            }
            _ if path.is_dir() && is_version(&entry) => {
                releases.extend(
                    folders(&path)?
                        .into_iter()
                        .map(|(platform, path)| (entry.clone(), platform, path)),
                );
            }
            _ => {}
        }
    }
    Ok(releases)
}
