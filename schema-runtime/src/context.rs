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
        self.0.iter().map(|source| member(source, name)).find(|value| !value.is_null() && !value.is_blank())
    }
}

/// The provider's settings that are set. They may hold credentials that nothing marks, so `Debug` leaves them out.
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
