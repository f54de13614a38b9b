//! No provider runs without its rules in silence, and however a run ends, its state is whole.

use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Signal, kill_process};
use serde_json::{Value, json};

use super::founding::real_scopes;
use super::stack::{Stack, UP, built, scopes};
use super::under_pulumi;
use crate::mock::Mock;
use crate::stuck_keycloak::{Server, route};
use crate::support::{Ran, eventually, send, to_group};

const MOVES: &str = "is moved";
const NO_DOWNLOADS: &str = "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION";

fn named(name: &str, options: Value) -> Value {
    json!({name: scopes("c", options)})
}

/// A folder with the stand-in as its one program.
fn lay_out(stack: &Stack, folder: &str) {
    fs::create_dir_all(stack.path(folder)).unwrap();
    symlink(built("stand-ins/plugin"), stack.path(folder).join("pulumi-resource-keycloak"))
        .unwrap();
}

/// Serves the stand-in under any name, and gives the address.
fn plugin_server(stack: &Stack) -> String {
    stack.write_file(
        "archive/pulumi-resource-keycloak",
        &format!("#!/bin/bash\nexec -a \"$0\" '{}' \"$@\"\n", built("stand-ins/plugin").display()),
    );
    let mut tar = Command::new("tar");
    let archive = tar
        .args(["--mode=755", "-czf", "-", "pulumi-resource-keycloak"])
        .current_dir(stack.path("archive"))
        .output()
        .unwrap()
        .stdout;
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let address = format!("http://{}", server.server_addr());
    std::thread::spawn(move || {
        server.incoming_requests().for_each(|request| {
            _ = request.respond(tiny_http::Response::from_data(archive.clone()))
        })
    });
    address
}

fn stuck_keycloak() -> (Stack, Mock<Server>) {
    let stack = Stack::new(&[]);
    let mock = Mock::new(route);
    let url = format!("http://{}", mock.address());
    let login = [("url", url), ("client_id", "a".into()), ("client_secret", "b".into())];
    stack.bridge("keycloak-5.7.0").log_in("keycloak", &login);
    (stack, mock)
}

/// An update that has created one resource, and waits in the create of another.
fn stuck(stack: &Stack, mock: &Mock<Server>) -> Child {
    let mut second = real_scopes("r", "stuck");
    second["options"] = json!({"dependsOn": ["${a}"]});
    let mut command =
        stack.write(json!({"a": real_scopes("r", "shop"), "b": second})).run_command("");
    command
        .arg("pulumi")
        .args(UP.split(' '))
        .process_group(0)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let child = command.spawn().unwrap();
    eventually("the create waits", || mock.state().is_stuck);
    child
}

fn leaves_nothing(stack: &Stack) {
    let is_ours = |text: &str| text.contains("schema-proxy") || text.contains("pulumi-resource");
    eventually("every process has ended", || {
        !stack.processes().iter().any(|(_, command)| is_ours(command))
    });
    assert!(
        !stack
            .path("tmp")
            .read_dir()
            .unwrap()
            .any(|entry| is_ours(entry.unwrap().file_name().to_str().unwrap()))
    );
}

