//! Terraform's provider behind the dynamic bridge, on a real API server.

use serde_json::{Value, json};

use super::stack::{SETTLED, Stack, UP};
use super::under_pulumi;
use crate::services::{Cluster, unique};

fn program(name: &str, label: &str, memory: &str) -> Value {
    let metadata = json!({"name": "app", "namespace": name});
    let options = json!({"dependsOn": [format!("${{space{label}}}")]});
    let inside = |kind: &str, mut properties: Value| {
        properties["metadata"] = metadata.clone();
        json!({"type": format!("kubernetes:{kind}"), "properties": properties, "options": options})
    };
    let labels = json!({"app": "app"});
    let pod = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "app", "image": "app:1"}]}});
    let deployment = json!({"waitForRollout": false, "spec": {"selector": {"matchLabels": labels}, "template": pod}});
    json!({
        format!("space{label}"): {"type": "kubernetes:NamespaceV1", "properties": {"metadata": {"name": name}}},
        format!("settings{label}"): inside("ConfigMapV1", json!({"data": {"level": "debug"}})),
        format!("app{label}"): inside("DeploymentV1", deployment),
        format!("limits{label}"): inside("LimitRangeV1", json!({"spec": {"limits": [{"type": "Pod", "max": {"memory": memory}}]}})),
    })
}

under_pulumi! {
    fn a_rename_keeps_each_object_and_other_units_are_no_change() {
        let name = unique();
        let stack = Stack::new(&[]);
        stack.bridge("kubernetes-3.1.0").log_in("kubernetes", &Cluster::login());
        stack.write(program(&name, "A", "1024Mi")).plain(UP).succeeds();
        let before = Cluster::uids(&name);
        stack.plain("preview").succeeds().says("1 to update");

        stack.write(program(&name, "B", "1024Mi")).ruled("up --yes").succeeds().says("is moved").omits("updated");
        assert_eq!(Cluster::uids(&name), before);
        stack.ruled(SETTLED).succeeds();
        stack.write(program(&name, "B", "1G")).ruled("preview").succeeds().says("1 to update");
    }
}
