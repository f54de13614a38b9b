//! Which real object a resource is.

mod condition;
mod doubt;
mod index;
mod stand_in;
mod unset;

pub use index::IdentityIndex;
use unset::UnsetKey;
pub use unset::is_own_name;

use crate::context::{Context, setting_values};
use crate::diff::{Fingerprinter, StandIn, equivalent};
use crate::path;
use crate::prepared::Prepared;
use crate::problem::{Error, Problem};
use crate::table::{Field, Kind, Resource, Type, optional};
use crate::upgrade::Upgraded;
use crate::value::{Map, NO_MEMBERS, NULL, Value};

/// The keys and provider settings that name a real object. Compare two with [`Resource::sameness`].
#[derive(Clone)]
pub struct Identity {
    /// The keys that are no settings, then the settings.
    parts: Vec<Part>,
    /// Whether it meets `identity_when`, so that no other resource can share its keys.
    owns_object: bool,
    alias: Option<String>,
    /// What the keys' kinds read of the rest of the resource.
    context: Map,
    /// Of a stored object: `soft_delete` holds of it.
    pub(crate) stays_taken: bool,
}

impl std::fmt::Debug for Identity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Identity").finish_non_exhaustive()
    }
}

#[derive(Clone)]
enum Part {
    /// One value for each block that the key's path passes through, so none where it is unset.
    Known {
        values: Vec<Value>,
        fingerprint: u64,
        /// That of the long field of a `stands_for`, by which it is compared where the other side
        /// sets that too.
        long_fingerprint: Option<u64>,
    },
    Unknown,
    /// A setting that nothing states.
    Absent,
    /// A key that the service has yet to choose. It may choose what it chose before.
    Unchosen,
    /// A key that the service will make up, which matches nothing.
    Fresh,
}

/// Whether two resources are one real object. Later variants outweigh earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Sameness {
    /// The two are one object.
    Same,
    /// The two have the same keys and provider configuration, and only one states a setting.
    SettingUnstated,
    /// A key is unknown or left to the service, their provider configurations differ and do not
    /// state a setting, or one of them does not meet [`Resource::identity_when`].
    Unknown,
    /// The two are different objects.
    Different,
}

impl Sameness {
    fn of(are_equal: Option<bool>) -> Sameness {
        match are_equal {
            Some(true) => Sameness::Same,
            Some(false) => Sameness::Different,
            None => Sameness::Unknown,
        }
    }
}

struct Side<'s> {
    values: &'s Map,
    scope: &'s Map,
    alias: &'s Option<String>,
}

impl<'a> Resource<'a> {
    /// The identity of a stored object. It fails on a key that is encrypted.
    pub fn stored_identity(&self, stored: &Upgraded) -> Result<Identity, Error> {
        let stored = &*self.unwrapped(stored);
        let side = Side { values: &stored.state, scope: &stored.scope.0, alias: &stored.alias };
        let identity =
            self.read_identity(side, &NO_MEMBERS, |path, _| self.stored_key(path, stored))?;
        Ok(Identity { stays_taken: self.soft_deletes(stored), ..identity })
    }

    /// The identity that prepared inputs ask for.
    ///
    /// An unset key that the service computes keeps its value in `namesake`, the record of the same
    /// logical name. Failing that, it may be any other resource's, unless the inputs give a
    /// prefix for a new one.
    pub fn desired_identity(
        &self,
        prepared: &Prepared,
        namesake: Option<&Upgraded>,
    ) -> Result<Identity, Error> {
        self.desired_identity_where(&[], prepared, namesake)
    }

    /// As [`Resource::desired_identity`], where the service is known to compute the `served` keys
    /// too.
    pub(crate) fn desired_identity_where(
        &self,
        served: &[&str],
        prepared: &Prepared,
        namesake: Option<&Upgraded>,
    ) -> Result<Identity, Error> {
        let namesake = namesake.map(|stored| self.unwrapped(stored));
        let namesake = namesake.as_deref();
        let side =
            Side { values: &prepared.inputs, scope: &prepared.scope.0, alias: &prepared.alias };
        self.read_identity(
            side,
            namesake.map_or(&NO_MEMBERS, |stored| &stored.state),
            |path, field| {
                if field.is_computed() || field.naming.is_some() || served.contains(&path) {
                    self.computed_key(path, prepared, namesake)
                } else if self.is_own_name_left_out(path, &prepared.inputs) {
                    UnsetKey::Unchosen
                } else {
                    UnsetKey::Is(Vec::new())
                }
            },
        )
    }

