//! What the user last wrote, for an engine that stores no inputs.
//!
//! Without it, a placeholder, `service_adds` and `service_raises` cannot tell the service's doing
//! from the user's edit.

use std::collections::BTreeSet;

use crate::diff::{Diff, Ignored, Reason};
use crate::prepared::Prepared;
use crate::problem::{Code, Error, Problem};
use crate::secrecy::{conceal_sensitive, is_secret_path};
use crate::table::{Field, Resource};
use crate::upgrade::Upgraded;
use crate::value::{Map, Value, member};
use crate::wording::listed;

/// The top-level fields that have such a rule, as of the last write. No secret is among them.
#[derive(Clone, Default, PartialEq)]
pub struct Recollection {
    /// What the user wrote.
    pub written: Map,
    /// What was stored after that write. A later write may have left this record as it was, so
    /// `written` is sure only while the state still has these values.
    pub stored: Map,
}

#[doc(hidden)]
impl<'a> Resource<'a> {
    /// Whether some rule needs to know what the user last wrote.
    pub fn needs_recollection(&self) -> bool {
        self.block.fields().iter().any(|field| self.is_recalled(field))
    }

    /// What to keep of a write that has left this `state`.
    pub fn recollection(&self, written: &Map, state: &Map) -> Recollection {
        Recollection { written: self.public_part(written), stored: self.public_part(state) }
    }

    /// As [`Resource::compare`], where the user's own edits show as far as they are `recalled`.
    /// A warning names what is still ignored in doubt.
    pub fn compare_recalling(
        &self,
        stored: &Upgraded,
        prepared: &Prepared,
        recalled: &Recollection,
    ) -> Result<Diff, Error> {
        let mut diff = self.compare(stored, prepared)?;
        let mut fields = BTreeSet::new();
        for ignored in diff.ignored.iter().filter(|ignored| rests_on_written_value(ignored)) {
            let name = ignored.location.top_field();
            fields.extend(recalled.written.contains_key(name).then(|| name.to_owned()));
        }
        if !fields.is_empty() {
            let mut informed = stored.clone();
            informed.inputs = Some(recalled.written.clone());
            adopt(&mut diff, self.compare(&informed, prepared)?, &fields);
        }
        diff.warnings.extend(self.doubt(&diff, &stored.state, prepared, recalled));
        Ok(diff)
    }

    fn doubt(
        &self,
        diff: &Diff,
        state: &Map,
        prepared: &Prepared,
        recalled: &Recollection,
    ) -> Option<Problem> {
        let mut doubtful = BTreeSet::new();
        for ignored in diff.ignored.iter().filter(|each| rests_on_written_value(each)) {
            let name = ignored.location.top_field();
            let is_as_recalled = |then: &Map, now: &Map| {
                then.get(name).is_some_and(|then| then.same(member(&self.public_part(now), name)))
            };
            // An edit that changes nothing is not stored, so a later one may be a lowering.
            let is_raised =
                ignored.reasons.iter().any(|each| matches!(each, Reason::ServiceRaises(_)));
            let is_sure = !doubtful.contains(name)
                && is_as_recalled(&recalled.stored, state)
                && (!is_raised || is_as_recalled(&recalled.written, &prepared.raw_inputs))
                && !is_secret_path(self, &ignored.field());
            if !is_sure {
                doubtful.insert(name);
            }
        }
        if doubtful.is_empty() || self.allowed.contains(&Code::IgnoredInDoubt) {
            return None;
        }
        let message = format!(
            "a difference in {} of this {} is taken for the service's doing, and is not applied",
            listed(doubtful),
            self.name
        );
        let help = "the state does not show whether you have changed that. If you have, make the change in the service too";
        Some(Problem::warning(Code::IgnoredInDoubt, message).advice(help))
    }

    fn is_recalled(&self, field: &Field<'a>) -> bool {
        let needs_it = |inner: &&Field<'a>| {
            let mut reasons = (0..inner.rules.len()).filter_map(|at| Reason::of_rule(inner, at));
            reasons.any(Reason::needs_written_value)
        };
        !field.is_secret() && self.fields_within(field).iter().any(needs_it)
    }

    /// The recalled fields of `values`, with null for each secret in them.
    fn public_part(&self, values: &Map) -> Map {
        let mut part = Map::new();
        for field in self.block.fields().iter().filter(|field| self.is_recalled(field)) {
            part.insert(field.name.to_owned(), member(values, field.name).clone());
        }
        conceal_sensitive(self, &mut part);
        part.retain(|_, value| !value.is_secret() && !value.holds_unknown());
        part.values_mut().for_each(drop_secrets);
        part
    }
}

fn rests_on_written_value(ignored: &Ignored) -> bool {
    ignored.reasons.iter().any(|reason| reason.needs_written_value())
}

/// Takes the changes in some top-level `fields` from the `informed` diff, and what is kept beside
/// them. It only ever adds changes.
fn adopt(diff: &mut Diff, informed: Diff, fields: &BTreeSet<String>) {
    let mut changed = BTreeSet::new();
    for change in informed.changes {
        let name = change.location.top_field();
        let is_known = diff.changes.iter().any(|known| known.location == change.location);
        if fields.contains(name) && !is_known {
            changed.insert(name.to_owned());
            diff.changes.push(change);
        }
    }
    if changed.is_empty() {
        return;
    }
    diff.ignored.retain(|ignored| !changed.contains(ignored.location.top_field()));
    let ignored = informed.ignored.into_iter();
    diff.ignored.extend(ignored.filter(|each| changed.contains(each.location.top_field())));
    diff.kept.retain(|edit| !changed.contains(edit.written.top_field()));
    let kept = informed.kept.into_iter();
    diff.kept.extend(kept.filter(|edit| changed.contains(edit.written.top_field())));
    for refusal in informed.refusals {
        if !diff.refusals.contains(&refusal) {
            diff.refusals.push(refusal);
        }
    }
}

fn drop_secrets(value: &mut Value) {
    match value {
        Value::Secret(_) | Value::Encrypted(_) => *value = Value::Null,
        Value::List(items) => items.iter_mut().for_each(drop_secrets),
        Value::Map(members) => members.values_mut().for_each(drop_secrets),
        _ => {}
    }
}
