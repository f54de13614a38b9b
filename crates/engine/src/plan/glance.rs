//! What a plan's file says by itself, which takes far less than to have the engine show it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use prost::Message;

use crate::{LARGEST_DOCUMENT, Version};

/// The outline of a saved plan.
pub struct Glance {
    /// It has a delete, or an action that is not known here.
    pub may_delete: bool,
    /// It was made with `-target` or `-exclude`.
    pub is_targeted: bool,
    pub engine_version: Option<Version>,
}

/// The members of the archive's `tfplan` that are read.
#[derive(Clone, PartialEq, Message)]
pub(super) struct PlanFile {
    #[prost(uint64, tag = "1")]
    version: u64,
    #[prost(message, repeated, tag = "3")]
    resource_changes: Vec<ResourceChange>,
    #[prost(bytes, repeated, tag = "5")]
    targets: Vec<Vec<u8>>,
    #[prost(bytes, repeated, tag = "6")]
    exclusions: Vec<Vec<u8>>,
    #[prost(string, tag = "14")]
    engine_version: String,
    #[prost(string, optional, tag = "21")]
    pub(super) timestamp: Option<String>,
}

#[derive(Clone, PartialEq, Message)]
struct ResourceChange {
    #[prost(message, tag = "9")]
    change: Option<Change>,
}

#[derive(Clone, PartialEq, Message)]
struct Change {
    #[prost(uint32, tag = "1")]
    action: u32,
}

impl PlanFile {
    const KNOWN_VERSION: u64 = 3;
    /// The actions up to this one are none, a create, a read and an update.
    const LAST_HARMLESS_ACTION: u32 = 3;

    pub(super) fn of(archive: &mut zip::ZipArchive<File>) -> Option<PlanFile> {
        let mut bytes = Vec::new();
        archive.by_name("tfplan").ok()?.take(LARGEST_DOCUMENT).read_to_end(&mut bytes).ok()?;
        PlanFile::decode(&bytes[..]).ok()
    }
}

impl Glance {
    /// Reads a plan's file, unless it is encrypted or of another format.
    pub fn at(path: &Path) -> Option<Glance> {
        let mut archive = zip::ZipArchive::new(File::open(path).ok()?).ok()?;
        let plan =
            PlanFile::of(&mut archive).filter(|plan| plan.version == PlanFile::KNOWN_VERSION)?;
        let is_harmless = |resource: &ResourceChange| {
            resource
                .change
                .as_ref()
                .is_some_and(|each| each.action <= PlanFile::LAST_HARMLESS_ACTION)
        };
        Some(Glance {
            may_delete: !plan.resource_changes.iter().all(is_harmless),
            is_targeted: !plan.targets.is_empty() || !plan.exclusions.is_empty(),
            engine_version: Version::parse(&plan.engine_version).ok(),
        })
    }
}
