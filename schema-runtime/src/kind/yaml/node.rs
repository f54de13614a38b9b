//! The one form of each scalar and collection.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use yaml_rust2::parser::Tag;
use yaml_rust2::scanner::TScalarStyle;

/// What some reader takes for a bool, a number, a date or a merge, unless it is in quotes.
static MAY_BE_NO_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"y|n|yes|no|on|off|true|false|null|<<|=|[-+]?\.(inf|nan)";
    let numbers = r"[-+]?(0[xob][0-9a-f_]+|[0-9_:]*\.?[0-9_]*(e[-+]?[0-9]+)?)";
    let dates = r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}([t\s].*)?";
    Regex::new(&format!("(?is)^({words}|{numbers}|{dates})$")).expect("the pattern is valid")
});

/// A scalar, or a collection that has ended.
#[derive(Clone)]
pub(super) struct Node {
    pub(super) form: String,
    as_key: Key,
}

/// Which other keys of a mapping some reader may take this one for.
#[derive(Clone)]
enum Key {
    /// A scalar that is text to every reader.
    Text,
    /// A whole number in its usual digits, quoted or not, which no other such number equals.
    Digits(String),
    /// Any that is no plain text, as `on` may be `true`, and `0x1` may be `1`.
    Typed,
    /// Any at all: it is a merge, has a tag, or is a collection.
    Any,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Sequence,
    Mapping,
}

/// A collection that is being read.
pub(super) struct Collection {
    shape: Shape,
    anchor: usize,
    tag: String,
    /// Its elements, or its keys and values in turn.
    parts: Vec<Node>,
}

pub(super) fn is_null(plain: &str) -> bool {
    matches!(plain, "" | "~" | "null" | "Null" | "NULL")
}

fn tag_form(tag: Option<Tag>) -> String {
    tag.map(|tag| format!("!{:?}", (tag.handle, tag.suffix))).unwrap_or_default()
}

impl Node {
    pub(super) fn scalar(content: String, style: TScalarStyle, tag: Option<Tag>) -> Node {
        let is_plain = style == TScalarStyle::Plain;
        if is_plain && tag.is_none() && is_null(&content) {
            return Node { form: "~".into(), as_key: Key::Typed };
        }
        let looks_typed = is_null(&content) || MAY_BE_NO_TEXT.is_match(&content);
        let mark = if is_plain && looks_typed { "=" } else { "" };
        let has_tag = tag.is_some();
        let form = format!("{}{mark}{content:?}", tag_form(tag));
        let as_key = if has_tag || content == "<<" {
            Key::Any
        } else if content.parse::<u32>().is_ok_and(|number| number.to_string() == content) {
            Key::Digits(content)
        } else if looks_typed {
            Key::Typed
        } else {
            Key::Text
        };
        Node { form, as_key }
    }
}

impl Collection {
    pub(super) fn new(shape: Shape, anchor: usize, tag: Option<Tag>) -> Collection {
        Collection { shape, anchor, tag: tag_form(tag), parts: Vec::new() }
    }

    pub(super) fn push(&mut self, node: Node) {
        self.parts.push(node);
    }

    /// Its node and its anchor, unless a key is there twice: readers differ on what that means.
    pub(super) fn finish(self) -> Option<(Node, usize)> {
        let form = match self.shape {
            Shape::Sequence => {
                let elements: Vec<_> = self.parts.into_iter().map(|node| node.form).collect();
                format!("{}[{}]", self.tag, elements.join(","))
            }
            Shape::Mapping => format!("{}{{{}}}", self.tag, self.entries()?.join(",")),
        };
        Some((Node { form, as_key: Key::Any }, self.anchor))
    }

    fn entries(&self) -> Option<Vec<String>> {
        let mut seen = HashSet::new();
        let mut keys = Vec::new();
        let mut entries = Vec::new();
        for [key, value] in self.parts.as_chunks().0 {
            if !seen.insert(&key.form) {
                return None;
            }
            keys.push(&key.as_key);
            entries.push(format!("{}:{}", key.form, value.form));
        }
        // Of two spellings of one key the last one wins, so there the order counts.
        if !may_repeat_a_key(&keys) {
            entries.sort_unstable();
        }
        Some(entries)
    }
}

fn may_repeat_a_key(keys: &[&Key]) -> bool {
    let mut numbers = HashSet::new();
    let mut typed = 0;
    for key in keys {
        match key {
            Key::Text => {}
            Key::Digits(digits) if numbers.insert(digits) => {}
            Key::Typed => typed += 1,
            Key::Digits(_) | Key::Any => return true,
        }
    }
    typed > 0 && typed + numbers.len() > 1
}
