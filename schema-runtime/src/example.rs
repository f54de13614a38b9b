//! An overlay's examples, which `schema-compiler test` and the generated crate's tests both run.

use crate::create::{Occasion, Seed, add_defaults_to_state};
use crate::plan::{Action, Plan, PlanOptions, PlanStep, plan};
use crate::problem::{Code, Problem};
use crate::record::{Authorship, Desired, Stored};
use crate::secrecy::conceal_sensitive;
use crate::source::{Builders, Source, ToSource};
use crate::table::upgrade::Reliance;
use crate::table::{Provider, Resource, Step};
use crate::value::{Map, NO_MEMBERS, Value, member};
use crate::{path, pattern};

/// One resource's state and inputs, as JSON in the plain form, and what the rules must make of
/// them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Example<'a> {
    state: Option<&'a str>,
    inputs: Option<&'a str>,
    upgraded: Option<&'a str>,
    schema_version: Option<u64>,
    renamed: bool,
    action: Option<Action>,
    error: Option<Code>,
    state_type: Option<&'a str>,
    changes: Option<&'a [&'a str]>,
    ignored: Option<&'a [&'a str]>,
    name_matches: &'a [(&'a str, &'a str)],
}

/// How an example went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// As it says.
    Passed,
    /// Otherwise, in this way.
    Failed(String),
    /// The example needs a hook that is not linked.
    Skipped(String),
}

impl<'a> Example<'a> {
    /// An example whose plan has this action.
    pub fn action(action: Action) -> Self {
        Example { action: Some(action), ..Example::default() }
    }

    /// An example whose plan fails with this error.
    pub fn error(code: Code) -> Self {
        Example { error: Some(code), ..Example::default() }
    }

    /// What is stored.
    pub fn state(self, json: &'a str) -> Self {
        Example { state: Some(json), ..self }
    }

    /// What the user wrote. Required fields may be left out.
    pub fn inputs(self, json: &'a str) -> Self {
        Example { inputs: Some(json), ..self }
    }

    /// Members that the upgraded state must have.
    pub fn upgraded(self, json: &'a str) -> Self {
        Example { upgraded: Some(json), ..self }
    }

    /// The state's schema version, if it is not 0.
    pub fn schema_version(self, version: u64) -> Self {
        Example { schema_version: Some(version), ..self }
    }

    /// The state is stored under another logical name.
    pub fn renamed(self) -> Self {
        Example { renamed: true, ..self }
    }

    /// The state is stored as this previous type.
    pub fn state_type(self, name: &'a str) -> Self {
        Example { state_type: Some(name), ..self }
    }

