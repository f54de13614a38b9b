//! Lists the shipped files. It reads none of them, so a broken overlay never breaks the build.

use std::fmt::Write;
use std::io;
use std::path::{Path, PathBuf};

fn main() -> io::Result<()> {
    let variable =
        |name| std::env::var_os(name).map(PathBuf::from).ok_or_else(|| io::Error::other(name));
    let package = variable("CARGO_MANIFEST_DIR")?;
    // A package has a copy of its own, which `scripts/release` makes.
    let copy = package.join("overlays");
    let root = if copy.is_dir() { copy } else { package.join("../../overlays") };
    println!("cargo::rerun-if-changed={}", root.display());

    let mut files = Vec::new();
    collect(&root, "", &mut files)?;
    files.sort();
    let mut source = String::from("&[\n");
    for (name, path) in files {
        _ = writeln!(source, "({name:?}, include_str!({path:?})),");
    }
    std::fs::write(variable("OUT_DIR")?.join("files.rs"), source + "]")
}

fn collect(folder: &Path, prefix: &str, files: &mut Vec<(String, PathBuf)>) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        let path = entry.path();
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with(['.', '#', '~']) {
            continue;
        } else if path.is_dir() {
            collect(&path, &format!("{prefix}{name}/"), files)?;
        } else if name.ends_with(".toml") || name.ends_with(".json") {
            files.push((format!("{prefix}{name}"), path));
        }
    }
    Ok(())
}
