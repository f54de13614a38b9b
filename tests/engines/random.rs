//! The table's upgrades, after the provider's own.

use crate::project::{Mirror, Project};

const CONFIG: &str = r#"
resource "random_password" "a" {
  length = 16
}
resource "random_string" "a" {
  length = 16
}
"#;

#[test]
#[ignore = "needs OpenTofu: run scripts/engine-tests"]
fn an_older_schema_version_goes_through_the_providers_upgraders() {
    let project = Project::new(&Mirror::plain("random-3.1.0"), CONFIG);
    let plain = Mirror::plain("random-3.9.0");
    let results = || ["random_password", "random_string"].map(|ty| project.stored(ty, "result"));
    project.apply();
    let before = results();
    let wrapped = plain.wrapped();
    assert_eq!(project.instance("random_password")["schema_version"], 0);

    project.switch_to(&wrapped).is_settled().omits("schema-proxy");
    project.apply();
    assert_eq!(results(), before);
    assert_eq!(project.instance("random_password")["schema_version"], 3);
    // Only the provider can make this.
    assert!(project.stored("random_password", "bcrypt_hash").starts_with("$2a$"));
    project.switch_to(&plain).is_settled();
}
