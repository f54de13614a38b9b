//! TOML in, what `check` prints out: one test for each kind of mistake.

use crate::schemas::cloud;
use crate::support::Project;

macro_rules! mistakes {
    ($($name:ident: $rules:literal,)*) => {$(
        #[test]
        fn $name() {
            let outcome = Project::new(&cloud()[1..], $rules).run("check");
            assert_eq!((outcome.status, outcome.stdout.as_str()), (1, ""));
            insta::assert_snapshot!(outcome.stderr.replace('\\', "/"));
        }
    )*};
}

mistakes! {
    syntax: "
[resources.acme_*]
[resources.acme_bucket]
identity = [“name”]
",
    unknown_keys: "
scope = ['project']
[resource.acme_bucket]
[resources.acme_bucket]
replace_on_changes = ['name']
autoname.name = { max_lenght = 3 }
insensitive.rule = { key = ['name'] }
",
    unknown_names: "
[resources.acme_buckets]
[resources.acme_bucket]
identity = ['Name']
scope = ['projcet']
replace_on_change = ['rule.dais', 'tags.env']
insensitive.rule.acton = 'case'
conflicts_with = { policy = ['policyFile'] }
[resources.'acme_*']
defaults.loaction = 'x'
",
    invalid_values: "
[resources.acme_bucket]
identity = 'name'
soft_delete = 'yes'
allow = ['unknown-field']
replace_on_change = ['rule[0].name', 'rule..name', { path = 'size', when = 'shrinks' }]
exactly_one_of = ['policy', 'policy_file']
defaults_from.tier = { rust = 'f(); g' }
[resources.acme_bucket.insensitive]
location = 'cases'
policy = ['json', 'duration']
tier = { ignore = '(' }
owner = { aliases = { a = 'b', b = 'a' } }
",
    misfits: "
[resources.acme_bucket]
replace_on_change = ['id', { path = 'tier', when = 'decreases' }]
computed = ['name']
autoname.public = true
defaults = { size = '1', zones = [1] }
[resources.acme_bucket.insensitive]
size = 'case'
tags = 'order'
zones = 'key_case'
public = 'empty'
rule = { keys = ['nam'] }
",
    dead_rules: "
[resources.acme_queue]
soft_delete = true
conflicts_with = { name = ['name'] }
autoname.name = true
defaults.name = 'q'
[resources.'acme_*']
identity = ['fifo', 'role']
",
    equal_ranks: "
[resources.'acme_b*']
insensitive.location = 'case'
identity = ['name']
autoname.name.max_length = 20
replace_on_change = ['size']
[resources.'*bucket']
insensitive.location = 'trim'
identity = ['location']
autoname.name.max_length = 30
replace_on_change = ['!size']
",
}

#[test]
fn json_gives_the_place_in_characters() {
    let project = Project::new(
        &cloud()[1..],
        "[resources.acme_bucket]\r\ndefaults = { tier = 'é', sise = 1 }\r\n",
    );
    let found = &project.json("check")["diagnostics"][0];
    assert!(found["file"].as_str().unwrap().ends_with("rules.toml"));
    assert_eq!([&found["line"], &found["column"]], [2, 26]);
    assert_eq!([&found["severity"], &found["help"]], ["error", "did you mean `size`?"]);
}

#[test]
fn one_run_reports_every_file_and_every_provider() {
    let project = Project::new(&cloud()[1..], "[resources.acme_bucket\n");
    project.write("overlays/acme/second.toml", "resources.acme_queue.identity = ['nope']");
    project.write("overlays/other/provider.toml", "release = '1.0.0'");
    assert_eq!(project.codes("check"), "syntax unknown-field missing-key unknown-release");
}

#[test]
fn a_wildcards_mistake_is_reported_once() {
    let project = Project::new(&cloud()[1..], "resources.'*'.autoname.name.max_length = 2");
    assert_eq!(project.codes("check"), "impossible-name");
}

#[test]
fn no_output_holds_a_terminal_code_from_an_input() {
    let project = Project::new(&cloud()[1..], "[resources.\"acme\\u001b]0;x\\u0007\"]");
    let outcome = project.run("check");
    assert!(
        outcome.stderr.contains("unknown-resource")
            && !outcome.stderr.contains(['\u{1b}', '\u{7}'])
    );
}
