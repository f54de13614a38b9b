//! Writes the Rust for each `.proto` file. With `--check`, it fails where that would change a file.

use std::error::Error;
use std::fs;
use std::path::Path;

/// The crates that have a `proto` folder. Each gets a `src/generated`.
const CRATES: [&str; 2] = ["crates/plugin", "schema-provider"];

/// The messages that other crates splice or read in part, and so declare by hand.
const DECLARED_BY_HAND: [(&str, &str); 3] = [
    (".terraform.DynamicValue", "::schema_engine::terraform::value::DynamicValue"),
    (".terraform.Nesting", "::schema_engine::terraform::schema::messages::Nesting"),
    (".terraform.RawState", "::schema_plugin::wire::messages::RawState"),
];

fn main() -> Result<(), Box<dyn Error>> {
    let only_checks = std::env::args().any(|argument| argument == "--check");
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for folder in CRATES {
        let scratch = tempfile::tempdir()?;
        generate(&root.join(folder).join("proto"), scratch.path())?;
        for entry in scratch.path().read_dir()? {
            let entry = entry?;
            let fresh = fs::read(entry.path())?;
            let file = Path::new(folder).join("src/generated").join(entry.file_name());
            if !only_checks {
                fs::write(root.join(&file), fresh)?;
            } else if fs::read(root.join(&file))? != fresh {
                return Err(format!("{} is stale: run this with no option", file.display()).into());
            }
        }
    }
    Ok(())
}

fn generate(sources: &Path, into: &Path) -> Result<(), Box<dyn Error>> {
    let mut files = Vec::new();
    for entry in sources.read_dir()? {
        files.push(entry?.file_name());
    }
    files.sort();

    let mut config = prost_build::Config::new();
    config.out_dir(into).bytes(["."]).btree_map(["."]);
    for (message, path) in DECLARED_BY_HAND {
        config.extern_path(message, path);
    }
    Ok(config.compile_fds(protox::compile(files, [sources])?)?)
}
