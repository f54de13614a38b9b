//! Carries what the service has computed from a resource's state into its inputs. Neither has a
//! secret mark.

use schema_runtime::table::{Kind, Type};
use schema_runtime::{Map, Resource, Value};

use crate::layout::{Layout, Member, get};

pub(crate) struct Carrier<'c> {
    table: &'c Resource<'static>,
    settings: &'c Map,
    state: &'c Map,
    inputs: &'c Map,
}

impl<'c> Carrier<'c> {
    pub(crate) fn new(
        table: &'c Resource<'static>,
        settings: &'c Map,
        state: &'c Map,
        inputs: &'c Map,
    ) -> Self {
        Carrier { table, settings, state, inputs }
    }

    /// The inputs, with each field that they leave to the service as the state has it.
    pub(crate) fn carry(&self, layout: &Layout) -> Map {
        let mut result = self.inputs.clone();
        self.block(layout, self.state, &mut result);
        result
    }

    fn block(&self, layout: &Layout, from: &Map, to: &mut Map) {
        for member in layout.members.iter().filter(|member| !member.field.is_write_only()) {
            let stored = get(from, member.name());
            let own = to.entry(member.name().to_owned()).or_default();
            if own.is_null() && member.is_computed() {
                own.clone_from(stored);
            } else if let Some(inner) = &member.inner {
                self.blocks(member, inner, stored, own);
            }
        }
        // Pulumi's state can hold what this release does not know.
        for (name, value) in from.iter().filter(|(name, _)| layout.member(name).is_none()) {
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
            (_, Value::Map(from), Value::Map(to)) => {
                to.iter_mut().for_each(|(key, to)| pair(get(from, key), to))
            }
            (_, Value::List(from), Value::List(to)) => {
                let partners = self.partners(member, inner, from, to);
                for (to, partner) in to.iter_mut().zip(&partners) {
                    partner.iter().for_each(|position| pair(&from[*position], to));
                }
            }
            _ => {}
        }
    }

    /// For each of `to`, the one of `from` that it is. An edited one is known by its keys, or by
    /// its place in a list in which nothing has moved.
    fn partners(
        &self,
        member: &Member,
        inner: &Layout,
        from: &[Value],
        to: &[Value],
    ) -> Vec<Option<usize>> {
        let keys = member
            .field
            .kinds()
            .iter()
            .find_map(|kind| if let Kind::Keys(keys) = kind { Some(*keys) } else { None });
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
            let found = candidates
                .find(|other| is_free.get(*other) == Some(&true) && is_same(&from[*other], item));
            found.iter().for_each(|other| is_free[*other] = false);
            partners.push(found);
        }
        let has_places =
            member.is_single() || matches!(member.field.ty(), Type::List(_)) && keys.is_none();
        let has_moved = partners
            .iter()
            .enumerate()
            .any(|(position, other)| other.is_some_and(|other| other != position));
        if has_places && !has_moved && from.len() == to.len() {
            return (0..to.len()).map(Some).collect();
        }
        partners
    }

    fn are_equal(&self, member: &Member, from: &Value, to: &Value) -> bool {
        let sides = [(from, self.state), (to, self.inputs)];
        from.is_null() && to.is_null()
            || self.table.are_equivalent(member.field, sides, self.settings)
    }
}
