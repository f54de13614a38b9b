//! Makes an author's struct of values that may lack what it needs.

use schema_runtime::table::Presence;
use schema_runtime::{Map, Resource, TypedResource};

use crate::blanks::blank;
use crate::failure::Result;
use crate::layout::Layout;

/// The struct for `values`. An output or a write-only field that is unset, and has no `Option`, is
/// empty.
pub(crate) fn read_struct<T: TypedResource>(values: &Map) -> Result<T> {
    if let Ok(object) = T::from_values(values) {
        return Ok(object);
    }
    let layout = Layout::of(T::TABLE, &[]);
    let mut needed = Vec::new();
    layout.edit(&mut values.clone(), &mut |member, value| {
        let is_never_given = member.is_output() || member.field.is_write_only();
        if is_never_given && value.is_null() && !needed.contains(&member.path) {
            needed.push(member.path.clone());
        }
    });
    // Only the struct knows which of them have an `Option`, and those must stay unset.
    for path in needed.clone() {
        let others: Vec<_> = needed.iter().filter(|other| **other != path).cloned().collect();
        if T::from_values(&with_blanks(T::TABLE, &layout, values, &others)).is_ok() {
            needed = others;
        }
    }
    Ok(T::from_values(&with_blanks(T::TABLE, &layout, values, &needed))?)
}

fn with_blanks(table: &Resource<'_>, layout: &Layout, values: &Map, paths: &[String]) -> Map {
    let mut filled = values.clone();
    layout.edit(&mut filled, &mut |member, value| {
        if value.is_null() && paths.contains(&member.path) {
            *value =
                blank(table, &member.path, member.field, &[Presence::Required, Presence::Output]);
        }
    });
    filled
}
