//! `--allow CODE:ADDRESS`

use std::fmt;
use std::str::FromStr;

use schema_overlay::diagnostic::{Code, listed};
use schema_overlay::glob::Glob;
use schema_runtime::Code as RuntimeCode;
use schema_runtime::internal::suggestion;

const CODES: &[Code] = &[
    Code::Runtime(RuntimeCode::DuplicateIdentity),
    Code::Runtime(RuntimeCode::IdentityUnknown),
    Code::LikelyRename,
    Code::Runtime(RuntimeCode::NameReserved),
    Code::NeedlessReplace,
    Code::Runtime(RuntimeCode::Refused),
    Code::RenameDeletesObject,
    Code::ReplaceDeletesObject,
    Code::Runtime(RuntimeCode::Skipped),
];

/// A finding that the user expects.
#[derive(Clone)]
pub struct Allow {
    code: Code,
    address: String,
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
        Ok(Allow { code: *code, address: address.to_owned() })
    }
}

impl fmt::Display for Allow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.code.as_str(), self.address)
    }
}

impl Allow {
    /// An address stands for its instances, and a module for all that is in it.
    pub fn covers(&self, code: Code, address: &str) -> bool {
        let is_inside = address.strip_prefix(&self.address).is_some_and(|rest| rest.starts_with(['.', '[']));
        self.code == code && (is_inside && !address.starts_with("urn:") || Glob::new(&self.address).matches(address))
    }
}
