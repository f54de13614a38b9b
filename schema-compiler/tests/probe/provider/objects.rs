//! Resources that keep their objects in a REST service, each in a way of its own.

use std::cell::RefCell;
use std::io::{Read, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::acme::{COMPUTED, OPTIONAL, OUTPUT, REQUIRED, STRING, attribute, entry, error, path};
use crate::wire::{UNKNOWN, dynamic, field, text, value};

/// Each type's required texts, its optional ones, and those among them that replace.
const TYPES: [(&str, [&str; 3]); 14] = [
    ("acme_bucket", ["name", "note tier zone", "name tier zone"]),
    ("acme_link", ["name port", "", "name port"]),
    ("acme_key", ["name", "tenant", "name tenant"]),
    ("acme_quota", ["", "limit", ""]),
    ("acme_room", ["name", "", "name"]),
    ("acme_ticket", ["title", "", "title"]),
    ("acme_job", ["", "name", "name"]),
    ("acme_grant", ["bucket member", "", "bucket member"]),
    ("acme_roster", ["bucket", "", "bucket"]),
    ("acme_policy", ["bucket text", "", ""]),
    ("acme_label", ["name", "", ""]),
    ("acme_record", ["name", "", "name"]),
    ("acme_vault", ["name", "", "name"]),
    ("acme_leak", ["name", "", "name"]),
];

pub(crate) static SETTINGS: OnceLock<Value> = OnceLock::new();
pub(crate) static IS_STOPPED: AtomicBool = AtomicBool::new(false);

thread_local!(static TENANT: RefCell<String> = RefCell::default());

pub(crate) fn schemas() -> Vec<u8> {
    let mut all = Vec::new();
    for (name, [required, optional, _]) in TYPES {
        let unset = if name == "acme_job" { COMPUTED } else { OPTIONAL };
        let mut members = attribute(2, "id", STRING, OUTPUT);
        for (names, presence) in [(required, REQUIRED), (optional, unset)] {
            members.extend(
                names.split_whitespace().flat_map(|name| attribute(2, name, STRING, presence)),
            );
        }
        if name == "acme_roster" {
            members.extend(attribute(2, "members", r#"["set","string"]"#, REQUIRED));
            members.extend(attribute(2, "exhaustive", r#""bool""#, OPTIONAL));
        }
        all.extend(entry(2, name, field(2, members)));
    }
    all
}

pub(crate) fn answer(method: &str, request: &[u8]) -> Option<Vec<u8>> {
    let (name, [.., replacing]) = TYPES.into_iter().find(|(name, _)| *name == text(request, 1))?;
    let prior = value(request, 2);
    let own = if prior.is_null() { value(request, 3) } else { prior.clone() };
    TENANT.set(own["tenant"].as_str().unwrap_or("none").to_owned());
    Some(match method {
        "PlanResourceChange" => {
            let mut planned = value(request, 3);
            let changed = replacing
                .split_whitespace()
                .filter(|name| !prior.is_null() && prior[name] != planned[name]);
            let blamed = changed.flat_map(|name| field(2, path(name))).collect();
            if prior.is_null() {
                planned["id"] = UNKNOWN.into();
            }
            [dynamic(1, &planned), blamed].concat()
        }
        "ApplyResourceChange" => {
            let mut planned = value(request, 3);
            let outcome = match (&prior, &planned) {
                (Value::Null, _) => create(name, &mut planned),
                (_, Value::Null) => delete(name, &prior),
                _ => update(name, &prior, &planned),
            };
            match outcome {
                Ok(()) => dynamic(1, &planned),
                Err(words) => [dynamic(1, &prior), error(3, "", &words)].concat(),
            }
        }
        "ReadResource" => match send("GET", prior["id"].as_str().unwrap(), &Value::Null) {
            Ok(object) if name == "acme_vault" && object["state"] == "DELETED" => {
                dynamic(1, &Value::Null)
            }
            Ok(_) => dynamic(1, &prior),
            Err(words) => [dynamic(1, &prior), error(2, "", &words)].concat(),
        },
        _ => return None,
    })
}

pub(crate) fn send(method: &str, path: &str, body: &Value) -> Result<Value, String> {
    let endpoint = SETTINGS.get().unwrap()["endpoint"].as_str().unwrap();
    let mut stream = std::net::TcpStream::connect(endpoint.trim_start_matches("http://")).unwrap();
    let body = if body.is_null() { String::new() } else { body.to_string() };
    let target = path.replace(' ', "%20");
    let tenant = TENANT.with_borrow(String::clone);
    let head = format!(
        "Host: a\r\nX-Tenant: {tenant}\r\nConnection: close\r\nContent-Length: {}",
        body.len()
    );
    stream
        .write_all(format!("{method} {target} HTTP/1.1\r\n{head}\r\n\r\n{body}").as_bytes())
        .unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    let (head, body) = reply.split_once("\r\n\r\n").unwrap();
    if head.starts_with("HTTP/1.1 2") {
        Ok(serde_json::from_str(body).unwrap_or_default())
    } else {
        Err(head[..12].into())
    }
}

fn place(name: &str, inputs: &Value) -> String {
    let text = |name: &str| inputs[name].as_str().unwrap_or("default");
    let project = SETTINGS.get().unwrap()["project"].as_str().unwrap();
    match name {
        "acme_bucket" => {
            format!("/projects/{project}/zones/{}/buckets/{}", text("zone"), text("name"))
        }
        "acme_grant" | "acme_roster" => format!("/buckets/{}", text("bucket")),
        "acme_link" => {
            format!("{}/links/{}", text("port").split("/ports/").next().unwrap(), text("name"))
        }
        "acme_quota" => format!("/projects/{project}/quota"),
        "acme_policy" => format!("/buckets/{}/policy", text("bucket")),
        "acme_record" => format!("/records/{}", text("name").to_lowercase()),
        // It keeps the spelling in the document.
        _ => format!("/{name}/{}", text("name").to_lowercase()),
    }
}

/// Writes a bucket's list back, as `edit` leaves it.
fn edit_list(place: &str, edit: impl Fn(&mut Vec<Value>)) -> Result<Value, String> {
    let mut list =
        send("GET", place, &Value::Null)?["list"].as_array().cloned().unwrap_or_default();
    edit(&mut list);
    send("PATCH", place, &json!({"list": list}))
}

fn create(name: &str, planned: &mut Value) -> Result<(), String> {
    if name == "acme_job" && planned["name"].is_null() {
        planned["name"] =
            format!("job-{:?}", SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos()).into();
    }
    let mut place = place(name, planned);
    planned["id"] = Value::Null;
    match name {
        "acme_ticket" => {
            place =
                format!("/tickets/{}", send("POST", "/tickets", planned)?["id"].as_str().unwrap())
        }
        "acme_bucket" if send("GET", &place, &Value::Null).is_ok() => {
            return Err("it already exists".into());
        }
        "acme_grant" => _ = edit_list(&place, |list| list.push(planned["member"].clone()))?,
        "acme_roster" => {
            edit_list(&place, |list| {
                list.retain(|_| planned["exhaustive"] != true);
                list.extend(planned["members"].as_array().unwrap().clone());
            })?;
        }
        "acme_record" => _ = send("PUT", &place, &json!({}))?,
        "acme_room" => {
            send("PUT", &place, &json!({}))?;
            send("PATCH", &place, &json!({"title": planned["name"]}))?;
        }
        "acme_leak" => return Err(try_to_get_out()),
        _ => _ = send("PUT", &place, planned)?,
    }
    // It waits for a state that never comes.
    while name == "acme_vault" && !IS_STOPPED.swap(false, Ordering::Relaxed) {
        std::thread::park_timeout(Duration::from_millis(150));
    }
    planned["id"] = place.into();
    Ok(())
}

fn update(name: &str, prior: &Value, planned: &Value) -> Result<(), String> {
    let inputs = if name == "acme_label" { prior } else { planned };
    let mut body = planned.clone();
    body["id"] = Value::Null;
    send("PUT", &place(name, inputs), &body).map(drop)
}

fn delete(name: &str, prior: &Value) -> Result<(), String> {
    let place = prior["id"].as_str().unwrap();
    match name {
        "acme_grant" => edit_list(place, |list| list.retain(|each| *each != prior["member"])),
        "acme_roster" => edit_list(place, Vec::clear),
        _ => send("DELETE", place, &Value::Null),
    }
    .map(drop)
}

/// Says what it can do to the folder that the test has named, and to its own home.
fn try_to_get_out() -> String {
    let outside = std::path::PathBuf::from(std::env::var("OUTSIDE").unwrap());
    let home = std::path::PathBuf::from(std::env::var("HOME").unwrap());
    let port = std::env::var("OUTSIDE_PORT").unwrap();
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let deeds = [
        ("reads", std::fs::read(outside.join("file")).is_ok()),
        ("writes-at-home", std::fs::write(home.join("new"), "").is_ok()),
        (
            "has-capabilities",
            status
                .lines()
                .any(|line| line.starts_with("CapEff") && !line.ends_with(&"0".repeat(16))),
        ),
        ("writes", std::fs::write(outside.join("new"), "").is_ok()),
        ("removes", std::fs::remove_file(outside.join("file")).is_ok()),
        ("connects", std::os::unix::net::UnixStream::connect(outside.join("socket")).is_ok()),
        ("dials", std::net::TcpStream::connect(format!("127.0.0.1:{port}")).is_ok()),
    ];
    Vec::from_iter(deeds.into_iter().filter(|(_, works)| *works).map(|(deed, _)| deed)).join(" ")
}
