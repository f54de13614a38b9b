//! Where a schema file has a resource or a field, for an editor to go there.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::value::RawValue;

use super::snapshot::FORMAT_KEY;
use crate::json;
use crate::model::Shape;

type Members<'t> = BTreeMap<String, &'t RawValue>;

/// The bytes of the name that `names` lead to from the resource, or else of the last one on the way
/// there. The members of a Terraform object type have no place of their own.
pub fn place_of(text: &str, resource: &str, names: &[&str]) -> Option<Range<usize>> {
    let top: Members<'_> = serde_json::from_str(text).ok()?;
    let (layout, own) = if let Some(providers) = top.get("provider_schemas") {
        let providers = members(providers)?;
        (
            Layout::Terraform,
            providers.into_values().find_map(|each| at(each, &["resource_schemas", resource]))?,
        )
    } else {
        let own = at(top.get("resources")?, &[resource])?;
        let types = || top.get("types").and_then(|types| members(types)).unwrap_or_default();
        (
            if top.contains_key(FORMAT_KEY) {
                Layout::Snapshot(own)
            } else {
                Layout::Pulumi(types())
            },
            own,
        )
    };

    let mut last = (resource, own);
    let mut holder = layout.root(own);
    for name in names {
        let Some(field) = holder.and_then(|holder| layout.field(holder, name)) else { break };
        last = (*name, field);
        holder = layout.inside(field);
    }
    let key = json::text(&last.0);
    let value_start = last.1.get().as_ptr().addr() - text.as_ptr().addr();
    let key_end = text[..value_start].trim_end().strip_suffix(':')?.trim_end().len();
    // A key may be written with escapes.
    Some(if text[..key_end].ends_with(&key) {
        key_end - key.len()..key_end
    } else {
        value_start..value_start
    })
}

enum Layout<'t> {
    /// With the resource, which has its own blocks.
    Snapshot(&'t RawValue),
    Terraform,
    /// With the package's types.
    Pulumi(Members<'t>),
}

impl<'t> Layout<'t> {
    /// What holds a resource's fields.
    fn root(&self, resource: &'t RawValue) -> Option<&'t RawValue> {
        match self {
            Layout::Snapshot(_) => at(resource, &["fields"]),
            Layout::Terraform => at(resource, &["block"]),
            Layout::Pulumi(_) => Some(resource),
        }
    }

    fn field(&self, holder: &'t RawValue, name: &str) -> Option<&'t RawValue> {
        let lists = match self {
            Layout::Snapshot(_) => return at(holder, &[name]),
            Layout::Terraform => ["attributes", "block_types"],
            Layout::Pulumi(_) => ["inputProperties", "properties"],
        };
        lists.iter().find_map(|list| at(holder, &[list, name]))
    }

    /// What holds the fields inside one.
    fn inside(&self, field: &'t RawValue) -> Option<&'t RawValue> {
        match self {
            Layout::Snapshot(resource) => {
                let shape: Shape<String> =
                    serde_json::from_str(at(field, &["type"])?.get()).ok()?;
                at(resource, &["blocks", shape.blocks().first()?.0])
            }
            Layout::Terraform => at(field, &["block"]).or_else(|| at(field, &["nested_type"])),
            Layout::Pulumi(types) => {
                let element = |outer: &&'t RawValue| {
                    at(outer, &["items"]).or_else(|| at(outer, &["additionalProperties"]))
                };
                let innermost = std::iter::successors(Some(field), element).last()?;
                let reference: String =
                    serde_json::from_str(at(innermost, &["$ref"])?.get()).ok()?;
                let token = reference.split_once("#/types/")?.1;
                let decoded = percent_encoding::percent_decode_str(token).decode_utf8_lossy();
                types.get(token).or_else(|| types.get(decoded.as_ref())).copied()
            }
        }
    }
}

fn members(object: &RawValue) -> Option<Members<'_>> {
    serde_json::from_str(object.get()).ok()
}

fn at<'t>(object: &'t RawValue, keys: &[&str]) -> Option<&'t RawValue> {
    keys.iter().try_fold(object, |outer, key| members(outer)?.remove(*key))
}
