//! A provider for PostgreSQL, with each thing that a published one needs.

mod client;
mod role;
mod roles;
mod schema;
mod table;

include!(concat!(env!("OUT_DIR"), "/tables/mod.rs"));

fn main() {
    schema_provider::Provider::new(&postgres::PROVIDER)
        .resource::<postgres::role::structs::Role>()
        .resource::<schema::Schema>()
        .resource::<postgres::table::structs::Table>()
        .data_source::<postgres::data_sources::roles::structs::Roles>()
        .serve()
}
