//! The program's version constraints, which an engine does not check for a provider that is
//! reattached.

use schema_engine::Version;

use super::project::{LOCK_FILE, Locked};
use crate::messages::{Failure, refused};

/// Fails if the locked version is not one that the program allows. `requirements` is what
/// `providers` prints.
pub(super) fn check(provider: &Locked, requirements: &str) -> Result<(), Failure> {
    let Locked { address, version, .. } = provider;
    let label = format!("provider[{address}]");
    let mut constraints = Vec::new();
    for line in requirements.lines() {
        if let Some((_, list)) = line.split_once(&label) {
            constraints
                .extend(list.split(',').map(str::trim).filter(|constraint| !constraint.is_empty()));
        }
    }
    let unmet = match Version::parse(version) {
        Ok(version) => version.first_unmet(&constraints),
        Err(_) => constraints.first().copied(),
    };
    match unmet {
        Some(unmet) => Err(refused(format!(
            "{LOCK_FILE} has {address} {version}, and the program asks for `{unmet}`; run `init -upgrade`"
        ))),
        None => Ok(()),
    }
}
