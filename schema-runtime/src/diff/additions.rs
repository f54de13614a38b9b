//! `service_adds`: the stored keys and elements that nobody wants or wrote, and that the service is
//! known to add.

use super::collection::pair_entries;
use super::conditions::Judge;
use super::stored_inputs::WrittenMembers;
use super::unordered::{Elements, element_kinds, key_names};
use super::{At, Differ, Reason, Sides};
use crate::edit::{Action, Added, Keeping};
use crate::predicate::Truth;
use crate::table::{Addition, Field, Kind, Rule, Type, optional};
use crate::value::{Map, NO_MEMBERS, NULL, Value};

/// A stored value, less what the service has added.
pub(super) struct Rest {
    pub(super) value: Value,
    /// The positions of the elements that it lacks.
    pub(super) left_out: Vec<usize>,
}

impl<'d> Differ<'d> {
    /// The stored value less what the service has added, which is listed and kept. `None` if it has
    /// added nothing.
    pub(super) fn without_additions(
        &mut self,
        field: &Field<'d>,
        sides: Sides<'_>,
        at: At<'_>,
    ) -> Option<Rest> {
        let (position, addition) =
            field.rules.iter().enumerate().find_map(|(position, rule)| {
                if let Rule::ServiceAdds(addition) = rule {
                    Some((position, *addition))
                } else {
                    None
                }
            })?;
        let is_unwritten = sides.new.is_null() && sides.written.is_none_or(Value::is_null);
        // To send a part of a computed field would take the rest away.
        let is_left_to_service = is_unwritten && field.is_computed();
        if self.is_pairing_loose
            || is_left_to_service
            || !sides.new.is_null() && !sides.new.has_parts()
        {
            return None;
        }
        let reason = Reason::of_rule(field, position);
        let (mut value, added) =
            match (self.resource.narrow(field.ty, sides.old), sides.old.reveal()) {
                (ty, Value::List(stored)) => {
                    self.split_elements(field, ty.element(0), addition, stored, sides, at)?
                }
                (ty @ Type::Block(_), block) => {
                    if !is_unwritten || !self.fits(addition, field, ty, block) {
                        return None;
                    }
                    self.ignore(at, reason);
                    self.keep(
                        Action::KeepStored(
                            self.resource.inputs_of(ty, block),
                            Keeping::ServicesDoing,
                        ),
                        sides,
                        at,
                    );
                    return Some(Rest { value: Value::Null, left_out: Vec::new() });
                }
                (_, Value::Map(stored)) => self.split_entries(field, addition, stored, sides)?,
                _ => return None,
            };
        match &added {
            // The paths inside a secret would show its keys.
            Added::Entries(entries) if !sides.is_secret() => {
                for key in entries.keys() {
                    self.ignore(at.step(&at.entry((&NO_MEMBERS, &NO_MEMBERS), key)), reason);
                }
            }
            _ => self.ignore(at, reason),
        }
        let left_out = added.positions();
        self.keep(Action::KeepAdded { added, is_secret: false }, sides, at);
        if sides.new.is_null() && value.is_empty_collection() {
            value = Value::Null;
        } else if sides.old.is_secret() {
            value.conceal();
        }
        Some(Rest { value, left_out })
    }

    fn split_entries(
        &self,
        field: &Field<'d>,
        addition: Addition<'d>,
        stored: &Map,
        sides: Sides<'_>,
    ) -> Option<(Value, Added)> {
        let mut rest = stored.clone();
        let mut added = Map::new();
        for pair in pair_entries(field.kinds, stored, sides.new.as_map().unwrap_or(&NO_MEMBERS)) {
            let [Some((key, _)), None] = pair else { continue };
            let written = sides
                .written
                .map_or(&NULL, |written| WrittenMembers::of(written).entry(key, field.kinds));
            if written.is_null() && self.key_fits(addition, field, key) {
                added.extend(rest.remove_entry(key).map(|(key, entry)| {
                    (key, self.resource.inputs_of(field.ty.element(0), &entry))
                }));
            }
        }
        (!added.is_empty()).then_some((Value::Map(rest), Added::Entries(added)))
    }

