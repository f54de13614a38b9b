//! Runs a provider in process, with no engine installed, for its author's tests.

mod steps;

use std::collections::BTreeSet;

use schema_runtime::{Action, Desired, Document, Map, Stored, TypedResource};
use steps::{confirm, converge, record};
use tokio::runtime::Runtime;

use crate::data_source::DataSource;
use crate::failure::{Error, Result};
use crate::host::Host;
use crate::operation::Operation;
use crate::provider::Provider;
use crate::structs::read_struct;

/// A stack with its state in memory, which takes the steps that an engine would.
///
/// Records pair with resources by type and name. A replacement creates first, unless the new object
/// needs the old one's identity, and deletes come last. Each method is one run, and blocks: call it
/// from a plain `#[test]`.
pub struct Stack {
    runtime: Runtime,
    run: Run,
}

/// What was done to one resource.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// Its name.
    pub name: String,
    /// What was done.
    pub action: Action,
    /// The name that it had before [`Stack::rename`].
    pub renamed_from: Option<String>,
}

struct Run {
    host: Host,
    settings: Map,
    records: Vec<Stored>,
    /// Each new name, with the old one.
    renames: Vec<(String, String)>,
    warnings: Vec<String>,
}

impl Stack {
    /// An empty stack. `settings` are the provider's, as from `to_values`.
    pub fn new(provider: Provider, settings: Map) -> Result<Stack> {
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let (records, renames, warnings) = Default::default();
        Ok(Stack {
            runtime,
            run: Run { host: provider.into_host()?, settings, records, renames, warnings },
        })
    }

    /// Makes the service hold exactly `program`, whose resources come from `desired`. What is done
    /// stays recorded when a step fails.
    ///
    /// It also reads each object that it has written, and fails if a second plan would not be
    /// empty.
    pub fn up(&mut self, program: &[Desired]) -> Result<Vec<Step>> {
        self.runtime.block_on(self.run.up(program))
    }

    /// Deletes every object.
    pub fn destroy(&mut self) -> Result<Vec<Step>> {
        self.up(&[])
    }

    /// Reads every object, and drops the records of those that are gone.
    pub fn refresh(&mut self) -> Result<()> {
        self.runtime.block_on(self.run.refresh())
    }

    /// Records the object with this ID under `name`.
    pub fn import<T: TypedResource>(&mut self, name: &str, id: &str) -> Result<()> {
        self.runtime.block_on(self.run.import(T::TABLE.name(), name, id))
    }

    /// Reads a data source. `inputs` is its struct, or its draft.
    pub fn query<T: DataSource>(&mut self, inputs: &impl TypedResource) -> Result<T> {
        let written = inputs.desired("")?.values;
        read_struct(&self.runtime.block_on(self.run.query(T::TABLE.name(), &written))?)
    }

    /// Gives a record another name, as a `moved` block or an alias does.
    pub fn rename(&mut self, old: &str, new: &str) -> Result<()> {
        let record =
            self.run.records.iter_mut().find(|record| record.name == old && !record.deposed);
        record.ok_or_else(|| no_record(old))?.name = new.to_owned();
        self.run.renames.push((new.to_owned(), old.to_owned()));
        Ok(())
    }

    /// Adds the records of a state that an older release has written, in the tables' names. The
    /// next run upgrades them.
    pub fn load(&mut self, state: &str) -> Result<()> {
        self.run.records.extend(Document::parse(state)?.records);
        Ok(())
    }

    /// The record called `name`.
    pub fn get<T: TypedResource>(&self, name: &str) -> Result<T> {
        let position = self.run.position(T::TABLE.name(), name).ok_or_else(|| no_record(name))?;
        Ok(T::upgrade(&self.run.records[position])?.into_parts().0)
    }

    /// Every record, with the fields that no struct has.
    pub fn records(&self) -> &[Stored] {
        &self.run.records
    }

    /// The warnings of the last run.
    pub fn warnings(&self) -> &[String] {
        &self.run.warnings
    }
}

fn no_record(name: &str) -> Error {
    format!("there is no record called `{name}`").into()
}

impl Run {
    async fn start(&mut self) -> Result<()> {
        self.warnings.clear();
        self.host.configure(self.settings.clone()).await
    }

    fn position(&self, type_name: &str, name: &str) -> Option<usize> {
        let previous = self
            .host
            .served(type_name)
            .map_or(&[][..], |served| served.table.previous_type_names());
        let is_of_type = |record: &Stored| {
            record.type_name == type_name || previous.contains(&record.type_name.as_str())
        };
        self.records
            .iter()
            .position(|record| is_of_type(record) && record.name == name && !record.deposed)
    }

