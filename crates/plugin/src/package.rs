//! A provider's package: a folder with a program called `terraform-provider-NAME`, perhaps with
//! `_vVERSION`.

use std::path::{Path, PathBuf};

use schema_engine::Version;

pub const PROGRAM_PREFIX: &str = "terraform-provider-";
/// The folder beside the proxy that holds the real package.
pub const UPSTREAM: &str = "upstream";

/// The provider's name in a program's, and what follows it.
pub fn split_program_name(program: &Path) -> Option<(&str, &str)> {
    let rest = program.file_name()?.to_str()?.strip_prefix(PROGRAM_PREFIX)?;
    Some(rest.split_at(rest.find(['_', '.']).unwrap_or(rest.len())))
}

/// The program of the provider `name` in `folder`, as the engine would choose it.
pub fn program_in(folder: &Path, name: &str) -> Option<PathBuf> {
    let entries = folder.read_dir().ok()?.filter_map(|entry| Some(entry.ok()?.path()));
    entries
        .filter(|path| {
            split_program_name(path).is_some_and(|(own, _)| own == name) && path.is_file()
        })
        .min()
}

/// The path by which the engine started this program. Unlike `current_exe`, it stays in the package
/// if that has a link.
pub fn own_path() -> PathBuf {
    std::env::args_os().next().unwrap_or_default().into()
}

/// The version in a program's name, if it has one.
pub fn version_in(program: &Path) -> Option<Version> {
    let (_, rest) = split_program_name(program)?;
    // A name may go on with `_x5`, for the protocol.
    Version::parse(rest.strip_prefix("_v")?.split('_').next()?).ok()
}

/// As the engines name it.
pub fn own_platform() -> String {
    let system = std::env::consts::OS.replace("macos", "darwin");
    let processor = match std::env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        other => other,
    };
    format!("{system}_{processor}")
}
