//! botocore's service models, which say what each call of an API takes and returns.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::Deserialize;
use serde::de::DeserializeOwned;

const FILE_NAMES: [&str; 2] = ["service-2.json", "service-2.json.gz"];

/// Why a folder gives no models.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum NoModels {
    #[error("cannot read {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
    #[error("it has no `SERVICE/VERSION/{}`, as botocore's folder `data` has", FILE_NAMES[0])]
    None,
}

/// The latest model of each service in a folder. Each is read whole when it is first needed.
pub struct Models(Vec<Entry>);

struct Entry {
    file: PathBuf,
    signing_name: String,
    model: OnceLock<Option<Model>>,
}

#[derive(Deserialize)]
struct Head {
    metadata: Metadata,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Metadata {
    endpoint_prefix: String,
    signing_name: Option<String>,
    pub(super) protocol: String,
    pub(super) service_id: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Model {
    pub(super) metadata: Metadata,
    pub(super) operations: BTreeMap<String, Operation>,
    pub(super) shapes: BTreeMap<String, Shape>,
}

#[derive(Deserialize)]
pub(super) struct Operation {
    pub(super) http: Route,
    pub(super) input: Option<Member>,
    pub(super) output: Option<Member>,
    #[serde(default)]
    pub(super) errors: Vec<Member>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Route {
    pub(super) method: String,
    pub(super) request_uri: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Member {
    pub(super) shape: String,
    pub(super) location: Option<Location>,
    pub(super) location_name: Option<String>,
    pub(super) result_wrapper: Option<String>,
    #[serde(default)]
    pub(super) flattened: bool,
    #[serde(default)]
    pub(super) idempotency_token: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Location {
    Header,
    Uri,
    Querystring,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Shape {
    #[serde(rename = "type")]
    pub(super) kind: Kind,
    #[serde(default)]
    pub(super) members: BTreeMap<String, Member>,
    pub(super) member: Option<Member>,
    #[serde(default)]
    pub(super) required: Vec<String>,
    #[serde(default, rename = "enum")]
    pub(super) values: Vec<String>,
    pub(super) payload: Option<String>,
    #[serde(default)]
    pub(super) flattened: bool,
    #[serde(default)]
    pub(super) union: bool,
    pub(super) error: Option<ErrorTraits>,
}

#[derive(Deserialize)]
pub(super) struct ErrorTraits {
    pub(super) code: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Kind {
    Structure,
    List,
    String,
    Boolean,
    Integer,
    Long,
    #[serde(other)]
    Other,
}

impl Models {
    /// Finds the models in `folder`.
    pub fn open(folder: &Path) -> Result<Models, NoModels> {
        let mut entries = Vec::new();
        for service in sorted_entries(folder)? {
            let versions = sorted_entries(&service).unwrap_or_default();
            let mut files =
                versions.iter().rev().flat_map(|version| FILE_NAMES.map(|name| version.join(name)));
            let Some(file) = files.find(|file| file.is_file()) else { continue };
            let Head { metadata } =
                read(&file).map_err(|error| NoModels::Unreadable(file.clone(), error))?;
            let signing_name = metadata.signing_name.unwrap_or(metadata.endpoint_prefix);
            entries.push(Entry { file, signing_name, model: OnceLock::new() });
        }
        if entries.is_empty() { Err(NoModels::None) } else { Ok(Models(entries)) }
    }

    /// Those of the services whose requests are signed under this name.
    pub(super) fn signed_as(&self, name: &str) -> Vec<&Model> {
        let entries = self.0.iter().filter(|entry| entry.signing_name.eq_ignore_ascii_case(name));
        entries
            .filter_map(|entry| entry.model.get_or_init(|| read(&entry.file).ok()).as_ref())
            .collect()
    }
}

fn sorted_entries(folder: &Path) -> Result<Vec<PathBuf>, NoModels> {
    let entries =
        std::fs::read_dir(folder).map_err(|error| NoModels::Unreadable(folder.into(), error))?;
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths)
}

fn read<T: DeserializeOwned>(file: &Path) -> io::Result<T> {
    let mut bytes = std::fs::read(file)?;
    if file.extension().is_some_and(|extension| extension == "gz") {
        let packed = std::mem::take(&mut bytes);
        flate2::read::GzDecoder::new(&packed[..]).read_to_end(&mut bytes)?;
    }
    Ok(serde_json::from_slice(&bytes)?)
}

impl Model {
    pub(super) fn shape_of(&self, member: Option<&Member>) -> Option<&Shape> {
        self.shapes.get(&member?.shape)
    }
}

impl Member {
    /// Its name on the wire, given its name in the model.
    pub(super) fn wire_name<'m>(&'m self, name: &'m str) -> &'m str {
        self.location_name.as_deref().unwrap_or(name)
    }
}
