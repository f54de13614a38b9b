//! The life of a resource, in process.

use std::fs;
use std::process::Command;

use schema_provider::testing::Stack;
use schema_runtime::{Action, Desired, Map, Value};
use tempfile::TempDir;

fn values(json: &str) -> Map {
    Value::from_json(json).unwrap().as_map().unwrap().clone()
}

struct Vault {
    folder: TempDir,
    stack: Stack,
}

impl Vault {
    fn new() -> Vault {
        let folder = tempfile::tempdir().unwrap();
        let mut settings = values(r#"{"api_key": "open-sesame"}"#);
        settings.insert("folder".into(), folder.path().to_str().unwrap().into());
        Vault { folder, stack: Stack::new(vault_provider::provider(), settings).unwrap() }
    }

    fn up(&mut self, type_name: &str, name: &str, json: &str) -> Result<Vec<Action>, String> {
        let steps = self
            .stack
            .up(&[Desired::new(type_name, name, values(json))])
            .map_err(|error| error.to_string())?;
        Ok(steps.iter().map(|step| step.action).collect())
    }

    fn safe(&mut self, members: &str) -> Result<Vec<Action>, String> {
        self.up("vault_safe", "a", &format!(r#"{{"name": "s", {members}}}"#))
    }

    fn stored(&self, name: &str) -> String {
        self.stack.records()[0]
            .values
            .get(name)
            .map(Value::to_json)
            .unwrap_or_default()
            .replace(' ', "")
    }

    fn object(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap_or_default()
    }
}

#[test]
fn what_the_struct_lacks_stays_with_its_element() {
    let mut vault = Vault::new();
    vault.safe(r#""comment": "c", "rule": [{"port": 1, "remark": "one"}, {"port": 2, "remark": "two"}]"#).unwrap();
    let moved = r#""comment": "c", "rule": [{"port": 2, "remark": "two"}, {"port": 3}]"#;
    assert_eq!(vault.safe(moved).unwrap(), [Action::Update]);
    vault.stack.refresh().unwrap();
    let rules = r#"[{"handle":"h2","port":2,"protocol":"tcp","remark":"two"},{"handle":"h3","port":3,"protocol":"tcp"}]"#;
    assert_eq!(
        [vault.stored("comment"), vault.stored("rule"), vault.stored("revision")],
        ["\"c\"", rules, "2"]
    );
    assert_eq!(vault.safe(moved).unwrap(), [Action::Same]);
}

#[test]
fn an_input_that_the_struct_lacks_warns_unless_that_is_meant() {
    let mut vault = Vault::new();
    vault.safe(r#""comment": "c", "rule": [{"port": 1}, {"port": 2, "remark": "two"}]"#).unwrap();
    assert_eq!(
        vault.stack.warnings(),
        ["`rule.remark` is recorded, but the provider does not send it to the service"]
    );
}

#[test]
fn a_write_only_value_is_sent_and_never_stored() {
    let mut vault = Vault::new();
    vault.safe(r#""token": "first", "owner": [{"mail_address": "m", "pin": "1234"}]"#).unwrap();
    assert!(vault.object("s").contains("first") && vault.object("s").contains("1234"));
    assert_eq!([vault.stored("token"), vault.stored("owner")], ["", r#"[{"mail_address":"m"}]"#]);
}

#[test]
fn a_create_that_fails_half_way_is_recorded_and_tells_no_secret() {
    for mishap in ["error", "panic"] {
        let mut vault = Vault::new();
        let error = vault
            .safe(&format!(r#""mishap": "{mishap}", "password": "a\"b", "token": "hunter2""#))
            .unwrap_err();
        assert!(
            error.contains(r#"[Some("[secret]"), Some("[secret]"), Some("[secret]")]"#),
            "{error}"
        );
        assert_eq!(vault.stored("address"), "\"at-s\"");
        assert_eq!(vault.safe(r#""comment": "again""#).unwrap(), [Action::Replace]);
        assert_eq!(vault.stack.records().len(), 1);
    }
}

#[test]
fn an_id_that_would_quote_a_secret_is_refused_before_the_create() {
    let mut vault = Vault::new();
    let error = vault.up("vault_safe", "a", r#"{"name": "of-open-sesame"}"#).unwrap_err();
    assert!(error.contains("its ID quotes a secret") && !error.contains("open-sesame"), "{error}");
    assert_eq!(vault.folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn bad_inputs_reach_no_service() {
    for (members, cause) in [
        (r#""comment": {"$unknown": true}"#, "still unknown"),
        (r#""rule": [{"port": 0}]"#, "a port of 0"),
        (r#""rule": [{"port": 70000}]"#, "`rule[0].port`"),
        (r#""owner": [{"mail_address": "a"}, {"mail_address": "b"}]"#, "at most 1"),
        (
            r#""grant": [{"role": "r", "user_name": "u"}, {"role": "r", "user_name": "u"}]"#,
            "two blocks that are equal",
        ),
        (r#""coment": "c""#, "`comment`"),
    ] {
        let mut vault = Vault::new();
        let error = vault.safe(members).unwrap_err();
        assert!(error.contains(cause), "{error}");
        assert_eq!(
            (vault.folder.path().read_dir().unwrap().count(), vault.stack.records().len()),
            (0, 0)
        );
    }
}

#[test]
fn the_kit_finds_what_an_engine_would_complain_of() {
    let error = Vault::new().safe(r#""mishap": "forget", "tags": ["t"]"#).unwrap_err();
    assert!(error.contains("a second plan would change `tags`"), "{error}");
    let mut vault = Vault::new();
    vault.safe(r#""comment": "c""#).unwrap();
    assert!(
        vault
            .safe(r#""mishap": "move""#)
            .unwrap_err()
            .contains("changed `address`, which is to last")
    );
}

#[test]
fn a_guarded_object_survives_its_replacement_and_a_rename_but_no_destroy() {
    let mut vault = Vault::new();
    let policy = |generation: u8| {
        format!(r#"{{"safe": "s", "text": "v{generation}", "generation": {generation}}}"#)
    };
    vault.up("vault_policy", "a", &policy(1)).unwrap();
    assert_eq!(vault.up("vault_policy", "a", &policy(2)).unwrap(), [Action::Replace]);
    assert!(
        vault.stack.warnings()[0].contains("a delete is skipped")
            && vault.object("policy-s").contains("v2")
    );
    assert_eq!(
        vault.up("vault_policy", "b", &policy(2)).unwrap(),
        [Action::Create, Action::Delete]
    );
    assert!(vault.object("policy-s").contains("v2"));
    vault.stack.destroy().unwrap();
    assert_eq!(vault.object("policy-s"), "");
}

#[test]
fn a_record_keeps_the_name_the_id_and_the_place_that_an_answer_lacks() {
    let mut vault = Vault::new();
    let elsewhere = tempfile::tempdir().unwrap();
    let folder = Value::from(elsewhere.path().to_str().unwrap()).to_json();
    fs::write(vault.folder.path().join("m"), "calm").unwrap();
    let memo = format!(r#"{{"name": "m", "mood": "very-urgent", "folder": {folder}}}"#);
    vault.up("vault_memo", "a", &memo).unwrap();
    vault.stack.refresh().unwrap();
    assert_eq!(
        ["name", "id", "folder", "mood"].map(|name| vault.stored(name)),
        ["\"m\"", "\"drawn-by-the-service\"", &folder, "\"very-urgent\""]
    );
    assert_eq!(vault.up("vault_memo", "a", &memo).unwrap(), [Action::Same]);
    vault.stack.destroy().unwrap();
    assert_eq!((elsewhere.path().read_dir().unwrap().count(), &*vault.object("m")), (0, "calm"));
}

#[test]
fn a_value_that_an_enum_lacks_fails_the_read_and_keeps_the_record() {
    let mut vault = Vault::new();
    vault.up("vault_memo", "a", r#"{"name": "m", "mood": "calm"}"#).unwrap();
    fs::write(vault.folder.path().join("m"), "sulky").unwrap();
    let error = vault.stack.refresh().unwrap_err().to_string();
    assert!(error.contains("is none of `calm`, `very-urgent`"), "{error}");
    assert_eq!(vault.stored("mood"), "\"calm\"");
}

#[test]
fn state_of_a_later_release_is_left_alone() {
    let mut vault = Vault::new();
    let state = r#"{"resources": [{"type": "vault_safe", "name": "a", "schema_version": 2, "values": {"name": "s"}}]}"#;
    vault.stack.load(state).unwrap();
    assert!(vault.safe(r#""comment": "c""#).unwrap_err().contains("a later release has stored it"));
    assert_eq!(vault.stack.records()[0].schema_version, 2);
}

#[test]
fn the_plugin_says_what_it_is_when_it_is_run_by_hand() {
    let output = Command::new(env!("CARGO_BIN_EXE_vault-provider")).output().unwrap();
    assert!(
        !output.status.success()
            && String::from_utf8(output.stderr).unwrap().contains("it is a plugin")
    );
}
