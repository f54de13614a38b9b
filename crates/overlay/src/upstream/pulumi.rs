//! A Pulumi package's `schema.json`. It lists a resource's inputs and outputs apart, and the model
//! has one field for both.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{canonical_json, deserialize, invalid_resource};
use crate::diagnostic::Diagnostic;
use crate::model::{
    Attribute, Blocks, Engine, Facts, Linker, Presence, Release, ResourceSchema, SchemaFault, Shape,
};

const TYPES: &str = "#/types/";

type Properties<'t> = BTreeMap<String, Property<'t>>;

#[derive(Deserialize)]
struct Package<'t> {
    name: String,
    #[serde(default, borrow)]
    provider: Object<'t>,
    #[serde(default, borrow)]
    config: Object<'t>,
    #[serde(default, borrow)]
    resources: BTreeMap<String, Object<'t>>,
    #[serde(default, borrow)]
    types: BTreeMap<String, Object<'t>>,
}

/// A resource, an object type, an enum or the configuration.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Object<'t> {
    r#type: Option<Primitive>,
    #[serde(borrow)]
    properties: Properties<'t>,
    required: BTreeSet<String>,
    #[serde(borrow)]
    input_properties: Properties<'t>,
    required_inputs: BTreeSet<String>,
    #[serde(borrow)]
    variables: Properties<'t>,
    #[serde(borrow)]
    r#enum: Vec<Member<'t>>,
    language: Languages,
    is_component: bool,
    aliases: Vec<Alias>,
}

/// A type under which a resource was stored before.
#[derive(Deserialize)]
#[serde(untagged)]
enum Alias {
    Token(String),
    Object { r#type: Option<String> },
}

impl Object<'_> {
    /// Whether it has fields, as opposed to being an enum or another name for a plain type.
    fn is_block(&self) -> bool {
        self.r#enum.is_empty() && matches!(self.r#type, None | Some(Primitive::Object))
    }

    fn alias_types(&self, own_type: &str) -> Vec<String> {
        let mut types = BTreeSet::new();
        for alias in &self.aliases {
            if let Alias::Token(name) | Alias::Object { r#type: Some(name) } = alias
                && name != own_type
            {
                types.insert(name.clone());
            }
        }
        types.into_iter().collect()
    }
}

#[derive(Deserialize)]
struct Member<'t> {
    #[serde(borrow)]
    value: &'t RawValue,
}

