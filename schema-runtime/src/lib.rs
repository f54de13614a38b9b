//! The create, diff, upgrade and plan paths, driven by the tables that `schema-compiler` emits.
//!
//! One resource goes through [`Resource::upgrade`], [`Resource::prepare`] and [`Resource::diff`].
//! [`plan()`] does that for a whole stack, pairs records with desired resources, and puts the steps
//! in order.
//!
//! ```
//! use schema_runtime::table::*;
//! use schema_runtime::{Desired, Occasion, Seed, Stored, Value};
//!
//! static GROUP: Resource = Resource::new("cloud_group", &FIELDS);
//! static FIELDS: Block = Block::new(&[
//!     required("location", Type::String).replaces().insensitive(&[Kind::Spaces, Kind::Case]),
//! ]);
//!
//! let stored = Stored::new("cloud_group", "a", [("location".into(), Value::from("westeurope"))].into());
//! let desired = Desired::new("cloud_group", "a", [("location".into(), Value::from("West Europe"))].into());
//!
//! let state = GROUP.upgrade(&stored)?;
//! let inputs = GROUP.prepare(&desired, Occasion::Update(&state), &Seed::Random)?;
//! assert!(GROUP.diff(&state, &inputs)?.changes.is_empty());
//! # Ok::<(), schema_runtime::Error>(())
//! ```
//!
//! No path hides a real change or loses stored data: where a rule cannot decide, the values differ,
//! and where a step cannot convert, it refuses.

mod case;
mod constraints;
mod context;
mod engine_inputs;
mod example;
mod hook;
mod hop;
mod location;
mod predicate;
mod prepared;
mod problem;
pub mod table;
pub mod typed;

// These are shared with this project's other crates, and are no stable interface.
#[doc(hidden)]
pub mod create;
#[doc(hidden)]
pub mod deletes;
#[doc(hidden)]
pub mod diff;
#[doc(hidden)]
pub mod document;
#[doc(hidden)]
pub mod edit;
#[doc(hidden)]
pub mod fit;
#[doc(hidden)]
pub mod identity;
#[doc(hidden)]
pub mod kind;
#[doc(hidden)]
pub mod options;
#[doc(hidden)]
pub mod path;
#[doc(hidden)]
pub mod pattern;
#[doc(hidden)]
pub mod plan;
#[doc(hidden)]
pub mod recollection;
#[doc(hidden)]
pub mod reconcile;
#[doc(hidden)]
pub mod record;
#[doc(hidden)]
pub mod secrecy;
#[doc(hidden)]
pub mod source;
#[doc(hidden)]
pub mod upgrade;
#[doc(hidden)]
pub mod value;
#[doc(hidden)]
pub mod wording;

#[doc(hidden)]
pub use context::setting_values;
pub use create::{Occasion, Seed};
pub use diff::{Change, Diff, Ignored, KindName, Reason};
pub use document::Document;
pub use example::{Example, Verdict};
pub use identity::{Identity, Sameness};
pub use location::{Hop, Location};
pub use plan::{Action, Cause, Plan, PlanOptions, PlanStep, plan};
pub use prepared::Prepared;
#[doc(hidden)]
pub use problem::Topic;
pub use problem::{Code, Error, Problem, Severity};
pub use record::{Desired, Stored};
pub use table::{Provider, Resource};
pub use typed::{MaybeUnknown, Secret, TypedResource};
pub use upgrade::Upgraded;
pub use value::{Map, Number, Value};
