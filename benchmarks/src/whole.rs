//! `check` and `build` of the largest provider, from its raw schema.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::measure::{in_turns, process};
use crate::{Result, Setup, row, write};

const RULES: &str = r#"
name = "aws"
release = "1.0.0"

[resources."aws_*"]
replace_on_change = ["**.name_prefix"]
insensitive = { "**.policy" = "iam_policy", "**.*_arn" = "case", "**.tags" = "empty", "**.*cidr_block*" = "ip" }
"#;

pub(crate) fn baseline(schema: &Path) -> Result<()> {
    let value: serde_json::Value = serde_json::from_slice(&fs::read(schema)?)?;
    // Freeing it is no part of reading it.
    std::mem::forget(std::hint::black_box(value));
    Ok(())
}

pub(crate) fn overlay(setup: &Setup) -> Result<PathBuf> {
    let folder = setup.scratch.join("aws");
    write(&folder.join("provider.toml"), RULES)?;
    write(&folder.join("upstream/1.0.0.json"), fs::read(&setup.schema)?)?;
    Ok(folder)
}

fn files(folder: &Path) -> Result<Vec<(PathBuf, SystemTime)>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(files(&path)?)
        } else {
            found.push((path.clone(), fs::metadata(path)?.modified()?))
        }
    }
    Ok(found)
}

pub(crate) fn run(setup: &Setup) -> Result<()> {
    let folder = overlay(setup)?;
    let own = std::env::current_exe()?;
    let out = setup.scratch.join("tables");
    let build = || process(&[&setup.compiler, &"build", &folder, &"--out", &out]);
    let [baseline, check, built] = in_turns([
        &|| process(&[&own, &"--baseline", &setup.schema]),
        &|| process(&[&setup.compiler, &"check", &folder]),
        &|| {
            _ = fs::remove_dir_all(&out);
            build()
        },
    ])?;
    row(
        "baseline: the schema into a `serde_json::Value`",
        format!("{:.2} s, {:.0} MiB", baseline.seconds, baseline.mebibytes),
        "",
    );
    row(
        "`check`, with `**` rules",
        format!("{:.2} times the baseline", check.seconds / baseline.seconds),
        "1.0",
    );
    row(
        "`build` into an empty folder",
        format!(
            "{:.2} times the baseline, {:.0} MiB",
            built.seconds / baseline.seconds,
            built.mebibytes
        ),
        "2.5, 120 MiB",
    );

    let before = files(&out)?;
    let lines = before
        .iter()
        .map(|(path, _)| Ok(fs::read_to_string(path)?.lines().count()))
        .sum::<Result<usize>>()?;
    row("its output", format!("{lines} lines in {} files", before.len()), "110,000 lines");
    build()?;
    let touched = files(&out)?.iter().filter(|file| !before.contains(file)).count();
    row("`build` with nothing changed", format!("{touched} files touched"), "0");
    Ok(())
}
