//! `rust`: the maintainer's own step.

use super::edit::Target;
use crate::problem::{Code, Problem};
use crate::table::{Hook, UpgradeHook};
use crate::value::Value;

pub(super) fn apply(target: &mut Target<'_>, hook: Hook<'_, UpgradeHook>) -> Result<(), Problem> {
    let Some(function) = hook.function else { return Ok(()) };
    let before = target.values.clone();
    let holds_secret = before.values().any(|value| value.holds(Value::is_secret));
    function(target.values).map_err(|cause| {
        let cause = if holds_secret { without_secrets(cause, &before) } else { cause };
        Problem::error(Code::UpgradeFailed, format!("`{}` refuses: {cause}", hook.path))
    })?;
    // Nothing says what the function built each value from.
    for (name, value) in target.values.iter_mut() {
        if holds_secret && before.get(name) != Some(value) {
            value.conceal();
        }
    }
    Ok(())
}

fn without_secrets(message: String, values: &crate::Map) -> String {
    let quotes = |inner: &Value| {
        inner
            .scalar_text()
            .is_some_and(|text| !text.trim().is_empty() && message.contains(text.trim()))
    };
    let leaks =
        values.values().any(|value| value.holds(|part| part.is_secret() && part.holds(quotes)));
    if leaks { "[its reason quotes a secret]".into() } else { message }
}
