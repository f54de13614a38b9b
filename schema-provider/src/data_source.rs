//! What an author writes for something that programs can only read.

use schema_runtime::TypedResource;

use crate::check::Check;
use crate::failure::Result;
use crate::lifecycle::Context;
use crate::session::Settings;

/// A data source under OpenTofu and Terraform, and a function under Pulumi.
pub trait DataSource: TypedResource + Send + Sync + 'static {
    /// The provider's settings, or [`NoSettings`](crate::NoSettings).
    type Settings: Settings;

    /// Gives `self`, which has the program's inputs and their defaults, with its outputs. It should
    /// fail where it finds nothing.
    fn read(self, context: &DataContext<Self>) -> impl Future<Output = Result<Self>> + Send;

    /// As [`Lifecycle::check`](crate::Lifecycle::check).
    fn check(_check: &Check<Self::Settings>) -> impl Future<Output = Result<()>> + Send {
        async { Ok(()) }
    }
}

/// A [`Context`] that has nothing to save.
pub type DataContext<T> = Context<T, <T as DataSource>::Settings>;
