//! With no rules, the proxy changes nothing.

use crate::project::{Mirror, Project};

fn config(content: &str) -> String {
    format!(
        r#"
resource "local_file" "a" {{
  count    = 2
  filename = "file-${{count.index}}"
  content  = "{content}"
}}
resource "local_sensitive_file" "a" {{
  filename = "secret"
  content  = local_file.a[0].content_sha256
}}
data "local_file" "a" {{
  filename = local_file.a[1].filename
}}
output "function" {{
  value = provider::local::direxists("tmp")
}}
"#
    )
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn plans_and_states_equal_those_without_the_proxy() {
    let plain = Mirror::plain("local-2.9.0");
    let [without, with] = [&plain, &plain.wrapped_by("empty_tables")].map(|mirror| {
        let project = Project::new(mirror, "");
        let mut record = Vec::new();
        for config in [config("one"), config("one"), config("two"), String::new()] {
            let plan = project.write(&config).plan();
            record.extend(
                ["resource_changes", "planned_values", "output_changes", "prior_state"]
                    .map(|part| plan[part].clone()),
            );
            project.apply_saved();
            record.push(project.resources().into());
        }
        record
    });
    assert_eq!(without[4].as_array().unwrap().len(), 3);
    assert_eq!(with, without);
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn an_old_lock_entry_keeps_the_old_package_or_refuses_the_new() {
    let plain = Mirror::plain("local-2.9.0");
    let project = Project::new(&plain, &config("one"));
    let wrapped = plain.wrapped_by("empty_tables");
    let is_refused = |mirror| {
        project.init(mirror).succeeds().says("Using previously-installed");
        std::fs::remove_dir_all(project.path(".terraform")).unwrap();
        project.init(mirror).fails().says("checksums");
    };
    is_refused(&wrapped);
    project.switch_to(&wrapped).apply();
    is_refused(&plain);
    project.switch_to(&plain).is_settled();
}
