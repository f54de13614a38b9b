//! The diff that the engine makes of old and new inputs where a provider has none. It cannot be
//! given other inputs to compare, so this is its answer for those.

use std::collections::BTreeSet;

use schema_plugin::pulumi::messages::{Changes, DiffKind, DiffResponse, PropertyDiff};
use schema_runtime::value::tagged::TAG as PULUMI_TAG;
use schema_runtime::{Map, Value};

pub(super) fn between(old: &Map, new: &Map) -> DiffResponse {
    let mut diff = DiffResponse { has_detailed_diff: true, ..DiffResponse::default() };
    for name in names(old, new) {
        let start = diff.detailed_diff.len();
        note(&path_to("", name), old.get(name), new.get(name), &mut diff);
        diff.diffs.extend((diff.detailed_diff.len() > start).then(|| name.clone()));
    }
    diff.set_changes(if diff.diffs.is_empty() { Changes::None } else { Changes::Some });
    diff
}

fn names<'m>(old: &'m Map, new: &'m Map) -> BTreeSet<&'m String> {
    old.keys().chain(new.keys()).collect()
}

/// The engine matches `replaceOnChanges` against these paths.
fn note(path: &str, old: Option<&Value>, new: Option<&Value>, diff: &mut DiffResponse) {
    let kind = match (old.filter(|old| !old.is_null()), new.filter(|new| !new.is_null())) {
        (None, None) => return,
        (None, Some(_)) => DiffKind::Add,
        (Some(_), None) => DiffKind::Delete,
        // The paths inside a secret would show its keys.
        (Some(Value::Map(old)), Some(Value::Map(new)))
            if !old.contains_key(PULUMI_TAG) && !new.contains_key(PULUMI_TAG) =>
        {
            return names(old, new)
                .iter()
                .for_each(|name| note(&path_to(path, name), old.get(*name), new.get(*name), diff));
        }
        (Some(Value::List(old)), Some(Value::List(new))) => {
            return (0..old.len().max(new.len()))
                .for_each(|at| note(&format!("{path}[{at}]"), old.get(at), new.get(at), diff));
        }
        (Some(old), Some(new))
            if old.without_marks() == new.without_marks()
                && !new.holds(|part| *part == Value::Unknown) =>
        {
            return;
        }
        (Some(_), Some(_)) => DiffKind::Update,
    };
    diff.detailed_diff
        .insert(path.to_owned(), PropertyDiff { kind: kind.into(), is_of_inputs: true });
}

fn path_to(outer: &str, name: &str) -> String {
    let is_word = name.chars().all(|each| each.is_ascii_alphanumeric() || each == '_')
        && name.starts_with(|first: char| !first.is_ascii_digit());
    match (is_word, outer) {
        (true, "") => name.to_owned(),
        (true, _) => format!("{outer}.{name}"),
        (false, _) => format!("{outer}[\"{}\"]", name.replace('"', "\\\"")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_has_a_path_for_each_change_and_none_inside_a_secret() {
        let [old, new] = [
            r#"{"a": 1, "b": {"c.d": 1, "e": [1]}, "s": {"$secret": {"key": 1}}, "t": {"$secret": 1}, "n": null}"#,
            r#"{"a": 1, "b": {"e": [1, 2]}, "s": {"$secret": {"key": 2}}, "t": 1, "u": {"$unknown": true}}"#,
        ]
        .map(|json| Value::from_json(json).unwrap().as_map().unwrap().clone());
        let diff = between(&old, &new);
        let found: Vec<_> =
            diff.detailed_diff.iter().map(|(path, each)| (path.as_str(), each.kind())).collect();
        let expected = [
            ("b.e[1]", DiffKind::Add),
            (r#"b["c.d"]"#, DiffKind::Delete),
            ("s", DiffKind::Update),
            ("u", DiffKind::Add),
        ];
        assert_eq!(
            (found, diff.diffs.join(" "), diff.changes()),
            (expected.into(), "b s u".into(), Changes::Some)
        );
        assert_eq!(between(&old, &old).changes(), Changes::None);
    }
}
