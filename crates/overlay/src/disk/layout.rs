//! Finds the providers' folders. Rules that lie elsewhere are never read, and must not look as if
//! they held.

use std::path::{Path, PathBuf};

use toml::de::DeTable;

use super::{LARGEST_OVERLAY, files_with, is_provider_folder, read_text, visible_entries};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::folder::PROVIDER_FILE;
use crate::probed;

/// How many levels of folders are searched for rules that are out of place.
const MOST_LEVELS: usize = 3;

/// `root` itself if it is one provider's folder, and else those in it.
pub(super) fn provider_folders(root: &Path, sink: &mut Diagnostics) -> Vec<PathBuf> {
    let Some(entries) = sink.keep(visible_entries(root)) else { return Vec::new() };
    if is_provider_folder(root) {
        return vec![root.to_owned()];
    }
    let (folders, others): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|entry| is_provider_folder(entry));
    if folders.is_empty() {
        let error = Diagnostic::error(
            Code::WrongFile,
            format!("neither it nor a folder in it has a `{PROVIDER_FILE}`"),
        );
        let help = "`schema-compiler import` starts a provider's folder. A layer's file needs only `name = \"PROVIDER\"`";
        sink.push(error.in_file(root).help(help));
        return Vec::new();
    }
    let mut strays = Vec::new();
    add_rule_files(root, &mut strays);
    for other in &others {
        search(other, MOST_LEVELS, &mut strays);
    }
    for path in strays {
        let error = Diagnostic::error(
            Code::WrongFile,
            "these rules are in no provider's folder, so they are not read",
        );
        let help = format!(
            "rules go in a folder directly in `{}`, beside a `{PROVIDER_FILE}` that has the provider's `name`",
            root.display()
        );
        sink.push(error.in_file(&path).help(help));
    }
    folders
}

fn search(folder: &Path, levels: usize, found: &mut Vec<PathBuf>) {
    if levels == 0 || !folder.is_dir() {
        return;
    }
    add_rule_files(folder, found);
    for inner in visible_entries(folder).unwrap_or_default() {
        search(&inner, levels - 1, found);
    }
}

/// Adds the files in `folder` that hold rules. Any other TOML is some other program's.
fn add_rule_files(folder: &Path, found: &mut Vec<PathBuf>) {
    for path in files_with("toml", folder).unwrap_or_default() {
        let text = read_text(&path, LARGEST_OVERLAY).unwrap_or_default();
        let (table, _) = DeTable::parse_recoverable(&text);
        let has_rules =
            ["resources", "resource"].iter().any(|key| table.get_ref().contains_key(*key));
        if path.ends_with(PROVIDER_FILE) || has_rules {
            found.push(path);
        }
    }
    if folder.ends_with(probed::FOLDER) {
        found.extend(files_with("json", folder).unwrap_or_default());
    }
}

/// Warns of each TOML file in a subfolder of a provider's folder.
pub(super) fn warn_of_nested_rules(folder: &Path, sink: &mut Diagnostics) {
    let mut folders = vec![folder.to_owned()];
    for _ in 0..MOST_LEVELS {
        folders =
            folders.iter().flat_map(|outer| visible_entries(outer).unwrap_or_default()).collect();
        folders.retain(|path| path.is_dir());
        for path in folders.iter().flat_map(|inner| files_with("toml", inner).unwrap_or_default()) {
            let warning =
                Diagnostic::warning(Code::Runtime(schema_runtime::Code::Skipped), "it is not read");
            sink.push(
                warning
                    .in_file(&path)
                    .help(format!("rules go in the folder that has `{PROVIDER_FILE}`")),
            );
        }
    }
}
