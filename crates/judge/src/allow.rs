//! `--allow CODE:ADDRESS`

use std::fmt;
use std::str::FromStr;

use schema_engine::terraform::address::key_length;
use schema_runtime::Code;
use schema_runtime::document::pulumi::Urn;
use schema_runtime::wording::{listed, suggestion};
use wildmatch::WildMatchPattern;

/// A text in which `*` is any text, and `?` is itself.
pub(crate) type Glob = WildMatchPattern<'*', '\0'>;

/// What stands for a `*` that is no wildcard. It is no character that text may hold.
const PLAIN_STAR: &str = "\u{ffff}";

const CODES: &[Code] = &[
    Code::DuplicateIdentity,
    Code::IdentityUnknown,
    Code::LikelyRename,
    Code::LikelyRespelling,
    Code::NameReserved,
    Code::NameStaysReserved,
    Code::NeedlessReplace,
    Code::Refused,
    Code::RenameDeletesObject,
    Code::ReplaceDeletesObject,
    Code::SecretUnmarked,
    Code::Skipped,
];

/// A finding that the user expects.
#[derive(Clone)]
pub struct Allow {
    code: Code,
    address: String,
    pattern: Glob,
}

/// Why a text is no `--allow`.
#[derive(Debug, thiserror::Error)]
pub enum NoAllow {
    #[error("write CODE:ADDRESS")]
    Form,
    #[error("no finding has the code `{0}`; {help}", help = help_for(.0))]
    UnknownCode(String),
}

fn help_for(word: &str) -> String {
    let words = || CODES.iter().map(|code| code.as_str());
    suggestion(word, words()).unwrap_or_else(|| format!("the codes are {}", listed(words())))
}

impl FromStr for Allow {
    type Err = NoAllow;

    fn from_str(text: &str) -> Result<Allow, NoAllow> {
        let (word, address) =
            text.split_once(':').filter(|(_, address)| !address.is_empty()).ok_or(NoAllow::Form)?;
        let code = CODES.iter().find(|code| code.as_str() == word);
        let code = *code.ok_or_else(|| NoAllow::UnknownCode(word.to_owned()))?;
        Ok(Allow { code, address: address.to_owned(), pattern: pattern_of(address) })
    }
}

impl fmt::Display for Allow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.code.as_str(), self.address)
    }
}

impl Allow {
    /// Whether it names this finding. An address stands for its instances, and a module for all
    /// that is in it.
    pub fn covers(&self, code: Code, address: &str) -> bool {
        if self.code != code {
            return false;
        }
        let is_inside =
            address.strip_prefix(&self.address).is_some_and(|rest| rest.starts_with(['.', '[']));
        is_inside && !address.starts_with("urn:")
            || self.pattern.matches(&address.replace('*', PLAIN_STAR))
    }
}

/// `address` as a pattern. A `*` is plain text where a finding could have spelled it, so that its
/// `--allow` is exact: in the quotes of an instance's key, and in the name of a whole URN.
fn pattern_of(address: &str) -> Glob {
    if let Some(urn) = Urn::parse(address) {
        let before_name = address.strip_suffix(urn.name).unwrap_or(address);
        let is_whole = !before_name.contains('*');
        return Glob::new(&if is_whole {
            address.replace('*', PLAIN_STAR)
        } else {
            address.to_owned()
        });
    }
    let mut pattern = String::new();
    let mut rest = address;
    while let Some(start) = rest.find("[\"") {
        let (before, from_key) = rest.split_at(start);
        let (key, after) = from_key.split_at(key_length(from_key));
        pattern += before;
        pattern +=
            &if key.ends_with("\"]") { key.replace('*', PLAIN_STAR) } else { key.to_owned() };
        rest = after;
    }
    Glob::new(&(pattern + rest))
}
