//! A service of JSON over HTTP, on loopback.

use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::Value;
use tiny_http::{Header, Response, Server};

/// The status and body for a method, a URL and a body. `None` is never answered.
pub(crate) type Route<S> = fn(&mut S, &str, &str, Value) -> Option<(u16, Value)>;

pub(crate) struct Mock<S> {
    server: Arc<Server>,
    state: Arc<Mutex<S>>,
}

impl<S: Default + Send + 'static> Mock<S> {
    pub(crate) fn new(route: Route<S>) -> Mock<S> {
        let mock =
            Mock { server: Server::http("127.0.0.1:0").unwrap().into(), state: Arc::default() };
        let server = mock.server.clone();
        let state = mock.state.clone();
        std::thread::spawn(move || {
            let mut unanswered = Vec::new();
            for mut request in server.incoming_requests() {
                let body = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                let answer = route(
                    &mut state.lock().unwrap(),
                    request.method().as_str(),
                    request.url(),
                    body,
                );
                let Some((status, body)) = answer else {
                    unanswered.push(request);
                    continue;
                };
                let json = Header::from_bytes("Content-Type", "application/json").unwrap();
                _ = request.respond(
                    Response::from_string(body.to_string())
                        .with_status_code(status)
                        .with_header(json),
                );
            }
        });
        mock
    }

    /// Host and port.
    pub(crate) fn address(&self) -> String {
        self.server.server_addr().to_string()
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, S> {
        self.state.lock().unwrap()
    }
}

impl<S> Drop for Mock<S> {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
