//! One table of cases through every front end: `plan`, both proxies, and a served provider on both
//! protocols.
#![cfg(unix)]

mod cases;
mod plan;
mod pulumi;
mod service;
mod terraform;

use std::collections::BTreeSet;

use cases::{Case, FrontEnd, Outcome};
use schema_overlay::rules::{Vocabulary, vocabulary};
use service::Service;

const MANUAL: &str = include_str!("../../../docs/overlays.md");

async fn outcome(front_end: FrontEnd, case: &Case) -> Outcome {
    match front_end {
        FrontEnd::Plan => plan::run(case),
        FrontEnd::ServedTerraform => terraform::run(case, Service::ruled().await, false).await,
        FrontEnd::TerraformProxy => terraform::run(case, Service::plain().await, true).await,
        FrontEnd::ServedPulumi => pulumi::run(case, Service::ruled().await, false).await,
        FrontEnd::PulumiProxy => pulumi::run(case, Service::plain().await, true).await,
    }
}

#[tokio::test]
async fn every_front_end_treats_each_rule_alike() {
    let mut disagreements = Vec::new();
    for case in cases::all() {
        for front_end in FrontEnd::ALL {
            let found = outcome(front_end, &case).await;
            let expected = case.expected_of(front_end);
            if !expected.is_met_by(&found) {
                disagreements.push(format!(
                    "{}, under {front_end:?}: {found:?}, not {expected:?}",
                    case.about
                ));
            }
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[test]
fn every_rule_has_a_case() {
    let mut keys = BTreeSet::new();
    for words in vocabulary() {
        if let Vocabulary::Keys("section", all) = words {
            keys.extend(all);
        }
    }
    // These are about the compiler's own work, or only about an engine's whole plan.
    let others = ["allow", "examples", "structs", "holds_object", "service_fills", "takeover"];
    keys.retain(|key| !others.contains(key));
    assert_eq!(keys, cases::all().iter().map(|case| case.rule).collect());
}

#[test]
fn the_manual_lists_exactly_the_differences() {
    let (_, section) = MANUAL.split_once("## Where the front ends differ").unwrap();
    let rows = section
        .lines()
        .skip_while(|line| !line.starts_with('|'))
        .take_while(|line| line.starts_with('|'));
    let listed: BTreeSet<_> =
        rows.skip(2).map(|row| row.split('|').nth(1).unwrap().trim()).collect();
    let excused =
        cases::all().into_iter().flat_map(|case| case.differences).map(|difference| difference.row);
    assert_eq!(listed, excused.collect());
}
