//! One field and its rules.

use super::Type;
use crate::kind::Kind;
use crate::source::{Builders, Source, ToSource};
use crate::table::default::DefaultValue;
use crate::table::naming::Naming;
use crate::table::replacement::Condition;
use crate::table::rule::Rule;
use crate::value::Value;

/// Who sets a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Presence {
    /// The user must.
    Required,
    /// The user may.
    Optional,
    /// The user may, and otherwise the service does.
    Computed,
    /// The service alone.
    Output,
}

/// A field of a block, with the rules that hold for it there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field<'a> {
    pub(crate) name: &'a str,
    pub(crate) ty: Type<'a>,
    pub(crate) presence: Presence,
    pub(crate) sensitive: bool,
    pub(crate) write_only: bool,
    pub(crate) input_only: bool,
    pub(crate) replacement: Option<bool>,
    pub(crate) is_undecided: bool,
    pub(crate) conditions: &'a [Condition<'a>],
    pub(crate) kinds: &'a [Kind<'a>],
    pub(crate) is_exact: bool,
    pub(crate) default: Option<DefaultValue<'a>>,
    pub(crate) is_constant: bool,
    pub(crate) naming: Option<&'a [Naming<'a>]>,
    pub(crate) rules: &'a [Rule<'a>],
}

const fn field<'a>(name: &'a str, ty: Type<'a>, presence: Presence) -> Field<'a> {
    Field {
        name,
        ty,
        presence,
        sensitive: false,
        write_only: false,
        input_only: false,
        replacement: None,
        is_undecided: false,
        conditions: &[],
        kinds: &[],
        is_exact: false,
        default: None,
        is_constant: false,
        naming: None,
        rules: &[],
    }
}

/// A field that the user must set.
pub const fn required<'a>(name: &'a str, ty: Type<'a>) -> Field<'a> {
    field(name, ty, Presence::Required)
}

/// A field that the user may set.
pub const fn optional<'a>(name: &'a str, ty: Type<'a>) -> Field<'a> {
    field(name, ty, Presence::Optional)
}

/// A field that the service sets unless the user does.
pub const fn computed<'a>(name: &'a str, ty: Type<'a>) -> Field<'a> {
    field(name, ty, Presence::Computed)
}

/// A field that the service alone sets.
pub const fn output<'a>(name: &'a str, ty: Type<'a>) -> Field<'a> {
    field(name, ty, Presence::Output)
}

/// Builders.
impl<'a> Field<'a> {
    #[doc(hidden)]
    pub const fn new(name: &'a str, ty: Type<'a>, presence: Presence) -> Self {
        field(name, ty, presence)
    }

    /// Marks the field's value as secret.
    pub const fn sensitive(self) -> Self {
        Field { sensitive: true, ..self }
    }

    /// Marks the field as sent and never stored, so that it never differs.
    pub const fn write_only(self) -> Self {
        Field { write_only: true, ..self }
    }

    /// Marks the field as stored with the inputs alone, and compared with those.
    pub const fn input_only(self) -> Self {
        Field { input_only: true, ..self }
    }

    /// A change at or below it replaces the resource.
    pub const fn replaces(self) -> Self {
        Field { replacement: Some(true), ..self }
    }

    /// A change to it is an update, although a block around it replaces.
    pub const fn in_place(self) -> Self {
        Field { replacement: Some(false), ..self }
    }

    /// A change replaces the resource if it meets one of `conditions`.
    pub const fn replaces_when(self, conditions: &'a [Condition<'a>]) -> Self {
        Field { conditions, ..self }
    }

    /// Nothing says whether a change to it replaces the resource, so a plan that updates it warns.
    pub const fn undecided(self) -> Self {
        Field { is_undecided: true, ..self }
    }

    /// Makes its empty or zero value differ from unset, although the resource has [legacy
    /// types](crate::Resource::legacy_types).
    pub const fn exact(self) -> Self {
        Field { is_exact: true, ..self }
    }

    /// Values that `kinds` make equal do not differ.
    pub const fn insensitive(self, kinds: &'a [Kind<'a>]) -> Self {
        Field { kinds, ..self }
    }

    /// Sets the default, as JSON.
    pub const fn default(self, json: &'a str) -> Self {
        Field { default: Some(DefaultValue::Json(json)), ..self }
    }

    /// Makes the default its only value. That tells its block from the other alternatives, and need
    /// not be stored.
    pub const fn constant(self) -> Self {
        Field { is_constant: true, ..self }
    }

    /// Sets the default, from any source.
    pub const fn default_by(self, default: DefaultValue<'a>) -> Self {
        Field { default: Some(default), ..self }
    }

    /// These rules ignore or refuse some of its differences.
    pub const fn rules(self, rules: &'a [Rule<'a>]) -> Self {
        Field { rules, ..self }
    }

    /// A name is generated when the user writes none.
    pub const fn autoname(self, options: &'a [Naming<'a>]) -> Self {
        Field { naming: Some(options), ..self }
    }

    #[doc(hidden)]
    pub const fn with_type(self, ty: Type<'a>) -> Self {
        Field { ty, ..self }
    }

    #[doc(hidden)]
    pub const fn with_presence(self, presence: Presence) -> Self {
        Field { presence, ..self }
    }
}

