//! What each `insensitive` kind makes equal, and what it leaves different.

use schema_runtime::table::Kind::*;
use schema_runtime::table::*;
use serde_json::json;

use crate::support::{Json, *};

type Pairs<'p> = &'p [(&'p str, &'p str)];

#[track_caller]
fn check_values(
    ty: Type<'_>,
    kinds: &[Kind<'_>],
    equal: &[(Json, Json)],
    different: &[(Json, Json)],
) {
    for (pairs, expected) in [(equal, true), (different, false)] {
        for (old, new) in pairs.iter().flat_map(|(a, b)| [(a, b), (b, a)]) {
            let found = with_table(&[optional("f", ty).insensitive(kinds)], |table| {
                diff_record(table, &stored("a", json!({"f": old})), json!({"f": new})).unwrap()
            });
            assert_eq!(found.changes.is_empty(), expected, "{kinds:?}: {old} -> {new}");
        }
    }
}

#[track_caller]
fn check(kinds: &[Kind<'_>], equal: Pairs<'_>, different: Pairs<'_>) {
    let values =
        |pairs: Pairs<'_>| pairs.iter().map(|(a, b)| (json!(a), json!(b))).collect::<Vec<_>>();
    check_values(Type::String, kinds, &values(equal), &values(different));
}

#[test]
fn spelling() {
    check(
        &[Case],
        &[("WestEurope", "westeurope"), ("É", "é"), ("ΟΔΟΣ", "οδος")],
        &[("West Europe", "westeurope")],
    );
    // The Kelvin and Ångström signs are no capitals.
    check(&[Case], &[], &[("\u{212a}", "k"), ("\u{212b}", "å"), ("İ", "i")]);
    check(
        &[Spaces],
        &[("West Europe", "WestEurope"), ("a\t\nb", "ab")],
        &[("West Europe", "westeurope")],
    );
    check(&[Case, Spaces], &[("West Europe", "westeurope")], &[("West Europe", "westeurope2")]);
    check(&[Trim], &[(" a b\n", "a b")], &[("a  b", "a b")]);
    check(
        &[TrailingDot],
        &[("example.com.", "example.com")],
        &[("a..", "a"), ("a..", "a."), (".", "")],
    );
    check(&[TrailingSlash], &[("a/", "a")], &[("a//", "a"), ("a//", "a/"), ("/", ""), ("a.", "a")]);
    check(&[Ignore("#.*")], &[("a#one", "a#two"), ("a#one", "a")], &[("a#one", "b#one")]);
}

#[test]
fn json_texts() {
    let equal = [
        (r#"{"a":1,"b":[2]}"#, "{ \"b\": [2],\n \"a\": 1 }"),
        (r#""\u0041\/""#, r#""A/""#),
        ("[1.0, 1e2, -0]", "[1, 100, 0]"),
    ];
    let different = [
        ("[1,2]", "[2,1]"),
        ("123456789012345678901234567890", "123456789012345678901234567891"),
        (r#"{"a":null}"#, "{}"),
        (r#"{"a":1,"a":2}"#, r#"{"a":2}"#),
        (r#"{"$secret":1}"#, "1"),
        ("{ broken", "{broken"),
        ("1", r#""1""#),
        ("1.1", "1.10"),
    ];
    check(&[Kind::Json], &equal, &different);
}

#[test]
fn iam_policies() {
    let equal = [
        (r#"{"Statement":[{"Action":["b","a"]}]}"#, r#"{"Statement":{"Action":["a","b"]}}"#),
        (r#"[{"A":["x"]},{"A":"w"}]"#, r#"[{"A":["w"]},{"A":"x"}]"#),
    ];
    let different = [
        (r#"{"Version":"2012-10-17","Statement":[]}"#, r#"{"Statement":[]}"#),
        (r#"{"Action":["a","b"]}"#, r#"{"Action":"a"}"#),
        ("1.1", "1.10"),
        (r#"{"Action":[["a"],["b"]]}"#, r#"{"Action":["a","b"]}"#),
        (r#"{"Action":[["a","b"]]}"#, r#"{"Action":["a","b"]}"#),
    ];
    check(&[IamPolicy], &equal, &different);
}

#[test]
fn durations() {
    let equal = [
        ("60s", "60.0s"),
        ("60s", "1m"),
        ("1m", "PT1M"),
        ("1.5h", "30m1h"),
        ("P1D", "24h"),
        ("P1W", "P7D"),
        ("1000us", "1ms"),
        ("1µs", "1000ns"),
        (".5s", "500ms"),
        ("0", "0s"),
        ("-1m", "-PT60S"),
        ("P1M1D", "P1MT24H"),
        ("P1Y2M", "P14M"),
    ];
    let different = [
        ("P1M", "P30D"),
        ("P1M", "PT1M"),
        ("P1Y", "P365D"),
        ("1m", "-1m"),
        ("60", "60s"),
        ("1d", "24h"),
        ("1 minute", "1m"),
        ("1s", "1.000000001s"),
        ("1m", "0 60000000000"),
    ];
    check(&[Duration], &equal, &different);
}

#[test]
fn timestamps() {
    let noon = "2024-05-01T12:00:00Z";
    let different = [
        (noon, "2024-05-01T12:00:00+02:00"),
        (noon, "2024-05-01T12:00:00"),
        (noon, "2024-05-01T12:00:00.000000001Z"),
        ("2016-12-31T23:59:60Z", "2016-12-31T23:59:59Z"),
        ("2016-12-31T23:59:60Z", "2017-01-01T00:00:00Z"),
        ("20161231T235960Z", "20161231T235959Z"),
        ("2024-05-01", "2024-05-01T00:00:00Z"),
    ];
    let equal = [
        (noon, "2024-05-01T14:00:00+02:00"),
        (noon, "2024-05-01T12:00:00.000Z"),
        ("2024-05-01T12:00:59.5960Z", "2024-05-01T13:00:59.596+01:00"),
        ("5960-05-01T12:00:59Z", "5960-05-01T13:00:59+01:00"),
        ("2016-12-31T23:59:60Z", "2017-01-01T00:59:60+01:00"),
        ("9999-12-31T23:59:59Z", "9999-12-31T22:59:59-01:00"),
    ];
    check(&[Timestamp], &equal, &different);
}

#[test]
fn addresses() {
    let different =
        [("10.0.0.1/24", "10.0.0.0/24"), ("10.0.0.1", "10.0.0.1/32"), ("010.0.0.1", "10.0.0.1")];
    check(&[Ip], &[("::0/0", "::/0"), ("2001:DB8:0:0::1", "2001:db8::1")], &different);
}

#[test]
fn azure_ids() {
    let [lower, upper_server, upper_database, upper_container] = [
        "a/sqldatabases/d/containers/c",
        "A/sqlDatabases/d/Containers/c",
        "a/sqldatabases/D/containers/c",
        "a/sqldatabases/d/containers/C",
    ]
    .map(|rest| format!("/subscriptions/1/providers/Microsoft.DocumentDB/databaseAccounts/{rest}"));
    let equal = [
        (&*lower, &*upper_server),
        ("/subscriptions/1/resourceGroups/G", "/Subscriptions/1/resourcegroups/g"),
        (
            "/providers/Microsoft.Billing/billingAccounts/A",
            "/providers/microsoft.billing/billingaccounts/a",
        ),
    ];
    let different = [
        (&*lower, &*upper_database),
        (&lower, &upper_container),
        ("/providers/A/b", "/providers/a/b"),
        ("/subscriptions/1", "/subscriptions/2"),
        ("/subscriptions/\u{212a}", "/subscriptions/k"),
    ];
    check(&[AzureId], &equal, &different);
}

#[test]
fn links() {
    let path = "projects/p/global/networks/n";
    for start in [
        "https://www.googleapis.com/compute/v1",
        "https://compute.googleapis.com/compute/beta",
        "https://europe-west1-aiplatform.googleapis.com/v1beta1",
        "//compute.googleapis.com",
        "https://www-psc.p.googleapis.com/compute/v1",
        "https://private.googleapis.com/compute/v1",
        "https://www.mtls.googleapis.com:443/compute/v1",
        "compute.googleapis.com",
        "compute.googleapis.com/compute/v1",
    ] {
        check(&[SelfLink], &[(&format!("{start}/{path}"), path)], &[]);
    }
    for start in [
        "https://example.test/compute/v1",
        "https://example.test#.googleapis.com/v1",
        "https://storage.googleapis.com/bucket/v1",
        "https://storage.googleapis.com",
        "https://bucket.storage.googleapis.com/v1",
        "https://firebasestorage.googleapis.com/tenant/v1",
    ] {
        check(&[SelfLink], &[], &[(&format!("{start}/{path}"), path)]);
    }
    let different =
        [(path, "projects/q/global/networks/n"), (path, "projects/p/global/images/n"), (path, "n")];
    check(&[SelfLink], &[], &different);
}

#[test]
fn a_bare_name_equals_a_link_only_in_its_own_home() {
    static FIELDS: Block = Block::new(&[
        optional("link", Type::String).insensitive(&[SelfLink]),
        computed("project", Type::String),
        computed("region", Type::String),
    ]);
    static TABLE: Resource = Resource::new("t", &FIELDS);
    for (link, expected) in [
        ("projects/p/global/networks/n", ""),
        ("projects/p/regions/r/subnetworks/n", ""),
        ("projects/q/global/networks/n", "link"),
        ("projects/p/regions/other/subnetworks/n", "link"),
        ("projects/p/zones/z/disks/n", "link"),
        ("projects/p/global/networks/m", "link"),
        ("projects/p/locations/r/keyRings/k/cryptoKeys/n", "link"),
        ("organizations/o/roles/n", "link"),
    ] {
        let state = json!({"link": link, "project": "p", "region": "r"});
        assert_eq!(changes(&TABLE, state, json!({"link": "n"})), expected, "{link}");
    }
    let old = stored("a", json!({"link": "projects/p/global/networks/n"}));
    for (project, expected) in [("p", "same a"), ("q", "update a")] {
        let new = with(desired("a", json!({"link": "n"})), |new| {
            new.scope = map(&json!({"project": project}))
        });
        assert_plan(&TABLE.replacement_known(), std::slice::from_ref(&old), &[new], expected);
    }
}

#[test]
fn aliases() {
    check(
        &[Aliases(&[("a", "z"), ("b", "z")])],
        &[("a", "z"), ("a", "b")],
        &[("a", "c"), ("A", "z")],
    );
    check(&[Aliases(&[("Old", "New")]), Case], &[("OLD", "new")], &[("old", "newer")]);
    check(&[Aliases(&[("a", "b"), ("b", "c")])], &[("a", "b"), ("a", "c")], &[("a", "d")]);
    check(
        &[Aliases(&[("x", "b"), ("b", "a"), ("a", "b")])],
        &[("a", "b"), ("x", "a")],
        &[("a", "c")],
    );
}

#[test]
fn a_string_kind_reaches_each_element() {
    let equal = [(json!(["A", "b"]), json!(["a", "B"]))];
    let different = [(json!(["A", "b"]), json!(["a", "c"]))];
    check_values(Type::List(&Type::String), &[Case], &equal, &different);
    check_values(
        Type::Set(&Type::String),
        &[Case],
        &[(json!(["A", "b"]), json!(["B", "a"]))],
        &different,
    );
    let equal = [(json!({"k": "A"}), json!({"k": "a"}))];
    let different = [(json!({"K": "a"}), json!({"k": "a"}))];
    check_values(Type::Map(&Type::String), &[Case], &equal, &different);
}

#[test]
fn order() {
    let different =
        [(json!(["a", "a", "b"]), json!(["a", "b", "b"])), (json!(["a", "a"]), json!(["a"]))];
    check_values(
        Type::List(&Type::String),
        &[Order],
        &[(json!(["a", "b", "a"]), json!(["b", "a", "a"]))],
        &different,
    );
    let equal = [(json!([[1], [2]]), json!([[2], [1]]))];
    let different = [(json!([[1, 2]]), json!([[2, 1]]))];
    check_values(Type::List(&Type::List(&Type::Number)), &[Order], &equal, &different);
}

#[test]
fn key_case() {
    let different =
        [(json!({"k": "A"}), json!({"k": "a"})), (json!({"K": "a", "k": "a"}), json!({"k": "a"}))];
    check_values(
        Type::Map(&Type::String),
        &[KeyCase],
        &[(json!({"Env": "a"}), json!({"ENV": "a"}))],
        &different,
    );
}

#[test]
fn empty() {
    let unset = |values: &[Json]| {
        values.iter().map(|value| (json!(null), value.clone())).collect::<Vec<_>>()
    };
    let equal = unset(&[json!(""), json!([]), json!({}), json!({"k": null})]);
    let different =
        unset(&[json!(0), json!(false), json!({"k": ""}), json!([""]), json!(" "), unknown()]);
    check_values(Type::Any, &[Empty], &equal, &different);
    check_values(Type::String, &[Empty, Trim], &unset(&[json!(" ")]), &[]);
    check_values(
        Type::String,
        &[Empty, Aliases(&[("", "none")])],
        &unset(&[json!(""), json!("none")]),
        &[],
    );

    static BLOCKS: Type = Type::List(&Type::Block(&Block::new(&[optional("on", Type::Bool)])));
    let blank = unset(&[json!([{}]), json!([{"on": null}])]);
    check_values(BLOCKS, &[EmptyBlock], &blank, &unset(&[json!([{"on": false}]), json!([{}, {}])]));
    check_values(BLOCKS, &[Empty], &[], &blank);
}

#[test]
fn keys_match_elements_and_a_change_is_shown_inside_its_element() {
    static RULE: Block = Block::new(&[
        required("name", Type::String).insensitive(&[Case]),
        optional("port", Type::Number),
    ]);
    let field =
        optional("f", Type::List(const { &Type::Block(&RULE) })).insensitive(&[Keys(&["name"])]);
    let state = json!({"f": [{"name": "a", "port": 1}, {"name": "b", "port": 2}]});
    for (rules, expected) in [
        (json!([{"name": "B", "port": 2}, {"name": "a", "port": 1}]), ""),
        (json!([{"name": "b", "port": 1}, {"name": "a", "port": 1}]), "f[0].port"),
        (json!([{"name": "b", "port": 2}]), "f[0]"),
        (json!([{"name": "a", "port": 1}, {"name": "c", "port": 2}]), "f[1] f[1]"),
    ] {
        assert_eq!(
            with_table(&[field], |table| changes(table, state.clone(), json!({"f": rules}))),
            expected
        );
    }
}

#[test]
fn an_ignored_difference_names_the_kinds_that_it_took_and_keeps_the_spelling() {
    with_table(&[optional("f", Type::String).insensitive(&[Case, Spaces, TrailingDot])], |table| {
        let plan = plan_for(
            table,
            &[stored("a", json!({"f": "ab"}))],
            &[desired("a", json!({"f": "A b"}))],
        );
        let step = &plan.steps[0];
        assert_eq!(
            (step.ignored[0].path.as_str(), &step.ignored[0].words()),
            ("f", &vec!["case", "spaces"])
        );
        assert_eq!(step.inputs, Some(map(&json!({"f": "A b"}))));
    });
}

#[test]
fn xml_texts() {
    let equal = [
        ("<a>\r\n\t<b  y='\"' x='1'/>\r\n</a>\n", r#"<a><b x="1" y="&quot;"></b></a>"#),
        ("<?xml version='1.0'?><a>x\r\ny</a>", "<?xml version=\"1.0\"?>\n<a>x\ny</a>"),
    ];
    let different = [
        ("<a> </a>", "<a/>"),
        ("<p><b>a</b> <i>b</i>.</p>", "<p><b>a</b><i>b</i>.</p>"),
        ("<a xml:space='preserve'><b> <c/></b></a>", "<a xml:space='preserve'><b><c/></b></a>"),
        ("<a><![CDATA[x]]></a>", "<a>x</a>"),
        ("<a><!--x--></a>", "<a/>"),
        ("<a x='1' x='2'/>", "<a x='2'/>"),
        ("<a></b>", "<a></a>"),
        ("<!DOCTYPE a><a/>", "<!DOCTYPE a> <a/>"),
    ];
    check(&[Xml], &equal, &different);
    let deep = |space: &str| "<a>".repeat(5000) + space + &"</a>".repeat(5000);
    check(&[Xml], &[], &[(&deep("<b/>"), &deep("<b />"))]);
}

#[test]
fn yaml_texts() {
    let equal = [
        (
            "a: [x, 10.0.0.1, 500m] # why\r\nb:\r\n",
            "b: null\na:\n- 'x'\n- \"10.0.0.1\"\n- '500m'\n",
        ),
        ("a: &n {k: v}\nb: *n", "a: {k: v}\nb: {k: v}"),
        ("#cloud-config\n# one\na: !Ref x", "#cloud-config\na: !Ref 'x'"),
        ("a: |\n  one\n", r#"{"a": "one\n"}"#),
    ];
    let different = [
        ("#cloud-config\na: 1", "a: 1"),
        ("## template: jinja\n#cloud-config\na: 1", "## template: jinja\na: 1"),
        ("#!/bin/sh\necho a\necho b", "#!/bin/sh\necho a echo b"),
        ("#!/bin/sh\necho a: b", "#!/bin/sh\necho a:  b"),
        ("a: !Ref Null", "a: !Ref"),
        ("a: !Ref [x]", "a: [x]"),
        ("a: 1\na: 2", "a: 2"),
        ("a: |\n  one\n", "a: |-\n  one\n"),
    ];
    check(&[Yaml], &equal, &different);
    for plain in [
        "on",
        "No",
        "~",
        "1",
        "1.0",
        "1e3",
        "0x1f",
        "0755",
        "1_000",
        "1:30",
        ".inf",
        "2012-10-17",
        "<<",
    ] {
        check(&[Yaml], &[], &[(&format!("a: {plain}"), &format!("a: '{plain}'"))]);
    }
    let doubling: String =
        (1..60).map(|level| format!("k{level}: &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
    check(&[Yaml], &[], &[(&format!("k: &a0 x\n{doubling}"), &format!("k: &a0  x\n{doubling}"))]);
    let deep = |space: &str| "[".repeat(5000) + space + &"]".repeat(5000);
    check(&[Yaml], &[], &[(&deep(""), &deep(" "))]);
}

#[test]
fn quantities_and_text_records() {
    let equal = [("250m", ".25"), ("1.5Gi", "1536Mi"), ("1e3", "1k"), ("2E", "2e18"), ("-0", "0")];
    check(
        &[Quantity],
        &equal,
        &[("1K", "1k"), ("1G", "1Gi"), ("-1", "1"), ("1.2.3", "1.23"), ("m", "0")],
    );
    let equal =
        [("v=spf1  -all", r#""v=spf1" "-all""#), (r#""a\"b""#, r#"a\"b"#), (r#""a""b""#, "a b")];
    check(
        &[DnsText],
        &equal,
        &[("a b", r#""a b""#), (r#""""#, ""), (r#"a"b""#, "a b"), ("A", "a")],
    );
}

#[test]
fn json_with_defaults_and_arrays_in_any_order() {
    let kind = JsonWith(&[("check.every", "30")], &["env", "env.tags"]);
    let equal = [
        (r#"[{"check": {}}]"#, r#"[{"check": {"every": 30}}]"#),
        (
            r#"{"env": [{"tags": [3, 1]}, {"tags": [2]}]}"#,
            r#"{"env": [{"tags": [2]}, {"tags": [1, 3]}]}"#,
        ),
    ];
    let different = [
        ("{}", r#"{"check": {"every": 30}}"#),
        (r#"{"check": {"every": null}}"#, r#"{"check": {}}"#),
    ];
    check(&[kind], &equal, &different);
}

#[test]
fn what_iam_rewrites() {
    let policy = |members: &str| format!(r#"{{"Statement": [{{{members}}}]}}"#);
    let principal = |name: &str| policy(&format!(r#""Principal": {{"AWS": "{name}"}}"#));
    let [id, root, china] =
        ["123456789012", "arn:aws:iam::123456789012:root", "arn:aws-cn:iam::123456789012:root"]
            .map(principal);
    let [bare, quoted] = ["true", r#""true""#]
        .map(|value| policy(&format!(r#""Condition": {{"Bool": {{"k": {value}}}}}"#)));
    let equal =
        [(&*id, &*root), (&id, &china), (&bare, &quoted), (&policy(r#""Sid": """#), &policy(""))];
    let user = principal("arn:aws:iam::123456789012:user/root");
    let different =
        [(&*root, &*china), (&id, &user), (&policy(r#""Id": 1"#), &policy(r#""Id": "1""#))];
    check(&[IamPolicy], &equal, &different);
}

#[test]
fn zero_is_unset_unless_the_default_is_another_value() {
    check_values(Type::Number, &[Zero], &[(json!(0), json!(null))], &[(json!(1), json!(null))]);
    check_values(
        Type::Bool,
        &[Zero],
        &[(json!(false), json!(null))],
        &[(json!(true), json!(null))],
    );
    with_table(&[optional("f", Type::Number).insensitive(&[Zero]).default("30")], |table| {
        assert_eq!(changes(table, json!({}), json!({"f": 0})), "f");
    });
}

#[test]
fn case_in_a_part_and_repeated_slashes() {
    let different = [("User:ann", "user:ann"), ("id:Ann", "id:ann"), ("user:Ann", "user:bob")];
    check(&[CaseIn("^user:(.*)")], &[("user:Ann@X", "user:ann@x")], &different);
    check(&[RepeatedSlash], &[("a//b///c", "a/b/c")], &[("a/", "a"), ("/a", "a")]);
}

#[test]
fn no_rule_on_order_swaps_two_elements_of_one_name() {
    let variables = |pairs: &[(&str, u8)]| {
        Json::from_iter(pairs.iter().map(|(name, n)| json!({"name": name, "value": n})))
    };
    let first = variables(&[("A", 1), ("B", 0), ("A", 2)]);
    let moved = variables(&[("B", 0), ("A", 1), ("A", 2)]);
    let swapped = variables(&[("A", 2), ("B", 0), ("A", 1)]);

    static VARIABLE: Block =
        Block::new(&[optional("name", Type::String), optional("value", Type::Number)]);
    let equal = [(first.clone(), moved.clone())];
    let different = [(first.clone(), swapped.clone())];
    for kind in [Order, Keys(&["name"])] {
        check_values(Type::List(&Type::Block(&VARIABLE)), &[kind], &equal, &different);
    }
    let in_two_cases = [(variables(&[("A", 1), ("a", 2)]), variables(&[("a", 2), ("A", 1)]))];
    check_values(Type::List(&Type::Block(&VARIABLE)), &[Order], &[], &in_two_cases);

    let [first, moved, swapped] =
        [first, moved, swapped].map(|list| json!({"env": list}).to_string());
    check(&[JsonWith(&[], &["env"])], &[(&first, &moved)], &[(&first, &swapped)]);
}

#[test]
fn a_parser_keeps_what_some_reader_would_tell_apart() {
    let yaml = [
        ("a: |\n  x", "a: |\n  x\n"),
        ("a: >\n  x", "a: \"x\\n\""),
        ("a: |\n  x", "a: |\n  x\n# end"),
        ("a: |\n  x", "a: |\n  x\n..."),
        ("a: |+\n", "a: |+\n\n"),
        ("a: |\n", "a: \"\\n\""),
        ("a: 1\n\0b: 2", "a: 1\n\0b: 3"),
        ("1: a\n01: b\n", "01: b\n1: a\n"),
        ("yes: a\ntrue: b\n", "true: b\nyes: a\n"),
    ];
    check(&[Yaml], &[("a: |\n  x\n", "a: \"x\\n\"")], &yaml);
    check(
        &[Xml],
        &[("<a> <b/> </a>", "<a><b/></a>")],
        &[("<a> </a>", "<a/>"), ("<a> <!--c--></a>", "<a><!--c--></a>")],
    );
}

#[test]
fn a_kind_never_erases_what_a_parser_beside_it_reads() {
    check(&[Spaces, Yaml], &[("a:   1", "a: 1")], &[("a:\n  b: 1\n  c: 2", "a:\n  b: 1\nc: 2")]);
    check(&[Spaces, Kind::Json], &[("[ 1 ]", "[1]")], &[(r#"["a b"]"#, r#"["ab"]"#)]);
    check(&[Case, Quantity], &[("1000m", "1")], &[("1m", "1M")]);
}

#[test]
fn empty_entries() {
    let equal = [
        (json!({"a": "1", "b": ""}), json!({"a": "1"})),
        (json!({"a": ""}), json!({"b": ""})),
        (json!({"a": ""}), json!(null)),
    ];
    let different = [
        (json!({"a": "1", "b": "2"}), json!({"a": "1"})),
        (json!({"a": "1"}), json!({"a": ""})),
        (json!({"a": " "}), json!({})),
        (json!({"a": "1"}), json!(null)),
    ];
    check_values(Type::Map(&Type::String), &[EmptyEntries], &equal, &different);
}

#[test]
fn a_bare_duration_has_the_unit_that_the_rule_gives_it() {
    let equal = [("3600", "1h"), ("30d", "720h"), ("1d12h", "129600"), ("0", "0s"), ("60", "PT1M")];
    let different =
        [("3600", "3600ms"), ("1d", "1h"), ("1d-1h", "23h"), ("1.5", "1500ms"), ("", "0")];
    check(&[DurationIn("s")], &equal, &different);
    check(&[DurationIn("d")], &[("2", "48h")], &[("2", "2s")]);
    check(&[Duration], &[], &[("3600", "1h"), ("30d", "720h")]);
}

#[test]
fn a_policy_with_no_version_has_the_first() {
    let none = r#"{"Statement": {"Action": "a"}}"#;
    let [first, second] = ["2008-10-17", "2012-10-17"].map(|version| {
        format!(r#"{{"Version": "{version}", "Statement": [{{"Action": ["a"]}}]}}"#)
    });
    check(&[IamPolicy], &[(none, &first)], &[(none, &second), (&first, &second)]);
}

#[test]
fn a_link_may_have_a_short_form_too() {
    let url = "https://run.googleapis.com/v2/projects/p/places/l/jobs/a";
    let equal = [(url, "projects/p/places/l/jobs/a"), (url, "a")];
    let different = [(url, "b"), (url, "projects/q/places/l/jobs/a")];
    check(&[SelfLink, ShortFor("projects/p/places/l/jobs/")], &equal, &different);
}
