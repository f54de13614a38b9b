//! The create, diff, upgrade and plan paths, driven by the tables that `schema-compiler` emits.
//!
//! One resource goes through [`Resource::upgrade`], [`Resource::prepare`] and [`Resource::diff`]. [`plan()`] does
//! that for a whole stack, pairs records with desired resources, and puts the steps in order.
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
//! No path hides a real change or loses stored data: where a rule cannot decide, the values differ, and where a
//! step cannot convert, it refuses.

mod case;
mod constraints;
mod context;
mod create;
mod cty;
mod diff;
mod document;
mod engine_inputs;
mod example;
mod hook;
mod identity;
mod kind;
mod nearest;
mod options;
mod path;
mod pattern;
mod plan;
mod predicate;
mod prepared;
mod problem;
mod record;
mod secrecy;
mod source;
pub mod table;
pub mod typed;
mod upgrade;
mod value;

pub use create::{Occasion, Seed};
pub use diff::{Change, Diff, Ignored};
pub use document::Document;
pub use example::{Example, Verdict};
pub use identity::{Identity, Sameness};
pub use plan::{Action, Cause, Plan, PlanOptions, PlanStep, plan};
pub use prepared::Prepared;
pub use problem::{Code, Error, Problem, Severity};
pub use record::{Desired, Stored};
pub use table::{Provider, Resource};
pub use typed::{MaybeUnknown, Secret, TypedResource};
pub use upgrade::Upgraded;
pub use value::{Map, Number, Value};

/// Shared with this project's other crates, so that each behaviour is written once. Not a stable interface.
#[doc(hidden)]
pub mod internal {
    pub use crate::create::{Charset, NameRule};
    pub use crate::cty::CtyType;
    pub use crate::diff::{STORED_INPUTS, traits_of};
    pub use crate::document::Format;
    pub use crate::document::pulumi::{
        PROVIDER_TYPES, UNKNOWN as PULUMI_UNKNOWN, Urn, bridged_schema_version, decode as decode_pulumi,
    };
    pub use crate::engine_inputs::{parse_literal, prepare_recorded, prepare_recorded_with};
    pub use crate::identity::IdentityIndex;
    pub use crate::kind::short_for::with_names;
    pub use crate::nearest::{is_close, is_one_slip_from, nearest, suggestion};
    pub use crate::options::Segment;
    pub use crate::path::{below, field_names};
    pub use crate::pattern::compile_regex;
    pub use crate::plan::{Lineage, Outline};
    pub use crate::problem::listed;
    pub use crate::record::{DEFAULTS as PULUMI_DEFAULTS, without_default_lists};
    pub use crate::secrecy::{Witness, is_secret_path, without_marks};
    pub use crate::source::{Builder, Source, ToSource};
    pub use crate::table::upgrade::Reliance;
    pub use crate::upgrade::{TemplatePart, are_outputs_stale, parse_template};
    pub use crate::value::HIDDEN;
    pub use crate::value::tagged::{SECRET as PULUMI_SECRET, TAG as PULUMI_TAG};

    /// `""`, `[]` or `{}`.
    pub fn is_blank(value: &crate::Value) -> bool {
        value.is_blank()
    }

    /// Whether it or any value inside it meets `test`.
    pub fn holds(value: &crate::Value, test: impl Fn(&crate::Value) -> bool) -> bool {
        value.any(&test)
    }

    /// Reduces state to the fields that a user can write.
    pub fn keep_inputs(resource: &crate::Resource<'_>, state: &mut crate::Map) {
        crate::create::keep_inputs(resource, resource.block(), state);
    }

    /// Whether two values of `field` are equal by its kinds alone. Each comes with its resource's values.
    pub fn are_equivalent(
        resource: &crate::Resource<'_>,
        field: &crate::table::Field<'_>,
        [old, new]: [(&crate::Value, &crate::Map); 2],
        settings: &crate::Map,
    ) -> bool {
        let context = |values| crate::context::Context([values, settings, &crate::value::NO_MEMBERS]);
        crate::diff::equivalent(resource, field, (old.0, context(old.1)), (new.0, context(new.1))) == Some(true)
    }

    /// The content of a secret, or else the value itself.
    pub fn reveal_mut(value: &mut crate::Value) -> &mut crate::Value {
        value.reveal_mut()
    }
}
