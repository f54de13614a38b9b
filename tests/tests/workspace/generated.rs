//! The checked-in tables are what the overlays give today.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use schema_compiler::Build;
use schema_compiler::internal::with_tables;

const CURE: &str = "run `schema-compiler build`";

fn in_workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The text of each file below `root`, by its path from there.
fn files(root: &Path) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else {
                found.insert(
                    path.strip_prefix(root).unwrap().to_owned(),
                    fs::read_to_string(&path).unwrap(),
                );
            }
        }
    }
    found
}

/// The lines between what the two texts share at the start and at the end.
fn difference(old: &str, new: &str) -> String {
    const MOST_SHOWN: usize = 20;
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let end = old[start..]
        .iter()
        .rev()
        .zip(new[start..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    let side = |sign: char, lines: &[&str]| -> String {
        lines[start..lines.len() - end]
            .iter()
            .take(MOST_SHOWN)
            .map(|line| format!("{sign}{line}\n"))
            .collect()
    };
    format!("from line {}:\n{}{}", start + 1, side('-', &old), side('+', &new))
}

#[test]
fn the_compiled_tables_equal_those_built_in_memory() {
    with_tables(&in_workspace("overlays"), |built| {
        let outline = |providers: &[&schema_runtime::Provider<'_>]| -> Vec<_> {
            providers
                .iter()
                .map(|each| {
                    format!("{} {}: {}", each.name(), each.release(), each.resources().len())
                })
                .collect()
        };
        assert_eq!(outline(schema_generated::PROVIDERS), outline(built), "{CURE}");
        for (compiled, built) in schema_generated::PROVIDERS.iter().zip(built) {
            assert_eq!(compiled.place(), built.place(), "{CURE}");
            for (compiled, built) in compiled.resources().iter().zip(built.resources()) {
                let shown = || difference(&format!("{compiled:#?}"), &format!("{built:#?}"));
                assert!(
                    compiled == built,
                    "the table of `{}` differs {}{CURE}",
                    built.name(),
                    shown()
                );
            }
        }
    })
    .unwrap();
}

#[test]
fn the_generated_source_is_not_stale() {
    let checked_in = files(&in_workspace("generated/src"));
    let copy = tempfile::tempdir().unwrap();
    let out = copy.path().join("src");
    // A build reads the providers' features from the manifest.
    fs::copy(in_workspace("generated/Cargo.toml"), copy.path().join("Cargo.toml")).unwrap();
    // The copy brings the hand-written files along, and any generated one that a build would
    // remove.
    for (path, text) in &checked_in {
        let path = out.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    Build::new(in_workspace("overlays")).out_dir(&out).try_run().unwrap();

    let built = files(&out);
    let paths =
        checked_in.keys().chain(built.keys().filter(|path| !checked_in.contains_key(*path)));
    let stale = paths.filter(|path| checked_in.get(*path) != built.get(*path)).map(|path| {
        let [old, new] =
            [&checked_in, &built].map(|side| side.get(path).map_or("", String::as_str));
        format!("generated/src/{}, {}", path.display(), difference(old, new))
    });
    let stale: String = stale.collect();
    assert!(stale.is_empty(), "{stale}{CURE}");
}
