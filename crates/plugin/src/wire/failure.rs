//! The answer to a call that the proxy cannot complete.
//!
//! It is a response with an error in it, and no gRPC status: Pulumi's dynamic bridge takes most of
//! those for an empty success, and would drop the record of an object that is still there.

use bytes::Bytes;
use prost::Message;

use super::messages::Diagnostic;

/// Where the response of a call with one request and one response has its errors.
#[derive(Clone, Copy)]
pub enum ErrorField {
    Diagnostics(u32),
    /// A function's own kind of error.
    Function,
    /// Plain text, as the answer to a request to stop has.
    Text,
}

impl ErrorField {
    /// The field of the call at `path`. A stream has none, nor has a call that neither protocol had
    /// when this was written.
    pub fn of(path: &str) -> Option<ErrorField> {
        let method = ["/tfplugin5.Provider/", "/tfplugin6.Provider/"]
            .iter()
            .find_map(|start| path.strip_prefix(start))?;
        Some(match method {
            "Configure"
            | "ConfigureProvider"
            | "ValidateResourceTypeConfig"
            | "ValidateResourceConfig" => Self::Diagnostics(1),
            "ValidateDataSourceConfig"
            | "ValidateDataResourceConfig"
            | "ValidateListResourceConfig" => Self::Diagnostics(1),
            "ValidateEphemeralResourceConfig" | "OpenEphemeralResource" => Self::Diagnostics(1),
            "RenewEphemeralResource"
            | "CloseEphemeralResource"
            | "ValidateActionConfig"
            | "PlanAction" => Self::Diagnostics(1),
            "ValidateStateStoreConfig" | "ConfigureStateStore" | "UnlockState" | "DeleteState" => {
                Self::Diagnostics(1)
            }
            "GetMetadata"
            | "GetFunctions"
            | "GetResourceIdentitySchemas"
            | "GenerateResourceConfig" => Self::Diagnostics(2),
            "PrepareProviderConfig"
            | "ValidateProviderConfig"
            | "ReadDataSource"
            | "LockState"
            | "GetStates" => Self::Diagnostics(2),
            "UpgradeResourceState" | "UpgradeResourceIdentity" | "MoveResourceState" => {
                Self::Diagnostics(2)
            }
            "ReadResource" | "ImportResourceState" => Self::Diagnostics(2),
            "ApplyResourceChange" => Self::Diagnostics(3),
            "GetSchema" | "GetProviderSchema" | "PlanResourceChange" => Self::Diagnostics(4),
            "CallFunction" => Self::Function,
            "Stop" | "StopProvider" => Self::Text,
            _ => return None,
        })
    }

    /// What adds `diagnostic` to a response when it is put after it.
    pub fn holding(self, diagnostic: &Diagnostic) -> Bytes {
        match self {
            ErrorField::Diagnostics(tag) => nested(tag, &diagnostic.encode_to_vec()),
            ErrorField::Function => nested(2, &nested(1, diagnostic.detail.as_bytes())),
            ErrorField::Text => nested(1, diagnostic.detail.as_bytes()),
        }
    }

    /// The response. It has no state, so an engine keeps what it had recorded.
    pub fn response(self, cause: &str) -> Bytes {
        let detail = match self {
            ErrorField::Diagnostics(_) => cause.to_owned(),
            ErrorField::Function | ErrorField::Text => format!("schema-proxy: {cause}"),
        };
        self.holding(&Diagnostic::error("cannot complete the call", detail))
    }
}

/// A message whose one field has this number and this content.
fn nested(tag: u32, content: &[u8]) -> Bytes {
    let mut message = Vec::new();
    super::write_field(tag, content, &mut message);
    message.into()
}
