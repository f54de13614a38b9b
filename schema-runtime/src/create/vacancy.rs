//! Fields that the user left unset, inside the blocks that are present.

use crate::path::{Element, Hop, Location};
use crate::table::{Block, Field, Resource, Type};
use crate::value::{Map, Value, member};

pub(super) struct Vacancy<'a, 'v> {
    pub(super) field: &'a Field<'a>,
    pub(super) element: Element<'v>,
}

impl Vacancy<'_, '_> {
    pub(super) fn location(&self) -> Location {
        self.element.location.field(self.field.name)
    }

    pub(super) fn path(&self) -> String {
        self.location().path()
    }

    pub(super) fn fill(&self, root: &mut Map, value: Value) {
        if let Some(members) = self.element.location.block_in_mut(root).filter(|_| !value.is_null())
        {
            members.insert(self.field.name.to_owned(), value);
        }
    }
}

pub(super) fn find<'a, 'v>(
    resource: &Resource<'a>,
    root: &'v Map,
    wanted: fn(&Field<'_>) -> bool,
) -> Vec<Vacancy<'a, 'v>> {
    let mut found = find_set_or_not(resource, root, wanted);
    found.retain(|place| member(place.element.members(), place.field.name).is_null());
    found
}

/// As [`find`], with the places that are filled already.
pub(super) fn find_set_or_not<'a, 'v>(
    resource: &Resource<'a>,
    root: &'v Map,
    wanted: fn(&Field<'_>) -> bool,
) -> Vec<Vacancy<'a, 'v>> {
    let mut search = Search { resource: *resource, wanted, found: Vec::new() };
    search.block(resource.block, &Element::root(root));
    search.found
}

struct Search<'a, 'v> {
    resource: Resource<'a>,
    wanted: fn(&Field<'_>) -> bool,
    found: Vec<Vacancy<'a, 'v>>,
}

impl<'a, 'v> Search<'a, 'v> {
    fn block(&mut self, block: &Block<'a>, element: &Element<'v>) {
        for field in block.fields() {
            let value = member(element.members(), field.name);
            if (self.wanted)(field) {
                self.found.push(Vacancy { field, element: element.clone() });
            }
            if !value.is_null() && field.ty.holds_block() {
                self.value(field.ty, value, element, element.location.field(field.name));
            }
        }
    }

    fn value(&mut self, ty: Type<'a>, value: &'v Value, outer: &Element<'v>, location: Location) {
        // One alternative's default may be wrong for the other.
        if self.resource.fits_several_blocks(ty, value) {
            return;
        }
        let secret = outer.secret || value.is_secret();
        match (self.resource.narrow(ty, value), value.reveal()) {
            (Type::Block(block), Value::Map(members)) => {
                self.block(block, &outer.child(location, members, secret))
            }
            (Type::Map(inner), Value::Map(entries)) => {
                let map = outer.child(location, entries, secret);
                for (key, entry) in entries {
                    self.value(*inner, entry, &map, map.location.then(Hop::Entry(key.clone())));
                }
            }
            (ty, Value::List(items)) => {
                for (index, item) in items.iter().enumerate() {
                    self.value(ty.element(index), item, outer, location.then(Hop::Index(index)));
                }
            }
            _ => {}
        }
    }
}
