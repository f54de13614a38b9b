//! The structs, and the calls that touch the disk.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use schema_provider::{Context, Lifecycle, Result};

use crate::notes;

#[derive(schema_macros::Resource)]
#[resource(table = notes::SETTINGS)]
pub(crate) struct Settings {
    pub(crate) folder: String,
}

#[derive(Clone, Debug, Default, schema_macros::Resource)]
#[resource(table = notes::note::RESOURCE)]
pub(crate) struct Note {
    pub(crate) file_name: Option<String>,
    pub(crate) folder: Option<String>,
    pub(crate) body: String,
    pub(crate) language: Option<String>,
    pub(crate) size: Option<usize>,
}

impl Lifecycle for Note {
    type Settings = Settings;

    async fn create(self, context: &Context<Self>) -> Result<Note> {
        // A new note must not take the place of somebody's file.
        let file = File::create_new(self.path(context)?)?;
        context.save(&self);
        self.write_to(&file)
    }

    async fn read(self, context: &Context<Self>) -> Result<Option<Note>> {
        let content = match fs::read_to_string(self.path(context)?) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            content => content?,
        };
        let parts = content.strip_prefix("language: ").and_then(|rest| rest.split_once("\n\n"));
        let (language, body) =
            parts.map_or((None, &*content), |(tag, body)| (Some(tag.into()), body));
        let body = body.strip_suffix('\n').unwrap_or(body).into();
        Ok(Some(Note {
            body,
            language,
            size: Some(content.len()),
            folder: Some(self.folder(context)),
            ..self
        }))
    }

    async fn update(self, _old: Note, context: &Context<Self>) -> Result<Note> {
        // A write that fails must leave the old text.
        let (path, draft) =
            (self.path(context)?, tempfile::NamedTempFile::new_in(self.folder(context))?);
        fs::set_permissions(&draft, fs::metadata(&path)?.permissions())?;
        let note = self.write_to(draft.as_file())?;
        Ok(draft.persist(path).map(|_| note)?)
    }

    async fn delete(self, context: &Context<Self>) -> Result<()> {
        match fs::remove_file(self.path(context)?) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }
}

impl Note {
    /// An imported note has none yet, nor has one that 1.0.0 stored.
    fn folder(&self, context: &Context<Self>) -> String {
        self.folder.clone().unwrap_or_else(|| context.settings().folder.clone())
    }

    fn path(&self, context: &Context<Self>) -> Result<PathBuf> {
        let name = self
            .file_name
            .as_deref()
            .filter(|name| Path::new(name).file_name() == Some(name.as_ref()));
        Ok(Path::new(&self.folder(context))
            .join(name.ok_or("`file_name` must be the name of a file, with no folder")?))
    }

    fn write_to(self, mut file: &File) -> Result<Note> {
        let language = self.language.as_ref().map(|tag| tag.to_lowercase());
        let content =
            format!("language: {}\n\n{}\n", language.as_deref().unwrap_or_default(), self.body);
        file.write_all(content.as_bytes())?;
        Ok(Note { language, size: Some(content.len()), ..self })
    }
}
