//! A provider that is written on `schema-provider`, on a real PostgreSQL.

use std::fs;

use serde_json::{Value, json};

use super::stack::{SETTLED, Stack, UP, built};
use super::under_pulumi;
use crate::postgres::{Debugged, program};
use crate::services::Database;
use crate::support::Ran;

fn stack() -> (Database, Stack) {
    let database = Database::new();
    let stack = Stack::new(&[]);
    stack.install("postgres-v1.0.0", &program());
    stack.configure(&[
        ("postgres:host", "127.0.0.1"),
        ("postgres:port", &Database::port()),
        ("postgres:psql", &Database::client()),
        ("postgres:database", &database.name),
        ("postgres:login.password", Database::PASSWORD),
    ]);
    (database, stack)
}

fn role(database: &Database, mut properties: Value) -> Value {
    properties["name"] = format!("{}app", database.name).into();
    json!({"type": "postgres:Role", "properties": properties})
}

fn schema(slow: Option<&str>, timeouts: Value) -> Value {
    let mut properties = json!({"name": "shop"});
    slow.into_iter().for_each(|call| properties["slow"] = call.into());
    json!({"a": {"type": "postgres:Schema", "properties": properties, "options": {"customTimeouts": timeouts}}})
}

fn listing(prefix: &str) -> Value {
    json!({"all": {"fn::invoke": {"function": "postgres:getRoles", "arguments": {"prefix": prefix}}}})
}

