//! Providers that are written on `schema-provider`, under OpenTofu and Terraform.

use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Stdio;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::project::{Engine, Mirror, Project, compiler_program, under_both_engines};
use crate::support::{Ran, eventually, own_platform, proxy_program, to_group};

/// The provider's service is the project's folder `service`.
fn project(engine: Engine, name: &str, settings: &str) -> (Mirror, Project) {
    let mirror = Mirror::served(name);
    let project = Project::under(engine, &mirror, "");
    fs::create_dir(project.path("service")).unwrap();
    project.write_file(
        "settings.tf",
        &format!("provider \"{name}\" {{\n folder = \"service\"\n {settings}\n}}"),
    );
    (mirror, project)
}

/// Each file's name and content.
pub(crate) fn files(folder: &Path) -> Vec<(String, String)> {
    let entries = folder.read_dir().unwrap().map(Result::unwrap);
    let mut all: Vec<_> = entries
        .map(|entry| {
            (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap())
        })
        .collect();
    all.sort();
    all
}

pub(crate) fn note(name: &str, language: &str, body: &str) -> (String, String) {
    (name.into(), format!("language: {language}\n\n{body}\n"))
}

/// The code blocks in this language of the authors' guide.
pub(crate) fn guide(language: &str) -> Vec<&'static str> {
    let blocks = include_str!("../../docs/providers.md").split("```").skip(1).step_by(2);
    blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// The overlays of the package in this folder of the workspace.
pub(crate) fn overlays(package: &str) -> String {
    format!("--overlays={}/../{package}/overlays", env!("CARGO_MANIFEST_DIR"))
}