    fn split_elements(
        &mut self,
        field: &Field<'d>,
        ty: Type<'d>,
        addition: Addition<'d>,
        stored: &[Value],
        sides: Sides<'_>,
        at: At<'_>,
    ) -> Option<(Value, Added)> {
        let wanted = sides.new.as_list().unwrap_or_default();
        if wanted.iter().any(|item| may_be_any_counterpart(field, addition, item)) {
            return None;
        }
        let elements = Elements::new(ty, field.kinds, stored, wanted);
        let mut written_for = vec![Value::Null; stored.len()];
        if let Some(written) = sides.written.filter(|written| !written.is_null()) {
            let inputs = written.as_list()?;
            for (input, position) in inputs.iter().zip(self.find_in_state(elements, inputs, at)) {
                match position {
                    Some(position) => written_for[position] = input.clone(),
                    // Any element that fits may be this one, which is now taken out.
                    None if self.fits(addition, field, ty, input)
                        && !wanted.iter().any(|item| item.same(input)) =>
                    {
                        return None;
                    }
                    None => {}
                }
            }
        }
        let counterparts = self
            .match_elements(
                Elements { written: sides.written.map(|_| &*written_for), ..elements },
                at,
            )
            .new_of;
        let mut rest = Vec::new();
        let mut added = Vec::new();
        for (position, item) in stored.iter().enumerate() {
            if counterparts[position].is_none()
                && written_for[position].is_null()
                && self.fits(addition, field, ty, item)
            {
                added.push((position, self.resource.inputs_of(ty, item)));
            } else {
                rest.push(item.clone());
            }
        }
        (!added.is_empty()).then_some((Value::List(rest), Added::Elements(added)))
    }

    fn key_fits(&self, addition: Addition<'d>, field: &Field<'d>, key: &str) -> bool {
        let kinds: &[Kind<'_>] =
            if field.kinds.contains(&Kind::KeyCase) { &[Kind::Case] } else { &[] };
        match addition {
            Addition::Any => true,
            Addition::Key(test) => {
                self.state_judge().test(
                    test,
                    &optional("", Type::String).insensitive(kinds),
                    &key.into(),
                ) == Truth::Holds
            }
            Addition::Element(_) | Addition::Block(_) | Addition::SoleBlock(_) => false,
        }
    }

    fn fits(
        &self,
        addition: Addition<'d>,
        field: &Field<'d>,
        ty: Type<'d>,
        element: &Value,
    ) -> bool {
        let judge = self.state_judge();
        let truth = match (addition, self.resource.narrow(ty, element), element.as_map()) {
            (Addition::Any, ..) => Truth::Holds,
            (Addition::Element(test), ..) => judge.test(
                test,
                &optional("", ty).insensitive(&element_kinds(field.kinds)),
                element,
            ),
            (
                Addition::Block(tests) | Addition::SoleBlock(tests),
                Type::Block(block),
                Some(members),
            ) => Judge { resource: &self.resource.with_block(block), ..judge }
                .condition(tests, members),
            (Addition::Block(_) | Addition::SoleBlock(_) | Addition::Key(_), ..) => Truth::Fails,
        };
        truth == Truth::Holds
    }
}

/// Whether a wanted element leaves open which stored ones have no counterpart.
fn may_be_any_counterpart(field: &Field<'_>, addition: Addition<'_>, wanted: &Value) -> bool {
    match key_names(field.kinds) {
        _ if matches!(addition, Addition::SoleBlock(_)) => true,
        Some(keys) if wanted.has_parts() => {
            keys.iter().any(|key| wanted.get(key).holds_unreadable())
        }
        _ => wanted.holds_unreadable(),
    }
}
