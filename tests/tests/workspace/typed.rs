//! Derived and generated structs, against compiled tables.

use std::collections::{BTreeMap, BTreeSet};

use schema_runtime::{
    Code, Map, MaybeUnknown, Occasion, Sameness, Secret, Seed, Stored, TypedResource, Value,
};
use schema_tests::awkward::{self, server};
use schema_tests::vault::vault;

#[derive(Clone, Debug, Default, PartialEq, schema_macros::Resource)]
#[resource(table = server::RESOURCE)]
struct Server {
    name: Option<String>,
    server_url: String,
    r#type: String,
    #[resource(rename = "diskSize")]
    gigabytes: Option<u16>,
    weight: Option<f64>,
    tier: Option<MaybeUnknown<String>>,
    password: Option<Secret<String>>,
    tags: Option<BTreeMap<String, String>>,
    rules: Vec<Rule>,
    address: Option<String>,
}

#[derive(Clone, Debug, PartialEq, schema_macros::Block)]
#[block(table = server::RESOURCE, path = "rules")]
struct Rule {
    port: i64,
}

fn map(json: &str) -> Map {
    Value::from_json(json).unwrap().as_map().unwrap().clone()
}

fn stored(rest: &str) -> Map {
    map(&format!(r#"{{"serverURL": "u", "type": "web", {rest}}}"#))
}

#[test]
fn a_struct_goes_through_every_path() {
    let wanted = Server {
        server_url: "u".into(),
        r#type: "web".into(),
        address: Some("stale".into()),
        ..Server::default()
    };
    let created = wanted.prepare("Front", Occasion::Create, &Seed::Fixed(b"s".into())).unwrap();
    assert!(created.inputs().name.as_ref().unwrap().starts_with("front-"));
    assert_eq!((created.inputs().gigabytes, created.raw_inputs().gigabytes), (Some(10), None));
    assert_eq!(created.prepared().inputs["label"], Value::from("web"));

    let mut values = created.prepared().inputs.clone();
    values.insert("tier".into(), "PREMIUM".into());
    let state = Server::upgrade(&Stored::new(server::RESOURCE.name(), "front", values)).unwrap();
    assert_eq!(state.state().tier, Some(MaybeUnknown::Known("premium".into())));

    let next = Server { tier: Some(MaybeUnknown::Unknown), ..wanted };
    let next = next.prepare("front", Occasion::Update(state.upgraded()), &Seed::Random).unwrap();
    let diff = next.diff(&state).unwrap();
    assert_eq!(
        diff.changes
            .iter()
            .map(|change| (change.path.as_str(), change.replaces))
            .collect::<Vec<_>>(),
        [("tier", true)]
    );
    assert_eq!(
        Server::TABLE.sameness(&state.identity().unwrap(), &next.identity(Some(&state)).unwrap()),
        Sameness::Same
    );
}

#[test]
fn writing_back_changes_only_what_was_edited() {
    let original = stored(
        r#""phone": "1", "gone": [1], "weight": 0.10000000000000000000001, "password": "p", "name": null"#,
    );
    let mut server = Server::from_values(&original).unwrap();
    let mut values = original.clone();
    server.write_over(&mut values).unwrap();
    assert_eq!(values, original);

    server.password = Some(Secret::new("q".into()));
    server.write_over(&mut values).unwrap();
    assert_eq!(values["password"], Value::from("q").into_secret());
    assert_eq!(values["gone"], original["gone"]);
}

#[test]
fn a_block_keeps_its_unseen_members_when_it_moves_or_is_edited() {
    let original = stored(r#""rules": [{"port": 1, "note": "one"}, {"port": 2, "note": "two"}]"#);
    let with_ports = |ports: &[i64]| {
        let rules = ports.iter().map(|port| Rule { port: *port }).collect();
        let mut values = original.clone();
        let outcome =
            Server { rules, ..Server::from_values(&original).unwrap() }.write_over(&mut values);
        (outcome.is_ok(), values["rules"].to_json())
    };
    assert_eq!(with_ports(&[2]), (true, r#"[{"note": "two", "port": 2}]"#.into()));
    assert_eq!(
        with_ports(&[3, 1, 2]).1,
        r#"[{"port": 3}, {"note": "one", "port": 1}, {"note": "two", "port": 2}]"#
    );
    assert_eq!(
        with_ports(&[1, 5]).1,
        r#"[{"note": "one", "port": 1}, {"note": "two", "port": 5}]"#
    );
    assert_eq!(with_ports(&[5]), (false, original["rules"].to_json()));
}

#[derive(Debug, schema_macros::Resource)]
#[resource(table = vault::RESOURCE)]
struct Vault {
    key: Option<Secret<String>>,
    grant: BTreeSet<Grant>,
    owner: Option<Secret<Owner>>,
    extra: Value,
}

#[derive(Debug, schema_macros::Resource)]
#[resource(table = vault::RESOURCE)]
struct ListedVault {
    key: Option<Secret<String>>,
    grant: Vec<Grant>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, schema_macros::Block)]
#[block(table = vault::RESOURCE, path = "grant")]
struct Grant {
    user: String,
    level: Option<u8>,
}

#[derive(Debug, schema_macros::Block)]
#[block(table = vault::RESOURCE, path = "owner")]
struct Owner {
    user: String,
    id: String,
}

/// Each grant is a user, a level and, where it is stored, an ID that the structs lack: `a1x`.
fn grants(words: &str) -> impl Iterator<Item = (Grant, &str)> {
    words
        .split(' ')
        .map(|word| (Grant { user: word[..1].into(), level: word[1..2].parse().ok() }, &word[2..]))
}

fn granted(words: &str) -> Map {
    let each = grants(words).map(|(Grant { user, level }, id)| {
        let id = if id.is_empty() { String::new() } else { format!(r#", "id": "{id}""#) };
        format!(r#"{{"user": "{user}", "level": {}{id}}}"#, level.unwrap())
    });
    map(&format!(r#"{{"grant": [{}]}}"#, each.collect::<Vec<_>>().join(", ")))
}

fn written(view: impl TypedResource, mut values: Map) -> Option<Map> {
    view.write_over(&mut values).ok().map(|()| values)
}

#[test]
fn no_element_gets_the_unseen_members_of_another() {
    for (old, new, expected) in [
        ("a1x b2y", "a3 b4", Some("a3x b4y")),
        ("a1x b2y", "a2 b3", Some("a2x b3y")),
        ("a1x b2y", "b4 a3", None),
        ("a1 b2", "b4 a3", Some("b4 a3")),
        ("a1x a1y", "a2 a1", Some("a2x a1y")),
        ("a1x a1y", "a1", None),
        ("a1x a1x", "a1", Some("a1x")),
        ("c1z a1x a1y", "a1 a1 c1", Some("a1x a1y c1z")),
    ] {
        let view = ListedVault { key: None, grant: grants(new).map(|(grant, _)| grant).collect() };
        assert_eq!(written(view, granted(old)), expected.map(granted), "{old} to {new}");
    }
}

#[test]
fn a_set_loses_no_element_and_trusts_no_position() {
    assert!(
        Vault::from_values(&granted("a1x a1y"))
            .unwrap_err()
            .to_string()
            .contains("cannot tell apart")
    );
    for (new, expected) in [("a1 b3", Some("a1x b3y")), ("c3 d4", None)] {
        let grant = grants(new).map(|(grant, _)| grant).collect();
        let view = Vault { grant, ..Vault::from_values(&Map::new()).unwrap() };
        assert_eq!(written(view, granted("b2y a1x")), expected.map(granted), "{new}");
    }
}

#[test]
fn preparing_keeps_the_outputs_inside_a_secret() {
    let vault =
        Vault::from_values(&map(r#"{"key": "k", "owner": {"user": "u", "id": "1"}}"#)).unwrap();
    let (inputs, _) = vault.prepare("a", Occasion::Create, &Seed::Random).unwrap().into_parts();
    assert_eq!(inputs.owner.unwrap().expose().id, "1");
}

#[test]
fn a_dynamic_value_keeps_its_wrapper_and_compares_without_it() {
    let mut record =
        Stored::new("vault_vault", "a", map(r#"{"extra": {"value": 1, "type": "number"}}"#));
    record.wraps_dynamic = true;
    let state = Vault::upgrade(&record).unwrap();
    for (extra, changes) in [(1, 0), (2, 1)] {
        let wanted =
            Vault::from_values(&map(&format!(r#"{{"key": "k", "extra": {extra}}}"#))).unwrap();
        let inputs =
            wanted.prepare("a", Occasion::Update(state.upgraded()), &Seed::Random).unwrap();
        assert_eq!(inputs.diff(&state).unwrap().changes.len(), changes);
    }
    let (view, upgraded) = state.into_parts();
    assert_eq!(view.extra.get("value"), &Value::from(1));
    assert_eq!(written(view, upgraded.state), Some(record.values));
}

#[test]
fn a_generated_struct_reads_state_without_its_required_write_only_field() {
    assert_eq!(vault::structs::Vault::from_values(&Map::new()).unwrap().key, None);
}

#[test]
fn a_block_may_hold_itself_as_self() {
    #[derive(schema_macros::Block)]
    #[block(table = server::RESOURCE, path = "tree")]
    struct Node {
        next: Option<Box<Self>>,
    }
    let node: Node =
        schema_runtime::typed::View::read(&Value::from_json(r#"{"next": {}}"#).unwrap()).unwrap();
    assert!(node.next.unwrap().next.is_none());
}

#[test]
fn a_value_that_the_type_cannot_hold_is_refused_by_name() {
    let cases = [
        (r#""diskSize": 70000"#, Code::WrongType, "`diskSize` is a number that `u16` cannot hold"),
        (r#""weight": 1e999"#, Code::WrongType, "`weight` is a number that `f64` cannot hold"),
        (r#""name": {"$unknown": true}"#, Code::WrongType, "`name` is unknown"),
        (r#""tags": {"a": {"$secret": "hunter2"}}"#, Code::WrongType, "`tags.a` is secret"),
        (r#""rules": [{"note": "n"}]"#, Code::MissingRequired, "`rules[0].port` is unset"),
        (r#""password": {"$encrypted": "v1:x"}"#, Code::SecretEncrypted, "`password`"),
    ];
    for (rest, code, words) in cases {
        let error = Server::from_values(&stored(rest)).unwrap_err();
        assert!(
            error.has(code)
                && error.to_string().contains(words)
                && !error.to_string().contains("hunter2"),
            "{error}"
        );
    }
    assert!(Server { weight: Some(f64::NAN), ..Server::default() }.to_values().is_err());
}

#[test]
fn debug_shows_no_secret() {
    let values = stored(r#""password": "hunter2", "rules": [{"port": 1, "token": "hunter2"}]"#);
    let whole = server::structs::Server::from_values(&values).unwrap();
    assert_eq!(whole.password.as_ref().unwrap().expose(), "hunter2");
    let prepared = whole.prepare("a", Occasion::Create, &Seed::Random).unwrap();
    assert!(
        !format!("{whole:?} {prepared:?} {:?}", Server::upgrade(&Stored::new("t", "a", values)))
            .contains("hunter2")
    );
}

#[test]
fn generated_structs_hold_recursive_blocks_and_awkward_names() {
    let values = stored(r#""tree": {"next": {"children": [{"label": "leaf"}]}}, "either": 3"#);
    let whole = server::structs::Server::from_values(&values).unwrap();
    let leaf = &whole.tree.as_ref().unwrap().next.as_ref().unwrap().children.as_ref().unwrap()[0];
    assert_eq!(leaf.label.as_deref(), Some("leaf"));
    assert_eq!(whole.to_values().unwrap(), values);

    let old = vault::structs::Vault::from_values(&map(r#"{"once.secret": "hunter2"}"#)).unwrap();
    assert_eq!(old.once_secret.unwrap().expose(), "hunter2");

    let values = map(r#"{"self": "s", "gen": "g", "aB": "1", "a_b": "2", "3d": {"port": 1}}"#);
    assert_eq!(
        awkward::r#type::structs::Type::from_values(&values).unwrap().to_values().unwrap(),
        values
    );
}

#[test]
fn keywords_digits_and_collisions_each_get_a_module() {
    let tables = [
        (&awkward::mod_::RESOURCE, "awkward:index:Mod"),
        (&awkward::self_::RESOURCE, "awkward:index:Self"),
        (&awkward::r#gen::RESOURCE, "awkward:index:Gen"),
        (&awkward::_3d::RESOURCE, "awkward:index:3D"),
        (&awkward::http_route::RESOURCE, "awkward:index:HTTPRoute"),
        (&awkward::http_route_2::RESOURCE, "awkward:index:HttpRoute"),
        (&awkward::match_2::RESOURCE, "awkward:index:Match"),
        (&awkward::r#match::r#loop::RESOURCE, "awkward:match:Loop"),
        (&awkward::unnamed::escape::RESOURCE, "awkward:../..:../../escape"),
    ];
    for (table, name) in tables {
        assert_eq!(table.name(), name);
    }
    let same = schema_compiler::internal::with_tables("overlays".as_ref(), |built| {
        *built[0] == awkward::PROVIDER
    });
    assert!(same.unwrap());
}
