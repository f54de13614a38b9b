//! The `schema-compiler` program.

fn main() -> std::process::ExitCode {
    schema_compiler::internal::main()
}
