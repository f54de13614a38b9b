//! The create, diff, identity and upgrade paths, with a struct at each end.

use super::{View, fresh};
use crate::create::{Occasion, Seed, keep_inputs};
use crate::diff::Diff;
use crate::identity::Identity;
use crate::prepared::Prepared;
use crate::problem::Error;
use crate::record::{Desired, Stored};
use crate::secrecy::conceal_sensitive;
use crate::table::Resource;
use crate::upgrade::Upgraded;
use crate::value::{Map, Value};

/// A struct that `#[derive(Resource)]` has checked against a table.
pub trait TypedResource: View {
    /// The table.
    const TABLE: &'static Resource<'static>;

    /// Reads the fields that the struct has.
    fn from_values(values: &Map) -> Result<Self, Error> {
        let mut values = values.clone();
        conceal_sensitive(Self::TABLE, &mut values);
        Ok(Self::read(&Value::Map(values))?)
    }

    /// The struct's fields alone. To store them, use [`TypedResource::write_over`].
    fn to_values(&self) -> Result<Map, Error> {
        Ok(members(fresh(self)?))
    }

    /// Writes the struct over `stored`, and keeps every field that it lacks. A refusal leaves
    /// `stored` as it was.
    fn write_over(&self, stored: &mut Map) -> Result<(), Error> {
        let mut value = Value::Map(stored.clone());
        self.write(&mut value)?;
        *stored = members(value);
        Ok(())
    }

    /// The struct's inputs under a logical name, for [`plan`](crate::plan()) or to be given a
    /// scope.
    fn desired(&self, name: &str) -> Result<Desired, Error> {
        let mut values = self.to_values()?;
        keep_inputs(Self::TABLE, Self::TABLE.block, &mut values);
        Ok(Desired::new(Self::TABLE.name, name, values))
    }

    /// See [`Resource::prepare`].
    fn prepare(
        &self,
        name: &str,
        occasion: Occasion<'_>,
        seed: &Seed,
    ) -> Result<Inputs<Self>, Error> {
        self.prepare_in(&Map::new(), name, occasion, seed)
    }

    /// As [`TypedResource::prepare`], under these provider settings.
    fn prepare_in(
        &self,
        scope: &Map,
        name: &str,
        occasion: Occasion<'_>,
        seed: &Seed,
    ) -> Result<Inputs<Self>, Error> {
        let prepared = Self::TABLE.prepare(
            &Desired { scope: scope.clone(), ..self.desired(name)? },
            occasion,
            seed,
        )?;
        // The struct's outputs are no inputs, and stay as they are.
        let view = |side: &Map| {
            Self::from_values(&members(merged(
                Value::Map(self.to_values()?),
                Value::Map(side.clone()),
            )))
        };
        Ok(Inputs {
            inputs: view(&prepared.inputs)?,
            raw_inputs: view(&prepared.raw_inputs)?,
            prepared,
        })
    }

    /// See [`Resource::upgrade`]. Under [`Stored::wraps_dynamic`], a [`Value`] field holds the
    /// wrapper too, so that writing it back keeps the type.
    fn upgrade(stored: &Stored) -> Result<State<Self>, Error> {
        let upgraded = Self::TABLE.upgrade(stored)?;
        Ok(State { state: Self::from_values(&upgraded.state)?, upgraded })
    }
}

fn members(value: Value) -> Map {
    if let Value::Map(members) = value { members } else { Map::new() }
}

/// `over`, with the members that only `under` has.
fn merged(under: Value, over: Value) -> Value {
    match (under, over) {
        (Value::Secret(under), Value::Secret(over)) => merged(*under, *over).into_secret(),
        (Value::Map(mut under), Value::Map(over)) => {
            let both: Vec<_> = over
                .into_iter()
                .map(|(name, value)| (merged(under.remove(&name).unwrap_or_default(), value), name))
                .collect();
            under.extend(both.into_iter().map(|(value, name)| (name, value)));
            Value::Map(under)
        }
        (Value::List(under), Value::List(over)) if under.len() == over.len() => Value::List(
            under.into_iter().zip(over).map(|(under, over)| merged(under, over)).collect(),
        ),
        (_, over) => over,
    }
}

/// Prepared inputs, with a struct of each view.
///
/// The structs are read-only, since a diff reads the values behind them and would not see an edit.
#[derive(Clone, Debug)]
pub struct Inputs<T> {
    inputs: T,
    raw_inputs: T,
    prepared: Prepared,
}

/// Upgraded state, with a struct of it, which is read-only as those of [`Inputs`] are.
#[derive(Clone, Debug)]
pub struct State<T> {
    state: T,
    upgraded: Upgraded,
}

impl<T: TypedResource> Inputs<T> {
    /// With generated names and defaults.
    pub fn inputs(&self) -> &T {
        &self.inputs
    }

    /// With generated names, and no default.
    pub fn raw_inputs(&self) -> &T {
        &self.raw_inputs
    }

    /// The values behind both, which also hold the defaults of fields that the struct lacks, and
    /// the warnings.
    pub fn prepared(&self) -> &Prepared {
        &self.prepared
    }

    /// [`Inputs::inputs`] and [`Inputs::prepared`], owned.
    pub fn into_parts(self) -> (T, Prepared) {
        (self.inputs, self.prepared)
    }

    /// See [`Resource::diff`]. A stored input that the struct lacks counts as one that the user has
    /// removed.
    pub fn diff(&self, stored: &State<T>) -> Result<Diff, Error> {
        T::TABLE.diff(&stored.upgraded, &self.prepared)
    }

    /// See [`Diff::inputs_for_update`].
    pub fn for_update(&self, diff: &Diff) -> Result<T, Error> {
        let mut values = self.inputs.to_values()?;
        diff.keep_in(&mut values);
        T::from_values(&values)
    }

    /// See [`Resource::desired_identity`].
    pub fn identity(&self, namesake: Option<&State<T>>) -> Result<Identity, Error> {
        T::TABLE.desired_identity(&self.prepared, namesake.map(|stored| &stored.upgraded))
    }
}

impl<T: TypedResource> State<T> {
    /// The fields that the struct has.
    pub fn state(&self) -> &T {
        &self.state
    }

    /// All that is stored, and the warnings.
    pub fn upgraded(&self) -> &Upgraded {
        &self.upgraded
    }

    /// [`State::state`] and [`State::upgraded`], owned.
    pub fn into_parts(self) -> (T, Upgraded) {
        (self.state, self.upgraded)
    }

    /// See [`Resource::stored_identity`].
    pub fn identity(&self) -> Result<Identity, Error> {
        T::TABLE.stored_identity(&self.upgraded)
    }
}
