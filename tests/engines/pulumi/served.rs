//! Providers that are written on `schema-provider`, under Pulumi.

use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Stdio;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::stack::{SETTLED, Stack, UP, urn};
use super::under_pulumi;
use crate::served::{files, guide, note, overlays, publish};
use crate::support::{Ran, eventually, own_platform, proxy_program, to_group};

const NOTE: &str = "notes:index:Note";

fn stack(name: &str, version: &str) -> Stack {
    let stack = Stack::new(&[]);
    stack.install(
        &format!("{name}-v{version}"),
        &Path::new(proxy_program()).with_file_name(format!("{name}-provider")),
    );
    stack.configure(&[(&format!("{name}:folder"), stack.path("service").to_str().unwrap())]);
    stack
}

fn safe(properties: Value) -> Value {
    json!({"type": "vault:Safe", "properties": properties})
}

fn full() -> Value {
    json!({
        "comment": "c", "password": "correct-horse", "token": "hunter2", "tags": ["x", "y"], "labels": {"team_name": "a"},
        "owner": {"mailAddress": "m", "pin": "p-1234"},
        "rule": [{"port": 1, "remark": "one"}, {"port": 2, "protocol": "Udp"}],
        "grant": [{"userName": "ann", "role": "read"}, {"userName": "bob", "role": {"fn::secret": "overseer"}}],
    })
}

fn assert_tells_no_secret(stack: &Stack) {
    let state = stack.export("").to_string().to_lowercase();
    for secret in ["correct-horse", "hunter2", "p-1234", "overseer", "open-sesame"] {
        assert!(!state.contains(secret), "{secret} in {state}");
    }
}

