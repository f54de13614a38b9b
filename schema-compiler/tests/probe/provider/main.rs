//! A provider for the tests of `probe`. Its arguments are a folder for its notes, a protocol and a
//! major release.

#[cfg(unix)]
#[allow(dead_code)]
#[path = "../../../../schema-proxy/tests/support/wire.rs"]
mod wire;

#[cfg(unix)]
mod acme;
#[cfg(unix)]
mod mount;
#[cfg(unix)]
mod objects;
#[cfg(unix)]
mod releases;

#[cfg(unix)]
#[tokio::main(flavor = "current_thread")]
async fn main() {
    use bytes::Bytes;
    use tonic::{Request, Response, Status};

    let [_, notes, protocol, release] = &std::env::args().collect::<Vec<_>>()[..] else {
        panic!("three arguments")
    };
    let acme = acme::Acme {
        notes: notes.into(),
        protocol: protocol.parse().unwrap(),
        release: release.parse().unwrap(),
        is_configured: false.into(),
    };
    let acme = &*Box::leak(Box::new(acme));
    let socket = format!("{}/socket", std::env::var("PLUGIN_UNIX_SOCKET_DIR").unwrap());
    let listener = tokio::net::UnixListener::bind(&socket).unwrap();
    println!("1|{protocol}|unix|{socket}|grpc|");

    let service = tower::service_fn(move |request: http::Request<tonic::body::Body>| async move {
        let path = request.uri().path().to_owned();
        let handler = tower::service_fn(move |request: Request<Bytes>| {
            // A call that waits must not keep out the one that stops it.
            let path = path.clone();
            let work = tokio::task::spawn_blocking(move || acme.answer(&path, request.get_ref()));
            async {
                let answer = work.await.unwrap().ok_or_else(|| Status::unimplemented(""));
                answer.map(|bytes| Response::new(Bytes::from(bytes)))
            }
        });
        let mut server = tonic::server::Grpc::new(schema_plugin::codec::Raw);
        Ok::<_, std::convert::Infallible>(server.unary(handler, request).await)
    });
    let incoming = tokio_stream::wrappers::UnixListenerStream::new(listener);
    tonic::transport::Server::builder().serve_with_incoming(service, incoming).await.unwrap();
}

#[cfg(not(unix))]
fn main() {}
