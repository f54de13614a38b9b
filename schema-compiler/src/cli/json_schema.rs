//! `json-schema`

use serde_json::value::RawValue;

use super::report::{PLAIN, Report};

const SCHEMA: &str = include_str!("../../overlay.schema.json");

pub(super) fn run(report: &mut Report) {
    SCHEMA.lines().for_each(|line| report.line(PLAIN, line));
    report.member("schema", &serde_json::from_str::<&RawValue>(SCHEMA).expect("the schema is JSON"));
}
