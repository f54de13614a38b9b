//! A provider's list of tables.

use super::find_by_name;
use super::note::About;
use super::place::Place;
use super::resource::Resource;

/// Every table of one provider.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Provider<'a> {
    name: &'a str,
    release: &'a str,
    resources: &'a [&'a Resource<'a>],
    settings: Option<&'a Resource<'a>>,
    data_sources: &'a [&'a Resource<'a>],
    about: &'a [(About, &'a str)],
    place: Place<'a>,
}

impl<'a> Provider<'a> {
    /// The tables for `release` of the provider `name`. `resources` are sorted by name.
    pub const fn new(name: &'a str, release: &'a str, resources: &'a [&'a Resource<'a>]) -> Self {
        let place = Place::new();
        Provider { name, release, resources, settings: None, data_sources: &[], about: &[], place }
    }

    /// The tables can be served, and the provider's own settings are the fields of `settings`.
    pub const fn served_with(self, settings: &'a Resource<'a>) -> Self {
        Provider { settings: Some(settings), ..self }
    }

    /// For serving: the tables of what programs can only read, sorted by name.
    pub const fn reading(self, data_sources: &'a [&'a Resource<'a>]) -> Self {
        Provider { data_sources, ..self }
    }

    /// What registries show of the provider.
    pub const fn published(self, about: &'a [(About, &'a str)]) -> Self {
        Provider { about, ..self }
    }

    /// See [`Provider::reading`].
    pub const fn data_sources(&self) -> &'a [&'a Resource<'a>] {
        self.data_sources
    }

    /// See [`Provider::published`].
    pub const fn all_about(&self) -> &'a [(About, &'a str)] {
        self.about
    }

    /// One entry of [`Provider::published`].
    pub fn about(&self, key: About) -> Option<&'a str> {
        self.about.iter().find(|(own, _)| *own == key).map(|(_, text)| *text)
    }

    /// This is what tells whether two of its configurations reach the same objects.
    pub const fn placed_by(self, place: Place<'a>) -> Self {
        Provider { place, ..self }
    }

    /// See [`Provider::placed_by`].
    pub const fn place(&self) -> &Place<'a> {
        &self.place
    }

    /// See [`Provider::served_with`].
    pub const fn settings(&self) -> Option<&'a Resource<'a>> {
        self.settings
    }

    /// The provider's name.
    pub const fn name(&self) -> &'a str {
        self.name
    }

    /// The upstream release that the tables describe.
    pub const fn release(&self) -> &'a str {
        self.release
    }

    /// The tables, sorted by name.
    pub const fn resources(&self) -> &'a [&'a Resource<'a>] {
        self.resources
    }

    /// The table for the type `name`.
    pub const fn resource(&self, name: &str) -> Option<&'a Resource<'a>> {
        find_by_name!(self.resources, name).copied()
    }
}
