//! Holds an enum against the values that its field has in the table, at compile time.

use super::Place;
use super::message::Message;
use crate::table::{Field, Note, Presence, compare};
use crate::typed::Form;

impl Place {
    #[track_caller]
    pub(super) const fn check_variants(&self, field: &Field<'_>, form: Form) {
        if matches!((field.presence, form), (Presence::Output, Form::Enum(_))) {
            let cause = "` is unset until the object is made, and an enum has no empty value; wrap its type in `Option`";
            Message::new(&["`", field.name, cause]).fail();
        }
        let field = field.name;
        let (Some(variants), Some(values)) = (variants_in(form), self.values_of(field)) else {
            return;
        };
        if let Some(value) = first_missing(values, variants) {
            Message::new(&[
                "`",
                field,
                "` can be `",
                value,
                "`, for which its enum has no variant",
            ])
            .fail();
        }
        if let Some(variant) = first_missing(variants, values) {
            Message::new(&["the schema does not list `", variant, "` for `", field, "`"]).fail();
        }
    }

    const fn values_of(&self, field: &str) -> Option<&'static [&'static str]> {
        let mut notes = self.resource.notes;
        while let [(path, note), rest @ ..] = notes {
            if let Note::Values(values) = note
                && self.is_path_of(path, field)
            {
                return Some(values);
            }
            notes = rest;
        }
        None
    }

    /// Whether `path` leads to this block's `field`.
    pub(super) const fn is_path_of(&self, path: &str, field: &str) -> bool {
        if self.path.is_empty() {
            return compare(path, field).is_eq();
        }
        let Some((block, rest)) = path.split_at_checked(self.path.len()) else { return false };
        let Some((dot, name)) = rest.split_at_checked(1) else { return false };
        compare(block, self.path).is_eq()
            && compare(dot, ".").is_eq()
            && compare(name, field).is_eq()
    }
}

const fn variants_in(form: Form) -> Option<&'static [&'static str]> {
    match form {
        Form::Enum(variants) => Some(variants),
        Form::List(inner)
        | Form::Set(inner)
        | Form::Map(inner)
        | Form::Optional(inner)
        | Form::MaybeUnknown(inner)
        | Form::Secret(inner) => variants_in(*inner),
        _ => None,
    }
}

const fn first_missing<'t>(mut wanted: &[&'t str], present: &[&str]) -> Option<&'t str> {
    'wanted: while let [first, rest @ ..] = wanted {
        wanted = rest;
        let mut candidates = present;
        while let [candidate, others @ ..] = candidates {
            if compare(first, candidate).is_eq() {
                continue 'wanted;
            }
            candidates = others;
        }
        return Some(first);
    }
    None
}
