//! The providers of a preview. It shows the settings of those that the program declares, and hides
//! the default ones.

use std::collections::{BTreeMap, HashMap};

use schema_runtime::document::pulumi::Urn;
use schema_runtime::{Map, Value};

use super::json::{Op, Step, members};
use crate::ReadError;
use crate::pulumi::bridge::package_of;

#[derive(Clone, Default)]
pub(super) struct Provider {
    pub(super) alias: Option<String>,
    pub(super) settings: Map,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Side {
    Stored,
    Wanted,
}

pub(super) struct Providers<'s>(HashMap<(Side, &'s str), Provider>);

impl<'s> Providers<'s> {
    pub(super) fn of(steps: &'s [Step<'_>]) -> Result<Providers<'s>, ReadError> {
        let mut all = HashMap::new();
        for step in steps.iter().filter(|step| step.is_of_provider()) {
            let read = |urn: &str, inputs| {
                // A secret setting is no more known than one that is not stated.
                let settings = members(inputs)?
                    .into_iter()
                    .filter(|(_, value)| *value != Value::Unknown)
                    .collect();
                Ok::<_, ReadError>(Provider {
                    alias: Urn::provider_alias(&format!("{urn}::")),
                    settings,
                })
            };
            let wanted =
                step.new_state.as_ref().map(|new| read(&step.urn, new.inputs)).transpose()?;
            let stored = step
                .old_state
                .as_ref()
                .map(|old| read(step.stored_urn(), old.inputs))
                .transpose()?;
            // One that is changed in place is one process, which also deletes with its new
            // settings.
            let stays = matches!(step.op, Op::Same | Op::Update);
            let deleting = wanted.clone().filter(|_| stays).or(stored);
            if stays {
                all.extend(
                    deleting.clone().map(|provider| ((Side::Stored, step.urn.as_str()), provider)),
                );
            }
            all.extend(deleting.map(|provider| ((Side::Stored, step.stored_urn()), provider)));
            all.extend(wanted.map(|provider| ((Side::Wanted, step.urn.as_str()), provider)));
        }
        Ok(Providers(all))
    }

    /// The provider that `reference`, which is `URN::ID`, names on one side.
    pub(super) fn at(&self, side: Side, reference: &'s str) -> Provider {
        let known =
            reference.rsplit_once("::").and_then(|(urn, _)| self.0.get(&(side, urn))).cloned();
        known.unwrap_or_else(|| Provider {
            alias: Urn::provider_alias(reference),
            settings: Map::new(),
        })
    }

    /// Each package that has a resource, with the versions that the preview names, the wanted ones
    /// first.
    pub(super) fn versions(&self, steps: &'s [Step<'_>]) -> BTreeMap<String, Vec<String>> {
        let mut all: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for side in [Side::Wanted, Side::Stored] {
            for step in steps.iter().filter(|step| step.is_of_object()) {
                let state = if side == Side::Wanted { &step.new_state } else { &step.old_state };
                let (Some(state), Some(package)) = (state, package_of(step.type_name())) else {
                    continue;
                };
                let reference = step.provider_of(Some(state));
                let stated = self
                    .at(side, reference)
                    .settings
                    .get("version")
                    .and_then(Value::as_str)
                    .map(str::to_owned);
                let versions = all.entry(package.to_owned()).or_default();
                versions.extend(
                    stated
                        .or_else(|| default_version(reference))
                        .filter(|each| !versions.contains(each)),
                );
            }
        }
        all
    }
}

/// A default provider is called `default_5_7_0`, perhaps with more after that.
fn default_version(reference: &str) -> Option<String> {
    let name = Urn::parse(reference.rsplit_once("::")?.0)?.name.strip_prefix("default_")?;
    let numbers: Vec<_> = name.split('_').take(3).collect();
    (numbers.len() == 3 && numbers.iter().all(|number| number.parse::<u64>().is_ok()))
        .then(|| numbers.join("."))
}
