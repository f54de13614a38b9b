//! What a stack's `pulumi:autonaming` settings make of a generated name.

use schema_runtime::create::NameRule;
use schema_runtime::table::Field;

/// What the settings ask for one resource.
#[derive(Clone, Copy)]
pub enum Wish<'w> {
    /// This name, or else one that starts with it.
    Propose(&'w str),
    /// This name, and no other.
    Enforce(&'w str),
    /// No generated name.
    Disable,
}

/// How a field gets its name.
pub enum Choice<'w> {
    Exactly(&'w str),
    /// The rule draws a name from this stem.
    FromStem(&'w str),
}

/// Why a field gets no name.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("the stack has switched automatic names off, so write `{field}`")]
    Disabled { field: String },
    #[error("the stack's settings ask for the name \"{name}\", which `{field}` does not allow")]
    NotAllowed { field: String, name: String },
}

impl<'w> Wish<'w> {
    /// Chooses for `field`, whose rule has drawn `sample` from the same inputs. `shown_as` is its
    /// name in messages.
    pub fn choose(
        self,
        field: &Field<'_>,
        shown_as: &str,
        sample: Option<&str>,
    ) -> Result<Choice<'w>, Refusal> {
        let rule = NameRule::new(field.naming().unwrap_or_default());
        let is_allowed =
            |name: &str| rule.as_ref().is_ok_and(|rule| rule.accepts_in_place_of(name, sample));
        match self {
            Wish::Disable => Err(Refusal::Disabled { field: shown_as.to_owned() }),
            Wish::Propose(name) | Wish::Enforce(name) if is_allowed(name) => {
                Ok(Choice::Exactly(name))
            }
            Wish::Enforce(name) if rule.as_ref().is_ok_and(|rule| rule.is_for_own_name) => {
                Ok(Choice::Exactly(name))
            }
            Wish::Propose(stem) => Ok(Choice::FromStem(stem)),
            Wish::Enforce(name) => {
                Err(Refusal::NotAllowed { field: shown_as.to_owned(), name: name.to_owned() })
            }
        }
    }
}
