//! A plugin's process, and its mapping to Terraform's names.

use std::convert::Infallible;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use bytes::Bytes;
use prost::Message;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{ChildStdout, Command};
use tokio::sync::watch;
use tonic::transport::server::TcpIncoming;

use super::messages::{GetMappingRequest, GetMappingResponse, Parameter, ParameterizeRequest};
use super::{Call, relay};
use crate::codec::Raw;
use crate::connection::{Connection, Ending};
use crate::wire::{Fault, decode};

const GET_MAPPING: &str = "/pulumirpc.ResourceProvider/GetMapping";
const LONGEST_PORT_LINE: u64 = 64;
const MOST_PATIENCE: Duration = Duration::from_secs(120);

/// A plugin's first line. Any other is not quoted, since nothing says what a broken program prints.
pub async fn read_port(output: &mut BufReader<ChildStdout>) -> Result<u16, String> {
    let mut line = String::new();
    _ = output.take(LONGEST_PORT_LINE).read_line(&mut line).await;
    line.trim().parse().map_err(|_| "it did not start by printing a port".to_owned())
}

pub async fn connect(port: u16, ending: Ending) -> Result<Connection, String> {
    Connection::open(format!("http://127.0.0.1:{port}"), ending).await
}

/// As JSON. It is empty if the plugin bridges no Terraform provider.
pub async fn mapping(plugin: &Connection) -> Result<Bytes, Fault> {
    let request = GetMappingRequest { key: "terraform".into() };
    match plugin.call(GET_MAPPING, request.encode_to_vec().into()).await {
        Ok(response) => Ok(decode::<GetMappingResponse>(&response)?.data),
        Err(Fault::Provider(status)) if status.code() == tonic::Code::Unimplemented => Ok(Bytes::new()),
        Err(fault) => Err(fault),
    }
}

/// Starts the plugin for that one question. It is never configured, so it has no service to talk to.
pub fn ask_for_mapping(program: &Path, parameter: Option<Parameter>) -> Result<Bytes, String> {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|error| error.to_string())?;
    let patient = async { tokio::time::timeout(MOST_PATIENCE, start_and_ask(program, parameter)).await };
    runtime.block_on(patient).map_err(|_| format!("it did not answer within {} s", MOST_PATIENCE.as_secs()))?
}

/// Ends a process group, since a bridge leaves its Terraform provider running.
struct Group(Option<Pid>);

impl Drop for Group {
    fn drop(&mut self) {
        _ = self.0.map(|leader| kill_process_group(leader, Signal::KILL));
    }
}

async fn start_and_ask(program: &Path, parameter: Option<Parameter>) -> Result<Bytes, String> {
    let (listener, engine_port) = relay::listen().await.map_err(|error| error.to_string())?;
    tokio::spawn(be_deaf_engine(listener));
    let scratch = crate::folder::private_folder().map_err(|error| error.to_string())?;
    let mut command = std::process::Command::new(program);
    command.arg(format!("127.0.0.1:{engine_port}")).env("TMPDIR", scratch.path()).process_group(0);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = Command::from(command).spawn().map_err(|error| error.to_string())?;
    let _group = Group(child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)));

    let mut output = BufReader::new(child.stdout.take().ok_or("it has no output")?);
    let plugin = connect(read_port(&mut output).await?, watch::channel(None).1).await?;
    tokio::spawn(async move { tokio::io::copy_buf(&mut output, &mut tokio::io::sink()).await });
    if parameter.is_some() {
        let request = ParameterizeRequest { value: parameter }.encode_to_vec();
        plugin.call(Call::Parameterize.path(), request.into()).await.map_err(|fault| fault.to_string())?;
    }
    mapping(&plugin).await.map_err(|fault| fault.to_string())
}

/// A plugin needs an engine to log to. This one answers every call with an empty message.
async fn be_deaf_engine(listener: tokio::net::TcpListener) {
    let service = tower::service_fn(|request: http::Request<tonic::body::Body>| async {
        let nothing = tower::service_fn(|_| async { Ok(tonic::Response::new(Bytes::new())) });
        Ok::<_, Infallible>(tonic::server::Grpc::new(Raw).unary(nothing, request).await)
    });
    _ = tonic::transport::Server::builder().serve_with_incoming(service, TcpIncoming::from(listener)).await;
}
