mod tables;

#[derive(schema_macros::Resource)]
#[resource(table = tables::SERVER)]
struct Server {
    server_url: Vec<String>,
    r#type: String,
    disk_size: Option<f64>,
    label: String,
    password: Option<String>,
    rules: Vec<Node>,
}

#[derive(schema_macros::Block)]
#[block(table = tables::SERVER, path = "tree")]
struct Node {
    label: Option<String>,
}

fn main() {}
