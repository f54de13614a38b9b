//! Runs a call of the author's on a thread of its own, within its time limit.
//!
//! So a call that blocks holds up neither the others nor the clock.

use std::sync::Arc;
use std::time::{Duration, Instant};

use schema_plugin::locked;
use schema_runtime::Map;
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::time::{timeout, timeout_at};

use crate::author::{Author, Request, Work};
use crate::failure::{Error, Result, panic_in, with_sources};
use crate::logging::{self, Subject};
use crate::progress::{Progress, Report};
use crate::session::Session;

/// How long a call that watches for its deadline has to end by itself.
const TO_WIND_UP: Duration = Duration::from_secs(10);
/// How long one that is cut off has to drop what it holds.
const TO_LET_GO: Duration = Duration::from_millis(250);

pub(crate) struct Call {
    pub(crate) request: Request,
    /// What the struct is read from.
    pub(crate) values: Map,
    pub(crate) session: Arc<Session>,
    pub(crate) limit: Option<Duration>,
    pub(crate) subject: Subject,
}

impl Call {
    pub(crate) async fn to(self, author: &dyn Author) -> Report {
        let Call { request, values, session, limit, subject } = self;
        let is_create = matches!(request, Request::Create);
        let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
        let progress = Arc::new(Progress::new(values, deadline, session.stop.clone()));
        let work = author.work(request, progress.clone(), session);
        let outcome = supervise(work, &progress, subject).await;

        let mut report = std::mem::take(&mut *locked(&progress.report));
        let passed = format!("its time limit of {:?} has passed", limit.unwrap_or_default());
        let error: Option<Error> = match outcome {
            Some(Ok(())) => None,
            Some(Err(error)) if progress.is_late() => {
                Some(format!("{passed}: {}", with_sources(&error)).into())
            }
            Some(Err(error)) => Some(error),
            None if is_create && report.state.is_none() => {
                Some(format!("{passed}. If the service has made the object, import it").into())
            }
            None => Some(passed.into()),
        };
        report.error = error.or(report.error);
        report
    }
}

/// How `work` has ended, unless it was cut off.
async fn supervise(work: Work, progress: &Progress, subject: Subject) -> Option<Result<()>> {
    let (cut, is_cut) = oneshot::channel();
    let runtime = Handle::current();
    let unless_cut = async move {
        tokio::select! {
            biased;
            outcome = work => Some(outcome),
            Ok(()) = is_cut => None,
        }
    };
    let mut thread = tokio::task::spawn_blocking(move || {
        logging::about(subject, || runtime.block_on(unless_cut))
    });
    let mut ended = match progress.deadline {
        Some(deadline) => timeout_at(deadline.into(), &mut thread).await.ok(),
        None => Some((&mut thread).await),
    };
    if ended.is_none() && progress.is_watching() {
        ended = timeout(TO_WIND_UP, &mut thread).await.ok();
    }
    if ended.is_none() {
        _ = cut.send(());
        ended = timeout(TO_LET_GO, thread).await.ok();
    }
    ended?.unwrap_or_else(|error| Some(Err(panic_in(error))))
}
