//! Gives a program's resources aliases that its source does not have.
//!
//! The engine tells a language host, or the provider of a component, where its *monitor* listens.
//! They are told of a relay instead, which adds the alias as the resource is registered.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use prost::Message;
use schema_engine::message::decode;
use schema_runtime::document::pulumi::Urn;
use tokio::sync::watch;
use tonic::Status;
use tonic::body::Body;
use tonic::transport::server::TcpIncoming;

use crate::connection::Connection;
use crate::launch::listen;
use crate::locked;
use crate::unary::{framed, unframed};
use crate::wire::{Fault, edited};

const RUN: &str = "/pulumirpc.LanguageRuntime/Run";
const REGISTER: &str = "/pulumirpc.ResourceMonitor/RegisterResource";
const STACK_TYPE: &str = "pulumi:pulumi:Stack";

#[derive(Message)]
struct RunRequest {
    #[prost(string, tag = "9")]
    monitor_address: String,
}

#[derive(Message)]
struct ConstructRequest {
    #[prost(string, tag = "6")]
    monitor_address: String,
}

#[derive(Message)]
struct RegisterRequest {
    #[prost(string, tag = "1")]
    type_name: String,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(string, tag = "3")]
    parent: String,
    #[prost(string, repeated, tag = "15")]
    alias_urns: Vec<String>,
}

/// What tells a resource from the others of its stack: its parents' types, its type and its name.
type Key = [String; 3];

/// The former URN of each resource that is to be moved.
#[derive(Clone, Default)]
pub struct Aliases(Arc<Mutex<HashMap<Key, String>>>);

impl Aliases {
    /// Takes these pairs of an old and a new URN in place of any others.
    pub fn set<'u>(&self, moves: impl Iterator<Item = [&'u str; 2]>) {
        let mut all = locked(&self.0);
        all.clear();
        for [from, to] in moves {
            if let Some(Urn { parent, type_name, name }) = Urn::parse(to) {
                all.insert([parent, type_name, name].map(str::to_owned), from.to_owned());
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        locked(&self.0).is_empty()
    }

    /// Stands in front of the language host at `address`, and gives its own port.
    pub async fn relay_language_host(&self, address: &str) -> Result<u16, Fault> {
        let aliases = self.clone();
        let edit = move |request: Bytes| {
            let aliases = aliases.clone();
            async move {
                let RunRequest { monitor_address } = decode(&request)?;
                let monitor_address = aliases.relay_monitor(&monitor_address).await?;
                Ok(edited(&request, &RunRequest { monitor_address }))
            }
        };
        interpose(address, RUN, edit).await
    }

    /// A request to construct a component, whose children then get their aliases too.
    pub async fn for_component(&self, request: Bytes) -> Result<Bytes, Fault> {
        if self.is_empty() {
            return Ok(request);
        }
        let ConstructRequest { monitor_address } = decode(&request)?;
        let monitor_address = self.relay_monitor(&monitor_address).await?;
        Ok(edited(&request, &ConstructRequest { monitor_address }))
    }

    async fn relay_monitor(&self, address: &str) -> Result<String, Fault> {
        let aliases = self.clone();
        let edit = move |request: Bytes| std::future::ready(aliases.registration(request));
        Ok(format!("127.0.0.1:{}", interpose(address, REGISTER, edit).await?))
    }

    fn registration(&self, request: Bytes) -> Result<Bytes, Fault> {
        let RegisterRequest { type_name, name, parent, .. } = decode(&request)?;
        let parent_types = match Urn::parse(&parent) {
            None | Some(Urn { parent: "", type_name: STACK_TYPE, .. }) => String::new(),
            Some(Urn { parent: "", type_name, .. }) => type_name.to_owned(),
            Some(Urn { parent, type_name, .. }) => format!("{parent}${type_name}"),
        };
        let former = locked(&self.0).get(&[parent_types, type_name, name]).cloned();
        let edit = RegisterRequest { alias_urns: Vec::from_iter(former), ..Default::default() };
        Ok(edited(&request, &edit))
    }
}

/// Relays all calls to `address`, with the requests of the one at `path` edited. Gives its port.
async fn interpose<F>(
    address: &str,
    path: &'static str,
    edit: impl Fn(Bytes) -> F + Clone + Send + Sync + 'static,
) -> Result<u16, Fault>
where
    F: Future<Output = Result<Bytes, Fault>> + Send,
{
    let target = Connection::open(format!("http://{address}"), watch::channel(None).1).await;
    let target = target.map_err(|error| Fault::Proxy(error.to_string()))?;
    let (listener, port) = listen().await.map_err(|error| Fault::Proxy(error.to_string()))?;
    let service = tower::service_fn(move |request: http::Request<Body>| {
        let target = target.clone();
        let edit = edit.clone();
        async move {
            let relayed = async {
                let is_edited = request.uri().path() == path;
                let request = if is_edited { with_edit(request, edit).await? } else { request };
                target.forward(request, false).await.map_err(|lost| Fault::Proxy(lost.to_string()))
            };
            let failed = |fault| Status::unavailable(format!("schema-proxy: {fault}")).into_http();
            Ok::<_, Infallible>(relayed.await.unwrap_or_else(failed))
        }
    });
    let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
    tokio::spawn(tonic::transport::Server::builder().serve_with_incoming(service, incoming));
    Ok(port)
}

/// Keeps the headers, by which the engine tells which language it serves.
async fn with_edit<F: Future<Output = Result<Bytes, Fault>>>(
    request: http::Request<Body>,
    edit: impl Fn(Bytes) -> F,
) -> Result<http::Request<Body>, Fault> {
    let (mut head, body) = request.into_parts();
    let frame = body.collect().await.map_err(Fault::Provider)?.to_bytes();
    let frame = framed(&edit(unframed(frame)?).await?)?;
    head.headers.remove(http::header::CONTENT_LENGTH);
    Ok(http::Request::from_parts(head, Body::new(Full::new(frame))))
}
