//! Whether `audit` takes two provider aliases for one place.

use serde_json::json;

use crate::plans::{PLACE, SOURCE, change, codes, create, delete, keep, plan, project, saved_plan};
use crate::support::Json;

const RENAME: &str = "rename-deletes-object";
const UNKNOWN: &str = "identity-unknown";

fn constant(text: &str) -> Json {
    json!({"constant_value": text})
}

/// `declared` has each resource's address and alias.
fn with_aliases(changes: &[Json], settings: [Json; 2], declared: &[(&str, &str)]) -> Json {
    let config = |alias, settings| json!({"name": "acme", "full_name": SOURCE, "alias": alias, "expressions": settings});
    let resource = |(address, alias): &(&str, &str)| json!({"address": address, "provider_config_key": format!("acme.{alias}")});
    let mut plan = plan(changes);
    plan["variables"] = json!({"here": {"value": "north"}, "there": {"value": "south"}});
    plan["configuration"] = json!({
        "provider_config": {"acme.one": config("one", &settings[0]), "acme.two": config("two", &settings[1])},
        "root_module": {"resources": declared.iter().map(resource).collect::<Json>()},
    });
    plan
}

const BOTH: &[(&str, &str)] = &[("acme_file.a", "one"), ("acme_file.b", "two")];

fn moved_between(settings: [Json; 2]) -> String {
    codes(&with_aliases(
        &[change("acme_file.a", "delete create", ["n", "other"]), create("acme_file.b", "n")],
        settings,
        BOTH,
    ))
}

fn in_account(mut change: Json, account: &str) -> Json {
    change["change"]["before"]["arn"] = format!("arn:acme:files::{account}:n").into();
    change
}

#[test]
fn constants_and_variables_tell_scopes_apart() {
    let against_north = |region: Json| {
        moved_between([json!({"region": constant("north")}), json!({"region": region})])
    };
    assert_eq!(against_north(constant("north")), RENAME);
    assert_eq!(against_north(constant("south")), "");
    assert_eq!(against_north(json!({"references": ["var.here"]})), RENAME);
    assert_eq!(against_north(json!({"references": ["var.there"]})), "");
    assert_eq!(against_north(json!({"references": ["local.region"]})), UNKNOWN);
}

#[test]
fn other_credentials_or_endpoints_leave_it_in_doubt() {
    let differing_in = |name: &str| {
        moved_between(
            ["a", "b"].map(|text| json!({"region": constant("north"), name: constant(text)})),
        )
    };
    assert_eq!(
        ["access_key", "endpoint", "max_retries"].map(differing_in),
        [UNKNOWN, UNKNOWN, RENAME]
    );
}

#[test]
fn a_setting_that_is_not_listed_leaves_it_in_doubt_whatever_its_name_or_the_account() {
    let changes =
        [in_account(keep("acme_file.a", "n"), "1"), in_account(keep("acme_file.b", "n"), "1")];
    for name in ["zone_id", "request_timeout"] {
        let settings = ["a", "b"].map(|text| json!({name: constant(text)}));
        assert_eq!(moved_between(settings.clone()), UNKNOWN, "{name}");
        assert_eq!(codes(&with_aliases(&changes, settings, BOTH)), "", "{name}");
    }
}

#[test]
fn with_no_place_a_profile_in_a_scope_is_still_a_login() {
    let changes =
        [change("acme_file.a", "delete create", ["n", "other"]), create("acme_file.b", "n")];
    let project = project(&with_aliases(
        &changes,
        ["a", "b"].map(|name| json!({"profile": constant(name)})),
        BOTH,
    ));
    let own_file = project.read("overlays/acme/provider.toml");
    project.write("overlays/acme/provider.toml", own_file.replace(PLACE, ""));
    assert!(own_file.contains(PLACE));
    assert_eq!(project.codes("audit overlays plan.json"), UNKNOWN);
}

#[test]
fn a_mistake_in_a_place_is_reported() {
    let project = project(&plan(&[]));
    let own_file = project.read("overlays/acme/provider.toml");
    for (place, code) in [
        ("logins = ['acces_key']", "unknown-field"),
        ("unrelated = ['*_timeout']", "unknown-field"),
        ("logins = ['profile']\nunrelated = ['profile']", "ambiguous-rule"),
        ("account = { fields = ['arn'], pattern = '^arn:' }", "invalid-value"),
        ("account = { pattern = '(a)' }", "missing-key"),
        ("endpoint = ['endpoint']", "unknown-key"),
    ] {
        project.write(
            "overlays/acme/provider.toml",
            own_file.replace(PLACE, &format!("[place]\n{place}\n")),
        );
        assert_eq!(project.codes("check"), code, "{place}");
    }
}

