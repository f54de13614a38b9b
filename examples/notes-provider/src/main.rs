//! A provider that keeps notes as files. Run by hand, it shows what it does in a temporary folder.

mod demo;
#[cfg(test)]
mod tests;

mod listing;
mod note;

include!(concat!(env!("OUT_DIR"), "/tables/mod.rs"));

fn provider() -> schema_provider::Provider {
    schema_provider::Provider::new(&notes::PROVIDER)
        .resource::<notes::note::structs::Note>()
        .data_source::<notes::data_sources::listing::structs::Listing>()
}

fn main() -> schema_provider::Result<()> {
    let is_bare = std::env::args_os().len() == 1 && !schema_provider::is_started_by_engine();
    if is_bare { demo::run() } else { provider().serve() }
}
