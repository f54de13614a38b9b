//! Reads a schema in any upstream format into the model. Only this module knows those formats.

pub(crate) mod mapped;
mod place;
mod pulumi;
pub mod snapshot;
mod terraform;

use std::collections::BTreeMap;

pub use place::place_of;
use schema_engine::json;
use schema_runtime::document::Format;
use schema_runtime::wording::suggestion;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::diagnostic::{Code, Diagnostic, listed};
use crate::model::{Blocks, Engine, Release, SchemaFault};

/// The bytes within which an engine's schema names its providers.
const OPENING: usize = 128;
const HOW_TO_GET_ONE: &str = "give what `tofu providers schema -json` or `pulumi package get-schema NAME` prints, or a snapshot from `import`";

/// Which provider to take from a file that may hold several.
#[derive(Clone, Copy)]
pub enum Wanted<'w> {
    /// This one, or else fail.
    Named(&'w str),
    /// The only one, or else this one.
    Likely(&'w str),
}

pub fn read(text: &str, wanted: Wanted<'_>, blocks: &mut Blocks) -> Result<Release, Diagnostic> {
    blocks.start_release();
    // Telling the kind of a document takes a pass over all of it, which the largest ones can do
    // without.
    if text[..text.floor_char_boundary(OPENING)].contains("\"provider_schemas\"")
        && let Ok(release) = terraform::read(text, wanted, blocks)
    {
        return Ok(release);
    }
    let members = json::top_level(text, invalid, not_a_schema)?;
    let has = |name: &str| members.contains_key(name);
    let has_resources_by_name =
        members.get("resources").is_some_and(|resources| resources.get().starts_with('{'));
    let release = match Format::of(has, has_resources_by_name) {
        Format::Snapshot => snapshot::read(text, members[snapshot::FORMAT_KEY], blocks)?,
        Format::TerraformSchema => return terraform::read(text, wanted, blocks),
        Format::PulumiSchema => pulumi::read(text, blocks)?,
        Format::TerraformPlan | Format::PulumiPreview => return Err(not_a_schema("a plan")),
        Format::PulumiStack
        | Format::TerraformState
        | Format::ShownState
        | Format::EncryptedState
        | Format::Plain => {
            return Err(not_a_schema("a state"));
        }
        Format::EmptyOutput => {
            let help = "run `tofu init` in a folder that requires the provider first";
            return Err(invalid("it lists no provider").help(help));
        }
        Format::Other => return Err(not_a_schema("some other JSON document")),
    };
    choose(&[&release.provider], wanted)?;
    Ok(release)
}

/// The position of the wanted provider among source addresses or names.
fn choose(addresses: &[&str], wanted: Wanted<'_>) -> Result<usize, Diagnostic> {
    let name = match wanted {
        Wanted::Likely(_) if addresses.len() == 1 => return Ok(0),
        Wanted::Named(name) | Wanted::Likely(name) => name,
    };
    let is_it = |address: &str| {
        address.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    match (0..addresses.len()).filter(|at| is_it(addresses[*at])).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        _ if addresses.is_empty() => Err(invalid("it lists no provider")),
        _ => {
            let help = match wanted {
                Wanted::Named(_) => suggestion(name, addresses.iter().copied()),
                Wanted::Likely(_) => Some("choose one with `import --provider NAME`".into()),
            };
            Err(invalid(format!(
                "it holds {}, and `{name}` names no one of them",
                listed(addresses)
            ))
            .maybe_help(help))
        }
    }
}

fn invalid(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::InvalidSchema, message)
}

fn invalid_resource(name: &str, cause: SchemaFault) -> Diagnostic {
    invalid(format!("the resource `{name}` cannot be read: {cause}"))
}

fn invalid_settings(cause: SchemaFault) -> Diagnostic {
    invalid(format!("its `settings` cannot be read: {cause}"))
}

fn deserialize<'t, T: Deserialize<'t>>(text: &'t str) -> Result<T, Diagnostic> {
    json::deserialize(text).map_err(|(path, error)| invalid(format!("at `{path}`: {error}")))
}

/// JSON in one spelling, with every digit kept. `None` for null.
fn canonical_json(raw: &RawValue) -> Result<Option<String>, SchemaFault> {
    let value = schema_runtime::Value::from_json(raw.get())?;
    Ok((!value.is_null()).then(|| value.to_json()))
}

/// Whether `text` is a schema or a snapshot of this provider under this engine. Little of it is read.
pub fn is_about(text: &str, name: &str, engine: Engine) -> Result<bool, Diagnostic> {
    let members = json::top_level(text, invalid, not_a_schema)?;
    let text_of =
        |key| members.get(key).and_then(|raw| serde_json::from_str::<String>(raw.get()).ok());
    if members.contains_key(snapshot::FORMAT_KEY) {
        let is_pulumis = text_of("engine").is_some_and(|engine| engine == "pulumi");
        let is_own = text_of("provider").is_some_and(|provider| provider == name);
        return Ok(is_own && is_pulumis == (engine == Engine::Pulumi));
    }
    let Some(providers) = members.get("provider_schemas") else {
        let own = text_of("name").ok_or_else(|| not_a_schema("some other JSON document"))?;
        return Ok(engine == Engine::Pulumi && own == name);
    };
    let providers: BTreeMap<String, IgnoredAny> = deserialize(providers.get())?;
    let addresses = Vec::from_iter(providers.keys().map(String::as_str));
    Ok(engine == Engine::Terraform && choose(&addresses, Wanted::Named(name)).is_ok())
}

fn not_a_schema(what: &str) -> Diagnostic {
    Diagnostic::error(Code::WrongFile, format!("it is {what}, not a schema")).help(HOW_TO_GET_ONE)
}
