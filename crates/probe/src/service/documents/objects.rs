//! Documents as a service would return them: what was sent, and the members that it adds.

use serde_json::{Value as Json, json};

use super::is_versioned;
use super::store::merge;
use crate::service::request::unescaped;
use crate::service::{Request, Scene, Source};

/// The IDs of listed objects lie past those that a create uses up.
const FIRST_LISTED: u32 = 300;

fn id(scene: &Scene, number: u32) -> Json {
    if scene.script.has_numeric_ids { number.into() } else { number.to_string().into() }
}

fn last_step(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// `path`, less all up to the API's version.
fn relative(path: &str) -> String {
    let steps: Vec<_> = path.trim_matches('/').split('/').collect();
    let is_version = |step: &&str| {
        step.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let start = steps.iter().position(is_version).map_or(0, |at| at + 1);
    unescaped(&steps[start..].join("/"))
}

/// The object at the request's own path, which holds `body`.
pub(super) fn at(scene: &mut Scene, request: &Request, source: Source, body: &Json) -> Json {
    let name = unescaped(last_step(&request.path));
    let mut object = if is_versioned(request) {
        json!({
            "id": unescaped(&request.path),
            "name": name,
            "location": scene.documents.inventor.text(source),
            "properties": {"provisioningState": "Succeeded"},
        })
    } else if let Some(listed) = listed_with_id(scene, &name) {
        listed
    } else {
        let number = scene.documents.inventor.number(source);
        json!({
            "id": id(scene, number),
            "name": name,
            "selfLink": format!("https://{}{}", request.header("host").unwrap_or_default(), request.path),
        })
    };
    let members =
        if matches!(source, Source::Found) { scene.stand_ins.first() } else { Some(body) };
    if let Some(members) = members.filter(|members| !members.is_null()) {
        merge(&mut object, members);
    }
    object
}

fn listed(scene: &Scene, position: usize) -> Json {
    let number = scene.documents.inventor.nth_number(Source::Found, FIRST_LISTED + position as u32);
    let mut object = scene.documents.listed[position].clone();
    object["id"] = id(scene, number);
    object
}

fn listed_with_id(scene: &Scene, wanted: &str) -> Option<Json> {
    let mut all = (0..scene.documents.listed.len()).map(|position| listed(scene, position));
    all.find(|object| object["id"].to_string().trim_matches('"') == wanted)
}

/// An object of each sort for each input, which has what the request's query asks for. Those of
/// earlier inputs are still there.
pub(super) fn of_inputs(scene: &mut Scene, request: &Request) -> Vec<Json> {
    let sorts = if scene.stand_ins.is_empty() { vec![json!({})] } else { scene.stand_ins.clone() };
    let mut positions = Vec::new();
    for input in scene.inputs.clone() {
        for mut object in sorts.clone() {
            object["name"] = input.as_str().into();
            // Numbers and flags are for paging.
            let is_text = |value: &str| serde_json::from_str::<Json>(value).is_err();
            for (name, value) in request.query.iter().filter(|(_, value)| is_text(value)) {
                object[name] = value.as_str().into();
            }
            let known = &mut scene.documents.listed;
            let position = known.iter().position(|each| *each == object).unwrap_or(known.len());
            if position == known.len() {
                known.push(object);
            }
            positions.push(position);
        }
    }
    let earlier =
        Vec::from_iter((0..scene.documents.listed.len()).filter(|at| !positions.contains(at)));
    positions.into_iter().chain(earlier).map(|position| listed(scene, position)).collect()
}

/// Makes a child, and gives it with its location.
pub(super) fn post(scene: &mut Scene, request: &Request) -> (String, Json) {
    let collection = request.location().trim_end_matches('/').to_owned();
    let number = scene.documents.inventor.number(Source::Assigned);
    let own_name = chosen_name(request).unwrap_or_else(|| number.to_string());
    let mut object = json!({
        "id": id(scene, number),
        "name": format!("{}/{own_name}", relative(&request.path)),
    });
    if let Json::Object(sent) = &request.body {
        // A client may send the members that it expects back, with nothing in them.
        for (name, value) in sent.iter().filter(|(_, value)| **value != "" && !value.is_null()) {
            object[name] = value.clone();
        }
    }

    let location = format!("{collection}/{number}");
    scene.documents.put(&location, object.clone());
    // Any of its texts may be the one by which it is read.
    for text in request.parameters().values() {
        scene.documents.add_alias(&format!("{collection}/{}", last_step(text)), &location);
    }
    (location, object)
}

/// The name that a request asks for: `diskId` in its query, or in a body that is posted to `disks`.
fn chosen_name(request: &Request) -> Option<String> {
    let noun_of = |name: &str| {
        let name = name.replace('_', "").to_lowercase();
        name.strip_suffix("id").filter(|noun| !["", "request"].contains(noun)).map(str::to_owned)
    };
    if let Some((_, name)) = request.query.iter().find(|(key, _)| noun_of(key).is_some()) {
        return Some(name.clone());
    }
    let collection = last_step(&request.path).to_lowercase();
    let (_, name) = request.body.as_object()?.iter().find(|(key, _)| {
        noun_of(key).is_some_and(|noun| collection.trim_end_matches('s').ends_with(&noun))
    })?;
    name.as_str().map(str::to_owned)
}
