//! The snapshot that `import` writes: facts only, sorted, and one field a line, so that a bump
//! reads as a diff.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{canonical_json, deserialize, invalid, invalid_resource, invalid_settings};
use crate::diagnostic::{Code, Diagnostic};
use crate::json::{lines, object, text as json};
use crate::model::{
    Attribute, BlockId, Blocks, Engine, Facts, Linker, Presence, Release, ResourceSchema,
    SchemaFault, Shape, Surface, Syntax,
};
use crate::naming::name_blocks;

pub(super) const FORMAT_KEY: &str = "snapshot_format";
/// Format 2 added `aliases` and `constant`, and format 3 `description` and typed settings. Format 4
/// added `configuration`, `data_sources`, `syntax`, `deprecated`, and more keys for serving.
const FORMAT: u64 = 4;
/// For a release of which those four are not known.
const FORMAT_WITHOUT_SURFACE: u64 = 3;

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
    settings: Option<Box<RawValue>>,
    /// The blocks in `settings`.
    #[serde(default)]
    blocks: BTreeMap<String, Rows>,
    /// In the place of those two, as `import` writes them.
    configuration: Option<Resource>,
    #[serde(default)]
    data_sources: BTreeMap<String, Resource>,
    resources: BTreeMap<String, Resource>,
}

type Rows = BTreeMap<String, Row>;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Resource {
    #[serde(default)]
    version: u64,
    #[serde(default)]
    description: Option<Box<str>>,
    #[serde(default)]
    deprecated: Deprecated,
    #[serde(default)]
    timeouts: BTreeMap<String, String>,
    #[serde(default)]
    import_id: Option<Box<str>>,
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
    #[serde(default, skip_serializing_if = "is_block_syntax")]
    syntax: Syntax,
    #[serde(default, skip_serializing_if = "Deprecated::is_off")]
    deprecated: Deprecated,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    always_set: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    environment: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    default: Option<Box<RawValue>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    constant: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    values: Vec<Box<RawValue>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    description: Option<Box<str>>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected `true`, `false` or a message")]
enum Deprecated {
    Flag(bool),
    Message(Box<str>),
}

impl Default for Deprecated {
    fn default() -> Self {
        Deprecated::Flag(false)
    }
}

impl Deprecated {
    fn new(is_deprecated: bool, message: &Option<Box<str>>) -> Self {
        message.clone().map_or(Deprecated::Flag(is_deprecated), Deprecated::Message)
    }

    fn is_off(&self) -> bool {
        matches!(self, Deprecated::Flag(false))
    }

    fn message(&self) -> Option<Box<str>> {
        if let Deprecated::Message(message) = self { Some(message.clone()) } else { None }
    }
}

fn is_block_syntax(syntax: &Syntax) -> bool {
    *syntax == Syntax::Block
}

pub(super) fn read(
    text: &str,
    format: &RawValue,
    blocks: &mut Blocks,
) -> Result<Release, Diagnostic> {
    let format = match format.get().parse::<u64>() {
        Ok(known @ 1..=FORMAT) => known,
        Ok(newer) if newer > FORMAT => {
            let message = format!(
                "it has snapshot format {newer}, and this schema-compiler reads up to {FORMAT}"
            );
            return Err(
                Diagnostic::error(Code::NewerFormat, message).help("update schema-compiler")
            );
        }
        _ => return Err(invalid(format!("its `{FORMAT_KEY}` is no format's number"))),
    };
    let snapshot: Snapshot = deserialize(text)?;
    let resources = read_resources(snapshot.resources, blocks)?;
    let data_sources = read_resources(snapshot.data_sources, blocks)?;
    let has_surface = format >= FORMAT
        || snapshot.configuration.is_some()
        || !data_sources.is_empty()
        || !snapshot.blocks.is_empty();
    let (settings, mut typed_settings) = match (snapshot.settings, snapshot.configuration) {
        (Some(settings), None) => read_settings(settings.get(), snapshot.blocks, blocks),
        (None, Some(configuration)) if snapshot.blocks.is_empty() => {
            link_settings(&configuration, blocks)
        }
        _ => return Err(invalid("it needs either `settings` or `configuration`")),
    }
    .map_err(invalid_settings)?;
    let mut surface = None;
    if has_surface {
        let as_text = |name: &String| Attribute::new(name, Shape::String, Presence::Optional);
        let configuration = typed_settings
            .take()
            .unwrap_or_else(|| blocks.add(settings.iter().map(as_text).collect()));
        surface = Some(Surface { configuration, data_sources });
    }
    let Snapshot { engine, provider, only, .. } = snapshot;
    Ok(Release { engine, provider, only, settings, typed_settings, resources, surface })
}

fn read_resources(
    listed: BTreeMap<String, Resource>,
    blocks: &mut Blocks,
) -> Result<BTreeMap<String, ResourceSchema>, Diagnostic> {
    let mut all = BTreeMap::new();
    for (name, resource) in listed {
        let block = link(&resource, blocks).map_err(|cause| invalid_resource(&name, cause))?;
        let schema = ResourceSchema {
            version: resource.version,
            block,
            identity: resource.identity,
            aliases: resource.aliases,
            description: resource.description,
            deprecated: !resource.deprecated.is_off(),
            deprecation: resource.deprecated.message(),
            timeouts: resource.timeouts,
            import_id: resource.import_id,
        };
        all.insert(name, schema);
    }
    Ok(all)
}

fn link(resource: &Resource, blocks: &mut Blocks) -> Result<BlockId, SchemaFault> {
    Linker::new(blocks).link(None, |linker| fields(resource, &resource.fields, linker))
}

/// The names of the settings, and their block if they have types.
type Settings = (Vec<String>, Option<BlockId>);

fn read_settings(
    text: &str,
    inner: BTreeMap<String, Rows>,
    blocks: &mut Blocks,
) -> Result<Settings, SchemaFault> {
    let cause = |(path, error)| SchemaFault::Json(path, error);
    if !text.starts_with('{') {
        let mut names: Vec<String> = schema_engine::json::deserialize(text).map_err(cause)?;
        names.sort();
        names.dedup();
        return Ok((names, None));
    }
    let fields: Rows = schema_engine::json::deserialize(text).map_err(cause)?;
    link_settings(&Resource { fields, blocks: inner, ..Resource::default() }, blocks)
}

fn link_settings(settings: &Resource, blocks: &mut Blocks) -> Result<Settings, SchemaFault> {
    Ok((settings.fields.keys().cloned().collect(), Some(link(settings, blocks)?)))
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
            syntax,
            always_set,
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
            syntax,
            deprecated: !row.deprecated.is_off(),
            default,
            constant,
            values,
            description,
            deprecation: row.deprecated.message(),
            environment: row.environment.clone().into(),
            always_set,
        };
        Ok(Attribute { facts, ..Attribute::new(name, shape, row.presence) })
    };
    rows.iter().map(attribute).collect()
}

