//! What may be written where, read from the JSON Schema. A test holds that against the compiler's
//! own keys.

use std::sync::LazyLock;

use serde_json::Value as Json;

static SCHEMA: LazyLock<Json> =
    LazyLock::new(|| serde_json::from_str(crate::JSON_SCHEMA).expect("the schema is JSON"));

/// Text that the provider gives its meaning, and not the language.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Name {
    Resource,
    FormerResource,
    Release,
    Setting,
    /// A path that starts at the resource.
    Path,
    /// A path that goes on from the field that is being spoken of.
    Member,
    /// A value of that field.
    Value,
}

impl Name {
    fn defined_as(definition: &str) -> Option<Name> {
        Some(match definition {
            "resource" => Name::Resource,
            "formerResource" => Name::FormerResource,
            "release" => Name::Release,
            "setting" => Name::Setting,
            "path" => Name::Path,
            "member" => Name::Member,
            "value" => Name::Value,
            _ => return None,
        })
    }
}

/// A key or a value of the language.
pub(super) struct Term<T> {
    pub(super) spelling: T,
    pub(super) description: Option<&'static str>,
}

/// All the forms that the value in one place may take.
#[derive(Clone, Default)]
pub(super) struct Forms {
    schemas: Vec<&'static Json>,
    /// What text names here.
    pub(super) name: Option<Name>,
}

impl Forms {
    pub(super) fn of_file() -> Forms {
        Forms::of([&*SCHEMA])
    }

    fn of(schemas: impl IntoIterator<Item = &'static Json>) -> Forms {
        let mut forms = Forms::default();
        schemas
            .into_iter()
            .filter(|schema| schema.is_object())
            .for_each(|schema| forms.add(schema));
        forms
    }

    fn add(&mut self, schema: &'static Json) {
        if self.schemas.iter().any(|known| std::ptr::eq(*known, schema)) {
            return;
        }
        self.schemas.push(schema);
        if let Some(definition) =
            schema["$ref"].as_str().and_then(|link| link.strip_prefix("#/definitions/"))
        {
            self.name = self.name.or(Name::defined_as(definition));
            self.add(&SCHEMA["definitions"][definition]);
        }
        elements(&schema["allOf"])
            .chain(elements(&schema["anyOf"]))
            .for_each(|part| self.add(part));
    }

    fn under(&self, keyword: &str) -> Forms {
        Forms::of(self.schemas.iter().map(|schema| &schema[keyword]))
    }

    pub(super) fn of_item(&self) -> Forms {
        self.under("items")
    }

    /// What may stand under `key`, if the language has that key here.
    pub(super) fn of_key(&self, key: &str) -> Option<Forms> {
        let forms = Forms::of(self.schemas.iter().map(|schema| &schema["properties"][key]));
        (!forms.schemas.is_empty()).then_some(forms)
    }

    /// Under a key that is the user's.
    pub(super) fn of_other_key(&self) -> Forms {
        self.under("additionalProperties")
    }

    /// What such a key names.
    pub(super) fn name_of_other_key(&self) -> Option<Name> {
        self.under("propertyNames").name
    }

    pub(super) fn is_array_only(&self) -> bool {
        let has_type = |name: &str| self.schemas.iter().any(|schema| schema["type"] == name);
        has_type("array") && !has_type("object")
    }

    pub(super) fn description(&self) -> Option<&'static str> {
        self.schemas.iter().find_map(|schema| schema["description"].as_str())
    }

    /// The keys of the forms that take all of `written`, or of every form if none does.
    pub(super) fn keys(&self, written: &[&str]) -> Vec<Term<&'static str>> {
        let mut tables: Vec<_> =
            self.schemas.iter().filter_map(|schema| schema["properties"].as_object()).collect();
        let takes_all = |table: &&serde_json::Map<String, Json>| {
            written.iter().all(|key| table.contains_key(*key))
        };
        if tables.iter().any(takes_all) {
            tables.retain(takes_all);
        }
        let term = |(key, schema): (&'static String, _)| Term {
            spelling: key.as_str(),
            description: Forms::of([schema]).description(),
        };
        tables.into_iter().flatten().map(term).collect()
    }

    /// The values that the language itself lists.
    pub(super) fn words(&self) -> Vec<Term<&'static Json>> {
        let plain = |spelling| Term { spelling, description: None };
        let mut words = Vec::new();
        for schema in &self.schemas {
            for (at, spelling) in elements(&schema["enum"]).enumerate() {
                words.push(Term { spelling, description: schema["enumDescriptions"][at].as_str() });
            }
            words.extend(schema.get("const").map(plain));
            if schema["type"] == "boolean" {
                words.extend([&Json::Bool(true), &Json::Bool(false)].map(plain));
            }
        }
        words
    }
}

fn elements(array: &'static Json) -> impl Iterator<Item = &'static Json> {
    array.as_array().into_iter().flatten()
}
