//! What this project's own program and tests need. It is not a stable interface.

use std::sync::Arc;

use schema_engine::pulumi::bridge::Mapping;
use schema_plugin::connection::Connection;
use schema_plugin::{pulumi as pulumi_plugin, relay};
use schema_runtime::Provider;

pub use crate::cli::{main, plugin_main};
use crate::{pulumi, terraform};

/// The rules of `provider`, for one process of a Terraform provider.
pub fn terraform_rules(provider: &'static Provider<'static>) -> impl relay::Handler {
    terraform::Rules::new(Arc::new(terraform::Tables::new(Arc::new(provider), None)))
}

/// The rules of `provider`, for one update through a Pulumi `plugin` that has this `mapping`.
pub fn pulumi_rules(
    provider: &'static Provider<'static>,
    mapping: Mapping,
    plugin: Connection,
) -> impl pulumi_plugin::relay::Handler {
    pulumi::Rules::alone(Arc::new(provider), mapping, plugin)
}
