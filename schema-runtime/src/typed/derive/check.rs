//! Holds a struct against its table, at compile time.

use super::message::Message;
use super::{Member, Place, follow};
use crate::table::{Block, Field, Presence, Type, compare};
use crate::typed::Form;

/// How many fields of two blocks are compared. Tables cannot be compared by address here, and some
/// are vast.
const MOST_COMPARED: usize = 256;

impl Place {
    #[track_caller]
    pub const fn check_path(&self) {
        if let Err((block, segment)) = follow(self.resource, self.path) {
            let mut message =
                Message::new(&["`", self.resource.name, "` has no block `", self.path, "`"]);
            if block.field(segment).is_none() {
                message.add_nearest(segment, block);
            }
            message.fail();
        }
    }

    #[track_caller]
    pub const fn check_field(&self, member: Member, form: Form) {
        let Some(block) = self.block else { return };
        let Some(field) = member.find(block) else {
            self.named()
                .add(&[" has no field `", member.name, "`"])
                .add_nearest(member.name, block)
                .fail();
        };
        if !self.fits(form, field.ty) {
            let mut message = Message::new(&["`", field.name, "` is "]);
            message
                .add_type(field.ty)
                .add(&[" in the schema, which this type does not fit; use "])
                .add_rust_type(field.ty)
                .fail();
        }
        self.check_variants(field, form);
        if matches!(field.presence, Presence::Optional | Presence::Computed)
            && !can_be_unset(form, field)
        {
            Message::new(&[
                "`",
                field.name,
                "` is optional, and unset is not the same as a default; wrap its type in `Option`",
            ])
            .fail();
        }
        if self.is_sensitive(field) && !is_hidden(form) {
            Message::new(&[
                "`",
                field.name,
                "` is sensitive, and `Debug` could print it; wrap its type in `schema_runtime::Secret`",
            ])
            .fail();
        }
    }

    /// Of two views of one field, the later would be written over an edit to the earlier.
    #[track_caller]
    pub const fn check_distinct(&self, earlier: Member, later: Member) {
        if let Some(block) = self.block
            && let (Some(a), Some(b)) = (earlier.find(block), later.find(block))
            && compare(a.name, b.name).is_eq()
        {
            Message::new(&["another field is `", a.name, "` already"]).fail();
        }
    }

    /// Fails the build if a required field is missing. `names` are all those of the `members`,
    /// sorted.
    #[track_caller]
    pub const fn check_required(&self, members: &[Member], names: &[&str]) {
        let Some(block) = self.block else { return };
        let mut message = Message::new(&["the struct lacks what "]);
        message.add(&["`", self.resource.name, "` requires:"]);
        let mut fields = block.fields();
        let mut names = names;
        let mut is_whole = true;
        while let [field, rest @ ..] = fields {
            fields = rest;
            if !matches!(field.presence, Presence::Required) {
                continue;
            }
            while let [name, later @ ..] = names
                && compare(name, field.name).is_lt()
            {
                names = later;
            }
            if !(matches!(names, [name, ..] if compare(name, field.name).is_eq())
                || is_among(field, members))
            {
                message.add(&[if is_whole { " `" } else { ", `" }, field.name, "`"]);
                is_whole = false;
            }
        }
        // A mistyped field has its own error, and is the likely cause.
        if !is_whole && all_exist(members, block) {
            message.fail();
        }
    }

    const fn named(&self) -> Message {
        Message::new(&[
            "`",
            self.resource.name,
            if self.path.is_empty() { "" } else { "." },
            self.path,
            "`",
        ])
    }

    const fn is_sensitive(&self, field: &Field<'_>) -> bool {
        let mut others = self.resource.other_secrets;
        while let [path, rest @ ..] = others {
            if self.is_path_of(path, field.name) {
                return true;
            }
            others = rest;
        }
        field.sensitive || field.write_only
    }

