//! What stands in for a provider's service, and records what it is asked.
//!
//! It knows two styles of API: documents at paths, and calls that a model describes.

mod documents;
mod invention;
mod request;
mod rpc;
mod script;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) use documents::Documents;
use http::header::{CONTENT_TYPE, HOST, USER_AGENT};
use http::{HeaderValue, Response, StatusCode};
pub(crate) use invention::{Inventor, Round, Source};
use request::unescaped;
pub(crate) use request::{Parts, Request};
use rpc::{Call, Echoes};
pub use rpc::{Models, NoModels};
use schema_overlay::probed::setup::Reply;
pub(crate) use script::{Answer, Cue, LaterReads, Script};

/// No client tries a bad request again.
const REFUSED: StatusCode = StatusCode::BAD_REQUEST;
const REFUSAL: &str =
    r#"{"error":{"code":400,"message":"the probe's stub has no reply to this request"}}"#;
/// A provider that asks more in one call is going round in circles.
const MOST_REQUESTS: usize = 200;
const SHORTEST_TRACEABLE: usize = 5;

type Replied = Response<Vec<u8>>;

/// What the stub is there for, at the moment.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    /// It gives the canned replies, and refuses all else.
    Planning,
    /// Whatever the provider looks for is there.
    Configuring,
    Serving,
    /// It serves reads, and refuses all from the first write on.
    UntilWrite,
    Refusing,
}

/// One request, and what became of it.
#[derive(Clone, Debug)]
pub(crate) struct Exchange {
    /// The HTTP method, or the name of a call.
    pub(crate) action: String,
    /// The host, unless that is the stub, and the path.
    pub(crate) location: String,
    pub(crate) parameters: Parts,
    pub(crate) is_write: bool,
    /// Whether it is a call, whose effect the stub does not keep.
    pub(crate) is_call: bool,
    pub(crate) cue: Cue,
    pub(crate) answer: Answer,
    /// What else the stub could have answered, the likeliest first.
    pub(crate) choices: &'static [Answer],
}

/// What the stub goes by while it serves.
#[derive(Default)]
pub(crate) struct Scene {
    pub(crate) script: Script,
    /// Each text in the resource's configuration.
    pub(crate) inputs: Vec<String>,
    pub(crate) documents: Documents,
    /// The members of the objects that are only said to be there.
    pub(crate) stand_ins: Vec<serde_json::Value>,
}

pub(crate) struct Service {
    replies: Vec<Reply>,
    models: Option<Arc<Models>>,
    stage: Stage,
    scene: Scene,
    echoes: Echoes,
    log: Vec<Exchange>,
    requests_heard: usize,
}

/// A service that the stub and the study both hold.
#[derive(Clone)]
pub(crate) struct SharedService(Arc<Mutex<Service>>);

