//! Sources in memory, layers, and what is left of a provider that has errors.

use std::collections::BTreeMap;
use std::path::Path;

use schema_overlay::diagnostic::Diagnostics;
use schema_overlay::folder::{Folder, Schemas};
use schema_overlay::model::Version;
use schema_overlay::project::Project;
use schema_overlay::resolved::{Resolved, Stated};
use schema_overlay::source::{Layer, Source};
use schema_overlay::spelling::Speller;
use serde_json::json;

const HEADER: &str = "name = 'acme'\nrelease = '2.0.0'";

fn schema() -> String {
    let attributes = json!({"name": {"type": "string", "optional": true}, "pin": {"type": "string", "optional": true, "sensitive": true}});
    json!({"provider_schemas": {"acme": {"resource_schemas": {"acme_disk": {"version": 0, "block": {"attributes": attributes}}}}}}).to_string()
}

/// `broken` is the release whose schema is no JSON.
fn resolve<T>(
    files: &[(&str, Layer, &str)],
    broken: &str,
    inspect: impl FnOnce(&Resolved<'_>, &Diagnostics) -> T,
) -> T {
    let sources =
        files.iter().map(|(name, layer, text)| Source::new(name.into(), text, *layer)).collect();
    let schemas = BTreeMap::from(
        ["1.0.0", "2.0.0"].map(|version| (Version::parse(version).unwrap(), version.into())),
    );
    let read = |path: &Path| Ok(if path == Path::new(broken) { "{".into() } else { schema() });
    let mut sink = Diagnostics::default();
    let folder = Folder::read(
        sources,
        Some(&schemas),
        |files, name| Schemas::read(files, name, &read),
        &mut sink,
    )
    .unwrap();
    let project = Project::new("".into(), vec![folder], Vec::new(), &mut sink);
    inspect(&project.resolve(&mut sink)[0], &sink)
}

fn codes(header: &str, rules: &str, broken: &str) -> String {
    let files = [("provider.toml", Layer::Overlay, header), ("rules.toml", Layer::Overlay, rules)];
    resolve(&files, broken, |_, sink| {
        Vec::from_iter(sink.sorted().iter().map(|each| each.code.as_str())).join(" ")
    })
}

#[test]
fn a_higher_layer_wins_even_with_a_wildcard_and_the_fact_keeps_who_lost() {
    let files = [
        ("provider.toml", Layer::Overlay, HEADER),
        ("probed.toml", Layer::Probed, "resources.acme_disk.defaults.name = 'probed'"),
        ("rules.toml", Layer::Overlay, "resources.'*'.defaults.'n*' = 'written'"),
    ];
    resolve(&files, "", |resolved, sink| {
        assert_eq!(sink.error_count(), 0);
        let disk = resolved.resource("acme_disk").unwrap();
        let describe = |stated: &Stated<'_>| {
            ((stated.value)(Speller::of(&disk.table), "name"), stated.span().unwrap().source.layer)
        };
        let [fact] = disk.facts_on("name") else { panic!("not one fact") };
        assert_eq!(describe(&fact.stated), ("\"written\"".into(), Layer::Overlay));
        assert_eq!(
            Vec::from_iter(fact.overridden.iter().map(describe)),
            [("\"probed\"".into(), Layer::Probed)]
        );
    });
}

#[test]
fn the_sound_rules_are_resolved_beside_the_wrong_ones() {
    let rules = "[resources.acme_disk]\nidentity = ['name']\ncomputed = ['nmae']";
    let files = [
        ("provider.toml", Layer::Overlay, HEADER),
        ("a.toml", Layer::Overlay, "["),
        ("b.toml", Layer::Overlay, rules),
    ];
    resolve(&files, "", |resolved, sink| {
        assert_eq!(sink.error_count(), 2);
        assert_eq!(resolved.resource("acme_disk").unwrap().table.identity_keys(), ["name"]);
    });
}

#[test]
fn an_error_in_one_file_hides_no_mistake_in_another() {
    let rules = "[resources.acme_disk]\nidentiy = ['name']\ncomputed = ['nmae']";
    assert_eq!(codes("release = '2.0.0'", rules, ""), "missing-key unknown-key unknown-field");
    assert_eq!(codes(HEADER, rules, "1.0.0"), "invalid-schema unknown-key unknown-field");
    // With no schema, names cannot be judged.
    assert_eq!(codes(HEADER, rules, "2.0.0"), "invalid-schema unknown-key");
    assert_eq!(codes("name = ", rules, ""), "syntax unknown-key");
    let upgrade = "[[resources.acme_disk.upgrades]]\nfrom = '1.0.0'\nsteps = [{ drop = 'gone' }]";
    assert_eq!(codes(HEADER, upgrade, "1.0.0"), "invalid-schema");
}

#[test]
fn a_secret_is_masked_under_a_mistyped_name_too() {
    for rule in [
        "resources.acme_dsik.defaults.pin = 'hunter2'",
        "resources.acme_disk.defaults.pinn = 'hunter2'",
    ] {
        let files =
            [("provider.toml", Layer::Overlay, HEADER), ("rules.toml", Layer::Overlay, rule)];
        let shown = resolve(&files, "", |_, sink| sink.render());
        assert!(shown.contains("'*******'"), "{shown}");
    }
}

#[test]
fn any_field_may_be_secret_while_a_schema_cannot_be_read() {
    let rule = "resources.acme_disk = { defaults.pin = 'hunter2', identiy = [] }";
    let files = [("provider.toml", Layer::Overlay, HEADER), ("rules.toml", Layer::Overlay, rule)];
    for broken in ["1.0.0", "2.0.0"] {
        let shown = resolve(&files, broken, |_, sink| sink.render());
        assert!(shown.contains("'*******'"), "{shown}");
    }
    let example =
        "resources.acme_disk.examples = [{ state = { old_name = 'a' }, action = 'delete' }]";
    assert_eq!(codes(HEADER, example, "1.0.0"), "invalid-schema");
}
