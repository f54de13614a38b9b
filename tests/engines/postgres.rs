//! A provider that is written on `schema-provider`, on a real PostgreSQL.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::project::{Engine, Mirror, Project, under_both_engines};
use crate::served::overlays;
use crate::services::Database;
use crate::support::{Ran, proxy_program};

const APPLY: &str = "apply -auto-approve";

pub(crate) fn program() -> PathBuf {
    Path::new(proxy_program()).with_file_name("postgres-provider")
}

/// The provider under `-debug`.
pub(crate) struct Debugged {
    process: Child,
    /// What it tells its user to export.
    pub(crate) variables: Vec<(String, String)>,
}

impl Debugged {
    pub(crate) fn start(folder: &Path) -> Debugged {
        let mut command = Command::new(program());
        command.arg("-debug").env_clear().env("TMPDIR", folder).stdout(Stdio::piped());
        let log = std::fs::File::create(folder.join("log")).unwrap();
        let mut process = command.stderr(log).spawn().unwrap();
        let mut variables = Vec::new();
        for line in BufReader::new(process.stdout.take().unwrap()).lines().skip(1).take(2) {
            let line = line.unwrap();
            let name = line.strip_prefix("export ").unwrap().split('=').next().unwrap();
            let script = format!("{line}; printf %s \"${name}\"");
            let value = Command::new("sh").args(["-c", &script]).output().unwrap().stdout;
            variables.push((name.to_owned(), String::from_utf8(value).unwrap()));
        }
        Debugged { process, variables }
    }
}