    const fn fits(&self, form: Form, ty: Type<'static>) -> bool {
        match (form, ty) {
            (Form::Optional(inner) | Form::MaybeUnknown(inner) | Form::Secret(inner), _) => {
                self.fits(*inner, ty)
            }
            (Form::Any, _) | (Form::Bool, Type::Bool) => true,
            (Form::String | Form::Enum(_), Type::String) => true,
            (Form::Number, Type::Number | Type::Integer) | (Form::Fraction, Type::Number) => true,
            (Form::List(inner), Type::List(element) | Type::Set(element))
            | (Form::Set(inner), Type::Set(element))
            | (Form::Map(inner), Type::Map(element)) => self.fits(*inner, *element),
            (Form::Block(place), Type::Block(_) | Type::Recursive(_)) => {
                match (place.block, self.resource.block_of(ty)) {
                    (Some(own), Some(wanted)) => are_alike(own, wanted, &mut { MOST_COMPARED }),
                    _ => true,
                }
            }
            (_, Type::OneOf(mut alternatives)) => {
                while let [first, rest @ ..] = alternatives {
                    if self.fits(form, *first) {
                        return true;
                    }
                    alternatives = rest;
                }
                false
            }
            (_, Type::Any) => !matches!(form, Form::Block(_)),
            _ => false,
        }
    }
}

const fn is_among(field: &Field<'_>, mut members: &[Member]) -> bool {
    while let [member, rest @ ..] = members {
        if matches!(member.camel, Some(camel) if camel.eq_ignore_ascii_case(field.name)) {
            return true;
        }
        members = rest;
    }
    false
}

const fn all_exist(mut members: &[Member], block: &Block<'static>) -> bool {
    while let [member, rest @ ..] = members {
        if member.find(block).is_none() {
            return false;
        }
        members = rest;
    }
    true
}

const fn can_be_unset(form: Form, field: &Field<'_>) -> bool {
    match form {
        Form::Optional(_) | Form::Any => true,
        Form::MaybeUnknown(inner) | Form::Secret(inner) => can_be_unset(*inner, field),
        // An empty one is written as unset.
        Form::List(Form::Block(_)) | Form::Set(Form::Block(_)) | Form::Map(Form::Block(_)) => {
            field.default.is_none()
        }
        _ => false,
    }
}

/// A sensitive value is marked as a whole, so nothing that holds elements may stand outside the
/// `Secret`.
const fn is_hidden(form: Form) -> bool {
    match form {
        Form::Optional(inner) | Form::MaybeUnknown(inner) => is_hidden(*inner),
        other => matches!(other, Form::Secret(_)),
    }
}

/// Whether a struct that was checked against one block holds for the other.
const fn are_alike(a: &Block<'_>, b: &Block<'_>, budget: &mut usize) -> bool {
    let mut a = a.fields();
    let mut b = b.fields();
    if a.len() != b.len() {
        return false;
    }
    while let ([x, rest_a @ ..], [y, rest_b @ ..], 1..) = (a, b, *budget) {
        *budget -= 1;
        let same_facts = x.presence as u8 == y.presence as u8
            && x.sensitive == y.sensitive
            && x.write_only == y.write_only;
        if !same_facts || !compare(x.name, y.name).is_eq() || !have_one_type(x.ty, y.ty, budget) {
            return false;
        }
        a = rest_a;
        b = rest_b;
    }
    true
}

const fn have_one_type(a: Type<'_>, b: Type<'_>, budget: &mut usize) -> bool {
    match (a, b) {
        (Type::Block(a), Type::Block(b)) => are_alike(a, b, budget),
        (Type::List(a), Type::List(b))
        | (Type::Set(a), Type::Set(b))
        | (Type::Map(a), Type::Map(b)) => have_one_type(*a, *b, budget),
        (Type::Block(_) | Type::Recursive(_), Type::Block(_) | Type::Recursive(_)) => true,
        (Type::String, Type::String)
        | (Type::Number, Type::Number)
        | (Type::Integer, Type::Integer)
        | (Type::Bool, Type::Bool) => true,
        (Type::Any, Type::Any)
        | (Type::Tuple(_), Type::Tuple(_))
        | (Type::OneOf(_), Type::OneOf(_)) => true,
        _ => false,
    }
}
