//! An author's typed calls, behind one interface on plain values.

use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::{Arc, Mutex};

use schema_runtime::Map;

use crate::failure::{Result, apart};
use crate::lifecycle::{Context, Lifecycle, Progress, Report};
use crate::session::{Session, is_known, locked};

pub(crate) enum Request {
    /// Only makes the settings.
    Configure,
    Validate,
    Create,
    Read,
    Update {
        old: Map,
    },
    Delete,
}

pub(crate) trait Author: Send + Sync {
    /// The struct is read from `values`.
    fn call(
        &self,
        request: Request,
        values: Map,
        session: Arc<Session>,
    ) -> Pin<Box<dyn Future<Output = Report> + Send>>;

    fn values_for(&self, id: String) -> Pin<Box<dyn Future<Output = Result<Map>> + Send>>;
}

pub(crate) struct Typed<T>(pub(crate) PhantomData<T>);

impl<T: Lifecycle> Author for Typed<T> {
    fn call(
        &self,
        request: Request,
        values: Map,
        session: Arc<Session>,
    ) -> Pin<Box<dyn Future<Output = Report> + Send>> {
        Box::pin(async move {
            let progress = Arc::new(Progress { base: values, report: Mutex::default() });
            let outcome = apart(run::<T>(request, progress.clone(), session)).await.flatten();
            let mut report = std::mem::take(&mut *locked(&progress.report));
            report.error = outcome.err().or(report.error);
            report
        })
    }

    fn values_for(&self, id: String) -> Pin<Box<dyn Future<Output = Result<Map>> + Send>> {
        Box::pin(async { apart(async move { Ok(T::from_id(&id)?.to_values()?) }).await.flatten() })
    }
}

async fn run<T: Lifecycle>(request: Request, progress: Arc<Progress>, session: Arc<Session>) -> Result<()> {
    if !is_known(&progress.base) {
        return Err("a value is still unknown".into());
    }
    let object = || T::from_values(&progress.base);
    let context = || -> Result<Context<T>> {
        Ok(Context { settings: session.settings()?, progress: progress.clone(), stop: session.stop.clone() })
    };
    match request {
        Request::Configure => drop(context()?),
        Request::Validate => object()?.validate()?,
        Request::Create => {
            let (new, context) = (object()?, context()?);
            new.validate()?;
            progress.save(&new.create(&context).await?);
        }
        Request::Update { old } => {
            let (new, old, context) = (object()?, T::from_values(&old)?, context()?);
            new.validate()?;
            progress.save(&new.update(old, &context).await?);
        }
        Request::Read => {
            let (stored, context) = (object()?, context()?);
            match Lifecycle::read(stored, &context).await? {
                Some(found) => progress.save(&found),
                None => locked(&progress.report).state = None,
            }
        }
        Request::Delete => {
            let (stored, context) = (object()?, context()?);
            stored.delete(&context).await?;
        }
    }
    Ok(())
}
