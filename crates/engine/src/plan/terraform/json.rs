//! The members of `tofu show -json PLAN_FILE` that are read.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

#[derive(Deserialize)]
pub(super) struct Document<'t> {
    pub(super) terraform_version: Option<String>,
    pub(super) timestamp: Option<String>,
    #[serde(borrow)]
    pub(super) resource_changes: Option<Vec<ResourceChange<'t>>>,
    #[serde(default, borrow)]
    pub(super) configuration: Configuration<'t>,
    #[serde(default, borrow)]
    pub(super) prior_state: State<'t>,
    #[serde(default)]
    pub(super) errored: bool,
    pub(super) deferred_changes: Option<Vec<Deferred<'t>>>,
    #[serde(borrow)]
    pub(super) variables: Variables<'t>,
    /// Terraform prints it, and OpenTofu does not.
    pub(super) applyable: Option<bool>,
}

#[derive(Deserialize)]
pub(super) struct Deferred<'t> {
    #[serde(borrow)]
    pub(super) resource_change: ResourceChange<'t>,
}

pub(super) type Variables<'t> = Option<BTreeMap<String, Variable<'t>>>;

#[derive(Deserialize)]
pub(super) struct Variable<'t> {
    #[serde(borrow)]
    pub(super) value: Option<&'t RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct State<'t> {
    #[serde(borrow)]
    pub(super) values: StateValues<'t>,
}

impl<'t> State<'t> {
    /// The instances in all of its modules.
    pub(super) fn instances(&self) -> Vec<&Instance<'t>> {
        let mut modules = vec![&self.values.root_module];
        let mut found = Vec::new();
        while let Some(module) = modules.pop() {
            modules.extend(&module.child_modules);
            found.extend(&module.resources);
        }
        found
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct StateValues<'t> {
    #[serde(borrow)]
    pub(super) root_module: StateModule<'t>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct StateModule<'t> {
    #[serde(borrow)]
    pub(super) resources: Vec<Instance<'t>>,
    pub(super) child_modules: Vec<StateModule<'t>>,
}

#[derive(Deserialize)]
pub(super) struct Instance<'t> {
    pub(super) address: String,
    pub(super) mode: Option<String>,
    pub(super) r#type: String,
    #[serde(default)]
    pub(super) provider_name: String,
    pub(super) deposed_key: Option<String>,
    #[serde(default)]
    pub(super) depends_on: Vec<String>,
    #[serde(borrow)]
    pub(super) values: Option<&'t RawValue>,
}

#[derive(Deserialize)]
pub(super) struct ResourceChange<'t> {
    pub(super) address: String,
    pub(super) previous_address: Option<String>,
    pub(super) mode: Option<String>,
    pub(super) r#type: String,
    #[serde(default)]
    pub(super) provider_name: String,
    pub(super) deposed: Option<String>,
    pub(super) action_reason: Option<String>,
    #[serde(borrow)]
    pub(super) change: Change<'t>,
}

#[derive(Default, Deserialize)]
pub(super) struct Change<'t> {
    pub(super) actions: Vec<Action>,
    #[serde(borrow)]
    pub(super) before: Option<&'t RawValue>,
    pub(super) after: Option<&'t RawValue>,
    pub(super) after_unknown: Option<&'t RawValue>,
    pub(super) before_sensitive: Option<&'t RawValue>,
    pub(super) after_sensitive: Option<&'t RawValue>,
    pub(super) importing: Option<&'t RawValue>,
    pub(super) replace_paths: Option<Vec<Vec<serde_json::Value>>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Action {
    NoOp,
    Create,
    Read,
    Update,
    Delete,
    Forget,
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Configuration<'t> {
    #[serde(borrow)]
    pub(super) provider_config: BTreeMap<String, ProviderConfig<'t>>,
    pub(super) root_module: Module<'t>,
}

pub(super) type Expressions<'t> = BTreeMap<String, &'t RawValue>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ProviderConfig<'t> {
    pub(super) name: String,
    pub(super) full_name: String,
    pub(super) alias: Option<String>,
    /// Empty in the root module.
    pub(super) module_address: String,
    #[serde(borrow)]
    pub(super) expressions: Expressions<'t>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Module<'t> {
    #[serde(borrow)]
    pub(super) resources: Vec<Declared<'t>>,
    pub(super) module_calls: BTreeMap<String, Call<'t>>,
    pub(super) variables: BTreeMap<String, DeclaredVariable>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct DeclaredVariable {
    pub(super) sensitive: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Call<'t> {
    #[serde(borrow)]
    pub(super) module: Module<'t>,
    pub(super) expressions: Expressions<'t>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Declared<'t> {
    pub(super) address: String,
    pub(super) provider_config_key: String,
    pub(super) provisioners: Vec<IgnoredAny>,
    #[serde(borrow)]
    pub(super) expressions: Expressions<'t>,
}
