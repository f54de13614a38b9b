//! The keys of `provider.toml` that say which schema the rules are held against.

use std::sync::Arc;

use super::node::{self, Node};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::model::Version;
use crate::source::{Located, Source};

#[doc(hidden)]
pub const PROVIDER_FILE: &str = "provider.toml";
pub(crate) const FILE_KEYS: &[&str] = &[
    "format",
    "name",
    "place",
    "probe",
    "publish",
    "release",
    "resources",
    "scope",
    "serve",
    "structs",
];
const FORMAT: u32 = 1;

#[doc(hidden)]
#[derive(Clone)]
pub struct Header {
    pub name: Located<String>,
    pub release: Located<Version>,
}

/// The keys that are there and sound.
#[derive(Default)]
pub(crate) struct PartialHeader {
    pub(crate) name: Option<Located<String>>,
    pub(crate) release: Option<Located<Version>>,
}

/// What a `provider.toml` says of a folder that may be a layer, which needs no `release`.
#[doc(hidden)]
pub struct Nameplate {
    pub name: Located<String>,
    pub release: Option<Located<Version>>,
}

/// Nothing in the folder can be judged, since it may mean something else.
pub(crate) struct NewerFormat;

impl PartialHeader {
    pub(crate) fn read(
        source: &Arc<Source>,
        has_snapshots: bool,
        sink: &mut Diagnostics,
    ) -> Result<PartialHeader, NewerFormat> {
        let Some(tree) = node::parse(source, sink) else { return Ok(PartialHeader::default()) };
        let root = Node::root(source, &tree);
        refuse_newer_format(&root, sink)?;
        let needs_release =
            has_snapshots && !source.layer.is_users() || root.get("release").is_some();
        let release = if needs_release { sink.keep(release(&root)) } else { None };
        Ok(PartialHeader { name: sink.keep(name(&root)), release })
    }
}

impl Nameplate {
    pub fn read(source: &Arc<Source>, sink: &mut Diagnostics) -> Option<Nameplate> {
        let tree = node::parse(source, sink)?;
        let root = Node::root(source, &tree);
        refuse_newer_format(&root, sink).ok()?;
        let release = root.get("release").and_then(|_| sink.keep(release(&root)));
        Some(Nameplate { name: sink.keep(name(&root))?, release })
    }
}

fn refuse_newer_format(root: &Node<'_>, sink: &mut Diagnostics) -> Result<(), NewerFormat> {
    let Some(Err(error)) = root.get("format").map(|node| check_format(&node)) else {
        return Ok(());
    };
    let is_newer = error.code == Code::NewerFormat;
    sink.push(error);
    if is_newer { Err(NewerFormat) } else { Ok(()) }
}

fn name(root: &Node<'_>) -> Result<Located<String>, Diagnostic> {
    let node = root.require("name")?;
    let name = Header::check_name(node.text()?).map_err(|cause| node.invalid(cause.to_string()))?;
    Ok(node.locate(name.to_owned()))
}

fn release(root: &Node<'_>) -> Result<Located<Version>, Diagnostic> {
    let node = root.require("release")?;
    let version = Version::parse(node.text()?).map_err(|cause| node.invalid(cause.to_string()))?;
    Ok(node.locate(version))
}

/// The error for a text that cannot be a provider's name.
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is no provider's name: use letters, digits, `-` and `_`")]
pub struct NoProviderName(String);

impl Header {
    /// A provider's name becomes that of a module, a folder and a cargo feature.
    pub fn check_name(name: &str) -> Result<&str, NoProviderName> {
        let is_plain = name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
        if is_plain { Ok(name) } else { Err(NoProviderName(name.to_owned())) }
    }
}

fn check_format(node: &Node<'_>) -> Result<(), Diagnostic> {
    match node.count(u32::MAX)? {
        0 => Err(node.invalid("overlay formats start at 1")),
        FORMAT => Ok(()),
        newer => {
            let message = format!(
                "this is overlay format {newer}, and this schema-compiler reads up to {FORMAT}"
            );
            Err(Diagnostic::error(Code::NewerFormat, message)
                .at(&node.value_span())
                .help("update schema-compiler"))
        }
    }
}
