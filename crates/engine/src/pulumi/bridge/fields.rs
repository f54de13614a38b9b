//! A block's fields under both of their names.

use schema_runtime::table::Presence;

#[derive(Default)]
pub struct Fields(pub Vec<BridgedField>);

pub struct BridgedField {
    pub terraform: String,
    pub pulumi: String,
    /// The names that it may have in the state of another release.
    pub other_names: Vec<String>,
    pub form: Form,
    pub presence: Presence,
    pub is_sensitive: bool,
    /// The bridge fills it in with a default that the Terraform provider does not know.
    pub has_own_default: bool,
}

impl BridgedField {
    pub fn new(terraform: &str, pulumi: String, form: Form, presence: Presence) -> BridgedField {
        BridgedField {
            terraform: terraform.to_owned(),
            pulumi,
            other_names: Vec::new(),
            form,
            presence,
            is_sensitive: false,
            has_own_default: false,
        }
    }
}

/// Terraform's type, with what Pulumi makes of it.
pub enum Form {
    String,
    Number,
    Bool,
    Any,
    /// Where it `is_flat`, Pulumi has the one item in its place.
    Sequence {
        item: Box<Form>,
        is_set: bool,
        is_flat: bool,
    },
    Map(Box<Form>),
    Block(Fields),
}

pub(super) static NO_FIELDS: Fields = Fields(Vec::new());

impl Form {
    /// Those of the blocks that it holds.
    pub fn fields(&self) -> &Fields {
        match self {
            Form::Sequence { item, .. } | Form::Map(item) => item.fields(),
            Form::Block(fields) => fields,
            Form::String | Form::Number | Form::Bool | Form::Any => &NO_FIELDS,
        }
    }
}

impl Fields {
    pub fn by_terraform(&self, name: &str) -> Option<&BridgedField> {
        self.0.iter().find(|field| field.terraform == name)
    }

    pub fn by_pulumi(&self, name: &str) -> Option<&BridgedField> {
        let had_it = |field: &&BridgedField| field.other_names.iter().any(|other| other == name);
        self.0.iter().find(|field| field.pulumi == name).or_else(|| self.0.iter().find(had_it))
    }
}
