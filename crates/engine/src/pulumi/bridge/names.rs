//! The names that a bridge gives to fields, where its mapping states none.

/// Endings with a plural of their own. The first that fits counts.
const ENDINGS: &[(&str, &str)] = &[
    ("media", "media"),
    ("matrix", "matrices"),
    ("vertex", "vertices"),
    ("index", "indices"),
    ("person", "people"),
    ("child", "children"),
    ("man", "men"),
    ("alias", "aliases"),
    ("radius", "radii"),
    ("focus", "foci"),
    ("virus", "viri"),
    ("axis", "axes"),
    ("sis", "ses"),
    ("tum", "ta"),
    ("ium", "ia"),
    ("us", "uses"),
    ("ss", "sses"),
    ("s", "s"),
    ("x", "xes"),
    ("ch", "ches"),
    ("sh", "shes"),
    ("lf", "lves"),
    ("rf", "rves"),
    ("ef", "eves"),
    ("ffe", "ffes"),
    ("fe", "ves"),
];
/// These have no plural, where they are the whole name.
const UNCOUNTED: &[&str] = &["equipment", "information"];

pub(super) fn plural(name: &str) -> String {
    if UNCOUNTED.contains(&name) {
        return name.to_owned();
    }
    for (singular, plural) in ENDINGS {
        if let Some(stem) = name.strip_suffix(singular) {
            return [stem, plural].concat();
        }
    }
    match name.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'i', 'o', 'u', 'y']) => format!("{stem}ies"),
        _ => format!("{name}s"),
    }
}

/// Underscores at either end stay.
pub(super) fn camel_case(name: &str) -> String {
    let words = name.trim_start_matches('_');
    let mut result = name[..name.len() - words.len()].to_owned();
    for (position, word) in words.split('_').enumerate() {
        let mut letters = word.chars();
        result.extend(
            letters
                .next()
                .map(|first| if position == 0 { first } else { first.to_ascii_uppercase() }),
        );
        result.extend(letters);
    }
    if words.ends_with('_') {
        result.push('_');
    }
    result
}

pub fn snake_case(name: &str) -> String {
    let mut result = String::new();
    for (position, letter) in name.char_indices() {
        if letter.is_ascii_uppercase() && position > 0 {
            result.push('_');
        }
        result.push(letter.to_ascii_lowercase());
    }
    result
}