under_pulumi! {
    fn a_plugin_on_the_path_has_its_rules() {
        let stack = Stack::new(&[]);
        lay_out(&stack, "bin");
        stack.write(named("a", json!({}))).ruled(UP).succeeds();
        stack.write(named("b", json!({}))).ruled(UP).succeeds().says(MOVES);
        leaves_nothing(&stack);
    }

    fn a_plugin_of_the_projects_own_stops_the_run() {
        let stack = Stack::new(&[]);
        lay_out(&stack, "own");
        stack.write_project(json!({"plugins": {"providers": [{"name": "keycloak", "path": "../own"}]}, "resources": named("a", json!({}))}));
        stack.ruled(UP).fails().says("takes the plugin `keycloak`").says("--allow skipped:keycloak");
        assert!(!stack.has_object("r/c"));
        stack.ruled_with("--allow skipped:keycloak", UP).succeeds();

        stack.write_file("project/Pulumi.yaml", "name: p\nruntime: yaml\nplugins: {providers: [{<<: {name: keycloak, path: ../own}}]}");
        stack.ruled("preview").fails().says("takes the plugin `keycloak`");

        // Only its mapping says that this one has rules.
        symlink(built("stand-ins/plugin"), stack.path("own/pulumi-resource-gcp")).unwrap();
        symlink(built("stand-ins/plugin"), stack.path("own/pulumi-resource-depot")).unwrap();
        stack.write_project(json!({"packages": {"depot": "../own"}})).ruled("preview").omits("takes the plugin");
        stack.write_project(json!({"packages": {"gcp": "../own"}})).ruled("preview").fails().says("takes the plugin `gcp`");
    }

    fn a_missing_plugin_is_installed_first_or_named() {
        let stack = Stack::new(&[]);
        let server = plugin_server(&stack);
        let program = |name: &str, version: &str| named(name, json!({"version": version, "pluginDownloadURL": server}));
        let ruled = || Ran::of(stack.run_command("").arg("pulumi").args(UP.split(' ')).env_remove(NO_DOWNLOADS));
        stack.write(program("a", "6.0.0"));
        ruled().succeeds().says("are installed first");

        // The stack still needs the old version, for its delete.
        fs::remove_dir_all(stack.path("home/plugins")).unwrap();
        stack.write(program("b", "6.1.0"));
        ruled().succeeds().says(MOVES);

        stack.write(program("c", "6.2.0"));
        ruled().says("no resource plugin 'pulumi-resource-keycloak' found").says("6.2.0").omits("created");
        assert!(stack.has_object("r/c") && !stack.path("home/plugins/resource-keycloak-v6.2.0").exists());
    }

    fn a_login_and_a_selected_stack_last() {
        let stack = Stack::new(&["keycloak-v6.0.0"]);
        stack.ruled("stack init other").succeeds();
        stack.write(named("a", json!({}))).ruled("--cwd ../project up --yes").succeeds().says("(other)");
        assert_eq!(stack.records().len(), 1);
        stack.ruled("logout").succeeds();
        assert!(!stack.path("home/credentials.json").exists());
    }

    fn an_interrupt_reaches_the_engine_once() {
        let ways: [fn(&Child); 2] = [|child| to_group(child, Signal::INT), |child| send(child.id(), Signal::INT)];
        for interrupt in ways {
            let (stack, mock) = stuck_keycloak();
            let child = stuck(&stack, &mock);
            interrupt(&child);
            // The engine lets the create finish, so the service has to go away.
            std::thread::sleep(std::time::Duration::from_secs(1));
            drop(mock);
            let ran = Ran::from(child.wait_with_output().unwrap()).says("^C received; cancelling").omits("^C received; terminating");
            assert_ne!(ran.code, Some(0));
            assert_eq!(stack.record("a")["id"], "r/shop");
            leaves_nothing(&stack);
        }
    }

    fn a_killed_provider_is_named_and_the_records_stay() {
        let (stack, mock) = stuck_keycloak();
        let child = stuck(&stack, &mock);
        let real = stack.path("home/plugins").display().to_string();
        stack.processes().iter().filter(|(_, command)| command.starts_with(&real)).for_each(|(pid, _)| kill_process(*pid, Signal::KILL).unwrap());
        let ran = Ran::from(child.wait_with_output().unwrap()).says("pulumi-resource-terraform-provider ended (signal: 9");
        assert_ne!(ran.code, Some(0));
        assert_eq!(stack.records().len(), 1);
        leaves_nothing(&stack);
    }

    fn a_python_program_renames_and_then_destroys() {
        // With the second, the program passes the `pulumi` on the PATH by.
        for root in ["", "../own"] {
            let stack = Stack::new(&["keycloak-v6.10.0"]);
            fs::create_dir(stack.path("own")).unwrap();
            symlink(built("bin"), stack.path("own/bin")).unwrap();
            stack.write_file("project/main.py", include_str!("automation.py"));
            let mut command = stack.run_command("--engine pulumi");
            Ran::of(command.arg(built("python/bin/python")).args(["main.py", root])).succeeds().says("renamed: True destroyed: False").omits("no rule");
        }
    }

    fn a_command_that_starts_no_engine_is_noticed() {
        let stack = Stack::new(&[]);
        Ran::of(stack.run_command("--engine pulumi").arg("true")).succeeds().says("no rule was applied");
    }
}
