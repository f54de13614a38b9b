//! The snapshot that `import` writes: facts only, sorted, and one field a line, so that a bump
//! reads as a diff.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{canonical_json, deserialize, invalid, invalid_resource};
use crate::diagnostic::{Code, Diagnostic};
use crate::json::{lines, object, text as json};
use crate::model::{
    Attribute, BlockId, Blocks, Engine, Facts, Linker, Presence, Release, ResourceSchema,
    SchemaFault, Shape,
};
use crate::naming::name_blocks;

pub(super) const FORMAT_KEY: &str = "snapshot_format";
/// The format that is written. Format 2 added `aliases` and `constant`, and format 3 `description`
/// and typed settings.
const FORMAT: u64 = 3;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Snapshot {
    #[serde(rename = "snapshot_format")]
    _format: u64,
    engine: Engine,
    provider: String,
    #[serde(default)]
    only: Vec<String>,
    /// Names, or rows as those of `fields`.
    settings: Box<RawValue>,
    resources: BTreeMap<String, Resource>,
}

type Rows = BTreeMap<String, Row>;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Resource {
    version: u64,
    #[serde(default)]
    description: Option<Box<str>>,
    #[serde(default)]
    identity: Vec<String>,
    #[serde(default)]
    aliases: Vec<String>,
    fields: Rows,
    #[serde(default)]
    blocks: BTreeMap<String, Rows>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    r#type: Shape<String>,
    presence: Presence,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    sensitive: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    write_only: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    input_only: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    replaces: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    always_present: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    max_items: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    default: Option<Box<RawValue>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    constant: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    values: Vec<Box<RawValue>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    description: Option<Box<str>>,
}

pub(super) fn read(
    text: &str,
    format: &RawValue,
    blocks: &mut Blocks,
) -> Result<Release, Diagnostic> {
    match format.get().parse::<u64>() {
        Ok(1..=FORMAT) => {}
        Ok(newer) if newer > FORMAT => {
            let message = format!(
                "it has snapshot format {newer}, and this schema-compiler reads up to {FORMAT}"
            );
            return Err(
                Diagnostic::error(Code::NewerFormat, message).help("update schema-compiler")
            );
        }
        _ => return Err(invalid(format!("its `{FORMAT_KEY}` is no format's number"))),
    }
    let Snapshot { engine, provider, only, settings, resources: listed, .. } = deserialize(text)?;
    let mut resources = BTreeMap::new();
    for (name, resource) in listed {
        let block =
            Linker::new(blocks).link(None, |linker| fields(&resource, &resource.fields, linker));
        let block = block.map_err(|cause| invalid_resource(&name, cause))?;
        let Resource { version, identity, aliases, description, .. } = resource;
        resources.insert(name, ResourceSchema { version, block, identity, aliases, description });
    }
    let (settings, typed_settings) = read_settings(settings.get(), blocks)
        .map_err(|cause| invalid(format!("its `settings` cannot be read: {cause}")))?;
    Ok(Release { engine, provider, only, settings, typed_settings, resources })
}

fn read_settings(
    text: &str,
    blocks: &mut Blocks,
) -> Result<(Vec<String>, Option<BlockId>), SchemaFault> {
    let cause = |(path, error)| SchemaFault::Json(path, error);
    if !text.starts_with('{') {
        let mut names: Vec<String> = schema_engine::json::deserialize(text).map_err(cause)?;
        names.sort();
        return Ok((names, None));
    }
    let rows: Rows = schema_engine::json::deserialize(text).map_err(cause)?;
    let no_blocks = Resource::default();
    if let Some((name, _)) = rows.iter().find(|(_, row)| !row.r#type.blocks().is_empty()) {
        return Err(SchemaFault::BlockInSetting(name.clone()));
    }
    let block = Linker::new(blocks).link(None, |linker| fields(&no_blocks, &rows, linker))?;
    Ok((rows.into_keys().collect(), Some(block)))
}

