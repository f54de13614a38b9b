//! Says where a key belongs that is written somewhere else. In TOML that is easily done, since a
//! key goes to the last header above it.

use schema_runtime::wording::is_one_slip_from;

use super::{Vocabulary, vocabulary};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Slip};
use crate::folder::{Folder, PROVIDER_FILE};
use crate::glob::PathGlob;
use crate::source::Span;
use crate::spelling;
use crate::syntax::node::Node;
use crate::syntax::reader::Reader;

const IN_A_SECTION: &str = "directly under `[resources.NAME]`";

/// A section's keys that stand in one of its rules, where they are taken for paths. Each has its
/// name.
#[derive(Default)]
pub(super) struct Strays(Vec<(Span, String)>);

impl Strays {
    pub(super) fn find_in(&mut self, section: &Node<'_>, keys: &[&str], reader: &Reader<'_, '_>) {
        let names_a_field = |name| {
            PathGlob::parse(name)
                .is_ok_and(|path| reader.blocks.has_match(&reader.roots, &path, |_| true))
        };
        let rules = section.entries().unwrap_or_default();
        for entry in rules.iter().filter(|rule| rule.is_table()).flat_map(Node::entries).flatten() {
            if keys.contains(&entry.name) && !reader.roots.is_empty() && !names_a_field(entry.name)
            {
                self.0.push((entry.whole_span(), entry.name.to_owned()));
            }
        }
    }

    fn around(&self, place: &Span) -> Option<&str> {
        self.0.iter().find(|(stray, _)| stray.contains(place)).map(|(_, name)| name.as_str())
    }
}

pub(super) fn advise(folder: &Folder, strays: &Strays, sink: &mut Diagnostics) {
    let vocabulary = vocabulary();
    sink.revise_help(|diagnostic| match strays.around(diagnostic.span()?) {
        Some(key) => Some(format!("`{key}` belongs {IN_A_SECTION}, and is taken for a field here")),
        None => home_of_unknown_key(diagnostic, folder, &vocabulary),
    });
}

fn home_of_unknown_key(
    diagnostic: &Diagnostic,
    folder: &Folder,
    vocabulary: &[Vocabulary],
) -> Option<String> {
    let Slip { written, nearest } =
        diagnostic.slip.as_ref().filter(|_| diagnostic.code == Code::UnknownKey)?;
    if is_one_slip_from(written, nearest) {
        return None;
    }
    if folder.current().resources.contains_key(written) {
        return Some(format!(
            "a resource's rules belong under `[resources.{}]`",
            spelling::key(written)
        ));
    }
    let homes: Vec<_> = vocabulary.iter().flat_map(|place| homes_in(place, written)).collect();
    (!homes.is_empty()).then(|| format!("`{written}` belongs {}", homes.join(", or ")))
}

fn homes_in(place: &Vocabulary, key: &str) -> Vec<String> {
    match place {
        Vocabulary::Keys(place, keys) if keys.contains(&key) => Vec::from_iter(describe(place)),
        Vocabulary::Forms(place, forms) => {
            let home = |form: &&[&str]| match form.iter().position(|known| *known == key)? {
                0 => describe(place),
                _ => Some(format!("beside `{}`", form[0])),
            };
            forms.iter().filter_map(home).collect()
        }
        Vocabulary::Keys(..) | Vocabulary::Words(..) => Vec::new(),
    }
}

/// Where the keys of a place in the [`vocabulary`] stand, in words.
pub fn describe(place: &str) -> Option<String> {
    let words = match place {
        "file" => return Some(format!("at the top of `{PROVIDER_FILE}`, above any header")),
        "section" => IN_A_SECTION,
        "place" => "under `[place]`",
        "account" => "under `[place]`, in `account`",
        "publish" => "under `[publish]`",
        "probe" => "under `[probe]`",
        "reply" => "in one of the probe's `replies`",
        "form" => "in one of the probe's `forms`",
        "testTable" => "in a test",
        "kind" => "under `insensitive.FIELD`",
        "kind/properties/json" => "under `insensitive.FIELD.json`",
        "kind/properties/duration" => "under `insensitive.FIELD.duration`",
        "naming" => "under `autoname.FIELD`",
        "defaultSource" => "under `defaults_from.FIELD`",
        "addition" => "under `service_adds.FIELD`",
        "raise" => "under `service_raises.FIELD`",
        "standIn" => "under `stands_for.FIELD`",
        "replacingChange" => "in an item of `replace_on_change`",
        "ignoredChange" => "in an item of `ignore_change`",
        "settingIfField" => "in an item of `scope`",
        "refusal" => "in an item of `refuse`",
        "upgrade" => "under `[[resources.NAME.upgrades]]`",
        "guard" => "in an upgrade's `when`",
        "step" => "in one of an upgrade's `steps`",
        "example" => "under `[[resources.NAME.examples]]`",
        _ => return None,
    };
    Some(words.to_owned())
}
