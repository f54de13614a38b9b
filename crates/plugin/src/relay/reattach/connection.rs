//! One instance of a provider, as the engine sees it. The engine never says that it is done with
//! one.

use std::convert::Infallible;
use std::sync::{Arc, OnceLock, Weak};

use bytes::Bytes;
use schema_engine::message::decode;
use tokio::sync::Mutex;
use tonic::Status;
use tonic::body::Body;

use super::pool::{Pool, Process};
use crate::error::StartError;
use crate::relay::Handler;
use crate::relay::answer::{answer, refuse, respond};
use crate::upstream::Upstream;
use crate::wire::messages::{Diagnostic, ValidateResponse};
use crate::wire::{Call, Fault};

/// Where their processes are to be ended early, the connections that have been configured.
pub(super) type Elders<H> = Option<Arc<std::sync::Mutex<Vec<Weak<Connection<H>>>>>>;

pub(super) struct Connection<H> {
    pool: Arc<Pool>,
    handler: H,
    elders: Elders<H>,
    /// The request that configured it.
    configuration: OnceLock<Bytes>,
    /// The process that it has configured, unless that is retired.
    own: Mutex<Option<Arc<Process>>>,
}

impl<H: Handler> Connection<H> {
    pub(super) fn new(pool: Arc<Pool>, handler: H, elders: Elders<H>) -> Self {
        Connection { pool, handler, elders, configuration: OnceLock::new(), own: Mutex::default() }
    }

    pub(super) async fn serve(
        self: Arc<Self>,
        request: http::Request<Body>,
    ) -> Result<http::Response<Body>, Infallible> {
        let path = request.uri().path().to_owned();
        // The streams of output and of further connections belong to a process, and none is this
        // connection's yet.
        if path.starts_with("/plugin.") {
            return Ok(respond(Err(Status::unimplemented(""))).await);
        }
        let call = Call::at(&path, self.pool.protocol());
        // After a broken connection an engine dials again, and goes on as if that one were
        // configured.
        let needs_configuration =
            matches!(call, Some(Call::Plan | Call::Apply)) || path.ends_with("/ReadResource");
        if needs_configuration && self.configuration.get().is_none() {
            return Ok(
                refuse(&path, "this connection to the provider has not been configured").await
            );
        }
        let process = match self.process(call == Some(Call::Configure)).await {
            Ok(process) => process,
            Err(cause) => return Ok(refuse(&path, &cause.to_string()).await),
        };
        let response = answer(request, self.clone(), process.upstream.clone()).await;
        if call == Some(Call::Configure) {
            self.retire_elders();
        }
        Ok(response)
    }

    async fn process(&self, is_being_configured: bool) -> Result<Arc<Process>, StartError> {
        let mut own = self.own.lock().await;
        match (&*own, self.configuration.get()) {
            (Some(process), _) => Ok(process.clone()),
            (None, None) if is_being_configured => Ok(own.insert(self.pool.take().await?).clone()),
            (None, None) => {
                drop(own);
                self.pool.share().await
            }
            (None, Some(request)) => {
                let process = self.pool.take().await?;
                let response = process.upstream.call(Call::Configure, request.clone()).await?;
                let response: ValidateResponse = decode(&response).map_err(Fault::from)?;
                if response.diagnostics.iter().any(Diagnostic::is_error) {
                    return Err(StartError::RefusesConfiguration);
                }
                Ok(own.insert(process).clone())
            }
        }
    }

    /// An idle process with the same configuration is most likely from an earlier phase. If not, it
    /// is started again.
    fn retire_elders(self: &Arc<Self>) {
        let Some(mut elders) = self.elders.as_ref().and_then(|elders| elders.lock().ok()) else {
            return;
        };
        for elder in elders.iter().filter_map(Weak::upgrade) {
            if let Ok(mut own) = elder.own.try_lock() {
                own.take_if(|process| {
                    elder.configuration == self.configuration && Arc::strong_count(process) == 1
                });
            }
        }
        elders.push(Arc::downgrade(self));
    }
}

impl<H: Handler> Handler for Connection<H> {
    fn wants_calls(&self) -> bool {
        true
    }

    async fn answer(
        &self,
        upstream: &Upstream,
        call: Call,
        request: Bytes,
    ) -> Result<Bytes, Fault> {
        if call == Call::Configure {
            self.configuration.get_or_init(|| request.clone());
        }
        self.handler.answer(upstream, call, request).await
    }
}
