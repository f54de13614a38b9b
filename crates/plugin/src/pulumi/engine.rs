//! The engine, as a plugin sees it.

use prost::Message;
use tokio::sync::OnceCell;

use super::messages::{LogRequest, Severity};
use crate::unary::Client;

const LOG: &str = "/pulumirpc.Engine/Log";

pub struct Engine {
    address: String,
    connection: OnceCell<Client>,
}

impl Engine {
    /// The engine at `address`, which is a plugin's last argument.
    pub fn at(address: &str) -> Engine {
        Engine { address: address.to_owned(), connection: OnceCell::new() }
    }

    /// Says whether the engine has taken it. It shows nothing that a plugin prints.
    pub async fn warn(&self, urn: &str, message: &str) -> bool {
        self.log(Severity::Warning, urn, message).await
    }

    /// A line that only `--debug` shows.
    pub async fn debug(&self, urn: &str, message: &str) -> bool {
        self.log(Severity::Debug, urn, message).await
    }

    async fn log(&self, severity: Severity, urn: &str, message: &str) -> bool {
        let connect = async || Client::connect(&self.address).await.ok_or(());
        let Ok(client) = self.connection.get_or_try_init(connect).await else { return false };
        let request =
            LogRequest { severity: severity.into(), message: message.into(), urn: urn.into() };
        client.tell(LOG, &request.encode_to_vec()).await.is_some()
    }
}
