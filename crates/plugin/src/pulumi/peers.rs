//! The other plugins of one update. Each version and each configuration of a provider is a process
//! of its own.
//!
//! They find each other by a socket that is named after the engine's address. Nothing is written to
//! the disk.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};

use crate::folder::{Watched, all_private_folders};

/// The way to the others.
#[derive(Clone)]
pub struct Peers {
    own_socket: PathBuf,
}

impl Peers {
    /// Answers the others for as long as the folder is kept.
    pub fn join(
        engine_address: &str,
        answer: impl Fn(&str) -> Option<String> + Send + Sync + 'static,
    ) -> io::Result<(Peers, Watched)> {
        let folder = Watched::private_folder()?;
        let port = engine_address.rsplit(':').next().and_then(|port| port.parse::<u16>().ok());
        let own_socket = folder.path().join(format!("guard-{}", port.unwrap_or_default()));
        let listener = UnixListener::bind(&own_socket)?;
        let answer = Arc::new(answer);
        tokio::spawn(async move {
            while let Ok((mut stream, _)) = listener.accept().await {
                let answer = answer.clone();
                tokio::spawn(async move {
                    let question = receive(&mut stream).await?;
                    send(&mut stream, &answer(&question).unwrap_or_default()).await
                });
            }
        });
        Ok((Peers { own_socket }, folder))
    }

    /// What each of the others answers. One that has not understood answers nothing.
    pub async fn ask(&self, question: &str) -> io::Result<Vec<String>> {
        let mut answers = Vec::new();
        for folder in all_private_folders() {
            let socket = folder.join(self.own_socket.file_name().unwrap_or_default());
            if socket == self.own_socket {
                continue;
            }
            let Ok(mut stream) = UnixStream::connect(socket).await else { continue };
            send(&mut stream, question).await?;
            answers.push(receive(&mut stream).await?);
        }
        Ok(answers)
    }
}

async fn send(stream: &mut UnixStream, text: &str) -> io::Result<()> {
    stream.write_all(text.as_bytes()).await?;
    stream.shutdown().await
}

async fn receive(stream: &mut UnixStream) -> io::Result<String> {
    let mut text = String::new();
    stream.read_to_string(&mut text).await?;
    Ok(text)
}
