//! The engine, as a plugin sees it.

use prost::Message;
use tokio::sync::{OnceCell, watch};

use super::messages::{LogRequest, Severity};
use crate::connection::Connection;

const LOG: &str = "/pulumirpc.Engine/Log";

pub struct Engine {
    address: String,
    connection: OnceCell<Connection>,
}

impl Engine {
    /// The engine at `address`, which is a plugin's last argument.
    pub fn at(address: &str) -> Engine {
        Engine { address: address.to_owned(), connection: OnceCell::new() }
    }

    /// Says whether the engine has taken it. It shows nothing that a plugin prints.
    pub async fn warn(&self, urn: &str, message: &str) -> bool {
        let open = || Connection::open(format!("http://{}", self.address), watch::channel(None).1);
        let Ok(connection) = self.connection.get_or_try_init(open).await else { return false };
        let request = LogRequest {
            severity: Severity::Warning.into(),
            message: message.into(),
            urn: urn.into(),
        };
        connection.unary(LOG, request.encode_to_vec().into()).await.is_ok()
    }
}
