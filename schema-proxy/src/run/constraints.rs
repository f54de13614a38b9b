//! The program's version constraints, which an engine does not check for a provider that is reattached.

use std::cmp::Ordering;

use semver::Version;

use super::project::{LOCK_FILE, Locked};

/// Fails if the locked version is not one that the program allows. `requirements` is what `providers` prints.
pub(super) fn check(provider: &Locked, requirements: &str) -> Result<(), String> {
    let Locked { address, version, .. } = provider;
    let label = format!("provider[{address}]");
    let mut constraints = Vec::new();
    for line in requirements.lines() {
        if let Some((_, list)) = line.split_once(&label) {
            constraints.extend(list.split(',').map(str::trim).filter(|constraint| !constraint.is_empty()));
        }
    }
    match first_unmet(version, &constraints) {
        Some(unmet) => {
            Err(format!("{LOCK_FILE} has {address} {version}, and the program asks for `{unmet}`; run `init -upgrade`"))
        }
        None => Ok(()),
    }
}

/// The first constraint that `version` does not meet. One that is not understood counts as unmet.
fn first_unmet<'c>(version: &str, constraints: &[&'c str]) -> Option<&'c str> {
    let Some((version, _)) = parse(version) else { return constraints.first().copied() };
    if let Some(unmet) = constraints.iter().find(|constraint| meets(&version, constraint) != Some(true)) {
        return Some(unmet);
    }
    // No range takes a pre-release, unless another constraint names that very one.
    let is_named = constraints.iter().any(|constraint| split(constraint).0 == "=");
    if version.pre.is_empty() || is_named { None } else { constraints.first().copied() }
}

/// A constraint's operator and its bound.
fn split(constraint: &str) -> (&str, &str) {
    constraint.split_once(' ').unwrap_or(("=", constraint))
}

/// A version that may lack its last numbers, and how many numbers it has.
fn parse(text: &str) -> Option<(Version, usize)> {
    let (numbers, rest) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    let count = numbers.split('.').count();
    let padding = ".0".repeat(3_usize.checked_sub(count)?);
    Some((Version::parse(&format!("{numbers}{padding}{rest}")).ok()?, count))
}

fn meets(version: &Version, constraint: &str) -> Option<bool> {
    let (operator, bound) = split(constraint);
    let (bound, count) = parse(bound)?;
    let order = version.cmp_precedence(&bound);
    Some(match operator {
        "=" => *version == bound,
        "!=" => *version != bound,
        ">" => order.is_gt(),
        ">=" => order.is_ge(),
        "<" => order.is_lt(),
        "<=" => order.is_le(),
        "~>" => {
            let next_minor = Version::new(bound.major, bound.minor.saturating_add(1), 0);
            let next_major = Version::new(bound.major.saturating_add(1), 0, 0);
            let limit = if count == 3 { next_minor } else { next_major };
            order.is_ge() && version.cmp_precedence(&limit) == Ordering::Less
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::first_unmet;

    #[test]
    fn constraints_are_read_as_the_engines_read_them() {
        let met = ["2.9.0", ">= 2.0.0", "> 2.8.9", "<= 2.9.0", "< 2.10.0", "!= 2.3.0", "~> 2.1", "~> 2.9.0", "~> 2"];
        assert_eq!(first_unmet("2.9.0", &met), None);
        for unmet in ["2.9.1", ">= 2.10.0", "> 2.9.0", "< 2.9.0", "!= 2.9.0", "~> 2.8.0", "~> 1.0", "~> 2.10", "new"] {
            assert_eq!(first_unmet("2.9.0", &[">= 1.0.0", unmet]), Some(unmet));
        }
    }

    #[test]
    fn a_pre_release_counts_on_either_side() {
        assert_eq!(first_unmet("2.9.0", &["3.0.0-rc1"]), Some("3.0.0-rc1"));
        assert_eq!(first_unmet("2.9.0", &["2.9.0-rc1"]), Some("2.9.0-rc1"));
        assert_eq!(first_unmet("2.9.0", &[">= 3.0.0-beta"]), Some(">= 3.0.0-beta"));
        assert_eq!(first_unmet("2.9.0", &["> 2.9.0-rc1"]), None);
        assert_eq!(first_unmet("2.9.0-rc1", &[">= 2.0.0"]), Some(">= 2.0.0"));
        assert_eq!(first_unmet("2.9.0-rc1", &[">= 2.0.0", "2.9.0-rc1"]), None);
        assert_eq!(first_unmet("2.9.0-rc1", &["2.9.0-rc2"]), Some("2.9.0-rc2"));
    }
}
