//! What a provider sees of the world: an empty home, a few variables, and a stub on loopback.

mod authority;
pub(crate) mod jail;
pub(crate) mod namespace;
mod stub;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use authority::{AnyError, Authority};
use schema_overlay::probed::setup::{Reply, Setup};
use schema_plugin::error::cannot;
use schema_plugin::launch::MAGIC_COOKIE;
use stub::{Addresses, Listeners};
use tokio::net::TcpSocket;
use tokio::runtime::Runtime;

use crate::error::ProbeError;
use crate::service::{Models, SharedService};

const FIXED_ENVIRONMENT: &[(&str, &str)] = &[
    (MAGIC_COOKIE, "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"),
    ("PLUGIN_PROTOCOL_VERSIONS", "5,6"),
    ("PATH", "/usr/bin:/bin"),
    ("CHECKPOINT_DISABLE", "1"),
    // Each process has one call at a time, and a large provider would spend a third of it
    // collecting garbage.
    ("GOMAXPROCS", "1"),
    ("GOGC", "400"),
    ("GOMEMLIMIT", "1GiB"),
    ("TF_LOG_SDK", "off"),
    ("TF_LOG_SDK_FRAMEWORK", "off"),
    ("TF_LOG_SDK_HELPER_SCHEMA", "off"),
    ("TF_LOG_SDK_MUX", "off"),
    ("TF_LOG_SDK_PROTO", "off"),
];
const PROXY_VARIABLES: &[&str] =
    &["ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "all_proxy", "http_proxy", "https_proxy"];

/// What a process is started for.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'p> {
    /// It only plans, and shares one stub with the others.
    Plans,
    /// It is confined, in a network that its thread has to itself, and has a stub of its own.
    Applies(Option<&'p Arc<Models>>),
}

pub(crate) struct Sandbox {
    program: PathBuf,
    environment: Vec<(String, String)>,
    authority: Arc<Authority>,
    replies: Vec<Reply>,
    /// Every stub has these, each in its own network.
    addresses: Addresses,
}

impl Sandbox {
    pub(crate) fn new(program: &Path, setup: &Setup) -> Result<Sandbox, ProbeError> {
        // The provider starts in another folder.
        let program = std::path::absolute(program).map_err(cannot("find the provider"))?;
        Ok(Sandbox::with_shared_stub(program, setup).map_err(cannot("start the stub"))?)
    }

    /// The shared stub serves until this process ends.
    fn with_shared_stub(program: PathBuf, setup: &Setup) -> Result<Sandbox, AnyError> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listeners = runtime.block_on(Listeners::bind(Addresses::ANY_PORTS))?;
        let addresses = listeners.addresses()?;
        let authority = Arc::new(Authority::new()?);
        let mut replies = setup.replies.clone();
        replies.iter_mut().for_each(|reply| reply.body = addresses.fill_in(&reply.body));

        let serving =
            listeners.serve(authority.clone(), SharedService::new(replies.clone(), None))?;
        std::thread::Builder::new().spawn(move || runtime.block_on(serving))?;
        Ok(Sandbox {
            program,
            environment: setup.environment.clone(),
            authority,
            replies,
            addresses,
        })
    }

    /// Starts a stub that serves whenever `runtime` runs, and for as long as that is there.
    pub(crate) fn own_stub(
        &self,
        runtime: &Runtime,
        models: Option<&Arc<Models>>,
    ) -> Result<SharedService, AnyError> {
        let service = SharedService::new(self.replies.clone(), models.cloned());
        let listeners = runtime.block_on(Listeners::bind(self.addresses))?;
        runtime.spawn(listeners.serve(self.authority.clone(), service.clone())?);
        Ok(service)
    }

    /// Keeps the stub's ports in this thread's network from being drawn for a connection, while no
    /// stub listens there.
    pub(crate) fn reserve_ports(&self) -> Result<Vec<TcpSocket>, ProbeError> {
        Ok(self.addresses.reserve().map_err(cannot("start the stub"))?)
    }

    /// `text`, with the stub's addresses for its placeholders.
    pub(crate) fn fill_in(&self, text: &str) -> String {
        self.addresses.fill_in(text)
    }

    /// Starts nothing. `folder` is new, and the process's own.
    pub(crate) fn command(&self, folder: &Path, purpose: Purpose<'_>) -> std::io::Result<Command> {
        let home = folder.join("home");
        let certificate = folder.join("stub.pem");
        std::fs::create_dir(&home)?;
        std::fs::write(&certificate, &self.authority.certificate)?;

        let mut command = match purpose {
            Purpose::Plans => Command::new(&self.program),
            Purpose::Applies(_) => jail::command(&self.program, folder),
        };
        command.env_clear().current_dir(&home).stdin(Stdio::null());
        command.envs(FIXED_ENVIRONMENT.iter().copied());
        command.envs(self.environment.iter().map(|(name, value)| (name, self.fill_in(value))));
        // These come last, so that no overlay can undo them.
        command.env("HOME", &home).env("SSL_CERT_FILE", certificate).env("SSL_CERT_DIR", &home);
        command.envs(PROXY_VARIABLES.iter().map(|name| (name, self.fill_in("http://{http}"))));
        command.env_remove("NO_PROXY").env_remove("no_proxy");
        Ok(command)
    }
}
