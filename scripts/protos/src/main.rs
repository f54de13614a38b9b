//! Writes the Rust for each `.proto` file. Run it in the root of the repository, and then `cargo fmt`.

use std::error::Error;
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
    for folder in CRATES.map(Path::new) {
        let sources = folder.join("proto");
        let mut files = Vec::new();
        for entry in sources.read_dir()? {
            files.push(entry?.file_name());
        }
        files.sort();

        let mut config = prost_build::Config::new();
        config.out_dir(folder.join("src/generated")).bytes(["."]).btree_map(["."]);
        for (message, path) in DECLARED_BY_HAND {
            config.extern_path(message, path);
        }
        config.compile_fds(protox::compile(files, [sources])?)?;
    }
    Ok(())
}
