//! What the tables and the derives cost a user's `cargo check`.

use std::path::Path;

use crate::measure::{in_turns, process};
use crate::{Result, Setup, row, whole, write};

const FIELDS: usize = 300;

pub(crate) fn run(setup: &Setup) -> Result<()> {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let manifest = setup.scratch.join("user/Cargo.toml");
    let source = setup.scratch.join("user/src");
    let dependency = |name: &str| format!("{name} = {{ path = {:?} }}\n", workspace.join(name));
    let package = "[package]\nname = \"user\"\nedition = \"2024\"\n\n[profile.dev]\nincremental = false\n\n[dependencies]\n";
    write(
        &manifest,
        [package, &dependency("schema-runtime"), &dependency("schema-macros")].concat(),
    )?;
    std::fs::copy(workspace.join("Cargo.lock"), manifest.with_file_name("Cargo.lock"))?;
    let target = workspace.join("target/bench");
    let check = |code: &str| {
        write(&source.join("lib.rs"), format!("#![deny(warnings)]\n{code}"))?;
        process(&[&"cargo", &"check", &"--manifest-path", &manifest, &"--target-dir", &target])
    };
    check("")?;

    process(&[&setup.compiler, &"build", &whole::overlay(setup)?, &"--out", &source])?;
    let tables = check("include!(\"mod.rs\");")?;
    row(
        "`cargo check` of the output, with warnings denied",
        format!("{:.0} MiB, {:.0} s", tables.mebibytes, tables.seconds),
        "1 GiB",
    );

    let each = |line: fn(usize) -> String| (0..FIELDS).map(line).collect::<String>();
    let rows = each(|n| format!("optional(\"someField{n:03}Name\", Type::String),"));
    let table = format!(
        "use schema_runtime::table::*; pub static TABLE: Resource = Resource::new(\"t\", &Block::new(&[{rows}]));"
    );
    let item = format!(
        "pub struct Wide {{ {} }}",
        each(|n| format!("pub some_field{n:03}_name: Option<String>,"))
    );
    let [plain, derived] = in_turns([&|| check(&format!("{table} {item}")), &|| {
        check(&format!(
            "{table} #[derive(schema_macros::Resource)] #[resource(table = TABLE)] {item}"
        ))
    }])?;
    row(
        "a derive of 300 fields adds to `cargo check`",
        format!("{:.2} s", derived.seconds - plain.seconds),
        "2 s",
    );
    Ok(())
}
