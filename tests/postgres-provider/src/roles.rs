//! A data source.

use schema_provider::{Check, DataContext, DataSource, Result};
use schema_runtime::MaybeUnknown::Known;

use crate::client::{Client, literal};
use crate::postgres::data_sources::roles::structs::{Roles, draft};

impl DataSource for Roles {
    type Settings = Client;

    async fn check(check: &Check<Client>) -> Result<()> {
        if check.written::<draft::Roles>()?.prefix == Some(Known(String::new())) {
            check.refuse("prefix", "is empty");
        }
        Ok(())
    }

    async fn read(self, context: &DataContext<Self>) -> Result<Roles> {
        let delay = self.delay.ok_or("`delay` has lost its default")?;
        let sql = format!(
            "SELECT rolname FROM pg_roles, pg_sleep({delay}) WHERE starts_with(rolname, {}) ORDER BY 1",
            literal(&self.prefix)
        );
        Ok(Roles { names: context.settings().run(&sql).await?, ..self })
    }
}
