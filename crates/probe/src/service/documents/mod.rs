//! A REST API: PUT replaces a document, PATCH merges into one, and POST makes a child.
//!
//! It follows two common sets of conventions. In one, each request has an `api-version`, a
//! document's `id` is its path, and a header leads to the operation. In the other, `name` is the
//! path, a reply may be an operation, and `:verb` after a path is a method of its own.

mod objects;
mod store;

use http::Method;
use serde_json::{Value as Json, json};
pub(crate) use store::Documents;
use store::merge;

use super::{Answer, Replied, Request, Scene, Source, add_header, reply};

pub(super) const VERSION_PARAMETER: &str = "api-version";
const OPERATION_PATH: &str = "/finished-operation";
const READING_VERBS: [&str; 6] = ["get", "list", "check", "search", "fetch", "lookup"];
const POLICY_VERBS: [&str; 2] = ["getIamPolicy", "setIamPolicy"];

const OF_A_STORED: &[Answer] = &[Answer::Object];
const BEFORE_A_WRITE: &[Answer] =
    &[Answer::Missing, Answer::Object, Answer::List, Answer::ListOfInputs];
/// A provider drops the state of an object that it has just made and cannot find.
const AFTER_A_WRITE: &[Answer] =
    &[Answer::Refused, Answer::Object, Answer::Missing, Answer::List, Answer::ListOfInputs];
const OF_A_VERSIONED_WRITE: &[Answer] =
    &[Answer::Status(200), Answer::Status(201), Answer::Status(202), Answer::Status(204)];
const OF_A_WRITE: &[Answer] = &[
    Answer::Done,
    Answer::Operation,
    Answer::Status(201),
    Answer::Status(200),
    Answer::Stump,
    Answer::Status(204),
    Answer::List,
];

pub(super) fn is_write(request: &Request) -> bool {
    let verb = request.path.rsplit(['/', ':']).next().unwrap_or_default();
    let is_reading = |start: &&str| {
        let rest = verb.strip_prefix(start);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(char::is_uppercase))
    };
    match request.method {
        Method::GET | Method::HEAD | Method::OPTIONS => false,
        Method::POST => !READING_VERBS.iter().any(is_reading),
        _ => true,
    }
}

fn is_versioned(request: &Request) -> bool {
    request.query.contains_key(VERSION_PARAMETER)
}

/// Where the policy lies that a request reads or sets.
fn policy_location(request: &Request) -> Option<String> {
    let location = request.location();
    let owner = POLICY_VERBS.iter().find_map(|verb| location.strip_suffix(verb))?;
    Some(format!("{owner}:policy"))
}

pub(super) fn choices(
    documents: &Documents,
    request: &Request,
    follows_a_write: bool,
) -> &'static [Answer] {
    if is_write(request) {
        if is_versioned(request) { OF_A_VERSIONED_WRITE } else { OF_A_WRITE }
    } else if documents.get(&request.location()).is_some() || policy_location(request).is_some() {
        OF_A_STORED
    } else if follows_a_write {
        AFTER_A_WRITE
    } else {
        BEFORE_A_WRITE
    }
}

/// The reply to a client that asks how its operation is doing.
pub(super) fn poll(request: &Request) -> Option<Replied> {
    (request.path == OPERATION_PATH).then(|| json_reply(200, &json!({"status": "Succeeded"})))
}

fn json_reply(status: u16, body: &Json) -> Replied {
    let body = if status == 204 { Vec::new() } else { body.to_string().into() };
    let mut response = reply(status, "application/json", body);
    add_header(&mut response, "retry-after", "0");
    response
}

/// An object that fits any client, since it has nothing but its name.
pub(super) fn anything(request: &Request) -> Replied {
    json_reply(200, &json!({"name": request.path.rsplit('/').next()}))
}

pub(super) fn read(scene: &mut Scene, request: &Request, answer: Answer) -> Replied {
    if let Some(location) = policy_location(request) {
        return json_reply(200, scene.documents.get(&location).unwrap_or(&json!({})));
    }
    let location = request.location();
    let body = match (answer, scene.documents.get(&location)) {
        (_, Some(stored)) => stored.clone(),
        (Answer::List, None) => scene.documents.children(&location).into(),
        (Answer::ListOfInputs, None) => objects::of_inputs(scene, request).into(),
        (Answer::Object, None) => objects::at(scene, request, Source::Found, &Json::Null),
        _ => {
            let error = json!({"code": 404, "message": "Not Found"});
            let error = if is_versioned(request) { json!({"code": "NotFound"}) } else { error };
            return json_reply(404, &json!({"error": error, "message": "Not Found"}));
        }
    };
    json_reply(200, &body)
}

pub(super) fn write(scene: &mut Scene, request: &Request, answer: Answer) -> Replied {
    let (location, document) = store(scene, request);
    let operation =
        json!({"name": "finished", "done": true, "status": "DONE", "response": document});
    let mut response = match answer {
        Answer::Status(status) => json_reply(status, &document),
        Answer::Operation => json_reply(200, &operation),
        Answer::Stump => json_reply(201, &json!({"id": document["id"], "name": document["name"]})),
        Answer::List => json_reply(200, &json!([document])),
        _ => {
            let mut both = operation;
            merge(&mut both, &document);
            json_reply(200, &both)
        }
    };
    let host = request.header("host").unwrap_or_default();
    if is_versioned(request) {
        let link = format!("https://{host}{OPERATION_PATH}");
        add_header(&mut response, "azure-asyncoperation", &link);
    } else if request.method == Method::POST {
        let path = &location[location.find('/').unwrap_or_default()..];
        add_header(&mut response, "location", &format!("http://{host}{path}"));
    }
    response
}

/// Makes the change, and gives the document with its location.
fn store(scene: &mut Scene, request: &Request) -> (String, Json) {
    let mut location = request.location();
    let stored = scene.documents.get(&location).cloned();
    let document = match (&request.method, &request.body) {
        _ if let Some(of_policy) = policy_location(request) => {
            location = of_policy;
            request.body.get("policy").unwrap_or(&request.body).clone()
        }
        (&Method::POST | &Method::DELETE, Json::Array(items)) => {
            let mut all = stored.as_ref().and_then(Json::as_array).cloned().unwrap_or_default();
            all.retain(|item| !items.contains(item));
            if request.method == Method::POST {
                all.extend(items.iter().cloned());
            }
            all.into()
        }
        (&Method::DELETE, _) => {
            scene.documents.remove(&location);
            return (location, json!({}));
        }
        (&Method::POST, _) => return objects::post(scene, request),
        (&Method::PATCH, patch) if let Some(mut document) = stored => {
            merge(&mut document, patch);
            document
        }
        (_, body) => objects::at(scene, request, Source::Assigned, body),
    };
    scene.documents.put(&location, document.clone());
    (location, document)
}
