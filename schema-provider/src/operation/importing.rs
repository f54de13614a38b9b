//! Finds an object by its ID.

use schema_runtime::Map;

use super::{Object, Operation};
use crate::author::Request;
use crate::failure::{Remark, Result, refuse};
use crate::id;
use crate::layout::get;

impl Operation<'_> {
    /// Reads the object with this ID. `hints` are what else the program knows of it.
    pub(crate) async fn import(&mut self, id: &str, mut hints: Map) -> Result<Option<Object>> {
        let report = self.ask(Request::Identify(id.to_owned()), Map::new()).await;
        let mut known = report.error.map_or(Ok(report.state.unwrap_or_default()), Err)?;
        let keys = self.table.id_keys();
        let is_default = id::values(self.table, id)
            .is_ok_and(|default| keys.iter().all(|key| get(&default, key) == get(&known, key)));
        hints.retain(|name, _| !keys.contains(&name.as_str()));
        let mut given = Vec::from_iter(hints.keys().cloned());
        given.extend(keys.iter().map(|key| (*key).to_owned()));
        known.extend(hints);

        let known = self.reveal(&known);
        let Some((found, own_id)) = self.look_up(known.clone()).await? else { return Ok(None) };
        if is_default {
            self.refuse_unread_enums(known, &given, &found).await?;
        }
        Ok(Some(self.object(&Map::new(), &found, own_id)))
    }

    /// A required enum has no empty value, so `read` was given its first. If `read` has only passed
    /// that on, the record would claim what nobody has seen. Reading with its last value tells.
    async fn refuse_unread_enums(
        &mut self,
        known: Map,
        given: &[String],
        found: &Map,
    ) -> Result<()> {
        let mut other = known.clone();
        let mut swapped = Vec::new();
        self.layout.edit(&mut other, &mut |member, value| {
            if let [first, .., last] = member.values
                && value.as_str() == Some(first)
                && !given.iter().any(|name| member.path.split('.').next() == Some(name))
            {
                *value = (*last).into();
                swapped.push(member.path.clone());
            }
        });
        if swapped.is_empty() {
            return Ok(());
        }
        let Some((again, _)) = self.look_up(other).await? else { return Ok(()) };
        let mut errors = Vec::new();
        self.layout.visit(found, &mut |member, place, value| {
            let has_followed = place.copy_from(&again).without_marks() != value.without_marks();
            if swapped.contains(&member.path) && place.path() == member.path && has_followed {
                errors.push(Remark::on(
                    place,
                    "is not set by the provider's `read`, so its value is not known",
                ));
            }
        });
        refuse(errors)
    }
}
