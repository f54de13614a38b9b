//! Where a resource has generated names, for the front ends that put them there.

use super::vacancy;
use crate::location::Location;
use crate::table::{Block, Field, Resource, Type};
use crate::value::Map;

/// A field with an autoname, in one block of some values.
pub struct NamePlace<'a> {
    /// Where the name stands, or would.
    pub location: Location,
    /// The field that has the rule.
    pub field: &'a Field<'a>,
}

/// What a plan says of a name that only the apply will show.
pub fn will_be_drawn(location: &Location) -> String {
    format!(
        "`{location}` is not written, so a name will be generated. Write one to choose it yourself."
    )
}

#[doc(hidden)]
impl<'a> Resource<'a> {
    /// The paths of the fields whose names are generated.
    pub fn autonames(&self) -> Vec<String> {
        let mut paths = Vec::new();
        self.add_autonames(self.block, "", &mut paths);
        paths
    }

    fn add_autonames(&self, block: &Block<'a>, prefix: &str, paths: &mut Vec<String>) {
        for field in block.fields() {
            if field.naming.is_some() {
                paths.push(format!("{prefix}{}", field.name));
            }
            // A block within itself would give paths with no end.
            let (Type::Block(inner)
            | Type::List(&Type::Block(inner))
            | Type::Map(&Type::Block(inner))) = field.ty
            else {
                continue;
            };
            if self.fields_within(field).iter().any(|each| each.naming.is_some()) {
                self.add_autonames(inner, &format!("{prefix}{}.", field.name), paths);
            }
        }
    }

    /// The places for generated names in the blocks that `values` have, filled or not.
    pub fn name_places(&self, values: &Map) -> Vec<NamePlace<'a>> {
        let found = vacancy::find_set_or_not(self, values, |field| field.naming.is_some());
        found
            .iter()
            .map(|each| NamePlace { location: each.location(), field: each.field })
            .collect()
    }

    /// Those of the [places](Resource::name_places) that `values` leave unset.
    pub fn vacant_names(&self, values: &Map) -> Vec<NamePlace<'a>> {
        let mut places = self.name_places(values);
        places.retain(|place| place.location.copy_from(values).is_null());
        places
    }
}
