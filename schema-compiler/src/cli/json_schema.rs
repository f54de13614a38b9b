//! `json-schema`

use serde_json::value::RawValue;

use super::report::{PLAIN, Report};
use crate::JSON_SCHEMA;

pub(super) fn run(report: &mut Report) {
    JSON_SCHEMA.lines().for_each(|line| report.line(PLAIN, line));
    report.member(
        "schema",
        &serde_json::from_str::<&RawValue>(JSON_SCHEMA).expect("the schema is JSON"),
    );
}
