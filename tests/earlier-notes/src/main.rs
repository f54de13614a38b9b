//! The provider that the last release's guide has its reader write. It must compile unchanged.

mod note;
#[cfg(test)]
mod tests;

include!(concat!(env!("OUT_DIR"), "/tables/mod.rs"));

fn provider() -> schema_provider::Provider {
    schema_provider::Provider::new(&notes::PROVIDER).resource::<note::Note>()
}

fn main() {
    provider().serve()
}
