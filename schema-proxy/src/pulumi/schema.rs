//! `GetSchema`: a field that a rule names is no longer required, or YAML would refuse the program
//! before any check.

use std::collections::BTreeMap;

use bytes::Bytes;
use schema_engine::message::{decode, malformed};
use schema_plugin::pulumi::messages::GetSchemaResponse;
use schema_plugin::wire::{Fault, replaced};
use serde_json::Value as Json;
use serde_json::value::{RawValue, to_raw_value};

use super::tables::Tables;

/// Each member is left as text, since a cloud's schema has tens of megabytes.
type Members<'t> = BTreeMap<String, &'t RawValue>;

pub(super) fn loosened(response: Bytes, tables: &'static Tables) -> Result<Bytes, Fault> {
    let named = tables.autonames();
    if named.is_empty() {
        return Ok(response);
    }
    let schema = with_optional(&decode::<GetSchemaResponse>(&response)?.schema, &named)
        .map_err(malformed)?;
    replaced(&response, &GetSchemaResponse { schema })
}

/// The resources or the types of a package, of which only those that are edited are parsed.
struct Section<'t> {
    members: Members<'t>,
    edited: BTreeMap<String, Json>,
}

impl<'t> Section<'t> {
    fn of(package: &Members<'t>, key: &str) -> serde_json::Result<Self> {
        let members = serde_json::from_str(package.get(key).map_or("{}", |raw| raw.get()))?;
        Ok(Section { members, edited: BTreeMap::new() })
    }

    fn open(&mut self, token: &str) -> serde_json::Result<Option<&mut Json>> {
        if let Some(raw) = self.members.remove(token) {
            self.edited.insert(token.to_owned(), serde_json::from_str(raw.get())?);
        }
        Ok(self.edited.get_mut(token))
    }

    fn to_raw(&self) -> serde_json::Result<Box<RawValue>> {
        let mut texts = Vec::new();
        for (token, json) in &self.edited {
            texts.push((token.clone(), to_raw_value(json)?));
        }
        let mut members: Members<'_> = self.members.clone();
        members.extend(texts.iter().map(|(token, text)| (token.clone(), &**text)));
        to_raw_value(&members)
    }
}

fn with_optional(schema: &str, named: &BTreeMap<&str, Vec<String>>) -> serde_json::Result<String> {
    let mut package: Members<'_> = serde_json::from_str(schema)?;
    let mut resources = Section::of(&package, "resources")?;
    let mut types = Section::of(&package, "types")?;
    for (token, paths) in named {
        let Some(resource) = resources.open(token)? else { continue };
        for path in paths {
            match path.split_once('.') {
                Some((outer, rest)) => {
                    loosen_type(
                        &mut types,
                        &property_of(resource, "inputProperties", outer),
                        rest,
                    )?;
                }
                None => strike(resource.get_mut("requiredInputs"), path),
            }
        }
    }
    let resources = resources.to_raw()?;
    let types = (!types.edited.is_empty()).then(|| types.to_raw()).transpose()?;
    package.insert("resources".into(), &resources);
    package.extend(types.as_deref().map(|types| ("types".into(), types)));
    serde_json::to_string(&package)
}

/// Makes the field at `path` optional, in the blocks that `property` holds.
fn loosen_type(types: &mut Section<'_>, property: &Json, path: &str) -> serde_json::Result<()> {
    let holders = [property, &property["items"], &property["additionalProperties"]];
    let reference = holders.iter().find_map(|holder| holder["$ref"].as_str());
    let Some(token) = reference.and_then(|text| text.strip_prefix("#/types/")) else {
        return Ok(());
    };
    // The bridge escapes the slashes within a module's name.
    let Some(block) = types.open(&token.replace("%2F", "/"))? else { return Ok(()) };
    let Some((outer, rest)) = path.split_once('.') else {
        strike(block.get_mut("required"), path);
        return Ok(());
    };
    let inner = property_of(block, "properties", outer);
    loosen_type(types, &inner, rest)
}

fn strike(required: Option<&mut Json>, name: &str) {
    if let Some(Json::Array(names)) = required {
        names.retain(|each| each != name);
    }
}

fn property_of(owner: &Json, key: &str, name: &str) -> Json {
    owner[key][name].clone()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_name_within_a_block_is_no_longer_required_of_its_type() {
        let package = |of_box: &[&str], of_metadata: &[&str]| {
            let metadata = json!({"$ref": "#/types/a:b%2Fv1:Metadata"});
            let resource =
                json!({"inputProperties": {"metadata": metadata}, "requiredInputs": of_box});
            json!({"resources": {"a:b:Box": resource}, "types": {"a:b/v1:Metadata": {"required": of_metadata}}})
        };
        let named = BTreeMap::from([("a:b:Box", vec!["id".into(), "metadata.name".into()])]);
        let strict = package(&["id", "metadata"], &["name", "space"]).to_string();
        let loose: Json = serde_json::from_str(&with_optional(&strict, &named).unwrap()).unwrap();
        assert_eq!(loose, package(&["metadata"], &["space"]));
    }
}
