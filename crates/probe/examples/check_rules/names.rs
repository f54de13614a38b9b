//! Twenty names for each autoname, through the provider's validation.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use schema_probe::{Interview, ProbeError, Prober};
use schema_runtime::{Desired, Map, Occasion, Provider, Resource, Seed, Value};

/// With the type's own name, they are twenty.
const STEMS: [&str; 19] = [
    "web",
    "x",
    "0",
    "_",
    "MyService",
    "my-app-prod",
    "my_app_prod",
    "2fa",
    "a.b.c",
    "edge--cache",
    "ends-with-",
    "-starts-with",
    "UPPER_SNAKE",
    "with some spaces",
    "größe-日本",
    "queue[\"eu-west-1\"]",
    "module.shop.jobs[0]",
    "payments-reconciliation-worker-for-the-european-region-in-production",
    "aVeryLongLogicalNameInCamelCaseThatGoesOnAndOnWellBeyondWhatMostServicesWouldTakeForTheNameOfAnything",
];

/// Prints each name that is refused, and says whether there was none.
pub(crate) fn check(prober: &Prober<'_>, tables: &Provider<'_>) -> Result<bool, ProbeError> {
    let named = tables.resources().iter().filter(|table| !table.autonames().is_empty());
    let types: Vec<_> = named.map(|table| table.name()).collect();
    let ask = |name: &str, interview: &mut Interview<'_, '_>| {
        tables.resource(name).map(|table| faults(table, interview)).unwrap_or_default()
    };
    let mut failed = 0;
    prober.interview(&types, NonZeroUsize::MIN, ask, |name, faults| {
        failed += usize::from(!faults.is_empty());
        for fault in faults.iter().take(2) {
            println!("  {name}: {fault}");
        }
        ControlFlow::Continue(())
    })?;
    println!("names: {} types, 20 names each, {failed} types with a refusal", types.len());
    Ok(failed == 0)
}

fn faults(table: &Resource<'_>, interview: &mut Interview<'_, '_>) -> Vec<String> {
    // All else is unset, so whatever the provider says with no name is about something else.
    let Some(usual) = interview.objections(&Value::Map(Map::new())) else {
        return vec!["the provider gives no answer".to_owned()];
    };
    let mut faults = Vec::new();
    for stem in STEMS.into_iter().chain([table.name()]) {
        let desired = Desired::new(table.name(), stem, Map::new());
        let seed = Seed::Fixed(b"names".to_vec());
        let prepared = table.prepare_recorded_with(desired, Occasion::Create, &seed);
        // An exact rule may ask the user for a shorter stem, which is no invalid name.
        if prepared.warnings.iter().any(|problem| problem.code == schema_runtime::Code::NameTooLong)
        {
            continue;
        }
        let names = Value::Map(prepared.raw_inputs);
        if !names.holds(|part| part.as_str().is_some()) {
            faults.push(format!("no name is drawn for `{stem}`"));
            continue;
        }
        let objections = interview.objections(&names).unwrap_or_else(|| vec!["no answer".into()]);
        let is_about_name =
            |text: &&String| !usual.contains(text) && !text.contains("must be specified");
        faults.extend(
            objections.iter().filter(is_about_name).map(|text| format!("{names}: {text:?}")),
        );
    }
    faults
}
