//! `explain`

use serde_json::json;

use crate::lines;
use crate::schemas::{SITE, pulumi, thing};
use crate::support::Project;

const RULES: &str = "[resources.'acme_*']
insensitive.zone = 'case'
replace_on_change = ['rule']
identity = ['zone']
[resources.acme_thing]
insensitive.zone = ['trim', 'spaces']
replace_on_change = ['!rule.days']
identity = ['name']
conflicts_with.zone = ['key']
defaults.key = 'hunter2'
";

fn project() -> Project {
    let rule = json!({"days": "number", "action": "string"});
    let fields = json!({"name": "string required", "zone": "string", "key": "string sensitive", "rule": rule});
    Project::new(&[thing(fields)], RULES)
}

#[test]
fn each_rule_has_its_line_and_what_it_overrode() {
    let expected = r#"acme_thing (acme 1.0.0, schema version 0)
    identity = ["name"] (rules.toml:8)
        over ["zone"] (rules.toml:4)
    conflicts_with = { key = ["zone"] } (rules.toml:9)

key: string, optional, sensitive
    defaults = "[secret]" (rules.toml:10)
name: string, required
    replace_on_change = true (rules.toml:8)
rule: list(block), optional
    replace_on_change = true (rules.toml:3)
rule.action: string, optional
    replace_on_change = true, with rule (rules.toml:3)
rule.days: number, optional
    replace_on_change = false (rules.toml:7)
zone: string, optional
    insensitive = ["spaces", "trim"] (rules.toml:6)
        over "case" (rules.toml:2)
"#;
    assert_eq!(project().succeed("explain overlays/acme acme_thing").stdout, expected);
}

#[test]
fn a_path_narrows_the_fields() {
    let fields = |path: &str| {
        project().json(&format!("explain overlays/acme acme_thing {path}"))["fields"].take()
    };
    assert_eq!(lines(&fields("rule"), &["path"]), ["rule", "rule.action", "rule.days"]);
    assert_eq!(lines(&fields("**.days"), &["path"]), ["rule.days"]);
    assert_eq!(
        fields("zone")[0]["rules"][0]["overrides"],
        json!([{"value": "\"case\"", "layer": "overlay", "file": "rules.toml", "line": 2}])
    );
}

#[test]
fn an_unknown_name_gets_the_nearest_one() {
    for (names, code, nearest) in [
        ("acme_thng", "unknown-resource", "acme_thing"),
        ("acme_thing rule.dais", "unknown-field", "days"),
    ] {
        let found = lines(
            &project().json(&format!("explain overlays {names}"))["diagnostics"],
            &["code", "help"],
        )
        .concat();
        assert!(found.starts_with(code) && found.contains(nearest), "{found}");
    }
}

#[test]
fn upstreams_own_facts_can_be_overridden() {
    let schema = pulumi(
        json!({"zone": {"type": "string", "default": "a", "willReplaceOnChanges": true}}),
        json!({}),
    );
    let rules = format!("[resources.'{SITE}']\nreplace_on_change = ['!zone']\ndefaults.zone = 'b'");
    let printed =
        Project::new(&[schema], &rules).succeed(&format!("explain overlays/acme {SITE}")).stdout;
    let expected = "    replace_on_change = false (rules.toml:2)
        over true (upstream)
    defaults = \"b\" (rules.toml:3)
        over \"a\" (upstream)
";
    assert!(printed.ends_with(expected), "{printed}");
}

#[test]
fn a_default_inside_or_around_a_secret_is_hidden() {
    let login = |secret: bool| json!({"$ref": "#/types/acme:index/Login:Login", "secret": secret});
    let members = json!({"user": {"type": "string"}, "key": {"type": "string", "secret": true}});
    let schema = pulumi(
        json!({"open": login(false), "closed": login(true)}),
        json!({"Login": {"type": "object", "properties": members}}),
    );
    let rules = format!(
        "[resources.'{SITE}'.defaults]\nclosed.user = 'hunter1'\nopen.key = 'hunter2'\nopen.user = 'me'"
    );
    let printed =
        Project::new(&[schema], &rules).succeed(&format!("explain overlays {SITE}")).stdout;
    assert!(printed.contains("\"me\"") && !printed.contains("hunter"), "{printed}");
}

#[test]
fn a_narrower_condition_that_does_not_fit_is_not_cited() {
    let schema = crate::schemas::terraform(
        json!({"acme_a": {"n": "string"}, "acme_ab": {"n": "string", "m": "bool"}}),
    );
    let rules = "[resources.'*']\nidentity = ['n']\nidentity_when.n = 'x'\n[resources.'acme_*']\nidentity_when.m = true";
    let project = Project::new(&[schema], rules);
    for (type_name, line) in [("acme_a", 3), ("acme_ab", 5)] {
        assert_eq!(
            project.json(&format!("explain overlays {type_name}"))["rules"][1]["line"],
            line
        );
    }
}
