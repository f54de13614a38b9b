//! Why two identities may or may not be one object, in words.

use super::{Identity, Part, Sameness};
use crate::predicate::Test;
use crate::problem::{Code, Problem};
use crate::secrecy::is_secret_path;
use crate::table::Resource;
use crate::value::HIDDEN;
use crate::wording::listed;

impl Resource<'_> {
    /// The warning `identity-unknown`, with each key, setting and condition that leaves `a` and `b`
    /// in doubt.
    pub(crate) fn identity_unknown(
        &self,
        consequence: &str,
        a: &Identity,
        b: &Identity,
    ) -> Problem {
        let [mut unknown, mut unchosen, mut one_sided, mut unstated, mut undecided] =
            [const { Vec::new() }; 5];
        for ((name, _, sameness), parts) in
            self.part_sameness(a, b).zip(a.parts.iter().zip(&b.parts))
        {
            match parts {
                _ if matches!(sameness, Sameness::Same | Sameness::Different) => {}
                (Part::Unknown, _) | (_, Part::Unknown) => unknown.push(name),
                (Part::Unchosen, _) | (_, Part::Unchosen) => unchosen.push(name),
                (Part::Absent, Part::Absent) => unstated.push(name),
                (Part::Absent, _) | (_, Part::Absent) => one_sided.push(name),
                _ => undecided.push(name),
            }
        }
        let verb = if unknown.len() == 1 { " is unknown" } else { " are unknown" };
        let clauses = [
            ("", unknown, verb),
            ("the service has yet to choose ", unchosen, ""),
            ("only one side states ", one_sided, ""),
            ("the provider configurations differ, and neither states ", unstated, ""),
            ("the rules cannot compare the two values of ", undecided, ""),
        ];
        let named = clauses.into_iter().filter(|(_, names, _)| !names.is_empty());
        let mut reasons: Vec<_> = named
            .map(|(before, names, after)| format!("{before}{}{after}", listed(names)))
            .collect();
        if !(a.owns_object && b.owns_object) {
            reasons.push(self.unmet_identity_condition());
        }
        let colon = if reasons.is_empty() { "" } else { ": " };
        Problem::warning(
            Code::IdentityUnknown,
            format!("{consequence}{colon}{}", reasons.join("; ")),
        )
    }

    /// Why equal keys leave two resources in doubt, where one of them does not meet
    /// `identity_when`.
    #[doc(hidden)]
    pub fn unmet_identity_condition(&self) -> String {
        let mut each = Vec::new();
        for (path, test) in self.identity_when {
            each.push(match test {
                Test::Equals(_) if is_secret_path(self, path) => format!("`{path} = {HIDDEN}`"),
                Test::Equals(json) => format!("`{path} = {json}`"),
                _ => format!("`{path}` as it asks"),
            });
        }
        format!(
            "by `identity_when`, equal keys prove one object only where both sides have {}",
            each.join(" and ")
        )
    }
}
