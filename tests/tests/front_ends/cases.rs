//! The cases, all about `parity_thing` of `overlays/parity`.

use FrontEnd::{Plan, PulumiProxy, ServedPulumi, ServedTerraform, TerraformProxy};
use Outcome::{Created, Deleted, Kept, Refused, Replaced, Same, Updated};
use schema_runtime::{Map, Value};
use serde_json::{Value as Json, json};

pub(crate) const TYPE: &str = "parity_thing";
pub(crate) const REGION: &str = "north";
const PROXIES: &[FrontEnd] = &[TerraformProxy, PulumiProxy];
/// The SHA-1 of `text`.
const DIGEST: &str = "372ea08cab33e71c02c651dbc83a474d32c676ea";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FrontEnd {
    Plan,
    ServedTerraform,
    ServedPulumi,
    TerraformProxy,
    PulumiProxy,
}

impl FrontEnd {
    pub(crate) const ALL: [FrontEnd; 5] =
        [Plan, ServedTerraform, ServedPulumi, TerraformProxy, PulumiProxy];
}

/// What a user sees. The values are those that reach the service, of which an expectation names
/// some.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Outcome {
    Same,
    Created(Json),
    Updated(Json),
    Replaced,
    /// With a part of the message.
    Refused(String),
    /// After a rename, the object is still there.
    Kept,
    Deleted,
}

impl Outcome {
    pub(crate) fn is_met_by(&self, found: &Outcome) -> bool {
        match (self, found) {
            (Created(wanted), Created(sent)) | (Updated(wanted), Updated(sent)) => wanted
                .as_object()
                .unwrap()
                .iter()
                .all(|(name, value)| is_alike(name, value, &sent[name])),
            (Refused(words), Refused(message)) => message.contains(words),
            _ => self == found,
        }
    }
}

fn is_alike(name: &str, wanted: &Json, sent: &Json) -> bool {
    match (wanted, sent) {
        (Json::String(pattern), Json::String(text)) if pattern.ends_with('…') => {
            text.starts_with(pattern.trim_end_matches('…'))
        }
        (Json::Array(wanted), Json::Array(sent)) if name == "metadata" => {
            is_alike("name", &wanted[0]["name"], &sent[0]["name"])
        }
        // A set has no order, and its outputs are the service's own.
        (Json::Array(wanted), Json::Array(sent)) if name == "rule" => {
            let inputs = |rules: &[Json]| {
                let mut all: Vec<_> = rules
                    .iter()
                    .map(|rule| format!("{} {}", rule["port"], rule["protocol"]))
                    .collect();
                all.sort();
                all
            };
            inputs(wanted) == inputs(sent)
        }
        _ => wanted == sent,
    }
}

/// A front end's own way, which a row of the manual's table must list.
pub(crate) struct Difference {
    pub(crate) row: &'static str,
    front_ends: &'static [FrontEnd],
    outcome: Outcome,
}

pub(crate) struct Case {
    pub(crate) rule: &'static str,
    pub(crate) about: &'static str,
    pub(crate) stored_type: &'static str,
    pub(crate) schema_version: u64,
    pub(crate) state: Option<Map>,
    /// What the user wrote last time, which `plan` is not given.
    pub(crate) last_inputs: Map,
    pub(crate) written: Map,
    /// The resource has another logical name than its record.
    pub(crate) is_renamed: bool,
    expected: Outcome,
    pub(crate) differences: Vec<Difference>,
}

pub(crate) fn map(json: &Json) -> Map {
    let mut members = Value::from_json(&json.to_string()).unwrap().as_map().unwrap().clone();
    members.retain(|_, value| !value.is_null());
    members
}

pub(crate) fn json_of(values: &Map) -> Json {
    fn without_nulls(json: &mut Json) {
        match json {
            Json::Object(members) => {
                members.retain(|_, member| !member.is_null());
                members.values_mut().for_each(without_nulls);
            }
            Json::Array(items) => items.iter_mut().for_each(without_nulls),
            _ => {}
        }
    }
    let mut json = serde_json::from_str(&Value::Map(values.clone()).to_json()).unwrap();
    without_nulls(&mut json);
    json
}

/// `values`, over what every thing has.
fn thing(values: Json) -> Map {
    let mut all = json!({"name": "a", "colour": "grey"});
    all.as_object_mut().unwrap().extend(values.as_object().unwrap().clone());
    map(&all)
}

fn refused(words: &str) -> Outcome {
    Refused(words.to_owned())
}

