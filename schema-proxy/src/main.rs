//! The `schema-proxy` program.

#[cfg(unix)]
fn main() -> std::process::ExitCode {
    schema_proxy::internal::main(schema_generated::PROVIDERS)
}

#[cfg(not(unix))]
fn main() -> std::process::ExitCode {
    eprintln!("schema-proxy needs Unix sockets");
    std::process::ExitCode::FAILURE
}
