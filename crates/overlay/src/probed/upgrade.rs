//! What a release makes of the state and the unchanged program of an older one.

use std::collections::BTreeMap;

use schema_runtime::table::Digest;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// One finding. A resource has one for each sort of damage, and for each program that is replaced
/// for a cause of its own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProbedUpgrade {
    pub from: String,
    pub damage: Damage,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// The values that the older release has taken there, and this one refuses.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<Json>,
    /// They end the damage at every path but the `unexplained` ones.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Cure>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unexplained: Vec<String>,
    /// There is one for each [loss](Damage::is_loss).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub record: Option<Casualty>,
}

/// From the mildest to the worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Damage {
    /// The older release has stored no state on which both could plan.
    #[default]
    NotTried,
    None,
    Updates,
    Invalid,
    /// The state has a digest, which the release takes for the text. So it cannot tell whether that
    /// has changed.
    Misread,
    Replaces,
    Unreadable,
}

impl Damage {
    /// Whether it costs users an object, a change to one, or the means to manage one.
    pub fn is_loss(self) -> bool {
        self >= Damage::Misread
    }

    pub fn describe(self) -> &'static str {
        match self {
            Damage::NotTried => "no state was stored on which both releases plan",
            Damage::None => "nothing changes",
            Damage::Updates => "an unchanged program is updated",
            Damage::Invalid => "a value no longer validates",
            Damage::Misread => "a stored digest is taken for the text",
            Damage::Replaces => "an unchanged program is replaced",
            Damage::Unreadable => "the state cannot be read",
        }
    }
}

/// A damaged resource, with fixed values in the place of all that is secret or random.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Casualty {
    pub schema_version: u64,
    /// As an overlay's steps get it: after the provider's own upgrader, if that could read it.
    pub state: Json,
    pub inputs: Json,
    /// By path, what the state would have to hold.
    pub wanted: BTreeMap<String, Json>,
}

/// A step, as an overlay spells it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Cure {
    Convert { convert: String },
    EmptyToNull { empty_to_null: String },
    Fill { fill: String, value: Json },
    Hashed { hashed: String, digest: DigestName, trim: bool },
}

impl Cure {
    pub fn path(&self) -> &str {
        match self {
            Cure::Convert { convert: path }
            | Cure::EmptyToNull { empty_to_null: path }
            | Cure::Fill { fill: path, .. }
            | Cure::Hashed { hashed: path, .. } => path,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DigestName {
    Sha1,
    Sha256,
}

impl DigestName {
    pub const ALL: [DigestName; 2] = [DigestName::Sha1, DigestName::Sha256];

    /// In hex.
    pub fn of(self, text: &str, trim: bool) -> String {
        let digest = match self {
            DigestName::Sha1 => Digest::Sha1,
            DigestName::Sha256 => Digest::Sha256,
        };
        digest.of(if trim { text.trim() } else { text })
    }
}
