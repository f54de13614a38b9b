//! Sets, and lists under `order` or `keys`.

use super::fingerprint::Trait;
use super::matching::{Keys, Matching};
use super::{At, Differ, Fingerprinter, Mode, Sides};
use crate::kind::namesakes;
use crate::problem::Problem;
use crate::table::{Field, Kind, Type};
use crate::value::{NULL, Value};

/// The kinds on collections speak of a field's outer one, and not of those inside it.
pub(super) fn element_kinds<'a>(kinds: &[Kind<'a>]) -> Vec<Kind<'a>> {
    kinds
        .iter()
        .copied()
        .filter(|kind| {
            !matches!(kind, Kind::Order | Kind::Keys(_) | Kind::KeyCase | Kind::EmptyEntries)
        })
        .collect()
}

/// The members by which `keys` matches blocks.
pub(super) fn key_names<'a>(kinds: &[Kind<'a>]) -> Option<&'a [&'a str]> {
    kinds.iter().find_map(|kind| if let Kind::Keys(names) = kind { Some(*names) } else { None })
}

/// The elements on both sides.
#[derive(Clone, Copy)]
pub(super) struct Elements<'e, 'd> {
    pub(super) ty: Type<'d>,
    /// The field's kinds.
    pub(super) kinds: &'e [Kind<'d>],
    pub(super) old: &'e [Value],
    pub(super) new: &'e [Value],
    /// For each old element, what the user wrote for it.
    pub(super) written: Option<&'e [Value]>,
    /// For each old element, its position in the state. It is empty where those are their own.
    pub(super) positions: &'e [usize],
}

impl<'e, 'd> Elements<'e, 'd> {
    pub(super) fn new(
        ty: Type<'d>,
        kinds: &'e [Kind<'d>],
        old: &'e [Value],
        new: &'e [Value],
    ) -> Self {
        Elements { ty, kinds, old, new, written: None, positions: &[] }
    }

    pub(super) fn stored_position(&self, old: usize) -> usize {
        self.positions.get(old).copied().unwrap_or(old)
    }

    pub(super) fn sides(&self, old: usize, new: usize) -> Sides<'e> {
        Sides {
            old: &self.old[old],
            new: &self.new[new],
            written: self.written.map(|written| &written[old]),
        }
    }
}

impl<'d> Differ<'d> {
    /// Reports the elements that differ, and says whether any that pair up have moved.
    pub(super) fn unordered(&mut self, elements: Elements<'_, 'd>, at: At<'_>) -> bool {
        let Elements { ty, kinds, old, new, .. } = elements;
        let mut matching = self.match_elements(elements, at);
        let firmly_paired = matching.old_of.clone();
        let was_loose = self.is_pairing_loose;
        if key_names(kinds).is_none() {
            self.pair_edited(elements, &mut matching);
        }

        let inner = element_kinds(kinds);
        let gone: Vec<_> =
            (0..old.len()).filter(|index| matching.new_of[*index].is_none()).collect();
        let come: Vec<_> =
            (0..new.len()).filter(|index| matching.old_of[*index].is_none()).collect();
        let mut unpaired =
            gone.iter().map(|index| &old[*index]).chain(come.iter().map(|index| &new[*index]));
        if !gone.is_empty() && !come.is_empty() && unpaired.any(Value::holds_encrypted) {
            self.report(Problem::encrypted(at.location()));
        }
        for index in gone {
            self.whole_change(
                ty,
                Sides { old: &old[index], new: &NULL, written: None },
                at.step(&at.index(index)),
            );
        }
        for (index, partner) in matching.old_of.iter().enumerate() {
            let trail = at.paired_index(elements.stored_position(partner.unwrap_or(index)), index);
            self.is_pairing_loose =
                was_loose || partner.is_some() && firmly_paired[index].is_none();
            match partner {
                Some(_) if *partner == matching.settled[index] => {}
                Some(partner) => {
                    self.value(ty, &inner, elements.sides(*partner, index), at.step(&trail))
                }
                None => self.whole_change(
                    ty,
                    Sides { old: &NULL, new: &new[index], written: None },
                    at.step(&trail),
                ),
            }
        }
        self.is_pairing_loose = was_loose;
        !matching.old_of.iter().flatten().is_sorted()
    }

