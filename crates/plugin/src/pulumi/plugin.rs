//! A plugin's process, and what it says of itself.

use std::convert::Infallible;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use bytes::Bytes;
use prost::Message;
use schema_engine::message::decode;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::ChildStdout;
use tokio::sync::watch;
use tonic::transport::server::TcpIncoming;

use super::Call;
use super::messages::{
    GetMappingRequest, GetMappingResponse, GetSchemaRequest, GetSchemaResponse, Parameter,
    ParameterizeRequest,
};
use crate::codec::Raw;
use crate::connection::{Connection, Ending};
use crate::error::{HandshakeFault, StartError, cannot};
use crate::folder::private_folder;
use crate::launch::listen;
use crate::supervised::{Reach, Supervised};
use crate::wire::Fault;

const GET_MAPPING: &str = "/pulumirpc.ResourceProvider/GetMapping";
const LONGEST_PORT_LINE: u64 = 64;
const MOST_PATIENCE: Duration = Duration::from_secs(120);

/// A plugin that has said where it listens.
pub struct Listening {
    pub process: Supervised,
    pub port: u16,
    /// The rest of its standard output, which somebody must read.
    pub output: BufReader<ChildStdout>,
}

/// Starts a plugin, and reads the port from its first line.
pub async fn start(
    command: Command,
    reach: Reach,
    scratch: Option<&Path>,
) -> Result<Listening, StartError> {
    let (process, mut output) = Supervised::spawn(command, reach, scratch)?;
    let mut line = String::new();
    _ = (&mut output).take(LONGEST_PORT_LINE).read_line(&mut line).await;
    match line.trim().parse() {
        Ok(port) => Ok(Listening { process, port, output }),
        Err(_) => Err(StartError::Handshake {
            program: process.name.clone(),
            fault: HandshakeFault::NoPort,
        }),
    }
}

pub async fn connect(port: u16, ending: Ending) -> Result<Connection, StartError> {
    Connection::open(format!("http://127.0.0.1:{port}"), ending).await
}

/// The plugin's mapping as JSON, which is empty if the plugin bridges no Terraform provider.
pub async fn mapping(plugin: &Connection) -> Result<Bytes, Fault> {
    let request = GetMappingRequest { key: "terraform".into() };
    match plugin.call(GET_MAPPING, request.encode_to_vec().into()).await {
        Ok(response) => Ok(decode::<GetMappingResponse>(&response)?.data),
        Err(Fault::Provider(status)) if status.code() == tonic::Code::Unimplemented => {
            Ok(Bytes::new())
        }
        Err(fault) => Err(fault),
    }
}

pub async fn schema(plugin: &Connection, request: GetSchemaRequest) -> Result<String, Fault> {
    let response = plugin.call(Call::GetSchema.path(), request.encode_to_vec().into()).await?;
    Ok(decode::<GetSchemaResponse>(&response)?.schema)
}

/// Starts the plugin for what `ask` wants to know. It is never configured, so it has no service to
/// talk to.
pub fn question<T, E: From<StartError>>(
    program: &Path,
    parameter: Option<Parameter>,
    ask: impl AsyncFnOnce(&Connection) -> Result<T, E>,
) -> Result<T, E> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(cannot("start"))?;
    let asking = async {
        let (plugin, _running) = start_alone(program, parameter).await?;
        ask(&plugin).await
    };
    let patient = async { tokio::time::timeout(MOST_PATIENCE, asking).await };
    runtime.block_on(patient).map_err(|_| StartError::Handshake {
        program: program.display().to_string(),
        fault: HandshakeFault::Silent(MOST_PATIENCE.as_secs()),
    })?
}

/// The plugin ends when its process and its scratch folder are dropped.
async fn start_alone(
    program: &Path,
    parameter: Option<Parameter>,
) -> Result<(Connection, (Supervised, TempDir)), StartError> {
    let (listener, engine_port) = listen().await.map_err(cannot("listen on loopback"))?;
    tokio::spawn(be_deaf_engine(listener));
    let scratch = private_folder().map_err(cannot("make a folder for the plugin"))?;
    let mut command = Command::new(program);
    command.arg(format!("127.0.0.1:{engine_port}")).env("TMPDIR", scratch.path());
    command.stdin(Stdio::null()).stderr(Stdio::null());
    // A bridge leaves its Terraform provider running.
    let Listening { process, port, mut output } =
        start(command, Reach::Group, Some(scratch.path())).await?;
    let plugin = connect(port, watch::channel(None).1).await?;
    tokio::spawn(async move { tokio::io::copy_buf(&mut output, &mut tokio::io::sink()).await });
    if parameter.is_some() {
        let request = ParameterizeRequest { value: parameter }.encode_to_vec();
        plugin.call(Call::Parameterize.path(), request.into()).await?;
    }
    Ok((plugin, (process, scratch)))
}

/// A plugin needs an engine to log to. This one answers every call with an empty message.
async fn be_deaf_engine(listener: tokio::net::TcpListener) {
    let service = tower::service_fn(|request: http::Request<tonic::body::Body>| async {
        let nothing = tower::service_fn(|_| async { Ok(tonic::Response::new(Bytes::new())) });
        Ok::<_, Infallible>(tonic::server::Grpc::new(Raw).unary(nothing, request).await)
    });
    _ = tonic::transport::Server::builder()
        .serve_with_incoming(service, TcpIncoming::from(listener))
        .await;
}
