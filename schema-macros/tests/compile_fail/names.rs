mod tables;

#[derive(schema_macros::Resource)]
#[resource(table = tables::GROUP_ROLES)]
struct Mistyped {
    realm_id: String,
    gruop_id: String,
    role_ids: Vec<String>,
}

#[derive(schema_macros::Resource)]
#[resource(table = tables::GROUP_ROLES)]
struct Incomplete {
    realm_id: String,
}

#[derive(schema_macros::Block)]
#[block(table = tables::SERVER, path = "trees")]
struct Lost {
    country: Option<String>,
}

#[derive(schema_macros::Resource)]
#[resource(table = tables::SERVER)]
struct Twice {
    r#type: String,
    server_url: String,
    #[resource(rename = "serverURL")]
    url: String,
}

fn main() {}
