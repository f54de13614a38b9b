//! Serves calls of any kind, for a relay.

use std::convert::Infallible;

use http::{Request, Response};
use tokio::net::UnixListener;
use tokio::sync::mpsc;
use tokio_stream::wrappers::{UnboundedReceiverStream, UnixListenerStream};
use tonic::body::Body;

use super::Identity;

impl Identity {
    /// Answers each call of the engine's with `answer`, for as long as the socket lasts.
    pub async fn serve<F>(
        self,
        listener: UnixListener,
        answer: impl Fn(Request<Body>) -> F + Clone + Send + Sync + 'static,
    ) where
        F: Future<Output = Response<Body>> + Send + 'static,
    {
        let service = tower::service_fn(move |request| {
            let response = answer(request);
            async move { Ok::<_, Infallible>(response.await) }
        });
        let server = tonic::transport::Server::builder();
        let Some(acceptor) = self.acceptor else {
            _ = server.serve_with_incoming(service, UnixListenerStream::new(listener)).await;
            return;
        };
        let (admit, admitted) = mpsc::unbounded_channel();
        tokio::spawn(server.serve_with_incoming(service, UnboundedReceiverStream::new(admitted)));
        while let Ok((stream, _)) = listener.accept().await {
            let handshake = acceptor.accept(stream);
            let admit = admit.clone();
            tokio::spawn(async move {
                handshake.await.map(|stream| admit.send(Ok::<_, std::io::Error>(stream)).is_ok())
            });
        }
    }
}
