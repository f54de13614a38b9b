//! Holds the planned operations on one resource type against its rules.

use schema_overlay::diagnostic::{Code, Diagnostic, Diagnostics, listed};
use schema_overlay::model::Engine;
use schema_runtime::internal::{IdentityIndex, STORED_INPUTS, bridged_schema_version, prepare_recorded};
use schema_runtime::table::{Field, Presence, Rule};
use schema_runtime::{
    Code as RuntimeCode, Desired, Identity, Ignored, Occasion, Prepared, Resource, Sameness, Stored, Upgraded, Value,
};

use super::{Operation, cure, skipped};

/// An operation, as the runtime sees it.
struct Judged<'j> {
    operation: &'j Operation,
    old: Option<(Upgraded, Identity)>,
    new: Option<(Prepared, Identity)>,
}

struct Auditor<'a> {
    engine: Engine,
    table: &'a Resource<'a>,
    sink: &'a mut Diagnostics,
}

/// Gives the operations that could not be judged.
pub(super) fn find<'o>(
    engine: Engine,
    table: &Resource<'_>,
    operations: &[&'o Operation],
    sink: &mut Diagnostics,
) -> Vec<&'o Operation> {
    let (mut judged, mut unreadable) = (Vec::new(), Vec::new());
    for operation in operations {
        match judge(engine, table, operation) {
            Ok(each) => judged.push(each),
            Err(error) => {
                // The runtime's own words may quote a value that only the plan marks sensitive.
                let codes = listed(error.problems.iter().map(|problem| problem.code.as_str()));
                sink.push(skipped(format!("`{}` is not audited: its state gives {codes}", operation.address)));
                unreadable.push(*operation);
            }
        }
    }
    let owners = || judged.iter().enumerate().filter_map(|(at, each)| Some((at, &each.new.as_ref()?.1)));
    let mut sure_owners = IdentityIndex::of_settled(table, owners());
    // An object that stays as it is was another one before this plan, unless it is known to be the same.
    let mut writers = IdentityIndex::new(table, owners().filter(|(at, _)| judged[*at].operation.writes()));
    let mut auditor = Auditor { engine, table, sink };
    for (at, each) in judged.iter().enumerate() {
        if let Some((_, identity)) = &each.new
            && let Some(first) = sure_owners.same_as(identity).next().filter(|first| *first < at)
        {
            auditor.duplicate(judged[first].operation, each.operation);
        }
        auditor.refusals(each);
        if let Some((_, identity)) = each.old.as_ref().filter(|_| each.operation.deletes) {
            let sure = sure_owners.same_as(identity).find(|other| *other != at).map(|other| (other, Sameness::Same));
            if let Some((heir, sameness)) = sure.or_else(|| writers.like(identity).find(|(other, _)| *other != at)) {
                auditor.collision(each, judged[heir].operation, sameness);
            }
            auditor.replacement(each);
        }
    }
    unreadable
}

impl Operation {
    fn writes(&self) -> bool {
        self.creates || self.updates || self.imports
    }

    /// An import shows the object as `before`, although the state lacks it.
    fn is_stored(&self) -> bool {
        self.before.is_some() && !self.imports
    }
}

fn judge<'j>(
    engine: Engine,
    table: &Resource<'_>,
    operation: &'j Operation,
) -> Result<Judged<'j>, schema_runtime::Error> {
    let old = operation.before.as_ref().map(|before| {
        let mut stored = Stored::new(table.name(), "", before.state.clone());
        (stored.inputs, stored.alias, stored.scope) =
            (before.inputs.clone(), before.alias.clone(), before.scope.clone());
        // Terraform has had the provider upgrade the state before it plans.
        stored.schema_version =
            if engine == Engine::Terraform { table.version() } else { bridged_schema_version(&before.state) };
        let upgraded = table.upgrade(&stored)?;
        table.stored_identity(&upgraded).map(|identity| (upgraded, identity))
    });
    let old = old.transpose()?;
    let kept = old.as_ref().map(|(upgraded, _)| upgraded).filter(|_| !operation.creates);
    let new = operation.after.as_ref().map(|values| {
        let mut desired = Desired::new(table.name(), "", values.clone());
        // An unknown that the program leaves out is for the service to choose. In a field that the service never
        // fills in, it comes from a `dynamic` block, which the plan does not list.
        desired.values.retain(|name, value| {
            let is_users = |field: &Field<'_>| matches!(field.presence(), Presence::Required | Presence::Optional);
            *value != Value::Unknown
                || !operation.unwritten.contains(name)
                || table.block().field(name).is_some_and(is_users)
        });
        (desired.alias, desired.scope) = (operation.alias.clone(), operation.scope.clone());
        let prepared = prepare_recorded(table, desired, kept.map_or(Occasion::Create, Occasion::Update));
        table.desired_identity(&prepared, kept).map(|identity| (prepared, identity))
    });
    Ok(Judged { operation, new: new.transpose()?, old })
}

