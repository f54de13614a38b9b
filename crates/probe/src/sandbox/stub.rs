//! The only server that a provider can reach. It hands each request to a [`Service`].

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;

use bytes::Bytes;
use http::Method;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpSocket};
use tokio_rustls::TlsAcceptor;

use super::authority::{AnyError, Authority};
use crate::service::{Request, SharedService};

#[derive(Clone, Copy)]
pub(super) struct Addresses {
    plain: SocketAddr,
    secure: SocketAddr,
}

impl Addresses {
    /// Sockets that are bound and do not listen, so that a stub can still be bound beside them.
    pub(super) fn reserve(self) -> io::Result<Vec<TcpSocket>> {
        let mut sockets = Vec::new();
        for address in [self.plain, self.secure] {
            let socket = TcpSocket::new_v4()?;
            socket.set_reuseaddr(true)?;
            socket.bind(address)?;
            sockets.push(socket);
        }
        Ok(sockets)
    }

    pub(super) const ANY_PORTS: Addresses = {
        let any = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);
        Addresses { plain: any, secure: any }
    };

    pub(super) fn fill_in(&self, text: &str) -> String {
        text.replace("{http}", &self.plain.to_string()).replace("{https}", &self.secure.to_string())
    }
}

/// Two ports on loopback, one of them with TLS.
pub(super) struct Listeners {
    plain: TcpListener,
    secure: TcpListener,
}

#[derive(Clone)]
struct Server {
    authority: Arc<Authority>,
    service: SharedService,
    /// The host that the provider takes this connection to lead to, where it has asked for a tunnel.
    tunnel_to: Option<String>,
}

impl Listeners {
    pub(super) async fn bind(addresses: Addresses) -> io::Result<Listeners> {
        let plain = TcpListener::bind(addresses.plain).await?;
        let secure = TcpListener::bind(addresses.secure).await?;
        Ok(Listeners { plain, secure })
    }

    pub(super) fn addresses(&self) -> io::Result<Addresses> {
        Ok(Addresses { plain: self.plain.local_addr()?, secure: self.secure.local_addr()? })
    }

    /// The work of serving, which never ends.
    pub(super) fn serve(
        self,
        authority: Arc<Authority>,
        service: SharedService,
    ) -> Result<impl Future<Output = ()> + Send + use<>, AnyError> {
        let acceptor = authority.acceptor(&["localhost", &Ipv4Addr::LOCALHOST.to_string()])?;
        let server = Server { authority, service, tunnel_to: None };
        Ok(async move {
            tokio::join!(
                server.accept(self.plain, None),
                server.accept(self.secure, Some(acceptor))
            );
        })
    }
}

impl Server {
    async fn accept(&self, listener: TcpListener, tls: Option<TlsAcceptor>) {
        while let Ok((connection, _)) = listener.accept().await {
            _ = connection.set_nodelay(true);
            tokio::spawn(self.clone().serve(connection, tls.clone()));
        }
    }

    /// It is boxed because a tunnel's connection is served from within another.
    fn serve(
        self,
        connection: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        tls: Option<TlsAcceptor>,
    ) -> Pin<Box<dyn Future<Output = ()> + Send>> {
        Box::pin(async move {
            let Some(tls) = tls else { return self.serve_http(connection).await };
            if let Ok(connection) = tls.accept(connection).await {
                self.serve_http(connection).await;
            }
        })
    }

    async fn serve_http(self, connection: impl AsyncRead + AsyncWrite + Unpin + Send + 'static) {
        let service = hyper::service::service_fn(move |request| self.clone().answer(request));
        // What a provider does with its own connection is no concern of the probe's.
        _ = hyper::server::conn::http1::Builder::new()
            .serve_connection(TokioIo::new(connection), service)
            .with_upgrades()
            .await;
    }

    async fn answer(
        self,
        request: http::Request<Incoming>,
    ) -> Result<http::Response<Full<Bytes>>, Infallible> {
        if request.method() == Method::CONNECT && self.service.lock().stands_in_for_any_host() {
            tokio::spawn(self.tunnel(request));
            return Ok(http::Response::default());
        }
        let (head, body) = request.into_parts();
        let body = body.collect().await.map(|whole| whole.to_bytes()).unwrap_or_default();
        // A request that names a host has come here as to a proxy.
        let host = head.uri.host().map(str::to_owned).or(self.tunnel_to);
        let request = Request::new(head, host, &body);
        Ok(self.service.lock().answer(&request).map(Full::from))
    }

    /// The tunnel ends here too, under the name that was asked for.
    async fn tunnel(self, request: http::Request<Incoming>) {
        let host = request.uri().host().unwrap_or_default().to_owned();
        let Ok(tls) = self.authority.acceptor(&[&host]) else { return };
        let Ok(connection) = hyper::upgrade::on(request).await else { return };
        Server { tunnel_to: Some(host), ..self }.serve(TokioIo::new(connection), Some(tls)).await;
    }
}
