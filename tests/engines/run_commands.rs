//! Under `run`, the engine's commands and flags work as they do plainly.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::files::{applied, file, mirror, on_disk, project, step};
use crate::project::{Engine, under_both_engines};
use crate::support::{Ran, own_platform};

const LOCK_FILE: &str = ".terraform.lock.hcl";

fn answered(mut command: Command, answer: &str) -> Ran {
    command
        .env_remove("TF_INPUT")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(answer.as_bytes()).unwrap();
    child.wait_with_output().unwrap().into()
}

fn message_types(mut command: Command) -> Vec<Value> {
    let output = String::from_utf8(command.output().unwrap().stdout).unwrap();
    output
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["type"].clone())
        .collect()
}

under_both_engines! {
    fn a_project_goes_from_init_to_destroy_with_its_lock_file_as_it_was(engine) {
        let project = project(engine, &file("a", "x", ""));
        let lock = fs::read(project.path(LOCK_FILE)).unwrap();
        fs::remove_dir_all(project.path(".terraform/providers")).unwrap();
        project.ruled("plan").fails().says("run `init`");
        project.ruled(&format!("init -plugin-dir={}", mirror().path.display())).succeeds();
        project.ruled("validate").succeeds();
        assert_eq!(project.ruled("plan -detailed-exitcode -out=saved").code, Some(2));
        project.ruled("show saved").succeeds().says("local_file.a will be created");
        project.ruled("apply saved").succeeds().says("1 added");
        project.ruled("apply saved").fails().says("stale");
        project.ruled("plan -detailed-exitcode").succeeds();
        project.ruled("apply").succeeds().says("0 added");
        project.ruled("apply -refresh-only -auto-approve").succeeds();
        project.ruled("state list").succeeds().says("local_file.a");
        project.ruled("apply -destroy -auto-approve").succeeds().says("1 destroyed");
        assert_eq!((fs::read(project.path(LOCK_FILE)).unwrap(), on_disk(&project)), (lock, String::new()));
        assert!(project.leftovers().is_empty());
    }

    fn only_yes_approves(engine) {
        let project = project(engine, &file("a", "x", ""));
        answered(project.ruled_command("", "apply"), "y\n").fails().says("Apply cancelled").says("1 to add");
        answered(project.ruled_command("", "apply"), "").fails().says("-auto-approve");
        assert_eq!(on_disk(&project), "");
        answered(project.ruled_command("", "apply"), "yes\n").succeeds().says("Enter a value").omits("Saved the plan");
        assert_eq!(on_disk(&project), "x");
    }

    fn the_log_in_json_has_the_plain_ones_messages(engine) {
        let config = file("a", "x", "") + "output \"o\" {\n value = 1\n}\n";
        let plain = message_types(project(engine, &config).command("apply -auto-approve -json"));
        assert!(plain.contains(&"apply_complete".into()));
        assert_eq!(message_types(project(engine, &config).ruled_command("", "apply -auto-approve -json")), plain);
    }

    fn variables_and_flags_reach_the_step_that_takes_them(engine) {
        let variables = "variable \"a\" {}\nvariable \"b\" {}\nvariable \"c\" {}\nvariable \"d\" {\n ephemeral = true\n}\n";
        let project = project(engine, &(file("a", "${var.a}${var.b}${var.c}", "") + variables));
        let project = project.with("TF_CLI_ARGS_apply", "-var 'c=3' -auto-approve");
        project.write_file("values.tfvars", "b = 2");
        project.ruled("apply -var a=1 -var-file=values.tfvars -var=d=4 -parallelism 2 -refresh=false -state=own").succeeds();
        assert_eq!(on_disk(&project), "123");
        assert!(project.path("own").exists() && !project.path("terraform.tfstate").exists());
    }

    fn a_variable_file_that_is_a_pipe_reaches_every_step(engine) {
        let variables = "variable \"name\" {\n default = \"default\"\n}\nvariable \"token\" {\n ephemeral = true\n}\n";
        let project = project(engine, &(file("a", "${var.name}", "") + variables));
        let piped = |arguments: &str| {
            let command = project.ruled_command("", &arguments.replace("PIPE", "-var-file=/dev/stdin"));
            answered(command, "name = \"piped\"\ntoken = 1\n").succeeds()
        };
        piped("plan PIPE -out=saved").says("out/piped");
        piped("apply PIPE saved").says("1 added");
        piped("apply PIPE -auto-approve -replace=local_file.a").says("1 added");
        assert_eq!(on_disk(&project), "piped");

        project.write_rules("local", "[resources.local_file]\nidentity = ['filename']\n");
        piped("apply PIPE -auto-approve").says("0 added");
        assert!(project.leftovers().is_empty());
    }

    fn relative_paths_start_in_the_folder_of_chdir(engine) {
let outer = project(engine, "");
let inner = applied(engine, &file("a", "x", ""));
        let chdir = format!("-chdir={}", inner.path("").display());
        inner.write(&(file("b", "x", "") + &file("c", "y", "")));
        outer.ruled(&format!("{chdir} plan -out=saved")).succeeds().says("is moved");
        outer.ruled(&format!("{chdir} apply saved")).succeeds().says("1 added, 0 changed, 0 destroyed");
        assert_eq!([on_disk(&outer), on_disk(&inner)], ["", "x y"]);
    }

    fn a_modules_tests_run(engine) {
        let project = project(engine, &file("a", "x", ""));
        let run = |name| format!("run \"{name}\" {{\n assert {{\n condition = local_file.a.content == \"text\"\n error_message = \"m\"\n }}\n}}\n");
        project.write_file("main.tftest.hcl", &(run("first") + &run("second"))).ruled("test").succeeds().says("2 passed");
        assert_eq!(on_disk(&project), "");
    }

    fn a_tampered_provider_is_refused_before_it_starts(engine) {
        let project = project(engine, &file("a", "x", ""));
        let package = format!(".terraform/providers/{}/2.9.0/{}", mirror().address, own_platform());
        let original = fs::canonicalize(project.path(&package)).unwrap();
        fs::remove_file(project.path(&package)).unwrap();
        Ran::of(project.program("cp").arg("-RL").arg(original).arg(&package)).succeeds();
        project.ruled("plan").succeeds();

        let program = project.path(&package).read_dir().unwrap().next().unwrap().unwrap().path();
        fs::write(program, "#!/bin/sh\ntouch started\n").unwrap();
        project.ruled("plan").fails().says("matches none of the checksums");
        assert!(!project.path("started").exists());
    }

    fn a_locked_version_that_the_program_rules_out_is_refused(engine) {
        let project = project(engine, &file("a", "x", ""));
        let providers = fs::read_to_string(project.path("providers.tf")).unwrap();
        let asking_for = |version: &str| providers.replace("\" }", &format!("\", version = \"{version}\" }}"));
        project.write_file("providers.tf", &asking_for("~> 2.1, != 2.5.0")).ruled("plan").succeeds();
        project.write_file("providers.tf", &asking_for(">= 2.0, < 2.9")).ruled("plan").fails().says("init -upgrade");
    }

    fn a_backend_that_plans_remotely_is_refused_by_name(engine) {
        let project = project(engine, &file("a", "x", ""));
        project.write_file(".terraform/terraform.tfstate", r#"{"version": 3, "backend": {"type": "cloud"}}"#);
        project.ruled("plan").fails().says("the backend `cloud`");
    }

    fn an_engine_that_a_provisioner_starts_does_not_get_this_runs_providers(engine) {
        let inner = project(engine, &file("a", "inner", ""));
        let nested = format!("{} -chdir={} apply -auto-approve", engine.program().display(), inner.path("").display());
        let outer = project(engine, &(file("a", "outer", "") + &step(&nested)));
        outer.ruled("apply -auto-approve").fails().says("TF_REATTACH_PROVIDERS");
        outer.write(&(file("a", "outer", "") + &step(&format!("TF_REATTACH_PROVIDERS= {nested}"))));
        outer.ruled("apply -auto-approve").succeeds();
        assert_eq!([on_disk(&outer), on_disk(&inner)], ["outer", "inner"]);
    }
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn an_encrypted_plan_is_guarded() {
    let encryption = r#"terraform {
  encryption {
    key_provider "pbkdf2" "key" {
      passphrase = var.phrase
      iterations = 200000
    }
    method "aes_gcm" "method" {
      keys = key_provider.pbkdf2.key
    }
    plan {
      method = method.aes_gcm.method
    }
  }
}
variable "phrase" {}
"#;
    let project = applied(Engine::OpenTofu, &file("a", "x", ""));
    project.write(&(file("b", "x", "") + encryption));
    project
        .ruled("apply -auto-approve -var phrase=only-for-this-one-test")
        .succeeds()
        .says("is moved");
    assert_eq!(on_disk(&project), "x");
}

#[test]
#[ignore = "needs Terraform: run scripts/engine-tests"]
fn a_variable_in_a_modules_source_reaches_each_step() {
    let call =
        "variable \"place\" {\n const = true\n}\nmodule \"m\" {\n source = \"./${var.place}\"\n}\n";
    let project = applied(Engine::Terraform, &file("a", "x", ""));
    project.write_file("inner/main.tf", "").write(&(file("b", "x", "") + call));
    project
        .run(&format!("init -var place=inner -plugin-dir={}", mirror().path.display()))
        .succeeds();
    project
        .ruled("apply -auto-approve -var place=inner")
        .succeeds()
        .says("is moved")
        .omits("no version constraint");
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn the_flags_of_a_later_release_reach_their_steps() {
    // It takes the two flags as OpenTofu 1.12 does, and leaves the rest to the real engine.
    let script = r#"#!/bin/bash
words=()
for word in "$@"; do
  case $word in
    -json-into=*) printf '{"type":"version"}\n{"type":"%s"}\n' "$1" > "${word#*=}" ;;
    -suppress-forget-errors) [[ $1 == apply ]] || exit 9 ;;
    *) words+=("$word") ;;
  esac
done
exec ENGINE "${words[@]}"
"#;
    let project = project(Engine::OpenTofu, &file("a", "x", ""));
    project.write_file(
        "bin/tofu",
        &script.replace("ENGINE", &Engine::OpenTofu.program().display().to_string()),
    );
    fs::set_permissions(
        project.path("bin/tofu"),
        std::os::unix::fs::PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    let arguments = "run --overlays=rules -- bin/tofu apply -auto-approve -json-into=log -suppress-forget-errors";
    Ran::of(project.program(crate::support::proxy_program()).args(arguments.split(' '))).succeeds();
    let log = fs::read_to_string(project.path("log")).unwrap();
    assert_eq!(
        Vec::from_iter(log.lines()),
        [r#"{"type":"version"}"#, r#"{"type":"plan"}"#, r#"{"type":"apply"}"#]
    );
}
