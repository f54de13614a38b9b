//! Carries parts of one set of a resource's values into another. None has a secret mark.

use schema_runtime::internal::are_equivalent;
use schema_runtime::table::{Kind, Type};
use schema_runtime::{Map, Resource, Value};

use crate::layout::{Layout, Member, get};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Carry {
    /// The other side's spelling, wherever the two are equal by the field's kinds.
    Spellings,
    /// That, and also what the service has computed.
    SpellingsAndOutputs,
}

pub(crate) struct Merger<'m> {
    table: &'m Resource<'static>,
    settings: &'m Map,
    carry: Carry,
    /// The whole of the other side, and of this one.
    wholes: [&'m Map; 2],
}

impl Merger<'_> {
    pub(crate) fn merge(
        table: &Resource<'static>,
        layout: &Layout,
        settings: &Map,
        carry: Carry,
        [from, to]: [&Map; 2],
    ) -> Map {
        let mut result = to.clone();
        Merger { table, settings, carry, wholes: [from, to] }.block(layout, from, &mut result);
        result
    }

    fn block(&self, layout: &Layout, from: &Map, to: &mut Map) {
        let has_outputs = self.carry == Carry::SpellingsAndOutputs;
        for member in layout.members.iter().filter(|member| !member.field.is_write_only()) {
            let other = get(from, member.name());
            let own = to.entry(member.name().to_owned()).or_default();
            let is_left_to_service = own.is_null() && member.is_computed();
            match &member.inner {
                _ if is_left_to_service && has_outputs => own.clone_from(other),
                _ if is_left_to_service => {}
                Some(inner) if !own.is_null() && !other.is_null() => self.blocks(member, inner, other, own),
                _ if self.are_equal(member, other, own) => own.clone_from(other),
                _ => {}
            }
        }
        // Pulumi's state can hold what this release does not know.
        for (name, value) in from.iter().filter(|(name, _)| has_outputs && layout.member(name).is_none()) {
            to.entry(name.clone()).or_insert_with(|| value.clone());
        }
        to.retain(|_, value| !value.is_null());
    }

    fn blocks(&self, member: &Member, inner: &Layout, from: &Value, to: &mut Value) {
        let pair = |from: &Value, to: &mut Value| {
            if let (Value::Map(from), Value::Map(to)) = (from, to) {
                self.block(inner, from, to);
            }
        };
        match (member.field.ty(), from, to) {
            (Type::Block(_), from, to) => pair(from, to),
            (_, Value::Map(from), Value::Map(to)) => to.iter_mut().for_each(|(key, to)| pair(get(from, key), to)),
            (_, Value::List(from), Value::List(to)) => {
                let partners = self.partners(member, inner, from, to);
                for (to, partner) in to.iter_mut().zip(&partners) {
                    partner.iter().for_each(|position| pair(&from[*position], to));
                }
                let is_reordering = from.len() == to.len() && partners.iter().all(Option::is_some);
                if is_reordering && self.are_equal(member, &Value::List(from.clone()), &Value::List(to.clone())) {
                    let mut placed: Vec<_> = partners.into_iter().zip(to.drain(..)).collect();
                    placed.sort_by_key(|(position, _)| *position);
                    to.extend(placed.into_iter().map(|(_, item)| item));
                }
            }
            _ => {}
        }
    }

    /// For each of `to`, the one of `from` that it is. An edited one is known by its keys, or by its place in a list in
    /// which nothing has moved.
    fn partners(&self, member: &Member, inner: &Layout, from: &[Value], to: &[Value]) -> Vec<Option<usize>> {
        let keys =
            member.field.kinds().iter().find_map(|kind| if let Kind::Keys(keys) = kind { Some(*keys) } else { None });
        let alone = |item: &Value| Value::List(vec![item.clone()]);
        let is_same = |a: &Value, b: &Value| match keys {
            Some(keys) if keys.iter().all(|key| inner.member(key).is_some()) => {
                let mut members = keys.iter().filter_map(|key| inner.member(key));
                members.all(|key| self.are_equal(key, a.get(key.name()), b.get(key.name())))
            }
            _ => self.are_equal(member, &alone(a), &alone(b)),
        };
        let mut is_free = vec![true; from.len()];
        let mut partners = Vec::new();
        for (position, item) in to.iter().enumerate() {
            let mut candidates = [position].into_iter().chain(0..from.len());
            let found = candidates.find(|other| is_free.get(*other) == Some(&true) && is_same(&from[*other], item));
            found.iter().for_each(|other| is_free[*other] = false);
            partners.push(found);
        }
        let has_places = member.is_single() || matches!(member.field.ty(), Type::List(_)) && keys.is_none();
        let has_moved =
            partners.iter().enumerate().any(|(position, other)| other.is_some_and(|other| other != position));
        if has_places && !has_moved && from.len() == to.len() {
            return (0..to.len()).map(Some).collect();
        }
        partners
    }

    fn are_equal(&self, member: &Member, from: &Value, to: &Value) -> bool {
        let sides = [(from, self.wholes[0]), (to, self.wholes[1])];
        from.is_null() && to.is_null() || are_equivalent(self.table, member.field, sides, self.settings)
    }
}
