//! Pulumi's records into the names of a Terraform overlay, and their steps back.

use std::collections::HashMap;

use schema_engine::pulumi::bridge::{BridgedType, Mapping};
use schema_overlay::resolved::Resolved;
use schema_runtime::{Document, PlanStep};

/// By Terraform's type.
#[derive(Default)]
pub(crate) struct Bridged<'m>(HashMap<&'m str, &'m BridgedType>);

/// The type that `token` stands for, if a table has that type and none has the token itself.
pub(crate) fn bridged_type<'p>(
    providers: &[Resolved<'p>],
    token: &str,
) -> Option<(&'p Mapping, &'p BridgedType)> {
    let mapped = |resolved: &Resolved<'p>| {
        let mapping = resolved.folder.mapping.as_deref()?;
        mapping
            .by_token(token)
            .filter(|each| resolved.table.resource(&each.name).is_some())
            .map(|each| (mapping, each))
    };
    providers.iter().find_map(mapped).filter(|_| super::provider_of(providers, token).is_none())
}

impl<'m> Bridged<'m> {
    pub(super) fn translate(&mut self, document: &mut Document, providers: &[Resolved<'m>]) {
        for record in &mut document.records {
            let Some((mapping, bridged)) = bridged_type(providers, &record.type_name) else {
                continue;
            };
            let fields = bridged.fields();
            self.0.insert(&bridged.name, bridged);
            record.type_name.clone_from(&bridged.name);
            let id = record.values.get("id").cloned();
            record.values = fields.stored_state(&record.values);
            record.values.extend(
                id.filter(|_| !record.values.contains_key("id")).map(|id| ("id".to_owned(), id)),
            );
            record.inputs = record.inputs.as_ref().map(|inputs| fields.to_terraform(inputs));
            record.scope = mapping.settings.settings_to_terraform(&record.scope);
            let names =
                fields.0.iter().map(|field| (field.pulumi.as_str(), field.terraform.as_str()));
            record.rename_in_options(names, |path| fields.terraform_segments(path));
        }
    }

    /// The step as a Pulumi user knows it. It must be redacted already, since that goes by the
    /// table's names.
    pub(crate) fn spell(&self, step: &mut PlanStep) {
        let Some(bridged) = self.0.get(step.type_name.as_str()) else { return };
        let fields = bridged.fields();
        step.type_name.clone_from(&bridged.token);
        for side in [&mut step.state, &mut step.inputs, &mut step.raw_inputs].into_iter().flatten()
        {
            *side = fields.to_pulumi(side);
        }
        for change in &mut step.changes {
            let (location, form) = fields.pulumi_location(&change.location);
            if let Some(form) = form {
                change.old = form.to_pulumi(&change.old);
                change.new = form.to_pulumi(&change.new);
            }
            change.path = location.to_string();
        }
        for ignored in &mut step.ignored {
            ignored.path = fields.pulumi_location(&ignored.location).0.to_string();
        }
    }
}
