//! Checks what a program has written, and reads a data source for it.

use schema_runtime::{Map, Occasion, Seed};

use super::Operation;
use crate::author::Request;
use crate::examine::{deprecations, gaps, is_deprecated};
use crate::failure::Result;
use crate::layout::deprecation;
use crate::session::is_known;

impl Operation<'_> {
    /// Warns of what is deprecated, and asks the author's `check`. The table has taken `written`.
    pub(crate) async fn check(&mut self, written: &Map) -> Result<()> {
        if let Some(reason) = deprecation(self.table, "") {
            self.warn(format!("this type {}", is_deprecated(reason)));
        }
        let written = self.reveal(written);
        self.warnings.extend(deprecations(self.layout, &written));
        self.ask(Request::Check, written).await.error.map_or(Ok(()), Err)
    }

    /// For an engine that has no step of validation. With an unknown input it finds nothing.
    pub(crate) async fn check_and_query(&mut self, written: &Map) -> Result<Map> {
        self.prepare("", written, Occasion::Create, &Seed::Random)?;
        self.check(written).await?;
        if is_known(written) { self.query(written).await } else { Ok(Map::new()) }
    }

    /// What a data source finds for these inputs.
    pub(crate) async fn query(&mut self, written: &Map) -> Result<Map> {
        let prepared = self.prepare("", written, Occasion::Create, &Seed::Random)?;
        if !self.has_settings() {
            return Err("the provider's settings are not known yet. \
                        Give it a `depends_on` on what they wait for, so that the apply reads it"
                .into());
        }
        let inputs = self.reveal(&prepared.inputs);
        let report = self.ask(Request::Read, inputs).await;
        let found = self.reveal(&report.state.unwrap_or_default());
        if let Some(error) = report.error {
            return Err(error);
        }
        self.warnings.extend(gaps(self.layout, &found));
        Ok(found)
    }
}
