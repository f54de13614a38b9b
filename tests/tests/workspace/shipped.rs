//! What holds of the shipped rules as a whole.

use std::collections::BTreeSet;
use std::path::PathBuf;

use schema_overlay::diagnostic::Diagnostics;
use schema_overlay::project::Project;
use schema_overlay::shipped::Shipped;
use schema_runtime::create::NameRule;
use schema_runtime::plan::Lineage;
use schema_runtime::table::Presence;

/// The programs resolve only the types that they meet.
#[test]
fn an_excerpt_has_the_tables_of_the_whole_overlay() {
    for whole in schema_generated::PROVIDERS {
        let overlay = Shipped(schema_shipped::FILES).overlay(whole.name()).unwrap();
        let providers = [*whole];
        let lineage = Lineage::new(&providers);
        // Each type is in one excerpt, with few of its neighbours.
        let count = whole.resources().len().div_ceil(60);
        for start in 0..count {
            let tables: Vec<_> = whole.resources().iter().skip(start).step_by(count).collect();
            let mut types: BTreeSet<_> =
                tables.iter().map(|table| table.name().to_owned()).collect();
            types.extend(["", "zzz_unknown"].map(String::from));

            let sink = &mut Diagnostics::default();
            let project = Project::new(
                PathBuf::new(),
                Vec::from_iter(overlay.excerpt(&types, sink)),
                Vec::new(),
                sink,
            );
            let excerpt = project.resolve(sink)[0].table;
            assert!(sink.sorted().is_empty(), "{:?}", sink.sorted()[0].message);
            assert_eq!(excerpt.place(), whole.place());
            for table in tables {
                let heirs = lineage.heirs(table.name()).into_iter().map(|heir| heir.resource);
                for wanted in lineage.forebears(table).into_iter().chain(heirs).chain([*table]) {
                    assert!(excerpt.resource(wanted.name()) == Some(wanted), "{}", wanted.name());
                }
            }
        }
    }
}

/// A scope that only some types have would count in one excerpt, and not in another.
#[test]
fn each_setting_of_a_scope_is_known_to_its_provider() {
    for provider in schema_generated::PROVIDERS {
        let outermost = |setting: &'static str| setting.split('.').next().unwrap();
        let known: Vec<_> = provider
            .place()
            .scope
            .iter()
            .chain(provider.place().unrelated)
            .map(|each| outermost(each))
            .collect();
        for table in provider.resources() {
            assert!(
                table.scope_settings().iter().all(|setting| known.contains(&outermost(setting))),
                "{}",
                table.name()
            );
        }
    }
}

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
        let required =
            table.block().fields().iter().filter(|field| field.presence() == Presence::Required);
        let mut naming = required.map(|field| field.name()).chain(entry.iter().copied());
        assert!(table.guards_deletes(), "{parent} {sort}");
        assert!(
            naming.all(|name| keys.contains(&name) != content.contains(&name)),
            "{parent} {sort}: {keys:?}"
        );
        assert!(!keys.contains(&"etag") && !keys.contains(&"id"), "{parent} {sort}");
        count += 1;
    }
    assert!(count > 380, "{count}");
}

#[test]
fn most_types_that_inputs_name_have_an_identity() {
    for (name, fewest) in [("aws", 800), ("azurerm", 1000), ("google", 1100)] {
        let provider = schema_generated::PROVIDERS.iter().find(|each| each.name() == name).unwrap();
        let named = provider.resources().iter().filter(|table| !table.identity_keys().is_empty());
        assert!(named.count() >= fewest, "{name}");
    }
}

#[test]
fn a_google_type_is_scoped_by_a_project_only_if_it_has_one() {
    // Some IAM types fall back on the provider's project, and do not store it.
    for table in schema_generated::google::PROVIDER
        .resources()
        .iter()
        .filter(|table| !table.name().contains("_iam_"))
    {
        let has_project = table
            .block()
            .field("project")
            .is_some_and(|field| field.presence() != Presence::Output);
        assert!(has_project || !table.scope_settings().contains(&"project"), "{}", table.name());
    }
}

#[test]
fn most_objects_with_a_required_name_get_one_for_any_stem() {
    let long = "Very-long_stem.".repeat(40);
    let mut count = 0;
    for provider in schema_generated::PROVIDERS {
        for table in provider.resources() {
            let [path] = &table.autonames()[..] else { continue };
            let rule = NameRule::new(table.field(path).unwrap().naming().unwrap()).unwrap();
            let mut random = fastrand::Rng::with_seed(count);
            for stem in [table.name(), "9", "__", &long] {
                match rule.generate(stem, "", None, || random.u64(..)) {
                    Ok(name) => assert!(name.len() <= 63, "{name}"),
                    Err(problem) => assert!(!rule.is_for_own_name, "{}: {problem}", table.name()),
                }
            }
            count += 1;
        }
    }
    assert!(count >= 1800, "{count}");
}
