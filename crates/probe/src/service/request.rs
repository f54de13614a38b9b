//! A request to the stub, with its body read whatever the encoding.

use std::collections::BTreeMap;

use http::header::CONTENT_TYPE;
use http::{HeaderMap, Method};
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value as Json};
use xmlparser::{ElementEnd, Token, Tokenizer};

/// Texts by the names of the places that have them.
pub(crate) type Parts = BTreeMap<String, String>;

pub(crate) struct Request {
    pub(super) method: Method,
    /// `None` for the stub's own.
    pub(super) host: Option<String>,
    /// As it was sent, with its escapes.
    pub(super) path: String,
    pub(super) query: Parts,
    pub(super) headers: HeaderMap,
    pub(super) body: Json,
}

impl Request {
    pub(crate) fn new(head: http::request::Parts, host: Option<String>, body: &[u8]) -> Request {
        let query = head.uri.query().unwrap_or_default();
        let mut request = Request {
            method: head.method,
            host,
            path: head.uri.path().to_owned(),
            query: form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
            headers: head.headers,
            body: Json::Null,
        };
        request.body = document(request.header(CONTENT_TYPE.as_str()).unwrap_or_default(), body);
        request
    }

    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// Its host, unless that is the stub, and its path.
    pub(super) fn location(&self) -> String {
        format!("{}{}", self.host.as_deref().unwrap_or_default(), self.path)
    }

    /// The values in its query and its body.
    pub(super) fn parameters(&self) -> Parts {
        let mut parts = Parts::new();
        for (name, value) in &self.query {
            parts.insert(format!("?{name}"), value.clone());
        }
        flatten(&self.body, "", &mut parts);
        parts
    }
}

pub(super) fn unescaped(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// Adds each single value in `document`, under its dotted path.
pub(super) fn flatten(document: &Json, path: &str, parts: &mut Parts) {
    match document {
        Json::Null => {}
        Json::Object(members) => {
            for (name, member) in members {
                flatten(member, &format!("{path}.{name}"), parts);
            }
        }
        Json::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                flatten(item, &format!("{path}.{index}"), parts);
            }
        }
        Json::String(text) => _ = parts.insert(path.to_owned(), text.clone()),
        other => _ = parts.insert(path.to_owned(), other.to_string()),
    }
}

fn document(content_type: &str, body: &[u8]) -> Json {
    let text = String::from_utf8_lossy(body);
    if body.is_empty() {
        Json::Null
    } else if let Ok(json) = serde_json::from_slice(body) {
        json
    } else if content_type.contains("form-urlencoded") {
        form_urlencoded::parse(body).into_owned().collect()
    } else if content_type.contains("cbor") {
        ciborium::from_reader(body).map_or(Json::Null, from_cbor)
    } else if text.starts_with('<') {
        from_xml(&text)
    } else {
        text.into()
    }
}

fn from_cbor(value: ciborium::Value) -> Json {
    match value {
        ciborium::Value::Tag(_, inner) => from_cbor(*inner),
        ciborium::Value::Array(items) => items.into_iter().map(from_cbor).collect(),
        ciborium::Value::Map(entries) => {
            let entry = |(name, value): (ciborium::Value, _)| {
                (name.into_text().unwrap_or_default(), from_cbor(value))
            };
            entries.into_iter().map(entry).collect()
        }
        single => serde_json::to_value(single).unwrap_or_default(),
    }
}

/// Each element's text, under the path of the elements around it. A repeated one is numbered.
fn from_xml(text: &str) -> Json {
    let mut members = Map::new();
    let mut open = Vec::new();
    for token in Tokenizer::from(text).map_while(Result::ok) {
        match token {
            Token::ElementStart { local, .. } => open.push(local.as_str()),
            Token::ElementEnd { end: ElementEnd::Close(..) | ElementEnd::Empty, .. } => {
                open.pop();
            }
            Token::Text { text } if !text.trim().is_empty() => {
                let mut path = open.join(".");
                if members.contains_key(&path) {
                    path = format!("{path}.{}", members.len());
                }
                members.insert(path, text.as_str().into());
            }
            _ => {}
        }
    }
    members.into()
}
