//! An author's typed calls, behind one interface on plain values.

use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::Arc;

use schema_plugin::locked;
use schema_runtime::{Map, TypedResource};

use crate::check::Check;
use crate::data_source::{DataContext, DataSource};
use crate::failure::Result;
use crate::layout::{Layout, is_within};
use crate::lifecycle::{Context, Lifecycle};
use crate::progress::Progress;
use crate::session::{Session, is_known};
use crate::structs::read_struct;

pub(crate) enum Request {
    /// Only makes the settings.
    Configure,
    Check,
    Validate(Arc<Layout>),
    /// Gives the values that an ID stands for as the state.
    Identify(String),
    Create,
    Read,
    Update {
        old: Map,
    },
    Delete,
}

pub(crate) type Work = Pin<Box<dyn Future<Output = Result<()>> + Send>>;

pub(crate) trait Author: Send + Sync {
    /// The struct is read from `progress`, which also gets the result.
    fn work(&self, request: Request, progress: Arc<Progress>, session: Arc<Session>) -> Work;
}

pub(crate) struct OfResource<T>(pub(crate) PhantomData<T>);

impl<T: Lifecycle> Author for OfResource<T> {
    fn work(&self, request: Request, progress: Arc<Progress>, session: Arc<Session>) -> Work {
        Box::pin(for_resource::<T>(request, progress, session))
    }
}

pub(crate) struct OfDataSource<T>(pub(crate) PhantomData<T>);

impl<T: DataSource> Author for OfDataSource<T> {
    fn work(&self, request: Request, progress: Arc<Progress>, session: Arc<Session>) -> Work {
        Box::pin(for_data_source::<T>(request, progress, session))
    }
}

fn known_struct<T: TypedResource>(values: &Map) -> Result<T> {
    if is_known(values) { read_struct(values) } else { Err("a value is still unknown".into()) }
}

async fn for_data_source<T: DataSource>(
    request: Request,
    progress: Arc<Progress>,
    session: Arc<Session>,
) -> Result<()> {
    let context = || DataContext::<T>::new(&progress, &session);
    match request {
        Request::Configure => context().await.map(drop),
        Request::Check => {
            let check = Check::start(T::TABLE.name(), progress, &session).await?;
            let outcome = T::check(&check).await;
            check.finish(outcome)
        }
        Request::Read => {
            let query = known_struct::<T>(&progress.base)?;
            let context = context().await?;
            progress.save(&DataSource::read(query, &context).await?);
            Ok(())
        }
        _ => Err("a data source can only be read".into()),
    }
}

async fn for_resource<T: Lifecycle>(
    request: Request,
    progress: Arc<Progress>,
    session: Arc<Session>,
) -> Result<()> {
    let object = || known_struct::<T>(&progress.base);
    let context = || Context::<T>::new(&progress, &session);
    match request {
        Request::Configure => drop(context().await?),
        Request::Check => {
            let check = Check::start(T::TABLE.name(), progress, &session).await?;
            let outcome = T::check(&check).await;
            check.finish(outcome)?;
        }
        Request::Validate(layout) => {
            let new = object()?;
            warn_of_unsent::<T>(&layout, &progress, new.to_values()?);
            new.validate()?;
            // An author's own `id` may need outputs, which are not there yet.
            locked(&progress.report).id =
                catch_unwind(AssertUnwindSafe(|| new.id().ok())).unwrap_or_default();
        }
        Request::Identify(id) => {
            let keys = T::from_id(&id)?.to_values()?;
            locked(&progress.report).state = Some(keys);
        }
        Request::Create => {
            let new = object()?;
            let context = context().await?;
            new.validate()?;
            context.save(&new.create(&context).await?);
        }
        Request::Update { old } => {
            let new = object()?;
            let old = read_struct(&old)?;
            let context = context().await?;
            new.validate()?;
            context.save(&new.update(old, &context).await?);
        }
        Request::Read => {
            let stored = object()?;
            let context = context().await?;
            match Lifecycle::read(stored, &context).await? {
                Some(found) => context.save(&found),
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
            progress.warn(warning.into());
            excused.push(path);
        }
    }
}
