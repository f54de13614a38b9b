//! The real Terraform provider, as its caller sees it.

use bytes::Bytes;
use schema_engine::terraform::Protocol;
use tonic::Status;
use tonic::body::Body;

use crate::child::Handshake;
use crate::connection::{Connection, Ending, Lost};
use crate::error::StartError;
use crate::wire::{Call, Fault};

pub const SHUTDOWN: &str = "/plugin.GRPCController/Shutdown";

/// The real provider.
#[derive(Clone)]
pub struct Upstream {
    pub protocol: Protocol,
    connection: Connection,
    schema: Option<Bytes>,
}

impl Upstream {
    pub async fn connect(handshake: &Handshake, ending: Ending) -> Result<Upstream, StartError> {
        let connection =
            Connection::open(format!("unix://{}", handshake.socket.display()), ending).await?;
        Ok(Upstream { protocol: handshake.protocol, connection, schema: None })
    }

    /// Later calls for the schema get this response, and do not reach the provider.
    pub fn remember_schema(&mut self, response: Bytes) {
        self.schema = Some(response);
    }

    pub fn has_ended(&self) -> bool {
        self.connection.has_ended()
    }

    pub async fn call(&self, call: Call, request: Bytes) -> Result<Bytes, Fault> {
        match &self.schema {
            Some(schema) if call == Call::Schema => Ok(schema.clone()),
            _ => self.connection.call(call.path(self.protocol), request).await,
        }
    }

    /// Providers from before identities answer that the call is not implemented.
    pub async fn identity_schemas(&self) -> Result<Bytes, Fault> {
        let path = match self.protocol {
            Protocol::Five => "/tfplugin5.Provider/GetResourceIdentitySchemas",
            Protocol::Six => "/tfplugin6.Provider/GetResourceIdentitySchemas",
        };
        self.connection.call(path, Bytes::new()).await
    }

    /// Passes a call on as it is. See [`Connection::forward`].
    pub async fn forward(
        &self,
        request: http::Request<Body>,
        is_single: bool,
    ) -> Result<http::Response<Body>, Lost> {
        self.connection.forward(request, is_single).await
    }

    /// Reads what the provider prints, and drops it. A provider whose output nobody reads blocks in
    /// the end.
    pub async fn discard_output(self) -> Result<(), Status> {
        self.connection.drain("/plugin.GRPCStdio/StreamStdio").await
    }

    /// The provider may close the connection before it answers.
    pub async fn shut_down(&self) {
        _ = self.connection.unary(SHUTDOWN, Bytes::new()).await;
    }
}