    /// The identity of one side. `unset` says what a key is that the side leaves unset.
    fn read_identity<'v>(
        &self,
        side: Side<'v>,
        kept: &Map,
        unset: impl Fn(&str, &Field<'_>) -> UnsetKey<'v>,
    ) -> Result<Identity, Error> {
        let mut parts = Vec::with_capacity(self.part_names().count());
        for (path, is_setting) in self.part_names() {
            let field = self.part_field(path);
            if let Some(pair) = StandIn::at(self, path).filter(|_| !is_setting) {
                parts.push(self.paired_part(path, pair, side.values, &unset)?);
                continue;
            }
            let mut values = path::values(side.values, path);
            let setting = is_setting.then(|| setting_values(side.scope, path));
            if let Some(setting) = &setting {
                values.retain(|value| !value.is_blank());
                if values.is_empty() {
                    values.extend(setting);
                }
            }
            let is_unset = values.iter().all(|value| !value.is_set());
            let key = if is_unset { unset(path, &field) } else { UnsetKey::Is(values) };
            parts.push(match key {
                UnsetKey::Is(values)
                    if !is_setting || values.iter().any(|value| !value.is_blank()) =>
                {
                    self.known_part(path, &field, values)?
                }
                _ if is_setting => Part::Absent,
                UnsetKey::Fresh => Part::Fresh,
                _ => Part::Unchosen,
            });
        }
        let owns_object =
            self.meets_key_conditions(side.values, |path| match path::values(side.values, path) {
                values if !values.is_empty() => values,
                _ if let UnsetKey::Is(values) = unset(path, &self.part_field(path)) => values,
                _ => Vec::new(),
            })?;
        let sources = Context([side.values, side.scope, kept]);
        let mut context = Map::new();
        for (path, _) in self.part_names() {
            let field = self.part_field(path);
            for kind in self.fields_within(&field).into_iter().flat_map(|field| field.kinds) {
                let known = kind
                    .context_names()
                    .into_iter()
                    .filter_map(|name| Some((name, sources.get(name)?)));
                context.extend(known.map(|(name, value)| (name.to_owned(), value.clone())));
            }
        }
        Ok(Identity { parts, owns_object, alias: side.alias.clone(), context, stays_taken: false })
    }

    /// A key that another field may stand for.
    fn paired_part<'v>(
        &self,
        path: &'a str,
        pair: StandIn<'a>,
        side: &'v Map,
        unset: impl Fn(&str, &Field<'_>) -> UnsetKey<'v>,
    ) -> Result<Part, Problem> {
        let field = self.part_field(path);
        let mut values = stand_in::both_fields(pair, path, side);
        if values.is_empty() {
            let UnsetKey::Is(kept) = unset(path, &field) else { return Ok(Part::Unchosen) };
            for value in kept.into_iter().filter(|value| value.is_set()) {
                values.extend(if field.name == pair.long.name {
                    [value, &NULL]
                } else {
                    [&NULL, value]
                });
            }
        }
        let part = self.known_part(path, &field, values.clone())?;
        if !matches!(part, Part::Known { .. }) {
            return Ok(part);
        }
        let (fingerprint, long_fingerprint) = stand_in::fingerprints(self, pair, &values);
        Ok(Part::Known {
            values: values.into_iter().cloned().collect(),
            fingerprint,
            long_fingerprint,
        })
    }

    fn known_part(
        &self,
        path: &str,
        field: &Field<'a>,
        mut values: Vec<&Value>,
    ) -> Result<Part, Problem> {
        if values.iter().any(|value| value.holds_encrypted()) {
            return Err(Problem::encrypted(path));
        }
        if values.iter().any(|value| value.holds_unknown()) {
            return Ok(Part::Unknown);
        }
        let printer =
            Fingerprinter { resource: &self.legacy_types(), hashed: &[], inputs_kept: false };
        if self.lies_in_unordered_block(path) {
            values.sort_by_cached_key(|value| printer.field(field, value));
        }
        let fingerprint =
            values.iter().map(|value| printer.field(field, value)).fold(0, u64::wrapping_add);
        Ok(Part::Known {
            values: values.into_iter().cloned().collect(),
            fingerprint,
            long_fingerprint: None,
        })
    }

    /// Whether two identities of this type name one object. Without an `identity` rule, none do.
    pub fn sameness(&self, a: &Identity, b: &Identity) -> Sameness {
        let at_best =
            if a.owns_object && b.owns_object { Sameness::Same } else { Sameness::Unknown };
        self.key_sameness(a, b).max(at_best)
    }

    /// As [`Resource::sameness`], by the keys and settings alone.
    #[doc(hidden)]
    pub fn key_sameness(&self, a: &Identity, b: &Identity) -> Sameness {
        if self.keys.is_empty() {
            return Sameness::Different;
        }
        self.part_sameness(a, b).map(|(_, _, sameness)| sameness).max().unwrap_or(Sameness::Same)
    }

    /// The settings that are known to differ, with their values on each side.
    pub(crate) fn changed_settings(
        &self,
        a: &Identity,
        b: &Identity,
    ) -> Vec<(&'a str, [Value; 2])> {
        let changed = self
            .part_sameness(a, b)
            .enumerate()
            .filter(|(_, (_, setting, is))| *setting && *is == Sameness::Different);
        let value = |part: &Part| {
            if let Part::Known { values, .. } = part { values[0].clone() } else { Value::Null }
        };
        changed
            .map(|(index, (name, ..))| (name, [value(&a.parts[index]), value(&b.parts[index])]))
            .collect()
    }

