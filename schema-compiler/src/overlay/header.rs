//! The keys of `provider.toml` that say which schema the rules are held against.

use std::sync::Arc;

use super::Located;
use super::node::{self, Node};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::model::Version;
use crate::source::Source;

pub(crate) const PROVIDER_FILE: &str = "provider.toml";
const FORMAT: u32 = 1;

pub(crate) struct Header {
    pub(crate) name: Located<String>,
    pub(crate) release: Located<Version>,
}

impl Header {
    pub(crate) fn read(source: &Arc<Source>, sink: &mut Diagnostics) -> Option<Header> {
        let tree = node::parse(source, sink)?;
        let root = Node::root(source, &tree);
        if let Some(node) = root.get("format") {
            sink.keep(check_format(&node))?;
        }
        let name = root.require("name").and_then(|node| {
            Header::check_name(node.text()?)
                .map(|name| node.locate(name.to_owned()))
                .map_err(|cause| node.invalid(cause))
        });
        let release = root.require("release").and_then(|node| {
            Version::parse(node.text()?).map(|version| node.locate(version)).map_err(|cause| node.invalid(cause))
        });
        let (name, release) = (sink.keep(name), sink.keep(release));
        Some(Header { name: name?, release: release? })
    }

    /// A provider's name becomes that of a module, a folder and a cargo feature.
    pub(crate) fn check_name(name: &str) -> Result<&str, String> {
        let is_plain = name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
        if is_plain {
            Ok(name)
        } else {
            Err(format!("`{name}` is no provider's name: use letters, digits, `-` and `_`"))
        }
    }
}

fn check_format(node: &Node<'_>) -> Result<(), Diagnostic> {
    match node.count(u32::MAX)? {
        0 => Err(node.invalid("overlay formats start at 1")),
        FORMAT => Ok(()),
        newer => {
            let message = format!("this is overlay format {newer}, and this schema-compiler reads up to {FORMAT}");
            Err(Diagnostic::error(Code::NewerFormat, message).at(&node.value_span()).help("update schema-compiler"))
        }
    }
}
