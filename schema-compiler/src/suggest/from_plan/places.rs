//! The innermost fields in which a resource differs.

use schema_judge::Difference;
use schema_runtime::table::{Block, Field, Kind, Presence, Type};
use schema_runtime::{Map, Value};

/// The two values of one field, in one block of one resource.
pub(super) struct Sighting<'d, 'a> {
    pub(super) difference: &'d Difference<'d, 'a>,
    pub(super) path: String,
    pub(super) field: &'a Field<'a>,
    pub(super) stored: &'d Value,
    pub(super) wanted: &'d Value,
}

impl<'d, 'a> Sighting<'d, 'a> {
    /// Whether two values are equal for the field, if it has the `more` kinds too.
    pub(super) fn are_equal(&self, [stored, wanted]: [&Value; 2], more: &[Kind<'_>]) -> bool {
        let kinds = [self.field.kinds(), more].concat();
        let Difference { table, operation, .. } = self.difference;
        let sides = [(stored, &self.difference.stored), (wanted, &self.difference.wanted)];
        table.are_equivalent(&self.field.insensitive(&kinds), sides, &operation.scope)
    }

    /// The elements of either side that have no equal on the other.
    pub(super) fn odd_elements(&self) -> [Vec<&'d Value>; 2] {
        let mut stored: Vec<_> = self.stored.as_list().unwrap_or_default().iter().collect();
        let mut wanted = Vec::new();
        for element in self.wanted.as_list().unwrap_or_default() {
            let alone = |element: &Value| Value::List(vec![element.clone()]);
            let is_equal = |old: &&Value| self.are_equal([&alone(old), &alone(element)], &[]);
            match stored.iter().position(is_equal) {
                Some(position) => _ = stored.remove(position),
                None => wanted.push(element),
            }
        }
        [stored, wanted]
    }

    /// The blocks that stand for each other, if each that differs has a partner.
    fn paired_blocks(&self) -> Option<Vec<[&'d Value; 2]>> {
        if let Type::Block(_) = self.field.ty() {
            let are_there = !self.stored.is_null() && !self.wanted.is_null();
            return are_there.then(|| vec![[self.stored, self.wanted]]);
        }
        let [mut stored, wanted] = self.odd_elements();
        if stored.is_empty() || stored.len() != wanted.len() {
            return None;
        }
        let mut pairs = Vec::new();
        for new in wanted {
            let likest =
                (0..stored.len()).rev().max_by_key(|at| shared_members(stored[*at], new))?;
            pairs.push([stored.remove(likest), new]);
        }
        Some(pairs)
    }
}

fn shared_members(stored: &Value, wanted: &Value) -> usize {
    let members = wanted.as_map().into_iter().flatten();
    members.filter(|(name, value)| stored.get(name) == *value).count()
}

pub(super) fn of<'d, 'a>(difference: &'d Difference<'d, 'a>) -> Vec<Sighting<'d, 'a>> {
    let member = |side: &'d Map, name: &str| side.get(name).unwrap_or(&Value::Null);
    let mut found = Vec::new();
    for name in &difference.fields {
        let Some(field) = difference.table.block().field(name) else { continue };
        let stored = member(&difference.stored, name);
        let wanted = member(&difference.wanted, name);
        add(Sighting { difference, path: name.clone(), field, stored, wanted }, &mut found);
    }
    found
}

fn add<'d, 'a>(sighting: Sighting<'d, 'a>, found: &mut Vec<Sighting<'d, 'a>>) {
    // What is not known yet follows from another resource's change.
    if *sighting.wanted == Value::Unknown {
        return;
    }
    let block: Option<&Block<'a>> = sighting.difference.table.block_of(sighting.field.ty());
    let Some((block, pairs)) = block.and_then(|block| Some((block, sighting.paired_blocks()?)))
    else {
        return found.push(sighting);
    };
    for [stored, wanted] in pairs {
        for field in block.fields() {
            let inner = Sighting {
                path: format!("{}.{}", sighting.path, field.name()),
                field,
                stored: stored.get(field.name()),
                wanted: wanted.get(field.name()),
                ..sighting
            };
            let is_services = field.presence() == Presence::Output
                || field.presence() == Presence::Computed && inner.wanted.is_null();
            if !is_services
                && !field.is_write_only()
                && !inner.are_equal([inner.stored, inner.wanted], &[])
            {
                add(inner, found);
            }
        }
    }
}