    /// Whether two elements of one name have changed places, which no rule on the order may hide.
    pub(super) fn has_swapped_namesakes(&mut self, elements: Elements<'_, 'd>, at: At<'_>) -> bool {
        let keys = elements
            .kinds
            .iter()
            .find_map(|kind| if let Kind::Keys(keys) = kind { Some(*keys) } else { None });
        let mut groups = namesakes::by_name(elements.new, keys);
        groups.retain(|_, positions| positions.len() > 1);
        if groups.is_empty() {
            return false;
        }
        let inner = element_kinds(elements.kinds);
        let matching = self.match_elements(elements, at);
        for new_positions in groups.into_values() {
            let mut paired = Vec::new();
            let mut old_positions = Vec::new();
            for new in new_positions {
                if let Some(old) = matching.old_of[new] {
                    paired.push(new);
                    old_positions.push(old);
                }
            }
            if old_positions.is_sorted() {
                continue;
            }
            // Equal elements may have been paired crosswise, which is no swap.
            old_positions.sort_unstable();
            for (old, new) in old_positions.into_iter().zip(paired) {
                if !self
                    .agrees(|this| this.value(elements.ty, &inner, elements.sides(old, new), at))
                {
                    return true;
                }
            }
        }
        false
    }

    fn fingerprinter(&self, elements: Elements<'_, 'd>) -> Fingerprinter<'d> {
        Fingerprinter {
            resource: self.resource,
            hashed: self.hashed,
            inputs_kept: elements.written.is_some(),
        }
    }

    fn element_fields(&self, ty: Type<'d>) -> Option<&'d crate::table::Block<'d>> {
        self.resource.block_of(ty).filter(|_| ty.is_block())
    }

    /// Pairs the elements that are equal, and then those whose `keys` are.
    pub(super) fn match_elements(&mut self, elements: Elements<'_, 'd>, at: At<'_>) -> Matching {
        let Elements { ty, kinds, old, new, .. } = elements;
        let inner = element_kinds(kinds);
        let printer = self.fingerprinter(elements);
        let block = self.element_fields(ty);
        let telling = block.map(|block| printer.telling_fields(block, old, new));
        let hash = |item: &Value| match &telling {
            Some(fields) => printer.fields(fields.iter().copied(), item),
            None => printer.value(ty, &inner, item),
        };
        // The stored inputs speak for a field that the state lacks.
        let old_traits = |index: usize| -> Vec<Trait> {
            let written = elements.written.map(|written| &written[index]);
            printer.traits(ty, &inner, [&old[index]].into_iter().chain(written))
        };
        let old_keys = Keys { hash: &|index| hash(&old[index]), traits: &old_traits };
        let new_keys = Keys {
            hash: &|index| hash(&new[index]),
            traits: &|index| printer.traits(ty, &inner, [&new[index]]),
        };

        let mut matching = Matching::new(old.len(), new.len());
        let mut settled = vec![None; new.len()];
        matching.pair_fitting(old_keys, new_keys, |a, b| {
            let is_twin = elements.sides(a, b).are_plainly_same(ty);
            let fits =
                is_twin || self.agrees(|this| this.value(ty, &inner, elements.sides(a, b), at));
            settled[b] = (is_twin || fits && self.mode != Mode::Listing).then_some(a);
            fits
        });
        matching.settled = settled;

        let names = key_names(kinds);
        if let Some((names, block)) = names.zip(block) {
            let keys: Vec<&Field<'d>> = names.iter().filter_map(|name| block.field(name)).collect();
            let hash = |item: &Value| printer.fields(keys.iter().copied(), item);
            let old_keys = Keys { hash: &|index| hash(&old[index]), traits: &|_| Vec::new() };
            let new_keys = Keys { hash: &|index| hash(&new[index]), traits: &|_| Vec::new() };
            matching.pair_fitting(old_keys, new_keys, |a, b| {
                let sides = |key: &Field<'_>| Sides {
                    old: old[a].get(key.name),
                    new: new[b].get(key.name),
                    written: None,
                };
                keys.iter().all(|key| self.agrees(|this| this.set_field(key, sides(key), at)))
            });
        }
        matching
    }

    /// Pairs what is left as edits of one element, where no field that replaces tells them apart.
    fn pair_edited(&self, elements: Elements<'_, 'd>, matching: &mut Matching) {
        let Some(block) = self.element_fields(elements.ty) else { return };
        let Elements { old, new, .. } = elements;
        let printer = self.fingerprinter(elements);
        let is_set_throughout =
            |field: &Field<'_>| new.iter().all(|item| !item.get(field.name).is_null());
        let tells = |field: &&Field<'_>| {
            field.replacement == Some(true) && (!field.is_computed() || is_set_throughout(field))
        };
        let replacing: Vec<_> = block.fields().iter().filter(tells).collect();
        let hash = |item: &Value| printer.fields(replacing.iter().copied(), item);
        let sole = [&matching.old_of, &matching.new_of]
            .iter()
            .all(|side| side.iter().filter(|p| p.is_none()).count() == 1);
        matching.pair_alike([&|index| hash(&old[index]), &|index| hash(&new[index])], |a, b| {
            let agree = |field: &&Field<'_>| {
                !new[b].get(field.name).is_null()
                    && old[a].get(field.name).same(new[b].get(field.name))
            };
            usize::from(sole || !replacing.is_empty()) + block.fields().iter().filter(agree).count()
        });
    }
}
