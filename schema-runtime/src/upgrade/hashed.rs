//! `hashed`: the store holds a digest. The state stays as it is, and the diff is told.

use crate::table::{Digest, Step};

#[derive(Clone, Debug)]
pub(crate) struct Hashed {
    pub(crate) path: String,
    digest: Digest,
    trim: bool,
}

impl Hashed {
    pub(crate) fn is_digest_of(&self, stored: &str, text: &str) -> bool {
        let text = if self.trim { text.trim() } else { text };
        stored.eq_ignore_ascii_case(&self.digest.of(text))
    }
}

impl Digest {
    /// In hex.
    #[doc(hidden)]
    pub fn of(self, text: &str) -> String {
        match self {
            Digest::Sha1 => sha1_smol::Sha1::from(text).digest().to_string(),
            Digest::Sha256 => hex::encode(hmac_sha256::Hash::hash(text.as_bytes())),
        }
    }
}

/// Keeps the list of fields that hold digests in step with `step`.
pub(super) fn follow(step: &Step<'_>, hashed: &mut Vec<Hashed>) {
    match *step {
        Step::Hashed(path, digest) => {
            hashed.push(Hashed { path: path.to_owned(), digest, trim: false })
        }
        Step::HashedTrimmed(path, digest) => {
            hashed.push(Hashed { path: path.to_owned(), digest, trim: true })
        }
        Step::Rename(from, to) => {
            for field in hashed {
                if let Some(rest) = crate::path::below(&field.path, from) {
                    field.path = [to, rest].concat();
                }
            }
        }
        _ => {}
    }
}