pub fn write(release: &Release, blocks: &Blocks) -> String {
    let by_name = |all: &BTreeMap<String, ResourceSchema>| {
        object(
            1,
            all.iter().map(|(name, schema)| (name.as_str(), write_resource(2, schema, blocks))),
        )
    };
    let format = if release.surface.is_some() { FORMAT } else { FORMAT_WITHOUT_SURFACE };
    let mut members = vec![
        (FORMAT_KEY, json(&format)),
        ("engine", json(&release.engine)),
        ("provider", json(&release.provider)),
        ("only", lines(1, "[]", release.only.iter().map(json))),
    ];
    match &release.surface {
        Some(Surface { configuration, data_sources }) => members.extend([
            ("configuration", write_resource(1, &ResourceSchema::new(0, *configuration), blocks)),
            ("data_sources", by_name(data_sources)),
        ]),
        None => members.push(("settings", write_settings(release, blocks))),
    }
    members.push(("resources", by_name(&release.resources)));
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

fn write_resource(depth: usize, resource: &ResourceSchema, blocks: &Blocks) -> String {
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
        named.iter().map(|(block, name)| (name.as_str(), rows(depth + 2, *block))).collect();
    let mut members = vec![("version", json(&resource.version))];
    members.extend(resource.description.as_ref().map(|text| ("description", json(text))));
    let deprecated = Deprecated::new(resource.deprecated, &resource.deprecation);
    members.extend(resource.deprecated.then(|| ("deprecated", json(&deprecated))));
    members.extend((!resource.timeouts.is_empty()).then(|| ("timeouts", json(&resource.timeouts))));
    members.extend(resource.import_id.as_ref().map(|text| ("import_id", json(text))));
    members.extend((!resource.identity.is_empty()).then(|| ("identity", json(&resource.identity))));
    members.extend((!resource.aliases.is_empty()).then(|| ("aliases", json(&resource.aliases))));
    members.push(("fields", rows(depth + 1, resource.block)));
    members.extend((!shared.is_empty()).then(|| ("blocks", object(depth + 1, shared))));
    object(depth, members)
}

fn row(field: &Attribute, r#type: Shape<String>) -> Row {
    let Facts {
        sensitive,
        write_only,
        input_only,
        replaces,
        always_present,
        max_items,
        syntax,
        deprecated,
        always_set,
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
        syntax,
        deprecated: Deprecated::new(deprecated, &field.facts.deprecation),
        always_set,
        environment: field.facts.environment.to_vec(),
        default,
        constant,
        values,
        description: field.facts.description.clone(),
    }
}
