//! One package's tables, and the way from its names to theirs.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use schema_overlay::bridge::{Fields, Form, Mapping};
use schema_overlay::model::Presence;
use schema_plugin::package;
use schema_runtime::table::{self, Block, Field, Type};
use schema_runtime::{Map, Provider, Resource};

use crate::rules::{Fitted, Stem, block_of, leak, locked};

/// Whose names the tables have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Names {
    Terraform,
    Pulumi,
}

pub(super) struct Book {
    pub(super) package: String,
    pub(super) provider: &'static Provider<'static>,
    /// A bridged package has one, whichever names its tables have.
    pub(super) mapping: Option<Arc<Mapping>>,
    pub(super) warnings: Vec<String>,
    names: Names,
    /// The release is of an earlier series than the tables'.
    is_older: bool,
    by_token: Mutex<HashMap<String, Option<&'static TypeRules>>>,
}

/// The rules on one resource type.
pub(super) struct TypeRules {
    pub(super) table: Resource<'static>,
    /// `None` if the table has Pulumi's names.
    pub(super) translation: Option<&'static Fields>,
    /// What the mapping says of the type, if there is one.
    pub(super) bridged: Option<&'static Fields>,
    /// Says which rules were left out.
    pub(super) warning: Option<String>,
}

impl Book {
    /// `series` is that of the running release, in the tables' own numbering, if it is known.
    pub(super) fn new(
        package: &str,
        provider: &'static Provider<'static>,
        mapping: Option<Arc<Mapping>>,
        names: Names,
        series: Option<(u64, u64)>,
        warnings: Vec<String>,
    ) -> Book {
        let is_older = series.is_some() && series < package::series(provider.release());
        Book { package: package.to_owned(), provider, mapping, warnings, names, is_older, by_token: Mutex::default() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.provider.resources().is_empty()
    }

    /// Each token that has a table, with that table as it was written.
    pub(super) fn written(&self) -> Vec<(&str, &'static Resource<'static>)> {
        match self.mapping.as_deref().filter(|_| self.names == Names::Terraform) {
            Some(mapping) => mapping
                .types()
                .filter_map(|each| Some((each.token.as_str(), self.provider.resource(&each.name)?)))
                .collect(),
            None => self.provider.resources().iter().map(|table| (table.name(), *table)).collect(),
        }
    }

    pub(super) fn rules(&'static self, token: &str) -> Option<&'static TypeRules> {
        *locked(&self.by_token).entry(token.to_owned()).or_insert_with(|| self.fit(token).map(leak))
    }

    fn fit(&'static self, token: &str) -> Option<TypeRules> {
        let bridged = self.mapping.as_deref().and_then(|mapping| mapping.by_token(token));
        let fields = bridged.map(|each| each.fields());
        if self.names == Names::Pulumi {
            let written = self.provider.resource(token)?;
            let is_held_back = self.is_older && !written.all_upgrades().is_empty();
            let warning =
                is_held_back.then(|| format!("the upgrades of {token} are for a later release, and are not applied"));
            let table = if is_held_back { written.upgrades(&[]) } else { *written };
            return Some(TypeRules { table, translation: None, bridged: fields, warning });
        }
        let written = self.provider.resource(&bridged?.name)?;
        // A mapping has no schema versions.
        let live =
            Resource::new(written.name(), block(fields?, Some(written.block()))).schema_version(written.version());
        let Fitted { table, warning } = Fitted::new(written, live, self.is_older, Stem::LogicalName);
        Some(TypeRules { table, translation: fields, bridged: fields, warning: warning.map(|warning| warning.detail) })
    }

    pub(super) fn settings(&self, settings: &Map) -> Map {
        match self.mapping.as_deref().filter(|_| self.names == Names::Terraform) {
            Some(mapping) => mapping.settings.settings_to_terraform(settings),
            None => settings.clone(),
        }
    }
}

impl TypeRules {
    pub(super) fn autonames(&self) -> impl Iterator<Item = &'static Field<'static>> + use<> {
        self.table.block().fields().iter().filter(|field| field.naming().is_some())
    }

    pub(super) fn for_table(&self, inputs: &Map) -> Map {
        self.translation.map_or_else(|| inputs.clone(), |fields| fields.to_terraform(inputs))
    }

    pub(super) fn for_pulumi(&self, members: Map) -> Map {
        self.translation.map(|fields| fields.to_pulumi(&members)).unwrap_or(members)
    }

    pub(super) fn pulumi_path(&self, path: &str) -> String {
        self.translation.map_or_else(|| path.to_owned(), |fields| fields.pulumi_path(path))
    }

    pub(super) fn table_path(&self, path: &str) -> String {
        self.translation.map_or_else(|| path.to_owned(), |fields| fields.terraform_path(path))
    }
}

/// The dynamic bridge calls every set a list, so for that the `written` block has the word.
fn block(fields: &'static Fields, written: Option<&Block<'_>>) -> &'static Block<'static> {
    let mut all = Vec::new();
    for field in &fields.0 {
        let start = match field.presence {
            Presence::Required => table::required,
            Presence::Optional => table::optional,
            Presence::Computed => table::computed,
            Presence::Output => table::output,
        };
        let twin = written.and_then(|written| written.field(&field.terraform)).map_or(Type::Any, Field::ty);
        let plain = start(&field.terraform, ty(&field.form, twin));
        all.push(if field.is_sensitive { plain.sensitive() } else { plain });
    }
    block_of(all)
}

fn ty(form: &'static Form, written: Type<'_>) -> Type<'static> {
    let inner = |item| {
        let twin = if let Type::List(twin) | Type::Set(twin) | Type::Map(twin) = written { *twin } else { Type::Any };
        leak(ty(item, twin))
    };
    match form {
        Form::String => Type::String,
        Form::Number => Type::Number,
        Form::Bool => Type::Bool,
        Form::Any => Type::Any,
        Form::Sequence { item, is_set, .. } if *is_set || matches!(written, Type::Set(_)) => Type::Set(inner(item)),
        Form::Sequence { item, .. } => Type::List(inner(item)),
        Form::Map(item) => Type::Map(inner(item)),
        Form::Block(fields) => {
            Type::Block(block(fields, if let Type::Block(twin) = written { Some(twin) } else { None }))
        }
    }
}
