//! What the fake provider answers.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::wire::{UNKNOWN, dynamic, field, number, text, value};
use crate::{mount, objects, releases};

pub(crate) const REQUIRED: &[u32] = &[4];
pub(crate) const OPTIONAL: &[u32] = &[5];
pub(crate) const COMPUTED: &[u32] = &[5, 6];
pub(crate) const OUTPUT: &[u32] = &[6];
pub(crate) const STRING: &str = r#""string""#;
const TIERS: [&str; 3] = ["archive", "cool", "hot"];

pub(crate) struct Acme {
    pub(crate) notes: PathBuf,
    pub(crate) protocol: u8,
    pub(crate) release: u8,
    pub(crate) is_configured: AtomicBool,
}

fn flags(tags: &[u32]) -> Vec<u8> {
    tags.iter().flat_map(|tag| number(*tag, 1)).collect()
}

pub(crate) fn attribute(tag: u32, name: &str, ty: &str, presence: &[u32]) -> Vec<u8> {
    field(tag, [field(1, name), field(2, ty), flags(presence)].concat())
}

pub(crate) fn entry(tag: u32, name: &str, content: Vec<u8>) -> Vec<u8> {
    field(tag, [field(1, name), field(2, content)].concat())
}

pub(crate) fn path(dotted: &str) -> Vec<u8> {
    dotted.split('.').flat_map(|name| field(1, field(1, name))).collect()
}

pub(crate) fn error(tag: u32, at: &str, detail: &str) -> Vec<u8> {
    field(tag, [number(1, 1), field(2, "Invalid"), field(3, detail), field(4, path(at))].concat())
}

impl Acme {
    pub(crate) fn answer(&self, call: &str, request: &[u8]) -> Option<Vec<u8>> {
        let method = call.strip_prefix(&format!("/tfplugin{}.Provider/", self.protocol))?;
        self.note("calls", &format!("{method}\n"));
        if method.contains("Resource")
            && let Some(answer) = releases::answer(self.release, method, request)
        {
            return Some(answer);
        }
        Some(match method {
            "PlanResourceChange" | "ApplyResourceChange" | "ReadResource"
                if let Some(answer) = objects::answer(method, request) =>
            {
                answer
            }
            "Stop" | "StopProvider" => {
                objects::IS_STOPPED.store(true, Ordering::Relaxed);
                Vec::new()
            }
            "GetSchema" | "GetProviderSchema" => self.schemas(),
            "GetResourceIdentitySchemas" => {
                let keys = |names: &[&str]| {
                    names.iter().flat_map(|name| field(2, field(1, name))).collect()
                };
                [
                    entry(1, "acme_disk", keys(&["name", "project"])),
                    entry(1, "acme_fragile", keys(&["id"])),
                    // The first has too few keys, and no keys can be right for the second.
                    entry(1, "acme_grant", keys(&["bucket"])),
                    entry(1, "acme_ticket", keys(&["title"])),
                ]
                .concat()
            }
            "Configure" | "ConfigureProvider" => self.configure(&value(request, 2)),
            "ValidateResourceTypeConfig" | "ValidateResourceConfig" => {
                [validate(&value(request, 2)), mount::validate(&value(request, 2))].concat()
            }
            "PlanResourceChange" if text(request, 1) == "acme_mount" => {
                mount::plan(&value(request, 2), value(request, 3), &value(request, 4))
            }
            "PlanResourceChange" => self.plan(
                &text(request, 1),
                &value(request, 2),
                value(request, 3),
                &value(request, 4),
            ),
            _ => return None,
        })
    }

    fn note(&self, file: &str, text: &str) {
        // A confined process cannot.
        let file = std::fs::File::options().create(true).append(true).open(self.notes.join(file));
        _ = file.and_then(|mut file| file.write_all(text.as_bytes()));
    }

    fn is_told(&self, file: &str) -> bool {
        self.notes.join(file).exists()
    }

