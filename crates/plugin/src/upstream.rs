//! The real Terraform provider, as its caller sees it.

use bytes::Bytes;
use schema_engine::terraform::Protocol;
use tonic::Status;
use tonic::body::Body;

use crate::child::Handshake;
use crate::connection::{Connection, Ending, Lost};
use crate::error::StartError;
use crate::launch::SHUTDOWN;
use crate::wire::{Call, Fault};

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
        let five = "/tfplugin5.Provider/GetResourceIdentitySchemas";
        let six = "/tfplugin6.Provider/GetResourceIdentitySchemas";
        self.call_either([five, six], Bytes::new()).await
    }

    pub async fn read_resource(&self, request: Bytes) -> Result<Bytes, Fault> {
        let paths = ["/tfplugin5.Provider/ReadResource", "/tfplugin6.Provider/ReadResource"];
        self.call_either(paths, request).await
    }

    /// Asks the provider to give up its calls, as an engine does that is interrupted.
    pub async fn stop(&self) -> Result<Bytes, Fault> {
        let paths = ["/tfplugin5.Provider/Stop", "/tfplugin6.Provider/StopProvider"];
        self.call_either(paths, Bytes::new()).await
    }

    async fn call_either(
        &self,
        [five, six]: [&'static str; 2],
        request: Bytes,
    ) -> Result<Bytes, Fault> {
        let path = if self.protocol == Protocol::Five { five } else { six };
        self.connection.call(path, request).await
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
