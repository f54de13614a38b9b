//! What a plan is made from.

use crate::create::Seed;
use crate::problem::{Code, Problem};
use crate::record::{Desired, Stored};
use crate::wording::suggestion;

/// What a plan takes beside the tables and the resources.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PlanOptions {
    /// Where generated names get their random part.
    pub seed: Seed,
    /// Resources to replace although nothing changed, each as `NAME` or as a Terraform address.
    pub replace: Vec<String>,
}

#[derive(Clone, Copy)]
pub(super) struct Request<'r> {
    pub(super) stored: &'r [Stored],
    pub(super) desired: &'r [Desired],
    options: &'r PlanOptions,
    /// Drawn once, since a step is worked out more than once and must get one name.
    entropy: Option<[u8; 32]>,
}

impl<'r> Request<'r> {
    pub(super) fn new(
        stored: &'r [Stored],
        desired: &'r [Desired],
        options: &'r PlanOptions,
    ) -> Self {
        let mut entropy = [0; 32];
        let is_drawn =
            matches!(options.seed, Seed::Random) && getrandom::fill(&mut entropy).is_ok();
        Request { stored, desired, options, entropy: is_drawn.then_some(entropy) }
    }

    /// The seed for the desired resource at `position`.
    pub(super) fn seed(&self, position: usize) -> Seed {
        match self.entropy {
            Some(entropy) => Seed::Fixed([&entropy[..], &position.to_be_bytes()].concat()),
            None => self.options.seed.clone(),
        }
    }

    pub(super) fn asks_to_replace(&self, desired: &Desired) -> bool {
        self.options.replace.iter().any(|name| is_name_of(name, desired))
    }

    pub(super) fn unmatched_replacements(&self) -> Vec<Problem> {
        let mut problems = Vec::new();
        for name in &self.options.replace {
            if !self.desired.iter().any(|desired| is_name_of(name, desired)) {
                let message =
                    format!("`{name}` is to be replaced, but no desired resource has that name");
                let nearest =
                    suggestion(name, self.desired.iter().map(|desired| desired.name.as_str()));
                problems.push(Problem::error(Code::UnknownResource, message).help(nearest));
            }
        }
        problems
    }
}

/// Whether `name` is the resource's own, or its Terraform address.
fn is_name_of(name: &str, desired: &Desired) -> bool {
    let typed = format!("{}.", desired.type_name);
    name == desired.name || name.contains(&typed) && name.replacen(&typed, "", 1) == desired.name
}