under_pulumi! {
    fn a_role_is_made_listed_and_brought_back_from_drift() {
        let (database, stack) = stack();
        let resources = json!({"a": role(&database, json!({"access": "login"}))});
        stack.write_project(json!({"resources": resources, "variables": listing("${a.name}"), "outputs": {"names": "${all.names}"}}));
        stack.plain("up --yes").succeeds();
        stack.plain("stack output names").succeeds().says(&format!("[\"{}app\"]", database.name));
        stack.plain(SETTLED).succeeds();

        database.run(&format!("ALTER ROLE {}app NOLOGIN", database.name));
        stack.plain("up --yes --refresh").succeeds().says("1 updated");
        assert_eq!(database.roles(), "app|t");
        let provider = stack.export("")["deployment"]["resources"].to_string();
        assert!(!provider.contains(Database::PASSWORD), "{provider}");
        stack.plain("destroy --yes").succeeds();
        assert_eq!(database.roles(), "");
    }

    fn each_call_ends_at_its_time_limit() {
        let (database, stack) = stack();
        stack.write(schema(Some("create"), json!({"create": "2s"}))).plain(UP).fails().says("its time limit of 2s has passed");
        stack.write(schema(Some("update"), json!({}))).plain(UP).fails().says("1s has passed: the update was given up");
        stack.write(schema(Some("update"), json!({"update": "2s"}))).plain(UP).fails().says("2s has passed");
        stack.write(schema(Some("delete"), json!({"delete": "1s"}))).plain(UP).succeeds();
        stack.plain("destroy --yes --skip-preview").fails().says("its time limit of 1s has passed");
        assert!(database.has_schema("shop") && stack.records().len() == 1);
    }

    fn settings_fall_back_on_the_environment() {
        let (database, stack) = stack();
        stack.plain("config rm postgres:host").succeeds();
        stack.write(json!({"a": role(&database, json!({}))})).plain(UP).fails().says("`PGHOST`");
        Ran::of(stack.program("pulumi").args(UP.split(' ')).env("PGHOST", "127.0.0.1")).succeeds();
        assert_eq!(database.roles(), "app|f");
        Ran::of(stack.program("pulumi").args(["destroy", "--yes"]).env("PGHOST", "localhost")).fails().says("another `host`");
        assert_eq!(database.roles(), "app|f");
    }

    fn another_scope_never_leads_a_record_to_another_object() {
        let (own, stack) = stack();
        let other = Database::new();
        other.run("CREATE SCHEMA shop");
        stack.write(schema(None, json!({}))).plain(UP).succeeds();

        // A record of the last release gets its digest by the next update.
        let mut state = stack.export("");
        for record in state["deployment"]["resources"].as_array_mut().unwrap() {
            record["outputs"].as_object_mut().map(|outputs| outputs.remove("__scope"));
        }
        stack.write_file("project/old.json", &state.to_string()).plain("stack import --file old.json").succeeds();
        stack.plain(UP).succeeds().says("1 updated");

        stack.configure(&[("postgres:database", &other.name)]);
        for command in [UP, "refresh --yes", "destroy --yes --skip-preview"] {
            stack.plain(command).fails().says("another `database`");
        }
        assert!(own.has_schema("shop") && other.has_schema("shop"));
        Ran::of(stack.program("pulumi").args(UP.split(' ')).env("POSTGRES_SAME_OBJECTS", "database")).succeeds();
        stack.plain("destroy --yes").succeeds();
        assert!(own.has_schema("shop") && !other.has_schema("shop"));
    }

    fn validation_points_at_the_field_and_shows_no_secret() {
        let (database, stack) = stack();
        let preview = |properties| stack.write(json!({"a": role(&database, properties)})).plain("preview");
        preview(json!({"access": "all"})).fails().says("property access").says("must be one of `login`, `no-login`");
        preview(json!({"password": "hunter2"})).fails().says("`password`: is too short").omits("hunter2");
        preview(json!({"encrypted": true})).succeeds().says("`encrypted` is deprecated: every password is");
        stack.configure(&[("postgres:reservedPrefix", "t"), ("postgres:superuser", "true")]);
        preview(json!({})).fails().says("reserved prefix").says("`superuser` is deprecated: the server is asked");
        stack.write(schema(None, json!({}))).plain("preview").succeeds().says("this type is deprecated: use a migration");
        stack.write_project(json!({"variables": listing("")})).plain("preview").fails().says("`prefix`: is empty");
    }

    fn the_engines_log_has_the_events_and_no_secret() {
        let (database, stack) = stack();
        stack.write(json!({"a": role(&database, json!({"access": "login", "password": "correct-horse"}))}));
        let ran = stack.plain("up --yes --skip-preview --debug").succeeds();
        ran.says("LOGIN PASSWORD '[secret]'").says("logging in").omits("correct-horse").omits(Database::PASSWORD);
        stack.plain("refresh --yes").succeeds().omits("running SELECT");
    }

    fn an_engine_attaches_to_a_provider_that_is_being_debugged() {
        let (database, stack) = stack();
        let debugged = Debugged::start(&stack.path("tmp"));
        fs::remove_dir_all(stack.path("home/plugins/resource-postgres-v1.0.0")).unwrap();
        stack.write(schema(None, json!({})));
        let attached = |verb| Ran::of(stack.program("pulumi").args([verb, "--yes"]).envs(debugged.variables.clone())).succeeds();
        attached("up").says("this type is deprecated");
        assert!(database.has_schema("shop"));
        attached("destroy");
        assert!(!database.has_schema("shop"));
    }

    fn a_python_sdk_is_made_from_the_provider_and_used() {
        let (database, stack) = stack();
        let printed = stack.program("pulumi").args(["package", "get-schema", "postgres"]).output().unwrap();
        let package: Value = serde_json::from_slice(&printed.stdout).unwrap_or_else(|_| panic!("{printed:?}"));
        assert_eq!(package["pluginDownloadURL"], "https://example.com/test/releases");
        assert_eq!(package["language"]["nodejs"], json!({"packageName": "@test/postgres", "respectSchemaVersion": true}));
        assert_eq!(package["resources"]["postgres:index:Role"]["required"], json!(["access", "name", "oid"]));
        assert_eq!(package["resources"]["postgres:index:Schema"]["deprecationMessage"], "use a migration");

        stack.write_file("schema.json", &package.to_string());
        Ran::of(stack.program(built("stand-ins/plugin")).args(["../schema.json", "../sdk"])).succeeds();
        // An installer would write this.
        stack.write_file("sdk/pulumi_postgres-1.0.0.dist-info/METADATA", "Name: pulumi_postgres\nVersion: 1.0.0\n");
        let name = format!("{}app", database.name);
        let mut python = stack.program(built("python/bin/python"));
        python.args([concat!(env!("CARGO_MANIFEST_DIR"), "/engines/pulumi/roles.py"), "../sdk", &name]);
        python.args([&Database::port(), &Database::client(), Database::PASSWORD]);
        Ran::of(&mut python).succeeds().says(&format!("names: ['{name}'] same: True"));
        assert_eq!(database.roles(), "app|t");
    }
}
