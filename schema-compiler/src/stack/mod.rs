//! The two documents that a plan is made from.

mod bridged;

use std::collections::BTreeSet;
use std::path::Path;

pub(crate) use bridged::{Bridged, bridged_type};
use schema_engine::pulumi::bridge::package_of;
use schema_overlay::diagnostic::{Code, Diagnostic, Diagnostics};
use schema_overlay::disk::{LARGEST_DOCUMENT, read_text};
use schema_overlay::resolved::Resolved;
use schema_runtime::wording::suggestion;
use schema_runtime::{Desired, Document, Plan, PlanOptions, Problem, Seed, Stored, Topic, Value};

use crate::mappings::{Packages, help_for};

/// The resources that a plan is made for.
pub(crate) struct Stack {
    pub(crate) stored: Vec<Stored>,
    pub(crate) desired: Vec<Desired>,
    /// Each type and provider setting that somebody wrote by hand.
    typed_settings: BTreeSet<(String, String)>,
}

/// What is stored and what is wanted, as they were read.
pub(crate) struct Documents([Document; 2]);

impl Documents {
    pub(crate) fn read(state: &Path, desired: &Path, sink: &mut Diagnostics) -> Option<Documents> {
        if state == Path::new("-") && desired == state {
            sink.push(Diagnostic::error(
                Code::Usage,
                "only one of `--state` and `--desired` can be standard input",
            ));
            return None;
        }
        let mut read = |path: &Path| {
            let parsed = Document::parse(&sink.keep(read_text(path, LARGEST_DOCUMENT))?);
            let problems =
                parsed.as_ref().map_or_else(|error| &error.problems, |document| &document.warnings);
            sink.extend(
                problems.iter().map(|problem| Diagnostic::from(problem.clone()).in_file(path)),
            );
            parsed.ok()
        };
        let state = read(state);
        let desired = read(desired);
        Some(Documents([state?, desired?]))
    }

    fn records(&self) -> impl DoubleEndedIterator<Item = &Stored> {
        self.0.iter().flat_map(|document| &document.records)
    }

    pub(crate) fn types(&self) -> BTreeSet<String> {
        self.records().map(|record| record.type_name.clone()).collect()
    }

    pub(crate) fn packages(&self) -> Packages {
        let mut all = Packages::new();
        for record in self.records().rev() {
            let Some(package) = package_of(&record.type_name) else { continue };
            let versions = all.entry(package.to_owned()).or_default();
            let version = record.scope.get("version").and_then(Value::as_str).map(str::to_owned);
            versions.extend(version.filter(|version| !versions.contains(version)));
        }
        all
    }

    /// In the names of these providers' tables.
    pub(crate) fn into_stack<'p>(mut self, providers: &[Resolved<'p>]) -> (Stack, Bridged<'p>) {
        let mut bridged = Bridged::default();
        self.0.iter_mut().for_each(|document| bridged.translate(document, providers));
        let [state, desired] = self.0;
        let mut typed_settings = BTreeSet::new();
        for record in [&state, &desired]
            .into_iter()
            .filter(|each| each.is_plain())
            .flat_map(|each| &each.records)
        {
            typed_settings.extend(
                record.scope.keys().map(|setting| (record.type_name.clone(), setting.clone())),
            );
        }
        (Stack { stored: state.records, desired: desired.into_desired(), typed_settings }, bridged)
    }
}

impl Stack {
    pub(crate) fn read(state: &Path, desired: &Path, sink: &mut Diagnostics) -> Option<Stack> {
        Some(Documents::read(state, desired, sink)?.into_stack(&[]).0)
    }

    pub(crate) fn plan(&self, providers: &[Resolved<'_>], seed: &str) -> Plan {
        let tables: Vec<_> = providers.iter().map(|resolved| resolved.table).collect();
        schema_runtime::plan(&tables, &self.stored, &self.desired, &plan_options(Some(seed), &[]))
    }

    /// A misspelled setting counts as unstated, which would hide that it has changed.
    pub(crate) fn warn_of_unknown_settings(
        &self,
        providers: &[Resolved<'_>],
        sink: &mut Diagnostics,
    ) {
        for (type_name, setting) in &self.typed_settings {
            let Some(resolved) = provider_of(providers, type_name) else { continue };
            let known = &resolved.folder.current().settings;
            if !known.contains(setting) {
                let provider = resolved.table.name();
                let message =
                    format!("a `scope` has `{setting}`, but `{provider}` has no such setting");
                let nearest = suggestion(setting, known.iter().map(String::as_str));
                sink.push(Diagnostic::warning(Code::UNKNOWN_FIELD, message).maybe_help(nearest));
            }
        }
    }

    fn types(&self) -> BTreeSet<&String> {
        let stored = self.stored.iter().map(|record| &record.type_name);
        stored.chain(self.desired.iter().map(|desired| &desired.type_name)).collect()
    }

    /// Nothing in a record says which of two providers with the same type it is of.
    pub(crate) fn warn_of_shared_types(&self, providers: &[Resolved<'_>], sink: &mut Diagnostics) {
        for type_name in self.types() {
            let mut owners =
                providers.iter().filter(|resolved| resolved.table.resource(type_name).is_some());
            if let (Some(first), Some(second)) = (owners.next(), owners.next()) {
                let first = first.table.name();
                let second = second.table.name();
                let message = format!(
                    "both `{first}` and `{second}` have `{type_name}`, and the rules of `{first}` are used"
                );
                sink.push(
                    Diagnostic::warning(Code::AmbiguousRule, message)
                        .help("give one provider's folder as `DIR`"),
                );
            }
        }
    }
}

pub(crate) fn provider_of<'p, 'a>(
    providers: &'p [Resolved<'a>],
    type_name: &str,
) -> Option<&'p Resolved<'a>> {
    providers.iter().find(|resolved| resolved.table.resource(type_name).is_some())
}

pub(crate) fn plan_options(seed: Option<&str>, replace: &[String]) -> PlanOptions {
    let mut options = PlanOptions::default();
    options.seed = seed.map_or(Seed::Random, |text| Seed::Fixed(text.into()));
    options.replace = replace.to_vec();
    options
}

/// Adds to the warning about a type that no table has, if a mapping may lead it to one.
pub(crate) fn with_mapping_help(problem: Problem, providers: &[Resolved<'_>]) -> Problem {
    let (Some(Topic::UncoveredType(type_name)), None) = (&problem.topic, &problem.help) else {
        return problem;
    };
    let help = help_for(type_name, providers);
    problem.help(help)
}
