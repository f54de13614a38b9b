use schema_generated::{keycloak::group_roles, tls::cert_request};

#[derive(schema_macros::Resource)]
#[resource(table = group_roles::RESOURCE)]
struct Mistyped {
    realm_id: String,
    gruop_id: String,
    role_ids: Vec<String>,
}

#[derive(schema_macros::Resource)]
#[resource(table = group_roles::RESOURCE)]
struct Incomplete {
    realm_id: String,
}

#[derive(schema_macros::Block)]
#[block(table = cert_request::RESOURCE, path = "subjects")]
struct Lost {
    country: Option<String>,
}

#[derive(schema_macros::Resource)]
#[resource(table = schema_tests::awkward::server::RESOURCE)]
struct Twice {
    r#type: String,
    server_url: String,
    #[resource(rename = "serverURL")]
    url: String,
}

fn main() {}
