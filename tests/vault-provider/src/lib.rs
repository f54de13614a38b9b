//! A provider with every sort of field and of failure. Its service is a folder with a JSON file for
//! each object.

mod memo;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use schema_macros::{Block, Resource};
use schema_provider::{Context, Lifecycle, Provider, Result};
use schema_runtime::{Secret, TypedResource, Value};

include!(concat!(env!("OUT_DIR"), "/tables/mod.rs"));

/// With all its types.
pub fn provider() -> Provider {
    Provider::new(&vault::PROVIDER)
        .resource::<Safe>()
        .resource::<Policy>()
        .resource::<memo::Memo>()
        .data_source::<memo::Census>()
}

#[derive(Resource)]
#[resource(table = vault::SETTINGS)]
struct Settings {
    folder: String,
    api_key: Option<Secret<String>>,
    retries: Option<u8>,
}

/// It lacks `comment` and `id`.
#[derive(Resource)]
#[resource(table = vault::safe::RESOURCE)]
struct Safe {
    name: Option<String>,
    /// An output needs no `Option`.
    address: String,
    grant: Vec<Grant>,
    labels: Option<BTreeMap<String, String>>,
    mishap: Option<String>,
    owner: Vec<Owner>,
    password: Option<Secret<String>>,
    port_by_name: BTreeMap<String, Rule>,
    revision: Option<u32>,
    rule: Vec<Rule>,
    tags: Option<BTreeSet<String>>,
    tier: Option<String>,
    token: Option<Secret<String>>,
}

#[derive(Block)]
#[block(table = vault::safe::RESOURCE, path = "grant")]
struct Grant {
    role: String,
    user_name: String,
}

#[derive(Block)]
#[block(table = vault::safe::RESOURCE, path = "owner")]
struct Owner {
    mail_address: String,
    pin: Option<Secret<String>>,
}

/// It lacks `remark`.
#[derive(Block)]
#[block(table = vault::safe::RESOURCE, path = "rule")]
struct Rule {
    handle: Option<String>,
    port: u16,
    protocol: Option<String>,
}

#[derive(Resource)]
#[resource(table = vault::policy::RESOURCE)]
struct Policy {
    safe: String,
    generation: Option<u32>,
    text: String,
}

impl Settings {
    fn file(&self, name: &str) -> PathBuf {
        Path::new(&self.folder).join(name)
    }

    fn put(&self, name: &str, object: &impl TypedResource) -> Result<()> {
        Ok(fs::write(self.file(name), Value::Map(object.to_values()?).without_marks().to_json())?)
    }

    fn get<T: TypedResource>(&self, name: &str) -> Result<Option<T>> {
        let Ok(json) = fs::read_to_string(self.file(name)) else { return Ok(None) };
        Ok(Some(T::from_values(Value::from_json(&json)?.as_map().ok_or("it is no object")?)?))
    }
}

impl Safe {
    fn name(&self) -> String {
        self.name.clone().unwrap_or_default()
    }

    /// The service respells, reorders and adds.
    async fn store(mut self, context: &Context<Self>) -> Result<Safe> {
        let settings = context.settings();
        self.address = format!("at-{}", self.name());
        self.revision = Some(self.revision.unwrap_or(0) + 1);
        self.tier.get_or_insert_with(|| "basic".into());
        self.labels
            .iter_mut()
            .for_each(|labels| _ = labels.insert("service-zone".into(), "a".into()));
        self.grant.sort_by(|a, b| b.user_name.cmp(&a.user_name));
        self.grant.iter_mut().for_each(|grant| grant.role.make_ascii_uppercase());
        for rule in self.rule.iter_mut().chain(self.port_by_name.values_mut()) {
            rule.handle = Some(format!("h{}", rule.port));
            rule.protocol.iter_mut().for_each(|protocol| protocol.make_ascii_uppercase());
        }
        settings.put(&self.name(), &self)?;
        context.save(&self);
        let secrets = [&self.password, &self.token, &settings.api_key]
            .map(|each| each.clone().map(Secret::into_exposed));
        match self.mishap.as_deref() {
            Some("error") => {
                return Err(format!("{secrets:?} after {:?} retries", settings.retries).into());
            }
            Some("once") if self.revision == Some(1) => return Err("the first try fails".into()),
            Some("panic") => panic!("{secrets:?}"),
            Some("forget") => self.tags = None,
            Some("move") => self.address = "elsewhere".into(),
            Some("wait") => {
                context.cancelled().await;
                return Err("the wait is cut short".into());
            }
            _ => {}
        }
        settings.put(&self.name(), &self).map(|()| self)
    }
}

impl Lifecycle for Safe {
    type Settings = Settings;
    const LASTING: &[&str] = &["address", "port_by_name.*.handle"];
    const STORED_ONLY: &[&str] = &["comment"];

    async fn create(self, context: &Context<Self>) -> Result<Safe> {
        fs::File::create_new(context.settings().file(&self.name()))?;
        self.store(context).await
    }

    async fn read(self, context: &Context<Self>) -> Result<Option<Safe>> {
        context.settings().get(&self.name())
    }

    async fn update(self, _old: Safe, context: &Context<Self>) -> Result<Safe> {
        self.store(context).await
    }

    async fn delete(self, context: &Context<Self>) -> Result<()> {
        Ok(fs::remove_file(context.settings().file(&self.name()))?)
    }

    fn validate(&self) -> Result<()> {
        if self.rule.iter().any(|rule| rule.port == 0) {
            Err("a port of 0 is none".into())
        } else {
            Ok(())
        }
    }
}

impl Lifecycle for Policy {
    type Settings = Settings;

    async fn create(self, context: &Context<Self>) -> Result<Policy> {
        context.settings().put(&format!("policy-{}", self.safe), &self).map(|()| self)
    }

    async fn read(self, context: &Context<Self>) -> Result<Option<Policy>> {
        context.settings().get(&format!("policy-{}", self.safe))
    }

    async fn update(self, _old: Policy, context: &Context<Self>) -> Result<Policy> {
        self.create(context).await
    }

    async fn delete(self, context: &Context<Self>) -> Result<()> {
        Ok(fs::remove_file(context.settings().file(&format!("policy-{}", self.safe)))?)
    }
}