under_pulumi! {
    fn the_guides_project_goes_up() {
        let stack = Stack::new(&[]);
        fs::create_dir(stack.path("project/bin")).unwrap();
        symlink(Path::new(proxy_program()).with_file_name("notes-provider"), stack.path("project/bin/pulumi-resource-notes")).unwrap();
        stack.write_file("project/Pulumi.yaml", guide("yaml")[0]).plain("up --yes").succeeds();
        assert!(stack.path("project").join(stack.record("todo")["id"].as_str().unwrap()).is_file());
    }

    fn the_guides_release_is_installed() {
        let stack = Stack::new(&[]);
        publish(&stack.path("project"));
        let archive = format!("dist/pulumi-resource-notes-v2.0.0-{}.tar.gz", own_platform().replace('_', "-"));
        stack.plain(&format!("plugin install resource notes 2.0.0 --file {archive}")).succeeds();
        stack.write(json!({"a": {"type": NOTE, "properties": {"fileName": "a.txt", "body": "b"}}}));
        stack.configure(&[("notes:folder", stack.path("service").to_str().unwrap())]).plain(UP).succeeds();
        assert_eq!(files(&stack.path("service")), [note("a.txt", "en", "b")]);
    }

    fn a_note_lives_its_whole_life() {
        let stack = stack("notes", "2.0.0");
        let service = stack.path("service");
        let letter = |language: &str| json!({"type": NOTE, "properties": {"fileName": "letter.txt", "body": "Hallo", "language": language}});
        let mut program = json!({"todo": {"type": NOTE, "properties": {"body": "plants"}}, "letter": letter("NL")});
        stack.write(program.clone()).plain("up --yes").succeeds();
        let generated = files(&service)[1].0.clone();
        assert!(generated.starts_with("todo-") && generated.ends_with(".txt"), "{generated}");
        let expected = |todo| [note("letter.txt", "nl", "Hallo"), note(&generated, "en", todo)];
        assert_eq!(files(&service), expected("plants"));
        let record = stack.record("todo");
        assert_eq!([&record["id"], &record["inputs"]["language"], &record["outputs"]["language"]], [&json!(generated), &Value::Null, &json!("en")]);
        stack.plain(SETTLED).succeeds();

        program["todo"]["properties"]["body"] = "cat".into();
        stack.write(program.clone()).plain("up --yes").succeeds().says("1 updated");
        assert_eq!(files(&service), expected("cat"));
        program["letter"] = letter("nL");
        stack.write(program.clone()).plain(SETTLED).succeeds();

        program["greeting"] = program.as_object_mut().unwrap().remove("letter").unwrap();
        program["greeting"]["options"] = json!({"aliases": [urn(NOTE, "letter")]});
        stack.write(program.clone()).plain("up --yes --expect-no-changes").succeeds();
        assert_eq!((stack.record("greeting")["id"].clone(), files(&service)), ("letter.txt".into(), expected("cat").into()));

        fs::write(service.join(&generated), note("", "en", "dog").1).unwrap();
        fs::remove_file(service.join("letter.txt")).unwrap();
        stack.plain("refresh --yes").succeeds().says("1 updated").says("1 deleted");
        assert_eq!(stack.record("todo")["outputs"]["body"], "dog");
        stack.plain(UP).succeeds().says("1 created").says("1 updated");
        assert_eq!(files(&service), expected("cat"));

        fs::write(service.join("z.txt"), note("", "de", "Tag").1).unwrap();
        program["z"] = json!({"type": NOTE, "properties": {"body": "Tag", "language": "DE"}, "options": {"import": "z.txt"}});
        stack.write(program).plain("up --yes").succeeds().says("1 imported");
        stack.plain(SETTLED).succeeds();
        assert_eq!(files(&service)[2], note("z.txt", "de", "Tag"));
        stack.plain("destroy --yes").succeeds();
        assert_eq!(files(&service), []);
    }

    fn old_state_is_upgraded_and_keeps_what_no_release_knows() {
        let stack = stack("notes", "2.0.0");
        let program = |body: &str| json!({"a": {"type": NOTE, "properties": {"fileName": "diary.txt", "body": body}}});
        stack.write(program("Dear diary")).plain(UP).succeeds();
        let old = stack.export("").to_string().replace("\"body\"", "\"text\"").replace("\"size\":", "\"inkColour\":\"red\",\"size\":");
        let old = old.replace(r#""__meta":"{\"schema_version\":\"1\"}","#, "");
        let old = old.replace(&format!("\"folder\":{},\"language\"", json!(stack.path("service"))), "\"language\"");
        stack.write_file("project/old.json", &old).plain("stack import --file old.json").succeeds();

        // A reference to the new name reads the upgraded record, and the service is not called.
        let mut with_copy = program("Dear diary");
        with_copy["copy"] = json!({"type": NOTE, "properties": {"fileName": "copy.txt", "body": "${a.body}"}});
        stack.write_file("service/diary.txt", "untouched").write(with_copy).plain("up --yes").succeeds().says("1 updated");
        assert_eq!(files(&stack.path("service")), [note("copy.txt", "en", "Dear diary"), ("diary.txt".into(), "untouched".into())]);
        stack.plain(SETTLED).succeeds();
        stack.write(program("Dear")).plain(UP).succeeds().says("1 updated");
        assert_eq!(stack.record("a")["outputs"], json!({"__meta": r#"{"schema_version":"1"}"#, "body": "Dear", "fileName": "diary.txt", "folder": stack.path("service"), "inkColour": "red", "language": "en", "size": 19}));
    }

    fn a_note_moves_when_the_setting_changes() {
        let stack = stack("notes", "2.0.0");
        stack.write(json!({"a": {"type": NOTE, "properties": {"fileName": "a.txt", "body": "b"}}})).plain(UP).succeeds();
        fs::create_dir(stack.path("other")).unwrap();
        stack.configure(&[("notes:folder", stack.path("other").to_str().unwrap())]).plain("up --yes --refresh").succeeds();
        assert_eq!([files(&stack.path("service")), files(&stack.path("other"))], [vec![], vec![note("a.txt", "en", "b")]]);
    }

    fn a_new_note_takes_the_place_of_no_file() {
        let stack = stack("notes", "2.0.0");
        stack.write_file("service/mine.txt", "mine");
        stack.write(json!({"a": {"type": NOTE, "properties": {"fileName": "mine.txt", "body": ""}}})).plain(UP).fails().says("File exists");
        stack.plain("destroy --yes").succeeds();
        assert_eq!(files(&stack.path("service")), [("mine.txt".into(), "mine".into())]);
    }

    fn blocks_sets_and_secrets_settle_and_change() {
        let stack = stack("vault", "1.0.0");
        stack.configure(&[("vault:retries", "3")]);
        let program = |properties: &Value| json!({
            "a": safe(properties.clone()),
            "p": {"type": "vault:Policy", "properties": {"safe": "${a.address}", "text": "t"}},
        });
        let mut properties = full();
        stack.write(program(&properties)).plain("up --yes --diff").succeeds().omits("correct-horse").omits("hunter2").omits("p-1234");
        let name = stack.record("a")["id"].as_str().unwrap().to_owned();
        assert_eq!(stack.object(&format!("policy-at-{name}"))["text"], "t");
        let sent = stack.object(&name);
        assert_eq!([&sent["token"], &sent["owner"][0]["pin"], &sent["grant"][0]["role"]], ["hunter2", "p-1234", "OVERSEER"]);
        assert_tells_no_secret(&stack);
        stack.plain("refresh --yes --expect-no-changes").succeeds();
        assert_tells_no_secret(&stack);
        properties["tags"] = json!(["y", "x"]);
        properties["rule"][1]["protocol"] = "UDP".into();
        stack.write(program(&properties)).plain(SETTLED).succeeds();

        for (place, new) in [("/tags/0", json!("z")), ("/rule/1/port", json!(3)), ("/grant/0/userName", json!("cy")), ("/labels/team_name", json!("b"))] {
            *properties.pointer_mut(place).unwrap() = new;
            // The policy is built on an output that lasts.
            stack.write(program(&properties)).plain("up --yes").succeeds().says("1 updated").omits("replace");
            stack.plain(SETTLED).succeeds();
        }
let sent = stack.object(&name);
let stored = stack.record("a")["outputs"].clone();
        assert_eq!([&sent["tags"], &sent["labels"]], [&json!(["x", "z"]), &json!({"service-zone": "a", "team_name": "b"})]);
        assert_eq!([&stored["comment"], &stored["rule"][0]["remark"], &stored["rule"][1]["handle"]], ["c", "one", "h3"]);
        assert_eq!([&stored["owner"], &stored["revision"]], [&json!({"mailAddress": "m"}), &json!(5)]);
        assert_tells_no_secret(&stack);

        properties["tier"] = "gold".into();
        stack.write(program(&properties)).plain(UP).succeeds().says("2 replaced");
        assert_ne!(stack.record("a")["id"], name);
        stack.plain("destroy --yes").succeeds();
        assert_eq!(files(&stack.path("service")), []);
    }

    fn what_somebody_adds_outside_shows_after_a_refresh() {
        let stack = stack("vault", "1.0.0");
        let program = json!({"a": safe(json!({"name": "s", "labels": {"team": "a"}, "grant": [{"userName": "ann", "role": "read"}]}))});
        stack.write(program).plain(UP).succeeds();
        let clean = stack.object("s");
        let mut edits = [clean.clone(), clean.clone(), clean.clone()];
        edits[0]["grant"].as_array_mut().unwrap().push(json!({"user_name": "eve", "role": "ADMIN"}));
        edits[1]["labels"]["owner"] = "eve".into();
        edits[2]["tags"] = json!(["public"]);
        for edited in edits {
            stack.write_file("service/s", &edited.to_string()).plain("up --yes --refresh").succeeds();
            let object = stack.object("s").to_string();
            assert!(!object.contains("eve\"") && !object.contains("public"), "{object}");
            stack.plain("preview --refresh --expect-no-changes").succeeds();
        }
    }

    fn a_renamed_policy_is_kept_on_a_second_try_and_by_another_process() {
        let stack = stack("vault", "1.0.0");
        let folder = stack.path("service");
        let policy = |provider: &str| json!({"type": "vault:Policy", "properties": {"safe": "s", "text": "t"}, "options": {"provider": format!("${{{provider}}}")}});
        let provider = json!({"type": "pulumi:providers:vault", "properties": {"folder": folder}});
        stack.write(json!({"p": provider, "a": policy("p"), "b": policy("p")})).plain(UP).succeeds();
        let granted = files(&folder);
        // This is the state that an update leaves which fails between its create and its delete.
        stack.write(json!({"p": provider, "b": policy("p")})).plain(UP).succeeds().says("a delete is skipped");
        stack.write(json!({"q": provider, "c": policy("q")})).plain(UP).succeeds().says("a delete is skipped");
        assert_eq!(files(&folder), granted);
        stack.write(json!({})).plain(UP).succeeds();
        assert_eq!(files(&folder), []);
    }

    fn a_new_write_only_value_is_sent() {
        let stack = stack("vault", "1.0.0");
        let program = |token: &str, pin: &str| json!({"a": safe(json!({"name": "s", "token": token, "owner": {"mailAddress": "m", "pin": pin}}))});
        stack.write(program("first", "p-1")).plain(UP).succeeds();
        for [token, pin] in [["hunter2", "p-1"], ["hunter2", "p-1234"]] {
            stack.write(program(token, pin)).plain("up --yes --diff").succeeds().says("1 updated").omits("hunter2").omits("p-1234");
            assert_eq!([&stack.object("s")["token"], &stack.object("s")["owner"][0]["pin"]], [token, pin]);
            stack.plain("preview --refresh --expect-no-changes").succeeds();
        }
        stack.write(program("third", "p-1234")).plain("preview").succeeds().says("~token");
        stack.write(json!({"a": safe(json!({"name": "s"}))})).plain("preview").succeeds().says("-owner,token");
        assert_tells_no_secret(&stack);
    }

    fn no_dependent_gets_a_stand_in_for_a_secret_id() {
        let stack = stack("vault", "1.0.0");
        stack.plain("config set --secret vault:apiKey open-sesame").succeeds();
        stack.write(json!({"a": safe(json!({"name": "of-open-sesame"}))})).plain(UP).fails().says("its ID quotes a secret");

        let policy = json!({"type": "vault:Policy", "properties": {"safe": "${a.id}", "text": "t"}});
        stack.write(json!({"a": safe(json!({"name": {"fn::secret": "overseer"}})), "p": policy}));
        stack.plain(UP).fails().says("refers to an ID that is secret");
        assert_eq!(Vec::from_iter(files(&stack.path("service")).into_iter().map(|(name, _)| name)), ["overseer"]);
    }

    fn a_replacement_under_one_name_keeps_its_object() {
        let stack = stack("vault", "1.0.0");
        let program = |generation: u8| json!({
            "a": safe(json!({"name": "s", "tier": format!("t{generation}")})),
            "p": {"type": "vault:Policy", "properties": {"safe": "s", "text": format!("v{generation}"), "generation": generation}},
        });
        stack.write(program(1)).plain(UP).succeeds();
        stack.write(program(2)).plain(UP).succeeds().says("2 replaced").says("a delete is skipped");
        assert_eq!([&stack.object("s")["tier"], &stack.object("policy-s")["text"]], ["t2", "v2"]);
        stack.plain("destroy --yes").succeeds();
        assert_eq!(files(&stack.path("service")), []);
    }

    fn audit_finds_a_rename_by_the_authors_overlay() {
        let stack = stack("notes", "2.0.0");
        let program = |name: &str| json!({name: {"type": NOTE, "properties": {"fileName": "a.txt", "body": "b"}}});
        stack.write(program("old")).plain(UP).succeeds();
        let mut preview = stack.write(program("new")).program("pulumi");
        let preview = preview.args(["preview", "--json", "--show-sames", "--show-replacement-steps"]).output().unwrap();
        stack.write_file("preview.json", &String::from_utf8(preview.stdout).unwrap());
        stack.compiler(&format!("audit ../preview.json --deny-warnings {}", overlays("examples/notes-provider"))).fails().says("aliases");
    }

    fn run_keeps_a_guarded_object_that_goes_to_another_configuration() {
let stack = stack("vault", "1.0.0");
let options = overlays("tests/vault-provider");
        let mut policy = json!({"type": "vault:Policy", "properties": {"safe": "s", "text": "t"}});
        stack.write(json!({"a": safe(full()), "old": policy})).ruled_with(&options, UP).succeeds().omits("mapping");
        policy["options"] = json!({"provider": "${second}"});
        let second = json!({"type": "pulumi:providers:vault", "properties": {"folder": stack.path("service")}});
        stack.write(json!({"a": safe(full()), "second": second, "new": policy})).ruled_with(&options, UP).succeeds().says("is moved");
        assert_eq!(stack.object("policy-s")["text"], "t");
        assert_tells_no_secret(&stack);
        stack.ruled_with(&options, SETTLED).succeeds();
        stack.plain(SETTLED).succeeds();
    }

    fn a_record_of_a_former_type_is_taken_over_by_an_alias() {
let stack = stack("vault", "1.0.0");
let former = "vault:index:Access";
        let mut policy = json!({"type": "vault:Policy", "properties": {"safe": "s", "text": "t"}});
        stack.write(json!({"p": policy})).plain(UP).succeeds();
        let old = stack.export("").to_string().replace("vault:index:Policy", former);
        stack.write_file("project/old.json", &old).plain("stack import --file old.json").succeeds();
        policy["options"] = json!({"aliases": [urn(former, "p")]});
        stack.write(json!({"p": policy})).plain("up --yes --expect-no-changes").succeeds();
        assert_eq!([&stack.record("p")["type"], &stack.object("policy-s")["text"]], ["vault:index:Policy", "t"]);
    }

    fn a_create_that_fails_half_way_is_recorded() {
        for mishap in ["error", "panic"] {
let stack = stack("vault", "1.0.0");
let mut properties = full();
            stack.plain("config set --secret vault:apiKey open-sesame").succeeds();
            properties["mishap"] = mishap.into();
            let ran = stack.write(json!({"a": safe(properties)})).plain(UP).fails();
            ran.says("[secret]").omits("correct-horse").omits("hunter2").omits("open-sesame");
            assert_tells_no_secret(&stack);
            let id = stack.record("a")["id"].clone();
            stack.write(json!({"a": safe(full())})).plain(UP).succeeds().says("1 updated");
            assert_eq!((&stack.record("a")["id"], files(&stack.path("service")).len()), (&id, 1));
        }
    }

    fn a_half_made_object_is_finished_after_a_refresh_too() {
        let stack = stack("vault", "1.0.0");
        stack.write(json!({"a": safe(json!({"name": "s", "mishap": "once"}))})).plain(UP).fails();
        stack.plain("refresh --yes").succeeds();
        stack.plain("up --yes --refresh").succeeds().says("1 updated");
        assert_eq!(stack.object("s")["revision"], 2);
        stack.plain("preview --refresh --expect-no-changes").succeeds();
    }

    fn a_record_stays_in_its_place_where_the_service_does_not_repeat_that() {
        let stack = stack("vault", "1.0.0");
        stack.write(json!({"a": {"type": "vault:Memo", "properties": {"name": "m"}}})).plain(UP).succeeds();
        stack.write(json!({"a": {"type": "vault:Memo", "properties": {"name": "m", "folder": ""}}})).plain("preview").succeeds().says("1 to update");
        stack.write(json!({"a": {"type": "vault:Memo", "properties": {"name": "m"}}}));
        stack.write_file("other/m", "").configure(&[("vault:folder", stack.path("other").to_str().unwrap())]);
        stack.plain("preview --refresh").succeeds().says("1 to replace");
        stack.plain("destroy --yes --refresh").succeeds();
        assert_eq!([files(&stack.path("service")).len(), files(&stack.path("other")).len()], [0, 1]);
    }

    fn an_interrupted_create_is_recorded() {
        let stack = stack("vault", "1.0.0");
        let mut up = stack.write(json!({"a": safe(json!({"name": "s", "mishap": "wait"}))})).program("pulumi");
        let running = up.args(UP.split(' ')).process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        eventually("the object exists", || fs::metadata(stack.path("service/s")).is_ok_and(|file| file.len() > 0));
        to_group(&running, Signal::INT);
        Ran::from(running.wait_with_output().unwrap()).fails();
        assert_eq!(stack.record("a")["outputs"]["address"], "at-s");
    }

    fn a_secret_name_is_in_no_id_and_no_output() {
        let stack = stack("vault", "1.0.0");
        stack.write(json!({"a": safe(json!({"name": {"fn::secret": "overseer"}}))})).plain(UP).succeeds();
        assert!(stack.has_object("overseer"));
        assert_tells_no_secret(&stack);
        stack.plain("destroy --yes --refresh").succeeds();
        assert!(!stack.has_object("overseer"));
    }

    fn the_stacks_settings_for_names_are_obeyed() {
        let stack = stack("vault", "1.0.0");
        stack.write(json!({"plain": safe(json!({}))})).configure(&[("pulumi:autonaming.mode", "disabled")]);
        stack.plain("preview").fails().says("switched automatic names off");
        stack.configure(&[("pulumi:autonaming.mode", "verbatim")]).plain(UP).succeeds();
        assert!(stack.has_object("plain"));
    }

    fn bad_inputs_fail_the_preview() {
        let stack = stack("vault", "1.0.0");
        stack.write(json!({"a": safe(json!({"rule": [{"port": 0}]}))})).plain("preview").fails().says("a port of 0 is none");
        stack.write(json!({"a": safe(json!({}))})).configure(&[("vault:retrys", "3")]).plain("preview").fails().says("`retries`");
    }
}
