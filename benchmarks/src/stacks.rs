//! `plan` and `audit` of large stacks of a real resource type, under the shipped rules.

use std::path::PathBuf;

use serde_json::{Value as Json, json};

use crate::measure::{in_turns, process};
use crate::scaling::compare;
use crate::{Result, Setup, row, write};

const OVERLAY: &str = "overlays/aws";
const TYPE: &str = "aws_iam_role";

fn written(number: usize) -> Json {
    let statement = json!({"Action": "sts:AssumeRole", "Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}});
    let policy = json!({"Version": "2012-10-17", "Statement": [statement]}).to_string();
    json!({"name": format!("role-{number}"), "assume_role_policy": policy, "tags": {"team": "storage"}})
}

fn stored(number: usize) -> Json {
    let mut values = written(number);
    values["arn"] = format!("arn:aws:iam::123456789012:role/role-{number}").into();
    values["id"] = values["name"].clone();
    values["path"] = "/".into();
    values["force_detach_policies"] = false.into();
    values["max_session_duration"] = 3600.into();
    values
}

fn save(setup: &Setup, name: &str, document: &Json) -> Result<PathBuf> {
    let path = setup.scratch.join(name);
    write(&path, document.to_string()).map(|()| path)
}

fn plan_memory(setup: &Setup) -> Result<()> {
    let stack = |values: fn(usize) -> Json| {
        let resource = |number| json!({"type": TYPE, "name": format!("role{number}"), "values": values(number)});
        json!({"resources": (0..60_000).map(resource).collect::<Json>()})
    };
    let state = save(setup, "roles.json", &stack(stored))?;
    let desired = save(setup, "wanted.json", &stack(written))?;
    let mebibytes =
        (state.metadata()?.len() + desired.metadata()?.len()) as f64 / f64::from(1 << 20);
    let cost = process(&[
        &setup.compiler,
        &"plan",
        &OVERLAY,
        &"--state",
        &state,
        &"--desired",
        &desired,
        &"--json",
    ])?;
    let measured =
        format!("{:.1} times the two files' {mebibytes:.0} MiB", cost.mebibytes / mebibytes);
    row("memory of `plan --json` of 60,000 roles", measured, "10");
    Ok(())
}

fn audit_growth(setup: &Setup) -> Result<()> {
    let replacement = |number: usize| {
        let change = json!({
            "actions": ["delete", "create"], "before": stored(number), "after": written(number), "after_unknown": {"name": true},
        });
        json!({"address": format!("{TYPE}.role[{number}]"), "mode": "managed", "type": TYPE, "change": change})
    };
    let plan = |count: usize| {
        save(
            setup,
            &format!("plan-{count}.json"),
            &json!({"resource_changes": (0..count).map(replacement).collect::<Json>()}),
        )
    };
    let small = plan(2_000)?;
    let large = plan(20_000)?;
    let audit = |plan: &PathBuf| process(&[&setup.compiler, &"audit", &OVERLAY, plan, &"--json"]);
    compare(
        "`audit` of 20,000 replacements whose key is unknown, against 2,000",
        [&|| audit(&small), &|| audit(&large)],
    )
}

/// The largest shipped provider, against a small one.
fn audit_of_one(setup: &Setup) -> Result<()> {
    let plan = |type_name: &str, after: Json| {
        let change = json!({"actions": ["create"], "after": after});
        let resource =
            json!({"address": format!("{type_name}.a"), "type": type_name, "change": change});
        save(setup, &format!("{type_name}.json"), &json!({"resource_changes": [resource]}))
    };
    let large = plan(TYPE, written(0))?;
    let small = plan("keycloak_role", json!({"realm_id": "r", "name": "admin"}))?;
    let audit = |plan: &PathBuf| process(&[&setup.compiler, &"audit", plan]);
    let [large, small] = in_turns([&|| audit(&large), &|| audit(&small)])?;
    let measured = format!(
        "{:.1} times the time, {:.1} times the memory",
        large.seconds / small.seconds,
        large.mebibytes / small.mebibytes
    );
    row("`audit` of one aws resource, against one of keycloak", measured, "3, 3");
    Ok(())
}

pub(crate) fn run(setup: &Setup) -> Result<()> {
    audit_of_one(setup)?;
    plan_memory(setup)?;
    audit_growth(setup)?;
    crate::audits::run(setup)
}