#[test]
fn two_logins_are_two_places_only_if_they_name_two_accounts() {
    let role = |name: &str| json!({"role_arn": constant(&format!("arn:acme:iam::{name}"))});
    let as_roles =
        |chains: [&[&str]; 2]| {
            moved_between(chains.map(
                |chain| json!({"assume_role": chain.iter().copied().map(role).collect::<Json>()}),
            ))
        };
    assert_eq!(as_roles([&["1:role/deploy"], &["1:role/messaging"]]), RENAME);
    assert_eq!(as_roles([&["1:role/deploy"], &["2:role/deploy"]]), "");
    assert_eq!(as_roles([&["2:role/hop", "1:role/deploy"], &["1:role/deploy"]]), RENAME);
    assert_eq!(as_roles([&[], &["1:role/deploy"]]), UNKNOWN);
    assert_eq!(moved_between(["a", "b"].map(|name| json!({"profile": constant(name)}))), UNKNOWN);
}

#[test]
fn stored_accounts_come_before_credentials() {
    let twins = |accounts: [&str; 2], keys: [&str; 2]| {
        let changes = [
            in_account(keep("acme_file.a", "n"), accounts[0]),
            in_account(keep("acme_file.b", "n"), accounts[1]),
        ];
        codes(&with_aliases(&changes, keys.map(|key| json!({"access_key": constant(key)})), BOTH))
    };
    assert_eq!(twins(["1", "2"], ["a", "a"]), "");
    assert_eq!(twins(["1", "1"], ["a", "b"]), "duplicate-identity");
}

#[test]
fn the_saved_plan_says_which_alias_a_removed_resource_had() {
    let settings = ["north", "south"].map(|region| json!({"region": constant(region)}));
    let plan = with_aliases(
        &[delete("acme_file.a", "n"), create("acme_file.b", "n")],
        settings,
        &BOTH[1..],
    );
    assert_eq!(codes(&plan), UNKNOWN);
    for (alias, expected) in [("one", ""), ("two", RENAME)] {
        let provider = format!("provider[\"{SOURCE}\"].{alias}");
        let state = json!({"resources": [{"mode": "managed", "type": "acme_file", "name": "a", "provider": provider, "instances": [{"attributes": {}}]}]});
        let project = project(&plan);
        assert_eq!(
            project
                .write("saved", saved_plan(&state, ""))
                .codes("audit overlays plan.json --saved saved"),
            expected
        );
    }
    assert_eq!(project(&plan).codes("audit overlays plan.json --saved plan.json"), "wrong-file");
}

#[test]
fn a_record_is_not_dropped_on_a_presumption() {
    let settings = [0, 1].map(|_| json!({"region": {"references": ["var.here"]}}));
    let project = project(&with_aliases(
        &[keep("acme_file.a", "n"), keep("acme_file.b", "n")],
        settings,
        BOTH,
    ));
    assert_eq!(project.codes("audit overlays plan.json"), UNKNOWN);
    for (second, expected) in [("var.here", "duplicate-identity"), ("\"${var.here}-2\"", "")] {
        let block = |alias, region| {
            format!("provider \"acme\" {{\n alias = \"{alias}\"\n region = {region}\n}}\n")
        };
        project.write(
            "saved",
            saved_plan(&json!({}), &(block("one", "var.here") + &block("two", second))),
        );
        assert_eq!(project.codes("audit overlays plan.json --saved saved"), expected);
    }
}

#[test]
fn the_saved_file_of_another_plan_is_refused() {
    let settings = ["north", "south"].map(|region| json!({"region": constant(region)}));
    let mut removed = delete("acme_file.a", "n");
    removed["change"]["before"]["id"] = "first".into();
    let project =
        project(&with_aliases(&[removed, create("acme_file.b", "n")], settings, &BOTH[1..]));
    let with_saved = |id: &str, region: &str| {
        let provider = format!("provider[\"{SOURCE}\"].two");
        let instances = json!([{"attributes": {"id": id}}]);
        let record = json!({"mode": "managed", "type": "acme_file", "name": "a", "provider": provider, "instances": instances});
        let program =
            format!("provider \"acme\" {{\n alias = \"two\"\n region = \"{region}\"\n}}\n");
        project.write("saved", saved_plan(&json!({"resources": [record]}), &program));
        project.codes("audit overlays plan.json --saved saved")
    };
    assert_eq!(with_saved("first", "south"), RENAME);
    assert_eq!([with_saved("second", "south"), with_saved("first", "west")], ["wrong-file"; 2]);
}

#[test]
fn a_name_that_all_accounts_share_is_one_object_from_each() {
    let role = |account: u8| json!({"assume_role": [{"role_arn": constant(&format!("arn:acme:iam::{account}:role/a"))}]});
    let changes =
        [change("acme_vault.a", "delete create", ["n", "other"]), create("acme_vault.b", "n")];
    let declared = [("acme_vault.a", "one"), ("acme_vault.b", "two")];
    assert_eq!(codes(&with_aliases(&changes, [role(1), role(2)], &declared)), RENAME);
}
