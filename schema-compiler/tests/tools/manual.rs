//! Runs the commands in the docs, each page in its own copy of the tree.
//!
//! A `console` block must print what it shows, and an `sh` block must succeed. A `text` block may
//! hold a synopsis of a command that its page also runs. A command anywhere else is a failure.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use serde_json::json;

use crate::plans::saved_plan;
use crate::schemas::terraform;
use crate::support::Project;

const PAGES: [&str; 8] = [
    "README.md",
    "docs/audit.md",
    "docs/commands.md",
    "docs/probing.md",
    "docs/publishing.md",
    "docs/pulumi.md",
    "docs/reviewing.md",
    "docs/upgrading.md",
];
const PROGRAM: &str = "schema-compiler ";

/// The other programs that the docs call. Each fails on arguments that it does not know.
const STAND_INS: [(&str, &str); 5] = [
    // The flag lets the tests run on a machine that has no namespaces.
    ("schema-compiler", "probe*) exec \"$COMPILER\" \"$@\" --allow-host-network ;;\n?*) exec \"$COMPILER\" \"$@\" ;;"),
    (
        "tofu",
        "'providers schema -json') cat .tools/schema.json ;;
         'plan -out plan.bin') cp .tools/plan.zip plan.bin ;;
         'show -json plan.bin') cat .tools/plan.json ;;",
    ),
    ("pulumi", "'preview --json --show-sames --show-replacement-steps') cat .tools/preview.json ;;
         'package get-mapping terraform tls' | 'package get-mapping terraform terraform-provider  hashicorp/tls 4.3.0') cat .tools/mapping.json ;;"),
    // The tests under real engines run it.
    ("schema-proxy", "'run '*'-- '*) ;;"),
    (
        "cargo",
        "'run -p schema-compiler -- '*) shift 4; schema-compiler \"$@\" ;;
         'test --workspace' | 'install --locked --path schema-compiler' | 'install --locked --path schema-proxy') ;;",
    ),
];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

fn all_pages() -> Vec<PathBuf> {
    let docs = root()
        .join("docs")
        .read_dir()
        .unwrap()
        .map(|entry| Path::new("docs").join(entry.unwrap().file_name()));
    docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain(["README.md".into()])
        .collect()
}

/// The language and content of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

fn prose(page: &str) -> String {
    page.split("```").step_by(2).collect()
}

/// What a script prints, on both streams. It must succeed.
#[track_caller]
fn shell(project: &Project, script: &str) -> String {
    let inherited = std::env::var_os("PATH").unwrap();
    let path = [project.path(".tools")].into_iter().chain(std::env::split_paths(&inherited));
    let mut command = Command::new("bash");
    command.args(["-euo", "pipefail", "-c", &format!("exec 2>&1\n{script}")]);
    command.current_dir(project.path("")).stdin(Stdio::null()).env_clear();
    command
        .env("PATH", std::env::join_paths(path).unwrap())
        .env("TREE", root())
        .env("GIT_CONFIG_NOSYSTEM", "1");
    command.env("COMPILER", env!("CARGO_BIN_EXE_schema-compiler"));
    let output = command.env("GITHUB_STEP_SUMMARY", "summary.md").output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{script}\n{printed}");
    printed
}

