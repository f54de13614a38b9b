//! Compiles the overlays that only the tests use.

fn main() {
    schema_compiler::Build::new("overlays").deny_warnings(true).run();
    let out = std::path::PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
    schema_compiler::Build::new("unruled").out_dir(out.join("unruled")).deny_warnings(true).run();
}
