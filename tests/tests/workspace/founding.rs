//! The five founding cases through the compiled tables: the cure, the damage without it, and a real
//! change nearby.

use schema_runtime::table::{Block, Field};
use schema_runtime::{
    Desired, Map, Plan, PlanOptions, PlanStep, Provider, Resource, Seed, Severity, Stored, Value,
    plan,
};

/// A logical name, and its values as JSON.
type Named<'n> = (&'n str, &'n str);

fn members(json: &str) -> Map {
    Value::from_json(json).unwrap().as_map().unwrap().clone()
}

fn json(values: &Option<Map>) -> String {
    Value::Map(values.clone().unwrap()).to_json()
}

fn seeded_plan(
    table: &Resource<'_>,
    state: &[Named<'_>],
    inputs: &[Named<'_>],
    seed: &str,
) -> Plan {
    let record = |(name, values): &Named<'_>| {
        let mut record = Stored::new(table.name(), *name, members(values));
        record.schema_version = table.version();
        record
    };
    let stored: Vec<_> = state.iter().map(record).collect();
    let desired: Vec<_> = inputs
        .iter()
        .map(|(name, values)| Desired::new(table.name(), *name, members(values)))
        .collect();
    let mut options = PlanOptions::default();
    options.seed = Seed::Fixed(seed.into());
    plan(&[&Provider::new("test", "1", &[table])], &stored, &desired, &options)
}

fn plan_for(table: &Resource<'_>, state: &[Named<'_>], inputs: &[Named<'_>]) -> Plan {
    seeded_plan(table, state, inputs, "seed")
}

/// The steps with their changed paths, then the codes of the errors: `update a (size), delete b`.
fn outline(table: &Resource<'_>, state: &[Named<'_>], inputs: &[Named<'_>]) -> String {
    let step = |step: &PlanStep| {
        let paths: Vec<_> = step.changes.iter().map(|change| change.path.as_str()).collect();
        let changes =
            if paths.is_empty() { String::new() } else { format!(" ({})", paths.join(" ")) };
        format!("{} {}{changes}", step.action, step.name)
    };
    let plan = plan_for(table, state, inputs);
    let errors = plan
        .problems
        .iter()
        .filter(|problem| problem.severity == Severity::Error)
        .map(|problem| problem.code.to_string());
    plan.steps.iter().map(step).chain(errors).collect::<Vec<_>>().join(", ")
}

/// The fields of `table`, with `field` in place of its namesake.
fn fields_with<'a>(table: &Resource<'a>, field: Field<'a>) -> Vec<Field<'a>> {
    table
        .block()
        .fields()
        .iter()
        .map(|own| if own.name() == field.name() { field } else { *own })
        .collect()
}

mod default_scopes {
    use schema_generated::keycloak::openid_client_default_scopes::RESOURCE;

    use super::*;

    const SCOPES: &str =
        r#"{"realm_id": "shop", "client_id": "till", "default_scopes": ["basic", "stock"]}"#;

    #[test]
    fn a_rename_leaves_the_object_alone() {
        assert_eq!(outline(&RESOURCE, &[("old", SCOPES)], &[("new", SCOPES)]), "same new");
    }

    #[test]
    fn without_the_identity_a_rename_deletes_what_it_has_just_created() {
        assert_eq!(
            outline(&RESOURCE.identity(&[]), &[("old", SCOPES)], &[("new", SCOPES)]),
            "create new, delete old"
        );
    }

    #[test]
    fn another_list_and_another_client_still_show() {
        let renamed = |inputs: String| outline(&RESOURCE, &[("old", SCOPES)], &[("new", &inputs)]);
        assert_eq!(renamed(SCOPES.replace("stock", "orders")), "update new (default_scopes)");
        assert_eq!(renamed(SCOPES.replace("till", "kiosk")), "create new, delete old");
    }
}

mod identity_pool {
    use schema_generated::google::iam_workload_identity_pool::RESOURCE;
    use schema_runtime::table::{Type, required};

    use super::*;

    const ID: &str = "workload_identity_pool_id";
    const WRITTEN: &str = r#"{"workload_identity_pool_id": "builders"}"#;

    fn created(table: &Resource<'_>, inputs: &str, seed: &str) -> String {
        json(&seeded_plan(table, &[], &[("builders", inputs)], seed).steps[0].inputs)
    }

    fn id(values: &str) -> String {
        members(values)[ID].as_str().unwrap().to_owned()
    }

    #[test]
    fn a_pool_that_is_created_again_gets_another_id() {
        let [first, second] = ["up", "up again"].map(|seed| created(&RESOURCE, "{}", seed));
        assert!(id(&first).starts_with("builders-"), "{first}");
        assert_ne!(id(&first), id(&second));
        assert_eq!(
            outline(&RESOURCE, &[("builders", &first)], &[("builders", "{}")]),
            "same builders"
        );
    }

    #[test]
    fn without_the_autoname_each_create_asks_for_the_id_that_is_taken() {
        let fields = fields_with(&RESOURCE, required(ID, Type::String).replaces());
        let block = Block::new(&fields);
        let bare = Resource::new(RESOURCE.name(), &block);
        assert_eq!(outline(&bare, &[], &[("builders", "{}")]), "missing-required");
        assert_eq!(id(&created(&bare, WRITTEN, "up")), id(&created(&bare, WRITTEN, "up again")));
    }

    #[test]
    fn only_soft_delete_stops_a_replacement_that_would_end_without_a_pool() {
        let state = created(&RESOURCE, WRITTEN, "up");
        let inputs = WRITTEN.replace('}', r#", "mode": "TRUST_DOMAIN"}"#);
        assert_eq!(outline(&RESOURCE, &[("a", &state)], &[("a", &inputs)]), "name-reserved");
        let bare =
            Resource::new(RESOURCE.name(), RESOURCE.block()).identity(RESOURCE.identity_keys());
        assert!(plan_for(&bare, &[("a", &state)], &[("a", &inputs)]).steps[0].delete_first);
    }

    #[test]
    fn a_written_id_still_shows() {
        let state = created(&RESOURCE, "{}", "up");
        assert_eq!(
            outline(&RESOURCE, &[("a", &state)], &[("a", WRITTEN)]),
            format!("replace a ({ID})")
        );
    }
}

mod location {
    use schema_generated::azurerm::storage_account::RESOURCE;

    use super::*;

    fn account(location: &str) -> String {
        format!(
            r#"{{"name": "receipts", "resource_group_name": "shop", "location": "{location}",
                "account_tier": "Standard", "account_replication_type": "ZRS"}}"#
        )
    }

    fn moved(table: &Resource<'_>, location: &str) -> String {
        let state =
            json(&plan_for(table, &[], &[("a", &account("swedencentral"))]).steps[0].inputs);
        outline(table, &[("a", &state)], &[("a", &account(location))])
    }

    #[test]
    fn a_display_name_is_the_same_place() {
        assert_eq!(moved(&RESOURCE, "Sweden Central"), "same a");
    }

    #[test]
    fn without_the_rule_the_account_is_replaced() {
        let fields = fields_with(&RESOURCE, RESOURCE.field("location").unwrap().insensitive(&[]));
        let block = Block::new(&fields);
        assert_eq!(
            moved(&Resource::new(RESOURCE.name(), &block), "Sweden Central"),
            "replace a (location)"
        );
    }

    #[test]
    fn another_place_still_replaces() {
        assert_eq!(moved(&RESOURCE, "Sweden South"), "replace a (location)");
    }

    #[test]
    fn state_that_lacks_a_default_is_not_replaced() {
        let state = account("swedencentral");
        let inputs = account("Sweden Central");
        assert!(outline(&RESOURCE, &[("a", &state)], &[("a", &inputs)]).starts_with("update"));
        assert!(
            outline(&RESOURCE.upgrades(&[]), &[("a", &state)], &[("a", &inputs)])
                .starts_with("replace")
        );
    }
}

