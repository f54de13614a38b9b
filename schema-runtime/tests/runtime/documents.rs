//! The plain form, and files that are no list of resources.

use schema_runtime::Document;
use serde_json::json;

use crate::support::*;

#[test]
fn the_plain_form_gives_records_and_desired_resources() {
    let values = json!({"a": 1, "b": {"$unknown": true}, "c": {"$secret": "s"}});
    let text = json!({"resources": [
        {"type": "t", "name": "n", "scope": {"project": "p"}, "schema_version": 2, "values": values},
    ]});
    let document = Document::parse(&text.to_string()).unwrap();
    let scope = map(&json!({"project": "p"}));
    let record = with(stored("n", values.clone()), |record| {
        (record.scope, record.schema_version) = (scope.clone(), 2)
    });
    assert_eq!(document.records, [record]);
    assert_eq!(
        document.into_desired(),
        [with(desired("n", values), |wanted| wanted.scope = scope)]
    );
}

#[test]
fn anything_else_is_refused_with_its_reason() {
    for (text, reason) in [
        (" ", "empty"),
        ("{", "not valid JSON"),
        ("[]", "no `resources`"),
        (r#"{"resources": [], "resources": []}"#, "two members"),
        (r#"{"resources": [{"type": "t", "name": "n", "value": {}}]}"#, "did you mean `values`?"),
        (r#"{"resources": [{"type": "t"}]}"#, "`resources[0].name` is missing"),
        (r#"{"resources": [{"type": "t", "name": "n", "schema_version": -1}]}"#, "a whole number"),
        (r#"{"resources": {"t": {}}}"#, "a schema"),
        (r#"{"format_version": "1.2", "resource_changes": []}"#, "a plan"),
        (r#"{"format_version": "1.0", "values": {}}"#, "show -json"),
        (r#"{"lineage": "l", "encrypted_data": "x"}"#, "encrypted"),
        (r#"{"version": 3, "lineage": "l", "modules": []}"#, "version 3"),
        (r#"{"version": 2, "deployment": {}}"#, "version 2"),
        (r#"{"version": 3, "deployment": []}"#, "`deployment` must be an object"),
    ] {
        let message = Document::parse(text).unwrap_err().to_string();
        assert!(
            message.starts_with("invalid-document") && message.contains(reason),
            "{text}: {message}"
        );
    }
}
