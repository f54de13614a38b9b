mod tables;

#[derive(schema_macros::Resource)]
struct NoTable {}

#[derive(schema_macros::Resource)]
#[resource(table = tables::SERVER)]
struct Twice {
    label: Option<String>,
    #[resource(rename = "label")]
    title: Option<String>,
    #[resource(skip)]
    cache: bool,
}

#[derive(schema_macros::Block)]
#[block(table = tables::SERVER, path = "tree")]
enum NoStruct {}

fn main() {}