mod certificate {
    use schema_generated::tls::self_signed_cert::RESOURCE;

    use super::*;

    /// As release 3.1.0 stored it: the key as the SHA-1 of `abc`, and an unset part of the subject
    /// as an empty value.
    const STATE: &str = r#"{"private_key_pem": "a9993e364706816aba3e25717850c26c9cd0d89d", "cert_pem": "signed",
        "allowed_uses": ["server_auth"], "validity_period_hours": 48, "early_renewal_hours": 0,
        "subject": [{"common_name": "till.test", "country": "", "street_address": []}]}"#;
    const INPUTS: &str = r#"{"private_key_pem": "abc\n", "allowed_uses": ["server_auth"], "validity_period_hours": 48,
        "subject": [{"common_name": "till.test"}]}"#;

    #[test]
    fn old_state_keeps_its_certificate() {
        assert_eq!(outline(&RESOURCE, &[("a", STATE)], &[("a", INPUTS)]), "same a");
        let state = json(&plan_for(&RESOURCE, &[("a", STATE)], &[("a", INPUTS)]).steps[0].state);
        assert_eq!(members(&state)["cert_pem"], "signed".into());
        assert_eq!(outline(&RESOURCE, &[("a", &state)], &[("a", INPUTS)]), "same a");
    }

    #[test]
    fn without_the_upgrade_it_is_replaced() {
        assert_eq!(
            outline(&RESOURCE.upgrades(&[]), &[("a", STATE)], &[("a", INPUTS)]),
            "replace a (is_ca_certificate private_key_pem set_authority_key_id set_subject_key_id subject[0].country)"
        );
    }

    #[test]
    fn another_key_and_another_subject_still_replace() {
        let edited =
            |from, to| outline(&RESOURCE, &[("a", STATE)], &[("a", &INPUTS.replace(from, to))]);
        assert_eq!(edited("abc", "abd"), "replace a (private_key_pem)");
        assert_eq!(
            edited(r#""till.test""#, r#""till.test", "country": "SE""#),
            "replace a (subject[0].country)"
        );
    }
}

mod variable_group {
    use schema_generated::azuredevops::variable_group::RESOURCE;

    use super::*;

    const LINKED: &str = r#"{"projectId": "shop", "variables": [{"name": "pin"}],
        "keyVault": {"name": "safe", "serviceEndpointId": "link"}}"#;

    #[test]
    fn defaults_do_not_conflict_with_a_key_vault() {
        let step = &plan_for(&RESOURCE, &[], &[("a", LINKED)]).steps[0];
        assert_eq!(step.raw_inputs, Some(members(LINKED)));
        assert_eq!(step.inputs.as_ref().unwrap()["variables"], members(LINKED)["variables"]);
    }

    #[test]
    fn defaults_that_pass_for_written_get_a_valid_config_rejected() {
        let with_every_default =
            json(&plan_for(&RESOURCE.constraints(&[]), &[], &[("a", LINKED)]).steps[0].inputs);
        assert_eq!(
            outline(&RESOURCE, &[], &[("a", &with_every_default)]),
            "conflict, conflict, conflict"
        );
    }

    #[test]
    fn a_written_value_still_conflicts() {
        let inputs = LINKED.replace(r#""pin""#, r#""pin", "value": """#);
        assert_eq!(outline(&RESOURCE, &[], &[("a", &inputs)]), "conflict");
    }
}
