//! A mock of Keycloak for the tests that need a fault: it never answers a write for the client `stuck`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

pub(crate) const SCOPES: [&str; 3] = ["email", "profile", "roles"];

#[derive(Default)]
pub(crate) struct Server {
    /// By client.
    scopes: BTreeMap<String, BTreeSet<String>>,
    pub(crate) is_stuck: bool,
}

pub(crate) fn route(
    server: &mut Server,
    method: &str,
    url: &str,
    _: Value,
) -> Option<(u16, Value)> {
    let scope = |name: &str| json!({"id": name, "name": name, "protocol": "openid-connect"});
    let path: Vec<_> = url.split('?').next()?.split('/').skip(1).collect();
    let body = match (method, &path[..]) {
        ("POST", [.., "token"]) => json!({"access_token": "token", "token_type": "Bearer"}),
        ("GET", ["admin", "serverinfo"]) => json!({"systemInfo": {"version": "26.0.0"}}),
        ("GET", [.., "client-scopes"]) => SCOPES.map(scope).into(),
        ("GET", [.., "clients", client]) => json!({"id": client, "clientId": client}),
        ("GET", [.., "client-secret"]) => json!({"value": "secret"}),
        ("GET", [.., "optional-client-scopes"]) => json!([]),
        ("GET", [.., client, "default-client-scopes"]) => {
            server.scopes.get(*client).into_iter().flatten().map(|name| scope(name)).collect()
        }
        ("PUT", [.., "stuck", "default-client-scopes", _]) => {
            server.is_stuck = true;
            return None;
        }
        ("PUT" | "DELETE", [.., client, "default-client-scopes", name]) => {
            let scopes = server.scopes.entry(client.to_string()).or_default();
            json!(if method == "PUT" {
                scopes.insert(name.to_string())
            } else {
                scopes.remove(*name)
            })
        }
        _ => return Some((404, json!({}))),
    };
    Some((200, body))
}
