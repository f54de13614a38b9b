//! Rules in Pulumi's names over an overlay in Terraform's. Their names are swapped in the parsed
//! file, so that they rank, merge and are reported like any others, each at its own place.

use std::borrow::Cow;

use schema_engine::pulumi::bridge::{Fields, Mapping, is_token, snake_case};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::glob::Glob;

/// Where the value of a section's key has names that differ between the engines. Each key states
/// its own.
#[derive(Clone, Copy)]
pub(crate) enum Names {
    Nowhere,
    /// A table by path.
    InKeys,
    /// A table by path, of paths.
    InKeysAndValues,
    /// A list of paths, or of tables of options.
    InItems,
    /// A list of the provider's settings.
    OfSettings,
    /// A list of resource types.
    OfTypes,
    InUpgrades,
    /// Values in Pulumi's shapes, which are left out. `test` runs them against Pulumi's own schema.
    Untranslatable,
}

/// In a step or its guard, the text under any other key is a path.
const STEP_VALUES: &[&str] =
    &["digest", "like", "pattern", "rust", "separator", "value", "values", "with"];

type Node<'t> = Spanned<DeValue<'t>>;

/// The blocks in which a name may lie. A wildcard leads to several.
#[derive(Clone)]
struct Place<'m>(Vec<&'m Fields>);

struct Translator<'m> {
    root: Place<'m>,
    settings: Place<'m>,
}

/// Swaps the names in a parsed file. Headings stay, since their own wildcards decide their rank.
pub(crate) fn translate(file: &mut Node<'_>, mapping: &Mapping, names_in: fn(&str) -> Names) {
    let settings = Place(vec![&mapping.settings]);
    for (key, value) in entries(file) {
        match key {
            "scope" => translate_scope(value, &settings),
            "resources" => {
                for (heading, section) in entries(value).filter(|(heading, _)| is_token(heading)) {
                    let root = Place(
                        Glob::new(heading)
                            .types_in(mapping)
                            .iter()
                            .map(|each| each.fields())
                            .collect(),
                    );
                    Translator { root, settings: settings.clone() }
                        .section(section, mapping, names_in);
                }
            }
            _ => {}
        }
    }
}

fn entries<'n, 't>(node: &'n mut Node<'t>) -> impl Iterator<Item = (&'n str, &'n mut Node<'t>)> {
    table(node)
        .into_iter()
        .flat_map(|table| table.iter_mut())
        .map(|(key, value)| (&**key.get_ref(), value))
}

fn table<'n, 't>(node: &'n mut Node<'t>) -> Option<&'n mut DeTable<'t>> {
    if let DeValue::Table(table) = node.get_mut() { Some(table) } else { None }
}

/// The node itself, or what its arrays hold.
fn each_item<'t>(node: &mut Node<'t>, edit: &mut dyn FnMut(&mut Node<'t>)) {
    match node.get_mut() {
        DeValue::Array(items) => {
            AsMut::<[Node<'t>]>::as_mut(items).iter_mut().for_each(|item| each_item(item, edit))
        }
        _ => edit(node),
    }
}

fn each_text(node: &mut Node<'_>, edit: &dyn Fn(&str) -> String) {
    each_item(node, &mut |item| {
        if let DeValue::String(text) = item.get_mut() {
            *text = Cow::Owned(edit(text));
        }
    });
}

impl<'m> Place<'m> {
    /// The path in Terraform's names, where it leads, and whether each of its names is known.
    fn follow(&self, path: &str) -> (String, Place<'m>, bool) {
        let (negation, path) = path.split_at(usize::from(path.starts_with('!')));
        let mut place = self.clone();
        let mut names = Vec::new();
        let mut is_known = true;
        for name in path.split('.') {
            let found: Vec<_> =
                place.0.iter().filter_map(|fields| fields.by_pulumi(name)).collect();
            is_known &= !found.is_empty();
            // A name that is not known is reported as it was written.
            let otherwise = || if name.contains('*') { snake_case(name) } else { name.to_owned() };
            names.push(found.first().map_or_else(otherwise, |field| field.terraform.clone()));
            place = match name {
                "**" => place.with_all_below(),
                _ if name.contains('*') => place.below(),
                _ => Place(found.iter().map(|field| field.form.fields()).collect()),
            };
        }
        (negation.to_owned() + &names.join("."), place, is_known)
    }

    fn below(&self) -> Place<'m> {
        let inner = self.0.iter().flat_map(|fields| &fields.0).map(|field| field.form.fields());
        Place(inner.filter(|fields| !fields.0.is_empty()).collect())
    }

    fn with_all_below(self) -> Place<'m> {
        let levels = std::iter::successors(Some(self), |place| {
            Some(place.below()).filter(|next| !next.0.is_empty())
        });
        Place(levels.flat_map(|place| place.0).collect())
    }
}

