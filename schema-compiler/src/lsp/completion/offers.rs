//! The keys, words and names that fit a spot.

use std::path::Path;

use lsp_types::CompletionItemKind as Kind;
use schema_overlay::folder::PROVIDER_FILE;
use schema_overlay::glob::without_entries;
use schema_overlay::model::{Attribute, Shape};
use schema_overlay::rules::suits::kind_suits;
use serde_json::Value as Json;

use super::fields;
use crate::lsp::grammar::Name;
use crate::lsp::outline::{Outline, WordId};
use crate::lsp::reach::Match;
use crate::lsp::spot::Spot;

pub(super) struct Offer {
    pub(super) label: String,
    pub(super) notation: Notation,
    pub(super) kind: Kind,
    pub(super) detail: Option<String>,
    pub(super) description: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Notation {
    Text,
    /// Text that more of a path may follow.
    Segment,
    /// A bool or a number.
    Bare,
}

impl Offer {
    fn text(label: &str, kind: Kind) -> Offer {
        Offer {
            label: label.to_owned(),
            notation: Notation::Text,
            kind,
            detail: None,
            description: None,
        }
    }

    fn value(value: &Json) -> Offer {
        match value {
            Json::String(text) => Offer::text(text, Kind::EnumMember),
            other => {
                Offer { notation: Notation::Bare, ..Offer::text(&other.to_string(), Kind::Value) }
            }
        }
    }

    fn described(self, description: Option<&str>) -> Offer {
        Offer { description: description.map(str::to_owned), ..self }
    }
}

/// The keys of the language, less those that this table has.
pub(super) fn keys(spot: &Spot<'_>, outline: &Outline<'_>, id: WordId, file: &Path) -> Vec<Offer> {
    let siblings = outline.siblings(id);
    let written: Vec<_> = siblings.iter().map(|key| outline.text(*key)).collect();
    let mut keys = spot.forms.keys(&written);
    let is_taken = |key: &str| {
        siblings.iter().any(|other| outline.text(*other) == key && outline.is_complete(*other))
    };
    let suits = suiting_kinds(spot);
    keys.retain(|key| !is_taken(key.spelling) && suits(key.spelling));
    if outline.word(id).parent.is_none() && !file.ends_with(PROVIDER_FILE) {
        keys.retain(|key| key.spelling == "resources");
    }
    keys.into_iter()
        .map(|key| Offer::text(key.spelling, Kind::Keyword).described(key.description))
        .collect()
}

/// The values of the language.
pub(super) fn words(spot: &Spot<'_>) -> Vec<Offer> {
    let suits = suiting_kinds(spot);
    let words =
        spot.forms.words().into_iter().filter(|word| word.spelling.as_str().is_none_or(&suits));
    words.map(|word| Offer::value(word.spelling).described(word.description)).collect()
}

/// What the provider has. `typed` is the word up to the cursor.
pub(super) fn names<'t>(spot: &Spot<'t>, name: Name, typed: &'t str) -> Vec<Offer> {
    let folder = spot.folder;
    let resource = |name: &String| Offer::text(name, Kind::Class);
    match name {
        Name::Resource => folder.current().resources.keys().map(resource).collect(),
        Name::FormerResource => {
            let mut former: Vec<_> =
                folder.older().flat_map(|(_, release)| release.resources.keys()).collect();
            former.sort();
            former.dedup();
            former.into_iter().map(resource).collect()
        }
        Name::Release => folder
            .files
            .iter()
            .map(|(release, _)| Offer::text(release.as_str(), Kind::Module))
            .collect(),
        Name::Setting => {
            folder.current().settings.iter().map(|name| Offer::text(name, Kind::Property)).collect()
        }
        Name::Path | Name::Member => {
            let mut before = spot.path(name, typed);
            before.pop();
            fields::after(&spot.reach(), &before, spot.slot()).into_iter().map(field).collect()
        }
        Name::Value => {
            fields_spoken_of(spot).iter().flat_map(|field| values(spot, field)).collect()
        }
    }
}

fn field(field: &Attribute) -> Offer {
    let notation = if field.shape.blocks().is_empty() { Notation::Text } else { Notation::Segment };
    let offer = Offer {
        notation,
        detail: Some(field.shape.to_string()),
        ..Offer::text(&field.name, Kind::Field)
    };
    offer.described(field.facts.description.as_deref())
}

/// An enum's members, as the schema lists them or a probe has found them.
fn values(spot: &Spot<'_>, Match { resource, found }: &Match<'_>) -> Vec<Offer> {
    let Attribute { shape, facts, .. } = found.field;
    if facts.sensitive || facts.write_only {
        return Vec::new();
    }
    let mut values: Vec<Json> =
        facts.values.iter().filter_map(|json| serde_json::from_str(json).ok()).collect();
    let probed = spot.folder.probed_resource(resource.name).map(|(_, probed)| probed);
    if let Some(field) = probed.and_then(|probed| probed.fields.get(&without_entries(&found.path)))
    {
        values.extend(field.value.values.iter().map(|text| Json::from(text.as_str())));
    }
    if *shape == Shape::Bool {
        values.extend([true, false].map(Json::from));
    }
    values.iter().map(Offer::value).collect()
}

/// Says whether a word may stand here, if it is a kind of `insensitive`.
fn suiting_kinds<'t>(spot: &Spot<'t>) -> impl Fn(&str) -> bool + use<'t> {
    let takes_kinds = spot.rule == Some("insensitive") && spot.option.is_none();
    let fields = if takes_kinds { fields_spoken_of(spot) } else { Vec::new() };
    move |word| fields.is_empty() || fields.iter().any(|each| kind_suits(word, each.found.field))
}

fn fields_spoken_of<'t>(spot: &Spot<'t>) -> Vec<Match<'t>> {
    spot.reach().matching_fields(&spot.field.join(".")).unwrap_or_default()
}
