//! What `init` has left in a project: the lock file, the providers and the backend.

use std::path::{Path, PathBuf};

use hcl_edit::structure::Block;
use schema_overlay::disk::{LARGEST_DOCUMENT, read_text};
use schema_plugin::package::own_platform;

use crate::messages::{Failure, cannot, refused};

pub(super) const LOCK_FILE: &str = ".terraform.lock.hcl";
const REMOTE_BACKENDS: [&str; 2] = ["cloud", "remote"];

#[derive(Clone)]
pub(super) struct Project {
    pub(super) folder: PathBuf,
    data: PathBuf,
}

/// One entry of the lock file.
#[derive(Clone)]
pub(super) struct Locked {
    /// `HOST/NAMESPACE/NAME`.
    pub(super) address: String,
    pub(super) version: String,
    pub(super) hashes: Vec<String>,
}

/// A provider's name, which is the last part of its address.
pub(super) fn name_in(address: &str) -> &str {
    address.rsplit('/').next().unwrap_or_default()
}

impl Locked {
    fn of(block: &Block) -> Option<Locked> {
        let value = |name| block.body.get_attribute(name).map(|attribute| &attribute.value);
        let hashes = value("hashes").map_or(Some(Vec::new()), |hashes| {
            hashes.as_array()?.iter().map(|hash| Some(hash.as_str()?.to_owned())).collect()
        });
        Some(Locked {
            address: block.labels.first()?.to_string(),
            version: value("version")?.as_str()?.to_owned(),
            hashes: hashes?,
        })
    }
}

/// The value of an environment variable, unless it is empty.
pub(super) fn variable(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

impl Project {
    pub(super) fn at(folder: &Path) -> Result<Project, Failure> {
        let folder = std::path::absolute(folder).map_err(cannot("find the project's folder"))?;
        Ok(Project {
            data: folder.join(variable("TF_DATA_DIR").unwrap_or(".terraform".into())),
            folder,
        })
    }

    /// With no lock file there is no provider, or the engine says to run `init`.
    pub(super) fn locked(&self) -> Result<Vec<Locked>, Failure> {
        let path = self.folder.join(LOCK_FILE);
        if !path.exists() {
            return Ok(Vec::new());
        }
        let body = hcl_edit::parser::parse_body(&read_text(&path, LARGEST_DOCUMENT)?).map_err(
            |error| {
                refused(format!(
                    "{}:{}: {}",
                    path.display(),
                    error.location().line(),
                    error.message()
                ))
            },
        )?;
        let entries: Option<_> = body.get_blocks("provider").map(Locked::of).collect();
        entries.ok_or_else(|| {
            refused(format!("{} has an entry that is not as `init` writes it", path.display()))
        })
    }

    pub(super) fn package_of(&self, provider: &Locked) -> PathBuf {
        self.data
            .join("providers")
            .join(&provider.address)
            .join(&provider.version)
            .join(own_platform())
    }

    pub(super) fn refuse_remote_backend(&self) -> Result<(), Failure> {
        let record = std::fs::read(self.data.join("terraform.tfstate")).unwrap_or_default();
        let record: serde_json::Value = serde_json::from_slice(&record).unwrap_or_default();
        match record["backend"]["type"].as_str().filter(|name| REMOTE_BACKENDS.contains(name)) {
            Some(name) if variable("TF_FORCE_LOCAL_BACKEND").is_none() => Err(refused(format!(
                "the backend `{name}` may run plans remotely, where no rule applies; if this workspace runs them locally, set TF_FORCE_LOCAL_BACKEND=1"
            ))),
            _ => Ok(()),
        }
    }

    /// The selected workspace, unless it is the default one.
    pub(super) fn workspace(&self) -> Option<String> {
        let selected = || std::fs::read_to_string(self.data.join("environment")).ok();
        let name = variable("TF_WORKSPACE")
            .map(|name| name.to_string_lossy().into_owned())
            .or_else(selected)?;
        Some(name.trim().to_owned()).filter(|name| name != "default")
    }
}
