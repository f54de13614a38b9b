//! What the probe has proved of a name, as the lowest layer of its options.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use bumpalo::Bump;
use schema_runtime::create::{Charset, NameRule};
use schema_runtime::table::Naming;

use super::options::{NameOption, Setting, Shown};
use crate::probed::name::in_place_of_defaults;
use crate::rules::probed::Finding;

/// The option that has won among the written ones.
#[derive(Clone)]
pub(super) struct Written<'a> {
    pub(super) option: NameOption<'a>,
    /// Its rule has a wildcard, and so was not written with this field's limits in mind.
    pub(super) is_wide: bool,
}

impl<'a> Written<'a> {
    /// A wildcard's option with the `limit` kept too. Any other stays as it is.
    fn within(&self, arena: &'a Bump, limit: Naming<'a>) -> NameOption<'a> {
        let own = self.option.naming().filter(|_| self.is_wide);
        let both = own.and_then(|own| narrowed(arena, own, limit));
        both.and_then(|naming| NameOption::learned(naming, &self.option.span))
            .unwrap_or_else(|| self.option.clone())
    }

    /// Keeps the limit of an outranked rule too. That one's characters are only its guess.
    pub(super) fn narrow(&mut self, arena: &'a Bump, outranked: &NameOption<'a>) {
        let is_about_characters = |naming: &Naming<'_>| {
            matches!(naming, Naming::Charset(_) | Naming::FirstCharset(_) | Naming::LastCharset(_))
        };
        if let Some(limit) = outranked.naming().filter(|naming| !is_about_characters(naming)) {
            self.option = self.within(arena, limit);
        }
    }
}

/// The `written` options over those of the `finding`. A wildcard's limit only narrows a probed one.
pub(super) fn over_probed<'a>(
    arena: &'a Bump,
    written: &[Written<'a>],
    finding: Finding<'_, 'a>,
) -> Vec<NameOption<'a>> {
    let span = finding.span();
    let mut options = BTreeMap::new();
    for Written { option, .. } in written {
        options.insert(option.position, option.clone());
    }
    let mut fallbacks = Vec::new();
    for probed in finding.facts.name.iter().flat_map(|limits| limits.namings(arena)) {
        let Some(learned) = NameOption::learned(probed, &span) else { continue };
        let rival = written.iter().find(|each| each.option.position == learned.position);
        let Some(rival) = rival else {
            // Nobody could know of this limit, so a long logical name is nobody's mistake.
            fallbacks.extend(matches!(probed, Naming::MaxLength(_)).then_some(Naming::Truncate));
            options.insert(learned.position, learned);
            continue;
        };
        options.insert(learned.position, rival.within(arena, probed));
    }

    let limits: Vec<_> = options.values().filter_map(NameOption::naming).collect();
    fallbacks.extend(in_place_of_defaults(&limits));
    for learned in fallbacks.into_iter().filter_map(|naming| NameOption::learned(naming, &span)) {
        if let Entry::Vacant(place) = options.entry(learned.position) {
            place.insert(learned);
        }
    }
    options.into_values().collect()
}

/// The `options`, with the type's separator for each mark in the prefix that its names may not have.
pub(super) fn with_fitted_prefix<'a>(
    arena: &'a Bump,
    mut options: Vec<NameOption<'a>>,
) -> Vec<NameOption<'a>> {
    let namings: Vec<_> = options.iter().filter_map(NameOption::naming).collect();
    let Ok(rule) = NameRule::new(&namings) else { return options };
    let is_foreign = |mark: char| !mark.is_alphanumeric() && !rule.allows(mark);
    let fitted = &*arena.alloc_str(&rule.prefix.replace(is_foreign, rule.separator));
    for option in options.iter_mut().filter(|option| option.is_prefix()) {
        option.setting = Setting::Set(Naming::Prefix(fitted), Shown::Literal(fitted));
    }
    options
}

/// The limit that keeps both.
fn narrowed<'a>(arena: &'a Bump, written: Naming<'a>, probed: Naming<'a>) -> Option<Naming<'a>> {
    let shared = |a: &str, b: &str| {
        let spelled = Charset::parse(a).ok()?.spell_shared(&Charset::parse(b).ok()?);
        (!spelled.is_empty()).then(|| &*arena.alloc_str(&spelled))
    };
    let joined = |a: &[&'a str], b: &[&'a str]| {
        let mut all = [a, b].concat();
        all.sort_unstable();
        all.dedup();
        &*arena.alloc_slice_copy(&all)
    };
    Some(match (written, probed) {
        (Naming::MinLength(a), Naming::MinLength(b)) => Naming::MinLength(a.max(b)),
        (Naming::MaxLength(a), Naming::MaxLength(b)) => Naming::MaxLength(a.min(b)),
        (Naming::Charset(a), Naming::Charset(b)) => Naming::Charset(shared(a, b)?),
        (Naming::FirstCharset(a), Naming::FirstCharset(b)) => Naming::FirstCharset(shared(a, b)?),
        (Naming::LastCharset(a), Naming::LastCharset(b)) => Naming::LastCharset(shared(a, b)?),
        (Naming::Forbidden(a), Naming::Forbidden(b)) => Naming::Forbidden(joined(a, b)),
        (Naming::ReservedPrefixes(a), Naming::ReservedPrefixes(b)) => {
            Naming::ReservedPrefixes(joined(a, b))
        }
        _ => return None,
    })
}
