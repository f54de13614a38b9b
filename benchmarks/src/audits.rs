//! `audit` of ten times the renames, for each way in which it finds that two resources may be one.

use std::path::PathBuf;

use serde_json::{Value as Json, json};

use crate::measure::process;
use crate::scaling::compare;
use crate::{Result, Setup, write};

const RULES: &str = r#"
name = "big"
release = "1.0.0"

[resources.big_short]
identity = ["name"]
insensitive.name = { short_for = 'things/[a-z]+/' }

[resources.big_paired]
identity = ["name"]
stands_for.link = { field = "name", pattern = '^things/[a-z]+/(.+)$' }
"#;

struct Case {
    work: &'static str,
    type_name: &'static str,
    /// The stored and the written values of one resource.
    values: fn(usize) -> [Json; 2],
}

const CASES: [Case; 3] = [
    Case {
        work: "with no identity and no text at the top",
        type_name: "big_plain",
        values: in_a_block,
    },
    Case { work: "whose key has `short_for`", type_name: "big_short", values: long_and_short },
    Case {
        work: "whose key has `stands_for`",
        type_name: "big_paired",
        values: through_another_field,
    },
];

fn in_a_block(number: usize) -> [Json; 2] {
    [json!({"rule": [{"port": number}]}), json!({"rule": [{"port": number}]})]
}

fn long_and_short(number: usize) -> [Json; 2] {
    [json!({"name": format!("things/east/n{number}")}), json!({"name": format!("n{number}")})]
}

fn through_another_field(number: usize) -> [Json; 2] {
    [json!({"name": format!("n{number}")}), json!({"link": format!("things/east/n{number}")})]
}

fn overlay(setup: &Setup) -> Result<PathBuf> {
    let text = json!({"type": "string", "optional": true});
    let rule = json!({"nesting_mode": "list", "block": {"attributes": {"port": {"type": "number", "optional": true}}}});
    let schema = json!({"block": {"attributes": {"name": text, "link": text}, "block_types": {"rule": rule}}});
    let schemas = Json::from_iter(CASES.map(|case| (case.type_name, schema.clone())));
    let folder = setup.scratch.join("renamed");
    let document = json!({"provider_schemas": {"big": {"resource_schemas": schemas}}});
    write(&folder.join("upstream/1.0.0.json"), document.to_string())?;
    write(&folder.join("provider.toml"), RULES)?;
    Ok(folder)
}

fn plan(setup: &Setup, case: &Case, count: usize) -> Result<PathBuf> {
    let type_name = case.type_name;
    let mut changes = Vec::new();
    for number in 0..count {
        let [stored, written] = (case.values)(number);
        let delete = json!({"actions": ["delete"], "before": stored});
        let create = json!({"actions": ["create"], "after": written});
        for (name, change) in [("old", delete), ("new", create)] {
            let address = format!("{type_name}.{name}{number}");
            changes.push(
                json!({"address": address, "mode": "managed", "type": type_name, "change": change}),
            );
        }
    }
    let path = setup.scratch.join(format!("{type_name}-{count}.json"));
    write(&path, json!({"resource_changes": changes}).to_string())?;
    Ok(path)
}

pub(crate) fn run(setup: &Setup) -> Result<()> {
    let folder = overlay(setup)?;
    for case in &CASES {
        let small = plan(setup, case, 2_000)?;
        let large = plan(setup, case, 20_000)?;
        // A finding would end it with status 1, and is found all the same where it is allowed.
        let audit = |plan: &PathBuf| {
            process(&[
                &setup.compiler,
                &"audit",
                &folder,
                plan,
                &"--json",
                &"--allow",
                &"rename-deletes-object:*",
            ])
        };
        let work = format!("`audit` of 20,000 renames {}, against 2,000", case.work);
        compare(&work, [&|| audit(&small), &|| audit(&large)])?;
    }
    Ok(())
}
