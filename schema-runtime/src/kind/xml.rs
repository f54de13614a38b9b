//! `xml`: white space between elements, the quotes and order of attributes, and line ends.

use std::collections::BTreeMap;

use xmlparser::{ElementEnd, Token, Tokenizer};

const MOST_NESTED_ELEMENTS: usize = 128;

#[derive(Default)]
struct Element<'x> {
    name: (&'x str, &'x str),
    attributes: BTreeMap<(&'x str, &'x str), String>,
    /// The one form of each child, with whether it is mere white space.
    children: Vec<(String, bool)>,
    has_elements: bool,
    /// Whether it has text of its own, or `xml:space` holds, so that white space in it is text
    /// too.
    keeps_space: bool,
    inherits_space: bool,
}

impl Element<'_> {
    fn add_markup(&mut self, form: String) {
        self.children.push((form, false));
    }

    fn finish(self) -> String {
        let keeps_space = self.keeps_space || self.inherits_space || !self.has_elements;
        let children = self.children.into_iter().filter(|(_, is_space)| keeps_space || !is_space);
        format!(
            "<{:?}{:?}{}>",
            self.name,
            self.attributes,
            String::from_iter(children.map(|(form, _)| form))
        )
    }
}

/// A document with a DTD is not read, since that can give any text another meaning.
pub(super) fn canonical(text: &str) -> Option<String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut open = Vec::new();
    let mut current = Element::default();
    let mut has_root = false;
    for token in Tokenizer::from(text.as_str()) {
        match token.ok()? {
            Token::ElementStart { prefix, local, .. } if open.len() < MOST_NESTED_ELEMENTS => {
                let name = (prefix.as_str(), local.as_str());
                let inner =
                    Element { name, inherits_space: current.inherits_space, ..Element::default() };
                open.push(std::mem::replace(&mut current, inner));
                has_root = true;
            }
            Token::Attribute { prefix, local, value, .. } => {
                let name = (prefix.as_str(), local.as_str());
                current.inherits_space |= name == ("xml", "space") && value.as_str() == "preserve";
                let value = value.replace("&quot;", "\"").replace("&apos;", "'");
                if current.attributes.insert(name, value).is_some() {
                    return None;
                }
            }
            Token::ElementEnd { end: ElementEnd::Open, .. } => {}
            Token::ElementEnd { end, .. } => {
                if matches!(end, ElementEnd::Close(prefix, local) if (prefix.as_str(), local.as_str()) != current.name)
                {
                    return None;
                }
                let finished = std::mem::replace(&mut current, open.pop()?).finish();
                current.add_markup(finished);
                current.has_elements = true;
            }
            Token::Text { text } => {
                let is_space = text.trim_ascii().is_empty();
                current.keeps_space |= !is_space;
                current.children.push((format!("{:?}", text.as_str()), is_space));
            }
            Token::Cdata { text, .. } => {
                current.keeps_space = true;
                current.children.push((format!("[{:?}", text.as_str()), false));
            }
            Token::Comment { span, .. } | Token::ProcessingInstruction { span, .. } => {
                current.add_markup(format!("!{:?}", span.as_str()));
            }
            Token::Declaration { version, encoding, standalone, .. } => {
                current.add_markup(format!(
                    "?{:?}",
                    (version.as_str(), encoding.map(|name| name.as_str()), standalone)
                ));
            }
            _ => return None,
        }
    }
    (has_root && open.is_empty()).then(|| current.finish())
}
