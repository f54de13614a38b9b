//! gRPC messages as their bytes, so that fields which this crate does not declare are never lost.

use bytes::{Buf, BufMut, Bytes};
use tonic::Status;
use tonic::body::Body;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};

/// The most that a gRPC message can have. The usual limit is less than a large provider's schema.
pub(crate) const LARGEST_MESSAGE: usize = i32::MAX as usize;

pub struct Raw;

/// Answers a call that has one request and one response.
pub async fn unary<F>(
    request: http::Request<Body>,
    answer: impl Fn(Bytes) -> F + Send,
) -> http::Response<Body>
where
    F: Future<Output = Result<Bytes, Status>> + Send,
{
    let service = tower::service_fn(move |request: tonic::Request<Bytes>| {
        let response = answer(request.into_inner());
        async move { response.await.map(tonic::Response::new) }
    });
    tonic::server::Grpc::new(Raw)
        .max_decoding_message_size(LARGEST_MESSAGE)
        .unary(service, request)
        .await
}

impl Codec for Raw {
    type Encode = Bytes;
    type Decode = Bytes;
    type Encoder = Raw;
    type Decoder = Raw;

    fn encoder(&mut self) -> Raw {
        Raw
    }

    fn decoder(&mut self) -> Raw {
        Raw
    }
}

impl Encoder for Raw {
    type Item = Bytes;
    type Error = Status;

    fn encode(&mut self, message: Bytes, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put(message);
        Ok(())
    }
}

impl Decoder for Raw {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining())))
    }
}
