//! A call's output or error, as JSON, CBOR or XML.

use serde_json::{Map, Value as Json, json};

use super::models::{Location, Member, Model, Shape};
use super::{Call, Encoding};
use crate::service::{Replied, add_header, reply};

impl Call<'_> {
    /// `output` has the members' names in the model.
    pub(super) fn success(&self, output: &Json) -> Replied {
        let Some((model, operation)) = self.modelled else { return self.encoded(200, output, "") };
        let Some(whole) = &operation.output else { return self.encoded(200, output, "") };
        let Some(shape) = model.shape_of(Some(whole)) else { return self.encoded(200, output, "") };
        let (member, content) = match &shape.payload {
            Some(name) if let Some(member) = shape.members.get(name) => (member, &output[name]),
            _ => (whole, output),
        };

        let mut xml = xml_content(model, member, content);
        if let Some(wrapper) = &whole.result_wrapper {
            xml = element(wrapper, &xml);
        }
        let is_routed = model.metadata.protocol == "rest-json";
        let json =
            if is_routed { with_wire_names(model, member, content) } else { content.clone() };
        let mut response = self.encoded(200, &json, &xml);
        for (name, member) in &shape.members {
            if let (Some(Location::Header), Some(text)) = (member.location, output[name].as_str())
                && !member.wire_name(name).to_lowercase().starts_with("content-")
                && !name.starts_with("Checksum")
            {
                add_header(&mut response, member.wire_name(name), text);
            }
        }
        response
    }

    pub(super) fn error(&self, status: u16, code: &str) -> Replied {
        let xml = element("Code", code) + &element("Message", code);
        // Clients look for it at three depths.
        let inner = element("Error", &xml);
        let everywhere = format!("{xml}{inner}{}", element("Errors", &inner));
        let mut response =
            self.encoded(status, &json!({"__type": code, "message": code}), &everywhere);
        add_header(&mut response, "x-amzn-errortype", code);
        response
    }

    fn encoded(&self, status: u16, json: &Json, xml: &str) -> Replied {
        match self.encoding {
            Encoding::Json => reply(status, "application/json", json.to_string().into()),
            Encoding::Xml => reply(status, "text/xml", element("Response", xml).into()),
            Encoding::Cbor => {
                let mut bytes = Vec::new();
                _ = ciborium::into_writer(json, &mut bytes);
                let mut response = reply(status, "application/cbor", bytes);
                add_header(&mut response, "smithy-protocol", "rpc-v2-cbor");
                response
            }
        }
    }
}

/// The members of a structure that go into the body.
fn in_body<'s>(shape: &'s Shape, value: &'s Json) -> Vec<(&'s str, &'s Member, &'s Json)> {
    let mut found = Vec::new();
    for (name, member) in shape.members.iter().filter(|(_, member)| member.location.is_none()) {
        found.extend(value.get(name).map(|value| (member.wire_name(name), member, value)));
    }
    found
}

fn with_wire_names(model: &Model, member: &Member, value: &Json) -> Json {
    let Some(shape) = model.shape_of(Some(member)) else { return value.clone() };
    match (value, &shape.member) {
        (Json::Array(items), Some(item)) => {
            items.iter().map(|each| with_wire_names(model, item, each)).collect()
        }
        (Json::Object(_), _) => {
            let mut members = Map::new();
            for (name, member, value) in in_body(shape, value) {
                members.insert(name.to_owned(), with_wire_names(model, member, value));
            }
            members.into()
        }
        _ => value.clone(),
    }
}

fn element(name: &str, content: &str) -> String {
    format!("<{name}>{content}</{name}>")
}

fn xml_content(model: &Model, member: &Member, value: &Json) -> String {
    let Some(shape) = model.shape_of(Some(member)) else { return String::new() };
    match value {
        Json::Object(_) => {
            let members = in_body(shape, value).into_iter();
            members.map(|(name, member, value)| xml_member(model, name, member, value)).collect()
        }
        Json::String(text) => text.replace('&', "&amp;").replace('<', "&lt;"),
        Json::Null | Json::Array(_) => String::new(),
        single => single.to_string(),
    }
}

fn xml_member(model: &Model, name: &str, member: &Member, value: &Json) -> String {
    let list = model.shape_of(Some(member)).and_then(|shape| Some((shape, shape.member.as_ref()?)));
    let (Json::Array(items), Some((list, item))) = (value, list) else {
        return element(name, &xml_content(model, member, value));
    };
    let is_flat = member.flattened || list.flattened;
    let item_name = item.wire_name(if is_flat { name } else { "member" });
    let items: String = items.iter().map(|each| xml_member(model, item_name, item, each)).collect();
    if is_flat { items } else { element(name, &items) }
}
