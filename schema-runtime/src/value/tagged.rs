//! Pulumi's assets, archives, resource references and byte strings: objects with a tag, each of
//! which is one value.
//!
//! They stay maps, so that nothing of them is lost, and compare as the engine compares them.

use super::Value;

/// The member that holds the tag.
pub const TAG: &str = "4dabf18193072939515e22adb298388d";
/// The tag of a secret.
pub const SECRET: &str = "1b47061264138c4ac30d75fd1eb44270";
const ASSET: &str = "c44067f5952c0a294b673a41bacd8c17";
const ARCHIVE: &str = "0def7320c3a5731c473e5ecbe6d01bc7";
const REFERENCE: &str = "5cf8f73096256a8f31e491e813e4eb8e";
const BYTES: &str = "803fd3297a5875dc03ca845dda5d2a98";

impl Value {
    /// All that counts of a tagged value, in a list. `None` for any other value.
    pub(crate) fn tagged_essence(&self) -> Option<Value> {
        let tag = self.get(TAG).as_str()?;
        let parts = match tag {
            ASSET | ARCHIVE => vec![self.content_hash()],
            REFERENCE => vec![self.get("urn").clone(), self.get("id").clone()],
            BYTES => vec![self.get("value").clone()],
            _ => return None,
        };
        Some(Value::List([vec![tag.into()], parts].concat()))
    }

    /// Whether it stands for a string that is not UTF-8.
    pub(crate) fn is_byte_string(&self) -> bool {
        self.get(TAG).as_str() == Some(BYTES)
    }

    /// Unknown where only a file or a server has the content.
    fn content_hash(&self) -> Value {
        match (self.get("hash").as_str(), self.get("text").as_str()) {
            (Some(hash), _) if !hash.is_empty() => hash.into(),
            (_, Some(text)) => hex::encode(hmac_sha256::Hash::hash(text.as_bytes())).into(),
            _ => Value::Unknown,
        }
    }
}
