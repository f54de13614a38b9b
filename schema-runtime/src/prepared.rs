//! Inputs as the create path leaves them.

use crate::context::Settings;
use crate::problem::Problem;
use crate::secrecy::Secrets;
use crate::value::Map;

/// The two views of a resource's inputs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prepared {
    /// What the user wrote, plus generated names. It never holds a default.
    pub raw_inputs: Map,
    /// The raw inputs, plus defaults and the provider settings that fields take.
    pub inputs: Map,
    /// What deserves a look.
    pub warnings: Vec<Problem>,
    pub(crate) scope: Settings,
    pub(crate) alias: Option<String>,
    pub(crate) is_replacement: bool,
    pub(crate) secrets: Secrets,
}
