//! What holds of the shipped rules as a whole.

use schema_runtime::table::Presence;

#[test]
fn every_google_iam_type_is_guarded_and_keyed_by_all_that_names_its_entry() {
    let mut count = 0;
    for table in schema_generated::google::PROVIDER.resources() {
        let Some((parent, sort)) = table.name().rsplit_once("_iam_") else { continue };
        let (entry, content): (&[&str], &[&str]) = match sort {
            "policy" => (&[], &["policy_data"]),
            "binding" => (&["role", "condition"], &["members"]),
            "member" => (&["role", "member", "condition"], &[]),
            "audit_config" => (&["service"], &["audit_log_config"]),
            _ => continue,
        };
        let keys = table.identity_keys();
        let required = table.block().fields().iter().filter(|field| field.presence() == Presence::Required);
        let mut naming = required.map(|field| field.name()).chain(entry.iter().copied());
        assert!(table.guards_deletes(), "{parent} {sort}");
        assert!(naming.all(|name| keys.contains(&name) != content.contains(&name)), "{parent} {sort}: {keys:?}");
        assert!(!keys.contains(&"etag") && !keys.contains(&"id"), "{parent} {sort}");
        count += 1;
    }
    assert!(count > 380, "{count}");
}

#[test]
fn at_least_1200_types_have_an_identity() {
    let tables = schema_generated::PROVIDERS.iter().flat_map(|provider| provider.resources());
    let count = tables.filter(|table| !table.identity_keys().is_empty()).count();
    assert!(count >= 1200, "{count}");
}

#[test]
fn a_google_type_is_scoped_by_a_project_only_if_it_has_one() {
    // Some IAM types fall back on the provider's project, and do not store it.
    for table in schema_generated::google::PROVIDER.resources().iter().filter(|table| !table.name().contains("_iam_")) {
        let has_project = table.block().field("project").is_some_and(|field| field.presence() != Presence::Output);
        assert!(has_project || !table.scope_settings().contains(&"project"), "{}", table.name());
    }
}
