//! Pulumi's plugin protocol: plain gRPC on loopback, with values as `protobuf.Struct`.

pub mod engine;
pub mod home;
pub mod messages;
#[cfg(feature = "client")]
pub mod monitor;
pub mod peers;
#[cfg(feature = "client")]
pub mod plugin;
#[cfg(feature = "client")]
pub mod relay;

/// The calls that a handler may read or edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    Handshake,
    Parameterize,
    GetSchema,
    Configure,
    Check,
    Diff,
    Create,
    Read,
    Update,
    Delete,
    Construct,
}

const SERVICE: &str = "ResourceProvider";
const CALLS: [(Call, &str); 11] = [
    (Call::Handshake, "/pulumirpc.ResourceProvider/Handshake"),
    (Call::Parameterize, "/pulumirpc.ResourceProvider/Parameterize"),
    (Call::GetSchema, "/pulumirpc.ResourceProvider/GetSchema"),
    (Call::Configure, "/pulumirpc.ResourceProvider/Configure"),
    (Call::Check, "/pulumirpc.ResourceProvider/Check"),
    (Call::Diff, "/pulumirpc.ResourceProvider/Diff"),
    (Call::Create, "/pulumirpc.ResourceProvider/Create"),
    (Call::Read, "/pulumirpc.ResourceProvider/Read"),
    (Call::Update, "/pulumirpc.ResourceProvider/Update"),
    (Call::Delete, "/pulumirpc.ResourceProvider/Delete"),
    (Call::Construct, "/pulumirpc.ResourceProvider/Construct"),
];
/// The calls that start like one of those above, and are about the provider's own settings.
const NAMESAKES: [&str; 2] = ["CheckConfig", "DiffConfig"];

impl Call {
    pub fn path(self) -> &'static str {
        CALLS[self as usize].1
    }

    pub fn at(path: &str) -> Option<Call> {
        CALLS.iter().find(|(_, own)| *own == path).map(|(call, _)| *call)
    }

    /// The call of which the one at `path` looks like a later form, as `Diff2` or a `Diff` of
    /// another service would.
    pub fn succeeded_by(path: &str) -> Option<Call> {
        let (service, method) = path.rsplit_once('/')?;
        let is_namesake = NAMESAKES.iter().any(|name| method.starts_with(name));
        if !service.contains(SERVICE) || is_namesake || Call::at(path).is_some() {
            return None;
        }
        let is_start =
            |own: &str| own.rsplit('/').next().is_some_and(|name| method.starts_with(name));
        CALLS.iter().find(|(_, own)| is_start(own)).map(|(call, _)| *call)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_call_has_its_own_path() {
        for (call, path) in CALLS {
            assert_eq!((call.path(), Call::at(path)), (path, Some(call)));
            assert!(path.ends_with(&format!("/{call:?}")));
        }
    }

    #[test]
    fn only_a_later_form_of_a_call_succeeds_it() {
        for (path, call) in [
            ("/pulumirpc.ResourceProvider/Diff2", Some(Call::Diff)),
            ("/pulumirpc.ResourceProvider/DeleteMany", Some(Call::Delete)),
            ("/pulumirpc.v2.ResourceProvider/Check", Some(Call::Check)),
            ("/pulumirpc.ResourceProvider/Check", None),
            ("/pulumirpc.ResourceProvider/CheckConfig2", None),
            ("/pulumirpc.ResourceProvider/List", None),
            ("/grpc.health.v1.Health/Check", None),
        ] {
            assert_eq!(Call::succeeded_by(path), call, "{path}");
        }
    }
}