fn create(rule: &'static str, about: &'static str, written: Json, expected: Outcome) -> Case {
    Case {
        rule,
        about,
        stored_type: TYPE,
        schema_version: 1,
        state: None,
        last_inputs: Map::new(),
        written: thing(written),
        is_renamed: false,
        expected,
        differences: Vec::new(),
    }
}

fn change(
    rule: &'static str,
    about: &'static str,
    state: Json,
    written: Json,
    expected: Outcome,
) -> Case {
    let last_inputs = thing(state);
    let mut state = last_inputs.clone();
    state.insert("id".into(), "a".into());
    state.entry("region".into()).or_insert(REGION.into());
    Case { state: Some(state), last_inputs, ..create(rule, about, written, expected) }
}

impl Case {
    pub(crate) fn expected_of(&self, front_end: FrontEnd) -> &Outcome {
        let difference = self.differences.iter().find(|each| each.front_ends.contains(&front_end));
        difference.map_or(&self.expected, |difference| &difference.outcome)
    }

    fn last_written(self, inputs: Json) -> Case {
        Case { last_inputs: thing(inputs), ..self }
    }

    fn renamed(self) -> Case {
        Case { is_renamed: true, ..self }
    }

    fn but(mut self, front_ends: &'static [FrontEnd], outcome: Outcome, row: &'static str) -> Case {
        self.differences.push(Difference { row, front_ends, outcome });
        self
    }
}

pub(crate) fn all() -> Vec<Case> {
    [spellings(), ignored_changes(), services_doing(), inputs(), old_state(), objects()]
        .into_iter()
        .flatten()
        .collect()
}

fn spellings() -> Vec<Case> {
    const AS_WRITTEN: &str = "A respelled field in an update";
    let rules = |first: &str, second: u16| json!([{"port": 80, "protocol": first}, {"port": second, "protocol": "udp"}]);
    vec![
        change("insensitive", "a respelling", json!({"zone": "west"}), json!({"zone": "WEST"}), Same),
        change("insensitive", "another value", json!({"zone": "west"}), json!({"zone": "east"}), Replaced),
        change("insensitive", "another order", json!({"ports": [1, 2]}), json!({"ports": [2, 1]}), Same),
        change(
            "insensitive",
            "another element, beside another order",
            json!({"ports": [1, 2]}),
            json!({"ports": [3, 1]}),
            Updated(json!({"ports": [3, 1]})),
        ),
        change(
            "insensitive",
            "a respelling beside an edit",
            json!({"zone": "west"}),
            json!({"zone": "WEST", "note": "new"}),
            Updated(json!({"zone": "west", "note": "new"})),
        )
        .but(&[Plan], Updated(json!({"zone": "WEST", "note": "new"})), AS_WRITTEN),
        change(
            "insensitive",
            "a respelling beside an edit in one block",
            json!({"tuning": [{"mode": "fast", "level": 1}]}),
            json!({"tuning": [{"mode": "FAST", "level": 2}]}),
            Updated(json!({"tuning": [{"mode": "fast", "level": 2}]})),
        )
        .but(&[Plan], Updated(json!({"tuning": [{"mode": "FAST", "level": 2}]})), AS_WRITTEN),
        change(
            "insensitive",
            "a respelling in a set",
            json!({"rule": [{"port": 53, "protocol": "udp", "serial": "7"}, {"port": 80, "protocol": "tcp", "serial": "8"}]}),
            json!({"rule": rules("TCP", 53)}),
            Same,
        )
        .last_written(json!({"rule": rules("tcp", 53)})),
        change(
            "insensitive",
            "a respelling beside an edit in a set",
            json!({"rule": rules("tcp", 53)}),
            json!({"rule": rules("TCP", 54)}),
            Updated(json!({"rule": rules("tcp", 54)})),
        )
        .but(&[Plan], Updated(json!({"rule": rules("TCP", 54)})), AS_WRITTEN),
        change("stands_for", "the long form", json!({"owner": "ann"}), json!({"key_id": "keys/ann/1"}), Same),
        change(
            "stands_for",
            "the long form of another value",
            json!({"owner": "ann"}),
            json!({"key_id": "keys/bob/1"}),
            Updated(json!({"key_id": "keys/bob/1", "owner": null})),
        ),
    ]
}

