//! What a provider sees of the world: an empty home, a few variables, and a stub on loopback.

pub(crate) mod namespace;
mod stub;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use schema_overlay::probed::setup::Setup;
use schema_plugin::child::MAGIC_COOKIE;
use schema_plugin::error::cannot;
use stub::Stub;

use crate::error::ProbeError;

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

pub(crate) struct Sandbox {
    program: PathBuf,
    environment: Vec<(String, String)>,
    stub: Stub,
}

impl Sandbox {
    pub(crate) fn new(program: &Path, setup: &Setup) -> Result<Sandbox, ProbeError> {
        // The provider starts in another folder.
        let program = std::path::absolute(program).map_err(cannot("find the provider"))?;
        let stub = Stub::start(&setup.replies).map_err(cannot("start the stub"))?;
        Ok(Sandbox { program, environment: setup.environment.clone(), stub })
    }

    /// `text`, with the stub's addresses for its placeholders.
    pub(crate) fn fill_in(&self, text: &str) -> String {
        self.stub.addresses.fill_in(text)
    }

    /// Starts nothing. `folder` is new, and the process's own.
    pub(crate) fn command(&self, folder: &Path) -> std::io::Result<Command> {
        let home = folder.join("home");
        let certificate = folder.join("stub.pem");
        std::fs::create_dir(&home)?;
        std::fs::write(&certificate, &self.stub.certificate)?;

        let mut command = Command::new(&self.program);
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
