//! The real servers that `scripts/with-services` has started. Each test has a realm or names of its own.

use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use crate::project::installed;

fn address(variable: &str) -> String {
    std::env::var(variable).expect("run scripts/engine-tests")
}

/// A name that no other test has, in this run or in an earlier one on the same servers.
pub(crate) fn unique() -> String {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    format!("t{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
}

fn curl(arguments: &[&str]) -> Value {
    let mut command = Command::new("curl");
    command.args(["--silent", "--insecure", "--noproxy", "*", "--fail-with-body"]);
    let output = command.args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap_or_default()
}

pub(crate) struct Realm {
    pub(crate) name: String,
}

impl Realm {
    pub(crate) fn with_clients(clients: &[&str]) -> Realm {
        let realm = Realm { name: unique() };
        Realm::ask("", Some(json!({"realm": realm.name})));
        for client in clients {
            let client = json!({
                "id": realm.id_of(client), "clientId": client, "defaultClientScopes": [], "optionalClientScopes": [],
            });
            Realm::ask(&format!("/{}/clients", realm.name), Some(client));
        }
        realm
    }

    /// The provider's settings.
    pub(crate) fn login() -> [(&'static str, String); 5] {
        [
            ("url", address("SCHEMA_TEST_KEYCLOAK")),
            ("client_id", "admin-cli".into()),
            ("username", "admin".into()),
            ("password", "admin".into()),
            // Under load, a new realm takes longer than the provider waits.
            ("client_timeout", "120".into()),
        ]
    }

    pub(crate) fn provider() -> String {
        let settings = Realm::login().map(|(name, value)| format!(" {name} = \"{value}\"\n"));
        format!("provider \"keycloak\" {{\n{}}}\n", settings.concat())
    }

    /// The IDs of clients are unique in the whole server.
    pub(crate) fn id_of(&self, client: &str) -> String {
        format!("{}-{client}", self.name)
    }

    pub(crate) fn count_of_scopes(&self, client: &str) -> usize {
        let path = format!("/{}/clients/{}/default-client-scopes", self.name, self.id_of(client));
        Realm::ask(&path, None).as_array().unwrap().len()
    }

    /// A token lasts for a minute, so each request has a new one.
    fn ask(path: &str, body: Option<Value>) -> Value {
        let server = address("SCHEMA_TEST_KEYCLOAK");
        let login = "client_id=admin-cli&grant_type=password&username=admin&password=admin";
        let token = curl(&[
            "--data",
            login,
            &format!("{server}/realms/master/protocol/openid-connect/token"),
        ]);
        let url = format!("{server}/admin/realms{path}");
        let mut arguments = vec!["--oauth2-bearer", token["access_token"].as_str().unwrap(), &url];
        let body = body.map(|body| body.to_string());
        arguments.extend(body.iter().flat_map(|body| ["--json", body]));
        curl(&arguments)
    }
}

pub(crate) struct Cluster;

impl Cluster {
    /// The provider's settings.
    pub(crate) fn login() -> [(&'static str, String); 3] {
        let host = address("SCHEMA_TEST_KUBERNETES");
        [("host", host), ("token", "token".into()), ("insecure", "true".into())]
    }

    pub(crate) fn object(path: &str) -> Value {
        curl(&["--oauth2-bearer", "token", &format!("{}{path}", address("SCHEMA_TEST_KUBERNETES"))])
    }

    /// Of the Namespace `name`, and the ConfigMap and the Deployment `app` in it. An object that is
    /// made anew has the same name, and another `uid`.
    pub(crate) fn uids(name: &str) -> [Value; 3] {
        let paths = [
            format!("/api/v1/namespaces/{name}"),
            format!("/api/v1/namespaces/{name}/configmaps/app"),
            format!("/apis/apps/v1/namespaces/{name}/deployments/app"),
        ];
        paths.map(|path| {
            let mut metadata = Cluster::object(&path)["metadata"].take();
            // No controller runs, so a deleted Namespace stays.
            assert!(metadata["deletionTimestamp"].is_null(), "{metadata}");
            metadata["uid"].take()
        })
    }
}

/// A database of one test's own, whose name also starts those of its roles.
pub(crate) struct Database {
    pub(crate) name: String,
}

impl Database {
    pub(crate) const PASSWORD: &str = "open-sesame";

    pub(crate) fn new() -> Database {
        let name = unique().replace('-', "_") + "_";
        Database { name: "postgres".into() }.run(&format!("CREATE DATABASE {name}"));
        Database { name }
    }

    pub(crate) fn port() -> String {
        address("SCHEMA_TEST_POSTGRES")
    }

    pub(crate) fn client() -> String {
        installed("postgresql-18.1").join("bin/psql").display().to_string()
    }

    /// What `sql` prints.
    pub(crate) fn run(&self, sql: &str) -> String {
        let mut command = Command::new(Database::client());
        command.env_clear().env("PGPASSWORD", Database::PASSWORD);
        command.args(["-XqAt", "-h", "127.0.0.1", "-U", "postgres", "-p", &Database::port()]);
        let output = command.args(["-d", &self.name, "-c", sql]).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// Each of the test's roles, and whether it can log in, as in `app|t`.
    pub(crate) fn roles(&self) -> String {
        let own = format!("starts_with(rolname, '{}')", self.name);
        let all =
            self.run(&format!("SELECT rolname, rolcanlogin FROM pg_roles WHERE {own} ORDER BY 1"));
        all.replace(&self.name, "")
    }

    pub(crate) fn tables(&self) -> String {
        self.run("SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1")
    }

    pub(crate) fn has_schema(&self, name: &str) -> bool {
        self.run(&format!("SELECT 1 FROM pg_namespace WHERE nspname = '{name}'")) == "1"
    }
}
