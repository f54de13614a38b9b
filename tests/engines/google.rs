//! Generated names, for an ID that stays taken after a delete.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::mock::Mock;
use crate::project::{Mirror, Project};

const TYPE: &str = "google_iam_workload_identity_pool";
const POOLS: &str = "projects/p/locations/global/workloadIdentityPools";

/// Every pool that there has ever been, by its ID.
pub(crate) type Pools = BTreeMap<String, Value>;

pub(crate) fn route(
    pools: &mut Pools,
    method: &str,
    url: &str,
    mut body: Value,
) -> Option<(u16, Value)> {
    let error = |code: u16, message: &str| {
        Some((code, json!({"error": {"code": code, "message": message}})))
    };
    let done =
        |pool: &Value| Some((200, json!({"name": "operations/1", "done": true, "response": pool})));
    let Some(rest) = url.strip_prefix(&format!("/v1/{POOLS}")) else {
        return error(404, "Not found");
    };
    let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
    if let Some(id) = query.split('&').find_map(|pair| pair.strip_prefix("workloadIdentityPoolId="))
    {
        if pools.contains_key(id) {
            return error(409, "Requested entity already exists");
        }
        body["name"] = json!(format!("{POOLS}/{id}"));
        body["state"] = json!("ACTIVE");
        return done(pools.entry(id.into()).or_insert(body));
    }
    match (method, pools.get_mut(path.trim_start_matches('/'))) {
        ("GET", _) if path.ends_with(":listAttestationRules") => Some((200, json!({}))),
        ("GET", Some(pool)) => Some((200, pool.clone())),
        ("PATCH", Some(pool)) => {
            pool["description"] = body["description"].take();
            done(pool)
        }
        ("DELETE", Some(pool)) => {
            pool["state"] = json!("DELETED");
            done(pool)
        }
        _ => error(404, "Not found"),
    }
}

fn config(mock: &Mock<Pools>, lines: &str) -> String {
    let endpoint = format!("iam_beta_custom_endpoint = \"http://{}/v1/\"", mock.address());
    let provider = format!(
        "provider \"google\" {{\n project = \"p\"\n access_token = \"token\"\n {endpoint}\n}}\n"
    );
    format!("{provider}resource \"{TYPE}\" \"a\" {{\n{lines}\n}}\n")
}

/// Even with a token, the provider looks for a metadata server and for Google. Both lead to the
/// mock.
fn confined(project: Project, mock: &Mock<Pools>) -> Project {
    let missing = project.path("no-credentials.json");
    project
        .with("GCE_METADATA_HOST", mock.address())
        .with("HTTPS_PROXY", format!("http://{}", mock.address()))
        .with("HTTP_PROXY", format!("http://{}", mock.address()))
        .with("GOOGLE_APPLICATION_CREDENTIALS", missing.display())
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn up_destroy_up_succeeds_with_a_generated_id() {
    let mock = Mock::new(route);
    let plain = Mirror::plain("google-7.33.0");
    let project = confined(
        Project::new(&plain, &config(&mock, "workload_identity_pool_id = \"fixed\"")),
        &mock,
    );
    let id = || project.stored(TYPE, "workload_identity_pool_id");
    project.apply();
    project.destroy();
    project.run("apply -auto-approve").fails().says("Error 409");

    let wrapped = plain.wrapped();
    project.write(&config(&mock, "")).switch_to(&wrapped).apply().says("will generate a name");
    let first = id();
    project.destroy();
    assert_eq!(project.changes(), [format!("{TYPE}.a create")]);
    project.apply_saved();
    let second = id();
    assert!(
        second != first && second.len() <= 32 && second.starts_with("google-iam-workload"),
        "{first}, {second}"
    );
    assert_eq!(
        [&first, &second].map(|id| mock.state()[id]["state"].clone()),
        ["DELETED", "ACTIVE"]
    );
    project.is_settled();

    project
        .write(&config(&mock, "description = \"CI\""))
        .apply()
        .says("0 added, 1 changed, 0 destroyed");
    assert_eq!(mock.state()[&second]["description"], "CI");
    project.write(&config(&mock, "")).apply().says("0 added, 1 changed, 0 destroyed");

    // Leaving takes writing the name down.
    project
        .write(&config(&mock, &format!("workload_identity_pool_id = \"{second}\"")))
        .switch_to(&plain)
        .is_settled();
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn a_volume_of_release_6_can_be_read_again() {
    let config = r#"
provider "google" {
  project      = "p"
  access_token = "token"
}
resource "google_netapp_volume" "a" {
  name         = "a"
  location     = "europe-west1"
  capacity_gib = 100
  protocols    = ["NFSV3"]
  share_name   = "a"
  storage_pool = "pool"
  hybrid_replication_parameters {
    peer_ip_addresses = ["10.0.0.1"]
  }
}
"#;
    let mirror = Mirror::plain("google-7.33.0");
    let attributes = json!({
        "id": "projects/p/locations/europe-west1/volumes/a", "project": "p", "name": "a", "location": "europe-west1",
        "capacity_gib": "100", "protocols": ["NFSV3"], "share_name": "a", "storage_pool": "pool",
        "deletion_policy": "DEFAULT", "kerberos_enabled": false,
        "hybrid_replication_parameters": [{"peer_ip_addresses": "10.0.0.1"}],
    });
    let record = json!({
        "mode": "managed", "type": "google_netapp_volume", "name": "a",
        "provider": format!("provider[\"{}\"]", mirror.address),
        "instances": [{"schema_version": 0, "attributes": attributes}],
    });
    let state = json!({"version": 4, "serial": 1, "lineage": "l", "resources": [record]});
    let project = Project::new(&mirror, config);
    project.write_file("terraform.tfstate", &state.to_string());

    project.run("plan -refresh=false").fails();
    project.ruled("plan -refresh=false").succeeds().omits("10.0.0.1").omits("must be replaced");
}
