//! A resource that has a field for a setting in its scope, and whose `read` forgets an enum.

use schema_provider::{Context, Lifecycle, Result};

use crate::client::{Client, identifier, literal};
use crate::postgres::table::structs::{Kind, Table};

impl Lifecycle for Table {
    type Settings = Client;

    async fn create(self, context: &Context<Self>) -> Result<Table> {
        let kind = if self.kind == Kind::Unlogged { "UNLOGGED" } else { "" };
        let sql = format!("CREATE {kind} TABLE {} ()", identifier(&self.name));
        context.settings().run(&sql).await.map(|_| self)
    }

    async fn read(self, context: &Context<Self>) -> Result<Option<Table>> {
        let sql = format!("SELECT 1 FROM pg_tables WHERE tablename = {}", literal(&self.name));
        Ok(context.settings().run(&sql).await?.first().map(|_| self))
    }

    async fn update(self, _old: Table, _: &Context<Self>) -> Result<Table> {
        Ok(self)
    }

    async fn delete(self, context: &Context<Self>) -> Result<()> {
        let sql = format!("DROP TABLE IF EXISTS {}", identifier(&self.name));
        context.settings().run(&sql).await.map(drop)
    }
}
