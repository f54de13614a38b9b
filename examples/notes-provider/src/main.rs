//! A provider that keeps notes as files. Run by hand, it shows what it does in a temporary folder.

mod demo;
mod note;
#[cfg(test)]
mod tests;

use schema_provider::{Provider, Result};

include!(concat!(env!("OUT_DIR"), "/tables/mod.rs"));

fn provider() -> Provider {
    Provider::new(&notes::PROVIDER).resource::<note::Note>()
}

fn main() -> Result<()> {
    if schema_provider::is_started_by_engine() { provider().serve() } else { demo::run() }
}
