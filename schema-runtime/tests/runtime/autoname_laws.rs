//! A generated name meets every constraint, or is an error.

use proptest::prelude::*;
use proptest::sample::select;
use regex::Regex;
use schema_runtime::table::Naming::*;
use schema_runtime::table::*;
use schema_runtime::{Error, Occasion};
use serde_json::json;

use crate::support::*;

fn option() -> impl Strategy<Value = Naming<'static>> {
    prop_oneof![
        select(&["p-", "gcp", "É"]).prop_map(Prefix),
        select(&[".x", "-s"]).prop_map(Suffix),
        select(&["", "_", "--"]).prop_map(Separator),
        (0..4u32).prop_map(RandomLength),
        select(&["a-z", "0-1", "g"]).prop_map(RandomCharset),
        select(&["a-z0-9-", "a-zA-Z0-9_.-", "a-z0-9"]).prop_map(Charset),
        (0..24u32).prop_map(MinLength),
        (4..24u32).prop_map(MaxLength),
        select(vec![&["gcp-"][..], &["g", "0"]]).prop_map(ReservedPrefixes),
        select(&["[a-z].*", ".*[0-9]"]).prop_map(Pattern),
        Just(Lower),
        Just(Truncate),
    ]
}

fn options() -> impl Strategy<Value = Vec<Naming<'static>>> {
    prop::collection::vec(option(), 0..6).prop_map(|mut options| {
        let mut seen = std::collections::HashSet::new();
        options.retain(|option| seen.insert(std::mem::discriminant(option)));
        options
    })
}

fn logical_name() -> impl Strategy<Value = String> {
    let piece = select(&["gcp", "-", "p-", "Db", "İ", "é", "0", ".x", "_", "[\"k\"]", "long-stem"]);
    prop::collection::vec(piece, 0..5).prop_map(|pieces| pieces.concat())
}

fn generate(options: &[Naming<'_>], logical_name: &str) -> Result<String, Error> {
    with_table(&[optional("name", Type::String).autoname(options)], |table| {
        let prepared =
            table.prepare(&desired(logical_name, json!({})), Occasion::Create, &seed())?;
        Ok(prepared.raw_inputs["name"].as_str().unwrap().to_owned())
    })
}

fn meets(name: &str, option: Naming<'_>) -> bool {
    let is_whole = |pattern: &str| Regex::new(&format!("^(?:{pattern})$")).unwrap().is_match(name);
    match option {
        Prefix(prefix) => name.starts_with(prefix),
        Suffix(suffix) => name.ends_with(suffix),
        Charset(set) => is_whole(&format!("[{set}]*")),
        Pattern(pattern) => is_whole(pattern),
        MinLength(least) => name.chars().count() >= least as usize,
        MaxLength(most) => name.chars().count() <= most as usize,
        ReservedPrefixes(reserved) => !reserved.iter().any(|prefix| name.starts_with(prefix)),
        _ => true,
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_name_is_valid_or_an_error(options in options(), logical_name in logical_name()) {
        match generate(&options, &logical_name) {
            Ok(name) => prop_assert!(options.iter().all(|option| meets(&name, *option)), "{name}"),
            Err(error) => prop_assert!(error.has(Code::NameInvalid) || error.has(Code::NameTooLong), "{error}"),
        }
    }

    #[test]
    fn a_rule_that_truncates_names_everything(logical_name in logical_name()) {
        let options = [Charset("a-z0-9-"), MinLength(10), MaxLength(14), ReservedPrefixes(&["gcp-"]), Truncate];
        let name = generate(&options, &logical_name).unwrap();
        prop_assert!(options.iter().all(|option| meets(&name, *option)), "{name}");
    }
}