fn fields<'r>(
    resource: &'r Resource,
    rows: &Rows,
    linker: &mut Linker<'_, Option<&'r str>>,
) -> Result<Vec<Attribute>, SchemaFault> {
    let attribute = |(name, row): (&String, &Row)| {
        let shape = row.r#type.try_map(&mut |block| {
            let (key, rows) = resource
                .blocks
                .get_key_value(block)
                .ok_or_else(|| SchemaFault::UnknownBlock(block.clone()))?;
            linker.link(Some(key), |linker| fields(resource, rows, linker))
        })?;
        let Row {
            sensitive,
            write_only,
            input_only,
            replaces,
            always_present,
            max_items,
            constant,
            ..
        } = *row;
        let default = row.default.as_deref().map(canonical_json).transpose()?.flatten();
        let values = row
            .values
            .iter()
            .filter_map(|value| canonical_json(value).transpose())
            .collect::<Result<_, _>>()?;
        let description = row.description.clone();
        let facts = Facts {
            sensitive,
            write_only,
            input_only,
            replaces,
            always_present,
            max_items,
            default,
            constant,
            values,
            description,
        };
        Ok(Attribute { facts, ..Attribute::new(name, shape, row.presence) })
    };
    rows.iter().map(attribute).collect()
}

pub fn write(release: &Release, blocks: &Blocks) -> String {
    let resources = release
        .resources
        .iter()
        .map(|(name, resource)| (name.as_str(), write_resource(resource, blocks)));
    let members = [
        (FORMAT_KEY, json(&FORMAT)),
        ("engine", json(&release.engine)),
        ("provider", json(&release.provider)),
        ("only", lines(1, "[]", release.only.iter().map(json))),
        ("settings", write_settings(release, blocks)),
        ("resources", object(1, resources)),
    ];
    object(0, members) + "\n"
}

fn write_settings(release: &Release, blocks: &Blocks) -> String {
    let Some(block) = release.typed_settings else {
        return lines(1, "[]", release.settings.iter().map(json));
    };
    let fields = blocks.fields(block).iter();
    object(
        1,
        fields.map(|field| {
            (field.name.as_str(), json(&row(field, field.shape.map(|_| String::new()))))
        }),
    )
}

fn write_resource(resource: &ResourceSchema, blocks: &Blocks) -> String {
    let children = |block| {
        let each = blocks.fields(block).iter();
        each.flat_map(|field| {
            field.shape.blocks().into_iter().map(|(inner, _)| (field.name.as_str(), *inner))
        })
        .collect()
    };
    let named = name_blocks(resource.block, |block| block, children, |path| path.join("."), &[]);
    let names: HashMap<BlockId, &String> =
        named.iter().map(|(block, name)| (*block, name)).collect();
    let rows = |depth, block| {
        let each = blocks.fields(block).iter();
        object(
            depth,
            each.map(|field| {
                (field.name.as_str(), json(&row(field, field.shape.map(|id| names[id].clone()))))
            }),
        )
    };
    let shared: BTreeMap<_, _> =
        named.iter().map(|(block, name)| (name.as_str(), rows(4, *block))).collect();
    let mut members = vec![("version", json(&resource.version))];
    members.extend(resource.description.as_ref().map(|text| ("description", json(text))));
    members.extend((!resource.identity.is_empty()).then(|| ("identity", json(&resource.identity))));
    members.extend((!resource.aliases.is_empty()).then(|| ("aliases", json(&resource.aliases))));
    members.push(("fields", rows(3, resource.block)));
    members.extend((!shared.is_empty()).then(|| ("blocks", object(3, shared))));
    object(2, members)
}

fn row(field: &Attribute, r#type: Shape<String>) -> Row {
    let Facts {
        sensitive,
        write_only,
        input_only,
        replaces,
        always_present,
        max_items,
        constant,
        ..
    } = field.facts;
    let raw = |json: &String| RawValue::from_string(json.clone()).ok();
    let default = field.facts.default.as_ref().and_then(raw);
    let values = field.facts.values.iter().filter_map(raw).collect();
    let presence = field.presence;
    Row {
        r#type,
        presence,
        sensitive,
        write_only,
        input_only,
        replaces,
        always_present,
        max_items,
        default,
        constant,
        values,
        description: field.facts.description.clone(),
    }
}
