//! A proxy with no rules.

static NOTHING: schema_runtime::Provider = schema_runtime::Provider::new("local", "2.9.0", &[]);

fn main() {
    #[cfg(unix)]
    schema_proxy::serve(&NOTHING)
}
