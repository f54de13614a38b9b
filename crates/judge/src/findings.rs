//! Holds the planned operations on one resource type against its rules.

use schema_engine::Engine;
use schema_engine::plan::{Names, Operation};
use schema_runtime::wording::listed;
use schema_runtime::{
    Code, Desired, Ignored, Occasion, Prepared, Problem, Resource, Sameness, Upgraded, Value,
};

use crate::cure;
use crate::hazard::{Concern, Hazard};
use crate::judged::{Judged, judge};
use crate::owners::Owners;
use crate::place::{Likeness, Places};

const PRESUMPTION: &str = ", if each variable in their providers' settings is the whole setting";

struct Auditor<'a, 'p> {
    engine: Engine,
    table: &'a Resource<'a>,
    names: &'a Names,
    hazards: &'a mut Vec<Hazard<'p>>,
}

/// The operations that one table judges.
pub(crate) struct Group<'p, 't> {
    table: &'t Resource<'t>,
    pub(crate) members: Vec<&'p Operation>,
    /// Those of earlier and later types. They count only where they meet an operation of another
    /// type.
    pub(crate) relatives: Vec<&'p Operation>,
}

impl<'t> Group<'_, 't> {
    pub(crate) fn new(table: &'t Resource<'t>) -> Self {
        Group { table, members: Vec::new(), relatives: Vec::new() }
    }
}

/// Adds the findings in `group` to `hazards`, and gives those of its members that could not be
/// judged.
pub(crate) fn find<'p>(
    engine: Engine,
    group: &Group<'p, '_>,
    places: &Places<'_>,
    hazards: &mut Vec<Hazard<'p>>,
) -> Vec<&'p Operation> {
    let Some(first) = group.members.first().or(group.relatives.first()) else { return Vec::new() };
    if group.members.is_empty()
        && group.relatives.iter().all(|each| each.type_name == first.type_name)
    {
        return Vec::new();
    }
    let whole_table = group.table;
    let scope = places.scope_of_identities(whole_table);
    let table = &whole_table.scope(&scope);
    let mut judged = Vec::new();
    let mut unreadable = Vec::new();
    let members = group.members.iter().map(|operation| (operation, false));
    for (operation, is_relative) in
        members.chain(group.relatives.iter().map(|operation| (operation, true)))
    {
        match judge(table, operation) {
            Ok(each) => judged.push(Judged { is_relative, ..each }),
            Err(_) if is_relative && !operation.deletes => {}
            Err(error) => {
                // The runtime's own words may quote a value that only the plan marks sensitive.
                let codes = listed(error.problems.iter().map(|problem| problem.code.as_str()));
                let warning = Problem::warning(
                    Code::Skipped,
                    format!("`{}` is not audited: its state gives {codes}", operation.address),
                );
                let is_guarded = operation.deletes && table.guards_deletes();
                hazards.push(Hazard {
                    is_guarded,
                    ..Hazard::new(warning, operation, Concern::Unreadable)
                });
                unreadable.push(*operation);
            }
        }
    }
    let mut owners = Owners::new(&judged, table, whole_table, places);
    let mut auditor = Auditor { engine, table, names: &first.names, hazards };
    for (at, each) in judged.iter().enumerate() {
        if let Some((_, identity)) = &each.new
            && let Some((first, likeness)) =
                owners.sure(at, identity).filter(|(first, _)| *first < at)
        {
            auditor.duplicate(judged[first].operation, each.operation, likeness);
        }
        if !each.is_relative {
            auditor.refusals(each);
        }
        let Some((stored, identity)) = each.old.as_ref().filter(|_| each.operation.deletes) else {
            continue;
        };
        let start = auditor.hazards.len();
        if let Some((heir, likeness)) =
            owners.sure(at, identity).or_else(|| owners.possible(at, identity))
        {
            auditor.collision(each, &judged[heir], likeness);
        }
        if !each.is_relative {
            auditor.replacement(each, places.compare_own(whole_table, each.operation));
            auditor.reservation(each, start);
        }
        let is_guarded = table.guards_delete_of(stored);
        auditor.hazards[start..].iter_mut().for_each(|hazard| hazard.is_guarded = is_guarded);
    }
    unreadable
}

