//! Reads resources from a Terraform state file, a Pulumi stack export, or the plain form.

mod format;
mod node;
mod plain;
pub mod pulumi;
mod terraform;

pub use format::Format;
use node::Node;
pub(crate) use plain::read_markers;

use crate::problem::{Code, Error, Problem};
use crate::record::{Authorship, Desired, Stored, drop_defaults};
use crate::value::{Map, Value};

/// The resources in one document.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Document {
    /// Its resources, as stored records.
    pub records: Vec<Stored>,
    /// What was left out, and why.
    pub warnings: Vec<Problem>,
    /// The package and the inputs of each provider in a Pulumi stack.
    #[doc(hidden)]
    pub providers: Vec<(String, Map)>,
    /// The values are what a user wrote, and no engine's record.
    is_plain: bool,
    /// The positions of records that the program only reads.
    only_read: Vec<usize>,
}

impl Document {
    /// Reads any of the three forms. The content tells which.
    pub fn parse(text: &str) -> Result<Document, Error> {
        if text.trim().is_empty() {
            return Err(wrong_kind("the file is empty"));
        }
        let root = Value::from_literal_json(text)?;
        let has = |name: &str| root.as_map().is_some_and(|members| members.contains_key(name));
        let mut document = Document {
            records: Vec::new(),
            warnings: Vec::new(),
            providers: Vec::new(),
            is_plain: false,
            only_read: Vec::new(),
        };
        let read = match Format::of(has, root.get("resources").as_map().is_some()) {
            Format::PulumiStack => pulumi::read,
            Format::TerraformState => terraform::read,
            Format::Plain => plain::read,
            Format::EncryptedState => return Err(wrong_kind("this state is encrypted")),
            Format::ShownState | Format::EmptyOutput => {
                return Err(wrong_kind("this is what `tofu show -json` prints"));
            }
            Format::Other => return Err(wrong_kind("it has no `resources`")),
            other @ (Format::Snapshot | Format::TerraformSchema | Format::PulumiSchema) => {
                return Err(another(other));
            }
            other @ (Format::TerraformPlan | Format::PulumiPreview) => return Err(another(other)),
        };
        read(Node::root(root), &mut document)?;
        Ok(document)
    }

    /// Its resources as desired ones: Pulumi's stored inputs, the input fields of Terraform's
    /// state, or the values.
    pub fn into_desired(self) -> Vec<Desired> {
        let live = self.records.into_iter().enumerate().filter(|(_, record)| !record.deposed);
        let desired = |(position, record): (usize, Stored)| {
            let is_only_read = self.only_read.binary_search(&position).is_ok();
            let has_inputs = record.inputs.is_some() && !is_only_read && !self.is_plain;
            // The inputs go on alone, and what the outputs beside them mark is as secret as before.
            let secrets = if has_inputs { record.all_secrets() } else { record.secrets };
            let Stored {
                type_name,
                name,
                parent,
                scope,
                alias,
                schema_version,
                wraps_dynamic,
                options,
                ..
            } = record;
            let (values, authorship) = match record.inputs {
                Some(mut inputs) if has_inputs => {
                    drop_defaults(&mut inputs);
                    (inputs, Authorship::Excerpt)
                }
                _ if self.is_plain => (record.values, Authorship::Written),
                _ => (record.values, Authorship::Recorded { schema_version, wraps_dynamic }),
            };
            Desired {
                type_name,
                name,
                parent,
                values,
                scope,
                alias,
                authorship,
                only_read: is_only_read,
                options,
                secrets,
            }
        };
        live.map(desired).collect()
    }

    /// Whether it is in the plain form, which somebody has written by hand.
    #[doc(hidden)]
    pub fn is_plain(&self) -> bool {
        self.is_plain
    }

    fn skip(&mut self, what: &str, names: &[String]) {
        if !names.is_empty() {
            let message = format!("the plan leaves out {what}: {}", crate::wording::sampled(names));
            self.warnings.push(Problem::warning(Code::Skipped, message));
        }
    }
}

fn another(format: Format) -> Error {
    wrong_kind(&format!("this is {}", format.noun()))
}

fn wrong_kind(cause: &str) -> Error {
    let help = "give what `tofu state pull` or `pulumi stack export --show-secrets` prints, or the plain form";
    Problem::error(Code::InvalidDocument, format!("not a list of resources: {cause}"))
        .advice(help)
        .into()
}
