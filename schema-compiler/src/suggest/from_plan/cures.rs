//! The narrowest rule under which all of a field's differences are none.

use std::collections::{BTreeMap, BTreeSet};

use schema_judge::NARROW_KINDS;
use schema_overlay::spelling;
use schema_runtime::Value;
use schema_runtime::table::{Block, Field, Kind, Presence, Type};

use super::places::Sighting;

pub(super) const INSENSITIVE: &str = "insensitive";
pub(super) const IGNORE_CHANGE: &str = "ignore_change";

const UNSET: &str = "{ set = false }";
const KINDS_OF_SHAPE: &[&[Kind<'static>]] =
    &[&[Kind::Zero], &[Kind::Empty], &[Kind::EmptyEntries], &[Kind::KeyCase], &[Kind::Order]];
/// These are tried after the narrow kinds, and the parsers before any loose kind.
const WIDER_KINDS: &[&[Kind<'static>]] = &[
    &[Kind::RepeatedSlash],
    &[Kind::DurationIn("s")],
    &[Kind::DurationIn("ms")],
    &[Kind::Quantity],
    &[Kind::SelfLink],
    &[Kind::DnsText],
    &[Kind::Xml],
    &[Kind::Yaml],
    &[Kind::Case, Kind::TrailingDot],
    &[Kind::Spaces],
];

/// One field, and all that the plan shows of it.
pub(super) struct Subject<'s, 'a> {
    pub(super) path: &'s str,
    pub(super) field: &'a Field<'a>,
    pub(super) sightings: &'s [Sighting<'s, 'a>],
    /// No rule may quote its values.
    pub(super) is_secret: bool,
}

pub(super) struct Cure {
    pub(super) rule: &'static str,
    /// As TOML. For `ignore_change`, one change.
    pub(super) value: String,
    /// It is commented out, mostly because it would pass a real change as well.
    pub(super) is_risky: bool,
}

fn cure(rule: &'static str, value: String) -> Cure {
    Cure { rule, value, is_risky: false }
}

pub(super) fn narrowest(subject: &Subject<'_, '_>) -> Option<Cure> {
    if subject.sightings.iter().any(|each| each.wanted.holds_unknown()) {
        return None;
    }
    if let Some(kinds) = kinds(subject) {
        return Some(kinds);
    }
    // Another value of a key is another object, whatever a service does.
    let table = subject.sightings[0].difference.table;
    let mut keys = table.identity_keys().iter().chain(table.scope_settings());
    let is_key = keys.any(|key| subject.path.split('.').next() == key.split('.').next());
    let of_keys: &[fn(&Subject<'_, '_>) -> Option<Cure>] = &[aliases];
    let of_others: &[fn(&Subject<'_, '_>) -> Option<Cure>] =
        &[added_keys, added_elements, raised_version, filled_in, aliases];
    let quoting = if is_key { of_keys } else { of_others };
    let mask = if is_key { None } else { mask(subject) };
    mask.or_else(|| quoting.iter().filter(|_| !subject.is_secret).find_map(|find| find(subject)))
}

fn kinds(subject: &Subject<'_, '_>) -> Option<Cure> {
    // A kind that drops white space also fits many a parser's text, and hides changes inside it.
    let (loose, narrow): (Vec<_>, Vec<_>) =
        NARROW_KINDS.iter().partition(|kinds| kinds.contains(&Kind::Spaces));
    let of_text: Vec<_> = narrow.into_iter().chain(WIDER_KINDS).chain(loose).collect();
    let mut candidates: Vec<Vec<Kind<'static>>> = Vec::new();
    candidates.extend(KINDS_OF_SHAPE.iter().chain(of_text.clone()).map(|kinds| kinds.to_vec()));
    for shape in KINDS_OF_SHAPE {
        candidates.extend(of_text.iter().map(|text| [**text, *shape].concat()));
    }
    let has_parser = subject.field.kinds().iter().any(Kind::is_parser);
    candidates.retain(|kinds| !has_parser || !kinds.iter().any(Kind::is_parser));
    let explains = |kinds: &Vec<Kind<'_>>| {
        subject.sightings.iter().all(|each| each.are_equal([each.stored, each.wanted], kinds))
    };
    let found = candidates.into_iter().find(explains)?;
    let value = match &found[..] {
        [only] => spell(only),
        several => spelling::array(several.iter().map(spell)),
    };
    let is_loose = found.iter().any(|kind| matches!(kind, Kind::Case | Kind::Spaces));
    Some(Cure { is_risky: subject.is_secret && is_loose, ..cure(INSENSITIVE, value) })
}

fn spell(kind: &Kind<'_>) -> String {
    match kind {
        Kind::DurationIn(unit) => {
            spelling::table([("duration", spelling::table([("bare", spelling::string(unit))]))])
        }
        word => spelling::string(word.name()),
    }
}

/// The one value that all are stored with.
fn sole_stored<'s>(subject: &Subject<'s, '_>) -> Option<&'s Value> {
    let first = subject.sightings[0].stored;
    subject.sightings.iter().all(|each| each.stored == first).then_some(first)
}

/// The service shows stars in place of the value.
fn mask(subject: &Subject<'_, '_>) -> Option<Cure> {
    let stored = sole_stored(subject)?.as_str()?;
    let is_mask = stored.len() > 2 && stored.chars().all(|character| character == '*');
    let change = [("path", spelling::string(subject.path)), ("from", spelling::string(stored))];
    is_mask.then(|| cure(IGNORE_CHANGE, spelling::table(change)))
}

/// The service fills in a constant. Unlike a default, this rule acts behind the proxy too.
fn filled_in(subject: &Subject<'_, '_>) -> Option<Cure> {
    let stored = sole_stored(subject).filter(|value| is_plain(value))?;
    let change = [
        ("path", spelling::string(subject.path)),
        ("from", spelling::value(stored)),
        ("to", UNSET.to_owned()),
    ];
    let is_unset = subject.sightings.iter().all(|each| each.wanted.is_null());
    is_unset.then(|| cure(IGNORE_CHANGE, spelling::table(change)))
}

fn is_plain(value: &Value) -> bool {
    matches!(value, Value::String(_) | Value::Number(_) | Value::Bool(_))
}

fn one_or_any(values: BTreeSet<String>) -> Option<String> {
    match values.len() {
        0 | 1 => values.into_iter().next(),
        _ => Some(spelling::array(values)),
    }
}

fn added_keys(subject: &Subject<'_, '_>) -> Option<Cure> {
    let Type::Map(_) = subject.field.ty() else { return None };
    let mut keys = BTreeSet::new();
    for each in subject.sightings {
        let mut rest = each.stored.as_map()?.clone();
        for (key, _) in rest.extract_if(.., |key, _| each.wanted.get(key).is_null()) {
            keys.insert(spelling::string(&key));
        }
        let is_all = rest.is_empty() && each.wanted.is_null()
            || each.are_equal([&Value::Map(rest), each.wanted], &[]);
        if !is_all {
            return None;
        }
    }
    Some(cure("service_adds", spelling::table([("key", one_or_any(keys)?)])))
}

fn added_elements(subject: &Subject<'_, '_>) -> Option<Cure> {
    let mut added = Vec::new();
    for each in subject.sightings {
        let [stored, wanted] = each.odd_elements();
        if !wanted.is_empty() {
            return None;
        }
        added.extend(stored);
    }
    let (test, is_exact) = match subject.sightings[0].difference.table.block_of(subject.field.ty())
    {
        Some(block) => condition_of(block, &added)?,
        None if added.iter().all(|each| is_plain(each)) => {
            (one_or_any(added.into_iter().map(spelling::value).collect())?, true)
        }
        None => return None,
    };
    let value = spelling::table([("element", test)]);
    Some(Cure { is_risky: !is_exact, ..cure("service_adds", value) })
}

/// The condition that the `added` blocks share, and whether it speaks of each input. One that does
/// not would also pass a block that someone has added by hand.
fn condition_of(block: &Block<'_>, added: &[&Value]) -> Option<(String, bool)> {
    let mut tests = Vec::new();
    let mut is_exact = true;
    for field in block.fields().iter().filter(|field| field.presence() != Presence::Output) {
        let name = field.name();
        let first = added.first()?.get(name);
        if added.iter().all(|each| !each.get(name).is_set()) {
            tests.push((name, UNSET.to_owned()));
        } else if is_plain(first) && added.iter().all(|each| each.get(name) == first) {
            tests.push((name, spelling::value(first)));
        } else {
            is_exact = false;
        }
    }
    (!tests.is_empty()).then(|| (spelling::table(tests), is_exact))
}

/// A dotted version that the service has raised or completed, within its first parts.
fn raised_version(subject: &Subject<'_, '_>) -> Option<Cure> {
    let parts = |version: &Value| -> Option<Vec<u64>> {
        version.as_str()?.split('.').map(|part| part.parse().ok()).collect()
    };
    let mut kept = usize::MAX;
    for each in subject.sightings {
        let stored = parts(each.stored)?;
        let wanted = parts(each.wanted)?;
        if stored < wanted {
            return None;
        }
        kept = kept.min(stored.iter().zip(&wanted).take_while(|(a, b)| a == b).count());
    }
    // An address or a price has dots too.
    let is_risky = !subject.path.to_lowercase().contains("version");
    let value = spelling::table([("keep", kept.to_string())]);
    (kept > 0).then(|| Cure { is_risky, ..cure("service_raises", value) })
}

/// Two words with nothing in common may be one value's names, or a change that never took effect.
fn aliases(subject: &Subject<'_, '_>) -> Option<Cure> {
    let is_word = |text: &&str| !text.is_empty() && !text.contains(char::is_whitespace);
    let mut pairs = BTreeMap::new();
    for each in subject.sightings {
        let stored = each.stored.as_str().filter(is_word)?;
        let wanted = each.wanted.as_str().filter(is_word)?;
        if pairs.insert(wanted, stored).is_some_and(|other| other != stored) {
            return None;
        }
    }
    let pairs = pairs.into_iter().map(|(wanted, stored)| (wanted, spelling::string(stored)));
    let value = spelling::table([("aliases", spelling::table(pairs))]);
    Some(Cure { is_risky: true, ..cure(INSENSITIVE, value) })
}
