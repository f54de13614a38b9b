//! A block's fields under both of their names, and paths through them.

use super::names::{camel_case, snake_case};
use crate::model::Presence;

#[derive(Default)]
pub struct Fields(pub Vec<BridgedField>);

pub struct BridgedField {
    pub terraform: String,
    pub pulumi: String,
    pub form: Form,
    pub presence: Presence,
    pub is_sensitive: bool,
    /// The bridge fills it in with a default that the Terraform provider does not know.
    pub has_own_default: bool,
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

    /// A release in which a list was flat, or was not, has left the other of its two names in the state.
    pub fn by_pulumi(&self, name: &str) -> Option<&BridgedField> {
        let is_other_number = |field: &&BridgedField| {
            let spellings = || [field.terraform.clone(), super::names::plural(&field.terraform)];
            matches!(field.form, Form::Sequence { .. }) && spellings().iter().any(|each| camel_case(each) == name)
        };
        self.0.iter().find(|field| field.pulumi == name).or_else(|| self.0.iter().find(is_other_number))
    }

    /// The field at a path of Pulumi's names, with no positions.
    pub fn at_pulumi_path(&self, path: &str) -> Option<&BridgedField> {
        let mut names = path.split('.');
        let first = self.by_pulumi(names.next()?)?;
        names.try_fold(first, |outer, name| outer.form.fields().by_pulumi(name))
    }

    /// Of a path with no positions.
    pub fn terraform_path(&self, path: &str) -> String {
        let (mut fields, mut names) = (self, Vec::new());
        for name in path.split('.') {
            let field = fields.by_pulumi(name);
            names.push(field.map_or_else(|| snake_case(name), |field| field.terraform.clone()));
            fields = field.map_or(&NO_FIELDS, |field| field.form.fields());
        }
        names.join(".")
    }

    /// Of a path such as `subject[0].common_name` or `labels.my_key`.
    pub fn pulumi_path(&self, path: &str) -> String {
        let (name, rest) = split_name(path);
        match self.by_terraform(name) {
            Some(field) => field.pulumi.clone() + &field.form.pulumi_path(rest),
            None => camel_case(name) + rest,
        }
    }
}

fn split_name(path: &str) -> (&str, &str) {
    path.split_at(path.find(['.', '[']).unwrap_or(path.len()))
}

impl Form {
    /// `rest` starts with a dot or a bracket.
    fn pulumi_path(&self, rest: &str) -> String {
        let position = rest.starts_with('[').then(|| rest.find(']')).flatten();
        match (self, position, rest.strip_prefix('.')) {
            (Form::Sequence { item, is_flat, .. }, Some(end), _) => {
                let shown = if *is_flat { "" } else { &rest[..=end] };
                shown.to_owned() + &item.pulumi_path(&rest[end + 1..])
            }
            (Form::Sequence { item, .. }, None, _) => item.pulumi_path(rest),
            (Form::Map(item), _, Some(inner)) => {
                let (key, rest) = split_name(inner);
                format!(".{key}{}", item.pulumi_path(rest))
            }
            (Form::Block(fields), _, Some(inner)) => format!(".{}", fields.pulumi_path(inner)),
            _ => rest.to_owned(),
        }
    }
}
