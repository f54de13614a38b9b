//! gRPC calls of one request and one response, straight on HTTP/2.
//!
//! A provider needs no more, and `tonic` would add over twenty crates to its author's build.

use std::pin::Pin;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use bytes::{BufMut, Bytes, BytesMut};
use h2::RecvStream;
use h2::client::SendRequest;
use h2::server::SendResponse;
use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue, Request, Response};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use schema_engine::message::{Malformed, malformed};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;

const GRPC: HeaderValue = HeaderValue::from_static("application/grpc");
const STATUS: &str = "grpc-status";
/// A message's frame starts with a byte that says whether it is compressed, and its length.
const FRAME_HEAD: usize = 5;
/// How much the other side may send before it hears back.
const WINDOW: u32 = 1 << 20;
const ESCAPED_IN_MESSAGES: &AsciiSet = &CONTROLS.add(b'%').add(b' ');

/// The failure of a call.
pub struct Status {
    pub code: Code,
    pub message: String,
    /// An encoded `google.rpc.Status`, or nothing.
    pub details: Bytes,
}

#[derive(Clone, Copy)]
pub enum Code {
    Unknown = 2,
    Unimplemented = 12,
}

impl Status {
    pub fn new(code: Code, message: impl Into<String>) -> Status {
        Status { code, message: message.into(), details: Bytes::new() }
    }

    fn headers(&self) -> HeaderMap {
        let mut headers = HeaderMap::from_iter([(CONTENT_TYPE, GRPC)]);
        headers.insert(STATUS, HeaderValue::from(self.code as u16));
        let message = utf8_percent_encode(&self.message, ESCAPED_IN_MESSAGES).to_string();
        let details = STANDARD_NO_PAD.encode(&self.details);
        for (name, text) in [("grpc-message", message), ("grpc-status-details-bin", details)] {
            if let Ok(value) = HeaderValue::try_from(text)
                && !value.is_empty()
            {
                headers.insert(name, value);
            }
        }
        headers
    }
}

pub type Answer = Pin<Box<dyn Future<Output = Result<Bytes, Status>> + Send>>;
pub type Handler = Box<dyn FnOnce(Bytes) -> Answer + Send>;

pub trait Service: Send + Sync {
    /// What answers the call at `path`, unless it is not implemented.
    fn route(self: Arc<Self>, path: &str) -> Option<Handler>;
}

pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<S: AsyncRead + AsyncWrite + Send + Unpin> Stream for S {}

/// Answers one connection's calls side by side, until it ends.
pub async fn serve(stream: Box<dyn Stream>, service: Arc<dyn Service>) -> Result<(), h2::Error> {
    let mut builder = h2::server::Builder::new();
    builder.initial_window_size(WINDOW).initial_connection_window_size(WINDOW);
    let mut connection = builder.handshake(stream).await?;
    while let Some(call) = connection.accept().await {
        let (request, sender) = call?;
        tokio::spawn(respond(service.clone(), request, sender));
    }
    Ok(())
}

async fn respond(
    service: Arc<dyn Service>,
    request: Request<RecvStream>,
    mut sender: SendResponse<Bytes>,
) -> Result<(), h2::Error> {
    let (head, mut body) = request.into_parts();
    let path = head.uri.path();
    let unsound = |cause: Malformed| Status::new(Code::Unknown, cause.to_string());
    // A stream that is not implemented never ends, so it is not read.
    let outcome = match service.route(path) {
        None => Err(Status::new(Code::Unimplemented, path)),
        Some(handler) => match unframed(receive(&mut body).await?) {
            Ok(message) => handler(message).await,
            Err(cause) => Err(unsound(cause)),
        },
    };
    let mut response = Response::new(());
    match outcome.and_then(|message| framed(&message).map_err(unsound)) {
        Ok(frame) => {
            response.headers_mut().insert(CONTENT_TYPE, GRPC);
            let mut stream = sender.send_response(response, false)?;
            stream.send_data(frame, false)?;
            let mut trailers = HeaderMap::new();
            trailers.insert(STATUS, HeaderValue::from(0));
            stream.send_trailers(trailers)
        }
        Err(status) => {
            *response.headers_mut() = status.headers();
            sender.send_response(response, true).map(drop)
        }
    }
}

async fn receive(body: &mut RecvStream) -> Result<Bytes, h2::Error> {
    let mut all = BytesMut::new();
    while let Some(chunk) = body.data().await {
        let chunk = chunk?;
        body.flow_control().release_capacity(chunk.len())?;
        all.put(chunk);
    }
    Ok(all.freeze())
}

pub(crate) fn framed(message: &[u8]) -> Result<Bytes, Malformed> {
    let length = u32::try_from(message.len()).map_err(malformed)?;
    Ok([&[0][..], &length.to_be_bytes(), message].concat().into())
}

pub(crate) fn unframed(frame: Bytes) -> Result<Bytes, Malformed> {
    match frame[..] {
        [0, a, b, c, d, ref message @ ..]
            if u32::from_be_bytes([a, b, c, d]) as usize == message.len() =>
        {
            Ok(frame.slice(FRAME_HEAD..))
        }
        _ => Err(malformed("it is compressed, or cut short")),
    }
}

/// A connection for calls whose response says nothing.
pub(crate) struct Client {
    address: String,
    sender: SendRequest<Bytes>,
}

impl Client {
    pub(crate) async fn connect(address: &str) -> Option<Client> {
        let stream = TcpStream::connect(address).await.ok()?;
        stream.set_nodelay(true).ok()?;
        let (sender, connection) =
            h2::client::handshake(Box::new(stream) as Box<dyn Stream>).await.ok()?;
        tokio::spawn(connection);
        Some(Client { address: address.to_owned(), sender })
    }

    /// Gives nothing unless the call has succeeded.
    pub(crate) async fn tell(&self, path: &str, message: &[u8]) -> Option<()> {
        let request = Request::post(format!("http://{}{path}", self.address))
            .header(CONTENT_TYPE, GRPC)
            .header("te", "trailers");
        let mut sender = self.sender.clone().ready().await.ok()?;
        let (response, mut stream) = sender.send_request(request.body(()).ok()?, false).ok()?;
        stream.send_data(framed(message).ok()?, true).ok()?;
        let mut body = response.await.ok()?.into_body();
        receive(&mut body).await.ok()?;
        let trailers = body.trailers().await.ok()??;
        (trailers.get(STATUS)? == "0").then_some(())
    }
}