    /// The plan has changes at exactly these paths.
    pub fn changes(self, paths: &'a [&'a str]) -> Self {
        Example { changes: Some(paths), ..self }
    }

    /// The plan ignores differences at exactly these paths.
    pub fn ignored(self, paths: &'a [&'a str]) -> Self {
        Example { ignored: Some(paths), ..self }
    }

    /// The name at each path has a match of its regular expression.
    pub fn name_matches(self, patterns: &'a [(&'a str, &'a str)]) -> Self {
        Example { name_matches: patterns, ..self }
    }

    /// Plans the example under `resource`'s rules.
    pub fn run(&self, resource: &Resource<'_>) -> Verdict {
        // A missing hook must be seen, even where the overlay allows its warning.
        let resource = resource.allow(&[]);
        let (plan, upgraded) =
            match self.plan(&resource).and_then(|plan| Ok((plan, members(self.upgraded)?))) {
                Ok(parts) => parts,
                Err(problem) => return Verdict::Failed(problem.to_string()),
            };
        if let Some(unlinked) =
            plan.problems.iter().find(|problem| problem.code == Code::HookNotLinked)
        {
            return Verdict::Skipped(unlinked.message.clone());
        }
        let errors: Vec<_> = plan.problems.iter().filter(|problem| problem.is_error()).collect();
        let expected =
            self.error.map_or_else(|| self.action.map_or("", Action::as_str), Code::as_str);
        let Some(step) =
            plan.steps.iter().find(|step| step.inputs.is_some()).or(plan.steps.first())
        else {
            return match errors.first() {
                _ if errors.iter().any(|error| Some(error.code) == self.error) => Verdict::Passed,
                Some(error) => Verdict::Failed(format!(
                    "expected `{expected}`, but the plan fails with {error}"
                )),
                None => Verdict::Failed("it has neither `state` nor `inputs`".into()),
            };
        };
        if Some(step.action) != self.action {
            let changes = step.redacted().changes.into_iter();
            let changes = changes
                .map(|change| format!("; `{}`: {} -> {}", change.path, change.old, change.new));
            return Verdict::Failed(format!(
                "expected `{expected}`, but the plan is `{}`{}",
                step.action,
                changes.collect::<String>()
            ));
        }
        if let Err(failed) = self.check_details(&step.redacted(), step) {
            return failed;
        }
        let mut state = plan.steps.iter().find_map(|step| step.state.clone()).unwrap_or_default();
        let mut upgraded = upgraded.unwrap_or_default();
        conceal_sensitive(&resource, &mut upgraded);
        let mut secrets = step.secrets.clone();
        secrets.spread([&mut state, &mut upgraded]);
        if let Some(copies) = secrets.copies(&step.stack_secrets) {
            [&mut state, &mut upgraded].into_iter().for_each(|side| copies.conceal_members(side));
        }
        match upgraded.iter().find(|(name, value)| !member(&state, name).same(value)) {
            Some((name, value)) => Verdict::Failed(format!(
                "the upgraded `{name}` is {}, but {value} is expected",
                member(&state, name)
            )),
            None => Verdict::Passed,
        }
    }

    /// Checks what the example says of `step` besides its action. `shown` is that step as it may be
    /// printed.
    fn check_details(&self, shown: &PlanStep, step: &PlanStep) -> Result<(), Verdict> {
        same_paths(
            "changes",
            self.changes,
            shown.changes.iter().map(|each| (each.path.clone(), each.field())),
        )?;
        same_paths(
            "ignored",
            self.ignored,
            shown.ignored.iter().map(|each| (each.path.clone(), each.field())),
        )?;
        for (path, pattern) in self.name_matches {
            let regex =
                pattern::cached(pattern).map_err(|problem| Verdict::Failed(problem.to_string()))?;
            let [names, shown] = [step, shown]
                .map(|step| path::values(step.raw_inputs.as_ref().unwrap_or(&NO_MEMBERS), path));
            if names.is_empty()
                || !names.iter().all(|name| name.as_str().is_some_and(|name| regex.is_match(name)))
            {
                let name = shown.first().map_or("unset".to_owned(), |name| name.to_string());
                return Err(Verdict::Failed(format!(
                    "`{path}` is {name}, which does not meet `name_matches`"
                )));
            }
        }
        Ok(())
    }

    /// Plans the example. Its state may leave out a field that has its default, unless that absence
    /// is all that it can be about.
    fn plan(&self, resource: &Resource<'_>) -> Result<Plan, Problem> {
        let state = members(self.state)?;
        let inputs = members(self.inputs)?;
        let desired = inputs.map(|values| Desired {
            authorship: Authorship::Excerpt,
            ..Desired::new(resource.name, "example", values)
        });
        let Some((literal, wanted)) = state.clone().zip(desired.as_ref()) else {
            return Ok(self.plan_with(resource, state, desired.as_ref()));
        };
        let sent = resource.prepare_anyway(wanted, Occasion::Create, &Seed::Random).inputs;
        let mut complete = literal;
        add_defaults_to_state(resource, &mut complete, |path| {
            !path::values(&sent, path).is_empty()
                && !self.names(path)
                && !is_upgraded(resource, path)
        });
        let plan = self.plan_with(resource, Some(complete), Some(wanted));
        let shows_nothing =
            |step: &PlanStep| step.action == Action::Same && step.ignored.is_empty();
        let is_about_absence =
            self.action != Some(Action::Same) && plan.steps.iter().any(shows_nothing);
        Ok(if is_about_absence { self.plan_with(resource, state, Some(wanted)) } else { plan })
    }

    /// Whether `changes` or `ignored` has this path, with or without positions.
    fn names(&self, path: &str) -> bool {
        let mut named = self.changes.into_iter().chain(self.ignored).flatten();
        named.any(|each| {
            each.split('.')
                .map(|name| name.split('[').next().unwrap_or(name))
                .eq(path::field_names(path))
        })
    }

    fn plan_with(
        &self,
        resource: &Resource<'_>,
        state: Option<Map>,
        desired: Option<&Desired>,
    ) -> Plan {
        let type_name = self.state_type.unwrap_or(resource.name);
        let name = if self.renamed { "before" } else { "example" };
        let schema_version = self.schema_version.unwrap_or(0);
        let stored =
            state.map(|values| Stored { schema_version, ..Stored::new(type_name, name, values) });
        let desired = desired.map(std::slice::from_ref).unwrap_or_default();
        plan(
            &[&Provider::new("", "", &[resource])],
            stored.as_slice(),
            desired,
            &PlanOptions::default(),
        )
    }
}

