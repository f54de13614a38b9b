//! Generated names. Apply plans again in another process, so a name stays unknown until the create
//! itself.

use bytes::Bytes;
use rmpv::Value as Packed;
use schema_engine::message::decode;
use schema_engine::terraform::value::{pack, unknown, unpack};
use schema_plugin::wire::messages::{Diagnostic, PlanResponse, ValidateRequest, ValidateResponse};
use schema_plugin::wire::{Call, Fault, edited};
use schema_runtime::create::{NamePlace, will_be_drawn};
use schema_runtime::table::Presence;
use schema_runtime::{Code, Location, Occasion, Problem, Value};

use super::Exchange;
use super::sides::Sides;
use super::splice::{at, put};

pub(super) type Names = Vec<(Location, Value)>;

/// Makes each of the `names` unknown in `object`.
pub(super) fn leave_unknown(names: &Names, object: &mut Packed) {
    for (location, _) in names {
        put(object, location.hops(), unknown());
    }
}

impl Exchange<'_> {
    /// A name for each field that the configuration leaves to a rule, and no conflicting field
    /// rules out.
    pub(super) fn draw_names(&self, config: &Packed) -> Result<Names, Diagnostic> {
        self.draw_for(&self.vacant_names(config), config)
    }

    fn draw_for(&self, vacant: &[NamePlace<'_>], config: &Packed) -> Result<Names, Diagnostic> {
        if vacant.is_empty() {
            return Ok(Vec::new());
        }
        // A cut can leave a stem that the pattern refuses, where one with fewer words will do.
        let type_name = self.fitted.table.name();
        let stems = std::iter::successors(Some(type_name), |stem| {
            stem.rsplit_once('_').map(|(shorter, _)| shorter)
        });
        let mut cause = String::new();
        for stem in stems {
            let prepared = self.prepared(config, stem, Occasion::Create);
            let is_about_name =
                |problem: &&Problem| matches!(problem.code, Code::NameInvalid | Code::NameTooLong);
            if let Some(problem) = prepared.warnings.iter().find(is_about_name) {
                cause.clone_from(&problem.message);
                continue;
            }
            let mut names = Names::new();
            for NamePlace { location, .. } in vacant {
                let name = location.copy_from(&prepared.raw_inputs);
                names.extend((!name.is_null()).then(|| (location.clone(), name)));
            }
            return Ok(names);
        }
        Err(Diagnostic::error(
            "cannot generate a name",
            format!("{type_name}: {cause}. Write the name yourself."),
        ))
    }

    fn vacant_names(&self, config: &Packed) -> Vec<NamePlace<'static>> {
        self.fitted.table.vacant_names(&self.members(config))
    }

    /// The stored name stands in for one that would be generated. Gives the names for the blocks
    /// that the update adds.
    pub(super) fn keep_names(&self, sides: &mut Sides) -> Names {
        let vacant = self.vacant_names(&sides.config);
        let Ok(mut names) = self.draw_for(&vacant, &sides.config) else { return Names::new() };
        for NamePlace { location, field } in vacant {
            let stored = at(&sides.prior, location.hops());
            if names.iter().any(|(drawn, _)| *drawn == location) {
                if stored.as_str().is_some_and(|text| !text.is_empty()) {
                    put(&mut sides.config, location.hops(), stored.clone());
                }
            } else if field.presence() != Presence::Computed {
                // A conflicting field rules it out. The engine kept it only because the proxy calls
                // it computed.
                put(&mut sides.next, location.hops(), Packed::Nil);
            }
        }
        names.retain(|(location, _)| at(&sides.prior, location.around().hops()).is_nil());
        names
    }

    /// The `response` to a plan, with a warning for each of the `names`. The engine's users expect
    /// an error where they forget one.
    pub(super) fn announcing(&self, names: &Names, response: &Bytes) -> Bytes {
        let mut diagnostics = Vec::new();
        for (location, _) in names {
            let detail = format!("{}: {}", self.fitted.table.name(), will_be_drawn(location));
            diagnostics.push(Diagnostic::warning("will generate a name", detail));
        }
        edited(response, &PlanResponse { diagnostics, ..PlanResponse::default() })
    }

    /// The provider must see a required name as one that is yet to come.
    pub(super) async fn validate(&self) -> Result<Bytes, Fault> {
        let mut config =
            unpack(&decode::<ValidateRequest>(&self.request)?.config)?.unwrap_or(Packed::Nil);
        let (names, refusal) = self
            .draw_names(&config)
            .map_or_else(|refusal| (Vec::new(), Some(refusal)), |names| (names, None));
        leave_unknown(&names, &mut config);
        let edit = ValidateRequest {
            config: pack(&config).filter(|_| !names.is_empty()),
            ..ValidateRequest::default()
        };
        let response = self.upstream.call(Call::Validate, edited(&self.request, &edit)).await?;
        let unfit = self
            .fitted
            .warning
            .clone()
            .map(|detail| Diagnostic::warning("skips rules that do not fit", detail));
        Ok(edited(
            &response,
            &ValidateResponse { diagnostics: unfit.into_iter().chain(refusal).collect() },
        ))
    }

    /// The provider's objections to a configuration with its names drawn, which it has not seen
    /// yet.
    pub(super) async fn objections(&self, config: &Packed) -> Result<Vec<Diagnostic>, Fault> {
        let request = ValidateRequest {
            type_name: self.fitted.table.name().into(),
            config: pack(config),
            client_capabilities: self.client_capabilities.clone(),
        };
        let response: ValidateResponse =
            decode(&self.upstream.call(Call::Validate, edited(&Bytes::new(), &request)).await?)?;
        Ok(response.diagnostics.into_iter().filter(Diagnostic::is_error).collect())
    }
}
