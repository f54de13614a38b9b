//! What `run` keeps between runs under Pulumi, in a folder of its own in Pulumi's home. All of it
//! can be made again, so nothing fails for want of it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use aws_lc_rs::digest::{Context, SHA256};

pub(crate) const FOLDER: &str = "schema-proxy";

pub(crate) struct Cache(PathBuf);

impl Cache {
    pub(crate) fn in_home(home: &Path) -> Cache {
        Cache(home.join(FOLDER))
    }

    pub(crate) fn mapping(&self, key: &str) -> Option<Vec<u8>> {
        fs::read(self.0.join("mappings").join(key)).ok()
    }

    pub(crate) fn keep_mapping(&self, key: &str, json: &[u8]) {
        let folder = self.0.join("mappings");
        let write = || {
            fs::create_dir_all(&folder)?;
            let mut file = tempfile::NamedTempFile::new_in(&folder)?;
            file.write_all(json)?;
            Ok::<_, std::io::Error>(file.persist(folder.join(key))?)
        };
        _ = write();
    }

    /// For the engine's copies of schemas, which differ with the rules that generate names.
    pub(crate) fn schemas(&self, rules_digest: &str) -> Option<PathBuf> {
        Some(self.0.join("schemas").join(rules_digest))
            .filter(|folder| fs::create_dir_all(folder).is_ok())
    }
}

/// Fit for a file's name.
pub(crate) fn digest<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> String {
    let mut context = Context::new(&SHA256);
    for part in parts {
        context.update(&part.as_ref().len().to_be_bytes());
        context.update(part.as_ref());
    }
    hex::encode(&context.finish().as_ref()[..16])
}
