#[derive(schema_macros::Resource)]
struct NoTable {}

#[derive(schema_macros::Resource)]
#[resource(table = schema_tests::awkward::server::RESOURCE)]
struct Twice {
    label: Option<String>,
    #[resource(rename = "label")]
    title: Option<String>,
    #[resource(skip)]
    cache: bool,
}

#[derive(schema_macros::Block)]
#[block(table = schema_tests::awkward::server::RESOURCE, path = "tree")]
enum NoStruct {}

fn main() {}
