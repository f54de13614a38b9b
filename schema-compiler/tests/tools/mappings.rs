//! Pulumi's names for an overlay in Terraform's, by a mapping in a file.

use serde_json::json;

use crate::lines;
use crate::schemas::thing;
use crate::support::{Json, Project};

const THING: &str = "peak:store/thing:Thing";
const RULES: &str = "[resources.acme_thing]\nidentity = ['thing_name']\nreplace_on_change = []\nallow = ['identity-replaces']\n\
                     insensitive = { zone = 'case', 'owner.home_city' = 'case' }";

/// The package `peak` renames one field, flattens one list, and pluralises the others.
fn mapping() -> Json {
    let text = json!({"type": 4, "optional": true});
    let blocks =
        |fields: Json| json!({"type": 5, "optional": true, "element": {"resource": fields}});
    let schema = json!({
        "thing_name": text, "zone": text, "old_zone": text, "pass_word": {"type": 4, "optional": true, "sensitive": true},
        "size_gb": {"type": 2, "optional": true}, "labels": {"type": 6, "optional": true},
        "owner": blocks(json!({"home_city": text})), "policy": blocks(json!({"rule_name": text, "max_days": {"type": 2, "optional": true}})),
    });
    let overrides = json!({"tok": THING, "fields": {"zone": {"name": "place"}, "owner": {"maxItemsOne": true}}});
    json!({"name": "acme-beta", "provider": {"schema": {"project": text}, "resources": {"acme_thing": schema}}, "resources": {"acme_thing": overrides}})
}

fn project(rules: &str) -> Project {
    let fields = json!({
        "thing_name": "string", "zone": "string", "old_zone": "string", "pass_word": "string sensitive", "size_gb": "number",
        "labels": "map(string)", "owner": {"home_city": "string"}, "policy": {"rule_name": "string", "max_days": "number"},
    });
    let project = Project::new(&[thing(fields)], rules);
    project.write("mapping.json", mapping().to_string());
    project
}

fn export(record: Json) -> String {
    let mut whole = json!({"urn": format!("urn:pulumi:dev::app::{THING}::a"), "type": THING, "custom": true, "id": "1", "outputs": record["inputs"]});
    whole.as_object_mut().unwrap().extend(record.as_object().unwrap().clone());
    json!({"version": 3, "deployment": {"resources": [whole]}}).to_string()
}

fn plan(project: &Project, old: Json, new: Json, flags: &str) -> Json {
    project.write("old.json", export(old)).write("new.json", export(new));
    project.json(&format!("plan overlays --state old.json --desired new.json {flags}"))
}

fn step(project: &Project, old: Json, new: Json) -> Json {
    plan(project, old, new, "--mapping mapping.json")["steps"][0].clone()
}

#[test]
fn a_plan_takes_and_gives_pulumis_names() {
    let old = json!({"place": "north", "owner": {"homeCity": "ely"}, "policies": [{"maxDays": 1}], "labels": {"my_key": "a"}});
    let new = json!({"place": "NORTH", "owner": {"homeCity": "Ely"}, "policies": [{"maxDays": 2}], "labels": {"my_key": "b"}});
    let step = step(&project(RULES), json!({"inputs": old}), json!({"inputs": new}));
    assert_eq!(
        (&step["type"], &step["action"], &step["raw_inputs"]),
        (&THING.into(), &"update".into(), &new)
    );
    assert_eq!(lines(&step["changes"], &["path"]), ["labels.my_key", "policies[0].maxDays"]);
    assert_eq!(lines(&step["ignored"], &["path", "rule"]), ["owner.homeCity case", "place case"]);
}

#[test]
fn options_keep_their_meaning() {
    let action = |path: &str| {
        let side = |city: &str| json!({"inputs": {"owner": {"homeCity": city}}, "replaceOnChanges": [path]});
        step(&project(RULES), side("ely"), side("york"))["action"].clone()
    };
    assert_eq!(
        ["owner.homeCity", "owner.*", "policies[*].maxDays"].map(action),
        ["replace", "replace", "update"]
    );

    let old = json!({"inputs": {}, "additionalSecretOutputs": ["oldZone"]});
    let step = step(
        &project(RULES),
        old,
        json!({"inputs": {"oldZone": "hidden", "passWord": "hidden too"}}),
    );
    assert!(step["action"] == "update" && !step.to_string().contains("hidden"), "{step}");
}

#[test]
fn old_state_is_read_in_the_names_of_the_release_that_wrote_it() {
    let project = project(&format!(
        "{RULES}\n[[resources.acme_thing.upgrades]]\nsteps = [{{ rename = 'area', to = 'zone' }}]"
    ));
    let delta = json!({"obj": {"renamed": {"district": "area", "owners": "owner"}, "ps": {"owners": {"arr": {"el": {"0": {"obj": {}}}}}}}});
    let outputs = json!({"district": "north", "owners": [{"homeCity": "ely"}], "__pulumi_raw_state_delta": delta});
    let inputs = json!({"place": "north", "owner": {"homeCity": "ely"}});
    assert_eq!(
        step(&project, json!({"inputs": inputs, "outputs": outputs}), json!({"inputs": inputs}))["action"],
        "same"
    );
}

