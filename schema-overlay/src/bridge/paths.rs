//! Paths from one engine's names to the other's.

use schema_runtime::internal::Segment;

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

    /// Of a path in a resource's options. One with a wildcard for a field is cut there, and so covers more.
    pub fn terraform_segments(&self, path: &[Segment]) -> Vec<Segment> {
        let Some((Segment::Name(name), rest)) = path.split_first() else { return Vec::new() };
        match self.by_pulumi(name) {
            Some(field) => [vec![Segment::Name(field.terraform.clone())], field.form.terraform_segments(rest)].concat(),
            None => path.to_vec(),
        }
    }

    /// Of a path such as `subject[0].common_name` or `labels.my_key`.
    pub fn pulumi_path(&self, path: &str) -> String {
        self.follow(path).0
    }

    /// Of the value at such a path.
    pub fn form_at(&self, path: &str) -> Option<&Form> {
        self.follow(path).1
    }

    fn follow(&self, path: &str) -> (String, Option<&Form>) {
        let (name, rest) = split_name(path);
        match self.by_terraform(name) {
            Some(field) => field.form.follow(field.pulumi.clone(), rest),
            None => (camel_case(name) + rest, None),
        }
    }
}

fn split_name(path: &str) -> (&str, &str) {
    path.split_at(path.find(['.', '[']).unwrap_or(path.len()))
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

    /// `rest` starts with a dot or a bracket.
    fn follow(&self, so_far: String, rest: &str) -> (String, Option<&Form>) {
        let position_end = rest.starts_with('[').then(|| rest.find(']')).flatten();
        match (self, position_end, rest.strip_prefix('.')) {
            _ if rest.is_empty() => (so_far, Some(self)),
            (Form::Sequence { item, is_flat, .. }, Some(end), _) => {
                item.follow(so_far + if *is_flat { "" } else { &rest[..=end] }, &rest[end + 1..])
            }
            (Form::Sequence { item, .. }, None, _) => item.follow(so_far, rest),
            (Form::Map(item), _, Some(inner)) => {
                let (key, rest) = split_name(inner);
                item.follow(format!("{so_far}.{key}"), rest)
            }
            (Form::Block(fields), _, Some(inner)) => {
                let (path, form) = fields.follow(inner);
                (format!("{so_far}.{path}"), form)
            }
            _ => (so_far + rest, None),
        }
    }
}
