//! The messages of protocol 6 that only a provider reads or writes, from `proto/terraform.proto`.

#![allow(unreachable_pub)]

include!("../generated/terraform.rs");