#[test]
fn with_no_mapping_each_command_says_how_to_get_one() {
    let project = project(RULES);
    let step = json!({"op": "create", "urn": format!("urn:pulumi:dev::app::{THING}::a"), "newState": {"custom": true}});
    project.write("preview.json", json!({"steps": [step]}).to_string());
    let reports = [
        plan(&project, json!({"inputs": {}}), json!({"inputs": {}}), ""),
        project.json("audit overlays preview.json"),
        project.json(&format!("explain overlays {THING}")),
    ];
    for report in reports {
        assert!(
            lines(&report["diagnostics"], &["help"])
                .concat()
                .contains("get-mapping terraform peak"),
            "{report}"
        );
    }
    assert_eq!(
        project.json("explain overlays peak:store:Thing --mapping mapping.json")["token"],
        THING
    );
    assert_eq!(project.codes("audit overlays preview.json --mapping mapping.json"), "");
    assert_eq!(project.codes("audit overlays preview.json --mapping preview.json"), "wrong-file");
}

/// Each rule in tokens must give the table that its twin in Terraform's names gives.
#[test]
fn a_layer_in_tokens_is_the_same_layer() {
    let twins = [
        (
            "identity = ['place', 'owner.homeCity']\nguard_deletes = { sizeGb = { not = 0 } }",
            "identity = ['zone', 'owner.home_city']\nguard_deletes = { size_gb = { not = 0 } }",
        ),
        (
            "insensitive = { place = false, policies = { keys = ['ruleName'] } }",
            "insensitive = { zone = false, policy = { keys = ['rule_name'] } }",
        ),
        (
            "insensitive.policies.ruleName = 'trim'\ninsensitive.'**.homeCity' = 'trim'",
            "insensitive.policy.rule_name = 'trim'\ninsensitive.'**.home_city' = 'trim'",
        ),
        (
            "insensitive.oldZone = { short_for = '{thingName}/' }",
            "insensitive.old_zone = { short_for = '{thing_name}/' }",
        ),
        (
            "defaults.oldZone = 'thingName'\ndefaults_from.place = { field = 'thingName' }",
            "defaults.old_zone = 'thingName'\ndefaults_from.zone = { field = 'thing_name' }",
        ),
        (
            "conflicts_with.place = ['oldZone']\ncomputed = ['sizeGb']",
            "conflicts_with.zone = ['old_zone']\ncomputed = ['size_gb']",
        ),
        (
            "replace_on_change = ['!place', { path = 'sizeGb', when = 'decreases' }]\nrefuse = [{ when = { place = 'oldZone' }, message = 'sizeGb' }]",
            "replace_on_change = ['!zone', { path = 'size_gb', when = 'decreases' }]\nrefuse = [{ when = { zone = 'oldZone' }, message = 'sizeGb' }]",
        ),
        (
            "service_adds.policies = { element = { ruleName = 'x' } }",
            "service_adds.policy = { element = { rule_name = 'x' } }",
        ),
        (
            "autoname.thingName = { suffix = 'x', suffix_when = { sizeGb = 1 } }",
            "autoname.thing_name = { suffix = 'x', suffix_when = { size_gb = 1 } }",
        ),
        (
            "upgrades = [{ when = { missing = 'place' }, steps = [{ template = 'place', value = '{oldZone}-{{x}}' }] }]",
            "upgrades = [{ when = { missing = 'zone' }, steps = [{ template = 'zone', value = '{old_zone}-{{x}}' }] }]",
        ),
    ];
    let project = project(RULES);
    let explained = |name: &str, heading: &str, rules: &str| {
        project.write(
            "layer/provider.toml",
            format!("name = '{name}'\n[resources.'{heading}']\n{rules}"),
        );
        let report =
            project.json("explain overlays acme_thing --overlays layer --mapping mapping.json");
        assert!(report["fields"].is_array(), "{rules}: {report:#}");
        let of_fields = report["fields"]
            .as_array()
            .unwrap()
            .iter()
            .map(|field| lines(&field["rules"], &["rule", "value"]));
        of_fields.chain([lines(&report["rules"], &["rule", "value"])]).collect::<Vec<_>>()
    };
    let untouched = explained("acme", "acme_thing", "");
    for (in_tokens, in_terraform) in twins {
        let expected = explained("acme", "acme_thing", in_terraform);
        assert_ne!(expected, untouched);
        assert_eq!(explained("peak", THING, in_tokens), expected);
        assert_eq!(explained("acme-beta", "peak:store/*", in_tokens), expected);
    }
}

#[test]
fn a_layer_in_tokens_is_checked_only_with_a_mapping_and_shows_no_secret() {
    let project = project(RULES);
    project.write(
        "layer/provider.toml",
        format!("name = 'acme'\n[resources.'{THING}']\ndefaults = {{ passWord = 'hunter2', plaice = 1 }}"),
    );
    assert_eq!(project.codes("check overlays --overlays layer"), "skipped");
    let said = project.run("check overlays --overlays layer --mapping mapping.json").stderr;
    assert!(
        said.contains("unknown-field") && said.contains("plaice") && !said.contains("hunter2"),
        "{said}"
    );
}
