//! Ten times the input, in each direction in which it can grow.

use std::path::PathBuf;

use serde_json::{Map, Value as Json, json};

use crate::measure::{Cost, in_turns, process};
use crate::{Result, Setup, row, write};

/// A provider with `resources` types of `fields` fields each, and these rules.
fn provider(setup: &Setup, resources: usize, fields: usize, rules: &str) -> Result<PathBuf> {
    let attributes = |salt: usize| -> Map<_, _> {
        let names = (0..fields).map(|n| format!("field_{n}")).chain([format!("own_{salt}")]);
        names.map(|name| (name, json!({"type": "string", "optional": true}))).collect()
    };
    let resource = |n| json!({"block": {"attributes": attributes(n), "block_types": {"inner": {"nesting_mode": "list", "block": {"attributes": attributes(n)}}}}});
    let schemas: Map<_, _> =
        (0..resources).map(|n| (format!("big_thing_{n}"), resource(n))).collect();
    let folder = setup.scratch.join(format!("big-{resources}-{fields}-{}", rules.len()));
    write(
        &folder.join("upstream/1.0.0.json"),
        json!({"provider_schemas": {"big": {"resource_schemas": schemas}}}).to_string(),
    )?;
    write(&folder.join("provider.toml"), format!("name = \"big\"\nrelease = \"1.0.0\"\n{rules}"))?;
    Ok(folder)
}

pub(crate) fn compare(work: &str, [small, large]: [&dyn Fn() -> Result<Cost>; 2]) -> Result<()> {
    let [small, large] = in_turns([small, large])?;
    row(
        work,
        format!(
            "{:.1} times the time, {:.1} times the memory",
            large.seconds / small.seconds,
            large.mebibytes / small.mebibytes
        ),
        "15, 12",
    );
    Ok(())
}

pub(crate) fn run(setup: &Setup) -> Result<()> {
    let compiler = &setup.compiler;
    let own = std::env::current_exe()?;
    let out = setup.scratch.join("scaled");
    let folder = provider(
        setup,
        1,
        10,
        "[resources.big_thing_0]\nidentity = [\"field_0\"]\ninsensitive.field_0 = \"case\"",
    )?;
    let stack = |count: usize, name: &str| -> Result<PathBuf> {
        let resource = |n| json!({"type": "big_thing_0", "name": format!("{name}{n}"), "values": {"field_0": format!("key{n}"), "field_1": "x"}});
        let path = setup.scratch.join(format!("{name}-{count}.json"));
        write(&path, json!({"resources": (0..count).map(resource).collect::<Json>()}).to_string())
            .map(|()| path)
    };
    let [small, large] = [
        [stack(2_000, "old")?, stack(2_000, "new")?],
        [stack(20_000, "old")?, stack(20_000, "new")?],
    ];
    let plan = |[state, desired]: &[PathBuf; 2]| {
        process(&[compiler, &"plan", &folder, &"--state", state, &"--desired", desired])
    };
    compare(
        "`plan` of 20,000 renamed resources, against 2,000",
        [&|| plan(&small), &|| plan(&large)],
    )?;

    let set = |count: &str| process(&[&own, &"--shuffled-set", &count]);
    compare("diff of a set of 10,000 blocks, against 1,000", [&|| set("1000"), &|| set("10000")])?;

    let set = |count: &str| process(&[&own, &"--partial-set", &count]);
    compare(
        "the same where blocks leave different computed fields unset",
        [&|| set("1000"), &|| set("10000")],
    )?;

    let check = |folder: &PathBuf| process(&[compiler, &"check", folder]);
    let with_rules = |count: usize| {
        let section = |n| {
            format!(
                "[resources.big_thing_{n}]\ninsensitive = {{ {} }}\n",
                (0..10).map(|n| format!("field_{n} = \"case\"")).collect::<Vec<_>>().join(", ")
            )
        };
        provider(setup, 2_000, 10, &(0..count / 10).map(section).collect::<String>())
    };
    let [small, large] = [with_rules(2_000)?, with_rules(20_000)?];
    compare("`check` of 20,000 rules, against 2,000", [&|| check(&small), &|| check(&large)])?;

    let wildcard = "[resources.\"*\".insensitive]\n\"**.field_1*\" = \"case\"";
    let [small, large] =
        [provider(setup, 200, 40, wildcard)?, provider(setup, 2_000, 40, wildcard)?];
    let build = |folder: &PathBuf| {
        _ = std::fs::remove_dir_all(&out);
        process(&[compiler, &"build", folder, &"--out", &out])
    };
    compare("`build` of 2,000 resource types, against 200", [&|| build(&small), &|| build(&large)])
}
