//! The proxy that `wrap --plugin` puts into a package. It has no overlay built in.

#[cfg(unix)]
fn main() -> std::process::ExitCode {
    schema_proxy::internal::plugin_main()
}

#[cfg(not(unix))]
fn main() -> std::process::ExitCode {
    eprintln!("schema-proxy needs Unix sockets");
    std::process::ExitCode::FAILURE
}