impl<'p> Auditor<'_, 'p> {
    fn keys(&self) -> String {
        listed(self.names.spell(self.table.identity_keys()))
    }

    fn error(
        &mut self,
        code: Code,
        message: String,
        help: Option<String>,
        subject: &'p Operation,
        concern: Concern<'p>,
    ) {
        self.hazards.push(Hazard::new(Problem::error(code, message).help(help), subject, concern));
    }

    fn unknown(
        &mut self,
        message: String,
        help: Option<String>,
        subject: &'p Operation,
        concern: Concern<'p>,
        is_routine: bool,
    ) {
        if !self.table.allowed().contains(&Code::IdentityUnknown) {
            let warning = Problem::warning(Code::IdentityUnknown, message).help(help);
            self.hazards.push(Hazard { is_routine, ..Hazard::new(warning, subject, concern) });
        }
    }

    /// Whether it is a replacement that may or may not keep its keys.
    fn has_unknown_key(&self, judged: &Judged<'p>) -> bool {
        let (Some((_, old)), Some((_, new))) = (&judged.old, &judged.new) else { return false };
        judged.operation.creates && self.table.key_sameness(old, new) == Sameness::Unknown
    }

    /// Warns of a name that stays taken, unless a finding since `start` says more of that delete.
    fn reservation(&mut self, judged: &Judged<'p>, start: usize) {
        let stays_taken = judged.old.as_ref().is_some_and(|(old, _)| self.table.soft_deletes(old));
        let is_expected = self.table.allowed().contains(&Code::NameStaysReserved);
        if stays_taken && !is_expected && self.hazards.len() == start {
            let message = format!(
                "`{}` is deleted, but its {} stay taken, and cannot be created again",
                judged.operation.address,
                self.keys()
            );
            let warning = Problem::warning(Code::NameStaysReserved, message);
            self.hazards.push(Hazard::new(warning, judged.operation, Concern::Other));
        }
    }

    /// What the apply would fail on, half-way through.
    fn refusals(&mut self, Judged { operation, old, new, .. }: &Judged<'p>) {
        let (Some(values), Some((prepared, _)), true) =
            (&operation.after, new, operation.creates || operation.updates)
        else {
            return;
        };
        let mut found = Vec::new();
        if !self.table.all_refusals().is_empty() {
            // A plan also holds what the provider has filled in, which is no input.
            let mut desired = Desired::new(self.table.name(), "", values.clone());
            desired.values.retain(|name, _| !operation.unwritten.contains(name));
            desired.scope = operation.scope.clone();
            found = self.table.prepare_recorded(desired, Occasion::Create).warnings;
        }
        if let Some((stored, _)) = old.as_ref().filter(|_| !operation.creates) {
            found.extend(
                self.table
                    .compare(stored, prepared)
                    .iter()
                    .flat_map(|diff| &diff.refusals)
                    .cloned(),
            );
        }
        for refusal in found.iter().filter(|problem| problem.code == Code::Refused) {
            let message = format!("`{}`: {}", operation.address, refusal.message);
            self.error(refusal.code, message, None, operation, Concern::Other);
        }
    }

    fn duplicate(&mut self, first: &'p Operation, second: &'p Operation, likeness: Likeness) {
        let pair = format!("`{}` and `{}`", first.address, second.address);
        let keys = self.keys();
        // The cure drops a record, so it is not given on a presumption.
        if likeness.is_presumed {
            let message = format!("{pair} are one object, by {keys}{PRESUMPTION}");
            return self.unknown(
                message,
                Some("`--saved PLAN_FILE` settles that".into()),
                second,
                Concern::Twin(first),
                false,
            );
        }
        let message = format!("{pair} are one object, by {keys}, and each overwrites the other");
        self.error(Code::DuplicateIdentity, message, None, second, Concern::Twin(first));
    }

    /// Why it is not known whether `heir` has the object of `doomed`.
    fn doubt(&self, doomed: &Judged<'p>, heir: &Judged<'p>) -> String {
        if let (Some((_, old)), Some((_, new))) = (&doomed.old, &heir.new)
            && self.table.key_sameness(old, new) == Sameness::Same
            && self.table.sameness(old, new) != Sameness::Same
        {
            return self.table.unmet_identity_condition();
        }
        let heir = heir.operation;
        let mut unknown = self.table.identity_keys().to_vec();
        unknown.retain(|key| {
            heir.after.as_ref().and_then(|values| values.get(*key)) == Some(&Value::Unknown)
        });
        if unknown.is_empty() {
            return format!("their {} or provider settings are not all known", self.keys());
        }
        let unknown = listed(self.names.spell(&unknown));
        match self.engine {
            Engine::Terraform => format!("the plan does not know its {unknown} yet"),
            Engine::Pulumi => {
                format!("the preview hides its {unknown} as a secret, or does not know it yet")
            }
        }
    }

    /// The object that `doomed` deletes is, or may be, the one that `heir` has afterwards.
    fn collision(&mut self, doomed: &Judged<'p>, heir: &Judged<'p>, likeness: Likeness) {
        let doubt = (likeness.sameness != Sameness::Same).then(|| self.doubt(doomed, heir));
        let is_routine = doomed.operation.creates
            && (self.has_unknown_key(doomed) || self.has_unknown_key(heir));
        let heir = heir.operation;
        let stays_taken =
            doomed.old.as_ref().is_some_and(|(stored, _)| self.table.soft_deletes(stored));
        let doomed = doomed.operation;
        if doomed.deletes_before(heir) && !stays_taken {
            return;
        }
        let from = &doomed.address;
        let to = &heir.address;
        let keys = self.keys();
        let (code, message) = if let Some(doubt) = doubt {
            let message =
                format!("`{from}` is deleted, and may be the same object as `{to}`: {doubt}");
            let concern = Concern::Delete { heir, is_sure: false };
            return self.unknown(message, None, doomed, concern, is_routine);
        } else if doomed.is_deposed {
            (
                Code::ReplaceDeletesObject,
                format!(
                    "the delete of what `{from}` once replaced would hit `{to}`, which has the same {keys}"
                ),
            )
        } else if stays_taken && heir.creates {
            (
                Code::NameReserved,
                format!(
                    "`{from}` is deleted, and its {keys} stay taken, so `{to}` cannot be created"
                ),
            )
        } else {
            (
                Code::RenameDeletesObject,
                format!("the delete of `{from}` would hit `{to}`, which has the same {keys}"),
            )
        };
        let message = if likeness.is_presumed { message + PRESUMPTION } else { message };
        self.error(
            code,
            message,
            None,
            doomed,
            Concern::Delete { heir, is_sure: !likeness.is_presumed },
        );
    }

    /// `place` says whether the new object is made where the old one is.
    fn replacement(&mut self, judged: &Judged<'p>, place: Sameness) {
        let Judged { operation, old: Some((upgraded, old)), new: Some((prepared, new)), .. } =
            judged
        else {
            return;
        };
        let address = &operation.address;
        let keys = self.keys();
        if let Some(fields) = self.needless(operation, upgraded, prepared) {
            let fields = self.names.spell(&fields);
            let message = format!(
                "`{address}` is replaced for {}, which the rules say has not changed",
                listed(&fields)
            );
            let help = cure::ignore(self.engine, &fields);
            self.error(Code::NeedlessReplace, message, Some(help), operation, Concern::Other);
        }
        let help = cure::delete_first(self.engine, operation);
        let stays_taken = self.table.soft_deletes(upgraded);
        let hit = |is_sure| match operation.creates_first {
            Some(false) => Concern::Other,
            _ => Concern::Delete { heir: operation, is_sure },
        };
        let is_routine = self.has_unknown_key(judged);
        match (self.table.sameness(old, new).max(place), operation.creates_first) {
            (Sameness::Different, _) => {}
            (Sameness::Same, _) if stays_taken => {
                let message = format!(
                    "`{address}` is replaced, but its {keys} stay taken after the delete, so the create fails"
                );
                let help = "give it another name, or undo the change that replaces it".into();
                self.error(Code::NameReserved, message, Some(help), operation, hit(true));
            }
            (_, Some(false)) if !stays_taken => {}
            (Sameness::Same, Some(true)) => {
                let message = format!(
                    "`{address}` is created before it is deleted, and both have the same {keys}, so the delete hits the new one"
                );
                self.error(
                    Code::ReplaceDeletesObject,
                    message,
                    Some(help.into()),
                    operation,
                    hit(true),
                );
            }
            (Sameness::Same, _) => {
                let message = format!(
                    "`{address}` is replaced by the same object, and the preview does not show whether the delete goes first"
                );
                let help = format!(
                    "`pulumi preview --show-replacement-steps` shows it; to be sure, {help}"
                );
                self.unknown(message, Some(help), operation, hit(false), false);
            }
            _ if stays_taken => {
                let message = format!("`{address}` may be replaced under {keys} that stay taken");
                self.unknown(
                    message,
                    Some("if it is, give it another name".into()),
                    operation,
                    hit(false),
                    is_routine,
                );
            }
            _ => {
                let mut message = format!(
                    "`{address}` may be replaced by the same object, which the delete would then hit"
                );
                if place != Sameness::Same {
                    message += ": its two providers may be one place";
                } else if self.table.key_sameness(old, new) == Sameness::Same {
                    message = format!("{message}: {}", self.table.unmet_identity_condition());
                }
                let help = format!("if it is, {help}");
                self.unknown(message, Some(help), operation, hit(false), is_routine);
            }
        }
    }

    /// The fields that the replacement is for, if a rule has removed the difference in each.
    fn needless<'o>(
        &self,
        operation: &'o Operation,
        upgraded: &Upgraded,
        prepared: &Prepared,
    ) -> Option<Vec<&'o str>> {
        let diff = self.table.compare(upgraded, prepared).ok()?;
        let stored = &operation.before.as_ref()?.state;
        let overlaps =
            |a: &str, b: &str| a.split('.').zip(b.split('.')).all(|(a, b)| a == b || a == "*");
        let proves_no_change =
            |ignored: &&Ignored| ignored.reasons.iter().all(|reason| reason.proves_no_change());
        let by_rule: Vec<_> = diff.ignored.iter().filter(proves_no_change).collect();
        let top = |path: &'o String| path.split('.').next().unwrap_or(path);
        let is_cured = |path: &'o String| {
            let is_upgraded = stored.get(top(path)).map(Value::reveal)
                != upgraded.state.get(top(path)).map(Value::reveal);
            !diff.changes.iter().any(|change| overlaps(&change.field(), path))
                && (is_upgraded || by_rule.iter().any(|ignored| overlaps(&ignored.field(), path)))
        };
        let mut fields: Vec<_> = operation.replaced_for.iter().map(top).collect();
        fields.sort_unstable();
        fields.dedup();
        // A preview hides a secret on both sides, and the provider has not named it as a cause.
        let replaces = diff
            .changes
            .iter()
            .any(|change| change.replaces && !change.old.holds(|old| *old == Value::Unknown));
        (!fields.is_empty() && !replaces && operation.replaced_for.iter().all(is_cured))
            .then_some(fields)
    }
}
