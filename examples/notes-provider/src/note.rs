use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use schema_provider::{Check, Context, Lifecycle, Result, at};
use schema_runtime::MaybeUnknown::Known;

use crate::notes::Settings;
use crate::notes::note::structs::{Note, draft};

impl Lifecycle for Note {
    type Settings = Settings;

    async fn check(check: &Check<Settings>) -> Result<()> {
        let note: draft::Note = check.written()?;
        if let Some(Known(name)) = &note.file_name {
            refuse_folders(name)?;
        }
        Ok(())
    }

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
        Ok(Some(Note { body, language, size: content.len().try_into()?, ..self }))
    }

    async fn update(self, _old: Note, context: &Context<Self>) -> Result<Note> {
        // A write that fails must leave the old text.
        let path = self.path(context)?;
        let next = tempfile::NamedTempFile::new_in(&context.settings().folder)?;
        fs::set_permissions(&next, fs::metadata(&path)?.permissions())?;
        let note = self.write_to(next.as_file())?;
        Ok(next.persist(path).map(|_| note)?)
    }

    async fn delete(self, context: &Context<Self>) -> Result<()> {
        match fs::remove_file(self.path(context)?) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }
}

fn refuse_folders(name: &str) -> Result<()> {
    let is_plain = Path::new(name).file_name() == Some(name.as_ref());
    if is_plain { Ok(()) } else { Err(at("file_name", "must name a file, with no folder")) }
}

impl Note {
    fn path(&self, context: &Context<Self>) -> Result<PathBuf> {
        let name = self.file_name.as_deref().unwrap_or_default();
        // An import has had no `check`.
        refuse_folders(name)?;
        Ok(Path::new(&context.settings().folder).join(name))
    }

    fn write_to(self, mut file: &File) -> Result<Note> {
        let language = self.language.as_ref().map(|tag| tag.to_lowercase());
        let content =
            format!("language: {}\n\n{}\n", language.as_deref().unwrap_or_default(), self.body);
        file.write_all(content.as_bytes())?;
        Ok(Note { language, size: content.len().try_into()?, ..self })
    }
}
