//! Paths from one engine's names to the other's.

use schema_runtime::options::Segment;
use schema_runtime::{Hop, Location};

use super::fields::NO_FIELDS;
use super::names::{camel_case, snake_case};
use super::{BridgedField, Fields, Form};

impl Fields {
    /// The field at a path of Pulumi's names, with no positions.
    pub fn at_pulumi_path(&self, path: &str) -> Option<&BridgedField> {
        let mut names = path.split('.');
        let first = self.by_pulumi(names.next()?)?;
        names.try_fold(first, |outer, name| outer.form.fields().by_pulumi(name))
    }

    /// Terraform's spelling of a path with no positions.
    pub fn terraform_path(&self, path: &str) -> String {
        let mut fields = self;
        let mut names = Vec::new();
        for name in path.split('.') {
            let field = fields.by_pulumi(name);
            names.push(field.map_or_else(|| snake_case(name), |field| field.terraform.clone()));
            fields = field.map_or(&NO_FIELDS, |field| field.form.fields());
        }
        names.join(".")
    }

    /// Terraform's spelling of a path in a resource's options. One with a wildcard for a field is
    /// cut there, and so covers more.
    pub fn terraform_segments(&self, path: &[Segment]) -> Vec<Segment> {
        let Some((Segment::Name(name), rest)) = path.split_first() else { return Vec::new() };
        match self.by_pulumi(name) {
            Some(field) => {
                [vec![Segment::Name(field.terraform.clone())], field.form.terraform_segments(rest)]
                    .concat()
            }
            None => path.to_vec(),
        }
    }

    /// Pulumi's spelling of a table's dotted path.
    pub fn pulumi_path(&self, path: &str) -> String {
        let mut fields = self;
        let mut names = Vec::new();
        for name in path.split('.') {
            if name == "*" {
                names.push(name.to_owned());
                continue;
            }
            let field = fields.by_terraform(name);
            names.push(field.map_or_else(|| camel_case(name), |field| field.pulumi.clone()));
            fields = field.map_or(&NO_FIELDS, |field| field.form.fields());
        }
        names.join(".")
    }

    /// The place that Pulumi has for a table's `location`, and the form of the value there if that
    /// is known.
    pub fn pulumi_location(&self, location: &Location) -> (Location, Option<&Form>) {
        let mut hops = Vec::new();
        let mut fields = self;
        let mut form: Option<&Form> = None;
        for hop in location.hops() {
            match (hop, form) {
                (Hop::Field(name), _) => {
                    let field = fields.by_terraform(name);
                    hops.push(Hop::Field(
                        field.map_or_else(|| camel_case(name), |field| field.pulumi.clone()),
                    ));
                    form = field.map(|field| &field.form);
                    fields = form.map_or(&NO_FIELDS, Form::fields);
                }
                (Hop::Index(_), Some(Form::Sequence { item, is_flat: true, .. })) => {
                    form = Some(item)
                }
                (_, Some(Form::Sequence { item, .. } | Form::Map(item))) => {
                    hops.push(hop.clone());
                    form = Some(item);
                }
                _ => {
                    hops.push(hop.clone());
                    form = None;
                }
            }
        }
        (hops.into_iter().collect(), form)
    }
}

impl Form {
    fn terraform_segments(&self, path: &[Segment]) -> Vec<Segment> {
        match (self, path.split_first()) {
            (_, None) => Vec::new(),
            (Form::Sequence { item, is_flat: true, .. }, _) => {
                [vec![Segment::Any], item.terraform_segments(path)].concat()
            }
            (Form::Sequence { item, .. } | Form::Map(item), Some((first, rest))) => {
                [vec![first.clone()], item.terraform_segments(rest)].concat()
            }
            (Form::Block(fields), _) => fields.terraform_segments(path),
            _ => path.to_vec(),
        }
    }
}
