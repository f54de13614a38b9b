//! The `schema-proxy` program.

#[cfg(unix)]
fn main() -> std::process::ExitCode {
    schema_proxy::internal::main()
}

#[cfg(not(unix))]
fn main() -> std::process::ExitCode {
    eprintln!("schema-proxy needs Unix sockets");
    std::process::ExitCode::FAILURE
}