fn ignored_changes() -> Vec<Case> {
    let masked = json!({"password": "*****"});
    let window = |tier: &str, day: &str| json!({"tier": tier, "window": day});
    vec![
        change("ignore_change", "a placeholder", masked.clone(), json!({"password": "real"}), Same)
            .last_written(json!({"password": "real"})),
        change(
            "ignore_change",
            "a placeholder beside an edit",
            masked,
            json!({"password": "real", "note": "new"}),
            Updated(json!({"password": "real", "note": "new"})),
        )
        .last_written(json!({"password": "real"})),
        change(
            "ignore_change",
            "a placeholder in a block, beside an edit",
            json!({"tuning": [{"mode": "fast", "token": "*****"}]}),
            json!({"tuning": [{"mode": "fast", "token": "real"}], "note": "new"}),
            Updated(json!({"tuning": [{"mode": "fast", "token": "real"}]})),
        )
        .last_written(json!({"tuning": [{"mode": "fast", "token": "real"}]})),
        change(
            "ignore_change",
            "an ignored change",
            window("managed", "mon"),
            window("managed", "tue"),
            Same,
        ),
        change(
            "ignore_change",
            "an ignored change beside an edit",
            window("managed", "mon"),
            json!({"tier": "managed", "window": "tue", "note": "new"}),
            Updated(json!({"window": "mon", "note": "new"})),
        ),
        change(
            "ignore_change",
            "a change that its condition does not meet",
            window("own", "mon"),
            window("own", "tue"),
            Updated(json!({"window": "tue"})),
        ),
    ]
}

fn services_doing() -> Vec<Case> {
    const USERS_OWN: &str = "Removing or lowering what the service might have done";
    let labelled = json!({"labels": {"team": "a", "service-cell": "7"}});
    let own_label = |team: &str| json!({"labels": {"team": team}});
    vec![
        change("service_adds", "an added key", labelled.clone(), own_label("a"), Same)
            .last_written(own_label("a")),
        change(
            "service_adds",
            "an added key beside an edit",
            labelled.clone(),
            own_label("b"),
            Updated(json!({"labels": {"team": "b", "service-cell": "7"}})),
        )
        .last_written(own_label("a")),
        change(
            "service_adds",
            "an added element beside an edit",
            json!({"rule": [{"port": 22, "serial": "1"}, {"port": 80, "serial": "2"}]}),
            json!({"rule": [{"port": 443}]}),
            Updated(json!({"rule": [{"port": 22}, {"port": 443}]})),
        )
        .last_written(json!({"rule": [{"port": 80}]})),
        change(
            "service_adds",
            "a key that the user removes",
            labelled,
            own_label("a"),
            Updated(own_label("a")),
        )
        .but(&[Plan], Same, USERS_OWN),
        change(
            "service_raises",
            "a raised version",
            json!({"engine": "8.2"}),
            json!({"engine": "8.1"}),
            Same,
        )
        .last_written(json!({"engine": "8.1"})),
        change(
            "service_raises",
            "a raised version beside an edit",
            json!({"engine": "8.2"}),
            json!({"engine": "8.1", "note": "new"}),
            Updated(json!({"engine": "8.2", "note": "new"})),
        )
        .last_written(json!({"engine": "8.1"})),
        change(
            "service_raises",
            "a version that the user lowers",
            json!({"engine": "8.2"}),
            json!({"engine": "8.1"}),
            Updated(json!({"engine": "8.1"})),
        )
        .but(&[Plan], Same, USERS_OWN),
    ]
}

