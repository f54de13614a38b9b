//! Serves a provider written in Rust to OpenTofu, Terraform and Pulumi, from one program. Unix
//! only.
//!
//! An author writes [`Lifecycle`] for each struct. Names, defaults, diffs, upgrades and the delete
//! guard come from the tables, which `schema-compiler` builds from an overlay that says `serve =
//! true`.
//!
//! ```no_run
//! use schema_provider::{Context, Lifecycle, NoSettings, Provider, Result};
//! # use schema_runtime::table::{Block, Resource, Type, required};
//! # static FOLDER: Resource = Resource::new("disk_folder", &Block::new(&[required("path", Type::String).replaces()]));
//! # static SETTINGS: Resource = Resource::new("disk", &Block::new(&[]));
//! # static PROVIDER: schema_runtime::Provider =
//! #     schema_runtime::Provider::new("disk", "1.0.0", &[&FOLDER]).served_with(&SETTINGS);
//!
//! #[derive(schema_macros::Resource)]
//! #[resource(table = FOLDER)]
//! struct Folder {
//!     path: String,
//! }
//!
//! impl Lifecycle for Folder {
//!     type Settings = NoSettings;
//!
//!     async fn create(self, _: &Context<Self>) -> Result<Self> {
//!         std::fs::create_dir(&self.path)?;
//!         Ok(self)
//!     }
//!
//!     async fn read(self, _: &Context<Self>) -> Result<Option<Self>> {
//!         Ok(std::fs::exists(&self.path)?.then_some(self))
//!     }
//!
//!     async fn update(self, _old: Self, _: &Context<Self>) -> Result<Self> {
//!         Ok(self)
//!     }
//!
//!     async fn delete(self, _: &Context<Self>) -> Result<()> {
//!         Ok(std::fs::remove_dir(&self.path)?)
//!     }
//! }
//!
//! Provider::new(&PROVIDER).resource::<Folder>().serve();
//! ```

#![cfg(unix)]

mod author;
mod blanks;
mod calling;
mod check;
mod data_source;
mod debugging;
mod examine;
mod failure;
mod host;
mod id;
mod layout;
mod lifecycle;
mod listeners;
mod logging;
mod operation;
mod outputs;
mod peers;
mod process;
mod progress;
mod provider;
mod pulumi;
mod session;
mod settings;
mod structs;
mod terraform;
pub mod testing;

pub use check::Check;
pub use data_source::{DataContext, DataSource};
pub use failure::{Error, Result, at};
pub use lifecycle::{Context, Lifecycle};
pub use process::is_started_by_engine;
pub use provider::Provider;
pub use session::{NoSettings, Settings};
