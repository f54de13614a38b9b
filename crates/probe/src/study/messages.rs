//! What the errors of the two plugin SDKs and their stock validators say. Any other text says
//! nothing.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Relation {
    /// The field that reports it excludes each of the others.
    Excludes,
    /// The field that reports it needs each of the others.
    Needs,
    ExactlyOne,
    AtLeastOne,
    /// Each excludes each.
    AtMostOne,
    /// Each needs each.
    AllOrNone,
}

/// In each, the group is the list of the other fields.
const RELATIONS: &[(Relation, &str)] = &[
    (Relation::Excludes, r#"": conflicts with (\S+)"#),
    (Relation::Excludes, r#"Attribute "(.+?)" cannot be specified when "\S+" is specified"#),
    (Relation::Needs, r#"": all of `(.+?)` must be specified"#),
    (Relation::Needs, r#"Attribute "(.+?)" must be specified when "\S+" is specified"#),
    (Relation::ExactlyOne, r#"": only one of `(.+?)` can be specified"#),
    (Relation::ExactlyOne, r"specified when one \(and only one\) of \[(.+)\] is required"),
    (Relation::ExactlyOne, r"Exactly one of these attributes must be configured: \[(.+)\]"),
    (Relation::AtLeastOne, r#"": one of `(.+?)` must be specified"#),
    (Relation::AtLeastOne, r"At least one attribute out of \[(.+)\] must be specified"),
    (Relation::AtLeastOne, r"At least one of these attributes must be configured: \[(.+)\]"),
    (Relation::AtMostOne, r"These attributes cannot be configured together: \[(.+)\]"),
    (Relation::AllOrNone, r"These attributes must be configured together: \[(.+)\]"),
];

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns in this file are valid")
}

/// The relation that an error reports, and the paths that it names.
pub(super) fn relation(text: &str) -> Option<(Relation, Vec<String>)> {
    static ALL: LazyLock<Vec<Regex>> =
        LazyLock::new(|| RELATIONS.iter().map(|(_, pattern)| regex(pattern)).collect());
    let mut patterns = RELATIONS.iter().zip(&*ALL);
    let (relation, found) =
        patterns.find_map(|((relation, _), pattern)| Some((*relation, pattern.captures(text)?)))?;
    Some((relation, paths(&found[1])))
}

/// The field whose key an error of the older SDK starts with. Its own path stops at the first set.
pub(super) fn reporter(text: &str) -> Option<String> {
    static KEY: LazyLock<Regex> = LazyLock::new(|| regex(r#"(?m)^"([\w.]+)": "#));
    paths(&KEY.captures(text)?[1]).pop()
}

/// Reads `a.0.b,a[0].c.<.d` as `a.b` and `a.d`.
fn paths(list: &str) -> Vec<String> {
    static ELEMENT: LazyLock<Regex> = LazyLock::new(|| regex(r"\[Value\(.*?\)\]|\[[^\[\]]*\]"));
    let mut paths = Vec::new();
    for written in ELEMENT.replace_all(list, ".0").split(',') {
        let mut steps = Vec::new();
        for step in written.trim().split('.') {
            if step == "<" { _ = steps.pop() } else { steps.push(step) }
        }
        steps.retain(|step| step.parse::<u64>().is_err());
        paths.push(steps.join("."));
    }
    paths
}

/// `text`, with `a.0.b`, `a[0].b` and `a[Value(…)].b` as `a.b`.
pub(super) fn without_elements(text: &str) -> String {
    static ELEMENT: LazyLock<Regex> = LazyLock::new(|| regex(r"(?:\.0|\[0\]|\[Value\(.*?\)\])\."));
    ELEMENT.replace_all(text, ".").into_owned()
}

/// The members of the enum that an error lists, sorted.
pub(super) fn listed_values(text: &str) -> Vec<String> {
    static LIST: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?i)(?:one of|valid values(?: are)?):? \[(.*?)\](?:,|$|\s)"));
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| regex(r#""\\"(.*?)\\""|"(.*?)""#));
    let Some(list) = LIST.captures(text).and_then(|found| found.get(1)).map(|list| list.as_str())
    else {
        return Vec::new();
    };
    let mut values: Vec<_> = match list.starts_with('"') {
        true => QUOTED.captures_iter(list).map(|found| found.extract::<1>().1[0]).collect(),
        false => list.split([' ', ',']).collect(),
    };
    values.retain(|value| !value.is_empty());
    values.sort_unstable();
    values.dedup();
    values.into_iter().map(String::from).collect()
}

/// The whole numbers that an error names, such as the ends of a range, the least first.
pub(super) fn numbers(text: &str) -> Vec<i64> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| regex(r"(?:^|[^\w.])(\d+)"));
    let mut numbers: Vec<_> =
        NUMBER.captures_iter(text).filter_map(|found| found[1].parse().ok()).collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

/// The ID that an error quotes on a line of its own, as an example of a valid one.
pub(super) fn example_id(text: &str) -> Option<&str> {
    text.lines()
        .filter_map(|line| line.trim().strip_prefix("> "))
        .find(|quoted| quoted.starts_with('/'))
}

/// Where `text` first has `name` as a whole word.
pub(super) fn mention(text: &str, name: &str) -> Option<usize> {
    let is_in_a_word = |c: char| c.is_alphanumeric() || c == '_';
    let stands_alone = |at: &usize| {
        !text[..*at].ends_with(is_in_a_word) && !text[at + name.len()..].starts_with(is_in_a_word)
    };
    text.match_indices(name).map(|(at, _)| at).find(stands_alone)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relations_name_their_fields_without_elements() {
        for (text, wanted, fields) in [
            (r#""a": conflicts with b.0.c"#, Relation::Excludes, "b.c"),
            (
                r#""a": only one of `a,b` can be specified, but `a,b` were specified."#,
                Relation::ExactlyOne,
                "a b",
            ),
            (r#""x.0.a": one of `x.0.a,x.0.b` must be specified"#, Relation::AtLeastOne, "x.a x.b"),
            (r#""a": all of `a,b` must be specified"#, Relation::Needs, "a b"),
            (
                r#"Attribute "x[0].b" must be specified when "x[0].a" is specified"#,
                Relation::Needs,
                "x.b",
            ),
            (
                "No attribute specified when one (and only one) of [x[0].a.<.b,c] is required",
                Relation::ExactlyOne,
                "x.b c",
            ),
            (
                r#"At least one attribute out of [x[Value({"a":[1,2]})].a.<.b] must be specified"#,
                Relation::AtLeastOne,
                "x.b",
            ),
        ] {
            let (found, paths) = relation(text).unwrap();
            assert_eq!((found, paths.join(" ").as_str()), (wanted, fields), "{text}");
        }
        assert_eq!(relation(r#"Attribute "b" cannot be specified when "a" is "hot""#), None);
    }

    #[test]
    fn enums_are_read_quoted_or_not() {
        for text in [
            r#"expected a to be one of ["Two Words" "B" ""], got probea"#,
            r#"Attribute a value must be one of: ["\"Two Words\"" "\"B\""], got: "probea""#,
        ] {
            assert_eq!(listed_values(text), ["B", "Two Words"]);
        }
        assert_eq!(listed_values("Valid Values: [b a]"), ["a", "b"]);
        assert!(listed_values("expected a to be short").is_empty());
    }

    #[test]
    fn an_index_is_no_bound() {
        assert_eq!(
            numbers("expected rule.0.ipv4 to be in the range (10 - 99), got 2"),
            [2, 10, 99]
        );
    }

    #[test]
    fn a_mention_is_a_whole_word() {
        assert_eq!(mention("disk_size needs `size`", "size"), Some(17));
        assert_eq!(mention("sizes", "size"), None);
    }
}
