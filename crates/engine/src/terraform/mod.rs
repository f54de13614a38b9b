//! Terraform's and OpenTofu's addresses, types, live schemas and values.

pub mod address;
pub mod cty;
#[cfg(feature = "wire")]
pub mod private;
#[cfg(feature = "wire")]
pub mod schema;
#[cfg(feature = "wire")]
pub mod value;

use schema_runtime::table::Presence;

/// A version of the plugin protocol.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Protocol {
    Five,
    Six,
}

impl Protocol {
    pub fn number(self) -> u8 {
        match self {
            Protocol::Five => 5,
            Protocol::Six => 6,
        }
    }
}

/// What a schema says of who sets a field.
#[derive(Clone, Copy)]
pub struct Flags {
    pub required: bool,
    pub optional: bool,
    pub computed: bool,
}

impl Flags {
    pub fn presence(self) -> Presence {
        match self {
            Flags { required: true, .. } => Presence::Required,
            Flags { computed: true, optional: true, .. } => Presence::Computed,
            Flags { computed: true, .. } => Presence::Output,
            Flags { .. } => Presence::Optional,
        }
    }
}
