//! The rules on which fields may be written together.

use super::Path;
use super::fields::Tables;
use super::node::Node;
use super::reader::Reader;
use crate::source::Span;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    ConflictsWith,
    RequiredWith,
    ExactlyOneOf,
    AtLeastOneOf,
}

impl Form {
    pub(crate) fn key(self) -> &'static str {
        match self {
            Form::ConflictsWith => "conflicts_with",
            Form::RequiredWith => "required_with",
            Form::ExactlyOneOf => "exactly_one_of",
            Form::AtLeastOneOf => "at_least_one_of",
        }
    }
}

pub(crate) struct ConstraintRule {
    pub(crate) form: Form,
    /// A pair, or a group.
    pub(crate) paths: Vec<Path>,
    pub(crate) span: Span,
}

impl Reader<'_, '_> {
    pub(super) fn constraints(&mut self, section: &Node<'_>) -> Vec<ConstraintRule> {
        let mut rules = Vec::new();
        for form in [Form::ConflictsWith, Form::RequiredWith] {
            for (first, others) in self.by_path(section, form.key(), Tables::None, Self::paths) {
                let pair =
                    |other: Path| ConstraintRule { form, span: other.span.clone(), paths: vec![first.clone(), other] };
                rules.extend(others.into_iter().map(pair));
            }
        }
        for form in [Form::ExactlyOneOf, Form::AtLeastOneOf] {
            rules.extend(self.each(section, form.key(), |this, group| {
                if group.items().map_or(true, |items| items.is_empty()) {
                    let message = format!("`{}` takes groups of paths", form.key());
                    return Err(group.invalid(message).help(format!("write `{} = [[\"a\", \"b\"]]`", form.key())));
                }
                Ok(ConstraintRule { form, paths: this.paths(group)?, span: group.span() })
            }));
        }
        rules
    }
}
