//! `ip`: the spelling of an address, with or without a prefix length. Host bits count.

use std::net::IpAddr;

pub(super) fn canonical(text: &str) -> Option<String> {
    let Some((address, length)) = text.split_once('/') else {
        return Some(text.parse::<IpAddr>().ok()?.to_string());
    };
    Some(format!("{}/{length}", address.parse::<IpAddr>().ok()?))
}
