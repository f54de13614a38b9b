//! Compiles the overlays that only the tests use.

fn main() {
    schema_compiler::Build::new("overlays").deny_warnings(true).run();
}
