//! A resource on a struct and enums that are written by hand, whose calls can be made slow.

use std::time::Duration;

use schema_macros::{Enum, Resource};
use schema_provider::{Context, Lifecycle, Result};

use crate::client::{Client, identifier, literal};

const MINUTE: Duration = Duration::from_secs(60);

#[derive(Resource)]
#[resource(table = crate::postgres::schema::RESOURCE)]
pub(crate) struct Schema {
    name: String,
    drop: Option<Dependents>,
    slow: Option<Call>,
}

#[derive(Clone, Copy, Enum)]
enum Dependents {
    #[value(rename = "restrict")]
    Refuse,
    Cascade,
}

#[derive(PartialEq, Enum)]
enum Call {
    Create,
    Update,
    Delete,
}

/// Each call is slow in another way: it waits for the server, watches for its end, or blocks.
impl Lifecycle for Schema {
    type Settings = Client;

    async fn create(self, context: &Context<Self>) -> Result<Schema> {
        context.settings().run(&format!("CREATE SCHEMA {}", identifier(&self.name))).await?;
        context.save(&self);
        if self.slow == Some(Call::Create) {
            context.settings().run("SELECT pg_sleep(60)").await?;
        }
        Ok(self)
    }

    async fn read(self, context: &Context<Self>) -> Result<Option<Schema>> {
        let sql = format!("SELECT 1 FROM pg_namespace WHERE nspname = {}", literal(&self.name));
        Ok(context.settings().run(&sql).await?.first().map(|_| self))
    }

    async fn update(self, _old: Schema, context: &Context<Self>) -> Result<Schema> {
        if self.slow == Some(Call::Update)
            && tokio::time::timeout(MINUTE, context.cancelled()).await.is_ok()
        {
            return Err("the update was given up".into());
        }
        Ok(self)
    }

    async fn delete(self, context: &Context<Self>) -> Result<()> {
        if self.slow == Some(Call::Delete) {
            std::thread::sleep(MINUTE);
        }
        let dependents = self.drop.unwrap_or(Dependents::Refuse).as_str();
        let sql = format!("DROP SCHEMA IF EXISTS {} {dependents}", identifier(&self.name));
        context.settings().run(&sql).await.map(drop)
    }
}