impl SharedService {
    pub(crate) fn new(replies: Vec<Reply>, models: Option<Arc<Models>>) -> SharedService {
        SharedService(Arc::new(Mutex::new(Service {
            replies,
            models,
            stage: Stage::Planning,
            scene: Scene::default(),
            echoes: Echoes::default(),
            log: Vec::new(),
            requests_heard: 0,
        })))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Service> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Service {
    pub(crate) fn begin(&mut self, stage: Stage, scene: Scene) {
        self.stage = stage;
        self.scene = scene;
        self.echoes = Echoes::default();
        self.log.clear();
    }

    /// Gives what was asked since [`Service::begin`], and what is stored now.
    pub(crate) fn end(&mut self) -> (Vec<Exchange>, Documents) {
        self.stage = Stage::Planning;
        (std::mem::take(&mut self.log), std::mem::take(&mut self.scene.documents))
    }

    pub(crate) fn refuse_the_rest(&mut self) {
        self.stage = Stage::Refusing;
    }

    pub(crate) fn requests_heard(&self) -> usize {
        self.requests_heard
    }

    pub(crate) fn stands_in_for_any_host(&self) -> bool {
        self.stage != Stage::Planning
    }

    pub(crate) fn answer(&mut self, request: &Request) -> Replied {
        self.requests_heard += 1;
        let models = self.models.clone();
        let is_in_a_trial = !matches!(self.stage, Stage::Planning | Stage::Configuring);
        let call = is_in_a_trial.then(|| Call::of(request, models.as_deref())).flatten();
        if call.is_none() {
            if let Some(canned) = self.canned_reply(request) {
                return canned;
            } else if self.stage == Stage::Planning {
                return refusal();
            } else if let Some(finished) = documents::poll(request) {
                return finished;
            }
        }

        let mut exchange = self.describe(request, call.as_ref());
        exchange.answer = self.choose(&exchange);
        let answer = exchange.answer;
        if (exchange.is_write && self.stage == Stage::UntilWrite) || self.log.len() >= MOST_REQUESTS
        {
            self.stage = Stage::Refusing;
        }
        let follows_a_write = exchange.cue.follows_a_write;
        let source =
            if exchange.is_write || follows_a_write { Source::Assigned } else { Source::Found };
        let reply = match call {
            Some(call) => {
                self.echoes.hear(&exchange);
                call.reply(answer, &self.echoes, &mut self.scene.documents.inventor, source)
            }
            None if answer == Answer::Refused => refusal(),
            None if self.stage == Stage::Configuring => documents::anything(request),
            None if exchange.is_write => documents::write(&mut self.scene, request, answer),
            None => documents::read(&mut self.scene, request, answer),
        };
        if self.log.len() < MOST_REQUESTS {
            self.log.push(exchange);
        }
        reply
    }

    fn canned_reply(&self, request: &Request) -> Option<Replied> {
        if request.host.is_some() && !self.stands_in_for_any_host() {
            return None;
        }
        let canned = self.replies.iter().find(|reply| reply.path.matches(&request.path))?;
        let is_xml = canned.body.trim_start().starts_with('<');
        let kind = if is_xml { "text/xml" } else { "application/json" };
        Some(reply(canned.status, kind, canned.body.clone().into()))
    }

    fn describe(&self, request: &Request, call: Option<&Call<'_>>) -> Exchange {
        let follows_a_write = self.log.iter().any(Exchange::has_written);
        let is_write = call.map_or_else(|| documents::is_write(request), Call::is_write);
        let action = call.map_or(request.method.as_str(), |call| call.name).to_owned();
        let (outline, parameters, choices) = match call {
            Some(call) => (action.clone(), call.parameters(request), call.choices()),
            None => (
                format!("{action} {}", self.without_inputs(&request.path)),
                request.parameters().into_iter().chain(self.headers_with_inputs(request)).collect(),
                documents::choices(&self.scene.documents, request, follows_a_write),
            ),
        };
        Exchange {
            action,
            location: unescaped(&request.location()),
            parameters,
            is_write,
            is_call: call.is_some(),
            cue: Cue { follows_a_write, outline },
            answer: Answer::Refused,
            choices,
        }
    }

    /// An input may be sent as a header, as a tenant often is. The other headers name nothing.
    fn headers_with_inputs(&self, request: &Request) -> Parts {
        let mut parts = Parts::new();
        for (name, value) in &request.headers {
            let text = String::from_utf8_lossy(value.as_bytes());
            let has_an_input = self.scene.inputs.iter().any(|input| is_within(input, &text));
            let is_the_clients = name == HOST || name == CONTENT_TYPE || name == USER_AGENT;
            if has_an_input && !is_the_clients {
                parts.insert(format!("header.{name}"), text.into_owned());
            }
        }
        parts
    }

    /// `path`, with a star for each step that comes from an input or from the stub.
    fn without_inputs(&self, path: &str) -> String {
        let mut steps = Vec::new();
        for step in path.split('/').map(|step| unescaped(step).to_lowercase()) {
            let is_input = self.scene.inputs.iter().any(|input| {
                let input = input.to_lowercase();
                input.split('/').any(|part| part == step) || is_within(&input, &step)
            });
            let is_own = Source::Assigned.shows_in(&step) || Source::Found.shows_in(&step);
            steps.push(if is_input || is_own { "*".to_owned() } else { step });
        }
        steps.join("/")
    }

    fn choose(&self, exchange: &Exchange) -> Answer {
        let script = &self.scene.script;
        let usual_later_reads =
            if exchange.is_call { LaterReads::Refused } else { LaterReads::Served };
        let is_cut_short = exchange.cue.follows_a_write
            && !exchange.is_write
            && script.later_reads.unwrap_or(usual_later_reads) == LaterReads::Refused;
        let chosen = script.answers.get(&exchange.cue).filter(|own| exchange.choices.contains(own));
        match (self.stage, chosen) {
            (Stage::Refusing, _) => Answer::Refused,
            (Stage::UntilWrite | Stage::Configuring, _) if exchange.is_write => Answer::Refused,
            (_, Some(chosen)) => *chosen,
            _ if is_cut_short => Answer::Refused,
            (Stage::Configuring, _) => Answer::Object,
            _ => exchange.choices[0],
        }
    }
}

impl Exchange {
    /// Whether it is a write that the stub has taken.
    pub(crate) fn has_written(&self) -> bool {
        self.is_write && self.answer != Answer::Refused
    }

    pub(crate) fn is_versioned(&self) -> bool {
        self.parameters.contains_key(&format!("?{}", documents::VERSION_PARAMETER))
    }

    /// All that it says.
    pub(crate) fn parts(&self) -> Parts {
        let mut parts = self.parameters.clone();
        parts.insert("action".to_owned(), self.action.clone());
        parts.insert("location".to_owned(), self.location.clone());
        parts
    }
}

/// A short input is in too many texts by chance.
fn is_within(input: &str, text: &str) -> bool {
    input.len() >= SHORTEST_TRACEABLE && text.contains(input)
}

fn reply(status: u16, kind: &'static str, body: Vec<u8>) -> Replied {
    let mut response = Response::new(body);
    *response.status_mut() = StatusCode::from_u16(status).unwrap_or(REFUSED);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    response
}

fn add_header(response: &mut Replied, name: &str, value: &str) {
    if let (Ok(name), Ok(value)) = (name.parse::<http::HeaderName>(), value.parse()) {
        response.headers_mut().insert(name, value);
    }
}

fn refusal() -> Replied {
    reply(REFUSED.as_u16(), "application/json", REFUSAL.into())
}
