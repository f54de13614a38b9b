//! A delete of an object that a Pulumi program goes on to read. It needs no rule, since the program
//! gives the ID.

use std::collections::HashMap;

use schema_engine::plan::Plan;
use schema_runtime::{Code, Problem};

use crate::hazard::{Concern, Hazard};

pub(crate) fn find<'p>(plan: &'p Plan, hazards: &mut Vec<Hazard<'p>>) {
    let readers: HashMap<_, _> = plan
        .reads
        .iter()
        .filter_map(|read| Some(((&read.type_name, read.id.as_ref()?), read)))
        .collect();
    for doomed in
        plan.operations.iter().filter(|operation| operation.deletes && operation.after.is_none())
    {
        let Some(heir) = doomed.id.as_ref().and_then(|id| readers.get(&(&doomed.type_name, id)))
        else {
            continue;
        };
        let is_sure = doomed
            .before
            .as_ref()
            .is_some_and(|old| old.alias == heir.alias && old.scope == heir.scope);
        let from = &doomed.address;
        let to = &heir.address;
        let finding = if is_sure {
            Problem::error(
                Code::RenameDeletesObject,
                format!("the delete of `{from}` would hit what `{to}` reads, by the same ID"),
            )
        } else {
            let message = format!(
                "`{from}` is deleted, and `{to}` reads the same ID through another provider"
            );
            Problem::warning(Code::IdentityUnknown, message)
        };
        hazards.push(Hazard::new(finding, doomed, Concern::Delete { heir, is_sure }));
    }
}
