//! What a type has under Terraform beside its table's fields: a `timeouts` block, and the digest
//! of its scope. Pulumi keeps both elsewhere.
//!
//! The digest is no private data, since the engine drops that when it replaces a tainted object.

use std::collections::BTreeMap;
use std::time::Duration;

use schema_runtime::kind::time_limit;
use schema_runtime::table::{Block, Phase, Type, optional, output};
use schema_runtime::{Location, Map, Resource, Value};

use super::Sort;
use crate::failure::{Remark, Result, refuse};
use crate::host::{Host, Served};
use crate::layout::{Layout, get};

const TIMEOUTS: &str = "timeouts";
const SCOPE: &str = "scope_digest";

const DESCRIPTIONS: &[(&str, &str)] = &[
    (SCOPE, "Ties the record to the provider's settings under which it was stored."),
    (TIMEOUTS, "How long each call may take, as in `90s` or `1h30m`."),
];
static OF_RESOURCE: Resource = Resource::new(
    "",
    &Block::new(&[
        output(SCOPE, Type::String),
        optional(
            TIMEOUTS,
            Type::Block(&Block::new(&[
                optional(Phase::Create.name(), Type::String),
                optional(Phase::Delete.name(), Type::String),
                optional(Phase::Read.name(), Type::String),
                optional(Phase::Update.name(), Type::String),
            ])),
        ),
    ]),
)
.described(DESCRIPTIONS);
static OF_DATA_SOURCE: Resource = Resource::new(
    "",
    &Block::new(&[optional(
        TIMEOUTS,
        Type::Block(&Block::new(&[optional(Phase::Read.name(), Type::String)])),
    )]),
)
.described(DESCRIPTIONS);

pub(super) struct Extras {
    pub(super) layout: Layout,
}

impl Extras {
    /// A type that has a field `timeouts` of its own keeps that.
    pub(super) fn of(host: &Host, served: &Served, sort: Sort) -> Extras {
        let table = if sort == Sort::Resource { &OF_RESOURCE } else { &OF_DATA_SOURCE };
        let digested = served.table.scope_settings();
        let is_secret = |setting: &&str| {
            let outer = setting.split('.').next().unwrap_or(setting);
            host.settings_layout.member(outer).is_some_and(|member| member.holds_secret())
        };
        let mut layout = Layout::of(table, &[]);
        layout.members.retain_mut(|member| {
            if member.name() == SCOPE {
                member.is_secret = digested.iter().any(is_secret);
                return !digested.is_empty();
            }
            served.layout.member(member.name()).is_none()
        });
        Extras { layout }
    }

    /// A digest is taken even where this release has no place for one.
    pub(super) fn take_from(&self, values: &mut Map) -> Map {
        let names = self.layout.members.iter().map(|member| member.name()).chain([SCOPE]);
        let mut extras = Map::from_iter(names.filter_map(|name| values.remove_entry(name)));
        extras.retain(|_, value| !value.is_null());
        extras
    }
}

pub(super) fn scope_in(extras: &Map) -> Option<String> {
    get(extras, SCOPE).as_str().map(str::to_owned)
}

pub(super) fn with_scope(mut extras: Map, digest: Value) -> Map {
    extras.insert(SCOPE.to_owned(), digest.without_marks());
    extras
}

/// Whether the digest is yet to be worked out.
pub(super) fn awaits_scope(extras: &Map) -> bool {
    *get(extras, SCOPE) == Value::Unknown
}

/// The limits that are set and known.
pub(super) fn limits_in(extras: &Map) -> Result<BTreeMap<Phase, Duration>> {
    let mut limits = BTreeMap::new();
    let mut errors = Vec::new();
    for phase in Phase::ALL {
        let Some(text) = get(extras, TIMEOUTS).get(phase.name()).as_str() else { continue };
        match time_limit(text) {
            Some(limit) => _ = limits.insert(phase, limit),
            None => {
                let place = Location::default().field(TIMEOUTS).field(phase.name());
                errors.push(Remark::on(
                    &place,
                    "is no duration above zero, such as `90s` or `1h30m`",
                ));
            }
        }
    }
    refuse(errors).map(|()| limits)
}