impl<'m> Translator<'m> {
    fn section(&self, section: &mut Node<'_>, mapping: &Mapping, names_in: fn(&str) -> Names) {
        let Some(all) = table(section) else { return };
        for (key, mut value) in std::mem::take(all) {
            match names_in(key.get_ref()) {
                Names::Nowhere => {}
                Names::InKeys => self.by_path(&mut value, &self.root, false),
                Names::InKeysAndValues => self.by_path(&mut value, &self.root, true),
                Names::InItems => {
                    self.paths(&mut value);
                    self.options(&mut value, &self.root);
                }
                Names::OfSettings => translate_scope(&mut value, &self.settings),
                Names::OfTypes => {
                    each_text(&mut value, &|token| {
                        mapping.by_token(token).map_or(token, |known| &known.name).to_owned()
                    });
                }
                Names::InUpgrades => each_item(&mut value, &mut |upgrade| self.upgrade(upgrade)),
                Names::Untranslatable => continue,
            }
            all.insert(key, value);
        }
    }

    fn paths(&self, node: &mut Node<'_>) {
        each_text(node, &|path| self.root.follow(path).0);
    }

    fn by_path(&self, node: &mut Node<'_>, place: &Place<'m>, has_paths: bool) {
        rename_keys(node, |key, value| Some(self.under_path(key, value, place, has_paths)));
    }

    /// Gives the key's other name.
    fn under_path(
        &self,
        key: &str,
        value: &mut Node<'_>,
        place: &Place<'m>,
        has_paths: bool,
    ) -> String {
        let (path, inner, _) = place.follow(key);
        if has_paths {
            self.paths(value);
        }
        if !value.get_ref().is_table() {
            self.options(value, &inner);
        }
        // As for the reader, a key that names a field is more path.
        rename_keys(value, |key, value| {
            if has_paths || key.contains('*') || inner.follow(key).2 {
                return Some(self.under_path(key, value, &inner, has_paths));
            }
            self.option(key, value, &inner);
            None
        });
        path
    }

    fn options(&self, node: &mut Node<'_>, place: &Place<'m>) {
        each_item(node, &mut |item| {
            entries(item).for_each(|(key, value)| self.option(key, value, place))
        });
    }

    /// Swaps the names in one option. `place` has the fields inside the one that the rule is about.
    fn option(&self, key: &str, value: &mut Node<'_>, place: &Place<'m>) {
        match key {
            "path" | "field" => self.paths(value),
            "setting" => each_text(value, &|path| self.settings.follow(path).0),
            "keys" => each_text(value, &|name| place.follow(name).0),
            "when" | "suffix_when" => self.by_path(value, &self.root, false),
            "element" if place.0.iter().any(|fields| !fields.0.is_empty()) => {
                self.by_path(value, place, false)
            }
            "short_for" => each_text(value, &|text| self.with_placeholders(text)),
            _ => {}
        }
    }

    fn upgrade(&self, upgrade: &mut Node<'_>) {
        // It names a release of the Pulumi package. At run time only `when` counts.
        table(upgrade).map(|all| all.remove("from"));
        for (_, part) in entries(upgrade) {
            each_item(part, &mut |step| {
                let is_template = step.get_ref().get("template").is_some();
                for (key, value) in entries(step) {
                    match key {
                        "value" if is_template => {
                            each_text(value, &|text| self.with_placeholders(text))
                        }
                        _ if STEP_VALUES.contains(&key) => {}
                        // An older release's field is in the state as the bridge would guess its
                        // name.
                        _ => each_text(value, &|path| snake_case(&self.root.follow(path).0)),
                    }
                }
            });
        }
    }

    /// Swaps each `{name}` that is a field's or a setting's.
    fn with_placeholders(&self, text: &str) -> String {
        let swap = |piece: &str| {
            let (before, name) = piece
                .strip_suffix('}')?
                .rsplit_once('{')
                .filter(|(before, _)| !before.ends_with('{'))?;
            let (path, ..) = [&self.root, &self.settings]
                .map(|place| place.follow(name))
                .into_iter()
                .find(|found| found.2)?;
            Some(format!("{before}{{{path}}}"))
        };
        text.split_inclusive('}')
            .map(|piece| swap(piece).unwrap_or_else(|| piece.to_owned()))
            .collect()
    }
}

fn translate_scope(scope: &mut Node<'_>, settings: &Place<'_>) {
    let translated = |path: &str| settings.follow(path).0;
    each_text(scope, &translated);
    each_item(scope, &mut |item| {
        for (_, name) in entries(item) {
            each_text(name, &translated);
        }
    });
}

/// Renames a table's keys. `rename` may edit the value too, and gives `None` for a key that stays.
fn rename_keys<'t>(
    node: &mut Node<'t>,
    mut rename: impl FnMut(&str, &mut Node<'t>) -> Option<String>,
) {
    let Some(all) = table(node) else { return };
    for (mut key, mut value) in std::mem::take(all) {
        // Two spellings of one field must not become one key, or a rule would be lost.
        if let Some(name) =
            rename(key.get_ref(), &mut value).filter(|name| !all.contains_key(name.as_str()))
        {
            *key.get_mut() = Cow::Owned(name);
        }
        all.insert(key, value);
    }
}
