//! The shipped rules, on a real API server.

use crate::project::{Mirror, Project, under_both_engines};
use crate::services::{Cluster, unique};

fn config(name: &str, label: &str) -> String {
    let settings =
        Cluster::login().map(|(name, value)| format!(" {name} = \"{value}\"\n")).concat();
    let resources = include_str!("kubernetes.tf").replace("NAME", name).replace("LABEL", label);
    format!("provider \"kubernetes\" {{\n{settings}}}\n{resources}")
}

under_both_engines! {
    fn a_rename_keeps_each_object_and_other_units_are_no_change(engine) {
        let name = unique();
        let project = Project::under(engine, &Mirror::plain("kubernetes-3.1.0"), &config(&name, "a"));
        project.apply();
        let before = Cluster::uids(&name);
        assert_eq!(project.changes(), ["kubernetes_limit_range_v1.a update"]);
        project.ruled("plan -detailed-exitcode").succeeds();

        project.write(&config(&name, "b")).ruled("apply -auto-approve").succeeds().says("0 added, 0 changed, 0 destroyed");
        assert_eq!(Cluster::uids(&name), before);

        project.write(&config(&name, "b").replace("1024Mi", "1G")).ruled("apply -auto-approve").succeeds();
        let range = Cluster::object(&format!("/api/v1/namespaces/{name}/limitranges/app"));
        assert_eq!(range["spec"]["limits"][0]["max"]["memory"], "1G");
    }
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn a_change_to_the_v1_type_does_not_delete_the_object() {
    let name = unique();
    let older = config(&name, "a").replace("kubernetes_config_map_v1", "kubernetes_config_map");
    let project = Project::new(&Mirror::plain("kubernetes-3.1.0"), &older);
    project.apply();
    let before = Cluster::uids(&name);
    let refused = project.write(&config(&name, "a")).ruled("apply -auto-approve").fails();
    refused.says("rename-deletes-object").says("removed {").says("to = kubernetes_config_map_v1.a");

    let cure = format!(
        "removed {{\n from = kubernetes_config_map.a\n lifecycle {{\n destroy = false\n}}\n}}\n\
         import {{\n to = kubernetes_config_map_v1.a\n id = \"{name}/app\"\n}}\n"
    );
    project.write(&(config(&name, "a") + &cure)).ruled("apply -auto-approve").succeeds();
    assert_eq!(Cluster::uids(&name), before);
}
