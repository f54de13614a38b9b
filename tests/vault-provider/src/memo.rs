//! A service whose answers repeat neither an object's name nor its place.

use std::fs;

use schema_macros::{Enum, Resource};
use schema_provider::{Context, DataContext, DataSource, Lifecycle, Result};

use crate::{Settings, vault};

#[derive(Default, Resource)]
#[resource(table = vault::memo::RESOURCE)]
pub(crate) struct Memo {
    folder: Option<String>,
    id: Option<String>,
    mood: Option<Mood>,
    name: String,
}

#[derive(Enum)]
enum Mood {
    Calm,
    #[value(rename = "very-urgent")]
    Urgent,
}

impl Lifecycle for Memo {
    type Settings = Settings;

    async fn create(self, context: &Context<Self>) -> Result<Memo> {
        let text = self.mood.as_ref().map(Mood::to_string).unwrap_or_default();
        fs::write(context.settings().file(&self.name), text)?;
        let id = self.id.or_else(|| Some("drawn-by-the-service".into()));
        Ok(Memo { id, mood: self.mood, ..Memo::default() })
    }

    async fn read(self, context: &Context<Self>) -> Result<Option<Memo>> {
        let Ok(text) = fs::read_to_string(context.settings().file(&self.name)) else {
            return Ok(None);
        };
        let mood = if text.is_empty() { None } else { Some(text.parse()?) };
        Ok(Some(Memo { mood, ..Memo::default() }))
    }

    async fn update(self, _old: Memo, context: &Context<Self>) -> Result<Memo> {
        self.create(context).await
    }

    async fn delete(self, context: &Context<Self>) -> Result<()> {
        Ok(fs::remove_file(context.settings().file(&self.name))?)
    }
}

#[derive(Resource)]
#[resource(table = vault::data_sources::census::RESOURCE)]
pub(crate) struct Census {
    files: Option<u64>,
}

impl DataSource for Census {
    type Settings = Settings;

    async fn read(self, context: &DataContext<Self>) -> Result<Census> {
        let files = fs::read_dir(&context.settings().folder)?.count();
        Ok(Census { files: Some(files.try_into()?) })
    }
}