/// Runs the guide's recipe for a release in `folder`.
pub(crate) fn publish(folder: &Path) {
    let (system, processor) =
        own_platform().split_once('_').map(|(a, b)| (a.to_owned(), b.to_owned())).unwrap();
    let recipe =
        guide("bash")[0].replace("os=linux arch=amd64", &format!("os={system} arch={processor}"));
    let built = Path::new(proxy_program()).with_file_name("notes-provider");
    let stand_ins = format!(
        "cargo() {{ mkdir -p target/release; cp {built:?} target/release; }}
         gpg() {{ test -s \"$2\"; }}
         schema-compiler() {{ {:?} \"$@\"; }}
         ln -s {}/../examples/notes-provider/overlays .",
        compiler_program(),
        env!("CARGO_MANIFEST_DIR"),
    );
    let mut bash = std::process::Command::new("bash");
    Ran::of(bash.current_dir(folder).args(["-euc", &format!("{stand_ins}\n{recipe}")])).succeeds();
}

fn object(project: &Project, name: &str) -> Value {
    fs::read(project.path("service").join(name))
        .map_or(Value::Null, |json| serde_json::from_slice(&json).unwrap_or_default())
}

fn safe(members: &str) -> String {
    format!("resource \"vault_safe\" \"a\" {{\n{}\n}}\n", members.replace(';', "\n"))
}

const FULL: &str = r#"comment = "c"; password = "correct-horse"; token = "hunter2"; tags = ["x", "y"]; labels = { team = "a" }
    owner {; mail_address = "m"; pin = "p-1234"; }
    rule {; port = 1; remark = "one"; }; rule {; port = 2; protocol = "Udp"; }
    grant {; user_name = "ann"; role = "read"; }; grant {; user_name = "bob"; role = "write"; }"#;

under_both_engines! {
    fn the_guides_project_applies(engine) {
let mirror = Mirror::served("notes");
let [settings, program] = <[_; 2]>::try_from(guide("hcl")).unwrap();
        let project = Project::under(engine, &mirror, "").with("TF_CLI_CONFIG_FILE", "dev.tfrc");
        fs::remove_dir_all(project.path(".terraform")).and_then(|()| fs::remove_file(project.path(".terraform.lock.hcl"))).unwrap();
        fs::create_dir(project.path("bin")).unwrap();
        symlink(Path::new(proxy_program()).with_file_name("notes-provider"), project.path("bin/terraform-provider-notes")).unwrap();
        project.write_file("dev.tfrc", settings).write_file("providers.tf", program).apply();
        assert!(project.path(&project.stored("notes_note", "file_name")).is_file());
    }

    fn the_guides_release_is_installed_and_its_pages_examples_are_valid(engine) {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        publish(folder.path());
        let packages = folder.path().join("mirror/example.com/me/notes");
        fs::create_dir_all(packages.parent().unwrap()).unwrap();
        fs::rename(folder.path().join("dist"), &packages).unwrap();
        let project = Project::under(engine, &Mirror::at(folder.path().join("mirror")), "");

        let examples = |page: &str| {
            let page = fs::read_to_string(folder.path().join("docs").join(page)).unwrap();
            String::from_iter(page.split("```terraform").skip(1).map(|rest| rest.split("```").next().unwrap()))
        };
        project.write_file("providers.tf", &examples("index.md")).write_file("FILE_NAME", "language: en\n\nexample\n");
        project.write(&(examples("resources/note.md") + &examples("data-sources/listing.md")));
        project.with("NOTES_FOLDER", ".").apply().says("1 imported, 0 added, 0 changed");
    }

    fn the_state_of_the_last_releases_guide_needs_no_change(engine) {
        let (mirror, project) = project(engine, "notes", "");
        let plugin = mirror.path.join(&mirror.address).join("1.0.0").join(own_platform()).join("terraform-provider-notes_v1.0.0");
        let switch_to = |program: &str| {
            fs::remove_file(&plugin).and_then(|()| symlink(Path::new(proxy_program()).with_file_name(program), &plugin)).unwrap();
            project.switch_to(&mirror)
        };
        switch_to("earlier-notes").write(r#"resource "notes_note" "a" { body = "Hi" }"#).apply();
        let state = fs::read_to_string(project.path("terraform.tfstate")).unwrap();
        let mut state: Value = serde_json::from_str(&state).unwrap();
        state["resources"][0]["instances"][0]["attributes"].as_object_mut().unwrap().remove("timeouts").unwrap();
        switch_to("notes-provider").write_file("terraform.tfstate", &state.to_string()).is_settled();
    }

    fn a_note_lives_its_whole_life(engine) {
        let (_mirror, project) = project(engine, "notes", "");
        let service = project.path("service");
        let program = |letter: &str, language: &str, todo: &str| format!(r#"
            resource "notes_note" "todo" {{ body = "{todo}" }}
            resource "notes_note" "{letter}" {{
              file_name = "letter.txt"
              body = "Hallo"
              language = "{language}"
            }}
        "#);
        project.write(&program("letter", "NL", "plants")).apply();
        let generated = files(&service)[1].0.clone();
        assert!(generated.starts_with("note-") && generated.ends_with(".txt"), "{generated}");
        let expected = |todo| [note("letter.txt", "nl", "Hallo"), note(&generated, "en", todo)];
        assert_eq!(files(&service), expected("plants"));
        project.is_settled();

        assert_eq!(project.write(&program("letter", "NL", "cat")).changes(), ["notes_note.todo update"]);
        project.apply_saved();
        assert_eq!(files(&service), expected("cat"));
        project.write(&program("letter", "nL", "cat")).is_settled();

        let renamed = program("greeting", "NL", "cat") + "moved {\n from = notes_note.letter\n to = notes_note.greeting\n}\n";
        project.write(&renamed).apply().says("0 added, 0 changed, 0 destroyed");
        assert_eq!(files(&service), expected("cat"));

        fs::write(service.join(&generated), note("", "en", "dog").1).unwrap();
        fs::remove_file(service.join("letter.txt")).unwrap();
        assert_eq!(project.changes(), ["notes_note.greeting create", "notes_note.todo update"]);
        project.apply_saved();
        assert_eq!(files(&service), expected("cat"));

        fs::write(service.join("z.txt"), note("", "de", "Tag").1).unwrap();
        project.write(&(renamed + r#"
            import {
              to = notes_note.z
              id = "z.txt"
            }
            resource "notes_note" "z" {
              body = "Tag"
              language = "DE"
            }"#));
        project.apply().says("1 imported, 0 added, 0 changed, 0 destroyed");
        assert_eq!(files(&service)[2], note("z.txt", "de", "Tag"));
        project.destroy();
        assert_eq!((files(&service), project.leftovers()), (Vec::new(), Vec::new()));
    }

    fn old_state_is_upgraded_or_else_left_whole(engine) {
        let (_mirror, project) = project(engine, "notes", "");
        project.write(r#"resource "notes_note" "a" { body = "Dear diary" }"#).apply();
let path = project.path("terraform.tfstate");
let before = files(&project.path("service"));
        let old = fs::read_to_string(&path).unwrap().replace("\"body\"", "\"text\"");
        let old = old.replace("\"schema_version\":1", "\"schema_version\":0").replace("\"schema_version\": 1", "\"schema_version\": 0");
        let old = old.replace("\"folder\":\"service\",", "").replace("\"folder\": \"service\",", "");
        fs::write(&path, &old).unwrap();
        project.run("plan -refresh=false -detailed-exitcode").succeeds();
        project.apply().says("0 added, 0 changed, 0 destroyed");
        assert_eq!((project.stored("notes_note", "body"), files(&project.path("service"))), ("Dear diary".into(), before));

        fs::write(&path, old.replace("\"language\"", "\"tongue\"")).unwrap();
        project.run("apply -auto-approve").fails().says("no place for what is stored in `tongue`");
        assert_eq!(project.stored("notes_note", "tongue"), "en");
    }

    fn a_new_note_takes_the_place_of_no_file(engine) {
        let (_mirror, project) = project(engine, "notes", "");
        project.write_file("service/mine.txt", "mine");
        project.write("resource \"notes_note\" \"a\" {\n file_name = \"mine.txt\"\n body = \"\"\n}");
        project.run("apply -auto-approve").fails().says("File exists");
        project.destroy();
        assert_eq!(files(&project.path("service")), [("mine.txt".into(), "mine".into())]);
    }

    fn blocks_sets_and_secrets_settle_and_change(engine) {
        let (_mirror, project) = project(engine, "vault", "retries = 3");
        let program = |members: &str| safe(members) + "resource \"vault_policy\" \"p\" {\n safe = vault_safe.a.address\n text = \"t\"\n}";
        project.write(&program(FULL)).apply().omits("correct-horse").omits("hunter2").omits("p-1234");
        let name = project.stored("vault_safe", "name");
        assert_eq!(project.stored("vault_safe", "id"), name);
        assert_eq!(object(&project, &format!("policy-at-{name}"))["text"], "t");
        let sent = object(&project, &name);
        assert_eq!([&sent["token"], &sent["owner"][0]["pin"], &sent["password"]], ["hunter2", "p-1234", "correct-horse"]);
        let state = fs::read_to_string(project.path("terraform.tfstate")).unwrap();
        assert!(!state.contains("hunter2") && !state.contains("p-1234"));
        project.is_settled();
        project.write(&program(&FULL.replace("\"read\"", "\"Read\"").replace("Udp", "UDP"))).is_settled();

        let mut members = FULL.to_owned();
        for (old, new) in [("\"y\"", "\"z\""), ("port = 2", "port = 3"), ("bob", "cy"), ("team = \"a\"", "team = \"b\""), ("\"m\"", "\"n\"")] {
            members = members.replace(old, new);
            // The policy is built on an output that lasts.
            assert_eq!(project.write(&program(&members)).changes(), ["vault_safe.a update"], "{new}");
            project.apply_saved();
            project.is_settled();
        }
let sent = object(&project, &name);
let stored = project.instance("vault_safe")["attributes"].clone();
        assert_eq!([&sent["tags"], &sent["labels"]], [&json!(["x", "z"]), &json!({"service-zone": "a", "team": "b"})]);
        assert_eq!([&sent["rule"][1]["handle"], &sent["grant"][0]["user_name"], &sent["owner"][0]["pin"]], ["h3", "cy", "p-1234"]);
        assert_eq!([&stored["comment"], &stored["rule"][0]["remark"], &stored["revision"]], [&json!("c"), &json!("one"), &json!(6)]);

        project.write(&program(&format!("{members}; tier = \"gold\""))).apply().says("2 added, 0 changed, 2 destroyed");
        assert_ne!(project.stored("vault_safe", "name"), name);
        project.destroy();
        assert_eq!(files(&project.path("service")), []);
    }

    fn ignored_changes_are_not_sent_and_outputs_last(engine) {
        let (_mirror, project) = project(engine, "vault", "");
        let program = |port: u8| safe(&format!(
            r#"name = "s"; comment = "{port}"; tags = ["{port}"]; rule {{ port = {port} }}; port_by_name = {{ web = {{ port = 80 }} }}
            lifecycle {{ ignore_changes = [tags, rule] }}"#
        ));
        project.write(&program(1)).apply();
        let planned = project.write(&program(2)).plan()["resource_changes"][0]["change"]["after"].clone();
        assert_eq!([&planned["port_by_name"]["web"]["handle"], &planned["revision"]], [&json!("h80"), &Value::Null]);
        project.apply_saved().says("1 changed");
        assert_eq!([&object(&project, "s")["tags"][0], &object(&project, "s")["rule"][0]["handle"]], ["1", "h1"]);
    }

    fn a_note_stays_known_in_its_folder_when_the_setting_changes(engine) {
        let (_mirror, project) = project(engine, "notes", "");
        project.write("resource \"notes_note\" \"a\" {\n file_name = \"a.txt\"\n body = \"\"\n}").apply();
        project.write_file("other/a.txt", "theirs").write_file("settings.tf", r#"provider "notes" { folder = "other" }"#);
        assert_eq!(project.changes(), ["notes_note.a delete create"]);
        project.destroy();
        assert_eq!([files(&project.path("service")), files(&project.path("other"))], [vec![], vec![("a.txt".into(), "theirs".into())]]);
    }

    fn a_record_stays_in_its_place_where_the_service_does_not_repeat_that(engine) {
        let (_mirror, project) = project(engine, "vault", "");
        project.write(r#"resource "vault_memo" "a" { name = "m" }"#).apply();
        project.write_file("other/m", "").write_file("settings.tf", r#"provider "vault" { folder = "other" }"#);
        assert_eq!(project.changes(), ["vault_memo.a delete create"]);
        project.destroy();
        assert_eq!([files(&project.path("service")).len(), files(&project.path("other")).len()], [0, 1]);
    }

    fn an_empty_scope_field_replaces_only_an_object_that_is_elsewhere(engine) {
        let (_mirror, project) = project(engine, "vault", "");
        let memo = |folder: &str| format!("resource \"vault_memo\" \"a\" {{\n name = \"m\"\n folder = {folder}\n}}");
        project.write(&memo("null")).write_file("other/theirs", "").apply();
        for (folder, changes) in [
            (r#""""#, &["vault_memo.a update"][..]),
            (r#""service""#, &[]),
            (r#""other""#, &["vault_memo.a delete create"]),
            (r#""""#, &["vault_memo.a delete create"]),
            ("null", &[]),
        ] {
            assert_eq!(project.write(&memo(folder)).changes(), changes, "{folder}");
            project.apply();
            project.is_settled();
        }
        assert_eq!([files(&project.path("service")).len(), files(&project.path("other")).len()], [1, 1]);
    }

    fn a_data_source_reads_in_the_place_that_it_names(engine) {
        let (_mirror, project) = project(engine, "vault", "");
        project.write_file("other/theirs", "").write(r#"
            data "vault_census" "own" {}
            data "vault_census" "other" { folder = "other" }
            output "files" { value = "own ${data.vault_census.own.files}, other ${data.vault_census.other.files}" }"#);
        project.run("plan").succeeds().says("own 0, other 1");
    }

    fn a_variable_that_holds_no_listed_value_is_named(engine) {
        let (_mirror, project) = project(engine, "vault", "");
        let ran = Ran::of(project.write(&safe("")).command("plan").env("VAULT_PACE", "brisk")).fails();
        ran.says("Cannot configure the provider").says("VAULT_PACE holds none of `slow`, `quick`").omits("brisk");
    }

    fn a_null_element_is_refused_at_its_field(engine) {
        let (_mirror, project) = project(engine, "vault", "");
        let ran = project.write(&safe("labels = { a = null }")).run("validate").fails();
        ran.says("`labels.a` is unset, and needs a value").says("labels = { a = null }");
    }

    fn a_guarded_object_survives_a_replacement_that_creates_first(engine) {
        let (_mirror, project) = project(engine, "vault", "");
        let policy = |generation: u8| format!(r#"resource "vault_policy" "p" {{
            safe = "s"
            text = "v{generation}"
            generation = {generation}
            lifecycle {{ create_before_destroy = true }}
        }}"#);
        project.write(&policy(1)).apply();
        project.write(&policy(2)).apply().says("a delete is skipped");
        assert_eq!(object(&project, "policy-s")["text"], "v2");
        project.destroy();
        assert_eq!(files(&project.path("service")), []);
    }

    fn run_keeps_a_guarded_object_through_a_rename(engine) {
        let (_mirror, project) = project(engine, "vault", "");
        let policy = |name: &str| format!("resource \"vault_policy\" \"{name}\" {{\n safe = \"s\"\n text = \"t\"\n}}\n");
        for name in ["old", "new"] {
            project.write(&(policy(name) + &safe(FULL)));
            Ran::of(&mut project.ruled_command(&overlays("tests/vault-provider"), "apply -auto-approve")).succeeds();
        }
        assert_eq!(object(&project, "policy-s")["text"], "t");
        project.is_settled();
    }

    fn a_record_of_a_former_type_is_moved(engine) {
        let (_mirror, project) = project(engine, "vault", "");
        let policy = "resource \"vault_policy\" \"p\" {\n safe = \"s\"\n text = \"t\"\n}\n";
        project.write(policy).apply();
        let state = fs::read_to_string(project.path("terraform.tfstate")).unwrap();
        project.write_file("terraform.tfstate", &state.replace("vault_policy", "vault_access"));
        project.write(&format!("{policy}moved {{\n from = vault_access.p\n to = vault_policy.p\n}}"));
        project.apply().says("0 added, 0 changed, 0 destroyed");
        assert_eq!((project.stored("vault_policy", "text"), project.resources().len()), ("t".into(), 1));
    }

    fn a_create_that_fails_half_way_is_recorded(engine) {
        for mishap in ["error", "panic"] {
            let (_mirror, project) = project(engine, "vault", "api_key = \"open-sesame\"");
            project.write(&safe(&format!("{FULL}; mishap = \"{mishap}\"")));
            project.run("apply -auto-approve").fails().says("[secret]").omits("correct-horse").omits("hunter2").omits("open-sesame");
            assert_eq!(project.instance("vault_safe")["status"], "tainted");
            project.destroy();
            assert_eq!(files(&project.path("service")), []);
        }
    }

    fn an_interrupted_create_is_recorded(engine) {
        let (_mirror, project) = project(engine, "vault", "");
        let mut apply = project.write(&safe("name = \"s\"; mishap = \"wait\"")).command("apply -auto-approve");
        let running = apply.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        eventually("the object exists", || !object(&project, "s").is_null());
        to_group(&running, Signal::INT);
        Ran::from(running.wait_with_output().unwrap()).fails().says("the wait is cut short");
        assert_eq!(project.stored("vault_safe", "address"), "at-s");
    }

    fn bad_inputs_fail_the_plan(engine) {
        let (_mirror, project) = project(engine, "vault", "");
        project.write(&safe("rule { port = 0 }")).run("plan").fails().says("a port of 0 is none");
        project.write(&safe("rule { port = 1.5 }")).run("validate").fails().says("`rule[0].port` has the type integer");
        project.write(&safe("")).write_file("settings.tf", "provider \"vault\" {\n folder = \"service\"\n retries = 300\n}");
        project.run("plan").fails().says("`retries`");
    }
}
