//! Generated names. Apply plans again in another process, so a name stays unknown until the create
//! itself.

use bytes::Bytes;
use rmpv::Value as Packed;
use schema_engine::message::decode;
use schema_engine::terraform::value::{pack, set_member, unknown, unpack};
use schema_plugin::wire::messages::{Diagnostic, ValidateRequest, ValidateResponse};
use schema_plugin::wire::{Call, Fault, edited};
use schema_runtime::table::{Field, Presence};
use schema_runtime::{Code, Occasion, Value};

use super::Exchange;
use super::sides::Sides;

type Names = Vec<(&'static str, Value)>;

impl Exchange<'_> {
    /// A name for each field that the configuration leaves to a rule, and no conflicting field
    /// rules out.
    pub(super) fn draw_names(&self, config: &Packed) -> Result<Names, Diagnostic> {
        let unset: Vec<_> = self
            .fitted
            .table
            .autonames()
            .map(Field::name)
            .filter(|name| config.is_map() && config[*name].is_nil())
            .collect();
        if unset.is_empty() {
            return Ok(Vec::new());
        }
        // A cut can leave a stem that the pattern refuses, where one with fewer words will do.
        let type_name = self.fitted.table.name();
        let stems = std::iter::successors(Some(type_name), |stem| {
            stem.rsplit_once('_').map(|(shorter, _)| shorter)
        });
        let mut cause = String::new();
        for prepared in stems.map(|stem| self.prepared(config, stem, Occasion::Create)) {
            match prepared
                .warnings
                .iter()
                .find(|problem| matches!(problem.code, Code::NameInvalid | Code::NameTooLong))
            {
                Some(problem) => cause.clone_from(&problem.message),
                None => {
                    return Ok(unset
                        .iter()
                        .filter_map(|name| Some((*name, prepared.raw_inputs.get(*name)?.clone())))
                        .collect());
                }
            }
        }
        Err(Diagnostic::error(
            "cannot generate a name",
            format!("{type_name}: {cause}. Write the name yourself."),
        ))
    }

    /// The stored name stands in for one that would be generated.
    pub(super) fn keep_names(&self, sides: &mut Sides) {
        let Ok(names) = self.draw_names(&sides.config) else { return };
        for name in self.fitted.table.autonames().map(Field::name) {
            if names.iter().any(|(drawn, _)| *drawn == name) {
                if sides.prior[name].as_str().is_some_and(|text| !text.is_empty()) {
                    set_member(&mut sides.config, name, sides.prior[name].clone());
                }
            } else if sides.config[name].is_nil() && !self.is_computed(name) {
                // A conflicting field rules it out. The engine kept it only because the proxy calls
                // it computed.
                set_member(&mut sides.next, name, Packed::Nil);
            }
        }
    }

    fn is_computed(&self, name: &str) -> bool {
        self.fitted.table.field(name).is_some_and(|field| field.presence() == Presence::Computed)
    }

    /// The provider must see a required name as one that is yet to come.
    pub(super) async fn validate(&self) -> Result<Bytes, Fault> {
        let mut config =
            unpack(&decode::<ValidateRequest>(&self.request)?.config)?.unwrap_or(Packed::Nil);
        let (names, refusal) = self
            .draw_names(&config)
            .map_or_else(|refusal| (Vec::new(), Some(refusal)), |names| (names, None));
        names.iter().for_each(|(name, _)| set_member(&mut config, name, unknown()));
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
