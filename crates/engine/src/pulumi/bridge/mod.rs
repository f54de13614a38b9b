//! How a Pulumi package names and shapes the Terraform provider that it bridges.
//!
//! Only the plugin itself knows that, and says it in its mapping. Values are translated, and tables
//! stay as they are.

mod delta;
mod fields;
mod json;
mod names;
mod paths;
mod table;
mod values;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub use delta::{RAW_STATE_DELTA, raw_state_delta};
pub use fields::{BridgedField, Fields, Form};
pub use names::snake_case;
use schema_runtime::Provider;
use serde_json::value::RawValue;

use crate::ReadError;

/// What `pulumi package get-mapping terraform NAME` prints.
pub struct Mapping {
    /// The start of its tokens, such as `gcp`.
    pub package: String,
    /// The names that an overlay for it may have.
    names: Vec<String>,
    /// That of the Terraform provider, which a published package seldom states.
    pub release: Option<String>,
    pub settings: Fields,
    /// By token.
    types: BTreeMap<String, BridgedType>,
}

/// One resource type. Its fields are read when they are first asked for, since a cloud has over a
/// thousand types.
pub struct BridgedType {
    pub token: String,
    /// Terraform's.
    pub name: String,
    schema: Box<RawValue>,
    overrides: Box<RawValue>,
    fields: OnceLock<Fields>,
}

impl Mapping {
    pub fn read(text: &str) -> Result<Mapping, ReadError> {
        json::read(text)?
            .ok_or_else(|| json::wrong("a document that gives no Terraform type a token"))
    }

    /// What a plugin has answered, unless it bridges nothing. A native one may answer with names
    /// alone, by which programs are converted.
    pub fn of_answer(json: &[u8]) -> Result<Option<Mapping>, ReadError> {
        if json.is_empty() { Ok(None) } else { json::read(&String::from_utf8_lossy(json)) }
    }

    /// The package's, the provider's, and the start of its types: `gcp`, `google-beta` and
    /// `google`.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.names.iter().any(|own| own == name)
    }

    pub fn by_token(&self, token: &str) -> Option<&BridgedType> {
        self.types.get(token)
    }

    /// By a token as Pulumi prints it and YAML takes it: `gcp:storage:Bucket`, or `tls:PrivateKey`.
    pub fn by_short_token(&self, short: &str) -> Option<&BridgedType> {
        self.types().find(|each| {
            let [package, module, name] = each.token.split(':').collect::<Vec<_>>()[..] else {
                return false;
            };
            let module = module.split('/').next().unwrap_or(module);
            short == format!("{package}:{module}:{name}")
                || module == "index" && short == format!("{package}:{name}")
        })
    }

    pub fn types(&self) -> impl Iterator<Item = &BridgedType> {
        self.types.values()
    }

    /// The types whose token passes `test`.
    pub fn matching(&self, test: impl Fn(&str) -> bool) -> Vec<&BridgedType> {
        self.types().filter(|each| test(&each.token)).collect()
    }
}

impl BridgedType {
    /// Its fields. There are none if they cannot be read, and then no rule fits.
    pub fn fields(&self) -> &Fields {
        self.fields.get_or_init(|| {
            json::resource_fields(&self.schema, &self.overrides).unwrap_or_default()
        })
    }
}

/// What to do about a token that reaches no table, if a mapping might lead it to one.
pub fn unmapped_help(
    token: &str,
    mappings: &[Arc<Mapping>],
    providers: &[&Provider<'_>],
) -> Option<String> {
    let package = package_of(token)
        .filter(|package| mappings.iter().all(|mapping| mapping.package != *package))?;
    providers.iter().all(|provider| provider.resource(token).is_none()).then(|| {
        format!(
            "if `{package}` bridges a Terraform provider, that provider's rules apply through its mapping. Install the \
             plugin of the version in use, or give `--mapping FILE` what `pulumi package get-mapping terraform {package}` prints. \
             For the dynamic bridge, that is `pulumi package get-mapping terraform terraform-provider '' SOURCE VERSION`"
        )
    })
}

/// Whether a resource type is written as Pulumi's are.
pub fn is_token(type_name: &str) -> bool {
    type_name.contains(':')
}

/// The `gcp` of `gcp:storage/bucket:Bucket`.
pub fn package_of(token: &str) -> Option<&str> {
    token.split_once(':').map(|(package, _)| package)
}
