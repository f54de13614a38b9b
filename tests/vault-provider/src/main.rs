//! The plugin.

fn main() {
    vault_provider::provider().serve()
}
