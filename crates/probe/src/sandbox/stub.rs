//! The only service that a provider can reach. It gives canned replies, and refuses all else.

use std::convert::Infallible;
use std::error::Error;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Request, Response, StatusCode};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use rustls::ServerConfig;
use rustls::pki_types::PrivateKeyDer;
use schema_overlay::probed::setup::Reply;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

/// No client tries a bad request again.
const REFUSED: StatusCode = StatusCode::BAD_REQUEST;
const REFUSAL: &str =
    r#"{"error":{"code":400,"message":"the probe's stub has no reply to this request"}}"#;

/// A server that stands in for every service, until the process ends.
pub(super) struct Stub {
    pub(super) addresses: Addresses,
    /// In PEM.
    pub(super) certificate: String,
}

#[derive(Clone, Copy)]
pub(super) struct Addresses {
    plain: SocketAddr,
    secure: SocketAddr,
}

impl Addresses {
    pub(super) fn fill_in(&self, text: &str) -> String {
        text.replace("{http}", &self.plain.to_string()).replace("{https}", &self.secure.to_string())
    }
}

impl Stub {
    pub(super) fn start(replies: &[Reply]) -> Result<Stub, Box<dyn Error + Send + Sync>> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listen = || runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)));
        let plain = listen()?;
        let secure = listen()?;
        let addresses = Addresses { plain: plain.local_addr()?, secure: secure.local_addr()? };
        let (acceptor, certificate) = identity()?;

        let filled_in =
            |reply: &Reply| Reply { body: addresses.fill_in(&reply.body), ..reply.clone() };
        let replies: Arc<[Reply]> = replies.iter().map(filled_in).collect();
        let serving = async move {
            tokio::join!(
                accept(plain, None, replies.clone()),
                accept(secure, Some(acceptor), replies)
            );
        };
        std::thread::Builder::new().spawn(move || runtime.block_on(serving))?;
        Ok(Stub { addresses, certificate })
    }
}

fn identity() -> Result<(TlsAcceptor, String), Box<dyn Error + Send + Sync>> {
    let own = rcgen::generate_simple_self_signed([
        "localhost".to_owned(),
        Ipv4Addr::LOCALHOST.to_string(),
    ])?;
    let config =
        ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(
                vec![own.cert.der().clone()],
                PrivateKeyDer::Pkcs8(own.signing_key.serialize_der().into()),
            )?;
    Ok((Arc::new(config).into(), own.cert.pem()))
}

async fn accept(listener: TcpListener, tls: Option<TlsAcceptor>, replies: Arc<[Reply]>) {
    while let Ok((connection, _)) = listener.accept().await {
        let tls = tls.clone();
        let replies = replies.clone();
        tokio::spawn(async move {
            let Some(tls) = tls else { return serve(connection, &replies).await };
            if let Ok(connection) = tls.accept(connection).await {
                serve(connection, &replies).await;
            }
        });
    }
}

async fn serve(connection: impl AsyncRead + AsyncWrite + Unpin, replies: &[Reply]) {
    let service = hyper::service::service_fn(|request| answer(request, replies));
    // What a provider does with its own connection is no concern of the probe's.
    _ = hyper::server::conn::http1::Builder::new()
        .serve_connection(TokioIo::new(connection), service)
        .await;
}

async fn answer(
    request: Request<Incoming>,
    replies: &[Reply],
) -> Result<Response<Full<Bytes>>, Infallible> {
    let (head, body) = request.into_parts();
    _ = body.collect().await;
    // A request for another host has come here as to a proxy.
    let is_own = head.uri.host().is_none();
    let (status, body) = match replies
        .iter()
        .find(|reply| is_own && reply.path.matches(head.uri.path()))
    {
        Some(reply) => (StatusCode::from_u16(reply.status).unwrap_or(REFUSED), reply.body.clone()),
        None => (REFUSED, REFUSAL.to_owned()),
    };
    let kind = if body.trim_start().starts_with('<') { "text/xml" } else { "application/json" };
    let mut response = Response::new(Full::from(body));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    Ok(response)
}