fn inputs() -> Vec<Case> {
    const PROVIDERS_OWN: &str = "Defaults, `computed`, constraints and `replace_on_change`";
    let accepted = || Created(json!({"name": "a"}));
    vec![
        create("autoname", "no name", json!({"name": null}), Created(json!({"name": "x-…"}))),
        change(
            "autoname",
            "a stored name",
            json!({}),
            json!({"name": null, "note": "new"}),
            Updated(json!({"name": "a"})),
        ),
        create(
            "autoname",
            "no name in a block",
            json!({"metadata": [{"label": "a"}]}),
            Created(json!({"metadata": [{"name": "m-…"}]})),
        ),
        change(
            "autoname",
            "a stored name in a block",
            json!({"metadata": [{"name": "kept", "label": "a"}]}),
            json!({"metadata": [{"label": "b"}]}),
            Updated(json!({"metadata": [{"name": "kept"}]})),
        ),
        change(
            "autoname",
            "no name in a block that an update adds",
            json!({}),
            json!({"metadata": [{"label": "a"}]}),
            Updated(json!({"metadata": [{"name": "m-…"}]})),
        ),
        create(
            "refuse",
            "forbidden inputs",
            json!({"note": "forbidden"}),
            refused("no thing may say that"),
        ),
        change(
            "refuse",
            "a forbidden change",
            json!({"size": 5}),
            json!({"size": 4}),
            refused("it cannot shrink"),
        ),
        change(
            "refuse",
            "that change in a replacement",
            json!({"size": 5}),
            json!({"size": 4, "zone": "east"}),
            Replaced,
        ),
        create(
            "defaults",
            "a default",
            json!({"colour": null}),
            Created(json!({"colour": "grey"})),
        )
        .but(PROXIES, Created(json!({"colour": null})), PROVIDERS_OWN),
        create(
            "defaults_from",
            "a derived default",
            json!({"source": "s"}),
            Created(json!({"title": "s"})),
        )
        .but(PROXIES, Created(json!({"title": null})), PROVIDERS_OWN),
        change(
            "computed",
            "a field that the service fills in",
            json!({"tier": "hot"}),
            json!({}),
            Same,
        )
        .last_written(json!({}))
        .but(PROXIES, Updated(json!({"tier": null})), PROVIDERS_OWN),
        change(
            "replace_on_change",
            "a replacing field",
            json!({"kind": "a"}),
            json!({"kind": "b"}),
            Replaced,
        )
        .but(PROXIES, Updated(json!({"kind": "b"})), PROVIDERS_OWN),
        create(
            "conflicts_with",
            "a conflict",
            json!({"source": "s", "size": 1}),
            refused("conflict"),
        )
        .but(PROXIES, accepted(), PROVIDERS_OWN),
        create(
            "required_with",
            "a missing companion",
            json!({"window": "mon"}),
            refused("required-with"),
        )
        .but(PROXIES, accepted(), PROVIDERS_OWN),
        create(
            "exactly_one_of",
            "two of a group",
            json!({"tuning": [{"level": 1, "token": "t"}]}),
            refused("exactly-one-of"),
        )
        .but(PROXIES, accepted(), PROVIDERS_OWN),
        create(
            "at_least_one_of",
            "none of a group",
            json!({"tuning": [{"token": "t"}]}),
            refused("at-least-one-of"),
        )
        .but(PROXIES, accepted(), PROVIDERS_OWN),
    ]
}

fn old_state() -> Vec<Case> {
    let digested = |about, written, expected| {
        change("upgrades", about, json!({"certificate": DIGEST}), written, expected)
            .last_written(json!({"certificate": "text"}))
    };
    let renamed_field = change(
        "upgrades",
        "a renamed field beside an edit",
        json!({"remark": "old"}),
        json!({"note": "old", "size": 1}),
        Updated(json!({"note": "old", "size": 1})),
    );
    let earlier_type = change("previous_types", "an earlier type", json!({}), json!({}), Same);
    vec![
        Case { schema_version: 0, ..renamed_field },
        digested("a digest", json!({"certificate": "text"}), Same),
        digested(
            "a digest beside an edit",
            json!({"certificate": "text", "note": "new"}),
            Updated(json!({"certificate": "text", "note": "new"})),
        ),
        digested(
            "the digest of other text",
            json!({"certificate": "other"}),
            Updated(json!({"certificate": "other"})),
        ),
        Case { stored_type: "parity_gadget", ..earlier_type }.but(
            PROXIES,
            Replaced,
            "`previous_types` and `scope`",
        ),
    ]
}

fn objects() -> Vec<Case> {
    const DOUBT: &str = "A delete that may hit another resource's object";
    const PLUGINS: &[FrontEnd] = &[ServedTerraform, ServedPulumi, TerraformProxy, PulumiProxy];
    let shared = json!({"shared": true});
    vec![
        change("guard_deletes", "a rename", json!({}), json!({}), Kept).renamed(),
        change("identity", "a rename to another object", json!({}), json!({"name": "b"}), Deleted)
            .renamed(),
        change("identity_when", "a rename of what may be shared", shared.clone(), shared, Deleted)
            .renamed()
            .but(PLUGINS, refused("identity-unknown"), DOUBT),
        change("scope", "another setting", json!({"region": "south"}), json!({}), Replaced)
            .last_written(json!({}))
            .but(PROXIES, Same, "`previous_types` and `scope`"),
        change(
            "soft_delete",
            "a name that stays taken",
            json!({"sticky": true}),
            json!({"sticky": true, "zone": "east"}),
            refused("name-reserved"),
        )
        .but(PLUGINS, Replaced, "`soft_delete`"),
    ]
}