fn write_script(project: &Project, path: &str, script: &str) {
    project.write(path, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(project.path(path), fs::Permissions::from_mode(0o755)).unwrap();
}

/// Of the clouds it has one resource, since a debug build takes seconds to read them whole.
fn clone_of_the_tree() -> Project {
    let project = Project::empty();
    for (name, cases) in STAND_INS {
        let script =
            format!("case \"$*\" in\n{cases}\n*) echo \"unknown: $0 $*\"; exit 1 ;;\nesac");
        write_script(&project, &format!(".tools/{name}"), &script);
    }
    let fake = Path::new(env!("CARGO_BIN_EXE_schema-compiler"))
        .with_file_name("examples")
        .join("fake_provider");
    for release in ["2.0.0", "2.1.0"] {
        let path = format!(
            ".terraform/providers/example.com/acme/acme/{release}/any/terraform-provider-acme_v{release}"
        );
        write_script(&project, &path, &format!("exec {fake:?} {:?} 6 1", project.path(".tools")));
    }
    static CUT: LazyLock<[(&str, String); 2]> = LazyLock::new(|| {
        ["overlays/azurerm/upstream/4.74.0.json", "overlays/azurerm/probed/4.74.0.json"].map(
            |file| {
                let mut facts: serde_json::Value = serde_json::from_str(&read(file)).unwrap();
                facts["resources"]
                    .as_object_mut()
                    .unwrap()
                    .retain(|name, _| name == "azurerm_resource_group");
                (file, facts.to_string())
            },
        )
    });
    CUT.iter().for_each(|(file, text)| _ = project.write(file, text));
    let own_file = read("overlays/azurerm/provider.toml");
    project.write("overlays/azurerm/provider.toml", own_file.replace("edge_zone", "# edge_zone"));
    let schema =
        terraform(json!({"acme_bucket": {"name": "string"}, "acme_queue": {"policy": "string"}}));
    let change = json!({
        "address": "random_pet.a", "mode": "managed", "type": "random_pet", "provider_name": "example.com/a/random",
        "change": {"actions": ["create"], "before": null, "after": {"length": 2}},
    });
    let urn = "urn:pulumi:dev::app::azuredevops:index/variableGroup:VariableGroup::a";
    let step = json!({"op": "create", "urn": urn, "newState": {"custom": true, "inputs": {"projectId": "p"}}});
    project.write(".tools/schema.json", schema.to_string());
    project.write(
        ".tools/plan.json",
        json!({"format_version": "1.2", "resource_changes": [change]}).to_string(),
    );
    project.write(".tools/plan.zip", saved_plan(&json!({}), ""));
    project.write(".tools/preview.json", json!({"steps": [step]}).to_string());
    let key = json!({"algorithm": {"type": 4}});
    let token = json!({"tok": "tls:index/privateKey:PrivateKey"});
    let mapping = json!({"provider": {"resources": {"tls_private_key": key}}, "resources": {"tls_private_key": token}});
    project.write(".tools/mapping.json", mapping.to_string());
    shell(
        &project,
        r#"mkdir examples
           cp -R "$TREE"/overlays/{azuredevops,random,tls} overlays
           schema-compiler build
           cp -R "$TREE/examples/location" examples
           git init -q -b main
           git add overlays
           git -c user.name=test -c user.email=test@example.com commit -q -m start
           git update-ref refs/remotes/origin/main HEAD"#,
    );
    project
}

fn run_page(name: &str) {
    let page = read(name);
    let project = clone_of_the_tree();
    let mut ran = String::new();
    let mut synopses = Vec::new();
    for (language, block) in blocks(&page) {
        match language {
            "sh" => {
                shell(&project, block);
                ran += block;
            }
            "console" => {
                assert!(block.starts_with("$ "), "{name}: {block}");
                for exchange in format!("\n{block}").trim_end().split("\n$ ").skip(1) {
                    let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
                    assert_eq!(shell(&project, command).trim_end(), shown, "{name}: {command}");
                    ran += command;
                }
            }
            _ => synopses.extend(block.lines().filter(|line| line.contains(PROGRAM))),
        }
    }
    assert!(
        ran.contains(PROGRAM) && !prose(&page).contains(&format!("`{PROGRAM}")),
        "{name} has a command in its prose"
    );
    for synopsis in synopses {
        let words: Vec<_> = synopsis.split([' ', '[', ']']).collect();
        let has_placeholder =
            words.iter().any(|word| word.len() > 1 && word.chars().all(|c| c.is_ascii_uppercase()));
        let command = format!("{PROGRAM}{}", words[1]);
        assert!(has_placeholder && ran.contains(&command), "{name} does not run `{synopsis}`");
        let help = shell(&project, &format!("{command} --help"));
        for option in words.iter().filter(|word| word.starts_with("--")) {
            assert!(
                help.split_whitespace().any(|word| word == *option),
                "{name}: `{command}` has no {option}"
            );
        }
    }
}

#[test]
fn the_commands_do_what_the_docs_say() {
    PAGES.into_iter().for_each(run_page);
}

#[test]
fn no_other_page_has_a_command_to_run() {
    for name in
        all_pages().into_iter().filter(|name| !PAGES.iter().any(|page| name == Path::new(page)))
    {
        for (language, block) in blocks(&read(&name)) {
            let mut commands =
                block.lines().flat_map(|line| line.split(['|', '$'])).map(str::trim_start);
            let is_unrun = matches!(language, "sh" | "console")
                && commands.any(|command| command.starts_with(PROGRAM));
            assert!(!is_unrun, "add {} to PAGES, for:\n{block}", name.display());
        }
    }
}

#[test]
fn the_readme_quotes_the_tree() {
    let readme = read("README.md");
    let first = |wanted| blocks(&readme).find(|(language, _)| *language == wanted).unwrap().1;
    let overlay = read("overlays/azurerm/provider.toml");
    let row = first("rust");
    let rules: Vec<_> = overlay.lines().filter(|line| !line.starts_with('#')).collect();
    assert!((rules.join("\n") + "\n").contains(first("toml")), "{overlay}");
    assert!(read("generated/src/azurerm/resource_group.rs").contains(row), "{row}");
}

#[test]
fn each_relative_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| -> String {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|c| c.is_alphanumeric() || matches!(c, '-' | '_')).collect()
    };
    let mut broken = Vec::new();
    for name in all_pages() {
        let text = prose(&read(&name));
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { name.clone() } else { name.with_file_name(file) };
            let has_heading = || {
                prose(&read(&target))
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == wanted)
            };
            if !(root().join(&target).exists() && (wanted.is_empty() || has_heading())) {
                broken.push(format!("{}: {link}", name.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