    /// Does `work` on one resource, and reports as an engine would.
    async fn about<T>(
        &mut self,
        (type_name, name): (&str, &str),
        work: impl AsyncFnOnce(&mut Operation<'_>, &mut Vec<Stored>) -> Result<T>,
    ) -> Result<T> {
        let mut successors = self
            .host
            .types
            .values()
            .filter(|each| each.table.previous_type_names().contains(&type_name));
        let served = self.host.served(type_name).or_else(|error| successors.next().ok_or(error))?;
        let mut operation = Operation::new(&self.host, served);
        let outcome = work(&mut operation, &mut self.records).await;
        self.warnings.extend(operation.take_warnings().into_iter().map(|warning| warning.text));
        outcome
            .map_err(|error| format!("{type_name} `{name}`: {}", operation.explain(&error)).into())
    }

    async fn up(&mut self, program: &[Desired]) -> Result<Vec<Step>> {
        self.start().await?;
        let mut steps = Vec::new();
        let mut seen = BTreeSet::new();
        let renames = std::mem::take(&mut self.renames);
        for Desired { type_name, name, .. } in program {
            if !seen.insert((type_name.as_str(), name.as_str())) {
                return Err(format!("{type_name} `{name}` is in the program twice").into());
            }
        }
        for desired in program {
            let name = desired.name.clone();
            let position = self.position(&desired.type_name, &desired.name);
            let work = async |operation: &mut Operation<'_>, records: &mut _| {
                converge(operation, desired, position, records).await
            };
            let action = self.about((&desired.type_name, &name), work).await?;
            let renamed_from =
                renames.iter().find(|(new, _)| *new == name).map(|(_, old)| old.clone());
            steps.push(Step { name, action, renamed_from });
        }
        let is_doomed =
            |record: &Stored| record.deposed || !seen.contains(&(&record.type_name, &record.name));
        while let Some(position) = self.records.iter().position(is_doomed) {
            let record = self.records[position].clone();
            self.about((&record.type_name, &record.name), async |operation, _| {
                let stored = operation.upgrade(record.clone())?;
                operation.delete(&stored).await
            })
            .await?;
            self.records.remove(position);
            if !steps.iter().any(|step| {
                record.deposed && step.name == record.name && step.action == Action::Replace
            }) {
                steps.push(Step { name: record.name, action: Action::Delete, renamed_from: None });
            }
        }
        for (desired, _) in
            program.iter().zip(&steps).filter(|(_, step)| step.action != Action::Same)
        {
            let record = self
                .position(&desired.type_name, &desired.name)
                .map(|position| self.records[position].clone());
            let record = record.ok_or_else(|| no_record(&desired.name))?;
            self.about((&desired.type_name, &desired.name), async |operation, _| {
                confirm(operation, desired, record).await
            })
            .await?;
        }
        Ok(steps)
    }

    async fn query(&mut self, type_name: &str, written: &Map) -> Result<Map> {
        self.start().await?;
        let mut operation = Operation::new(&self.host, self.host.data_source(type_name)?);
        let outcome = operation.check_and_query(written).await;
        self.warnings.extend(operation.take_warnings().into_iter().map(|warning| warning.text));
        outcome.map_err(|error| format!("{type_name}: {}", operation.explain(&error)).into())
    }

    async fn refresh(&mut self) -> Result<()> {
        self.start().await?;
        for position in (0..self.records.len()).rev() {
            let old = self.records[position].clone();
            self.about((&old.type_name, &old.name), async |operation, records| {
                let stored = operation.upgrade(old.clone())?;
                match operation.read(&stored.state).await? {
                    Some(found) => {
                        records[position] = record(operation, &old.name, found.state);
                        records[position].tainted = old.tainted;
                        records[position].deposed = old.deposed;
                    }
                    None => drop(records.remove(position)),
                }
                Ok(())
            })
            .await?;
        }
        Ok(())
    }

    async fn import(&mut self, type_name: &str, name: &str, id: &str) -> Result<()> {
        self.start().await?;
        if self.position(type_name, name).is_some() {
            return Err(format!("there is a record called `{name}` already").into());
        }
        self.about((type_name, name), async |operation, records| {
            let found =
                operation.import(id, Map::new()).await?.ok_or("there is no object with this ID")?;
            records.push(record(operation, name, found.state));
            Ok(())
        })
        .await
    }
}
