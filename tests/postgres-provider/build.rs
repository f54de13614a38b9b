//! Compiles the overlay into tables.

fn main() {
    schema_compiler::Build::new("overlays").deny_warnings(true).run();
}