/// Bridged providers use one type for inputs and outputs, and say here which of its members the
/// service fills in.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Languages {
    nodejs: NodeJs,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeJs {
    required_outputs: BTreeSet<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Property<'t> {
    r#type: Option<Primitive>,
    #[serde(rename = "$ref")]
    reference: Option<String>,
    #[serde(borrow)]
    items: Option<Box<Property<'t>>>,
    #[serde(borrow)]
    additional_properties: Option<Box<Property<'t>>>,
    #[serde(borrow)]
    one_of: Vec<Property<'t>>,
    #[serde(borrow)]
    default: Option<&'t RawValue>,
    #[serde(borrow)]
    r#const: Option<&'t RawValue>,
    default_info: DefaultInfo,
    secret: bool,
    will_replace_on_changes: bool,
    replace_on_changes: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct DefaultInfo {
    /// The variables from which an SDK fills in the property.
    environment: Vec<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Primitive {
    String,
    Number,
    Integer,
    Boolean,
    Array,
    Object,
}

/// An object type as an input, with the type of the same field as an output.
type Pair = (Option<*const ()>, Option<*const ()>);

/// One side of an object: its properties, and those that are sure to be there.
#[derive(Clone, Copy)]
struct Side<'p, 't> {
    properties: &'p Properties<'t>,
    required: [&'p BTreeSet<String>; 2],
}

pub(super) fn read(text: &str, blocks: &mut Blocks) -> Result<Release, Diagnostic> {
    let package: Package<'_> = deserialize(text)?;
    let mut resources = BTreeMap::new();
    // A component has no state of its own to create or compare.
    for (name, resource) in package.resources.iter().filter(|(_, resource)| !resource.is_component)
    {
        let inputs = Side {
            properties: &resource.input_properties,
            required: [&resource.required_inputs; 2],
        };
        let outputs = Side { properties: &resource.properties, required: [&resource.required; 2] };
        let block = Linker::new(blocks).link((None, None), |linker| {
            let mut fields = package.fields(Some(inputs), Some(outputs), linker)?;
            if fields.iter().all(|field| field.name != "id") {
                fields.push(Attribute::new("id", Shape::String, Presence::Output));
            }
            Ok(fields)
        });
        let block = block.map_err(|cause| invalid_resource(name, cause))?;
        let aliases = resource.alias_types(name);
        resources.insert(name.clone(), ResourceSchema { aliases, ..ResourceSchema::new(0, block) });
    }
    let settings: BTreeSet<_> =
        package.provider.input_properties.keys().chain(package.config.variables.keys()).collect();
    let settings = settings.into_iter().cloned().collect();
    Ok(Release {
        engine: Engine::Pulumi,
        provider: package.name,
        only: Vec::new(),
        settings,
        typed_settings: None,
        surface: None,
        resources,
    })
}

impl<'t> Package<'t> {
    fn fields(
        &self,
        inputs: Option<Side<'_, 't>>,
        outputs: Option<Side<'_, 't>>,
        linker: &mut Linker<'_, Pair>,
    ) -> Result<Vec<Attribute>, SchemaFault> {
        let names: BTreeSet<_> =
            inputs.iter().chain(&outputs).flat_map(|side| side.properties.keys()).collect();
        let mut fields = Vec::new();
        for name in names {
            let [input, output] = [inputs, outputs].map(|side| side?.properties.get(name));
            let is_sure = |side: Option<Side<'_, '_>>| {
                side.is_some_and(|side| side.required.iter().any(|set| set.contains(name)))
            };
            let presence = match input {
                None => Presence::Output,
                Some(input) if !input.default_info.environment.is_empty() => Presence::Computed,
                Some(_) if is_sure(inputs) => Presence::Required,
                Some(_) if is_sure(outputs) => Presence::Computed,
                Some(_) => Presence::Optional,
            };
            let either = || input.into_iter().chain(output);
            let members =
                input.and_then(|input| self.named(input)).map_or(&[][..], |named| &named.r#enum);
            let constant = input.and_then(|input| input.r#const);
            // The field has the input's type, in which the secrets of another sort of output have
            // no place.
            let unplaced =
                input.zip(output).filter(|(input, output)| !self.nest_alike(input, output));
            let facts = Facts {
                sensitive: either().any(|property| property.secret)
                    || unplaced.is_some_and(|(_, output)| self.holds_secret(output)),
                replaces: input.is_some()
                    && either().any(|each| each.will_replace_on_changes || each.replace_on_changes),
                input_only: output.is_none(),
                default: constant
                    .or(input.and_then(|input| input.default))
                    .map(canonical_json)
                    .transpose()?
                    .flatten(),
                constant: constant.is_some(),
                values: members
                    .iter()
                    .filter_map(|member| canonical_json(member.value).transpose())
                    .collect::<Result<_, _>>()?,
                ..Facts::default()
            };
            fields.push(Attribute {
                facts,
                ..Attribute::new(name, self.shape(input, output, linker)?, presence)
            });
        }
        Ok(fields)
    }

    /// The input's type where there is one, with the output's own members added to its blocks.
    fn shape(
        &self,
        input: Option<&Property<'t>>,
        output: Option<&Property<'t>>,
        linker: &mut Linker<'_, Pair>,
    ) -> Result<Shape, SchemaFault> {
        let Some(lead) = input.or(output) else { return Ok(Shape::Any) };
        if !lead.one_of.is_empty() {
            let mut parts = Vec::new();
            for (at, part) in lead.one_of.iter().enumerate() {
                let twin = output.map(|output| output.one_of.get(at).unwrap_or(output));
                let shape = self.shape(input.and(Some(part)), twin, linker)?;
                if !parts.contains(&shape) {
                    parts.push(shape);
                }
            }
            return Ok(if parts.len() == 1 { parts.remove(0) } else { Shape::OneOf(parts) });
        }
        let named = self.named(lead);
        if named.is_some_and(Object::is_block) {
            let input = input.and(named);
            let output = output.and_then(|output| self.named(output));
            let address = |object: Option<&Object<'_>>| {
                object.map(|object| std::ptr::from_ref(object).cast())
            };
            let inputs = input
                .map(|each| Side { properties: &each.properties, required: [&each.required; 2] });
            let outputs = output.map(|each| Side {
                properties: &each.properties,
                required: [&each.required, &each.language.nodejs.required_outputs],
            });
            let block = linker.link((address(input), address(output)), |linker| {
                self.fields(inputs, outputs, linker)
            });
            return block.map(Shape::Block);
        }
        let primitive = match (named, &lead.reference, lead.r#type) {
            (Some(named), ..) => named.r#type,
            (None, None, plain) => plain,
            // A type that the schema lacks is legal, and then the property's own plain type holds.
            (None, Some(_), Some(plain))
                if self.own_token(lead).is_some() && !matches!(plain, Primitive::Object) =>
            {
                Some(plain)
            }
            // Assets, archives, resources and other packages' types are opaque.
            (None, Some(_), _) => None,
        };
        Ok(match primitive {
            None => Shape::Any,
            Some(Primitive::String) => Shape::String,
            Some(Primitive::Number) => Shape::Number,
            Some(Primitive::Integer) => Shape::Integer,
            Some(Primitive::Boolean) => Shape::Bool,
            Some(Primitive::Array) => {
                let [input, output] = [input, output].map(|side| side?.items.as_deref());
                Shape::List(self.shape(input, output, linker)?.into())
            }
            Some(Primitive::Object) if lead.additional_properties.is_none() => {
                Shape::Map(Shape::String.into())
            }
            Some(Primitive::Object) => {
                let [input, output] =
                    [input, output].map(|side| side?.additional_properties.as_deref());
                Shape::Map(self.shape(input, output, linker)?.into())
            }
        })
    }

    /// Whether each object type in `output` has one in the same place in `input`.
    fn nest_alike(&self, input: &Property<'t>, output: &Property<'t>) -> bool {
        let is_object = |property| self.named(property).is_some_and(Object::is_block);
        let inner = |a: &Option<Box<_>>, b: &Option<Box<_>>| {
            b.as_deref().is_none_or(|b| a.as_deref().is_some_and(|a| self.nest_alike(a, b)))
        };
        input.one_of.len() == output.one_of.len()
            && input.one_of.iter().zip(&output.one_of).all(|(a, b)| self.nest_alike(a, b))
            && is_object(input) == is_object(output)
            && inner(&input.items, &output.items)
            && inner(&input.additional_properties, &output.additional_properties)
    }

    fn holds_secret(&self, property: &Property<'t>) -> bool {
        let mut seen = BTreeSet::new();
        let mut pending = vec![property];
        while let Some(property) = pending.pop() {
            if property.secret {
                return true;
            }
            pending.extend(
                property
                    .items
                    .as_deref()
                    .into_iter()
                    .chain(property.additional_properties.as_deref()),
            );
            pending.extend(&property.one_of);
            let named = self.named(property).filter(|_| seen.insert(&property.reference));
            pending.extend(named.into_iter().flat_map(|named| named.properties.values()));
        }
        false
    }

    /// The type in this package that a property refers to.
    fn named(&self, property: &Property<'t>) -> Option<&Object<'t>> {
        let token = self.own_token(property)?;
        let decoded = || percent_encoding::percent_decode_str(token).decode_utf8_lossy();
        self.types.get(token).or_else(|| self.types.get(decoded().as_ref()))
    }

    /// The token in `#/types/TOKEN`, before which a reference may spell out this package as
    /// `/NAME/VERSION/schema.json`.
    fn own_token<'p>(&self, property: &'p Property<'t>) -> Option<&'p str> {
        let (document, token) = property.reference.as_deref()?.split_once(TYPES)?;
        let names_this_package = matches!(
            document.rsplit('/').collect::<Vec<_>>()[..],
            ["schema.json", _, package, ..] if package == self.name
        );
        (document.is_empty() || names_this_package).then_some(token)
    }
}