/// Accessors.
impl<'a> Field<'a> {
    /// Upstream's name for it.
    pub const fn name(&self) -> &'a str {
        self.name
    }

    /// Its type.
    pub const fn ty(&self) -> Type<'a> {
        self.ty
    }

    /// Who sets it.
    pub const fn presence(&self) -> Presence {
        self.presence
    }

    /// See [`Field::sensitive`].
    pub const fn is_sensitive(&self) -> bool {
        self.sensitive
    }

    /// See [`Field::write_only`].
    pub const fn is_write_only(&self) -> bool {
        self.write_only
    }

    /// See [`Field::input_only`].
    pub const fn is_input_only(&self) -> bool {
        self.input_only
    }

    /// Whether a change replaces the resource. `None` leaves that to the block around it.
    pub const fn replacement(&self) -> Option<bool> {
        self.replacement
    }

    /// See [`Field::replaces_when`].
    pub const fn conditions(&self) -> &'a [Condition<'a>] {
        self.conditions
    }

    /// See [`Field::undecided`].
    pub const fn is_undecided(&self) -> bool {
        self.is_undecided
    }

    /// See [`Field::exact`].
    pub const fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// See [`Field::insensitive`].
    pub const fn kinds(&self) -> &'a [Kind<'a>] {
        self.kinds
    }

    /// Its default, if it has one.
    pub const fn default_value(&self) -> Option<DefaultValue<'a>> {
        self.default
    }

    /// See [`Field::constant`].
    pub const fn is_constant(&self) -> bool {
        self.is_constant
    }

    /// See [`Field::autoname`].
    pub const fn naming(&self) -> Option<&'a [Naming<'a>]> {
        self.naming
    }

    /// See [`Field::rules`].
    pub const fn all_rules(&self) -> &'a [Rule<'a>] {
        self.rules
    }

    /// Whether `""` and an empty collection equal unset.
    pub(crate) fn takes_empty_for_unset(&self, has_legacy_types: bool) -> bool {
        has_legacy_types && !self.is_exact
            || self.kinds.iter().any(|kind| matches!(kind, Kind::Empty | Kind::EmptyBlock))
    }

    /// Whether `0` and `false` equal unset, which they do not where unset means another value.
    pub(crate) fn takes_zero_for_unset(&self, has_legacy_types: bool) -> bool {
        let by_resource = has_legacy_types && !self.is_exact && self.presence == Presence::Optional;
        (by_resource || self.kinds.contains(&Kind::Zero))
            && (self.default.is_none()
                || self.literal_default().is_some_and(|default| default.is_zero()))
    }

    /// Its default, if the table holds that as a value.
    pub(crate) fn literal_default(&self) -> Option<Value> {
        let Some(DefaultValue::Json(json)) = self.default else { return None };
        Value::from_literal_json(json).ok()
    }

    /// Its one value, if it is a constant.
    pub(crate) fn constant_value(&self) -> Option<Value> {
        if self.is_constant { self.literal_default() } else { None }
    }

    /// Whether its value is never printed.
    pub(crate) fn is_secret(&self) -> bool {
        self.sensitive || self.write_only
    }

    /// Whether the diff looks at it.
    pub(crate) fn is_compared(&self) -> bool {
        self.presence != Presence::Output && !self.write_only
    }

    /// Whether the service sets it when the user does not.
    pub(crate) fn is_computed(&self) -> bool {
        matches!(self.presence, Presence::Computed | Presence::Output)
    }
}

impl<'a> ToSource<'a> for Field<'a> {
    fn to_source(&self) -> Source<'a> {
        let Field {
            name,
            ty,
            presence,
            sensitive,
            write_only,
            input_only,
            replacement,
            is_undecided,
            conditions,
            kinds,
            is_exact,
            default,
            is_constant,
            naming,
            rules,
        } = *self;
        let mut builders = Builders::default();
        builders.flag("sensitive", sensitive);
        builders.flag("write_only", write_only);
        builders.flag("input_only", input_only);
        builders.flag("replaces", replacement == Some(true));
        builders.flag("in_place", replacement == Some(false));
        builders.slice("replaces_when", conditions);
        builders.flag("undecided", is_undecided);
        builders.slice("insensitive", kinds);
        builders.flag("exact", is_exact);
        match default {
            Some(DefaultValue::Json(json)) => builders.value("default", Some(json)),
            Some(other) => builders.value("default_by", Some(other)),
            None => {}
        }
        builders.flag("constant", is_constant);
        builders.value("autoname", naming);
        builders.slice("rules", rules);
        builders.after(Source::Call(presence.name(), vec![name.to_source(), ty.to_source()]))
    }
}

impl Presence {
    /// The word for it, which is also the function that starts such a field.
    #[doc(hidden)]
    pub const fn name(self) -> &'static str {
        match self {
            Presence::Required => "required",
            Presence::Optional => "optional",
            Presence::Computed => "computed",
            Presence::Output => "output",
        }
    }
}
