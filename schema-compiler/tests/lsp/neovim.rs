//! A real Neovim, set up as the manual says. `scripts/editor-tests` installs it and runs this.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::schemas::cloud;
use crate::support::{Json, Project, RULES};

/// The manual's block for this Neovim's version.
fn set_up() -> String {
    let manual = include_str!("../../../docs/editors.md").replace("\r\n", "\n");
    let blocks: Vec<_> =
        manual.split("```lua\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    format!("if vim.fn.has('nvim-0.11') == 1 then\n{}else\n{}end\n", blocks[0], blocks[1])
}

#[test]
#[ignore = "needs Neovim"]
fn a_slip_is_shown_and_fixed_and_names_are_completed_explained_and_found() {
    let saved =
        "[resources]\r\nacme_bucket = { defaults.tier = \"é🎉\", identity = [\"nme\"] }\r\n";
    let project = Project::new(&cloud(), saved);
    project.write("overlays/acme/upstream/2.0.0.json", format!("{:#}", cloud()[1]));
    project.write("init.lua", set_up()).write("drive.lua", include_str!("neovim.lua"));

    let programs = Path::new(env!("CARGO_BIN_EXE_schema-compiler")).parent().unwrap().to_owned();
    let path = env::join_paths(
        [programs].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())),
    )
    .unwrap();
    let mut neovim = Command::new(env::var_os("SCHEMA_TEST_NEOVIM").unwrap_or("nvim".into()));
    neovim.args([
        "--headless",
        "-n",
        "-i",
        "NONE",
        "-u",
        "init.lua",
        RULES,
        "-c",
        "luafile drive.lua",
        "-c",
        "cquit",
    ]);
    for folder in ["CONFIG", "DATA", "STATE", "CACHE"] {
        neovim.env(format!("XDG_{folder}_HOME"), project.path("home"));
    }
    let output = neovim
        .env("PATH", path)
        .current_dir(project.path(""))
        .stdin(Stdio::null())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let seen: Json = serde_json::from_str(&project.read("seen.json")).unwrap();
    assert_eq!(seen["underlined"], json!(["unknown-field \"nme\""]));
    assert_eq!(seen["offers"], json!(["action", "days"]));
    assert!(
        seen["hover"].as_str().unwrap().starts_with("`rule.days`: `number`, computed"),
        "{seen}"
    );
    assert_eq!(seen["jump"], json!(["2.0.0.json", "\"days\": {"]));
    let added = "acme_queue.identity = [\"name\"]\r\n";
    let edited = saved.replace("nme\"]", "name\"], computed = [\"rule.days\"]") + added;
    assert_eq!(project.read(RULES), edited);
}
