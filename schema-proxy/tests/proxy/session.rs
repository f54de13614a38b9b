//! One run of a proxy, started as an engine starts it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use bytes::Bytes;
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};
use tonic::transport::{Channel, Endpoint};

use crate::support::fake::{self, Answer, Fake};
use crate::support::wire::{dynamic, field};
use crate::support::{PATIENCE, children_of, eventually, example, is_running, toy};

pub(crate) struct Session {
    pub(crate) fake: Fake,
    pub(crate) process: Child,
    pub(crate) runtime: Runtime,
    first_line: std::sync::OnceLock<String>,
    output: std::sync::Mutex<BufReader<std::process::ChildStdout>>,
    channel: std::sync::OnceLock<Channel>,
}

impl Session {
    pub(crate) fn toy() -> Session {
        Session::of(toy::answer)
    }

    pub(crate) fn of(answer: impl Fn(&str, &[u8]) -> Answer + Send + Sync + 'static) -> Session {
        Session::start(Fake::new(answer), "2.0.0", &[])
    }

    /// Only the proxy's own name has the version, as where a provider was built by hand.
    pub(crate) fn start(fake: Fake, version: &str, environment: &[(&str, &str)]) -> Session {
        let folder = fake.folder();
        let sockets = fake.folder().join("sockets");
        let program = folder.join(format!("terraform-provider-toy_v{version}"));
        fake::link_child(&folder.join("upstream/terraform-provider-toy"));
        std::os::unix::fs::symlink(example("toy_tables"), &program).unwrap();
        fs::create_dir(&sockets).unwrap();
        let mut command = Command::new(program);
        command.env_clear().env("PATH", "/usr/bin:/bin").env("FAKE", folder).env("TMPDIR", sockets);
        command.env("TF_PLUGIN_MAGIC_COOKIE", "any").envs(environment.iter().copied());
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(File::create(folder.join("log")).unwrap());
        let mut process = command.spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap()).into();
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        Session {
            fake,
            process,
            runtime,
            output,
            first_line: Default::default(),
            channel: Default::default(),
        }
    }

    /// The handshake, or why there is none.
    pub(crate) fn first_line(&self) -> &str {
        self.first_line.get_or_init(|| self.next_line())
    }

    pub(crate) fn next_line(&self) -> String {
        let mut line = String::new();
        self.output.lock().unwrap().read_line(&mut line).unwrap();
        line.trim_end().to_owned()
    }

    pub(crate) fn socket(&self) -> PathBuf {
        self.first_line()
            .split('|')
            .nth(3)
            .unwrap_or_else(|| panic!("{}", self.first_line()))
            .into()
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(self.fake.folder().join("log")).unwrap()
    }

    pub(crate) fn channel(&self) -> Channel {
        let endpoint =
            || Endpoint::from_shared(format!("unix://{}", self.socket().display())).unwrap();
        self.channel.get_or_init(|| self.runtime.block_on(endpoint().connect()).unwrap()).clone()
    }

    pub(crate) fn call_at(&self, path: &str, request: &[u8]) -> Answer {
        let channel = self.channel();
        let request = tokio_stream::once(Bytes::copy_from_slice(request));
        let call = async {
            Ok(fake::open(channel, path, request).await?.message().await?.unwrap().to_vec())
        };
        self.runtime
            .block_on(async { tokio::time::timeout(PATIENCE, call).await.expect("no answer") })
    }

    pub(crate) fn call(&self, method: &str, request: &[u8]) -> Answer {
        self.call_at(&format!("/tfplugin6.Provider/{method}"), request)
    }

    /// The proxy's children: the provider and the watchdog.
    pub(crate) fn family(&self) -> Vec<u32> {
        self.first_line();
        let children = children_of(self.process.id());
        assert!(children.contains(&self.fake.pid().unwrap()));
        children
    }

    pub(crate) fn exit_code(&mut self) -> Option<i32> {
        eventually("the proxy ends", || self.process.try_wait().unwrap().is_some());
        self.process.wait().unwrap().code()
    }

    #[track_caller]
    pub(crate) fn leaves_nothing(&self, family: &[u32]) {
        eventually("no process is left", || {
            !family.iter().copied().chain(self.fake.pid()).any(is_running)
        });
        eventually("no socket is left", || {
            self.fake.folder().join("sockets").read_dir().unwrap().next().is_none()
        });
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// A request to plan or apply.
pub(crate) fn change(prior: &Value, next: &Value, config: &Value) -> Vec<u8> {
    [field(1, "toy_box"), dynamic(2, prior), dynamic(3, next), dynamic(4, config)].concat()
}
