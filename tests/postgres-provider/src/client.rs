//! Talks to the server through its own client program.

use schema_provider::{Result, at};
use schema_runtime::{Map, TypedResource};
use tokio::process::Command;

use crate::postgres::{Login, Settings};

/// It is as public as the generated structs, whose calls get it.
#[allow(unreachable_pub)]
pub struct Client {
    pub(crate) settings: Settings,
    login: Login,
}

impl schema_provider::Settings for Client {
    async fn configure(values: &Map) -> Result<Client> {
        let settings = Settings::from_values(values)?;
        if settings.port.is_some_and(|port| u16::try_from(port).is_err()) {
            return Err(at("port", "is no port"));
        }
        let login = settings.login.clone().ok_or_else(|| at("login", "is not set"))?;
        // A careless author might.
        tracing::debug!(password = login.password.expose(), "logging in");
        Ok(Client { settings, login })
    }
}

impl Client {
    /// The lines that `sql` prints.
    pub(crate) async fn run(&self, sql: &str) -> Result<Vec<String>> {
        let Settings { host, port, database, psql, .. } = self.settings.clone();
        let login = self.login.clone();
        tracing::info!("running {sql}");
        let mut command = Command::new(psql.unwrap_or_default());
        command.args(["--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--command", sql]);
        command.env_clear().kill_on_drop(true).envs([
            ("PGHOST", host),
            ("PGPORT", port.unwrap_or_default().to_string()),
            ("PGDATABASE", database.unwrap_or_default()),
            ("PGUSER", login.user.unwrap_or_default()),
            ("PGPASSWORD", login.password.into_exposed()),
        ]);
        let output = command.output().await?;
        if !output.status.success() {
            return Err(String::from_utf8(output.stderr)?.trim().into());
        }
        Ok(String::from_utf8(output.stdout)?.lines().map(str::to_owned).collect())
    }
}

pub(crate) fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub(crate) fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
