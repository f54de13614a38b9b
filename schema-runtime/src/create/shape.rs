//! Holds what the user wrote against the fields and their types.

use crate::path::{Hop, Location};
use crate::problem::{Code, Problem, Topic};
use crate::record::{Authorship, Desired};
use crate::table::{Block, Presence, Resource, Type};
use crate::value::{Map, Value, member};
use crate::wording::suggestion;

pub(super) fn check(
    resource: &Resource<'_>,
    desired: &Desired,
    written: &Map,
    problems: &mut Vec<Problem>,
) {
    let mut checker =
        Checker { resource, desired, problems, location: Location::default(), secret_depth: None };
    checker.block(resource.block, written);
}

/// Reduces recorded state to the fields that a user can write.
pub(crate) fn keep_inputs<'a>(resource: &Resource<'a>, block: &Block<'a>, members: &mut Map) {
    fn descend<'a>(resource: &Resource<'a>, ty: Type<'a>, value: &mut Value) {
        match (resource.narrow(ty, value), value.reveal_mut()) {
            (Type::Block(block), Value::Map(members)) => keep_inputs(resource, block, members),
            (Type::Map(inner), Value::Map(entries)) => {
                entries.values_mut().for_each(|v| descend(resource, *inner, v))
            }
            (ty, Value::List(items)) => {
                items
                    .iter_mut()
                    .enumerate()
                    .for_each(|(index, item)| descend(resource, ty.element(index), item));
            }
            _ => {}
        }
    }
    members.retain(|name, value| {
        let field = block
            .field(name)
            .filter(|field| field.presence != Presence::Output && !value.is_null());
        field.inspect(|field| descend(resource, field.ty, value)).is_some()
    });
}

struct Checker<'c, 'a> {
    resource: &'c Resource<'a>,
    desired: &'c Desired,
    problems: &'c mut Vec<Problem>,
    location: Location,
    /// Where the secret starts that is being checked: the names inside it are secret too.
    secret_depth: Option<usize>,
}

impl<'a> Checker<'_, 'a> {
    fn block(&mut self, block: &Block<'a>, members: &Map) {
        for (name, value) in members {
            self.within(Hop::Field(name.clone()), |this| match block.field(name) {
                Some(field) if field.presence != Presence::Output => this.value(field.ty, value),
                Some(_) if value.is_null() => {}
                Some(_) => {
                    this.report(Code::UnknownField, "is an output, and cannot be written", None)
                }
                None => {
                    let inputs =
                        block.fields().iter().filter(|field| field.presence != Presence::Output);
                    this.report(
                        Code::UnknownField,
                        "is not a field",
                        suggestion(name, inputs.map(|field| field.name)),
                    );
                }
            });
        }
        if self.desired.authorship != Authorship::Written {
            return;
        }
        for field in block.fields().iter().filter(|field| field.presence == Presence::Required) {
            let is_setting =
                self.location.0.is_empty() && self.resource.settings.contains(&field.name);
            let supplied = is_setting && !member(&self.desired.scope, field.name).is_null();
            if member(members, field.name).is_null() && !supplied {
                self.within(Hop::Field(field.name.to_owned()), |this| {
                    this.report(Code::MissingRequired, "is required, and is not set", None);
                });
            }
        }
    }

    fn value(&mut self, declared: Type<'a>, value: &Value) {
        let outer_secret = self.secret_depth;
        if value.is_secret() {
            self.secret_depth.get_or_insert(self.location.0.len());
        }
        match (self.resource.narrow(declared, value), value.reveal()) {
            (Type::Any, _) | (_, Value::Null | Value::Unknown | Value::Encrypted(_)) => {}
            (Type::String, Value::String(_))
            | (Type::Number, Value::Number(_))
            | (Type::Bool, Value::Bool(_)) => {}
            (Type::String, bytes) if bytes.is_byte_string() => {}
            (Type::Integer, Value::Number(number)) if number.is_integer() => {}
            (Type::Block(block), Value::Map(members)) => self.block(block, members),
            (Type::Map(inner), Value::Map(entries)) => {
                for (key, entry) in entries {
                    self.within(Hop::Entry(key.clone()), |this| this.value(*inner, entry));
                }
            }
            (ty @ Type::Tuple(parts), Value::List(items)) if parts.len() == items.len() => {
                self.items(ty, items)
            }
            (ty @ (Type::List(_) | Type::Set(_)), Value::List(items)) => self.items(ty, items),
            _ => self.report(
                Code::WrongType,
                &format!("has the type {declared}, but {} is given", value.sort()),
                None,
            ),
        }
        self.secret_depth = outer_secret;
    }

    fn items(&mut self, ty: Type<'a>, items: &[Value]) {
        for (index, item) in items.iter().enumerate() {
            self.within(Hop::Index(index), |this| this.value(ty.element(index), item));
        }
    }

    fn within(&mut self, hop: Hop, check: impl FnOnce(&mut Self)) {
        self.location.0.push(hop);
        check(self);
        self.location.0.pop();
    }

    fn report(&mut self, code: Code, fault: &str, help: Option<String>) {
        let problem = match self.secret_depth.filter(|depth| *depth < self.location.0.len()) {
            Some(depth) => {
                let secret = self.location.first(depth);
                Problem::error(code, format!("a member of the secret `{secret}` {fault}"))
                    .about(Topic::Input(secret.0))
            }
            None => Problem::error(code, format!("`{}` {fault}", self.location))
                .help(help)
                .about(Topic::Input(self.location.0.clone())),
        };
        self.problems.push(problem);
    }
}
