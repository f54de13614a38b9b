//! `[publish]`: what registries show of a provider.

use schema_runtime::table::About;

use crate::diagnostic::Diagnostic;
use crate::syntax::node::Node;
use crate::syntax::reader::Reader;

const KEY: &str = "publish";
const ENTRIES: [(&str, About); 8] = [
    ("description", About::Description),
    ("download_url", About::DownloadUrl),
    ("homepage", About::Homepage),
    ("language", About::Language),
    ("license", About::License),
    ("publisher", About::Publisher),
    ("repository", About::Repository),
    ("source", About::Source),
];

pub(super) type Published<'a> = &'a [(About, &'a str)];

pub(super) fn keys() -> Vec<&'static str> {
    ENTRIES.iter().map(|(key, _)| *key).collect()
}

pub(super) fn read<'a>(reader: &mut Reader<'_, 'a>, root: &Node<'_>) -> Option<Published<'a>> {
    let table = root.get(KEY)?;
    table.only(&keys(), reader.sink);
    let mut entries = Vec::new();
    for (key, about) in ENTRIES {
        let text = reader.optional(&table, key, |reader, node| match about {
            About::Language => read_languages(reader, node),
            About::Source => read_source(reader, node),
            _ => reader.text(node),
        });
        entries.extend(text.map(|text| (about, text)));
    }
    Some(reader.arena.alloc_slice_copy(&entries))
}

fn read_languages<'a>(reader: &Reader<'_, 'a>, node: &Node<'_>) -> Result<&'a str, Diagnostic> {
    for language in node.entries()? {
        language.entries()?;
    }
    reader.json(node)
}

/// It goes into HCL and into a shell's command as it is.
fn read_source<'a>(reader: &Reader<'_, 'a>, node: &Node<'_>) -> Result<&'a str, Diagnostic> {
    let source = reader.text(node)?;
    let is_part = |part: &str| {
        !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c))
    };
    if !(2..=3).contains(&source.split('/').count()) || !source.split('/').all(is_part) {
        return Err(node.invalid("`source` is `NAMESPACE/NAME`, or `HOST/NAMESPACE/NAME`"));
    }
    Ok(source)
}
