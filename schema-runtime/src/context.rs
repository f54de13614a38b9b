//! What a kind may know of the resource around a value.

use std::fmt;

use crate::value::{Map, NO_MEMBERS, Value, member};

/// Fields and provider settings. The first of these maps that sets a name gives its value.
#[derive(Clone, Copy)]
pub(crate) struct Context<'v>(pub(crate) [&'v Map; 3]);

impl<'v> Context<'v> {
    pub(crate) fn of(values: &'v Map) -> Self {
        Context([values, &NO_MEMBERS, &NO_MEMBERS])
    }

    pub(crate) fn get(&self, name: &str) -> Option<&'v Value> {
        self.0
            .iter()
            .map(|source| member(source, name))
            .find(|value| !value.is_null() && !value.is_blank())
    }
}

/// The provider's settings that are set. They may hold credentials that nothing marks, so `Debug`
/// leaves them out.
#[derive(Clone, Default)]
pub(crate) struct Settings(pub(crate) Map);

impl Settings {
    pub(crate) fn of(scope: &Map) -> Self {
        let set = scope.iter().filter(|(_, value)| !value.is_null());
        Settings(set.map(|(name, value)| (name.clone(), value.clone())).collect())
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings").finish_non_exhaustive()
    }
}

/// The values of the setting `name`, which may be a path into one. Through a list, they are all of
/// them, in order.
pub fn setting_values(settings: &Map, name: &str) -> Vec<Value> {
    let Some((outer, _)) = name.split_once('.').filter(|_| !settings.contains_key(name)) else {
        return settings.get(name).filter(|value| !value.is_null()).cloned().into_iter().collect();
    };
    let setting = member(settings, outer);
    // Pulumi stores a setting that is an object as its JSON text.
    let parsed = setting.as_str().and_then(|json| Value::from_literal_json(json).ok());
    let alone = Map::from([(outer.to_owned(), parsed.unwrap_or_else(|| setting.clone()))]);
    let is_secret = setting.holds(Value::is_secret);
    let values = crate::path::values(&alone, name).into_iter().cloned();
    values.map(|value| if is_secret { value.into_secret() } else { value }).collect()
}
