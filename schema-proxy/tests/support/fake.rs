//! A provider whose answers are a closure in the test. `child.sh` is its process.

use std::convert::Infallible;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use schema_plugin::codec::Raw;
use tempfile::TempDir;
use tokio::runtime::Builder;
use tokio::sync::oneshot;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::UnixListenerStream;
use tonic::transport::{Channel, Server};
use tonic::{Request, Response, Status, Streaming};

use super::{Ran, own_platform};

pub(crate) const ADDRESS: &str = "example.test/toys/toy";
pub(crate) type Answer = Result<Vec<u8>, Status>;
type Calls = Arc<Mutex<Vec<(String, Vec<u8>)>>>;

pub(crate) struct Fake {
    folder: TempDir,
    calls: Calls,
    /// Dropping it closes every connection.
    life: Option<oneshot::Sender<()>>,
}

impl Fake {
    /// `answer` gets the method's name and each message of a call in turn.
    pub(crate) fn new(answer: impl Fn(&str, &[u8]) -> Answer + Send + Sync + 'static) -> Fake {
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        let stop = folder.path().join("stop");
        let calls = Calls::default();
        Ran::of(Command::new("mkfifo").arg(&stop)).succeeds();
        let listener =
            std::os::unix::net::UnixListener::bind(folder.path().join("socket")).unwrap();
        listener.set_nonblocking(true).unwrap();

        let log = calls.clone();
        let answer = Arc::new(move |method: &str, message: Bytes| {
            log.lock().unwrap().push((method.to_owned(), message.to_vec()));
            if method == "Shutdown" {
                end_process(&stop, 0);
                return Ok(Bytes::new());
            }
            answer(method, &message).map(Bytes::from)
        });
        let service = tower::service_fn(move |request: http::Request<tonic::body::Body>| {
            let answer = answer.clone();
            let method = request.uri().path().rsplit('/').next().unwrap().to_owned();
            let handler = tower::service_fn(move |request: Request<Streaming<Bytes>>| {
                let answer = answer.clone();
                let method = method.clone();
                let answers = request.into_inner().then(move |message| {
                    let answer = answer.clone();
                    let method = method.clone();
                    async {
                        tokio::task::spawn_blocking(move || answer(&method, message?))
                            .await
                            .unwrap()
                    }
                });
                async { Ok(Response::new(answers)) }
            });
            let mut server = tonic::server::Grpc::new(Raw).max_decoding_message_size(usize::MAX);
            async move { Ok::<_, Infallible>(server.streaming(handler, request).await) }
        });
        let (life, death) = oneshot::channel();
        std::thread::spawn(move || {
            Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
                let incoming =
                    UnixListenerStream::new(tokio::net::UnixListener::from_std(listener).unwrap());
                tokio::spawn(Server::builder().serve_with_incoming(service, incoming));
                _ = death.await;
            })
        });
        Fake { folder, calls, life: Some(life) }
    }

    /// For the variable `FAKE`.
    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn requests(&self, method: &str) -> Vec<Vec<u8>> {
        self.calls
            .lock()
            .unwrap()
            .iter()
            .filter(|(name, _)| name == method)
            .map(|(_, bytes)| bytes.clone())
            .collect()
    }

    pub(crate) fn crash(&mut self, status: u8) {
        end_process(&self.folder().join("stop"), status);
        self.life = None;
    }

    /// The process that was started last.
    pub(crate) fn pid(&self) -> Option<u32> {
        fs::read_to_string(self.folder().join("pid")).ok()?.trim().parse().ok()
    }

    /// A mirror that holds it.
    pub(crate) fn mirror(&self) -> PathBuf {
        let mirror = self.folder().join("mirror");
        link_child(
            &mirror
                .join(ADDRESS)
                .join("2.0.0")
                .join(own_platform())
                .join("terraform-provider-toy_v2.0.0"),
        );
        mirror
    }
}

pub(crate) fn link_child(program: &Path) {
    fs::create_dir_all(program.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(
        concat!(env!("CARGO_MANIFEST_DIR"), "/../schema-proxy/tests/support/child.sh"),
        program,
    )
    .unwrap();
}

fn end_process(stop: &Path, status: u8) {
    // Opened for reading too, a named pipe does not wait for the other end.
    let pipe = File::options().read(true).write(true).open(stop);
    _ = pipe.and_then(|mut pipe| pipe.write_all(format!("{status}\n").as_bytes()));
}

/// A call in which both sides may send any number of messages.
pub(crate) async fn open(
    channel: Channel,
    path: &str,
    messages: impl tokio_stream::Stream<Item = Bytes> + Send + 'static,
) -> Result<Streaming<Bytes>, Status> {
    let mut client = tonic::client::Grpc::new(channel).max_decoding_message_size(usize::MAX);
    client.ready().await.map_err(|error| Status::from_error(error.into()))?;
    Ok(client.streaming(Request::new(messages), path.parse().unwrap(), Raw).await?.into_inner())
}