    fn part_sameness(
        &self,
        a: &Identity,
        b: &Identity,
    ) -> impl Iterator<Item = (&'a str, bool, Sameness)> {
        self.part_names().zip(a.parts.iter().zip(&b.parts)).map(
            move |((path, is_setting), parts)| {
                let one_alias = a.alias == b.alias;
                let sameness = match parts {
                    (Part::Fresh, _) | (_, Part::Fresh) => Sameness::Different,
                    (Part::Unknown | Part::Unchosen, _) | (_, Part::Unknown | Part::Unchosen) => {
                        Sameness::Unknown
                    }
                    (Part::Absent, Part::Absent) if one_alias => Sameness::Same,
                    (Part::Absent, _) | (_, Part::Absent) if one_alias => Sameness::SettingUnstated,
                    (Part::Absent, _) | (_, Part::Absent) => Sameness::Unknown,
                    (Part::Known { values: old, .. }, Part::Known { values: new, .. }) => {
                        let field = self.part_field(path);
                        let [old_context, new_context] =
                            [a, b].map(|identity| Context::of(&identity.context));
                        if let Some(pair) = StandIn::at(self, path).filter(|_| !is_setting) {
                            return (
                                path,
                                is_setting,
                                self.pair_sameness(pair, (old, old_context), (new, new_context)),
                            );
                        }
                        let each = (0..old.len().max(new.len())).map(|index| {
                            let [old, new] =
                                [old, new].map(|values| values.get(index).unwrap_or(&NULL));
                            self.value_sameness(&field, (old, old_context), (new, new_context))
                        });
                        each.max().unwrap_or(Sameness::Same)
                    }
                };
                (path, is_setting, sameness)
            },
        )
    }

    /// Whether two values of a key name one object.
    ///
    /// An empty text names nothing that an unset key does not, whether or not the provider is known
    /// to store one for the other. With `0` and `false`, that is in doubt.
    fn value_sameness(
        &self,
        field: &Field<'a>,
        old: (&Value, Context<'_>),
        new: (&Value, Context<'_>),
    ) -> Sameness {
        let exactly = Sameness::of(equivalent(self, field, old, new));
        if exactly != Sameness::Different || self.legacy_types {
            return exactly;
        }
        let loosely = Sameness::of(equivalent(&self.legacy_types(), field, old, new));
        let holds_zero = old.0.holds(Value::is_zero) || new.0.holds(Value::is_zero);
        if holds_zero { loosely.max(Sameness::Unknown) } else { loosely }
    }

    /// Whether changes at these table paths may reach a key or a setting. The diff never sees a
    /// write-only key.
    pub(crate) fn keys_may_change(&self, changed: &[String]) -> bool {
        let within = |inner: &str, outer: &str| path::below(inner, outer).is_some();
        self.part_names().any(|(key, _)| {
            let pair = StandIn::at(self, key)
                .map(|pair| [pair.long, pair.short].map(|field| path::beside(key, field.name)));
            let is_reached = |path: &String| {
                within(key, path)
                    || within(path, key)
                    || pair.iter().flatten().any(|other| other == path)
            };
            self.part_field(key).write_only || changed.iter().any(is_reached)
        })
    }

    /// Each part's path, and whether it is a provider setting.
    fn part_names(&self) -> impl Iterator<Item = (&'a str, bool)> {
        let keys = self.keys.iter().filter(|key| !self.settings.contains(key));
        keys.map(|key| (*key, false)).chain(self.settings.iter().map(|setting| (*setting, true)))
    }

    fn lies_in_unordered_block(&self, path: &str) -> bool {
        path.match_indices('.').filter_map(|(end, _)| self.field(&path[..end])).any(|block| {
            matches!(block.ty, Type::Set(_))
                || block.kinds.iter().any(|kind| matches!(kind, Kind::Order | Kind::Keys(_)))
        })
    }

    fn part_field(&self, path: &'a str) -> Field<'a> {
        self.field(path).copied().unwrap_or(optional(path, Type::Any))
    }
}

impl Identity {
    /// Takes the keys and settings of `other`, and keeps its own standing under `identity_when`.
    pub(crate) fn with_keys_of(&self, other: &Identity) -> Identity {
        Identity { owns_object: self.owns_object, ..other.clone() }
    }

    /// Whether it meets `identity_when`.
    #[doc(hidden)]
    pub fn owns_object(&self) -> bool {
        self.owns_object
    }

    /// Whether it names one object for sure: no key is unknown, yet to be chosen or open to
    /// sharing.
    pub(crate) fn is_settled(&self) -> bool {
        self.owns_object
            && self.parts.iter().all(|part| matches!(part, Part::Known { .. } | Part::Absent))
    }
}