impl Drop for Debugged {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn settings(database: &Database, more: &str) -> String {
    let [port, client] = [Database::port(), Database::client()];
    let login = format!("login {{ password = \"{}\" }}", Database::PASSWORD);
    let name = &database.name;
    format!(
        "provider \"postgres\" {{\n host = \"127.0.0.1\"\n port = {port}\n psql = \"{client}\"\n database = \"{name}\"\n {login}\n {more}\n}}\n"
    )
}

fn project(engine: Engine) -> (Mirror, Database, Project) {
    let mirror = Mirror::served("postgres");
    let database = Database::new();
    let project = Project::under(engine, &mirror, "");
    project.write_file("settings.tf", &settings(&database, ""));
    (mirror, database, project)
}

fn block(heading: &str, members: &str) -> String {
    format!("{heading} {{\n{}\n}}\n", members.replace(';', "\n"))
}

fn role(database: &Database, members: &str) -> String {
    block(r#"resource "postgres_role" "a""#, &format!("name = \"{}app\";{members}", database.name))
}

fn schema(members: &str) -> String {
    block(r#"resource "postgres_schema" "a""#, &format!("name = \"shop\";{members}"))
}

/// Each diagnostic, with the line of the program at which it points.
fn diagnostics(project: &Project, arguments: &str) -> Vec<String> {
    let output = project.command(arguments).arg("-json").output().unwrap().stdout;
    let mut found = Vec::new();
    for document in serde_json::Deserializer::from_slice(&output).into_iter::<Value>() {
        let document = document.unwrap();
        let listed = document["diagnostics"].as_array().into_iter().flatten();
        for each in listed.chain(document.get("diagnostic")) {
            let words = [&each["severity"], &each["snippet"]["code"], &each["detail"]];
            found.push(words.map(|word| word.as_str().unwrap_or_default().trim()).join(" | "));
        }
    }
    found.sort();
    found.dedup();
    found
}

under_both_engines! {
    fn a_role_is_made_listed_and_brought_back_from_drift(engine) {
        let (_mirror, database, project) = project(engine);
        let listing = block(r#"data "postgres_roles" "all""#, "prefix = postgres_role.a.name")
            + "output \"names\" { value = data.postgres_roles.all.names }";
        let program = role(&database, r#"access = "login"; parameter {; name = "work_mem"; value = "8MB"; }"#) + &listing;
        project.write(&program).apply().says(&format!("\"{}app\",", database.name));
        assert_eq!(database.roles(), "app|t");
        project.is_settled();

        database.run(&format!("ALTER ROLE {}app NOLOGIN", database.name));
        assert_eq!(project.changes(), ["data.postgres_roles.all read", "postgres_role.a update"]);
        project.apply_saved();
        assert_eq!(database.roles(), "app|t");
        database.run(&format!("DROP ROLE {}app", database.name));
        project.apply().says("1 added");
        project.destroy();
        assert_eq!(database.roles(), "");
    }

    fn each_call_ends_at_its_time_limit(engine) {
        let (_mirror, database, project) = project(engine);
        let slow_create = schema(r#"slow = "create"; timeouts { create = "2s" }"#);
        project.write(&slow_create).run(APPLY).fails().says("its time limit of 2s has passed");
        assert_eq!(project.instance("postgres_schema")["status"], "tainted");
        project.write(&schema("")).apply();

        // The schema has this limit, and the call ends by itself.
        project.write(&schema(r#"slow = "update""#)).run(APPLY).fails().says("1s has passed: the update was given up");
        project.write(&schema(r#"slow = "delete"; timeouts { delete = "0.5s" }"#)).apply();
        project.run("destroy -auto-approve").fails().says("its time limit of 500ms has passed");
        assert!(database.has_schema("shop") && project.resources().len() == 1);

        let slow_read = block(r#"data "postgres_roles" "a""#, r#"prefix = "p"; delay = 60; timeouts { read = "1s" }"#);
        project.write(&slow_read).run("plan").fails().says("its time limit of 1s has passed");
    }

    fn other_timeouts_alone_call_nothing_also_under_run(engine) {
        let (_mirror, database, project) = project(engine);
        let program = |limit: &str| schema(&format!("slow = \"update\"; timeouts {{ delete = \"{limit}\" }}"));
        project.write(&program("1m")).apply();
        project.write(&program("2m")).apply().says("1 changed");
        let ruled = |arguments| Ran::of(&mut project.ruled_command(&overlays("tests/postgres-provider"), arguments));
        project.write(&program("3m").replace("\"a\"", "\"b\""));
        ruled(APPLY).succeeds().says("is moved").says("0 added, 1 changed, 0 destroyed");
        assert_eq!(project.instance("postgres_schema")["attributes"]["timeouts"]["delete"], "3m");
        ruled("plan -detailed-exitcode").succeeds();
        assert!(database.has_schema("shop"));
    }

    fn settings_fall_back_on_the_environment(engine) {
        let (_mirror, database, project) = project(engine);
        let settings = block(r#"provider "postgres""#, &format!("psql = \"{}\"", Database::client()));
        project.write_file("settings.tf", &settings).write(&role(&database, "")).run("validate").succeeds();
        project.run("plan").fails().says("`PGHOST`");

        let project = project.with("PGHOSTADDR", "").with("PGHOST", "127.0.0.1").with("PGPASSWORD", Database::PASSWORD);
        Ran::of(project.command("plan").env("PGPORT", "fifty")).fails().says("PGPORT holds no integer").omits("fifty");
        let project = project.with("PGPORT", Database::port());
        project.apply();
        assert_eq!(database.roles(), "app|f");
    }

    fn another_scope_never_leads_a_record_to_another_object(engine) {
        let (_mirror, own, project) = project(engine);
        let other = Database::new();
        other.run("CREATE SCHEMA shop");
        project.write(&(schema("") + &role(&own, ""))).apply();
        project.write_file("settings.tf", &settings(&other, ""));
        project.run("plan -target=postgres_role.a -detailed-exitcode").succeeds();
        for command in ["plan", "plan -refresh=false", "destroy -auto-approve -refresh=false -target=postgres_schema.a"] {
            project.run(command).fails().says("another `database`");
        }
        Ran::of(project.program(engine.program()).args(["taint", "postgres_schema.a"])).succeeds();
        project.run("apply -auto-approve -refresh=false").fails().says("another `database`");
        assert!(own.has_schema("shop") && other.has_schema("shop"));
        assert!(!project.instance("postgres_schema").to_string().contains(&own.name));

        Ran::of(project.program(engine.program()).args(["untaint", "postgres_schema.a"])).succeeds();
        Ran::of(project.command(APPLY).env("POSTGRES_SAME_OBJECTS", "host")).fails();
        Ran::of(project.command(APPLY).arg("-refresh=false").env("POSTGRES_SAME_OBJECTS", "database")).succeeds();
        project.destroy();
        assert!(own.has_schema("shop") && !other.has_schema("shop"));
    }

    fn a_record_with_its_own_scope_stays_there_and_an_empty_one_is_tied(engine) {
        let (_mirror, own, project) = project(engine);
        let other = Database::new();
        other.run("CREATE TABLE a (); CREATE TABLE b ()");
        let table = |name: &str, more: &str| block(&format!("resource \"postgres_table\" \"{name}\""), &format!("name = \"{name}\"; kind = \"logged\"; {more}"));
        project.write(&(table("a", "") + &table("b", r#"database = """#))).apply();
        project.is_settled();
        project.write_file("settings.tf", &settings(&other, ""));
        project.run("destroy -auto-approve -target=postgres_table.b").fails().says("another `database`");
        project.run("destroy -auto-approve -target=postgres_table.a").succeeds();
        assert_eq!([own.tables(), other.tables()], ["b", "a\nb"]);
    }

    fn an_import_invents_no_value_for_an_enum(engine) {
        let (_mirror, database, project) = project(engine);
        database.run("CREATE UNLOGGED TABLE a ()");
        let table = block(r#"resource "postgres_table" "a""#, r#"name = "a"; kind = "logged""#);
        project.write(&(table + &block("import", r#"to = postgres_table.a; id = "a""#)));
        project.run("plan").fails().says("`kind` is not set by the provider's `read`");
    }

    fn validation_points_at_each_field(engine) {
        let (_mirror, database, project) = project(engine);
        let unknown = "variable \"later\" { default = \"x\" }\n";
        let members = r#"password = "abcd"; parameter {; name = var.later; value = "1"; }; parameter {; name = "a b"; value = var.later; }"#;
        let listing = block(r#"data "postgres_roles" "a""#, r#"prefix = """#);
        project.write(&[unknown, &role(&database, members), &listing, &schema(r#"drop = "all""#)].concat());
        assert_eq!(diagnostics(&project, "validate"), [
            r#"error | drop = "all" | `drop` must be one of `restrict`, `cascade`"#,
            r#"error | name = "a b" | `parameter[1].name`: has a space"#,
            r#"error | password = "abcd" | `password`: is too short"#,
            r#"error | prefix = "" | `prefix`: is empty"#,
            r#"warning | password = "abcd" | `password`: is of no use without a login"#,
        ]);
        project.write(&role(&database, r#"timeouts {; read = "soon"; }"#));
        assert_eq!(diagnostics(&project, "validate"), [r#"error | read = "soon" | `timeouts.read` is no duration above zero, such as `90s` or `1h30m`"#]);

        // Only a plan has the settings.
        project.write(&role(&database, "")).write_file("settings.tf", &settings(&database, r#"reserved_prefix = "t""#));
        assert_eq!(diagnostics(&project, "validate"), [""; 0]);
        let refusal = format!("error | name = \"{}app\" | `name`: starts with the provider's reserved prefix", database.name);
        assert_eq!(diagnostics(&project, "plan"), [refusal]);
        project.write_file("settings.tf", &settings(&database, "").replace(&Database::port(), "70000"));
        assert_eq!(diagnostics(&project, "plan"), ["error | port = 70000 | `port`: is no port"]);
    }

    fn what_is_deprecated_warns_with_its_message(engine) {
        let (_mirror, database, project) = project(engine);
        project.write(&(role(&database, "encrypted = true") + &schema("")));
        project.write_file("settings.tf", &settings(&database, "superuser = true"));
        let found = diagnostics(&project, "validate");
        for wanted in [
            "warning | encrypted = true | `encrypted` is deprecated: every password is",
            r#"warning | resource "postgres_schema" "a" { | this type is deprecated: use a migration"#,
            "warning | superuser = true | `superuser` is deprecated: the server is asked",
        ] {
            assert!(found.contains(&wanted.to_owned()), "{found:#?}");
        }
        // The engine shows one warning for each title.
        project.write(&role(&database, r#"encrypted = true; password = "long-enough""#));
        project.run("validate").succeeds().says("every password is").says("is of no use without a login");
        let printed = project.program(engine.program()).args(["providers", "schema", "-json"]).output().unwrap();
        let schemas: Value = serde_json::from_slice(&printed.stdout).unwrap();
        let types = &schemas["provider_schemas"]["example.com/test/postgres"]["resource_schemas"];
        let flags = [&types["postgres_schema"]["block"], &types["postgres_role"]["block"]["attributes"]["encrypted"]];
        assert_eq!(flags.map(|each| &each["deprecated"]), [&json!(true); 2]);
    }

    fn the_engines_log_has_the_events_and_no_secret(engine) {
        let (_mirror, database, project) = project(engine);
        project.write(&role(&database, r#"access = "login"; password = "correct-horse""#));
        let ran = Ran::of(project.command(APPLY).env("TF_LOG_PROVIDER", "INFO")).succeeds();
        ran.says("[INFO]").says("LOGIN PASSWORD '[secret]'").omits("correct-horse").omits("logging in");
        let ran = Ran::of(project.command("plan").env("TF_LOG_PROVIDER", "DEBUG")).succeeds();
        ran.says("logging in password=").omits(Database::PASSWORD);
    }

    fn an_engine_attaches_to_a_provider_that_is_being_debugged(engine) {
        let (mirror, database, project) = project(engine);
        let debugged = Debugged::start(&project.path("tmp"));
        std::fs::remove_dir_all(&mirror.path).unwrap();
        // Each configuration keeps its own settings in the one process.
        let other = Database::new();
        let second = settings(&other, r#"alias = "second""#) + &schema("provider = postgres.second").replace("\"a\"", "\"b\"").replace("shop", "till");
        project.write(&(schema("") + &second));
        std::fs::remove_file(project.path(".terraform.lock.hcl")).unwrap();
        let attached = |arguments| Ran::of(project.command(arguments).envs(debugged.variables.clone())).succeeds();
        attached(APPLY);
        assert_eq!([&database, &other].map(|each| ["shop", "till"].map(|name| each.has_schema(name))), [[true, false], [false, true]]);
        attached("destroy -auto-approve").says("2 destroyed");
        let log = std::fs::read_to_string(project.path("tmp/log")).unwrap();
        assert!(log.contains("postgres_schema: running CREATE SCHEMA") && !log.contains(Database::PASSWORD), "{log}");
    }
}
