//! The provider configurations of a plan, and which of them a resource is under.

use std::collections::BTreeMap;
use std::rc::Rc;

use hcl_edit::Decorate;
use hcl_edit::expr::Expression;
use hcl_edit::structure::{Body, Structure};
use schema_runtime::{Map, Value};

use super::json::{Declared, Document, ProviderConfig, ResourceChange};
use crate::ReadError;
use crate::plan::saved::SavedPlan;
use crate::plan::source::value;
use crate::plan::{Configuration, Proof, Setting};

/// What a `provider` block says to the engine, and not to the provider.
const META_ARGUMENTS: &[&str] = &["alias", "for_each", "version"];

pub(super) struct Configurations<'d> {
    all: BTreeMap<&'d str, (&'d ProviderConfig<'d>, Rc<Configuration>)>,
    saved: Option<&'d SavedPlan>,
}

/// Reads one block's settings.
struct Reader<'r> {
    module: &'r str,
    /// The root module's. Another has its own, which the plan does not show.
    variables: &'r Map,
    proof: Proof,
    settings: BTreeMap<String, Vec<Setting>>,
}

impl<'d> Configurations<'d> {
    pub(super) fn read(
        document: &'d Document<'d>,
        saved: Option<&'d SavedPlan>,
        proof: Proof,
    ) -> Result<Self, ReadError> {
        let mut variables = Map::new();
        for (name, variable) in document.variables.iter().flatten() {
            variables.insert(name.clone(), value(variable.value)?);
        }
        let mut all = BTreeMap::new();
        for (key, config) in &document.configuration.provider_config {
            let module = &config.module_address;
            let mut reader =
                Reader { module, variables: &variables, proof, settings: BTreeMap::new() };
            match saved
                .and_then(|saved| saved.source_of(module, &config.name, config.alias.as_deref()))
            {
                Some(body) => reader.source("", &body),
                None => reader.whole_json(config)?,
            }
            all.insert(
                key.as_str(),
                (config, Rc::new(Configuration { key: key.clone(), settings: reader.settings })),
            );
        }
        Ok(Configurations { all, saved })
    }

    /// In the JSON, a resource that has left the program names none, and so may be under any of its
    /// provider's.
    pub(super) fn of(
        &self,
        resource: &ResourceChange<'_>,
        declared: Option<&Declared<'_>>,
    ) -> Vec<Rc<Configuration>> {
        let named = |key: &str| self.all.get(key).or_else(|| self.all.get(key.rsplit(':').next()?));
        let stored = || {
            let reference = self
                .saved?
                .provider_of(resource.previous_address.as_ref().unwrap_or(&resource.address))?;
            self.all.values().find(|(config, _)| reference_to(config) == reference)
        };
        if let Some((_, only)) =
            declared.and_then(|declared| named(&declared.provider_config_key)).or_else(stored)
        {
            return vec![only.clone()];
        }
        let of_provider =
            self.all.values().filter(|(config, _)| config.full_name == resource.provider_name);
        of_provider.map(|(_, configuration)| configuration.clone()).collect()
    }
}

/// As the state names it.
fn reference_to(config: &ProviderConfig<'_>) -> String {
    let provider = format!("provider[\"{}\"]", config.full_name);
    let module = Some(config.module_address.as_str()).filter(|module| !module.is_empty());
    [module, Some(&provider), config.alias.as_deref()]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(".")
}

/// The plain settings that have one value in all of them.
pub(super) fn shared_settings(configurations: &[Rc<Configuration>]) -> Map {
    let value_in = |configuration: &Configuration, name: &str| match configuration
        .settings
        .get(name)?
        .as_slice()
    {
        [Setting::Known(value) | Setting::Presumed(value)] => Some(value.clone()),
        _ => None,
    };
    let mut shared = Map::new();
    for first in configurations.iter().take(1) {
        for name in first.settings.keys() {
            let is_everywhere = |value: &Value| {
                configurations.iter().all(|each| value_in(each, name).as_ref() == Some(value))
            };
            shared.extend(
                value_in(first, name).filter(is_everywhere).map(|value| (name.clone(), value)),
            );
        }
    }
    shared
}

fn below(prefix: &str, name: &str) -> String {
    if prefix.is_empty() { name.to_owned() } else { format!("{prefix}.{name}") }
}

impl Reader<'_> {
    fn add(&mut self, path: String, setting: Setting) {
        if !matches!(setting, Setting::Known(Value::Null) | Setting::Presumed(Value::Null)) {
            self.settings.entry(path).or_default().push(setting);
        }
    }

    fn variable(&self, reference: &str) -> Option<Value> {
        self.variables
            .get(reference.strip_prefix("var.")?)
            .filter(|_| self.module.is_empty())
            .cloned()
    }

    fn whole_json(&mut self, config: &ProviderConfig<'_>) -> Result<(), ReadError> {
        for (name, expression) in &config.expressions {
            self.json(name.clone(), &value(Some(expression))?);
        }
        if self.proof == Proof::Sure {
            self.add(Configuration::UNSEEN.into(), Setting::Unknown);
        }
        Ok(())
    }

    fn json(&mut self, path: String, expression: &Value) {
        let members = match expression {
            Value::List(blocks) => {
                return blocks.iter().for_each(|block| self.json(path.clone(), block));
            }
            Value::Map(members) => members,
            _ => return self.add(path, Setting::Unknown),
        };
        let references: Vec<_> = expression
            .get("references")
            .as_list()
            .unwrap_or_default()
            .iter()
            .filter_map(Value::as_str)
            .collect();
        let setting = match (members.get("constant_value"), &references[..]) {
            (Some(constant), _) => Setting::Known(constant.clone()),
            (None, []) if !members.is_empty() => {
                return members
                    .iter()
                    .for_each(|(name, inner)| self.json(below(&path, name), inner));
            }
            _ if references.iter().any(|reference| reference.starts_with("each.")) => {
                Setting::Varies
            }
            (None, [only]) if self.proof == Proof::Likely => {
                self.variable(only).map_or(Setting::Unknown, Setting::Presumed)
            }
            _ => Setting::Unknown,
        };
        self.add(path, setting);
    }

    fn source(&mut self, prefix: &str, body: &Body) {
        for part in body {
            match part {
                Structure::Attribute(attribute)
                    if prefix.is_empty() && META_ARGUMENTS.contains(&attribute.key.as_str()) => {}
                Structure::Attribute(attribute) => {
                    self.add(below(prefix, &attribute.key), self.expression(&attribute.value))
                }
                Structure::Block(block) => match block.labels.first() {
                    Some(dynamic) => {
                        self.add(below(prefix, dynamic), self.written(&block.body.to_string()))
                    }
                    None => self.source(&below(prefix, &block.ident), &block.body),
                },
            }
        }
    }

    fn expression(&self, expression: &Expression) -> Setting {
        let mut bare = expression.clone();
        bare.decor_mut().clear();
        let text = bare.to_string();
        let known = match expression {
            Expression::String(text) => Some(text.as_str().into()),
            Expression::Null(_) | Expression::Bool(_) | Expression::Number(_) => {
                Value::from_json(&text).ok()
            }
            _ => self.variable(&text),
        };
        known.map_or_else(|| self.written(&text), Setting::Known)
    }

    fn written(&self, text: &str) -> Setting {
        let mut words =
            text.split(|character: char| !character.is_alphanumeric() && character != '_');
        if words.any(|word| word == "each") {
            return Setting::Varies;
        }
        Setting::Written { module: self.module.to_owned(), text: text.to_owned() }
    }
}
