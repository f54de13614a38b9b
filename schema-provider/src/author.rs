//! An author's typed calls, behind one interface on plain values.

use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::{Arc, Mutex};

use schema_plugin::locked;
use schema_runtime::Map;

use crate::failure::{Result, apart};
use crate::layout::{Layout, is_within};
use crate::lifecycle::{Context, Lifecycle, Progress, Report};
use crate::session::{Session, is_known};
use crate::structs::read_struct;

pub(crate) enum Request {
    /// Only makes the settings.
    Configure,
    Validate(Arc<Layout>),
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

async fn run<T: Lifecycle>(
    request: Request,
    progress: Arc<Progress>,
    session: Arc<Session>,
) -> Result<()> {
    if !is_known(&progress.base) {
        return Err("a value is still unknown".into());
    }
    let object = || read_struct::<T>(&progress.base);
    let context = async || -> Result<Context<T>> {
        Ok(Context {
            settings: session.settings().await?,
            progress: progress.clone(),
            stop: session.stop.clone(),
        })
    };
    match request {
        Request::Configure => drop(context().await?),
        Request::Validate(layout) => {
            let new = object()?;
            warn_of_unsent::<T>(&layout, &progress, new.to_values()?);
            new.validate()?;
            // An author's own `id` may need outputs, which are not there yet.
            locked(&progress.report).id =
                catch_unwind(AssertUnwindSafe(|| new.id().ok())).unwrap_or_default();
        }
        Request::Create => {
            let new = object()?;
            let context = context().await?;
            new.validate()?;
            progress.save(&new.create(&context).await?);
        }
        Request::Update { old } => {
            let new = object()?;
            let old = read_struct(&old)?;
            let context = context().await?;
            new.validate()?;
            progress.save(&new.update(old, &context).await?);
        }
        Request::Read => {
            let stored = object()?;
            let context = context().await?;
            match Lifecycle::read(stored, &context).await? {
                Some(found) => progress.save(&found),
                None => locked(&progress.report).state = None,
            }
        }
        Request::Delete => {
            let stored = object()?;
            let context = context().await?;
            stored.delete(&context).await?;
        }
    }
    Ok(())
}

fn warn_of_unsent<T: Lifecycle>(layout: &Layout, progress: &Progress, seen: Map) {
    let [written, seen] = [progress.base.clone(), seen].map(|mut values| {
        let mut paths = BTreeSet::new();
        values.values_mut().for_each(|value| *value = value.without_marks());
        layout.edit(&mut values, &mut |member, value| {
            paths.extend((!value.is_null() && !value.is_blank()).then(|| member.path.clone()))
        });
        paths
    });
    let mut excused = T::STORED_ONLY.to_vec();
    for path in written.difference(&seen) {
        if !excused.iter().any(|outer| is_within(path, outer)) {
            let warning =
                format!("`{path}` is recorded, but the provider does not send it to the service");
            locked(&progress.report).warnings.push(warning);
            excused.push(path);
        }
    }
}
