//! An API of named calls with signed requests. The stub keeps nothing of it, and gives replies of
//! the shape that the call's model has.

mod encoding;
mod models;
mod output;
mod routes;

use models::{Location, Model, Operation};
pub use models::{Models, NoModels};
pub(super) use output::Echoes;
use output::Shaper;

use super::{Answer, Inventor, Parts, Replied, Request, Source};

const READING_VERBS: [&str; 9] =
    ["Get", "Describe", "List", "Head", "BatchGet", "Search", "Lookup", "AdminGet", "AdminList"];
const OF_A_READ: &[Answer] = &[Answer::Object, Answer::Missing, Answer::List];
const OF_A_WRITE: &[Answer] = &[Answer::Object, Answer::List];

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Json,
    Cbor,
    Xml,
}

/// One call that a request makes.
pub(super) struct Call<'c> {
    pub(super) name: &'c str,
    region: &'c str,
    encoding: Encoding,
    modelled: Option<(&'c Model, &'c Operation)>,
    /// The values in the path, by the names that its route gives them.
    labels: Parts,
}

impl<'c> Call<'c> {
    /// `None` if the request is in another style, or nothing says which call it makes.
    pub(super) fn of(request: &'c Request, models: Option<&'c Models>) -> Option<Call<'c>> {
        let (_, credential) = request.header("authorization")?.split_once("Credential=")?;
        let [_, _, region, service, ..] = credential.split('/').collect::<Vec<_>>()[..] else {
            return None;
        };
        let mut candidates = models.map(|models| models.signed_as(service)).unwrap_or_default();
        // Several services may share a name for signing, and a client says whose it is.
        candidates.sort_by_key(|model| !is_client_of(request, model));

        if let Some((name, encoding)) = named_call(request) {
            let modelled =
                candidates.into_iter().find_map(|model| Some((model, model.operations.get(name)?)));
            return Some(Call { name, region, encoding, modelled, labels: Parts::new() });
        }
        candidates.into_iter().find_map(|model| {
            let (name, operation, labels) = routes::find(model, request)?;
            let is_xml = model.metadata.protocol == "rest-xml";
            let encoding = if is_xml { Encoding::Xml } else { Encoding::Json };
            Some(Call { name, region, encoding, modelled: Some((model, operation)), labels })
        })
    }

    pub(super) fn is_write(&self) -> bool {
        !READING_VERBS.iter().any(|verb| self.name.starts_with(verb))
    }

    pub(super) fn choices(&self) -> &'static [Answer] {
        if self.is_write() { OF_A_WRITE } else { OF_A_READ }
    }

    /// All that the call is given, less the tokens by which a service knows a retry.
    pub(super) fn parameters(&self, request: &Request) -> Parts {
        let mut parts = request.parameters();
        parts.extend(self.labels.clone());
        parts.insert("signed for".to_owned(), self.region.to_owned());
        let input = self.modelled.and_then(|(model, call)| model.shape_of(call.input.as_ref()));
        for (name, member) in input.into_iter().flat_map(|input| &input.members) {
            let wire_name = member.wire_name(name);
            if member.idempotency_token {
                parts.retain(|path, _| !output::last_name(path).eq_ignore_ascii_case(wire_name));
            } else if member.location == Some(Location::Header)
                && let Some(value) = request.header(wire_name)
            {
                parts.insert(format!("header.{name}"), value.to_owned());
            }
        }
        parts
    }

    pub(super) fn reply(
        &self,
        answer: Answer,
        echoes: &Echoes,
        inventor: &mut Inventor,
        source: Source,
    ) -> Replied {
        match (answer, self.modelled) {
            (Answer::Refused, _) => self.error(400, "RefusedByStub"),
            (Answer::Missing, _) => self.error(404, self.code_of_absence().unwrap_or("NotFound")),
            (Answer::Object, Some((model, operation))) => {
                let mut shaper = Shaper { model, echoes, inventor, source, region: self.region };
                self.success(&shaper.output_of(operation))
            }
            _ => self.success(&serde_json::json!({})),
        }
    }

    fn code_of_absence(&self) -> Option<&str> {
        let (model, operation) = self.modelled?;
        let is_absence = |name: &str| ["NotFound", "NoSuch"].iter().any(|sign| name.contains(sign));
        let error = operation.errors.iter().find(|error| is_absence(&error.shape))?;
        let traits = model.shape_of(Some(error))?.error.as_ref();
        Some(traits.and_then(|traits| traits.code.as_deref()).unwrap_or(&error.shape))
    }
}

/// The name of the call, in the encodings that spell it out.
fn named_call(request: &Request) -> Option<(&str, Encoding)> {
    if let Some(target) = request.header("x-amz-target") {
        Some((target.rsplit('.').next()?, Encoding::Json))
    } else if request.header("smithy-protocol").is_some() {
        Some((request.path.rsplit('/').next()?, Encoding::Cbor))
    } else if request.header("content-type")?.contains("form-urlencoded") {
        Some((request.body["Action"].as_str()?, Encoding::Xml))
    } else {
        None
    }
}

fn is_client_of(request: &Request, model: &Model) -> bool {
    let id = model.metadata.service_id.as_deref().unwrap_or_default();
    let sign = format!("api/{}#", id.replace(' ', "").to_lowercase());
    request.header("user-agent").is_some_and(|agent| agent.replace('-', "").contains(&sign))
}