    fn schemas(&self) -> Vec<u8> {
        let members = |tag| {
            [attribute(tag, "subnet", STRING, OPTIONAL), attribute(tag, "speed", STRING, OPTIONAL)]
                .concat()
        };
        // A single block in the older protocol, and nested attributes in the newer.
        let network = match self.protocol {
            5 => field(3, [field(1, "network"), field(2, members(2)), number(3, 1)].concat()),
            _ => field(
                2,
                [
                    field(1, "network"),
                    field(10, [members(1), number(3, 1)].concat()),
                    flags(OPTIONAL),
                ]
                .concat(),
            ),
        };
        let texts = |names: &[&str], presence| {
            names.iter().flat_map(|name| attribute(2, name, STRING, presence)).collect()
        };
        let disk: [Vec<u8>; 6] = [
            texts(&["id"], OUTPUT),
            texts(&["name"], REQUIRED),
            texts(&["label", "key", "key_file", "locked"], OPTIONAL),
            texts(&["tier", "owner"], COMPUTED),
            attribute(2, "size", r#""number""#, OPTIONAL),
            network,
        ];
        [
            field(1, field(2, texts(&["project", "endpoint"], OPTIONAL))),
            entry(2, "acme_disk", field(2, disk.concat())),
            entry(
                2,
                "acme_fragile",
                field(2, [texts(&["id"], OUTPUT), texts(&["a_fuse", "note"], OPTIONAL)].concat()),
            ),
            entry(2, "acme_slow", field(2, texts(&["note"], OPTIONAL))),
            if self.is_told("objects") { objects::schemas() } else { Vec::new() },
            if self.is_told("releases") { releases::schemas(self.release) } else { Vec::new() },
            if self.is_told("mounts") {
                entry(2, "acme_mount", field(2, mount::attributes()))
            } else {
                Vec::new()
            },
        ]
        .concat()
    }

    /// Notes all that it can see of the world.
    fn configure(&self, config: &Value) -> Vec<u8> {
        let ask = |address: &str, target: &str| {
            let mut stream =
                std::net::TcpStream::connect(address.trim_start_matches("http://")).unwrap();
            write!(stream, "GET {target} HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n")
                .unwrap();
            let mut reply = String::new();
            stream.read_to_string(&mut reply).unwrap();
            reply
        };
        if self.is_told("takes_no_settings") {
            self.is_configured.store(true, Ordering::Relaxed);
            return Vec::new();
        }
        let Some(endpoint) = config["endpoint"].as_str() else {
            return error(1, "endpoint", "it needs an endpoint");
        };
        let world = json!({
            "project": config["project"],
            "environment": Value::from_iter(std::env::vars()),
            "files_at_home": std::fs::read_dir(std::env::var("HOME").unwrap()).unwrap().count(),
            "network": std::fs::read_link("/proc/self/ns/net").ok(),
            "token": ask(endpoint, "/token"),
            "other": ask(endpoint, "/other"),
            "by_proxy": ask(&std::env::var("HTTPS_PROXY").unwrap(), "http://service.invalid/token"),
        });
        _ = std::fs::write(self.notes.join("world"), world.to_string());
        objects::SETTINGS.get_or_init(|| config.clone());
        Vec::new()
    }

    fn plan(&self, type_name: &str, prior: &Value, mut planned: Value, config: &Value) -> Vec<u8> {
        while type_name == "acme_slow" && self.is_told("hold") {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        if self.is_told("needs_client") && !self.is_configured.load(Ordering::Relaxed) {
            eprintln!(
                "[DEBUG] token=hunter2\npanic: there is no client\n\nacme.plan()\n\t/build/plan.go:7 +0x1"
            );
            std::process::exit(2);
        }
        if type_name == "acme_disk" {
            let default = if self.release == 1 { "hot" } else { "cool" };
            planned["tier"] = config["tier"].as_str().unwrap_or(default).into();
            planned["owner"] = config["owner"]
                .as_str()
                .map_or(format!("{} team", config["name"]), String::from)
                .into();
        }
        if prior.is_null() && self.is_told("refuse_creates") {
            return error(4, "", "the service cannot be reached");
        } else if prior.is_null() {
            planned["id"] = UNKNOWN.into();
            return dynamic(1, &planned);
        }
        let lower = |side: &Value| side["label"].as_str().map(str::to_lowercase);
        if type_name == "acme_disk" && lower(prior) == lower(&planned) {
            planned["label"] = prior["label"].clone();
        }
        let changes = |pointer: &str| {
            prior.pointer(pointer).unwrap_or(&Value::Null)
                != planned.pointer(pointer).unwrap_or(&Value::Null)
        };
        if changes("/a_fuse") || changes("/size") && self.is_told("short_of_memory") {
            std::process::exit(2);
        }
        if changes("/locked") {
            return error(4, "locked", "it cannot be changed");
        }
        let shrinks = prior["size"]
            .as_i64()
            .zip(planned["size"].as_i64())
            .is_some_and(|(old, new)| new < old);
        let causes = [
            ("name", changes("/name")),
            ("network.subnet", changes("/network/subnet")),
            ("size", shrinks),
        ];
        let blamed = causes
            .into_iter()
            .filter(|(_, holds)| *holds)
            .flat_map(|(name, _)| field(2, path(name)));
        [dynamic(1, &planned), blamed.collect()].concat()
    }
}

fn validate(config: &Value) -> Vec<u8> {
    let is_name = |name: &str| {
        (3..=24).contains(&name.len())
            && name.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    };
    let faults = [
        // These two sound like constraints, and hold for one value alone.
        (
            config["tier"] == "archive" && config["label"].is_null(),
            "tier",
            r#"Attribute "label" must be specified when "tier" is specified"#.to_owned(),
        ),
        (
            config["size"] == 2,
            "size",
            "At least one attribute out of [size,label] must be specified".to_owned(),
        ),
        (
            config.get("scheme").is_none()
                && config["name"].as_str().is_some_and(|name| !is_name(name)),
            "name",
            "no name".to_owned(),
        ),
        (
            config["tier"].as_str().is_some_and(|tier| !TIERS.contains(&tier)),
            "tier",
            format!("expected tier to be one of {TIERS:?}"),
        ),
        (
            config["key"].is_string() && config["key_file"].is_string(),
            "key",
            r#""key": conflicts with key_file"#.to_owned(),
        ),
    ];
    faults
        .iter()
        .filter(|(holds, ..)| *holds)
        .flat_map(|(_, at, detail)| error(1, at, detail))
        .collect()
}
