//! The guard against deleting what the same run has written, and a provider that dies.

use std::process::Stdio;

use rustix::process::Signal;

use crate::mock::Mock;
use crate::project::{Mirror, Project};
use crate::services::Realm;
use crate::stuck_keycloak::{SCOPES, Server, route};
use crate::support::{Ran, children_of, eventually, is_running, send};

const TYPE: &str = "keycloak_openid_client_default_scopes";

fn provider(mock: &Mock<Server>) -> String {
    format!(
        "provider \"keycloak\" {{\n url = \"http://{}\"\n client_id = \"a\"\n client_secret = \"b\"\n}}\n",
        mock.address()
    )
}

fn scopes_in(realm: &str, name: &str, client: &str, extra: &str) -> String {
    format!(
        "resource \"{TYPE}\" \"{name}\" {{\n realm_id = \"{realm}\"\n client_id = \"{client}\"\n default_scopes = {SCOPES:?}\n {extra}\n}}\n"
    )
}

fn scopes(name: &str, client: &str, extra: &str) -> String {
    scopes_in("r", name, client, extra)
}

fn real_scopes(realm: &Realm, name: &str, client: &str, extra: &str) -> String {
    Realm::provider() + &scopes_in(&realm.name, name, &realm.id_of(client), extra)
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn a_replacement_that_creates_first_keeps_the_scopes() {
    let realm = Realm::with_clients(&["shop", "till"]);
    let plain = Mirror::plain("keycloak-5.7.0");
    let config =
        |client| real_scopes(&realm, "a", client, "lifecycle {\n create_before_destroy = true\n }");
    let project = Project::new(&plain, &config("shop"));
    let wrapped = plain.wrapped();
    let replace = format!("apply -auto-approve -replace={TYPE}.a");
    project.apply();
    assert_eq!(realm.count_of_scopes("shop"), 3);
    project.run(&replace).succeeds();
    assert_eq!(realm.count_of_scopes("shop"), 0);

    project.switch_to(&wrapped).apply();
    project.run(&replace).succeeds().says("schema-proxy skips a delete");
    assert_eq!(realm.count_of_scopes("shop"), 3);
    project.write(&config("till")).apply().omits("schema-proxy");
    assert_eq!([realm.count_of_scopes("shop"), realm.count_of_scopes("till")], [0, 3]);
    project.switch_to(&plain).is_settled();
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn a_rename_keeps_the_scopes_twenty_times_and_a_destroy_deletes_them() {
    let realm = Realm::with_clients(&["shop", "till"]);
    let plain = Mirror::plain("keycloak-5.7.0");
    // With this in the old record, the delete waits for what depends on the new one.
    let create_first = "lifecycle {\n create_before_destroy = true\n }";
    let config = |run: u8, extra| {
        let user = format!(
            "resource \"terraform_data\" \"user\" {{\n input = {TYPE}.n{run}.client_id\n triggers_replace = {run}\n {create_first}\n}}\n"
        );
        real_scopes(&realm, &format!("n{run}"), "shop", extra)
            + if extra.is_empty() { "" } else { &user }
    };
    let project = Project::new(&plain, &config(0, create_first));
    let wrapped = plain.wrapped();
    project.apply();
    project.write(&config(1, create_first)).apply();
    assert_eq!(realm.count_of_scopes("shop"), 0);

    project.switch_to(&wrapped).apply();
    project.write(&config(2, create_first)).apply().says("schema-proxy skips a delete");
    assert_eq!(realm.count_of_scopes("shop"), 3);
    project.write(&config(2, "")).apply();
    for run in 3..23 {
        project.write(&config(run, "")).apply().says("1 added, 0 changed, 1 destroyed");
        assert_eq!(realm.count_of_scopes("shop"), 3, "run {run}");
    }
    project.is_settled();
    project.destroy();
    assert_eq!(realm.count_of_scopes("shop"), 0);
}

/// Kills one process during an apply that has created one resource and is creating another.
fn killed_during_apply(victim: impl Fn(u32) -> u32) -> Ran {
    let mock = Mock::new(route);
    let plain = Mirror::plain("keycloak-5.7.0");
    let wrapped = plain.wrapped();
    let config = provider(&mock) + &scopes("earlier", "shop", "");
    let project = Project::new(&wrapped, &config);
    project.apply();
    let config = config + &scopes("first", "till", "");
    project.write(
        &(config.clone() + &scopes("second", "stuck", &format!("depends_on = [{TYPE}.first]"))),
    );
    let engine = project
        .command("apply -auto-approve")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    eventually("the second create is under way", || mock.state().is_stuck);
    let [proxy] = children_of(engine.id())[..] else { panic!("not one plugin") };
    let family = children_of(proxy);
    send(victim(proxy), Signal::KILL);
    let ran = Ran::from(engine.wait_with_output().unwrap()).fails();

    let names: Vec<_> =
        project.resources().iter().map(|resource| resource["name"].clone()).collect();
    assert_eq!(names, ["earlier", "first"]);
    eventually("nothing is left", || {
        !family.iter().copied().any(is_running) && project.leftovers().is_empty()
    });
    project.write(&config).switch_to(&plain).is_settled();
    ran
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn a_killed_provider_loses_no_recorded_resource() {
    // The other child is the watchdog.
    let is_provider = |pid: &u32| {
        !Ran::of(std::process::Command::new("ps").args([
            "-ww",
            "-o",
            "args=",
            "-p",
            &pid.to_string(),
        ]))
        .text
        .contains("watchdog")
    };
    killed_during_apply(|proxy| children_of(proxy).into_iter().find(is_provider).unwrap())
        .says("terraform-provider-keycloak_v5.7.0 ended (signal: 9");
}

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn a_killed_proxy_loses_no_recorded_resource() {
    killed_during_apply(|proxy| proxy).says("Plugin did not respond");
}
