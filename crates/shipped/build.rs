//! Packs the shipped files. It parses none of them, so a broken overlay never breaks the build.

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
    let folder = variable("OUT_DIR")?;
    let mut source = String::from("&[\n");
    for (number, (name, path)) in files.iter().enumerate() {
        let packed = folder.join(number.to_string());
        std::fs::write(&packed, lz4_flex::block::compress_prepend_size(&std::fs::read(path)?))?;
        _ = writeln!(source, "({name:?}, unpacked!({packed:?})),");
    }
    std::fs::write(folder.join("files.rs"), source + "]")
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