impl Auditor<'_> {
    fn keys(&self) -> String {
        listed(self.table.identity_keys())
    }

    fn unknown(&mut self, message: String, help: String) {
        if !self.table.allowed().contains(&RuntimeCode::IdentityUnknown) {
            self.sink.push(Diagnostic::warning(Code::Runtime(RuntimeCode::IdentityUnknown), message).help(help));
        }
    }

    /// What the apply would fail on, half-way through.
    fn refusals(&mut self, Judged { operation, old, new }: &Judged<'_>) {
        let (Some(values), Some((prepared, _)), true) = (&operation.after, new, operation.creates || operation.updates)
        else {
            return;
        };
        let mut found = Vec::new();
        if !self.table.all_refusals().is_empty() {
            // A plan also holds what the provider has filled in, which is no input.
            let mut desired = Desired::new(self.table.name(), "", values.clone());
            desired.values.retain(|name, _| !operation.unwritten.contains(name));
            desired.scope = operation.scope.clone();
            found = prepare_recorded(self.table, desired, Occasion::Create).warnings;
        }
        if let Some((stored, _)) = old.as_ref().filter(|_| !operation.creates) {
            found.extend(self.table.compare(stored, prepared).iter().flat_map(|diff| diff.refusals()).cloned());
        }
        for refusal in found.iter().filter(|problem| problem.code == RuntimeCode::Refused) {
            self.sink.push(Diagnostic::error(
                Code::Runtime(refusal.code),
                format!("`{}`: {}", operation.address, refusal.message),
            ));
        }
    }

    fn duplicate(&mut self, first: &Operation, second: &Operation) {
        let message = format!(
            "`{}` and `{}` are one object, by {}, and each overwrites the other",
            first.address,
            second.address,
            self.keys()
        );
        let help = match [second, first].into_iter().find(|operation| !operation.is_stored()) {
            Some(newcomer) => format!("merge them into one, and take `{}` out of the program", newcomer.address),
            None => format!(
                "merge them into one, and let go of the other without a delete:\n{}",
                cure::forget(self.engine, second)
            ),
        };
        self.sink.push(Diagnostic::error(Code::Runtime(RuntimeCode::DuplicateIdentity), message).help(help));
    }

    /// The object that `doomed` deletes is, or may be, the one that `heir` has afterwards.
    fn collision(&mut self, doomed: &Judged<'_>, heir: &Operation, sameness: Sameness) {
        let stays_taken = doomed.old.as_ref().is_some_and(|(stored, _)| self.table.soft_deletes(stored));
        let doomed = doomed.operation;
        let (from, to, keys) = (&doomed.address, &heir.address, self.keys());
        let can_move = (heir.creates || heir.imports) && doomed.type_name == heir.type_name && !doomed.is_deposed;
        let help = if can_move && (doomed.after.is_some() || heir.is_stored()) {
            // An engine refuses or ignores a declared move from a name in use, or to one that the state has.

            let aside = if heir.is_stored() { ", once what is there now has gone to a name that is free" } else { "" };
            format!("move it in the state{aside}:\n{}", cure::move_in_state(self.engine, doomed, heir))
        } else if can_move {
            format!("tell the engine that it has moved:\n{}", cure::moved(self.engine, doomed, heir))
        } else if doomed.is_deposed {
            cure::deposed(self.engine).into()
        } else if doomed.after.is_some() {
            format!("let go of it without a delete:\n{}", cure::forget_in_state(self.engine, doomed))
        } else {
            format!("let go of it without a delete:\n{}", cure::forget(self.engine, doomed))
        };
        let (code, message) = if sameness != Sameness::Same {
            let message = format!(
                "`{from}` is deleted, and may be the same object as `{to}`: their {keys} or provider settings are not all known"
            );
            return self.unknown(message, format!("if it is, {help}"));
        } else if doomed.is_deposed {
            (
                Code::ReplaceDeletesObject,
                format!("the delete of what `{from}` once replaced would hit `{to}`, which has the same {keys}"),
            )
        } else if stays_taken && heir.creates {
            (
                Code::Runtime(RuntimeCode::NameReserved),
                format!("`{from}` is deleted, and its {keys} stay taken, so `{to}` cannot be created"),
            )
        } else {
            (Code::RenameDeletesObject, format!("the delete of `{from}` would hit `{to}`, which has the same {keys}"))
        };
        self.sink.push(Diagnostic::error(code, message).help(help));
    }

    fn replacement(&mut self, judged: &Judged<'_>) {
        let Judged { operation, old: Some((upgraded, old)), new: Some((prepared, new)) } = judged else { return };
        let (address, keys) = (&operation.address, self.keys());
        if let Some(fields) = self.needless(operation, upgraded, prepared) {
            let message =
                format!("`{address}` is replaced for {}, which the rules say has not changed", listed(&fields));
            self.sink.push(Diagnostic::error(Code::NeedlessReplace, message).help(cure::ignore(self.engine, &fields)));
        }
        let (help, stays_taken) = (cure::delete_first(self.engine), self.table.soft_deletes(upgraded));
        match (self.table.sameness(old, new), operation.creates_first) {
            (Sameness::Different, _) => {}
            (Sameness::Same, _) if stays_taken => {
                let message =
                    format!("`{address}` is replaced, but its {keys} stay taken after the delete, so the create fails");
                self.sink.push(
                    Diagnostic::error(Code::Runtime(RuntimeCode::NameReserved), message)
                        .help("give it another name, or undo the change that replaces it"),
                );
            }
            (_, Some(false)) if !stays_taken => {}
            (Sameness::Same, Some(true)) => {
                let message = format!(
                    "`{address}` is created before it is deleted, and both have the same {keys}, so the delete hits the new one"
                );
                self.sink.push(Diagnostic::error(Code::ReplaceDeletesObject, message).help(help));
            }
            (Sameness::Same, _) => {
                let message = format!(
                    "`{address}` is replaced by the same object, and the preview does not show whether the delete goes first"
                );
                self.unknown(
                    message,
                    format!("`pulumi preview --show-replacement-steps` shows it; to be sure, {help}"),
                );
            }
            _ if stays_taken => self.unknown(
                format!("`{address}` may be replaced under {keys} that stay taken"),
                "if it is, give it another name".into(),
            ),
            _ => self.unknown(
                format!("`{address}` may be replaced by the same object, which the delete would then hit"),
                format!("if it is, {help}"),
            ),
        }
    }

    /// Behind a stored value that says nothing, the change may well be real.
    fn proves_no_change(&self, ignored: &Ignored) -> bool {
        let rules = self.table.field(&ignored.field()).map_or(&[][..], Field::all_rules);
        let rule = rules.iter().filter(|rule| ignored.rules == [rule.name()]).nth(ignored.position());
        ignored.rules != [STORED_INPUTS] && !matches!(rule, Some(Rule::IgnoreChange(change)) if change.is_only_from())
    }

    /// The fields that the replacement is for, if a rule has removed the difference in each.
    fn needless<'o>(&self, operation: &'o Operation, upgraded: &Upgraded, prepared: &Prepared) -> Option<Vec<&'o str>> {
        let (diff, stored) = (self.table.compare(upgraded, prepared).ok()?, &operation.before.as_ref()?.state);
        let overlaps = |a: &str, b: &str| a.split('.').zip(b.split('.')).all(|(a, b)| a == b || a == "*");
        let by_rule: Vec<_> = diff.ignored.iter().filter(|ignored| self.proves_no_change(ignored)).collect();
        let top = |path: &'o String| path.split('.').next().unwrap_or(path);
        let is_cured = |path: &'o String| {
            let is_upgraded =
                stored.get(top(path)).map(Value::reveal) != upgraded.state.get(top(path)).map(Value::reveal);
            !diff.changes.iter().any(|change| overlaps(&change.field(), path))
                && (is_upgraded || by_rule.iter().any(|ignored| overlaps(&ignored.field(), path)))
        };
        let mut fields: Vec<_> = operation.replaced_for.iter().map(top).collect();
        fields.dedup();
        (!fields.is_empty() && !diff.replaces() && operation.replaced_for.iter().all(is_cured)).then_some(fields)
    }
}
