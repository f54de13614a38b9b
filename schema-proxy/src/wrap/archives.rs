//! A mirror's packages as zip files with their checksums, which a registry or a mirror on the network
//! takes.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use aws_lc_rs::digest::{Context, SHA256};
use schema_plugin::package::PROGRAM_PREFIX;
use serde_json::{Map, json};
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipWriter};

use super::files::{all_below, write_whole};
use super::mirror::{Package, archives_in};

/// A provider may have a gigabyte, so speed counts.
const LEVEL: i64 = 2;

/// Packs the finished package in `mirror`, and lists it beside the provider's other ones.
pub(super) fn add(mirror: &Path, package: &Package) -> io::Result<()> {
    let Package { address, name, version, platform, .. } = package;
    let folder = mirror.join(address);
    let archive = folder.join(format!("{PROGRAM_PREFIX}{name}_{version}_{platform}.zip"));
    write_whole(&archive, |file| pack(&folder.join(version).join(platform), file))?;
    write_lists(&folder, name, version)
}

/// The same files give the same bytes.
fn pack(package: &Path, file: &mut File) -> io::Result<()> {
    let mut archive = ZipWriter::new(io::BufWriter::new(file));
    for (name, path) in all_below(package)? {
        let about = path.metadata()?;
        let mode = if about.permissions().mode() & 0o100 == 0 { 0o644 } else { 0o755 };
        let options = SimpleFileOptions::default()
            .compression_level(Some(LEVEL))
            .last_modified_time(DateTime::default())
            .large_file(about.len() >= u32::MAX.into())
            .unix_permissions(mode);
        if about.is_file() {
            archive.start_file(name.to_string_lossy(), options)?;
            io::copy(&mut File::open(path)?, &mut archive)?;
        }
    }
    archive.finish()?.flush()
}

/// An earlier `wrap` may have left other releases and platforms there.
fn write_lists(folder: &Path, name: &str, version: &str) -> io::Result<()> {
    let mut versions = BTreeMap::new();
    let mut sums = String::new();
    let mut archives = Map::new();
    for (own_version, platform, path) in archives_in(name, folder)? {
        if own_version == version {
            let sum = checksum(&path)?;
            let file = path.file_name().unwrap_or_default().to_string_lossy();
            sums += &format!("{sum}  {file}\n");
            archives.insert(platform, json!({"url": file, "hashes": [format!("zh:{sum}")]}));
        }
        versions.insert(own_version, json!({}));
    }
    fs::write(folder.join(format!("{PROGRAM_PREFIX}{name}_{version}_SHA256SUMS")), sums)?;
    fs::write(folder.join(format!("{version}.json")), json!({"archives": archives}).to_string())?;
    fs::write(folder.join("index.json"), json!({"versions": versions}).to_string())
}

fn checksum(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?;
    let mut context = Context::new(&SHA256);
    let mut buffer = vec![0; 1 << 16];
    while let length @ 1.. = file.read(&mut buffer)? {
        context.update(&buffer[..length]);
    }
    Ok(hex::encode(context.finish()))
}
