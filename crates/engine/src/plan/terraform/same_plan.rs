//! Makes sure that a plan's JSON and a saved file are one plan. Another's file would hide findings.

use hcl_edit::expr::Expression;
use hcl_edit::structure::Body;

use super::json::{Document, ProviderConfig};
use crate::ReadError;
use crate::plan::saved::SavedPlan;
use crate::plan::source::value;

/// Fails where the two disagree. Plans of one second have one time, so what is read of the file is
/// compared too.
pub(super) fn require(document: &Document<'_>, saved: &SavedPlan) -> Result<(), ReadError> {
    if document
        .timestamp
        .as_ref()
        .zip(saved.timestamp.as_ref())
        .is_some_and(|(own, other)| own != other)
    {
        return Err(mismatch("they were made at different times"));
    }
    for (key, config) in &document.configuration.provider_config {
        if let Some(source) =
            saved.source_of(&config.module_address, &config.name, config.alias.as_deref())
            && let Some(setting) = differing_constant(config, &source)?
        {
            return Err(mismatch(&format!("they differ in `{setting}` of the provider `{key}`")));
        }
    }
    for resource in
        document.resource_changes.iter().flatten().filter(|each| each.change.importing.is_none())
    {
        if let Some(id) = value(resource.change.before)?.get("id").as_str()
            && resource.mode.as_deref() != Some("data")
            && saved.lacks_id(&resource.address, id)
        {
            return Err(mismatch(&format!(
                "they have different objects for `{}`",
                resource.address
            )));
        }
    }
    Ok(())
}

/// The first setting that is a plain text in the JSON, and another or none in `source`.
fn differing_constant<'c>(
    config: &'c ProviderConfig<'_>,
    source: &Body,
) -> Result<Option<&'c str>, ReadError> {
    for (name, expression) in &config.expressions {
        let expression = value(Some(expression))?;
        let Some(constant) = expression.get("constant_value").as_str() else { continue };
        let differs = match source.get_attribute(name).map(|attribute| &attribute.value) {
            // The engine normalises Unicode, and undoes the escapes of templates.
            Some(Expression::String(text)) if text.is_ascii() && !text.contains(['$', '%']) => {
                text.as_str() != constant
            }
            Some(_) => false,
            None => true,
        };
        if differs {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

fn mismatch(cause: &str) -> ReadError {
    ReadError::WrongFile {
        message: format!("it is not the plan that `--saved` names: {cause}"),
        help: "give the file that this JSON was printed from, by `tofu show -json PLAN_FILE`",
    }
}
