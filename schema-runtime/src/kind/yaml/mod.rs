//! `yaml`: layout, comments, the order of keys, and quotes around what is text in both YAML 1.1 and
//! 1.2.

mod node;

use std::collections::HashMap;

use node::{Collection, Node, Shape, is_null};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

const MOST_NESTED_COLLECTIONS: usize = 128;
/// The most bytes that anchors and aliases may copy in one text.
const MOST_COPIED: usize = 4 << 20;
const NO_ANCHOR: usize = 0;

pub(super) fn canonical(text: &str) -> Option<String> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    // A directive can change what anything means, and a script is no YAML even where it parses.
    if text.starts_with("#!") || text.split(['\n', '\r']).any(|line| line.starts_with('%')) {
        return None;
    }
    if text.contains(is_read_in_several_ways) {
        return None;
    }
    let events = events(text)?;
    if ends_in_blank_block_scalar(&events) {
        return None;
    }
    let cut_short = scalar_without_line_end(text, &events);
    let mut open: Vec<Collection> = Vec::new();
    let mut documents = Vec::new();
    let mut anchors: HashMap<usize, Node> = HashMap::new();
    let mut copied = 0;
    for (position, event) in events.into_iter().enumerate() {
        let (mut node, anchor) = match event {
            Event::SequenceStart(anchor, tag) => {
                open.push(Collection::new(Shape::Sequence, anchor, tag));
                continue;
            }
            Event::MappingStart(anchor, tag) => {
                open.push(Collection::new(Shape::Mapping, anchor, tag));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => open.pop()?.finish()?,
            // A script is one scalar to YAML, which would fold its lines.
            Event::Scalar(content, ..) if open.is_empty() && !is_null(&content) => return None,
            Event::Scalar(content, style, anchor, tag) => {
                (Node::scalar(content, style, tag), anchor)
            }
            Event::Alias(anchor) => {
                let node = anchors.get(&anchor)?.clone();
                copied += node.form.len();
                (node, NO_ANCHOR)
            }
            _ => continue,
        };
        if cut_short == Some(position) {
            // That line may be the scalar's, or a comment after it.
            node.form += &format!("(no line end after {:?})", text.rsplit(['\n', '\r']).next());
        }
        if anchor != NO_ANCHOR {
            copied += node.form.len();
            anchors.insert(anchor, node.clone());
        }
        if copied > MOST_COPIED {
            return None;
        }
        match open.last_mut() {
            Some(collection) => collection.push(node),
            None => documents.push(node.form),
        }
    }
    (!documents.is_empty()).then(|| format!("{:?}{}", header(text), documents.join("---")))
}

/// Whether readers stop at this character, refuse it, or disagree on whether it ends a line.
fn is_read_in_several_ways(character: char) -> bool {
    let is_layout = matches!(character, '\t' | '\n' | '\r');
    character.is_control() && !is_layout
        || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

/// The parser's events, unless the text is no YAML or is nested too deeply.
fn events(text: &str) -> Option<Vec<Event>> {
    let mut parser = Parser::new_from_str(text);
    let mut events = Vec::new();
    let mut depth = 0;
    loop {
        let (event, _) = parser.next_token().ok()?;
        match event {
            Event::StreamEnd => return Some(events),
            Event::SequenceStart(..) | Event::MappingStart(..)
                if depth == MOST_NESTED_COLLECTIONS =>
            {
                return None;
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => depth += 1,
            Event::SequenceEnd | Event::MappingEnd => depth = depth.checked_sub(1)?,
            _ => {}
        }
        events.push(event);
    }
}

/// Our parser gives such a scalar a line end that libyaml does not.
fn ends_in_blank_block_scalar(events: &[Event]) -> bool {
    let last = events.iter().rfind(|event| matches!(event, Event::Scalar(..)));
    matches!(last, Some(Event::Scalar(content, TScalarStyle::Literal | TScalarStyle::Folded, ..)) if content.trim().is_empty())
}

/// The position of a block scalar that may end with the text, in the middle of a line.
///
/// Our parser gives it a last line end all the same, and libyaml does not.
fn scalar_without_line_end(text: &str, events: &[Event]) -> Option<usize> {
    if text.ends_with(['\n', '\r']) {
        return None;
    }
    let last = events
        .iter()
        .rposition(|event| matches!(event, Event::Scalar(content, ..) if !content.is_empty()))?;
    let Event::Scalar(content, TScalarStyle::Literal | TScalarStyle::Folded, ..) = &events[last]
    else {
        return None;
    };
    content.ends_with('\n').then_some(last)
}

/// The comment in the first line, which says what the text is for, as `#cloud-config` does. A
/// template's has two lines.
fn header(text: &str) -> Vec<&str> {
    let lines = if text.starts_with("## template:") { 2 } else { 1 };
    text.lines().take(lines).filter(|line| line.starts_with('#')).collect()
}
