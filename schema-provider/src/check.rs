//! What an author's `check` is given.

use std::sync::{Arc, Mutex};

use schema_plugin::locked;
use schema_runtime::TypedResource;

use crate::failure::{Remark, Result, refuse};
use crate::progress::Progress;
use crate::session::{Session, Settings};

/// One resource or data source of a program, before anything is done with it.
pub struct Check<S> {
    type_name: &'static str,
    settings: Option<Arc<S>>,
    progress: Arc<Progress>,
    errors: Mutex<Vec<Remark>>,
}

impl<S: Settings> Check<S> {
    /// What the program has written, with no default and no generated name.
    ///
    /// `D` is the type's generated `draft` struct, or one of your own whose fields are
    /// [`MaybeUnknown`](schema_runtime::MaybeUnknown).
    pub fn written<D: TypedResource>(&self) -> Result<D> {
        let own = D::TABLE.name();
        if own != self.type_name {
            return Err(format!("the check of `{}` reads a `{own}`", self.type_name).into());
        }
        Ok(D::from_values(&self.progress.base)?)
    }

    /// The provider's settings, once they are known. In `tofu validate` they are not.
    pub fn settings(&self) -> Option<&S> {
        self.settings.as_deref()
    }

    /// Adds an error at the field at `path`, such as `rule[0].port`. The empty path is the whole.
    pub fn refuse(&self, path: &str, message: impl AsRef<str>) {
        locked(&self.errors).push(Remark::by_author(path, message.as_ref()));
    }

    /// Adds a warning in the same way.
    pub fn warn(&self, path: &str, message: impl AsRef<str>) {
        self.progress.warn(Remark::by_author(path, message.as_ref()));
    }

    pub(crate) async fn start(
        type_name: &'static str,
        progress: Arc<Progress>,
        session: &Session,
    ) -> Result<Self> {
        let settings = if session.is_known() { Some(session.settings().await?) } else { None };
        Ok(Check { type_name, settings, progress, errors: Mutex::default() })
    }

    /// Fails with all that was refused, and with the error of the check itself.
    pub(crate) fn finish(self, outcome: Result<()>) -> Result<()> {
        let mut errors = std::mem::take(&mut *locked(&self.errors));
        errors.extend(outcome.err().iter().flat_map(crate::failure::remarks_in));
        refuse(errors)
    }
}
