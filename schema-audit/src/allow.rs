//! `--allow CODE:ADDRESS`

use std::fmt;
use std::str::FromStr;

use schema_overlay::diagnostic::{Code, listed};
use schema_overlay::glob::Glob;
use schema_runtime::Code as RuntimeCode;
use schema_runtime::internal::{Urn, suggestion};

use crate::address::key_length;

/// Stands for a `*` that is no wildcard. It is no character that text may hold.
const PLAIN_STAR: &str = "\u{ffff}";

const CODES: &[Code] = &[
    Code::Runtime(RuntimeCode::DuplicateIdentity),
    Code::Runtime(RuntimeCode::IdentityUnknown),
    Code::LikelyRename,
    Code::Runtime(RuntimeCode::NameReserved),
    Code::NeedlessReplace,
    Code::Runtime(RuntimeCode::Refused),
    Code::RenameDeletesObject,
    Code::ReplaceDeletesObject,
    Code::SecretUnmarked,
    Code::Runtime(RuntimeCode::Skipped),
];

/// A finding that the user expects.
#[derive(Clone)]
pub struct Allow {
    code: Code,
    address: String,
    pattern: Glob,
}

impl FromStr for Allow {
    type Err = String;

    fn from_str(text: &str) -> Result<Allow, String> {
        let (word, address) =
            text.split_once(':').filter(|(_, address)| !address.is_empty()).ok_or("write CODE:ADDRESS")?;
        let words = || CODES.iter().map(|code| code.as_str());
        let code = CODES.iter().find(|code| code.as_str() == word).ok_or_else(|| {
            let help = suggestion(word, words()).unwrap_or_else(|| format!("the codes are {}", listed(words())));
            format!("no finding has the code `{word}`; {help}")
        })?;
        Ok(Allow { code: *code, address: address.to_owned(), pattern: pattern_of(address) })
    }
}

impl fmt::Display for Allow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.code.as_str(), self.address)
    }
}

impl Allow {
    /// Whether it names this finding. An address stands for its instances, and a module for all that is in it.
    pub fn covers(&self, code: Code, address: &str) -> bool {
        if self.code != code {
            return false;
        }
        let is_inside = address.strip_prefix(&self.address).is_some_and(|rest| rest.starts_with(['.', '[']));
        is_inside && !address.starts_with("urn:") || self.pattern.matches(&address.replace('*', PLAIN_STAR))
    }
}

/// `address` as a pattern. A `*` is plain text where a finding could have spelled it, so that its `--allow` is exact:
/// in the quotes of an instance's key, and in the name of a whole URN.
fn pattern_of(address: &str) -> Glob {
    if let Some(urn) = Urn::parse(address) {
        let before_name = address.strip_suffix(urn.name).unwrap_or(address);
        let is_whole = !before_name.contains('*');
        return Glob::new(&if is_whole { address.replace('*', PLAIN_STAR) } else { address.to_owned() });
    }
    let mut pattern = String::new();
    let mut rest = address;
    while let Some(start) = rest.find("[\"") {
        let (before, from_key) = rest.split_at(start);
        let (key, after) = from_key.split_at(key_length(from_key));
        pattern += before;
        pattern += &if key.ends_with("\"]") { key.replace('*', PLAIN_STAR) } else { key.to_owned() };
        rest = after;
    }
    Glob::new(&(pattern + rest))
}
