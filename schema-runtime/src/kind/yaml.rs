//! `yaml`: layout, comments, the order of keys, and quotes around what is text in both YAML 1.1 and 1.2.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use regex::Regex;
use yaml_rust2::parser::{Event, Parser, Tag};
use yaml_rust2::scanner::TScalarStyle;

const MOST_NESTED_COLLECTIONS: usize = 128;
/// The most bytes that anchors and aliases may copy in one text.
const MOST_COPIED: usize = 4 << 20;

/// What some reader takes for a bool, a number, a date or a merge, unless it is in quotes.
static MAY_BE_NO_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"y|n|yes|no|on|off|true|false|null|<<|=|[-+]?\.(inf|nan)";
    let numbers = r"[-+]?(0[xob][0-9a-f_]+|[0-9_:]*\.?[0-9_]*(e[-+]?[0-9]+)?)";
    let dates = r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}([t\s].*)?";
    Regex::new(&format!("(?is)^({words}|{numbers}|{dates})$")).expect("the pattern is valid")
});

struct Collection {
    is_mapping: bool,
    anchor: usize,
    tag: String,
    /// The one form of each element, or of keys and values in turn.
    parts: Vec<String>,
}

pub(super) fn canonical(text: &str) -> Option<String> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    // A directive can change what anything means, and a script is no YAML even where it parses.
    if text.starts_with("#!") || text.lines().any(|line| line.starts_with('%')) {
        return None;
    }
    let (mut open, mut documents) = (Vec::<Collection>::new(), Vec::new());
    let (mut anchors, mut copied) = (HashMap::<usize, String>::new(), 0);
    let mut parser = Parser::new_from_str(text);
    loop {
        let (form, anchor) = match parser.next_token().ok()?.0 {
            Event::StreamEnd => break,
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() == MOST_NESTED_COLLECTIONS => return None,
            Event::SequenceStart(anchor, tag) => {
                open.push(Collection { is_mapping: false, anchor, tag: tag_form(tag), parts: Vec::new() });
                continue;
            }
            Event::MappingStart(anchor, tag) => {
                open.push(Collection { is_mapping: true, anchor, tag: tag_form(tag), parts: Vec::new() });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => open.pop()?.finish()?,
            // A script is one scalar to YAML, which would fold its lines.
            Event::Scalar(content, ..) if open.is_empty() && !is_null(&content) => return None,
            Event::Scalar(content, TScalarStyle::Plain, anchor, None) if is_null(&content) => ("~".into(), anchor),
            Event::Scalar(content, style, anchor, tag) => (tag_form(tag) + &scalar_form(&content, style), anchor),
            Event::Alias(anchor) => {
                let form = anchors.get(&anchor)?.clone();
                copied += form.len();
                (form, 0)
            }
            _ => continue,
        };
        if anchor != 0 {
            copied += form.len();
            anchors.insert(anchor, form.clone());
        }
        if copied > MOST_COPIED {
            return None;
        }
        open.last_mut().map_or(&mut documents, |collection| &mut collection.parts).push(form);
    }
    (!documents.is_empty()).then(|| format!("{:?}{}", header(text), documents.join("---")))
}

/// A comment in the first line says what the text is for, as `#cloud-config` does. That of a template is two lines.
fn header(text: &str) -> Vec<&str> {
    let lines = if text.starts_with("## template:") { 2 } else { 1 };
    text.lines().take(lines).filter(|line| line.starts_with('#')).collect()
}

fn tag_form(tag: Option<Tag>) -> String {
    tag.map(|tag| format!("!{:?}", (tag.handle, tag.suffix))).unwrap_or_default()
}

fn is_null(plain: &str) -> bool {
    matches!(plain, "" | "~" | "null" | "Null" | "NULL")
}

fn scalar_form(content: &str, style: TScalarStyle) -> String {
    match style {
        TScalarStyle::Plain if is_null(content) || MAY_BE_NO_TEXT.is_match(content) => format!("={content:?}"),
        _ => format!("{content:?}"),
    }
}

impl Collection {
    /// Its one form, and its anchor. Readers differ on a key that is there twice.
    fn finish(self) -> Option<(String, usize)> {
        if !self.is_mapping {
            return Some((format!("{}[{}]", self.tag, self.parts.join(",")), self.anchor));
        }
        let entries = BTreeMap::from_iter(self.parts.as_chunks().0.iter().map(|[key, value]| (key, value)));
        let spelled = Vec::from_iter(entries.iter().map(|(key, value)| format!("{key}:{value}")));
        (2 * entries.len() == self.parts.len()).then(|| (format!("{}{{{}}}", self.tag, spelled.join(",")), self.anchor))
    }
}