/// Whether an upgrade may read or write the field at `path`, so that its absence says something of
/// the state's age.
fn is_upgraded(resource: &Resource<'_>, path: &str) -> bool {
    let overlaps =
        |other: &str| path::below(path, other).is_some() || path::below(other, path).is_some();
    let touches = |reliance: Reliance<'_>| match reliance {
        Reliance::Nothing | Reliance::VersionAbove(_) => false,
        Reliance::Tidies(only) => overlaps(only),
        Reliance::Fields(first, second) => overlaps(first) || second.is_some_and(overlaps),
    };
    for upgrade in resource.upgrades {
        let mut steps = upgrade.steps.iter();
        if touches(upgrade.guard.reliance())
            || steps.any(|step| matches!(step, Step::Rust(_)) || touches(step.reliance()))
        {
            return true;
        }
    }
    false
}

/// Each place is given with its positions, and as tables spell it. An example may name it in either
/// way.
fn same_paths(
    key: &str,
    expected: Option<&[&str]>,
    found: impl Iterator<Item = (String, String)>,
) -> Result<(), Verdict> {
    let (Some(expected), found) = (expected, Vec::from_iter(found)) else { return Ok(()) };
    let names = |path: &str, (exact, general): &(String, String)| path == exact || path == general;
    let all_expected = found.iter().all(|place| expected.iter().any(|path| names(path, place)));
    if all_expected && expected.iter().all(|path| found.iter().any(|place| names(path, place))) {
        return Ok(());
    }
    let found: Vec<_> = found.iter().map(|(exact, _)| exact).collect();
    Err(Verdict::Failed(format!("`{key}` is {expected:?}, but the plan has {found:?}")))
}

fn members(json: Option<&str>) -> Result<Option<Map>, Problem> {
    let Some(json) = json else { return Ok(None) };
    match crate::document::read_markers(Value::from_literal_json(json)?) {
        Ok(Value::Map(members)) => Ok(Some(members)),
        Err(fault) => Err(Problem::error(Code::InvalidTable, format!("an example {fault}"))),
        _ => Err(Problem::error(Code::InvalidTable, "an example's values must be an object")),
    }
}

impl<'a> ToSource<'a> for Example<'a> {
    fn to_source(&self) -> Source<'a> {
        let Example {
            state,
            inputs,
            upgraded,
            schema_version,
            renamed,
            action,
            error,
            state_type,
            changes,
            ignored,
            name_matches,
        } = *self;
        let mut builders = Builders::default();
        builders.value("state", state);
        builders.value("inputs", inputs);
        builders.value("upgraded", upgraded);
        builders.value("schema_version", schema_version);
        builders.flag("renamed", renamed);
        builders.value("state_type", state_type);
        builders.value("changes", changes);
        builders.value("ignored", ignored);
        builders.slice("name_matches", name_matches);
        builders.after(match error {
            Some(code) => Source::Call("::schema_runtime::Example::error", vec![code.to_source()]),
            None => Source::Call(
                "::schema_runtime::Example::action",
                Vec::from_iter(action.map(|action| action.to_source())),
            ),
        })
    }
}
