//! Plans in the shape that `tofu show -json` prints, and an overlay for them.

use serde_json::json;

use crate::lines;
use crate::schemas::terraform;
use crate::support::{Json, Project};

pub(crate) const PLACE: &str = "[place]
endpoints = ['endpoint']
logins = ['access_key', 'assume_role', 'profile']
unrelated = ['max_*']
account = { fields = ['arn'], pattern = '^arn:[^:]*:[^:]*:[^:]*:([0-9]+):' }
";
const RULES: &str = "
[resources.acme_file]
identity = ['name']
scope = ['region', 'profile', 'assume_role.role_arn']
insensitive.zone = 'case'
[resources.acme_pool]
identity = ['name']
soft_delete = true
[resources.acme_vault]
identity = ['name']
previous_types = ['acme_safe']
upgrades = [{ steps = [{ recase = 'zone', like = '/zones/{}' }] }]
[resources.acme_safe]
identity = ['name']
[resources.acme_drawn]
identity = ['id_prefix']
";
pub(crate) const SOURCE: &str = "example.com/acme/acme";

pub(crate) fn project(plan: &Json) -> Project {
    let fields = json!({"name": "string", "zone": "string", "id_prefix": "string optional computed", "arn": "string computed"});
    let types = ["file", "pool", "vault", "safe", "drawn", "plain"];
    let mut schema =
        terraform(types.iter().map(|name| (format!("acme_{name}"), fields.clone())).collect());
    let settings = &mut schema["provider_schemas"][SOURCE]["provider"]["block"]["attributes"];
    for name in ["profile", "assume_role", "access_key", "endpoint", "max_retries"] {
        settings[name] = settings["region"].clone();
    }
    let project = Project::new(&[schema], RULES);
    project
        .write("overlays/acme/provider.toml", project.read("overlays/acme/provider.toml") + PLACE);
    project.write("plan.json", plan.to_string());
    project
}

/// `names` are the object's before and after. An empty one is no object, and `?` is unknown.
pub(crate) fn change(address: &str, actions: &str, names: [&str; 2]) -> Json {
    let [before, after] = names.map(|name| match name {
        "" => json!(null),
        "?" => json!({}),
        _ => json!({"name": name}),
    });
    let type_name = address.split('.').find(|part| part.starts_with("acme_"));
    let actions: Vec<_> = actions.split(' ').collect();
    json!({
        "address": address, "mode": "managed", "type": type_name, "provider_name": SOURCE,
        "change": {"actions": actions, "before": before, "after": after, "after_unknown": {"name": names[1] == "?"}},
    })
}

pub(crate) fn delete(address: &str, name: &str) -> Json {
    change(address, "delete", [name, ""])
}

pub(crate) fn create(address: &str, name: &str) -> Json {
    change(address, "create", ["", name])
}

pub(crate) fn keep(address: &str, name: &str) -> Json {
    change(address, "no-op", [name, name])
}

pub(crate) fn plan(changes: &[Json]) -> Json {
    json!({"format_version": "1.2", "resource_changes": changes})
}

pub(crate) fn codes(plan: &Json) -> String {
    project(plan).codes("audit overlays plan.json")
}

/// The one finding's code and help.
#[track_caller]
pub(crate) fn finding(changes: &[Json]) -> String {
    let found = lines(
        &project(&plan(changes)).json("audit overlays plan.json")["diagnostics"],
        &["code", "help"],
    );
    assert_eq!(found.len(), 1, "{found:?}");
    found.concat()
}

/// The file that `plan -out` writes, as far as `audit` reads it.
pub(crate) fn saved_plan(state: &Json, program: &str) -> Vec<u8> {
    let mut state = state.clone();
    state["version"] = 4.into();
    state["lineage"] = "made-up".into();
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in
        [("tfstate", state.to_string()), ("tfconfig/m-/main.tf", program.to_owned())]
    {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut archive, content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
